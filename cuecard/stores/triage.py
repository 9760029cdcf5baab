"""What is noted beside a stored turn, so that the inbox and the report need not read the turns themselves.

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

COLUMNS = "words, handler, handoff, unanswered, drafts, faulty_drafts"
BATCH = 500
_NO_ANSWER = {"utter_no_match", "utter_no_relevant_answer_found", "utter_cannot_handle", "utter_ask_rephrase"}
_OF_TRIGGER: dict[str, ConcernKind] = {
    "rating": "rated_badly",
    "disputed": "disputed",
    "asked_again": "asked_again",
}


def folded(text: str) -> str:
    """The form in which text is searched: one case, one width, and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text.replace("\0", " ")).casefold().split())


def notes(record: dict[str, Any], context: dict[str, Any]) -> list[Any]:
    """The values of `COLUMNS`."""
    logs = record.get("compositions", ())
    asked_for_person = any(command.startswith("HumanHandoff(") for command in record.get("commands", ()))
    return [
        words(record),
        _handler(record, context),
        int(bool(record.get("paused")) or asked_for_person),
        _unanswered(record),
        sum(log.get("checked") is not None for log in logs),
        sum(bool(log.get("findings")) for log in logs),
    ]


def words(record: dict[str, Any]) -> str:
    said = [record.get("message") or "", *(reply["text"] for reply in record.get("replies", ()))]
    return "\n".join(filter(None, map(folded, said)))


def _handler(record: dict[str, Any], context: dict[str, Any]) -> Handler | None:
    """Who has the session after the turn. None if the assistant is silent and no person acted in it."""
    if not record.get("paused"):
        return "assistant"
    spoke = any(reply.get("source") == "human" for reply in record.get("replies", ()))
    return "person" if spoke or context.get("event") == "take_over" else None


def _unanswered(record: dict[str, Any]) -> int | None:
    """1 if the assistant had nothing for the message. None if it had no message to answer."""
    if record.get("message") is None or not record.get("replies"):
        return None
    is_at_a_loss = any(reply.get("response") in _NO_ANSWER for reply in record["replies"])
    return int(is_at_a_loss or any(log.get("no_match") for log in record.get("compositions", ())))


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
                f"UPDATE turns SET ({COLUMNS}) = (?, ?, ?, ?, ?, ?) WHERE session = ? AND number = ?",
                [*notes(record, stored["context"]), session, number],
            )
            note_turn(db, session, record)
        last = rows[-1][:2]
    for session, turn, kind, body in db.execute("SELECT session, turn, kind, body FROM feedback").fetchall():
        note_report(db, session, turn, kind, json.loads(body).get("good"))
