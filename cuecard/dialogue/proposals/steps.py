"""The steps of `pattern_proposal`: sign in, look up, check, and then ask the customer or the model."""

from typing import Any

from cuecard.core.calls import Request
from cuecard.core.commands import CallTool
from cuecard.core.record import Refused
from cuecard.core.session import Frame
from cuecard.dialogue.dialogue import Dialogue, Open
from cuecard.dialogue.flows.frames import end
from cuecard.dialogue.proposals import guided
from cuecard.dialogue.proposals.alternatives import spread
from cuecard.dialogue.proposals.confirmation import joined, propose, waiting_proposal
from cuecard.dialogue.proposals.sign_in import hold, is_signed_out
from cuecard.dialogue.proposals.view import as_called, due_reads

PROPOSAL = "pattern_proposal"
LONGEST_REFUSAL = 600


def refuse(dialogue: Dialogue, command: CallTool, why: str) -> None:
    """Turn a call away. The model is told why in its next round."""
    dialogue.turn.refused.append(Refused(command=str(command), why=why))
    call = str(command).removeprefix("CallTool")
    dialogue.refusals.append(f"{call[:LONGEST_REFUSAL]}: {why[:LONGEST_REFUSAL]}")


def action_require_sign_in(dialogue: Dialogue, frame: Frame) -> None:
    context, tools = frame.context, dialogue.resources.tools
    calls = [*context.get("reads", ()), *context.get("writes", ())]
    is_private = context.get("private") or any(not tools[call["tool"]].settings.public for call in calls)
    if is_private and is_signed_out(dialogue):
        hold(dialogue, frame)
    context["again"] = bool(context.get("again") or (context.get("private") and not calls))


def action_look_up(dialogue: Dialogue, frame: Frame) -> Request | None:
    """The standing reads come first, since they may show whose an id is."""
    context = frame.context
    has_waited = context.setdefault("turn", dialogue.turn.number) != dialogue.turn.number
    if has_waited and not guided.is_guided(frame):
        # It has waited for the customer, who may have said more since. The model looks afresh.
        context |= {"turn": dialogue.turn.number, "reads": [], "writes": [], "speaks": False, "again": True}
    calls = due_reads(dialogue)
    if not calls and (reads := context.pop("reads", None)):
        context["looked"] = True
        calls = [call for call in reads if call.get("guided") or as_called(call) not in dialogue.tried]
    return Request("look_up", {"calls": calls}, "look_up", frame.run, "look_up") if calls else None


def action_check_calls(dialogue: Dialogue, frame: Frame) -> Request | None:
    """New calls join those that still wait for a yes, and replace any that are about the same thing."""
    if not (writes := frame.context.pop("writes", None)):
        return None
    if not guided.is_guided(frame):
        waiting = waiting_proposal(dialogue, below=frame)
        writes = spread(joined(waiting.context["calls"] if waiting else [], writes))
    return Request("check", {"calls": writes}, "check", frame.run, "check")


def action_conclude(dialogue: Dialogue, frame: Frame) -> Open | None:
    """The frame ends first, so that whatever waits beneath it can be answered by the next round."""
    context, waiting = frame.context, waiting_proposal(dialogue, below=frame)
    checked: list[dict[str, Any]] = context.get("checked", [])
    end(dialogue, frame, "completed", quietly=True)
    if guided.is_guided(frame):
        return _conclude_guided(dialogue, frame, checked)
    if checked:
        if waiting:
            end(dialogue, waiting, "cancelled", quietly=True)
        propose(dialogue, checked, again=bool(context.get("again")))
        dialogue.withdrawn = False
        return Open("preface") if context.get("speaks") else None
    # A test may give a draft beside its reads, with no model to write another.
    is_given = context.get("speaks") and not (dialogue.can_ask_model or context.get("refused"))
    if (context.get("again") or context.get("looked") or context.get("refused")) and not is_given:
        return _next_round(dialogue)
    _tell_if_withdrawn(dialogue)
    return Open("answer") if context.get("speaks") else None


def _conclude_guided(dialogue: Dialogue, frame: Frame, checked: list[dict[str, Any]]) -> Open | None:
    if not checked:
        return guided.reply(dialogue, frame)
    propose(dialogue, checked, guidelines=frame.context["guidelines"])
    if "preface" in frame.context:
        pattern, context = frame.context["preface"]
        dialogue.push(pattern, **context)
    return None


def _next_round(dialogue: Dialogue) -> Open | None:
    if dialogue.can_ask_model and dialogue.rounds <= dialogue.definition.limits.tool_rounds:
        return Open("round")
    _tell_if_withdrawn(dialogue)
    if dialogue.can_ask_model:
        dialogue.turn.flags.append("The model used up its rounds (`limits.tool_rounds`) with no reply.")
        dialogue.miss()
        dialogue.say(dialogue.render("utter_could_not_finish"))
    else:
        dialogue.turn.flags.append("The policy needs a chat model, and none was given.")
        dialogue.say(dialogue.render("utter_model_needed"))
    return None


def _tell_if_withdrawn(dialogue: Dialogue) -> None:
    """A customer who answered "yes, but..." must not think that the rest is done."""
    if dialogue.withdrawn:
        dialogue.withdrawn = False
        dialogue.say(dialogue.render("utter_nothing_changed"))
