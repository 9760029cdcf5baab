# The assistant whose questions are put to a model on trial.
name: Pip
description: The assistant of a small cafe.
currency: USD

slots:
  cake: {type: text, description: Which cake.}
  slices: {type: int, description: How many slices.}

flows:
  order_cake:
    description: Order slices of cake.
    steps:
      - collect: slices
      - action: menu
      - collect: cake
        options: {from: menu.cakes, value: id, label: name}
      - action: utter_ordered

responses:
  utter_ask_slices: How many slices?
  utter_ask_cake: Which cake?
  utter_ordered: That is {slices} of the {labels.cake}.
  hours:
    text: We are open from 8 am to 6 pm, and closed on Sundays.
    examples: [when are you open]
  dogs:
    text: Dogs are welcome on the terrace, but not inside.
    examples: [can I bring my dog]
