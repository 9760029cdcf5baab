# The policy is stated in policy.py. Sign in with `cuecard chat airline --customer mia`, or as omar.
name: Skye
description: An airline's assistant. It books, changes and cancels flights, and adds bags.
language: en
timezone: America/New_York
currency: USD
mode: strict

slots:
  origin:
    type: categorical
    description: The city to fly from.
    values: &cities [Boston, Chicago, Denver]
  destination:
    type: categorical
    description: The city to fly to.
    values: *cities
  day:
    type: date
    description: The date of the flight.
  flight:
    type: text
    description: The flight number.
  passengers:
    type: list
    label: passenger list
    description: The name of each person who travels.
    max_items: 4
    items:
      type: record
      model: Passenger
      display: >-
        {{ value.name | default("someone") }}{% if "date_of_birth" in value %} (born {{ value.date_of_birth }}){% endif %}
  payment:
    type: text
    label: payment method
    description: The card on file to pay with.
  reservation:
    type: text
    description: The code of a reservation, booking or trip.
  bags:
    type: int
    label: number of bags
    description: How many checked bags to add.
    min_value: 1
  confirm:
    type: bool

tools:
  my_trips:
    requires:
      - {if: wallet.methods, utter: utter_identity_needed}
  change_quote: {requires: [&open {if: trip.open, utter: utter_too_late}]}
  refund_quote: {requires: [*open]}
  cancel: {requires: [*open]}
  note_assistance: {requires: [*open]}
  change: {requires: [*open]}
  bag_quote: &bag_rules
    requires:
      - *open
      - {if: trip.bags_left > 0, utter: utter_no_more_bags}
      - {if: args.bags <= trip.bags_left, utter: utter_too_many_bags, ask: bags}
  buy_bags: *bag_rules

flows:
  book_flight:
    name: book a flight
    description: Book a flight for one or more passengers.
    examples:
      - I want to book a flight
      - I need to fly from Boston to Denver on Friday
      - get me a ticket to Chicago
      - can I buy plane tickets for my family
      - make a new booking
      - I need a flight
      - book Denver to Boston on Monday
      - find flights to Denver tomorrow
      - I'd like to travel to Boston next week
      - reserve a seat to Chicago
    steps:
      - action: wallet
      - collect: origin
      - collect: destination
        rejections:
          - {if: slots.destination = slots.origin, utter: utter_same_city}
      - collect: day
      - action: search
      - collect: flight
        options: &flights
          from: search.flights
          value: number
          label: "{{ item.number }} at {{ item.departs | time }}, {{ item.price | money }}"
      - collect: passengers
      - action: quote
      - collect: payment
        options: &methods {from: wallet.methods, value: id, label: name}
      - collect: confirm
        confirms: true
        utter: utter_confirm_booking
        next: [{if: slots.confirm, then: book}, {else: [{action: utter_nothing_done, next: END}]}]
      - id: book
        action: book
        args: {total: quote.total}
      - action: utter_booked

  change_flight:
    name: change a flight
    description: Change a reservation to another flight on the same route.
    examples:
      - I need to change my flight
      - can I move my reservation to another day
      - reschedule my trip
      - change my reservation
      - move both bookings to a different date
      - I want to take a later flight instead
      - rebook me on an earlier flight
      - change the date of my booking
    steps:
      - call: pick_reservation
      - collect: day
        utter: utter_ask_new_day
      - action: search
        args: {origin: trip.origin, destination: trip.destination, other_than: trip.departs}
      - collect: flight
        options: *flights
      - action: change_quote
        next: [{if: change_quote.total > 0, then: pay}, {else: confirm}]
      - id: pay
        action: wallet
      - collect: payment
        options: *methods
      - id: confirm
        collect: confirm
        confirms: true
        utter: utter_confirm_change
        next: [{if: slots.confirm, then: change}, {else: [{action: utter_nothing_done, next: END}]}]
      - id: change
        action: change
        args: {total: change_quote.total}
      - action: utter_changed

  add_bags:
    name: add bags
    description: Add checked bags to a reservation.
    examples:
      - I want to add a bag
      - add 2 bags to my reservation
      - I need to check a suitcase
      - can I bring extra luggage on my trip
      - buy more baggage for my flight
    steps:
      - call: pick_reservation
      - collect: bags
      - action: bag_quote
      - action: wallet
      - collect: payment
        utter: utter_ask_bag_payment
        options: *methods
      - collect: confirm
        confirms: true
        utter: utter_confirm_bags
        next: [{if: slots.confirm, then: buy}, {else: [{action: utter_nothing_done, next: END}]}]
      - id: buy
        action: buy_bags
      - action: utter_bags_added

  cancel_reservation:
    name: cancel a reservation
    description: Cancel a reservation and refund it.
    examples:
      - cancel my reservation
      - I want to cancel my flight
      - call off my trip
      - I can't travel any more and want a refund
      - please cancel my booking
      - cancel both reservations
    steps:
      - call: pick_reservation
      - action: refund_quote
      - collect: confirm
        confirms: true
        utter: utter_confirm_cancel
        next: [{if: slots.confirm, then: cancel}, {else: [{action: utter_kept, next: END}]}]
      - id: cancel
        action: cancel
        args: {refund: refund_quote.refund}
      - action: utter_cancelled

  request_assistance:
    name: request assistance
    description: Request special assistance at the airport.
    examples:
      - I need special assistance
      - request assistance for a disabled passenger
      - I need a wheelchair
      - I have reduced mobility
      - can I get a wheelchair at the airport
      - my father needs help getting to the gate
    steps:
      - call: pick_reservation
      - call: needs
      - collect: confirm
        confirms: true
        utter: utter_confirm_assistance
        next: [{if: slots.confirm, then: note}, {else: [{action: utter_nothing_done, next: END}]}]
      - id: note
        action: note_assistance
        args: {need: needs.need}
      - action: utter_assistance_noted

  list_reservations:
    name: see your reservations
    description: Show the customer's reservations.
    examples:
      - show my reservations
      - what trips do I have
      - when is my flight
      - list my bookings
    steps:
      - action: my_trips
      - action: utter_trips

  pick_reservation:
    description: Choose one of the customer's reservations.
    if: false
    steps:
      - action: my_trips
      - collect: reservation
        options:
          from: my_trips.trips
          value: code
          label: "{{ item.code }}, {{ item.origin }} to {{ item.destination }} on {{ item.departs | date }}"
          empty: utter_no_trips
      - action: trip

interviews:
  needs:
    artifact: Assistance
    description: Find out what help a passenger needs.
    if: false
    budget: at most 4 turns

guidelines:
  reservation_details:
    condition: The customer asks about a reservation whose code they give.
    action: Look it up and give its details.
    tools: [trip]
    responses: [trip_details]

responses:
  utter_greet:
    template: >-
      Hello, I'm Skye. I can book, change or cancel a flight, and add bags.{% if not std.customer.id %} You are
      not signed in. To try me, start a new session as the customer mia or omar.{% endif %}
  utter_identity_needed: You need to be signed in for that. Start a new session as the customer mia or omar.
  utter_nothing_done: All right, I haven't changed or charged anything.
  utter_changed_meanwhile: Something changed just as I did that, so nothing was changed or charged. Please ask again.

  utter_ask_origin: Which city are you flying from?
  utter_ask_destination: Which city are you flying to?
  utter_same_city: That is the city that you leave from.
  utter_ask_day: Which day would you like to fly?
  utter_no_flights: I have no flights left on {day}.
  utter_ask_flight: Which flight would you like on {day}?
  utter_no_seats: That flight doesn't have enough seats left.
  utter_ask_passengers: Who is travelling? Please give each passenger's full name.
  utter_ask_passengers_date_of_birth: What is {item.name}'s date of birth?
  utter_invalid_passengers_name: I need a first and a last name for each passenger.
  utter_not_born: A date of birth can't be in the future, so let's go over the passengers again.
  utter_adult_needed: At least one passenger must be 18 or over on the day of the flight.
  utter_ask_payment: How would you like to pay?
  utter_gift_card_short:
    template: Your gift card has {{ balance | money }} on it, which does not cover {{ due | money }}.
  utter_confirm_booking:
    template: >-
      Book {{ origin }} to {{ destination }} on {{ day }} ({{ labels.flight }} a seat) for
      {% for one in passengers %}{{ one.name }} (born {{ one.date_of_birth }}){{ " and " if loop.revindex == 2 else ", "
      }}{% endfor %}and charge
      {{ quote.total | money }} to your {{ labels.payment }}?
  utter_booked: You're booked. Your reservation is {book.code}.

  utter_ask_reservation: Which reservation?
  utter_no_trips: You have no upcoming reservations.
  utter_no_such_reservation: I can't find that reservation on your account.
  utter_too_late: Sorry, nothing can be changed in the last two hours before departure.
  utter_trips:
    template: |-
      {{ "Your reservations:" if my_trips.trips else "You have no upcoming reservations." }}
      {% for one in my_trips.trips %}
      {{ one.code }}, {{ one.origin }} to {{ one.destination }} on {{ one.departs }}
      {% endfor %}
  trip_details:
    template: >-
      {{ trip.code }} is on {{ trip.flight }} from {{ trip.origin }} to {{ trip.destination }}, leaving
      {{ trip.departs }}. Passengers: {{ trip.party }}. Checked bags: {{ trip.bags }}.
    signals: [Your reservation is on this flight and leaves at this time]

  utter_ask_new_day: Which day should I move {reservation} to?
  utter_confirm_change:
    template: >-
      Change {{ reservation }} to {{ day }} ({{ labels.flight }} a seat){% if change_quote.total %}, and charge
      the difference of {{ change_quote.total | money }} to your {{ labels.payment if payment else "original payment
      method" }}{% else %}, at no charge{% endif %}?
  utter_changed: "{reservation} is now on {flight} on {day}."

  utter_ask_bags: How many bags would you like to add to {reservation}?
  utter_no_more_bags: Each passenger on that reservation already has two bags, which is the limit.
  utter_too_many_bags: Each passenger may have two bags, so I can add at most {trip.bags_left}.
  utter_ask_bag_payment: How would you like to pay for the bags on {reservation}?
  utter_confirm_bags:
    template: >-
      Add {{ bags }} {{ "bag" if bags == 1 else "bags" }} to {{ reservation }}, and charge
      {{ bag_quote.total | money }} to your {{ labels.payment }}?
  utter_bags_added:
    template: I added {{ bags }} {{ "bag" if bags == 1 else "bags" }} to {{ reservation }}.

  utter_confirm_cancel:
    template: >-
      Cancel {{ labels.reservation }}, and refund {{ refund_quote.refund | money }}
      {{ "after a fee of " ~ refund_quote.fee | money if refund_quote.fee else "with no fee" }}?
  utter_cancelled:
    template: "{{ reservation }} is cancelled, and {{ cancel.refund | money }} is on its way back to you."
  utter_kept: All right, {reservation} stays as it is.

  utter_confirm_assistance: Add this request to {reservation}, "{needs.need}"?
  utter_assistance_noted: The airport has your request for {reservation}.

  cancellation_policy:
    text: Cancelling is free within 24 hours of booking. After that it costs $50 a passenger.
    examples:
      - what is your cancellation policy
      - is there a fee for cancelling
      - how much does it cost to cancel
      - is cancellation free
  bag_policy:
    text: A checked bag costs $35, and each passenger may have two.
    examples:
      - how much does a bag cost
      - what is the baggage allowance
      - how many bags am I allowed
      - what are your luggage fees
  routes:
    text: We fly between Boston, Chicago and Denver, three times a day.
    examples:
      - where do you fly
      - which cities do you serve
      - what are your routes
