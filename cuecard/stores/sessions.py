"""Sessions and their turns as rows. Whoever changes a session holds its lock."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import uuid4

from cuecard.core.codec import decode, encode
from cuecard.core.errors import SessionError, StoreError
from cuecard.core.record import Turn
from cuecard.core.session import SessionState
from cuecard.stores import secret_timers, timers
from cuecard.stores.checkpoints import delete_after
from cuecard.stores.database import TABLES, Connection, Database, pack, unpack

MAX_ID = 200
CLOCK_SKEW = 2
"""Seconds by which the clock of the worker that held a session's lock may be behind."""
_EPOCH, _TICK = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
_WAITS = "id IN (SELECT session FROM waiting_turns)"


@dataclass(frozen=True)
class SessionInfo:
    id: str
    customer: str | None
    turns: int
    flagged: int
    """How many of its turns a person should look at."""
    paused: bool
    flow: str | None
    updated: datetime
    waiting: bool = False
    """A turn of it waits to be resumed."""


@dataclass
class Head:
    """A session's latest checkpoint: the only place where sensitive values rest."""

    state: dict[str, Any]
    answer: list[dict[str, Any]] | None = None
    """The last turn's replies, if its record masks them."""
    unheard: list[dict[str, Any]] = field(default_factory=list)
    """The replies of a turn that was finished after its caller had gone."""
    secrets: list[str] = field(default_factory=list)
    """The sensitive values that those replies or the state still hold, for later turns to mask."""
    origins: list[tuple[int, str]] = field(default_factory=list)
    """For a fork, the last flow run that it shares with each ancestor, and that ancestor's uid."""
    spent: list[str] = field(default_factory=list)
    """The journal's keys of writes that were made in turns which this session no longer has."""
    relayed: list[dict[str, Any]] = field(default_factory=list)
    """The real words of each masked `turn` that the customer did not ask for, kept `until` a time."""
    active: float = 0
    """When the conversation last moved, by the desk's clock."""
    forget_at: float | None = None
    """When to look for real values that have had their time. None if there are none."""


@dataclass
class Row:
    id: str
    family: str
    """Shared by a session and its forks."""
    customer: str | None
    settings: dict[str, Any]
    meta: dict[str, Any]
    version: str
    turns: int
    head: Head
    pending: dict[str, Any] | None
    """The turn that began a write and has not been stored."""
    answered: int | None
    """The turn that answered the message id which was asked about."""
    waiting: dict[str, Any] | None = None
    """The turn that has paused, with what it waits `for`."""
    updated: float = 0
    """When its last turn was stored, in seconds since the epoch."""
    overlapped: bool = False
    """The present caller came before the last turn's replies could have reached the customer."""

    def overlaps(self, arrived: float, *, waited: bool) -> bool:
        """Whether a message that came at this time came before the last turn was over."""
        return self.turns > 0 and self.updated >= arrived - (CLOCK_SKEW if waited else 0)


def checked_id(value: object, kind: str) -> str:
    text = str(value)
    if not (0 < len(text) <= MAX_ID and text.isprintable()):
        raise SessionError(f"A {kind} id is 1 to {MAX_ID} printable characters.")
    return text


def customer_id(customer: str | Mapping[str, Any] | None) -> str | None:
    given = customer.get("id") if isinstance(customer, Mapping) else customer
    return None if given is None else checked_id(given, "customer")


def load(db: Database, id: str, message_id: str | None = None) -> Row | None:
    rows = db.query(
        "SELECT family, customer, settings, meta, version, turns, head, pending, "
        "(SELECT number FROM turns WHERE session = ? AND message_id = ?), "
        "(SELECT body FROM waiting_turns WHERE session = id), updated FROM sessions WHERE id = ?",
        [id, message_id, id],
    )
    if not rows:
        return None
    family, customer, settings, meta, version, turns, head, pending, answered, waiting, updated = rows[0]
    settings, meta, head = decode(json.loads(settings)), json.loads(meta), Head(**unpack(head))
    pending, waiting = pending and unpack(pending), waiting and unpack(waiting)
    return Row(
        id, family, customer, settings, meta, version, turns, head, pending, answered, waiting, updated / 1e6
    )


def require(db: Database, id: str, message_id: str | None = None) -> Row:
    if row := load(db, id, message_id):
        return row
    raise SessionError(f"There is no session '{id}'.")


def create(db: Connection, id: str, settings: dict[str, Any], family: str | None = None) -> str | None:
    """Add an empty session and return its version, or None if the id is taken."""
    state, version = SessionState().dump(), uuid4().hex
    owner, head = customer_id(settings.get("customer")), pack({"state": state})
    added = db.execute(
        "INSERT INTO sessions VALUES (?, ?, ?, ?, '{}', ?, 0, 0, 0, NULL, ?, ?, NULL) ON CONFLICT DO NOTHING",
        [id, family or state["uid"], owner, json.dumps(encode(settings)), version, _now(), head],
    )
    return version if added.rowcount else None


def configure(db: Connection, id: str, given: dict[str, Any]) -> None:
    """Change what is stored of the customer, locale, variables and channel."""
    # An update, unlike a select, makes a second worker wait.
    found = db.execute("UPDATE sessions SET meta = meta WHERE id = ? RETURNING settings", [id]).fetchall()
    if not found:
        raise SessionError(f"There is no session '{id}'.")
    settings = merged(id, decode(json.loads(found[0][0])), given)
    db.execute(
        "UPDATE sessions SET customer = ?, settings = ? WHERE id = ?",
        [customer_id(settings.get("customer")), json.dumps(encode(settings)), id],
    )


def read_meta(db: Database, id: str) -> dict[str, Any]:
    """A server reads it for every request, so the head is not unpacked."""
    if not (rows := db.query("SELECT meta FROM sessions WHERE id = ?", [id])):
        raise SessionError(f"There is no session '{id}'.")
    found: dict[str, Any] = json.loads(rows[0][0])
    return found


def set_meta(db: Connection, id: str, meta: Mapping[str, Any]) -> None:
    db.execute("UPDATE sessions SET meta = ? WHERE id = ?", [json.dumps(dict(meta)), id])


def swap_meta(db: Database, id: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    """Replace the meta, unless it is no longer `old`."""
    with db.transaction() as connection:
        query = "UPDATE sessions SET meta = ? WHERE id = ? AND meta = ?"
        return bool(connection.execute(query, [json.dumps(dict(new)), id, json.dumps(dict(old))]).rowcount)


def merged(id: str, stored: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """`given` over `stored`. A guest may become a customer, but one customer never becomes another."""
    settings = stored | given
    if "variables" in settings:
        settings["variables"] = {**stored.get("variables", {}), **given.get("variables", {})}
    if owner := customer_id(stored.get("customer")):
        if customer_id(settings["customer"]) != owner:
            raise SessionError(f"The session '{id}' belongs to another customer. Start a new session.")
        if not isinstance(settings["customer"], Mapping):
            settings["customer"] = stored["customer"]
    return settings


def change(db: Connection, row: Row, assignments: str, values: list[Any]) -> None:
    """Update the session, unless another worker has since it was loaded: an outage can void a lock."""
    version = uuid4().hex
    changed = db.execute(
        f"UPDATE sessions SET {assignments}, version = ? WHERE id = ? AND version = ?",
        [*values, version, row.id, row.version],
    )
    if not changed.rowcount:
        raise StoreError(f"The session '{row.id}' changed while its lock was lost. Send the message again.")
    row.version = version


def move_head(db: Connection, row: Row, head: Head, last: Turn, flagged: int) -> None:
    """Make `last` the session's latest turn, and add `flagged` to its count."""
    change(
        db,
        row,
        "head = ?, turns = ?, flagged = flagged + ?, paused = ?, flow = ?, updated = ?, pending = NULL",
        [pack(vars(head)), last.number, flagged, int(last.paused), last.flow, _now()],
    )
    if row.waiting:
        db.execute("DELETE FROM waiting_turns WHERE session = ?", [row.id])
    timers.follow(db, row.id, row.head.state, head.state)
    secret_timers.start(db, row.id, head.forget_at)
    row.head, row.turns, row.pending, row.waiting = head, last.number, None, None


def set_waiting(db: Connection, row: Row, waiting: dict[str, Any]) -> None:
    change(db, row, "pending = NULL, updated = ?", [_now()])
    db.execute(
        "INSERT INTO waiting_turns VALUES (?, ?) ON CONFLICT (session) DO UPDATE SET body = excluded.body",
        [row.id, pack(waiting)],
    )
    row.pending, row.waiting = None, waiting


def amend_head(db: Connection, row: Row, head: Head) -> None:
    change(db, row, "head = ?", [pack(vars(head))])


def listing(
    db: Database,
    flagged: bool,
    waiting: bool,
    customer: str | None,
    limit: int | None,
    before: datetime | None,
) -> list[SessionInfo]:
    wanted = {
        "flagged > ?": 0 if flagged else None,
        f"({_WAITS}) = ?": waiting or None,
        "customer = ?": customer_id(customer),
        "updated < ?": before and (before.replace(tzinfo=before.tzinfo or UTC) - _EPOCH) // _TICK,
    }
    conditions = {condition: value for condition, value in wanted.items() if value is not None}
    rows = db.query(
        f"SELECT id, customer, turns, flagged, paused, flow, updated, {_WAITS} FROM sessions "
        f"WHERE {' AND '.join(conditions) or 'TRUE'} ORDER BY updated DESC LIMIT ?",
        [*conditions.values(), 2**62 if limit is None else max(limit, 0)],
    )
    return [
        SessionInfo(id, owner, turns, flags, bool(paused), flow, _EPOCH + updated * _TICK, bool(waits))
        for id, owner, turns, flags, paused, flow, updated, waits in rows
    ]


def delete(db: Connection, id: str) -> bool:
    """A write's bare key stays while a fork could repeat it. Its arguments and result go at once."""
    found = db.execute("DELETE FROM sessions WHERE id = ? RETURNING family, head", [id]).fetchall()
    for family, head in found:
        delete_after(db, id)
        uid = unpack(head)["state"]["uid"]
        db.execute("UPDATE journal SET body = NULL WHERE family = ? AND uid = ?", [family, uid])
        db.execute(
            "DELETE FROM journal WHERE family = ? AND NOT EXISTS (SELECT 1 FROM sessions WHERE family = ?)",
            [family, family],
        )
    return bool(found)


def probe(db: Database) -> None:
    """Ask of the database what turns do, and leave nothing behind.

    A session that is added and taken away fails on a standby, a locked file or a full disk. Statements
    that match no row fail on a table that is missing, is locked, or may not be changed.
    """
    statements = [
        f"{statement} WHERE FALSE"
        for table, column in TABLES.items()
        for statement in (
            f"INSERT INTO {table} SELECT * FROM {table}",
            f"UPDATE {table} SET {column} = {column}",
            f"DELETE FROM {table}",
        )
    ]
    with db.transaction() as connection:
        create(connection, id := uuid4().hex, {})
        connection.execute("DELETE FROM sessions WHERE id = ?", [id])
        for statement in [";".join(statements)] if db.is_remote else statements:
            connection.execute(statement)
    if db.try_lock(id):
        db.unlock(id)


def _now() -> int:
    return (datetime.now(UTC) - _EPOCH) // _TICK
