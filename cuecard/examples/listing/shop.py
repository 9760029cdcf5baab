"""Merchants' listings in SQLite. Each accepted card is a revision, so undoing one is deleting its row."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from cuecard import ToolContext
from cuecard.examples.storage import ExampleDatabase

SCHEMA = """
PRAGMA foreign_keys = ON;
CREATE TABLE IF NOT EXISTS listings (
    id INTEGER PRIMARY KEY AUTOINCREMENT, merchant TEXT NOT NULL, published INTEGER NOT NULL DEFAULT 0,
    destination TEXT, theme TEXT, days INTEGER, kind TEXT
);
CREATE INDEX IF NOT EXISTS listings_of_merchant ON listings (merchant);
CREATE TABLE IF NOT EXISTS revisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, listing INTEGER NOT NULL REFERENCES listings ON DELETE CASCADE,
    part TEXT NOT NULL, content TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS revisions_of_listing ON revisions (listing);
"""
SAMPLE = {"标题": "桂林三日游", "描述": "看山看水。", "行程": "漓江、阳朔、象鼻山", "价格": "1500 元/人"}


class Shop:
    def __init__(self) -> None:
        self._database = ExampleDatabase("listing", SCHEMA, "LISTING_SHOP")

    @contextmanager
    def transaction(self, context: ToolContext, merchant: str) -> Iterator[sqlite3.Connection]:
        """A merchant's first visit finds one plain listing, so that there is something to improve."""
        with self._database.transaction(context, merchant) as db:
            if not db.execute("SELECT 1 FROM listings WHERE merchant = ?", [merchant]).fetchone():
                insert = "INSERT INTO listings VALUES (NULL, ?, 1, '桂林', '摄影', 3, '跟团游')"
                listing = db.execute(insert, [merchant]).lastrowid
                rows = [(listing, *part) for part in SAMPLE.items()]
                db.executemany("INSERT INTO revisions VALUES (NULL, ?, ?, ?)", rows)
            yield db


def contents(db: sqlite3.Connection, listing: int) -> dict[str, str]:
    """The latest revision of each part."""
    rows = db.execute("SELECT part, content FROM revisions WHERE listing = ? ORDER BY id", [listing])
    return {row["part"]: row["content"] for row in rows}
