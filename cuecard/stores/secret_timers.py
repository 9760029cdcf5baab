"""When each session that has met a secret is next to be looked at. The time itself is part of its head."""

from cuecard.stores.database import Connection, Database


def start(db: Connection, session: str, due: float | None) -> None:
    """In the transaction that stores the session. Later turns do not put a timer back."""
    if due is not None:
        db.execute("INSERT INTO secret_timers VALUES (?, ?) ON CONFLICT (session) DO NOTHING", [session, due])


def reset(db: Connection, session: str, due: float | None) -> None:
    db.execute("DELETE FROM secret_timers WHERE session = ?", [session])
    start(db, session, due)


def any_running(db: Database) -> bool:
    return bool(db.query("SELECT 1 FROM secret_timers LIMIT 1"))


def due(db: Database, now: float, skipped: int, limit: int) -> list[str]:
    query = "SELECT session FROM secret_timers WHERE due <= ? ORDER BY due LIMIT ? OFFSET ?"
    return [session for (session,) in db.query(query, [now, limit, skipped])]
