flows:
  reserve_book:
    description: Reserve a book for collection at a branch.
    nlu_trigger:
      - intent: reserve
    steps:
      - collect: title
      - collect: branch
      - action: action_find_shelf
      - collect: go_ahead
        ask_before_filling: true
        next:
          - if: slots.go_ahead
            then:
              - action: action_reserve
              - action: utter_reserved
                next: END
          - else:
              - action: utter_not_reserved
                next: END

  show_notice:
    description: Show the notice of the week.
    nlu_trigger:
      - intent: {name: notice, confidence_threshold: 0.9}
    steps:
      - action: utter_notice

  pattern_session_start:
    description: Greet the reader.
    nlu_trigger:
      - intent: session_start
    steps:
      - action: utter_welcome_reader
