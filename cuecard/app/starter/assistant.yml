name: Pip
description: A bakery's assistant. It takes orders for cakes.
language: en
mode: strict                # only the responses below are ever sent

slots:
  flavour:
    type: categorical
    values: [chocolate, lemon, carrot]
  quantity:
    type: int
    description: How many cakes.
    min_value: 1
    max_value: 10
  confirm:
    type: bool

flows:
  order_cake:
    name: order a cake
    description: Order cakes to collect from the shop.
    examples:               # things a customer says; add more when a message is misread
      - I'd like to order a cake
      - can I get two lemon cakes
      - one chocolate cake please
      - I want to place an order
    steps:
      - collect: flavour
      - collect: quantity
      - collect: confirm
        confirms: true      # a tool that changes something runs only after a yes to this
        next:
          - if: slots.confirm
            then: order
          - else:
              - action: utter_not_ordered
                next: END
      - id: order
        action: place_order # in tools.py; its arguments are the slots of the same names
      - action: utter_ordered

responses:
  utter_greet: Hello, I'm Pip. I can take your cake order.
  utter_ask_flavour: Which flavour would you like?
  utter_ask_quantity: How many would you like?
  utter_ask_confirm: Shall I order {quantity} × {flavour} cake?
  utter_not_ordered: All right, I haven't ordered anything.
  utter_ordered: Done. Your order number is {place_order.number}.

  opening_hours:            # a response with examples answers questions like them
    text: We are open from 7 to 3, Tuesday to Sunday.
    examples:
      - when are you open
      - what time do you close
      - what are your opening hours
