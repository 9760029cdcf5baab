"""The log of turns: each one's masked record with the checkpoint after it, and raw results kept apart."""

from dataclasses import dataclass
from typing import Any

from cuecard.core.codec import plain
from cuecard.core.errors import SessionError
from cuecard.core.record import Turn
from cuecard.stores import triage
from cuecard.stores.database import Connection, Database, pack, unpack

BATCH = 2000
RETOLD = "retold"
"""The key in a reply's metadata that names the interrupted turn which it comes from."""


@dataclass
class Stored:
    turn: Turn
    state: dict[str, Any]
    writes: list[str]
    """The journal's keys of the writes that the turn made or met."""
    context: dict[str, Any]
    """The operator's part in the turn, which a replay needs."""


def is_flagged(turn: Turn) -> bool:
    return bool(turn.flags or turn.errors)


def append(db: Connection, session: str, stored: Stored, message_id: str | None, at: float) -> None:
    turn, record = stored.turn, _record(stored)
    body, notes = pack(vars(stored) | {"turn": record}), triage.notes(record, stored.context)
    db.execute(
        "INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [session, turn.number, message_id, at, int(is_flagged(turn)), body, *notes],
    )
    triage.note_turn(db, session, record)


def rewrite(db: Connection, session: str, stored: Stored) -> None:
    """Store a turn again, with more of it masked."""
    record = _record(stored)
    db.execute(
        "UPDATE turns SET body = ?, words = ? WHERE session = ? AND number = ?",
        [pack(vars(stored) | {"turn": record}), triage.words(record), session, stored.turn.number],
    )


def _record(stored: Stored) -> dict[str, Any]:
    """It shares a blob with its checkpoint, which repeats much of it, so they compress better together."""
    return stored.turn.model_dump(mode="json", exclude_defaults=True)


def keep_raw(db: Connection, session: str, turn: Turn, at: float) -> None:
    results = [call.raw for call in turn.tool_calls]
    if any(result is not None for result in results):
        body = pack(plain(results))
        db.execute("INSERT INTO raw_results VALUES (?, ?, ?, ?)", [session, turn.number, at, body])


def read(db: Database, session: str, first: int = 1, last: int = 2**31 - 1) -> list[Stored]:
    query = "SELECT body FROM turns WHERE session = ? AND number BETWEEN ? AND ? ORDER BY number"
    return [parsed(body) for (body,) in db.query(query, [session, first, last])]


def parsed(body: bytes) -> Stored:
    values = unpack(body)
    return Stored(**values | {"turn": Turn.model_validate(values["turn"])})


def one(db: Database, session: str, number: int) -> Stored:
    if 0 < number < 2**31 and (found := read(db, session, number, number)):
        return found[0]
    raise SessionError(f"The session '{session}' has no turn {number}.")


def raw(db: Database, session: str, since: float) -> dict[int, list[Any]]:
    """The results of each turn's tool calls, by the turn's number."""
    rows = db.query("SELECT turn, body FROM raw_results WHERE session = ? AND at >= ?", [session, since])
    return {number: unpack(body) for number, body in rows}


def raw_of(db: Database, session: str, number: int, since: float) -> list[Any]:
    query = "SELECT body FROM raw_results WHERE session = ? AND turn = ? AND at >= ?"
    return next((unpack(body) for (body,) in db.query(query, [session, number, since])), [])


def forget_raw(db: Connection, before: float) -> bool:
    """Forget a batch, and say whether there may be more.

    The journal holds results too. An unfinished turn still needs its own.
    """
    results = db.execute(
        "DELETE FROM raw_results WHERE (session, turn) IN "
        "(SELECT session, turn FROM raw_results WHERE at < ? LIMIT ?)",
        [before, BATCH],
    ).rowcount
    entries = db.execute(
        "UPDATE journal SET body = NULL WHERE (family, key) IN (SELECT family, key FROM journal "
        "WHERE at < ? AND body IS NOT NULL AND NOT EXISTS "
        "(SELECT 1 FROM sessions WHERE sessions.family = journal.family AND pending IS NOT NULL) LIMIT ?)",
        [before, BATCH],
    ).rowcount
    return BATCH in (results, entries)
