"""Validate the commands and advance the dialogue stack. No model is called here."""

from cuecard.core.calls import Request
from cuecard.core.commands import Command
from cuecard.core.record import Composition
from cuecard.dialogue.dialogue import CARD, Open
from cuecard.dialogue.flows.advance import advance
from cuecard.dialogue.flows.apply import apply
from cuecard.dialogue.flows.record_slots import for_reader
from cuecard.dialogue.guards.screening import screen
from cuecard.dialogue.situation import situation
from cuecard.graph.recovery import recover, take_outcome
from cuecard.graph.work import Composing, Work
from cuecard.language.shortcuts import says_only


async def execute(work: Work) -> str:
    take_outcome(work)
    if work.crashed:
        await recover(work)
    if work.commands is not None:
        commands, work.commands = work.commands, None
        _take_commands(work, commands)
    dialogue = work.dialogue
    while dialogue.notices and not (dialogue.unread or dialogue.session.paused):
        dialogue.push("pattern_code_change", **dialogue.notices.pop())
    need = advance(dialogue)
    if isinstance(need, Request):
        work.request = need
        return "tool"
    if isinstance(need, Open):
        return _compose(work, need)
    if dialogue.unread:
        dialogue.unread = dialogue.listening = False
        return "session started"
    return "reword" if _reword(work) else "waits"


def _take_commands(work: Work, commands: list[Command]) -> None:
    dialogue, reader = work.dialogue, work.resources.reader
    work.turn.proposed += map(str, commands)

    def hears_yes() -> bool:
        if dialogue.waiting is CARD and says_only(work.message, dialogue.locale, "accept"):
            return True
        shown = (
            dialogue.top.consent.shown
            if dialogue.top and dialogue.top.consent and dialogue.waiting is not CARD
            else {}
        )
        return reader.consents(work.message, for_reader(dialogue, situation(dialogue)), shown)

    apply(dialogue, screen(dialogue, commands, hears_yes), reader)


def _compose(work: Work, need: Open) -> str:
    dialogue = work.dialogue
    if need.kind in ("interview plan", "final update"):
        return "model again" if need.kind == "interview plan" else "interview ends"
    if need.kind == "guideline":
        # A draft from before the tools ran knows nothing of what they returned.
        work.planned = None
        work.rounds += 1
        blocked = (
            dialogue.std["missing_params"]
            or dialogue.std["invalid_params"]
            or any(c.write for c in dialogue.turn.tool_calls)
        )
        chains = (
            work.turn.reader == "model"
            and not blocked
            and not (dialogue.active and dialogue.active.interview)
        )
        if chains and work.rounds < dialogue.definition.limits.tool_rounds:
            return "model again"
    work.composing = Composing(need.kind, Composition(mode=dialogue.mode))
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
