test_cases:
  - test_case: two changes get one confirmation
    steps:
      - user: Swap my lamp for the brighter black one on my Visa, and cancel the kettle, which I don't need.
        commands: SignIn()
        assertions:
          - bot_uttered: utter_ask_sign_in
      - user: ada@example.com
        commands:
          - SignIn()
          - NextRound()
          - 'CallTool(exchange_items, {"order_id": "L-1001", "swaps": [{"old_item_id": "LMP-11", "new_item_id": "LMP-12"}], "payment_method_id": "PM-1"})'
          - 'CallTool(cancel_order, {"order_id": "L-1002", "reason": "no longer needed"})'
        assertions:
          - bot_uttered: {utter_name: utter_confirm_calls, text_matches: "(?s)black.*41.50.*7.50.*2. Cancel order"}
          - tool_not_called: exchange_items
      - user: "yes"
        assertions:
          - tool_called: {name: exchange_items, outcome: done}
          - tool_called: {name: cancel_order, args: {order_id: L-1002}}

  - test_case: only the second of two calls is accepted
    customer: C-100
    steps:
      - user: Cancel both of my open orders. I ordered them by mistake.
        commands:
          - 'CallTool(cancel_order, {"order_id": "L-1002", "reason": "ordered by mistake"})'
          - 'CallTool(cancel_order, {"order_id": "L-1003", "reason": "ordered by mistake"})'
      - user: Yes, go ahead with the second one.
        commands: AcceptCalls([2])
      - tool_called: {name: cancel_order, args: {order_id: L-1003}}
      - tool_not_called: {name: cancel_order, args: {order_id: L-1002}}
      - utter: utter_done_cancel_order
      - utter: utter_calls_left_out

  - test_case: another customer's order is refused before anyone is asked
    customer: C-100
    steps:
      - user: Cancel order L-2001, it's no longer needed.
        commands:
          - 'CallTool(cancel_order, {"order_id": "L-2001", "reason": "no longer needed"})'
          - NextRound()
          - Draft(I can't find that order on your account.)
      - tool_not_called: cancel_order
      - bot: I can't find that order on your account.
