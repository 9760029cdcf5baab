"""What is noted beside a stored turn, so that the inbox can find and sort sessions without reading them.

Records are taken as they are stored: JSON values, with defaults left out.
"""

import json
import unicodedata
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from cuecard.stores.database import Connection

ConcernKind = Literal["stuck", "error", "flagged", "rated_badly", "disputed", "asked_again"]
Handler = Literal["assistant", "person"]

BATCH = 500
_OF_TRIGGER: dict[str, ConcernKind] = {
    "rating": "rated_badly",
    "disputed": "disputed",
    "asked_again": "asked_again",
}


def folded(text: str) -> str:
    """The form in which text is searched: one case, one width, and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text.replace("\0", " ")).casefold().split())


def words(record: dict[str, Any]) -> str:
    said = [record.get("message") or "", *(reply["text"] for reply in record.get("replies", ()))]
    return "\n".join(filter(None, map(folded, said)))


def handler(record: dict[str, Any], context: dict[str, Any]) -> Handler | None:
    """Who has the session after the turn. None if the assistant is silent and no person acted in it."""
    if not record.get("paused"):
        return "assistant"
    spoke = any(reply.get("source") == "human" for reply in record.get("replies", ()))
    return "person" if spoke or context.get("event") == "take_over" else None


def note_turn(db: "Connection", session: str, record: dict[str, Any]) -> None:
    """Open the turn's concerns. A write of unknown outcome needs none: the journal lists it until settled."""
    is_unknown = any(c.get("write") and c.get("outcome") == "unknown" for c in record.get("tool_calls", ()))
    found: dict[ConcernKind, bool] = {
        "stuck": any(reply.get("response") == "utter_stuck" for reply in record.get("replies", ())),
        "error": bool(record.get("errors")) and not is_unknown,
        "flagged": bool(set(record.get("flags", ())) - {"handoff"}) and not is_unknown,
    }
    for kind in filter(found.__getitem__, found):
        _open(db, session, record["number"], kind)


def note_report(db: "Connection", session: str, turn: int, trigger: str, good: bool | None) -> None:
    """Open a concern for a customer's complaint, or close the one of a rating that they have changed."""
    if kind := _OF_TRIGGER.get(trigger):
        (close if good else _open)(db, session, turn, kind)


def _open(db: "Connection", session: str, turn: int, kind: ConcernKind) -> None:
    db.execute("INSERT INTO concerns VALUES (?, ?, ?) ON CONFLICT DO NOTHING", [session, turn, kind])


def close(db: "Connection", session: str, turn: int, kind: ConcernKind) -> None:
    db.execute("DELETE FROM concerns WHERE session = ? AND turn = ? AND kind = ?", [session, turn, kind])


def note_stored(db: "Connection", unpack: Callable[[bytes], Any]) -> None:
    """Note all that a database held before it had these notes."""
    query = (
        "SELECT session, number, body FROM turns WHERE (session, number) > (?, ?) "
        f"ORDER BY session, number LIMIT {BATCH}"
    )
    last = ("", 0)
    while rows := db.execute(query, last).fetchall():
        for session, number, body in rows:
            stored = unpack(body)
            record = stored["turn"] | {"number": number}
            db.execute(
                "UPDATE turns SET words = ?, handler = ? WHERE session = ? AND number = ?",
                [words(record), handler(record, stored["context"]), session, number],
            )
            note_turn(db, session, record)
        last = rows[-1][:2]
    for session, turn, kind, body in db.execute("SELECT session, turn, kind, body FROM feedback").fetchall():
        note_report(db, session, turn, kind, json.loads(body).get("good"))
