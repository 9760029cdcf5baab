"""The airline's policy. The preconditions in assistant.yml and the refusals in tools.py hold it.

1. A customer sees and changes only their own reservations, and pays only with their own methods on file.
2. A booking is for one to four passengers, one of whom is 18 or over on the day. No flight is oversold.
3. Nothing is booked, changed or cancelled in the last two hours before departure, or once cancelled.
4. A fare rises by $40 in the last 72 hours. The customer is charged only the amount that they agreed to.
5. A change keeps the route and costs any rise in the fare. A fall is not refunded.
6. A checked bag costs $35, and each passenger may have two.
7. Cancelling is free within 24 hours of booking, and then costs $50 a passenger. The rest goes back to the
   method that paid for the booking.
8. A gift card must cover the whole of a payment.
"""

from datetime import date, datetime, timedelta

CLOSES = timedelta(hours=2)
LATE, LATE_SURCHARGE = timedelta(hours=72), 40
BAG_PRICE, BAGS_EACH = 35, 2
FREE_CANCELLATION, CANCELLATION_FEE = timedelta(hours=24), 50
ADULT_AGE = 18


def is_open(departs: datetime, now: datetime) -> bool:
    return departs - now > CLOSES


def fare(lowest: int, departs: datetime, now: datetime) -> int:
    return lowest + (LATE_SURCHARGE if departs - now < LATE else 0)


def cancellation_fee(booked: datetime, passengers: int, now: datetime) -> int:
    return 0 if now - booked <= FREE_CANCELLATION else CANCELLATION_FEE * passengers


def is_adult(born: date, day: date) -> bool:
    return (born.year + ADULT_AGE, born.month, born.day) <= (day.year, day.month, day.day)
