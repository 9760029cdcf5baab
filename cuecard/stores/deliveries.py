"""The reports that have yet to reach a sink. Any worker with that sink may send one."""

from cuecard.stores.database import Connection, Database

FIRST_WAIT, LONGEST_WAIT = 30, 3600
"""Seconds from one attempt to the next. The wait doubles each time."""
MOST_ATTEMPTS = 80
"""About three days' worth."""


def add(db: Connection, report: str, sinks: list[str], now: float) -> None:
    """Whoever files a report makes the first attempt."""
    for sink in sinks:
        db.execute(
            "INSERT INTO deliveries VALUES (?, ?, 1, ?) "
            "ON CONFLICT (report, sink) DO UPDATE SET attempts = 1, due = excluded.due",
            [report, sink, now + FIRST_WAIT],
        )


def due(db: Database, sink: str, now: float, limit: int) -> list[str]:
    query = "SELECT report FROM deliveries WHERE sink = ? AND due <= ? ORDER BY due LIMIT ?"
    return [report for (report,) in db.query(query, [sink, now, limit])]


def claim(db: Database, report: str, sink: str, now: float) -> tuple[str, int] | None:
    """The report's JSON and the number of this attempt, unless it is not due or another worker has it."""
    place = "WHERE report = ? AND sink = ?"
    with db.transaction() as connection:
        query = f"UPDATE deliveries SET attempts = attempts + 1 {place} AND due <= ? RETURNING attempts"
        if not (claimed := connection.execute(query, [report, sink, now]).fetchall()):
            return None
        attempt = claimed[0][0]
        wait = min(FIRST_WAIT * 2 ** (attempt - 1), LONGEST_WAIT)
        connection.execute(f"UPDATE deliveries SET due = ? {place}", [now + wait, report, sink])
        return connection.execute("SELECT body FROM feedback WHERE id = ?", [report]).fetchone()[0], attempt


def remove(db: Database, report: str, sink: str, body: str) -> None:
    """If the report has been filed anew since it had this JSON, that has yet to be delivered."""
    with db.transaction() as connection:
        connection.execute(
            "DELETE FROM deliveries WHERE report = ? AND sink = ? "
            "AND (SELECT body FROM feedback WHERE id = report) = ?",
            [report, sink, body],
        )
