test_cases:
  - test_case: a transfer, one question at a time
    steps:
      - user: I need to send some money
        commands: [StartFlow(transfer_money)]
      - utter: utter_ask_recipient
      - user: Noah
      - bot: How much should I send to Noah?
      - user: "40"
      - bot: Send $40.00 to Noah from your checking account?
      - tool_not_called: transfer
      - user: "yes"
      - tool_called: {name: transfer, args: {recipient: Noah, amount: 40, account: checking}, outcome: done}
      - bot: I sent $40.00 to Noah. Your reference is TR-1001.
      - user: what is my balance
      - bot: Your checking balance is $2,360.00.

  - test_case: a correction and a digression end in one transfer
    steps:
      - user: send 50 dollars to Mia
        commands:
          - StartFlow(transfer_money)
          - SetSlot(amount, 50)
          - SetSlot(recipient, Mia)
        assertions:
          - flow_started: transfer_money
          - bot_uttered: {utter_name: utter_confirm_transfer}
      - user: sorry, make that 65
        commands: ["SetSlot(amount, 65)"]
        assertions:
          - flow_started: pattern_correction
          - tool_called: {name: check_funds, args: {amount: 65}}
          - tool_not_called: transfer
      - user: what's my balance?
        commands: [StartFlow(check_balance)]
        assertion_order_enabled: true
        assertions:
          - bot_uttered: {text_matches: '\$2,400\.00'}
          - flow_completed: {flow_id: check_balance}
          - bot_uttered: {utter_name: utter_confirm_transfer, text_matches: '\$65\.00'}
      - user: "yes"
        assertions:
          - tool_called: {name: transfer, args: {amount: 65}, outcome: done}
          - flow_completed: {flow_id: transfer_money}

  - test_case: more than the balance is refused, and the amount is asked again
    steps:
      - user: pay Omar 9000
        commands: ["StartFlow(transfer_money)", "SetSlot(recipient, Omar)", "SetSlot(amount, 9000)"]
      - tool_called: {name: check_funds, outcome: refused}
      - utter: utter_not_enough
      - utter: utter_ask_amount
      - user: "900"
      - bot: Send $900.00 to Omar from your checking account?

  - test_case: an amount of nothing is turned away
    steps:
      - user: pay Omar 0
        commands: ["StartFlow(transfer_money)", "SetSlot(recipient, Omar)", "SetSlot(amount, 0)"]
      - utter: utter_bad_amount
      - tool_not_called: check_funds

  - test_case: a no sends nothing
    steps:
      - user: pay Lena 15
        commands: ["StartFlow(transfer_money)", "SetSlot(recipient, Lena)", "SetSlot(amount, 15)"]
      - user: "no"
      - utter: utter_not_sent
      - tool_not_called: transfer

  - test_case: a yes with a condition is no consent, whatever the model says
    steps:
      - user: pay Lena 15
        commands: ["StartFlow(transfer_money)", "SetSlot(recipient, Lena)", "SetSlot(amount, 15)"]
      - user: yes, but only if it is free
        commands: ["SetSlot(confirm, true)"]
      - tool_not_called: transfer
      - utter: utter_confirm_transfer

  - test_case: an amount that the customer never gave is not used
    steps:
      - user: send something to Priya
        commands: ["StartFlow(transfer_money)", "SetSlot(recipient, Priya)", "SetSlot(amount, 500)"]
      - slot_was_not_set: [amount]
      - utter: utter_ask_amount

  - test_case: a transfer can be cancelled halfway
    steps:
      - user: I want to pay a friend
      - user: never mind, cancel that
        commands: [CancelFlow()]
        assertions:
          - flow_cancelled: {flow_id: transfer_money}

  - test_case: a completed transfer cannot be corrected
    steps:
      - user: pay Lena 15
        commands: ["StartFlow(transfer_money)", "SetSlot(recipient, Lena)", "SetSlot(amount, 15)"]
      - user: "yes"
      - user: make it 80
        commands: ["SetSlot(amount, 80)"]
      - utter: utter_already_done
      - tool_not_called: transfer

  - test_case: a transfer that crashes is not called a success
    steps:
      - user: pay Lena 15
        commands: ["StartFlow(transfer_money)", "SetSlot(recipient, Lena)", "SetSlot(amount, 15)"]
      - user: "yes"
        assertions:
          - tool_called: {name: transfer, outcome: unknown}
          - bot_uttered: {utter_name: utter_outcome_unknown}
          - bot_did_not_utter: {utter_name: utter_sent}

stub_custom_actions:
  a transfer that crashes is not called a success::transfer:
    error: The payment network is down.
