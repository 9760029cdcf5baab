"""Masking a value in stored turns, once a later turn has shown that it is a secret."""

from typing import Any

from cuecard.core.masking import Masker
from cuecard.stores import turns
from cuecard.stores.database import Connection, unpack
from cuecard.stores.feedback import FeedbackReport


def mask_earlier_turns(db: Connection, session: str, secrets: list[str]) -> None:
    """Only a turn whose message had the value, and made no use of it, is changed in its record.

    The amount of an earlier transfer stays, though a new PIN may happen to be the same number.
    """
    masker, met = Masker(secrets), False
    rows = db.execute("SELECT body FROM turns WHERE session = ? ORDER BY number", [session])
    for (body,) in rows.fetchall():
        record = unpack(body)["turn"]
        used = [event.get("value") for event in record.get("events", ())]
        used += [call["args"] for call in record.get("tool_calls", ())]
        typed = masker.holds(record.get("message")) and not masker.holds(used)
        if not (met := met or typed):
            continue
        stored = turns.parsed(body)
        _mask_history(stored.state, masker)
        if typed:
            stored.turn = masker.record(stored.turn)
        turns.rewrite(db, session, stored)
    if met:
        _mask_reports(db, session, masker)


def _mask_history(state: dict[str, Any], masker: Masker) -> None:
    transcripts = [frame.get("interview", {}).get("transcript", ()) for frame in state.get("stack", ())]
    for said in (said for history in (state.get("history", ()), *transcripts) for said in history):
        if said["speaker"] == "customer":
            said["text"] = masker.hide(said["text"])


def _mask_reports(db: Connection, session: str, masker: Masker) -> None:
    for id, body in db.execute("SELECT id, body FROM feedback WHERE session = ?", [session]).fetchall():
        report = FeedbackReport.model_validate_json(body)
        words = {name: masker.hide(getattr(report, name)) for name in ("message", "comment", "reply")}
        query = "UPDATE feedback SET body = ? WHERE id = ?"
        db.execute(query, [report.model_copy(update=words).model_dump_json(), id])
