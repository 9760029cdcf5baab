"""Nothing that may be said fits: fall back on the author's function, the author's response, or a repair."""

from cuecard.core.record import Reply
from cuecard.dialogue.proposals.telling import written
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import TurnState, Update
from cuecard.replies.parts import unanswered

_WHILE_BUSY = {"greeting": "utter_hello", "thanks": "utter_welcome", "goodbye": "utter_goodbye"}
_WHILE_IDLE = _WHILE_BUSY | {
    "greeting": "utter_greet",
    "no": "utter_closing_words",
    "yes": "utter_how_can_i_help",
    "ok": "utter_how_can_i_help",
}


async def no_match(state: TurnState, runtime: TurnRuntime) -> Update:
    if state["composing"]["kind"] in ("remark", "preface"):
        return {"chosen": []}
    turn = LiveTurn(state, runtime)
    # A call that lacks a value is still owed its question, whatever else has been said.
    if state["composing"].get("answered") and turn.record.replies and not _blocked(turn):
        return {"chosen": []}
    turn.record.compositions[-1].no_match = True
    # An interview goes on with a field's approved question.
    replies = [] if state["composing"]["kind"] == "interview" else await _fall_back(turn)
    return turn.changes() | {"chosen": [reply.dump() for reply in replies]}


async def _fall_back(turn: LiveTurn) -> list[Reply]:
    """What to say. If there is nothing, a repair has been put on the stack."""
    dialogue, state, kind = turn.dialogue, turn.state, turn.state["composing"]["kind"]
    if kind == "guideline" and written(dialogue):
        return []  # `execute` tells of it.
    if kind == "guideline" and not turn.record.replies and _has_written(turn):
        return [dialogue.render("utter_call_done")]
    part = dialogue.open_part if kind == "search" else None
    if part is None:
        dialogue.miss()
    if blocked := _blocked(turn):
        return [dialogue.render(f"utter_{name}") for name in blocked]
    if state["composing"].get("failed"):
        dialogue.push("pattern_internal_error", error_type="rasa_internal_error_default", info={})
    elif text := await turn.hook("on_no_match", state.get("draft") if state.get("candidates") else None):
        return [Reply(text=str(text), source="tool")]
    elif "utter_no_match" in turn.definition.responses:
        return [dialogue.render("utter_no_match")]
    elif part is not None or (kind in ("search", "guideline") and _has_answered(turn)):
        return [unanswered(turn, [part] if part else [])]
    elif kind == "chitchat" and (small_talk := turn.resources.reader.small_talk(turn.message)):
        # Said here, since `pattern_chitchat` may be the very flow that found nothing to say.
        name = (_WHILE_BUSY if dialogue.active else _WHILE_IDLE).get(small_talk)
        return [dialogue.render(name)] if name else []
    elif kind == "chitchat" and state["composing"].get("answered"):
        # "Hang on" asks for nothing, so there is nothing to decline.
        return [] if dialogue.active else [dialogue.render("utter_closing_words")]
    else:
        reason = "cannot_handle_chitchat" if kind == "chitchat" else "cannot_handle_no_relevant_answer"
        dialogue.push("pattern_cannot_handle", reason=reason)
    return []


def _blocked(turn: LiveTurn) -> list[str]:
    return [name for name in ("invalid_params", "missing_params") if turn.dialogue.std[name]]


def _has_written(turn: LiveTurn) -> bool:
    return any(call.write and call.outcome == "done" for call in turn.record.tool_calls)


def _has_answered(turn: LiveTurn) -> bool:
    """Whether an approved reply has answered another part of the message, or a write has followed it."""
    return any(call.write for call in turn.record.tool_calls) or any(
        reply.response in turn.definition.open_responses for reply in turn.record.replies
    )
