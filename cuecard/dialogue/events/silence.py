"""Reacting when a question goes unanswered. Each reaction is a reminder that any message cancels."""

from datetime import UTC, timedelta

from cuecard.core.session import Reminder
from cuecard.definition.reminders import Silence
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.events.reminders import schedule

FROM_SILENCE = "from_silence"
"""In the context of a run that a silence started. Silence at its questions starts no other."""
_WATCHED = "silence_from"


def watch_silence(dialogue: Dialogue) -> None:
    """As a turn closes, start the wait for an answer to its question."""
    session, frame = dialogue.session, dialogue.active or dialogue.top
    if session.reminders:
        session.reminders = [
            each
            for each in session.reminders
            if each.silence is None or (dialogue.frame(each.silence) and not session.paused)
        ]
    if frame is None or session.paused or not (reactions := _reactions(dialogue, frame.flow)):
        return
    moved = dialogue.turn.message is not None or dialogue.context.event in ("hand_back", "tick")
    is_new = _WATCHED not in frame.context and FROM_SILENCE not in frame.context
    if dialogue.turn.replies and (moved or is_new):
        frame.context[_WATCHED] = True
        session.reminders = [each for each in session.reminders if each.silence is None]
        for reaction in reactions:
            at = dialogue.now.astimezone(UTC) + timedelta(seconds=reaction.seconds)
            what = reaction.model_dump(exclude={"seconds"})
            schedule(dialogue, Reminder(at=at, silence=frame.run, cancel_on_message=True, **what))


def _reactions(dialogue: Dialogue, flow: str) -> list[Silence]:
    own = dialogue.definition.flows[flow].on_silence if flow in dialogue.definition.flows else None
    return dialogue.definition.on_silence if own is None else own
