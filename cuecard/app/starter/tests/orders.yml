test_cases:
  - test_case: an order is placed after a yes
    steps:
      - user: I'd like to order a cake
      - utter: utter_ask_flavour
      - user: lemon
      - user: two
      - bot: Shall I order 2 × lemon cake?
      - tool_not_called: place_order
      - user: "yes"
      - tool_called: {name: place_order, args: {flavour: lemon, quantity: 2}}
      - bot: Done. Your order number is 101.

  - test_case: a no orders nothing
    steps:
      - user: three carrot cakes, please
        commands:           # these stand in for the reading of the message
          - StartFlow(order_cake)
          - SetSlot(flavour, carrot)
          - SetSlot(quantity, 3)
      - user: "no"
      - tool_not_called: place_order
      - utter: utter_not_ordered
