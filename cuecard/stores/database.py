"""What the SQLite and PostgreSQL back ends have in common: one schema, one dialect and one kind of error."""

import json
import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from hashlib import blake2b
from typing import Any, Protocol

from cuecard.core.errors import StoreError
from cuecard.stores import triage

FORMAT = 6

_FORMAT_1 = """
CREATE TABLE sessions (
    id TEXT PRIMARY KEY, family TEXT NOT NULL, customer TEXT, settings TEXT NOT NULL, meta TEXT NOT NULL,
    version TEXT NOT NULL, turns INTEGER NOT NULL, flagged INTEGER NOT NULL, paused INTEGER NOT NULL,
    flow TEXT, updated BIGINT NOT NULL, head BYTEA NOT NULL, pending BYTEA
);
CREATE INDEX sessions_by_customer ON sessions (customer);
CREATE INDEX sessions_by_family ON sessions (family);
CREATE INDEX sessions_by_time ON sessions (updated);
CREATE TABLE turns (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE, number INTEGER NOT NULL, message_id TEXT,
    at DOUBLE PRECISION NOT NULL, flagged INTEGER NOT NULL, body BYTEA NOT NULL, PRIMARY KEY (session, number)
);
CREATE UNIQUE INDEX turns_by_message ON turns (session, message_id) WHERE message_id IS NOT NULL;
CREATE TABLE raw_results (
    session TEXT NOT NULL, turn INTEGER NOT NULL, at DOUBLE PRECISION NOT NULL, body BYTEA NOT NULL,
    PRIMARY KEY (session, turn), FOREIGN KEY (session, turn) REFERENCES turns ON DELETE CASCADE
);
CREATE INDEX raw_results_by_time ON raw_results (at);
CREATE TABLE journal (
    family TEXT NOT NULL, key TEXT NOT NULL, uid TEXT NOT NULL, tool TEXT NOT NULL, status TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL, body BYTEA, PRIMARY KEY (family, key)
);
CREATE INDEX journal_by_time ON journal (at) WHERE body IS NOT NULL;
CREATE TABLE feedback (
    id TEXT PRIMARY KEY, session TEXT NOT NULL, turn INTEGER NOT NULL, at DOUBLE PRECISION NOT NULL,
    kind TEXT NOT NULL, body TEXT NOT NULL, FOREIGN KEY (session, turn) REFERENCES turns ON DELETE CASCADE
);
CREATE INDEX feedback_by_turn ON feedback (session, turn);
CREATE TABLE items (
    namespace TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, created DOUBLE PRECISION NOT NULL,
    updated DOUBLE PRECISION NOT NULL, PRIMARY KEY (namespace, key)
)
"""
"""`at` is in seconds since the epoch, `updated` of a session in microseconds, and BYTEA comes from `pack`."""

_FORMAT_2 = """
CREATE TABLE waiting_turns (
    session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, body BYTEA NOT NULL
);
CREATE TABLE checkpoint_rows (
    thread TEXT NOT NULL, namespace TEXT NOT NULL, id TEXT NOT NULL, parent TEXT, settled INTEGER NOT NULL,
    turn INTEGER, body BYTEA NOT NULL, messages BYTEA, sealed BYTEA, dropped BYTEA,
    PRIMARY KEY (thread, namespace, id)
);
CREATE INDEX checkpoint_rows_by_turn ON checkpoint_rows (thread, namespace, turn)
    WHERE turn IS NOT NULL AND dropped IS NULL;
CREATE INDEX checkpoint_rows_sealed ON checkpoint_rows (thread, namespace, id) WHERE sealed IS NOT NULL;
CREATE TABLE checkpoint_writes (
    thread TEXT NOT NULL, namespace TEXT NOT NULL, id TEXT NOT NULL, task TEXT NOT NULL,
    position INTEGER NOT NULL, path TEXT NOT NULL, channel TEXT NOT NULL, body BYTEA NOT NULL,
    PRIMARY KEY (thread, namespace, id, task, position)
);
CREATE INDEX checkpoint_writes_sealed ON checkpoint_writes (thread, namespace, id) WHERE channel = 'sealed'
"""
"""`dropped` holds the row of a turn that a fork of the thread has taken out of the session."""

_FORMAT_3 = """
CREATE TABLE deliveries (
    report TEXT NOT NULL REFERENCES feedback ON DELETE CASCADE, sink TEXT NOT NULL, attempts INTEGER NOT NULL,
    due DOUBLE PRECISION NOT NULL, PRIMARY KEY (report, sink)
);
CREATE INDEX deliveries_by_time ON deliveries (sink, due);
CREATE TABLE shelf (name TEXT PRIMARY KEY, body BYTEA NOT NULL);
CREATE INDEX journal_unknown ON journal (at) WHERE status = 'unknown'
"""

_FORMAT_4 = """
ALTER TABLE turns ADD COLUMN words TEXT;
ALTER TABLE turns ADD COLUMN handler TEXT;
ALTER TABLE turns ADD COLUMN handoff INTEGER;
ALTER TABLE turns ADD COLUMN unanswered INTEGER;
ALTER TABLE turns ADD COLUMN drafts INTEGER;
ALTER TABLE turns ADD COLUMN faulty_drafts INTEGER;
CREATE INDEX sessions_paused ON sessions (id) WHERE paused = 1;
CREATE TABLE concerns (
    session TEXT NOT NULL, turn INTEGER NOT NULL, kind TEXT NOT NULL, PRIMARY KEY (session, turn, kind),
    FOREIGN KEY (session, turn) REFERENCES turns ON DELETE CASCADE
)
"""
"""For the inbox and the report: see `triage`. A concern's row lasts until an operator clears it."""

_FORMAT_5 = """
CREATE TABLE timers (
    session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, due DOUBLE PRECISION NOT NULL
);
CREATE INDEX timers_by_time ON timers (due)
"""

_FORMAT_6 = """
CREATE TABLE secret_timers (
    session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, due DOUBLE PRECISION NOT NULL
);
CREATE INDEX secret_timers_by_time ON secret_timers (due)
"""

_SCHEMAS = (_FORMAT_1, _FORMAT_2, _FORMAT_3, _FORMAT_4, _FORMAT_5, _FORMAT_6)
TABLES: dict[str, str] = dict(re.findall(r"CREATE TABLE (\w+) \(\s*(\w+)", "".join(_SCHEMAS)))
"""Each table's name and its first column."""


class Cursor(Protocol):
    @property
    def rowcount(self) -> int: ...
    def fetchone(self) -> Any: ...
    def fetchall(self) -> list[Any]: ...


class Connection(Protocol):
    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Cursor:
        """Placeholders are `?` on both back ends."""


class Database(ABC):
    """Safe to share between threads. Whatever goes wrong is a `StoreError`."""

    name: str
    """For messages. It never holds a password."""
    failures: type[Exception]
    closed = False
    lasts = True
    """It outlives the process."""
    is_remote = False
    """Even freeing a lock may have to wait."""

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """All of the block's statements or none, on disk before the block is left."""
        with self.explained(), self._connection(atomic=True) as connection:
            yield connection

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """The rows of one statement."""
        with self.explained(), self._connection(atomic=False) as connection:
            return connection.execute(sql, parameters).fetchall()

    @contextmanager
    def explained(self) -> Iterator[None]:
        if self.closed:
            raise StoreError(f"The database {self.name} has been closed.")
        try:
            yield
        except (self.failures, OSError) as error:
            cause = " ".join(str(error).split())
            raise StoreError(f"The database {self.name} cannot be used: {cause}") from error

    def check_format(self, found: int) -> None:
        if found > FORMAT:
            raise StoreError(
                f"The database {self.name} has format {found}, from a newer cuecard. Upgrade to open it."
            )

    @abstractmethod
    def _connection(self, *, atomic: bool) -> AbstractContextManager[Connection]: ...

    @abstractmethod
    def try_lock(self, name: str) -> bool:
        """Take a lock that dies with the process, without waiting. One name is asked for by one at a time."""

    @abstractmethod
    def unlock(self, name: str) -> None: ...

    @abstractmethod
    def shred(self, *, waits: bool = True) -> bool:
        """Leave as little of deleted rows on disk as the back end allows. False if others were in the way."""

    @abstractmethod
    def close(self) -> None: ...


def migrate(connection: Connection, found: int) -> None:
    """From format `found`, which is 0 for a new database. In a transaction, it is safe to kill."""
    for schema in _SCHEMAS[found:]:
        for statement in schema.split(";"):
            connection.execute(statement)
    if 0 < found < 4:
        triage.note_stored(connection, unpack)


def lock_number(name: str) -> int:
    """62 bits, which fit both a file offset and an advisory lock's key."""
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest()) >> 2


def pack(value: Any) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode())


def unpack(data: bytes) -> Any:
    return json.loads(zlib.decompress(data))
