"""Open flows end when the customer has been away too long. What they have done stays done."""

from datetime import datetime
from typing import Any

from cuecard.core.session import Frame
from cuecard.definition.flows import is_pattern
from cuecard.dialogue.cards import ledger
from cuecard.dialogue.cards.undoing import title_of
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.frames import end
from cuecard.dialogue.secrets import note_sensitive_answer

SENT_AT = "sent_at"
"""In the context of a run that the assistant started by itself: when, in seconds since the epoch."""


def last_heard(dialogue: Dialogue) -> datetime:
    """When the conversation last moved. What the assistant has said by itself since does not count."""
    session = dialogue.session
    return session.heard or (session.history[-1].at if session.history else dialogue.now)


def expire_idle(dialogue: Dialogue) -> bool:
    """End the runs that have waited past `limits.idle_seconds`. True if the customer is to be told of any."""
    session, limit = dialogue.session, dialogue.definition.limits.idle_seconds
    since = last_heard(dialogue).timestamp()
    if limit is None or since >= (oldest := dialogue.now.timestamp() - limit):
        return False
    # All that lies above a run which the assistant started is as young as that run.
    young = (at for at, frame in enumerate(session.stack) if frame.context.get(SENT_AT, since) >= oldest)
    stale = [frame for frame in session.stack[: next(young, None)] if frame.flow != "pattern_handed_back"]
    note_sensitive_answer(dialogue)
    told = abandon(dialogue, stale)
    if not session.stack:
        session.ended = None
        if dialogue.turn.message is not None:
            _begin_again(dialogue, stale)
    return told


def abandon(dialogue: Dialogue, frames: list[Frame]) -> bool:
    """End runs without taking back their writes. True if that is worth telling."""
    notices = [_notice(dialogue, frame) for frame in frames if _is_known(frame)]
    for frame in reversed(frames):
        if held := [undo.tool for undo in frame.undos if all(undo != card.undo for card in frame.cards)]:
            dialogue.turn.flags.append(f"{frame.flow} was left unfinished, and {held[0]} has not run.")
        frame.undos = []
        end(dialogue, frame, "cancelled", quietly=True)
    if frames and not dialogue.session.stack:
        dialogue.session.asking, dialogue.session.misses = None, 0
    # A sign-in or a proposal has no name that the customer knows.
    notices = notices or ([_notice(dialogue, frames[0])] if frames else [])
    dialogue.notices += [notice for at, notice in enumerate(notices) if notice not in notices[:at]]
    return bool(notices)


def _is_known(frame: Frame) -> bool:
    return not is_pattern(frame.flow) and not (frame.status == "queued" and SENT_AT in frame.context)


def _notice(dialogue: Dialogue, frame: Frame) -> dict[str, Any]:
    ledger.upgrade(dialogue, frame)
    accepted = [state for state in frame.cards if state.outcome == "accepted"]
    return {
        "pattern": "pattern_flow_expired",
        "flow_name": "" if is_pattern(frame.flow) else dialogue.title(frame.flow),
        "kept": bool(frame.wrote or frame.irreversible or frame.undos),
        "unsaved": [title_of(dialogue, state) for state in accepted if not (state.undo or state.fixed)],
    }


def _begin_again(dialogue: Dialogue, ended: list[Frame]) -> None:
    session, definition = dialogue.session, dialogue.definition
    if definition.after_idle == "forget":
        for slot in list(session.slots):
            dialogue.reset_slot(slot)
    if definition.after_idle != "go_on":
        session.fetched = [call for call in session.fetched if call.slots]
        session.history, session.spent, dialogue.starts_session = [], [], True
    elif definition.opening and any(frame.flow == definition.opening for frame in ended):
        dialogue.push(definition.opening)
