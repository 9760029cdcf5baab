test_cases:
  - test_case: a booking for two, with each missing field asked for
    customer: mia
    now: 2031-03-10T09:00:00
    steps:
      - user: I want to book a flight from Boston to Denver on March 20
      - user: the cheapest
      - user: Mia Chen and Noah Chen
      - bot: What is Mia Chen's date of birth?
      - user: March 4 1990
      - bot: What is Noah Chen's date of birth?
      - user: 6 May 2015
      - user: my Visa
      - bot: >-
          Book Boston to Denver on Mar 20, 2031 (CC202 at 12:15 PM, $120.00 a seat) for Mia Chen (born Mar 4, 1990)
          and Noah Chen (born May 6, 2015), and charge $240.00 to your Visa ending in 4417?
      - tool_not_called: book
      - user: "yes"
      - tool_called: {name: book, args: {flight: CC202, total: 240, customer: mia}, outcome: done}
      - bot: You're booked. Your reservation is RS1004.

  - test_case: one passenger is added, corrected and removed without repeating the rest
    customer: mia
    now: 2031-03-10T09:00:00
    steps:
      - &booking
        user: book CC202 from Boston to Denver on 2031-03-20 for Mia Chen, born 1990-03-04, with my Visa
        commands:
          - StartFlow(book_flight)
          - SetSlot(origin, Boston)
          - SetSlot(destination, Denver)
          - SetSlot(day, 2031-03-20)
          - SetSlot(flight, CC202)
          - 'AddItem(passengers, {"name": "Mia Chen", "date_of_birth": "1990-03-04"})'
          - SetSlot(payment, Visa)
      - utter: utter_confirm_booking
      - user: also add Ava Chen
      - bot: OK, I've changed the passenger list to Mia Chen (born Mar 4, 1990) and Ava Chen.
      - user: 1 June 2001
      - utter: utter_confirm_booking
      - user: Ava's date of birth is 2 June 2001
      - bot: OK, I've changed the passenger list to Mia Chen (born Mar 4, 1990) and Ava Chen (born Jun 2, 2001).
      - user: remove Mia
      - bot: OK, I've changed the passenger list to Ava Chen (born Jun 2, 2001).
      - user: "yes"
      - tool_called:
          name: book
          args: {passengers: [{name: Ava Chen, date_of_birth: "2001-06-02"}], total: 120}
          outcome: done

  - test_case: the validator of a record turns away half a name
    customer: mia
    now: 2031-03-10T09:00:00
    steps:
      - *booking
      - user: add Ava
        commands: ["AddItem(passengers, Ava)"]
      - utter: utter_invalid_passengers_name
      - utter: utter_confirm_booking

  - test_case: a fifth passenger is one too many
    customer: mia
    now: 2031-03-10T09:00:00
    steps:
      - *booking
      - user: add Al Ng, Bo Ng, Cy Ng and Di Ng
        commands:
          - AddItem(passengers, Al Ng)
          - AddItem(passengers, Bo Ng)
          - AddItem(passengers, Cy Ng)
          - AddItem(passengers, Di Ng)
      - bot: Sorry, I can take 1 to 4 for the passenger list.

  - test_case: a date of birth that the customer never gave is not used
    customer: mia
    now: 2031-03-10T09:00:00
    steps:
      - *booking
      - user: she was born in the spring
        commands: ["SetSlot(passengers.1.date_of_birth, 1991-04-17)"]
        assertions:
          - bot_uttered: {text_matches: "born Mar 4, 1990"}
