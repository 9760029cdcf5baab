test_cases:
  - test_case: an approved answer needs no model
    steps:
      - user: how much is delivery?
      - utter: delivery_cost

  - test_case: a passage is quoted with its source
    steps:
      - user: How should I store a tent?
        assertions:
          - bot_uttered: {text_matches: "(?s)Dry it completely.*Looking after your gear"}

  - test_case: an unknown order is asked for again
    steps:
      - user: track order F-9999
        commands: [StartFlow(track_order), "SetSlot(order_id, F-9999)"]
      - utter: utter_no_such_order
      - utter: utter_ask_order_id
      - user: F-1042
      - utter: utter_tracking

  - test_case: a guideline's tool fills only the reply that is true
    steps:
      - user: do you have the stove?
        commands: [ApplyGuideline(stock), 'CallTool(check_stock, {"item": "stove"})']
      - utter: out_of_stock

  - test_case: a guideline's write waits for a yes
    steps:
      - user: order F-1042 came torn, this is awful
        commands: [ApplyGuideline(complaint), 'CallTool(open_ticket, {"order_id": "F-1042"})']
        assertions:
          - bot_uttered: {utter_name: utter_confirm_open_ticket}
          - tool_not_called: open_ticket
      - user: yes please
        assertions:
          - tool_called: open_ticket
          - bot_uttered: {utter_name: ticket_opened}
