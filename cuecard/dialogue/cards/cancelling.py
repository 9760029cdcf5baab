"""Cancelling a flow that holds accepted or hand-written work asks first."""

from typing import Any

from cuecard.core.session import Frame
from cuecard.dialogue.cards import ledger
from cuecard.dialogue.cards.undoing import title_of
from cuecard.dialogue.dialogue import Dialogue

CONFIRM = "pattern_confirm_cancel"


def cancellation(dialogue: Dialogue, frame: Frame, context: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The pattern for a request to cancel the run. To ask for it a second time is to confirm it."""
    if ledger.REVISIT in frame.context:
        while frame.detours:
            ledger.leave_as_it_was(dialogue, frame)
        return "pattern_followup", {"action": "utter_cards_left"}
    ledger.upgrade(dialogue, frame)
    titles = [
        title_of(dialogue, state)
        for state in (*frame.cards, *reversed(ledger.open_cards(frame)))
        if state.place[0][0] == frame.flow
        and (state.is_own if state.outcome is None else state.outcome == "accepted")
        and (state.undo or not state.fixed)
    ]
    if not titles or (dialogue.top and dialogue.top.flow == CONFIRM):
        return "pattern_cancel_flow", context
    if frame.review:
        frame.review.card.deadline = None
    return CONFIRM, context | {"titles": list(dict.fromkeys(titles))}


def confirmed(dialogue: Dialogue, frame: Frame) -> None:
    """The action that follows a yes to that question."""
    context = {key: frame.context[key] for key in ("canceled_name", "canceled_frames")}
    dialogue.push("pattern_cancel_flow", **context)
