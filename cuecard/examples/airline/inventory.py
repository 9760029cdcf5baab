"""Flights, reservations and payments, read and written inside a transaction."""

import sqlite3
from datetime import date, datetime, time
from typing import Any

from cuecard import Refusal

from . import policy

Row = dict[str, Any]


def flights(db: sqlite3.Connection, origin: str, destination: str, day: date, now: datetime) -> list[Row]:
    """The day's flights that are still open, with today's fare and the seats that are left."""
    query = """
        SELECT number, leaves, fare, seats - (
            SELECT count(*) FROM passengers JOIN reservations ON code = reservation
            WHERE flight = number AND day = ? AND cancelled IS NULL
        ) FROM flights WHERE origin = ? AND destination = ? ORDER BY leaves"""
    return [
        {"number": number, "departs": departs, "price": policy.fare(fare, departs, now), "seats": seats}
        for number, leaves, fare, seats in db.execute(query, [day.isoformat(), origin, destination])
        if policy.is_open(departs := _departure(day, leaves, now), now)
    ]


def fare_of(db: sqlite3.Connection, number: str, day: date, party: int, now: datetime) -> int:
    """The fare of one seat, if the flight can take the whole party."""
    route = db.execute("SELECT origin, destination FROM flights WHERE number = ?", [number]).fetchone()
    for flight in flights(db, route["origin"], route["destination"], day, now) if route else ():
        if flight["number"] == number and flight["seats"] >= party:
            return int(flight["price"])
    raise Refusal(response="utter_no_seats", ask="flight")


def reservations(db: sqlite3.Connection, customer: str, now: datetime) -> list[Row]:
    """The customer's reservations that are not cancelled."""
    query = """
        SELECT code, flight, origin, destination, day, leaves, reservations.fare, bags, method, booked,
            (SELECT count(*) FROM passengers WHERE reservation = code) AS party,
            (SELECT sum(dollars) FROM payments WHERE reservation = code) AS paid
        FROM reservations JOIN flights ON number = flight
        WHERE customer = ? AND cancelled IS NULL ORDER BY day, leaves"""
    rows = [dict(row) for row in db.execute(query, [customer])]
    for row in rows:
        row["departs"] = _departure(date.fromisoformat(row.pop("day")), row.pop("leaves"), now)
        row["booked"] = datetime.fromisoformat(row["booked"])
    return rows


def reservation(db: sqlite3.Connection, customer: str, code: str, now: datetime) -> Row:
    """Another customer's reservation gets the same answer as one that does not exist."""
    for row in reservations(db, customer, now):
        if row["code"] == code.upper():
            return row
    raise Refusal(response="utter_no_such_reservation")


def charge(db: sqlite3.Connection, customer: str, method: str, code: str, dollars: int) -> None:
    """Take a payment, or with a negative amount give one back."""
    row = db.execute(
        "SELECT balance FROM methods WHERE id = ? AND customer = ?", [method, customer]
    ).fetchone()
    if row is None:
        raise Refusal(response="utter_not_an_option", ask="payment")
    if row["balance"] is not None and row["balance"] < dollars:
        raise Refusal(response="utter_gift_card_short", ask="payment", balance=row["balance"], due=dollars)
    db.execute("UPDATE methods SET balance = balance - ? WHERE id = ?", [dollars, method])
    db.execute("INSERT INTO payments VALUES (?, ?, ?)", [code, method, dollars])


def _departure(day: date, leaves: str, now: datetime) -> datetime:
    """The timetable is in the assistant's time zone."""
    return datetime.combine(day, time.fromisoformat(leaves), now.tzinfo)
