"""Screen the commands and advance the dialogue stack. No model is called here."""

from functools import partial

from cuecard.core.calls import Outcome, Request
from cuecard.core.commands import Command, MatchOptions, restore_command
from cuecard.core.record import Composition, Reply
from cuecard.dialogue.dialogue import Open
from cuecard.dialogue.flows.advance import advance
from cuecard.dialogue.flows.apply import apply
from cuecard.dialogue.flows.choices import members
from cuecard.dialogue.guards.screening import screen
from cuecard.dialogue.hearing import hears_yes
from cuecard.dialogue.interview.urgent import take_alarm
from cuecard.dialogue.proposals.guided import has_question_to_come
from cuecard.dialogue.proposals.telling import may_tell, tell_writes
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.recovery import recover, take_outcome
from cuecard.graph.rounds import has_rounds, scripted_round, take_reading
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import EXCHANGE_KEYS, TurnState, Update, cleared


async def execute(state: TurnState, runtime: TurnRuntime) -> Update:
    if state.get("continued") and _is_pending(state):
        return cleared(state, "continued", "outcome")
    turn, update = LiveTurn(state, runtime), Update()
    if _take_call(turn):
        turn.dialogue.matching = None
        await recover(turn)
    elif turn.dialogue.matching:
        _take_match(turn, list(map(restore_command, state.get("commands", ()))))
    elif "commands" in state:
        update = _take_commands(turn, list(map(restore_command, state["commands"])))
    elif "composing" in state:
        _take_replies(turn)
    asked = _advance(turn)
    return cleared(state, *EXCHANGE_KEYS) | update | turn.changes() | asked


def _is_pending(state: TurnState) -> bool:
    """Whether the turn had stopped before it got the answer that it had asked another node for."""
    if "fault" in state or "commands" in state or state.get("outcome", {}).get("typed"):
        return False
    return "call" in state or "composing" in state or "needs" in state


def _take_call(turn: LiveTurn) -> bool:
    """Take in how the pending call ended, and say whether there is a fault to recover from."""
    state = turn.state
    if fault := state.get("fault", ""):
        turn.record.errors.append(fault)
    request = Request.restore(state["call"]) if "call" in state else None
    if request and "outcome" in state:
        take_outcome(turn.dialogue, request, Outcome.restore(state["outcome"]))
    elif request and request.key and fault.startswith("tool_call:"):
        # The fault may have come after the write itself.
        take_outcome(turn.dialogue, request, Outcome("unknown", error="The call ended in a fault."))
        return False
    return bool(fault)


def _take_commands(turn: LiveTurn, commands: list[Command]) -> Update:
    turn.record.reader = turn.record.reader or "given"
    if take_alarm(turn.dialogue, commands):
        turn.record.proposed += map(str, commands)
        return {}
    if has_rounds(turn):
        return take_reading(turn, commands, partial(_carry_out, turn))
    turn.record.proposed += map(str, commands)
    _carry_out(turn, commands)
    return {}


def _carry_out(turn: LiveTurn, commands: list[Command]) -> None:
    dialogue, reader = turn.dialogue, turn.resources.reader
    apply(dialogue, screen(dialogue, commands, lambda: hears_yes(dialogue, reader, turn.message)), reader)


def _take_match(turn: LiveTurn, commands: list[Command]) -> None:
    """The message has been acted on, so only the answer about the options counts."""
    dialogue = turn.dialogue
    assert dialogue.matching
    slot, dialogue.matching = dialogue.matching["slot"], None
    match = next((command for command in commands if isinstance(command, MatchOptions)), None)
    dialogue.matches[slot] = members(match.value) if match else None
    turn.record.proposed += [str(match)] if match else []


def _take_replies(turn: LiveTurn) -> None:
    composing = turn.state["composing"]
    chosen = list(map(Reply.restore, turn.state.get("chosen", ())))
    if composing["kind"] == "guideline" and not any(may_tell(turn.dialogue, reply) for reply in chosen):
        tell_writes(turn.dialogue, chosen)
    for reply in chosen:
        if "position" in composing:
            reply.mode = composing["mode"]
            turn.record.replies[composing["position"]] = reply
        elif not turn.dialogue.has_said(reply):
            turn.dialogue.say(reply)


def _advance(turn: LiveTurn) -> Update:
    """Run the stack, and say what it needs next."""
    dialogue = turn.dialogue
    while dialogue.notices and not (dialogue.unread or dialogue.session.paused):
        notice = dict(dialogue.notices.pop())
        dialogue.push(notice.pop("pattern", "pattern_code_change"), **notice)
    need = advance(dialogue)
    if isinstance(need, Request):
        return {"call": need.dump()}
    if isinstance(need, Open) and need.kind in ("round", "sign in", "guideline") and dialogue.script:
        return _take_commands(turn, scripted_round(dialogue)) | _advance(turn)
    if isinstance(need, Open):
        return _compose(turn, need)
    if dialogue.unread:
        dialogue.unread = dialogue.listening = False
        return {"needs": "listen"}
    return _reword(turn)


def _compose(turn: LiveTurn, need: Open) -> Update:
    dialogue, record, update = turn.dialogue, turn.record, Update()
    if need.kind in ("interview plan", "match", "final update", "round", "sign in"):
        return {"needs": "final_update" if need.kind == "final update" else "plan"}
    if need.kind == "guideline" or (
        need.kind not in ("interview", "answer", "preface") and _is_overtaken(turn)
    ):
        update = cleared(turn.state, "planned")
    if need.kind == "guideline":
        dialogue.rounds += 1
        blocked = dialogue.std["missing_params"] or dialogue.std["invalid_params"]
        done = blocked or has_question_to_come(dialogue) or any(c.write for c in record.tool_calls)
        chains = record.reader == "model" and not done and not (dialogue.active and dialogue.active.interview)
        if chains and dialogue.rounds < turn.definition.limits.tool_rounds:
            return update | {"needs": "plan"}
    record.compositions.append(Composition(mode=dialogue.mode))
    return update | {"composing": {"kind": need.kind, "mode": dialogue.mode}}


def _is_overtaken(turn: LiveTurn) -> bool:
    """Whether events since `plan` may have made its draft untrue or partial, or given it an answer."""
    if turn.dialogue.counted_on_more:
        return True
    planned = turn.state.get("planned", {})
    since = turn.record.tool_calls[planned.get("calls", 0) :]
    return any(call.write for call in since) or bool(since and not planned.get("draft"))


def _reword(turn: LiveTurn) -> Update:
    """Take up the next named reply that asks to be rephrased, if its mode and a model allow it."""
    for position, reply in enumerate(turn.record.replies):
        if reply.metadata.pop("rephrase", False) and reply.text and reply.mode != "strict" and turn.chat:
            turn.record.compositions.append(Composition(mode=reply.mode, draft=reply.text))
            composing = {"kind": "rephrase", "mode": reply.mode, "position": position}
            return {"composing": composing, "draft": reply.text}
        reply.metadata.pop("rephrase_instruction", None)
    return {}
