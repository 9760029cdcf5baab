"""The airline's SQLite database, in whole dollars. It is seeded on first use, relative to the clock."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import permutations

from cuecard import ToolContext
from cuecard.examples.storage import ExampleDatabase

SCHEMA = """
CREATE TABLE IF NOT EXISTS methods (id TEXT PRIMARY KEY, customer TEXT, name TEXT, balance INTEGER);
CREATE TABLE IF NOT EXISTS flights (
    number TEXT PRIMARY KEY, origin TEXT, destination TEXT, leaves TEXT, fare INTEGER, seats INTEGER
);
CREATE TABLE IF NOT EXISTS reservations (
    code TEXT PRIMARY KEY, customer TEXT, flight TEXT, day TEXT, fare INTEGER, method TEXT, booked TEXT,
    bags INTEGER DEFAULT 0, assistance TEXT, cancelled TEXT
);
CREATE TABLE IF NOT EXISTS passengers (reservation TEXT, name TEXT, born TEXT);
CREATE TABLE IF NOT EXISTS payments (reservation TEXT, method TEXT, dollars INTEGER);
"""
CITIES = ("Boston", "Chicago", "Denver")
DAILY = (("07:30", 180, 6), ("12:15", 120, 4), ("18:40", 150, 6))
"""Each route's flights: when they leave, their lowest fare and their seats."""
METHODS = (
    ("mia-visa", "mia", "Visa ending in 4417", None),
    ("mia-gift", "mia", "Gift card", 200),
    ("omar-mastercard", "omar", "Mastercard ending in 9032", None),
    ("omar-gift", "omar", "Gift card", 500),
)
MIA, LEO, OMAR = ("Mia Chen", "1990-03-04"), ("Leo Chen", "1988-11-20"), ("Omar Haddad", "1979-06-15")
RESERVATIONS = (
    # Code, customer, flight, days until it, fare, payment method, hours since it was booked, passengers.
    ("RS1001", "mia", "CC101", 10, 180, "mia-visa", 2, [MIA]),
    ("RS1002", "mia", "CC402", 20, 120, "mia-visa", 240, [MIA, LEO]),
    ("RS1003", "omar", "CC503", 5, 150, "omar-mastercard", 72, [OMAR]),
)


class AirlineDatabase:
    def __init__(self) -> None:
        self._database = ExampleDatabase("airline", SCHEMA, "AIRLINE_DB")

    @contextmanager
    def transaction(self, context: ToolContext) -> Iterator[sqlite3.Connection]:
        with self._database.transaction(context) as db:
            if not db.execute("SELECT 1 FROM flights").fetchone():
                _seed(db, context.now)
                db.commit()
                db.execute("BEGIN IMMEDIATE")
            yield db


def _seed(db: sqlite3.Connection, now: datetime) -> None:
    db.executemany("INSERT INTO methods VALUES (?, ?, ?, ?)", METHODS)
    for route, cities in enumerate(permutations(CITIES, 2), 1):
        flights = [(f"CC{route}0{number}", *cities, *flight) for number, flight in enumerate(DAILY, 1)]
        db.executemany("INSERT INTO flights VALUES (?, ?, ?, ?, ?, ?)", flights)
    for code, customer, flight, days, fare, method, hours, passengers in RESERVATIONS:
        day, booked = now.date() + timedelta(days), now - timedelta(hours=hours)
        row = [code, customer, flight, day.isoformat(), fare, method, booked.isoformat()]
        db.execute("INSERT INTO reservations VALUES (?, ?, ?, ?, ?, ?, ?, 0, NULL, NULL)", row)
        db.executemany("INSERT INTO passengers VALUES (?, ?, ?)", [(code, *one) for one in passengers])
        db.execute("INSERT INTO payments VALUES (?, ?, ?)", [code, method, fare * len(passengers)])
