test_cases:
  - test_case: flights are shown as buttons, and one is pressed
    customer: mia
    now: 2031-03-10T09:00:00
    steps:
      - user: I need to fly from Boston to Denver on March 20
        assertions:
          - bot_uttered:
              utter_name: utter_ask_flight
              buttons:
                - {title: "CC201 at 7:30 AM, $180.00", payload: "/SetSlot(flight, CC201)"}
                - {title: "CC202 at 12:15 PM, $120.00"}
                - {title: "CC203 at 6:40 PM, $150.00"}
      - user: /SetSlot(flight, CC201)
        assertions:
          - slot_was_set: [{name: flight, value: CC201}]

  - test_case: a flight is chosen by position
    customer: mia
    now: 2031-03-10T09:00:00
    steps:
      - user: I need to fly from Boston to Denver on March 20
      - user: the third one
      - slot_was_set: [{flight: CC203}]

  - test_case: a flight is chosen by description
    customer: mia
    now: 2031-03-10T09:00:00
    steps:
      - user: I need to fly from Boston to Denver on March 20
      - user: the cheapest
      - slot_was_set: [{flight: CC202}]

  - test_case: a typed payload cannot name a flight that was not offered
    customer: mia
    now: 2031-03-10T09:00:00
    steps:
      - user: I need to fly from Boston to Denver on March 20
      - user: /SetSlot(flight, CC501)
      - utter: utter_not_an_option
      - utter: utter_ask_flight

  - test_case: a new destination takes the chosen flight away
    customer: mia
    now: 2031-03-10T09:00:00
    steps:
      - user: I need to fly from Boston to Denver on March 20
      - user: the cheapest
      - user: sorry, I meant to Chicago
        commands: ["SetSlot(destination, Chicago)"]
      - utter: utter_option_gone
      - utter: utter_ask_flight

  - test_case: a reservation that was cancelled meanwhile is no longer offered
    customer: mia
    now: 2031-03-10T09:00:00
    steps:
      - user: I want to add a bag
      - user: first cancel RS1001
        commands: ["StartFlow(cancel_reservation)", "SetSlot(reservation, RS1001)"]
      - user: "yes"
        assertions:
          - tool_called: {name: cancel, outcome: done}
          - bot_uttered: utter_ask_reservation
          - bot_did_not_utter: {buttons: [{payload: "/SetSlot(reservation, RS1001)"}]}

  - test_case: a flight is changed, and the difference is charged
    customer: mia
    now: 2031-03-10T09:00:00
    steps:
      - user: I need to change my flight
      - user: the one to Denver
      - user: March 25
      - user: the first one
      - user: my Visa
        assertions:
          - bot_uttered: {text_matches: 'difference of \$120\.00 to your Visa'}
      - user: "yes"
      - tool_called: {name: change, args: {reservation: RS1002, flight: CC401, total: 120}, outcome: done}

  - test_case: an argument comes from an interview's artifact
    customer: mia
    now: 2031-03-10T09:00:00
    steps:
      - user: I need special assistance on RS1002
        commands: ["StartFlow(request_assistance)", "SetSlot(reservation, RS1002)"]
      - user: a wheelchair to the gate
        commands: ["UpdateField(need, a wheelchair to the gate)", "EndInterview()"]
      - utter: utter_confirm_assistance
      - user: "yes"
      - tool_called: {name: note_assistance, args: {need: a wheelchair to the gate, customer: mia}, outcome: done}
