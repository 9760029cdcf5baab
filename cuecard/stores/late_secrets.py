"""Masking a value in stored turns, once a later turn has shown that it is a secret."""

from itertools import chain
from typing import Any

from cuecard.core.masking import Masker
from cuecard.stores import turns
from cuecard.stores.database import Connection, unpack
from cuecard.stores.feedback import FeedbackReport


def mask_earlier_turns(db: Connection, session: str, secrets: list[str], state: dict[str, Any]) -> None:
    """Only a turn whose message had the value, and made no use of it, is changed in its record.

    The amount of an earlier transfer stays, though a new PIN may happen to be the same number.
    `state` is the session's latest, whose history loses the value where a reply to such a turn repeated it.
    """
    masker, met, echoes = Masker(secrets), False, set[str]()
    rows = db.execute("SELECT body FROM turns WHERE session = ? ORDER BY number", [session])
    for (body,) in rows.fetchall():
        record = unpack(body)["turn"]
        used = [event.get("value") for event in record.get("events", ())]
        used += [call["args"] for call in record.get("tool_calls", ())]
        typed = masker.holds(record.get("message")) and not masker.holds(used)
        if not (met := met or typed):
            continue
        stored = turns.parsed(body)
        if typed:
            echoes |= {reply.text for reply in stored.turn.replies}
            stored.turn = masker.record(stored.turn)
        _mask_history(stored.state, masker, echoes)
        turns.rewrite(db, session, stored)
    if met:
        _mask_history(state, masker, echoes)
        _mask_reports(db, session, masker)


def _mask_history(state: dict[str, Any], masker: Masker, echoes: set[str]) -> None:
    transcripts = [frame.get("interview", {}).get("transcript", ()) for frame in state.get("stack", ())]
    for said in chain(state.get("history", ()), state.get("last_replies", ()), *transcripts):
        if said.get("speaker") == "customer" or said.get("text") in echoes:
            said["text"] = masker.hide(said["text"])


def _mask_reports(db: Connection, session: str, masker: Masker) -> None:
    for id, body in db.execute("SELECT id, body FROM feedback WHERE session = ?", [session]).fetchall():
        report = FeedbackReport.model_validate_json(body)
        words = {name: masker.hide(getattr(report, name)) for name in ("message", "comment", "reply")}
        words["findings"] = list(map(masker.record, report.findings))
        query = "UPDATE feedback SET body = ? WHERE id = ?"
        db.execute(query, [report.model_copy(update=words).model_dump_json(), id])
