"""Validate the commands and advance the dialogue stack. No model is called here."""

from cuecard.core.calls import Request
from cuecard.core.commands import Command
from cuecard.core.record import Composition
from cuecard.dialogue.advance import advance
from cuecard.dialogue.apply import apply
from cuecard.dialogue.dialogue import CARD, Open
from cuecard.dialogue.guards import screen
from cuecard.dialogue.situation import situation
from cuecard.dialogue.standins import for_reader
from cuecard.engine.recovery import recover, take_outcome
from cuecard.engine.work import Composing, Work
from cuecard.language.shortcuts import says_only


async def execute(work: Work) -> str:
    take_outcome(work)
    if work.crashed:
        await recover(work)
    if work.commands is not None:
        commands, work.commands = work.commands, None
        _take_commands(work, commands)
    d = work.d
    while d.notices and not (d.unread or d.session.paused):
        d.push("pattern_code_change", **d.notices.pop())
    need = advance(d)
    if isinstance(need, Request):
        work.request = need
        return "tool"
    if isinstance(need, Open):
        return _compose(work, need)
    if d.unread:
        d.unread = d.listening = False
        return "session started"
    return "reword" if _reword(work) else "waits"


def _take_commands(work: Work, commands: list[Command]) -> None:
    d, reader = work.d, work.kit.reader
    work.turn.proposed += map(str, commands)

    def hears_yes() -> bool:
        if d.waiting is CARD and says_only(work.message, d.locale, "accept"):
            return True
        shown = d.top.consent.shown if d.top and d.top.consent and d.waiting is not CARD else {}
        return reader.consents(work.message, for_reader(d, situation(d)), shown)

    apply(d, screen(d, commands, hears_yes), reader)


def _compose(work: Work, need: Open) -> str:
    d = work.d
    if need.kind in ("interview plan", "final update"):
        return "model again" if need.kind == "interview plan" else "interview ends"
    if need.kind == "guideline":
        # A draft from before the tools ran knows nothing of what they returned.
        work.planned = None
        work.rounds += 1
        blocked = (
            d.std["missing_params"] or d.std["invalid_params"] or any(c.write for c in d.turn.tool_calls)
        )
        chains = work.turn.reader == "model" and not blocked and not (d.active and d.active.interview)
        if chains and work.rounds < d.definition.limits.tool_rounds:
            return "model again"
    work.composing = Composing(need.kind, Composition(mode=d.mode))
    work.turn.compositions.append(work.composing.log)
    return "open reply"


def _reword(work: Work) -> bool:
    """Take up the next named reply that asks to be rephrased, if its mode and a model allow it."""
    for position, reply in enumerate(work.turn.replies):
        if reply.metadata.pop("rephrase", False) and reply.text and reply.mode != "strict" and work.rig.chat:
            log = Composition(mode=reply.mode, draft=reply.text)
            work.composing = Composing("rephrase", log, draft=reply.text, position=position)
            work.turn.compositions.append(log)
            return True
        reply.metadata.pop("rephrase_instruction", None)
    return False
