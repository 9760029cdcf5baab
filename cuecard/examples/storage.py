"""The examples' stand-in for a business's own database: SQLite, kept wherever the sessions are."""

import os
import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager

from cuecard import ToolContext


class ExampleDatabase:
    """In the file that the environment `variable` names, or else beside the sessions, or else in memory."""

    def __init__(self, name: str, schema: str, variable: str) -> None:
        self._name, self._schema, self._path = name, schema, os.environ.get(variable)
        self._own, self._lock = self._connect(self._path or ":memory:"), threading.Lock()

    @contextmanager
    def transaction(self, context: ToolContext, owner: str = "") -> Iterator[sqlite3.Connection]:
        """Nobody else writes meanwhile, and an exception takes everything back.

        Beside the sessions, each `owner` has a small database of their own, which is stored whole.
        """
        if self._path or context.shelf is None:
            with self._lock, self._own as db:
                db.execute("BEGIN IMMEDIATE")
                yield db
            return
        name = f"examples/{self._name}/{owner}"
        kept = None if context.idempotency_key else context.shelf.read(name)
        # What everybody shares is seeded relative to the clock, so even a read stores that.
        if kept or (kept is not None and owner):
            with closing(self._connect(":memory:", kept)) as db:
                yield db
            return
        with context.shelf.edit(name) as body, closing(self._connect(":memory:", body)) as db:
            with db:
                yield db
            body[:] = zlib.compress(db.serialize(), 1)

    def _connect(self, path: str, kept: bytes | bytearray = b"") -> sqlite3.Connection:
        db = sqlite3.connect(path, check_same_thread=False, timeout=30)
        db.row_factory = sqlite3.Row
        if kept:
            db.deserialize(zlib.decompress(kept))
        db.executescript(self._schema)
        return db
