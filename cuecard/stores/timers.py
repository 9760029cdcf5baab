"""When each session's next reminder is due. The reminders themselves are part of the session."""

from typing import Any

from cuecard.core.codec import decode
from cuecard.stores.database import Connection, Database

LEASE_SECONDS = 60
"""How long other workers leave a claimed session alone. If its worker dies, one of them then takes it."""


def _due(state: dict[str, Any]) -> float | None:
    """While a person has the session, nothing is due."""
    if not state.get("reminders") or state.get("paused"):
        return None
    return float(decode(state["reminders"][0]["at"]).timestamp())


def is_due(state: dict[str, Any], now: float) -> bool:
    return (due := _due(state)) is not None and due <= now


def follow(db: Connection, session: str, before: dict[str, Any], after: dict[str, Any]) -> None:
    """In the transaction that stores the session. With no reminder in either state, no statement runs."""
    if (due := _due(after)) is not None:
        query = "INSERT INTO timers VALUES (?, ?) ON CONFLICT (session) DO UPDATE SET due = excluded.due"
        db.execute(query, [session, due])
    elif _due(before) is not None:
        db.execute("DELETE FROM timers WHERE session = ?", [session])


def due(db: Database, now: float, limit: int) -> list[str]:
    query = "SELECT session FROM timers WHERE due <= ? ORDER BY due LIMIT ?"
    return [session for (session,) in db.query(query, [now, limit])]


def claim(db: Database, session: str, now: float) -> bool:
    """It spares workers from queueing for one session. What fires a reminder once is the session's lock."""
    with db.transaction() as connection:
        query = "UPDATE timers SET due = ? WHERE session = ? AND due <= ?"
        return bool(connection.execute(query, [now + LEASE_SECONDS, session, now]).rowcount)
