"""The airline's tools. The database is beside the sessions, unless AIRLINE_DB names a file."""

from datetime import date, datetime

from pydantic import BaseModel, Field, field_validator

from cuecard import Refusal, ToolContext, tool

from . import inventory, policy
from .database import AirlineDatabase
from .inventory import Row

database = AirlineDatabase()

SIGNED_IN = {"customer": "std.customer.id"}


class Passenger(BaseModel):
    name: str = Field(description="Full name", max_length=80)
    date_of_birth: date = Field(description="Date of birth")

    @field_validator("name")
    @classmethod
    def _has_two_parts(cls, name: str) -> str:
        if len(name.split()) < 2:
            raise ValueError("A first and a last name are needed.")
        return " ".join(name.split())


class Assistance(BaseModel):
    need: str = Field(description="What kind of help do you need at the airport?")


@tool(read_only=True, bind=SIGNED_IN)
def wallet(customer: str, context: ToolContext) -> dict[str, list[Row]]:
    """The customer's payment methods on file."""
    with database.transaction(context) as db:
        rows = db.execute("SELECT id, name, balance FROM methods WHERE customer = ?", [customer]).fetchall()
    if not rows:
        raise Refusal(response="utter_identity_needed")
    return {"methods": [dict(row) for row in rows]}


@tool(read_only=True, bind=SIGNED_IN)
def my_trips(customer: str, context: ToolContext) -> dict[str, list[Row]]:
    """The customer's reservations that have yet to leave."""
    shown = ("code", "origin", "destination", "departs")
    with database.transaction(context) as db:
        rows = inventory.reservations(db, customer, context.now)
    return {"trips": [{key: row[key] for key in shown} for row in rows if row["departs"] > context.now]}


@tool(read_only=True, bind=SIGNED_IN)
def trip(reservation: str, customer: str, context: ToolContext) -> Row:
    """One of the customer's reservations, by its code."""
    with database.transaction(context) as db:
        row = inventory.reservation(db, customer, reservation, context.now)
    bags_left = policy.BAGS_EACH * row["party"] - row["bags"]
    return row | {"open": policy.is_open(row["departs"], context.now), "bags_left": bags_left}


@tool(read_only=True)
def search(
    origin: str, destination: str, day: date, context: ToolContext, other_than: datetime | None = None
) -> Row:
    """A day's flights that have a seat, apart from the one that leaves at `other_than`."""
    with database.transaction(context) as db:
        found = inventory.flights(db, origin, destination, day, context.now)
    if not (flights := [flight for flight in found if flight["seats"] and flight["departs"] != other_than]):
        raise Refusal(response="utter_no_flights", ask="day")
    return {"flights": flights}


def _has_an_adult(passengers: list[Passenger], day: date) -> bool:
    return any(policy.is_adult(passenger.date_of_birth, day) for passenger in passengers)


def _all_born(passengers: list[Passenger], context: ToolContext) -> bool:
    return all(passenger.date_of_birth <= context.now.date() for passenger in passengers)


PARTY_RULES = [
    {"if": _all_born, "utter": "utter_not_born", "ask": "passengers"},
    {"if": _has_an_adult, "utter": "utter_adult_needed", "ask": "passengers"},
]


@tool(read_only=True, requires=PARTY_RULES)
def quote(flight: str, day: date, passengers: list[Passenger], context: ToolContext) -> dict[str, int]:
    """What a booking would cost."""
    with database.transaction(context) as db:
        return {"total": inventory.fare_of(db, flight, day, len(passengers), context.now) * len(passengers)}


@tool(bind=SIGNED_IN, requires=PARTY_RULES)
def book(
    flight: str,
    day: date,
    passengers: list[Passenger],
    payment: str,
    total: int,
    customer: str,
    context: ToolContext,
) -> dict[str, str]:
    """Book a flight and charge for it."""
    with database.transaction(context) as db:
        fare = inventory.fare_of(db, flight, day, len(passengers), context.now)
        _require_agreed(total, fare * len(passengers))
        code = f"RS{1001 + db.execute('SELECT count(*) FROM reservations').fetchone()[0]}"
        inventory.charge(db, customer, payment, code, total)
        row = [code, customer, flight, day.isoformat(), fare, payment, context.now.isoformat()]
        db.execute("INSERT INTO reservations VALUES (?, ?, ?, ?, ?, ?, ?, 0, NULL, NULL)", row)
        party = [(code, passenger.name, passenger.date_of_birth.isoformat()) for passenger in passengers]
        db.executemany("INSERT INTO passengers VALUES (?, ?, ?)", party)
    return {"code": code}


@tool(read_only=True, bind=SIGNED_IN)
def change_quote(reservation: str, flight: str, day: date, customer: str, context: ToolContext) -> Row:
    """What moving a reservation to another flight would cost."""
    with database.transaction(context) as db:
        row = inventory.reservation(db, customer, reservation, context.now)
        return {"total": _rise(row, inventory.fare_of(db, flight, day, row["party"], context.now))}


@tool(bind=SIGNED_IN)
def change(
    reservation: str,
    flight: str,
    day: date,
    payment: str | None,
    total: int,
    customer: str,
    context: ToolContext,
) -> None:
    """Move a reservation to another flight, and charge any rise in the fare."""
    with database.transaction(context) as db:
        row = inventory.reservation(db, customer, reservation, context.now)
        fare = inventory.fare_of(db, flight, day, row["party"], context.now)
        _require_agreed(total, _rise(row, fare))
        births = db.execute("SELECT born FROM passengers WHERE reservation = ?", [row["code"]]).fetchall()
        if not any(policy.is_adult(date.fromisoformat(born), day) for (born,) in births):
            raise Refusal(response="utter_adult_needed", ask="day")
        if total:
            inventory.charge(db, customer, payment or row["method"], row["code"], total)
        values = [flight, day.isoformat(), max(fare, row["fare"]), row["code"]]
        db.execute("UPDATE reservations SET flight = ?, day = ?, fare = ? WHERE code = ?", values)


@tool(read_only=True)
def bag_quote(bags: int) -> dict[str, int]:
    """What more bags would cost."""
    return {"total": bags * policy.BAG_PRICE}


@tool(bind=SIGNED_IN)
def buy_bags(reservation: str, bags: int, payment: str, customer: str, context: ToolContext) -> None:
    """Add checked bags to a reservation and charge for them."""
    with database.transaction(context) as db:
        row = inventory.reservation(db, customer, reservation, context.now)
        # Another session may have added bags since the precondition was read.
        if row["bags"] + bags > policy.BAGS_EACH * row["party"]:
            raise Refusal(response="utter_changed_meanwhile")
        inventory.charge(db, customer, payment, row["code"], bags * policy.BAG_PRICE)
        db.execute("UPDATE reservations SET bags = bags + ? WHERE code = ?", [bags, row["code"]])


@tool(read_only=True, bind=SIGNED_IN)
def refund_quote(reservation: str, customer: str, context: ToolContext) -> dict[str, int]:
    """What cancelling would cost, and what would be given back."""
    with database.transaction(context) as db:
        return _refund(inventory.reservation(db, customer, reservation, context.now), context)


@tool(bind=SIGNED_IN)
def cancel(reservation: str, refund: int, customer: str, context: ToolContext) -> dict[str, int]:
    """Cancel a reservation and refund it."""
    with database.transaction(context) as db:
        row = inventory.reservation(db, customer, reservation, context.now)
        _require_agreed(refund, _refund(row, context)["refund"])
        inventory.charge(db, customer, row["method"], row["code"], -refund)
        db.execute(
            "UPDATE reservations SET cancelled = ? WHERE code = ?", [context.now.isoformat(), row["code"]]
        )
    return {"refund": refund}


@tool(bind=SIGNED_IN)
def note_assistance(reservation: str, need: str, customer: str, context: ToolContext) -> None:
    """Tell the airport what help a passenger needs."""
    with database.transaction(context) as db:
        row = inventory.reservation(db, customer, reservation, context.now)
        db.execute("UPDATE reservations SET assistance = ? WHERE code = ?", [need, row["code"]])


def _rise(row: Row, fare: int) -> int:
    return int(max(fare - row["fare"], 0) * row["party"])


def _refund(row: Row, context: ToolContext) -> dict[str, int]:
    fee = policy.cancellation_fee(row["booked"], row["party"], context.now)
    return {"fee": fee, "refund": row["paid"] - fee}


def _require_agreed(agreed: int, due: int) -> None:
    """The quote is read again just before a write, but only the write's own transaction can be sure."""
    if agreed != due:
        raise Refusal(response="utter_changed_meanwhile")
