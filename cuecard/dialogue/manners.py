"""What a person would add to a turn's replies, or leave out of them."""

from typing import Any

from cuecard.core.commands import HumanHandoff
from cuecard.core.record import Reply
from cuecard.core.session import Frame
from cuecard.dialogue.dialogue import Dialogue, button
from cuecard.dialogue.resources import HANDOFF
from cuecard.dialogue.runs import run_title, twins
from cuecard.language.sentences import is_question

CLOSING = "utter_can_do_something_else"


def closing(dialogue: Dialogue) -> dict[str, Any]:
    """The context of "anything else?": whether it would grate now, and how often it was said lately."""
    replies, session = dialogue.turn.replies, dialogue.session
    wordings = {variation.source for variation in dialogue.response(CLOSING).variations}
    just_said = any(reply.response == CLOSING for reply in session.last_replies)
    return {
        "needless": bool(replies) and (just_said or is_question(replies[-1].text)),
        "times": sum(said.text in wordings for said in session.history),
    }


def way_forward(dialogue: Dialogue) -> dict[str, Any]:
    """The context of "too late": whether there is a person, and their button unless a question follows."""
    can_hand_over = HANDOFF in dialogue.resources.tools
    person = button(dialogue.render("utter_button_person").text, HumanHandoff())
    buttons = [person.model_dump()] if can_hand_over and not dialogue.active else []
    return {"can_hand_over": can_hand_over, "buttons": buttons}


def acknowledge_queued_flows(dialogue: Dialogue) -> None:
    """A request that must wait for a later turn is not left to look forgotten."""
    queued = [
        frame for frame in dialogue.flows if frame.status == "queued" and frame.run in dialogue.requested
    ]
    if queued and dialogue.asking is not None:
        active = dialogue.active
        first = run_title(dialogue, active) if active and twins(dialogue, active) else ""
        open_with(dialogue, dialogue.render("utter_one_at_a_time", None, first=first))
        for frame in queued:
            frame.context["introduce"] = True


def introduce(dialogue: Dialogue, frame: Frame) -> None:
    """Say which request comes next. Another run of the same flow needs that only if it asks again."""
    is_due = frame.context.pop("introduce", False) and dialogue.turn.replies
    overtakes = frame.status == "queued" and any(run.status != "queued" for run in twins(dialogue, frame))
    if not (is_due or overtakes):
        return
    ended, given = dialogue.session.ended, {*frame.held, *frame.doubts}
    steps = dialogue.definition.collects(frame.flow)
    asks = any(not step.confirms and slot not in given for slot, step in steps.items())
    if asks or overtakes or not (ended and ended.flow == frame.flow):
        dialogue.say(dialogue.render("utter_flow_next", None, flow_name=run_title(dialogue, frame)))


def open_with(dialogue: Dialogue, reply: Reply) -> None:
    """Put a reply first, but for the model's own remark."""
    replies = dialogue.turn.replies
    at = next((at for at, other in enumerate(replies) if other.source != "generated"), 0)
    replies.insert(at, reply)
    dialogue.outdated += at < dialogue.outdated
