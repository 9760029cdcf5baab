"""A small ledger in SQLite, in whole cents. A customer's first visit opens two accounts and two cards."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from cuecard import ToolContext
from cuecard.examples.storage import ExampleDatabase

SCHEMA = """
CREATE TABLE IF NOT EXISTS accounts (
    customer TEXT, account TEXT, cents INTEGER NOT NULL CHECK (cents >= 0), PRIMARY KEY (customer, account)
);
CREATE TABLE IF NOT EXISTS cards (
    customer TEXT, card TEXT, last_digits TEXT, blocked INTEGER DEFAULT 0, PRIMARY KEY (customer, card)
);
CREATE TABLE IF NOT EXISTS transfers (
    id INTEGER PRIMARY KEY, request TEXT UNIQUE, customer TEXT, account TEXT, recipient TEXT, cents INTEGER
);
"""
OPENING_CENTS = {"checking": 240_000, "savings": 850_000}
CARDS = {"debit": "4417", "credit": "9032"}


class Ledger:
    def __init__(self) -> None:
        self._database = ExampleDatabase("bank", SCHEMA, "BANK_LEDGER")

    @contextmanager
    def transaction(self, context: ToolContext, customer: str) -> Iterator[sqlite3.Connection]:
        with self._database.transaction(context, customer) as db:
            accounts = [(customer, *account) for account in OPENING_CENTS.items()]
            db.executemany("INSERT OR IGNORE INTO accounts VALUES (?, ?, ?)", accounts)
            cards = [(customer, *card) for card in CARDS.items()]
            db.executemany("INSERT OR IGNORE INTO cards VALUES (?, ?, ?, 0)", cards)
            yield db
