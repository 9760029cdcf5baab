slots:
  origin: {type: text, description: The city that the traveller leaves from.}
  destination: {type: text, description: The city that the traveller is going to.}
  day: {type: date, description: The day of travel.}
  return_day: {type: date, description: The day of the journey back.}
  seats: {type: int, description: How many seats to book.}
  cabin: {type: categorical, values: [economy, business], synonyms: {economy: [coach]}}
  flight: {type: text}
  insured: {type: bool, description: Whether to add insurance.}
  extras: {type: list, description: Things to bring on board.}
  note: {type: text, description: A note for the crew.}
  review: {type: text, mappings: [{type: from_text}]}
  pickup: {type: datetime, description: When the car comes.}
  nights: {type: int, description: The number of days of the rental.}
  booking: {type: text, description: The booking reference.}
  tier: {type: categorical, values: [gold, platinum], mappings: [{type: controlled}]}
  confirm: {type: bool}
flows:
  book_flight:
    description: Book a flight.
    steps:
      - collect: origin
      - collect: destination
      - collect: day
      - {collect: return_day, optional: true}
      - collect: seats
      - collect: cabin
      - collect: tier
      - collect: insured
      - {collect: confirm, confirms: true}
  pick_flight:
    description: Choose among the results of a search.
    if: false
    steps: [{collect: flight}]
  rent_car:
    description: Rent a car.
    steps: [{collect: pickup}, {collect: nights}, {collect: confirm, confirms: true}]
  pack:
    description: Declare luggage.
    steps: [{collect: extras}, {collect: note, optional: true}]
  leave_review:
    description: Write a review.
    steps: [{collect: review}]
  cancel_booking:
    description: Cancel a booking.
    steps: [{collect: booking}, {collect: confirm, confirms: true}]
