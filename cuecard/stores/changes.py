"""Finding out what any worker has stored. It takes plain queries, which pass through any pooler."""

from collections.abc import Sequence

from cuecard.stores.database import Database
from cuecard.stores.turns import Stored, parsed

IDS_AT_ONCE = 500


def recent_versions(db: Database, since: float) -> dict[str, str]:
    """The version of each session that has had a turn since then, in seconds since the epoch."""
    return dict(db.query("SELECT id, version FROM sessions WHERE updated > ?", [int(since * 1e6)]))


def versions(db: Database, ids: Sequence[str]) -> dict[str, str]:
    """The version of each of these sessions. One that has been deleted has an empty one."""
    found = dict.fromkeys(ids, "")
    for start in range(0, len(ids), IDS_AT_ONCE):
        some = ids[start : start + IDS_AT_ONCE]
        found.update(
            db.query(f"SELECT id, version FROM sessions WHERE id IN ({', '.join('?' * len(some))})", some)
        )
    return found


def turns_from(
    db: Database, session: str, first: int, limit: int
) -> list[tuple[Stored, str | None, str | None]]:
    """Turn `first` and those after it, each with its message's id and its handler."""
    query = (
        "SELECT body, message_id, handler FROM turns WHERE session = ? AND number >= ? "
        "ORDER BY number LIMIT ?"
    )
    return [(parsed(body), id, handler) for body, id, handler in db.query(query, [session, first, limit])]
