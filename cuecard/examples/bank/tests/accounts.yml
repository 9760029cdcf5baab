fixtures:
  - saver:
      - account: savings

test_cases:
  - test_case: the assistant speaks first
    steps:
      - utter: utter_greet

  - test_case: the balance of a named account
    steps:
      - user: how much is in my savings account?
      - bot: Your savings balance is $8,500.00.

  - test_case: the balance of the account that the host chose
    fixtures: [saver]
    steps:
      - user: what is my balance
        commands: [StartFlow(check_balance)]
      - tool_called: {name: get_balance, args: {account: savings}}

  - test_case: a card is blocked once
    steps:
      - user: I lost my card
      - utter: utter_ask_card
      - user: debit
      - bot: Block your debit card ending in 4417?
      - user: yes please
      - tool_called: {name: block_card, args: {card: debit}}
      - utter: utter_blocked
      - user: block my debit card
      - utter: utter_already_blocked

  - test_case: a card stays active after a no
    steps:
      - user: block my credit card
      - user: "no"
      - utter: utter_not_blocked
      - tool_not_called: block_card

  - test_case: an unclear request is answered with choices
    steps:
      - user: it's about my card, or maybe my account
        commands: ["Clarify(block_card, check_balance)"]
        assertions:
          - pattern_clarification_contains: [block a card, check your balance]
      - user: block a card
        assertions:
          - flow_started: block_card

  - test_case: a question in the middle of a flow is answered, and the flow goes on
    steps:
      - user: I want to pay a friend
      - user: are there any fees?
      - utter: fees
      - utter: utter_ask_recipient

  - test_case: nobody is there to take over
    steps:
      - user: let me talk to a person
        commands: [HumanHandoff()]
      - utter: utter_human_handoff_not_available
