"""Tools' own small data, kept beside the sessions so that it lasts as they do and every worker sees it."""

from collections.abc import Iterator
from contextlib import contextmanager

from cuecard.stores.database import Database


class Shelf:
    """Bytes by name. Erasing a session or a customer does not touch them."""

    def __init__(self, db: Database) -> None:
        self.db = db

    def read(self, name: str) -> bytes:
        """What is kept under `name`, which at first is nothing."""
        rows = self.db.query("SELECT body FROM shelf WHERE name = ?", [name])
        return bytes(rows[0][0]) if rows else b""

    @contextmanager
    def edit(self, name: str) -> Iterator[bytearray]:
        """What is kept under `name`, to change in place. Others wait, and an exception takes it all back."""
        with self.db.transaction() as db:
            query = "INSERT INTO shelf VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET name = excluded.name"
            body = bytearray(db.execute(f"{query} RETURNING body", [name, b""]).fetchall()[0][0])
            yield body
            db.execute("UPDATE shelf SET body = ? WHERE name = ?", [bytes(body), name])
