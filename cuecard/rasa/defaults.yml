slots:
  continue_interrupted_flow_confirmation: {type: bool, description: Whether the customer wants to go back to it.}
  interrupted_flow_to_continue: {type: text}
  csat_score: {type: categorical, values: [satisfied, unsatisfied]}
  silence_timeout: {type: float, mappings: {type: controlled}}
  consecutive_silence_timeouts: {type: float, mappings: {type: controlled}}
  mocked_datetime: {type: any, mappings: {type: controlled}}

flows:
  pattern_chitchat:
    description: Return a courtesy, and decline other small talk.
    steps:
      - noop: true
        next:
          - {if: context.busy and context.kind, then: END}
          - {if: "context.kind = 'greeting'", then: [{action: utter_greet, next: END}]}
          - if: "{'thanks' 'goodbye' 'no' 'ok'} contains context.kind"
            then: [{action: utter_closing_words, next: END}]
          - {if: context.kind, then: [{action: utter_how_can_i_help, next: END}]}
          - else: [{action: action_decline_chitchat}]

  pattern_search:
    description: Say that there is nothing to search.
    steps:
      - action: utter_no_knowledge_base

  pattern_restart:
    description: Forget the conversation so far, and start the session again.
    steps:
      - action: action_restart
      - action: utter_restart
      - action: action_session_start

  pattern_customer_satisfaction:
    description: Ask how the conversation went.
    steps:
      - collect: csat_score
        ask_before_filling: true
        next:
          - {if: "slots.csat_score = 'satisfied'", then: [{action: utter_csat_thank_you_satisfied, next: END}]}
          - else: [{action: utter_csat_thank_you_unsatisfied}]
