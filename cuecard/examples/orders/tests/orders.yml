test_cases:
  - test_case: the delivery time is told in Beijing time
    steps:
      - user: 我的订单什么时候能收到？
        assertions:
          - tool_called: {name: find_order, outcome: done}
          - bot_uttered: {utter_name: utter_on_its_way, text_matches: "SO10086.*北京时间.*日 07:30"}

  - test_case: an order that has not been sent has no time
    steps:
      - user: 查一下SO10052
        assertions:
          - tool_called: {name: find_order, args: {order_number: SO10052}}
          - bot_uttered: {utter_name: utter_no_time_yet}

  - test_case: a number that does not exist is asked for again
    steps:
      - user: 查另一笔订单
      - utter: utter_ask_order_number
      - user: SO99999
      - utter: utter_no_such_order
      - utter: utter_ask_order_number
      - user: so10017
      - utter: utter_delivered

  - test_case: a question about returns needs no tool
    steps:
      - user: 可以退货吗
      - utter: returns
      - tool_not_called: find_order
