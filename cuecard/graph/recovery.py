"""Bringing the dialogue up to date after a tool's call, or after a fault in any node."""

from cuecard.core.calls import Outcome, Request
from cuecard.core.templates import RenderError
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.frames import fail, rewind
from cuecard.dialogue.flows.outcomes import absorb
from cuecard.dialogue.proposals.confirmation import tell_the_rest
from cuecard.dialogue.proposals.outcomes import PURPOSES, absorb_proposed
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.opening import start_over


def take_outcome(dialogue: Dialogue, request: Request, outcome: Outcome) -> None:
    try:
        (absorb_proposed if request.purpose in PURPOSES else absorb)(dialogue, request, outcome)
    except RenderError as error:
        fail(dialogue, dialogue.frame(request.run), f"The reply of {request.tool} cannot be filled: {error}")


async def recover(turn: LiveTurn) -> None:
    """After a fault the session is as it was, unless a write has run: that cannot be unsaid."""
    if any(call.write and call.outcome in ("done", "unknown") for call in turn.record.tool_calls):
        if (top := turn.dialogue.top) and any("status" in call for call in top.context.get("calls", ())):
            tell_the_rest(turn.dialogue, top)
        fail(turn.dialogue, turn.dialogue.top, "The turn failed after a write.", "after_write")
        return
    await start_over(turn, turn.state.get("session_before"))
    dialogue = turn.dialogue
    for frame in dialogue.session.stack:
        # The message that went unread may have taken a yes back.
        if frame.consent and frame.consent.given and turn.message:
            rewind(dialogue, frame, frame.consent.place)
    if not dialogue.session.paused:
        dialogue.miss()
        dialogue.push("pattern_internal_error", error_type="rasa_internal_error_default", info={})
