"""Check generated text against the evidence before it can reach the outbox."""

from functools import partial

from cuecard.core.bridge import run_io
from cuecard.core.record import Composition, Reply
from cuecard.dialogue.flows.choices import members
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import TurnState, Update
from cuecard.language.citations import split_marks
from cuecard.planning.doubts import cleared
from cuecard.replies.candidates import cited
from cuecard.replies.checking import check


async def feedback_check(state: TurnState, runtime: TurnRuntime) -> Update:
    turn, composing = LiveTurn(state, runtime), state["composing"]
    replies = list(map(Reply.restore, state["chosen"]))
    for reply in (reply for reply in replies if reply.source == "generated"):
        # A draft that came from a host, and not through `Chat`, still has its marks.
        reply.text, marks = split_marks(reply.text)
        turn.record.citations += marks
    if not (text := "\n".join(reply.text for reply in replies if reply.source == "generated")):
        return {}
    log = turn.record.compositions[-1]
    if turn.definition.feedback_check:
        await run_io(partial(check, turn, text, log))
        log.cleared = await cleared(turn, text, log.findings)
        log.findings = [finding for finding in log.findings if finding not in log.cleared]
    untrue = any(finding.kind != "omission" for finding in log.findings)
    if "position" in composing:
        # The written text is always there to fall back on.
        replies = [turn.record.replies[composing["position"]]] if untrue else replies
    elif log.findings and "rejected" not in state:
        turn.record.compositions.append(Composition(mode=log.mode))
        rejected = {"text": text, "reasons": [finding.reason for finding in log.findings]}
        return turn.changes(session=False) | {"rejected": rejected, "draft": None, "chosen": None}
    elif untrue:
        return turn.changes(session=False) | {"chosen": None}
    elif source := composing.get("source"):
        cited(turn, replies[0], members(source))
    return turn.changes(session=False) | {"chosen": [reply.dump() for reply in replies]}
