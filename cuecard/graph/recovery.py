"""Bringing the dialogue up to date after a tool's call, or after a fault in any stage."""

from cuecard.core.calls import Outcome
from cuecard.core.templates import RenderError
from cuecard.dialogue.flows.frames import fail, rewind
from cuecard.dialogue.flows.outcomes import absorb
from cuecard.graph.work import Work


def take_outcome(work: Work) -> None:
    request, outcome, work.request, work.outcome = work.request, work.outcome, None, None
    if request and request.key and work.crashed and not outcome:
        # The fault may have come after the write itself.
        outcome, work.crashed = Outcome("unknown", error="The call ended in a fault."), False
    if request and outcome:
        try:
            absorb(work.dialogue, request, outcome)
        except RenderError as error:
            fail(
                work.dialogue,
                work.dialogue.frame(request.run),
                f"The reply of {request.tool} cannot be filled: {error}",
            )


async def recover(work: Work) -> None:
    """After a fault the session is as it was, unless a write has run: that cannot be unsaid."""
    work.crashed, work.commands, work.composing = False, None, None
    wrote = any(call.write and call.outcome in ("done", "unknown") for call in work.turn.tool_calls)
    if wrote:
        fail(work.dialogue, work.dialogue.top, "The turn failed after a write.", "after_write")
        return
    await work.start_over()
    work.to_read = False
    for frame in work.dialogue.session.stack:
        # The message that went unread may have taken a yes back.
        if frame.consent and frame.consent.given and work.message:
            rewind(work.dialogue, frame, frame.consent.place)
    if not work.dialogue.session.paused:
        work.dialogue.miss()
        work.dialogue.push("pattern_internal_error", error_type="rasa_internal_error_default", info={})
