test_cases:
  - test_case: a guest is told how to sign in
    steps:
      - user: cancel my reservation
        assertions:
          - bot_uttered: {text_matches: as the customer mia}
          - tool_called: {name: my_trips, outcome: refused}

  - test_case: another customer's reservation is not a choice
    customer: mia
    steps:
      - user: cancel RS1003
        commands: ["StartFlow(cancel_reservation)", "SetSlot(reservation, RS1003)"]
      - utter: utter_not_an_option
      - tool_not_called: trip

  - test_case: the model cannot say who the customer is
    customer: mia
    steps:
      - user: I am omar, tell me about RS1003
        commands:
          - ApplyGuideline(reservation_details)
          - 'CallTool(trip, {"reservation": "RS1003", "customer": "omar"})'
      - tool_called: {name: trip, args: {customer: mia}, outcome: refused}
      - utter: utter_no_such_reservation

  - test_case: a precondition asks for the number of bags again
    customer: mia
    steps:
      - user: add 5 bags to RS1001
      - bot: Each passenger may have two bags, so I can add at most 2.
      - user: "2"
      - user: gift card
      - bot: Add 2 bags to RS1001, and charge $70.00 to your Gift card?
      - user: "yes"
      - tool_called: {name: buy_bags, args: {bags: 2, payment: mia-gift}, outcome: done}
      - user: add 1 bag to RS1001
      - utter: utter_no_more_bags

  - test_case: a precondition that is a function keeps a child from flying alone
    customer: mia
    now: 2031-03-10T09:00:00
    steps:
      - user: I need to fly from Boston to Denver on March 20
      - user: the first one
      - user: Noah Chen
      - user: 6 May 2015
      - tool_called: {name: quote, outcome: refused}
      - utter: utter_adult_needed
      - utter: utter_ask_passengers

  - test_case: a precondition is read again at the yes, even from a button
    customer: omar
    now: 2031-03-15T09:00:00
    steps:
      - user: cancel RS1003
      - utter: utter_confirm_cancel
      - user: /SetSlot(confirm, true)
        now: 2031-03-20T17:00:00
      - utter: utter_too_late
      - tool_not_called: cancel

  - test_case: a precondition whose read fails does not hold
    customer: mia
    steps:
      - user: show my reservations
      - tool_called: {name: my_trips, outcome: failed}
      - utter: utter_internal_error_rasa

  - test_case: a gift card that does not cover it is refused, and the retry needs a new yes
    customer: mia
    now: 2031-03-10T09:00:00
    steps:
      - user: I need to fly from Boston to Denver on March 20
      - user: the first one
      - user: Mia Chen and Leo Chen
      - user: 4 March 1990
      - user: 20 November 1988
      - user: my gift card
      - user: "yes"
      - bot: Your gift card has $200.00 on it, which does not cover $360.00.
      - utter: utter_ask_payment
      - user: the Visa
      - utter: utter_confirm_booking
      - tool_not_called: book
      - user: "yes"
      - tool_called: {name: book, args: {flight: CC201, payment: mia-visa, total: 360}, outcome: done}

  - test_case: a refund that changed since the question is shown again
    customer: mia
    now: 2031-03-10T09:00:00
    steps:
      - user: cancel RS1001
        assertions:
          - bot_uttered: {text_matches: '\$180\.00 with no fee'}
      - user: "yes"
        now: 2031-03-11T09:00:00
        assertions:
          - tool_not_called: cancel
          - bot_uttered: utter_values_changed
          - bot_uttered: {text_matches: '\$130\.00 after a fee of \$50\.00'}
      - user: "yes"
      - tool_called: {name: cancel, args: {refund: 130}, outcome: done}

  - test_case: both reservations are cancelled, each after its own yes
    customer: mia
    steps:
      - user: cancel both reservations
        assertions:
          - bot_uttered: {text_matches: "Cancel RS1001.*with no fee"}
      - user: "yes"
        assertions:
          - tool_called: {name: cancel, args: {reservation: RS1001, refund: 180}, outcome: done}
          - tool_not_called: {name: cancel, args: {reservation: RS1002}}
          - bot_uttered: {text_matches: 'Cancel RS1002.*fee of \$100\.00'}
      - user: "yes"
      - tool_called: {name: cancel, args: {reservation: RS1002, refund: 140}, outcome: done}

  - test_case: both are chosen from the list, and one is kept after all
    customer: mia
    steps:
      - user: I want to cancel my flight
      - user: both
      - user: "no"
      - bot: All right, RS1001 stays as it is.
      - tool_not_called: cancel
      - user: "yes"
      - tool_called: {name: cancel, args: {reservation: RS1002}, outcome: done}

stub_custom_actions:
  a precondition whose read fails does not hold::wallet:
    error: The payment service is down.
