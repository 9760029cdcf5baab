"""What a person would add to a turn's replies, or leave out of them."""

from typing import Any

from cuecard.core.record import Reply
from cuecard.core.session import Frame
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.frames import collected
from cuecard.language.sentences import is_question

CLOSING = "utter_can_do_something_else"
REPEATED_CHARACTERS = 40
_CHANGED = ("utter_corrected_previous_input", "utter_change_noted")


def closing(dialogue: Dialogue) -> dict[str, Any]:
    """The context of "anything else?": whether it would grate now, and how often it was said lately."""
    replies, session = dialogue.turn.replies, dialogue.session
    wordings = {variation.source for variation in dialogue.response(CLOSING).variations}
    just_said = any(reply.response == CLOSING for reply in session.last_replies)
    return {
        "needless": bool(replies) and (just_said or is_question(replies[-1].text)),
        "times": sum(said.text in wordings for said in session.history),
    }


def told_change(dialogue: Dialogue, slot: str, shown: str) -> dict[str, Any]:
    """One of a correction's `changes`. The customer's own sentences are not said back to them."""
    is_long = dialogue.definition.slots[slot].type == "text" and len(shown) > REPEATED_CHARACTERS
    return {"label": dialogue.label(slot), "value": shown, "is_long": is_long}


def take_back_rejected_correction(dialogue: Dialogue) -> None:
    """A change that a rule then turned down is not told as made."""
    if dialogue.corrected and dialogue.rejected.issuperset(dialogue.corrected):
        _unsay_changes(dialogue)


def acknowledge_unseen_change(dialogue: Dialogue, slot: str) -> None:
    """A change whose new value the confirmation will show. One sentence covers all of the turn's changes."""
    _unsay_changes(dialogue)
    dialogue.corrected.append(slot)
    labels = [dialogue.label(each) for each in dict.fromkeys(dialogue.corrected)]
    dialogue.say(dialogue.render("utter_change_noted", None, label=dialogue.show(labels)))


def _unsay_changes(dialogue: Dialogue) -> None:
    replies = dialogue.turn.replies
    for at in reversed([at for at, reply in enumerate(replies) if reply.response in _CHANGED]):
        del replies[at]
        dialogue.outdated -= at < dialogue.outdated


def acknowledge_early_values(dialogue: Dialogue) -> None:
    """A value given in place of the answer is acknowledged, or the repeated question would sound deaf."""
    frame, step = dialogue.frame(dialogue.asking), dialogue.waiting
    if not (dialogue.given_early and frame and step and frame is dialogue.active) or step.confirms:
        return
    early = [slot for slot, run in dialogue.given_early.items() if run == frame.run and slot != step.collect]
    # A flow that has gone on past a slot's step has shown that it heard.
    noted = [
        {"label": dialogue.label(slot), "value": _as_noted(dialogue, frame, slot)}
        for slot in early
        if dialogue.slot(slot) is not None and slot not in collected(dialogue, frame)
    ]
    if noted:
        _open_with(dialogue, dialogue.render("utter_values_noted", None, context={"noted": noted}))


def acknowledge_queued_flows(dialogue: Dialogue) -> None:
    """A request that must wait for a later turn is not left to look forgotten."""
    queued = [
        frame for frame in dialogue.flows if frame.status == "queued" and frame.run in dialogue.requested
    ]
    if queued and dialogue.asking is not None:
        _open_with(dialogue, dialogue.render("utter_one_at_a_time"))
        for frame in queued:
            frame.context["introduce"] = True


def introduce(dialogue: Dialogue, frame: Frame) -> None:
    """Say which request comes next. Another run of the same flow needs that only if it asks again."""
    if not (frame.context.pop("introduce", False) and dialogue.turn.replies):
        return
    ended, given = dialogue.session.ended, {*frame.held, *frame.doubts}
    steps = dialogue.definition.collects(frame.flow)
    asks = any(not step.confirms and slot not in given for slot, step in steps.items())
    if asks or not (ended and ended.flow == frame.flow):
        dialogue.say(dialogue.render("utter_flow_next", None, flow_name=dialogue.title(frame.flow)))


def _open_with(dialogue: Dialogue, reply: Reply) -> None:
    """Put a reply first, but for the model's own remark."""
    replies = dialogue.turn.replies
    at = next((at for at, other in enumerate(replies) if other.source != "generated"), 0)
    replies.insert(at, reply)
    dialogue.outdated += at < dialogue.outdated


def _as_noted(dialogue: Dialogue, frame: Frame, slot: str) -> str:
    """The value as it is repeated. A secret is not, nor a choice that has yet to meet its options."""
    step = dialogue.definition.collects(frame.flow).get(slot)
    if slot in dialogue.resources.sensitive or (step and step.options):
        return ""
    return dialogue.shown(slot, dialogue.slot(slot), frame)
