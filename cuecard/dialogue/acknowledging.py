"""Telling the customer which values were changed or noted, and never one that was then turned down."""

from contextlib import suppress
from typing import Any

from cuecard.core.record import Reply
from cuecard.core.session import Frame
from cuecard.core.templates import ExpiredError, RenderError
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.ahead import awaits_check, early_values
from cuecard.dialogue.manners import open_with
from cuecard.dialogue.runs import run_title, twins

CHANGED = "utter_corrected_previous_input"
REPEATED_CHARACTERS = 40


def told_change(dialogue: Dialogue, slot: str, shown: str) -> dict[str, Any]:
    """One of a correction's `changes`. The customer's own sentences are not said back to them."""
    is_long = dialogue.definition.slots[slot].type == "text" and len(shown) > REPEATED_CHARACTERS
    return {"slot": slot, "label": dialogue.label(slot), "value": shown, "is_long": is_long}


def note_changes_told(dialogue: Dialogue, context: dict[str, Any]) -> None:
    """`context` is that of the correction which has just been acknowledged."""
    changes = [change for change in context.get("changes", ()) if "slot" in change]
    dialogue.changes_told += [change | {"run": context["run"]} for change in changes]


def acknowledge_unseen_value(dialogue: Dialogue, frame: Frame, slot: str, value: Any) -> None:
    """A value that code could not derive is acknowledged as any other. A confirmation will show it too."""
    if dialogue.slot(slot) in (None, dialogue.resources.initial.get(slot)):
        if dialogue.waiting and dialogue.waiting.collect != slot:
            dialogue.given_early[slot] = frame.run
    elif dialogue.slot(slot) != value:
        change = told_change(dialogue, slot, dialogue.shown(slot, value, frame))
        context = _context(frame, [change], {slot: value})
        dialogue.say(dialogue.render(CHANGED, None, context=context))
        note_changes_told(dialogue, context)


def acknowledge_values(dialogue: Dialogue) -> None:
    """Run as the turn closes, when it is known which of the message's values stand."""
    _take_back_remark(dialogue)
    _retell_changes(dialogue)
    for frame in dialogue.flows:
        _tell_early_values(dialogue, frame)


def _has_fallen(dialogue: Dialogue, slot: str, frame: Frame | None) -> bool:
    """Whether a value of this message was rejected, or is being asked for or about after all."""
    if frame and frame.status != "running":
        return False
    step, top = dialogue.waiting, dialogue.top
    is_asked_again = step is not None and step.collect == slot and dialogue.slot(slot) is None
    return slot in dialogue.rejected or is_asked_again or bool(top and top.context.get("slot") == slot)


def _take_back_remark(dialogue: Dialogue) -> None:
    """The model wrote its remark in the belief that the values would be accepted."""
    if dialogue.remark_at is None:
        return
    frame = dialogue.active
    unchecked = (
        [s for s in early_values(dialogue, frame) if awaits_check(dialogue, frame, s)] if frame else []
    )
    if any(slot in unchecked or _has_fallen(dialogue, slot, frame) for slot in dialogue.presumed):
        for reply in dialogue.turn.replies[dialogue.remark_at :][:1]:
            if reply.source == "generated" and not reply.response:
                _replace(dialogue, [dialogue.remark_at], [])


def _retell_changes(dialogue: Dialogue) -> None:
    """One sentence for each run tells all of its changes that stand."""
    told = [at for at, reply in enumerate(dialogue.turn.replies) if reply.response == CHANGED]
    runs: dict[Any, list[dict[str, Any]]] = {}
    for change in dialogue.changes_told:
        if not _has_fallen(dialogue, change["slot"], dialogue.frame(change["run"])):
            runs.setdefault(change["run"], []).append(change)
    frames = [frame for frame in map(dialogue.frame, runs) if frame]
    all_stand = sum(map(len, runs.values())) == len(dialogue.changes_told)
    is_well_told = all_stand and len(told) == len(runs) and not any(twins(dialogue, f) for f in frames)
    if is_well_told or not (told and dialogue.changes_told) or len(frames) < len(runs):
        return
    replies = []
    for frame in frames:
        values = {change["slot"]: dialogue.slot(change["slot"], frame) for change in runs[frame.run]}
        # The author's own wording may show a field that has expired since.
        with suppress(ExpiredError, RenderError):
            reply = dialogue.render(CHANGED, None, context=_context(frame, runs[frame.run], values))
            replies.append(_about(dialogue, frame, reply) if twins(dialogue, frame) else reply)
    _replace(dialogue, told, replies)


def _context(frame: Frame, changes: list[dict[str, Any]], values: dict[str, Any]) -> dict[str, Any]:
    shown = [change["value"] for change in changes]
    return {"run": frame.run, "changes": changes, "corrected_slots": values, "new_slot_values": shown}


def _replace(dialogue: Dialogue, positions: list[int], new: list[Reply]) -> None:
    """Take out the replies at these positions, and put others where the first one stood."""
    replies, first = dialogue.turn.replies, positions[0]
    is_outdated = first < dialogue.outdated
    for at in reversed(positions):
        del replies[at]
        dialogue.outdated -= at < dialogue.outdated
    for reply in new:
        reply.mode = dialogue.mode
        reply.metadata = {k: v for k, v in reply.metadata.items() if not k.startswith("rephrase")}
    replies[first:first] = new
    dialogue.outdated += len(new) * is_outdated


def _about(dialogue: Dialogue, frame: Frame, reply: Reply) -> Reply:
    """The reply, after the name of the run that it is about."""
    title = run_title(dialogue, frame)
    reply.text = dialogue.words("proposals")["pair"].format(title[:1].upper() + title[1:], reply.text)
    return reply


def _tell_early_values(dialogue: Dialogue, frame: Frame) -> None:
    """A value given in place of the answer is acknowledged, or the repeated question would sound deaf."""
    given, step = [slot for slot, run in dialogue.given_early.items() if run == frame.run], dialogue.waiting
    if not (given and step and dialogue.frame(dialogue.asking) is dialogue.active):
        return
    if frame is dialogue.active and step.confirms:
        return
    # A flow that has gone on past a slot's step has shown that it heard.
    early = [slot for slot in given if slot in early_values(dialogue, frame)]
    unchecked = [slot for slot in early if frame is dialogue.active and awaits_check(dialogue, frame, slot)]
    if unchecked:
        labels = dialogue.show([dialogue.label(slot) for slot in unchecked])
        open_with(dialogue, dialogue.render("utter_values_to_check", None, label=labels))
    noted = [
        {"label": dialogue.label(slot), "value": _as_noted(dialogue, frame, slot)}
        for slot in early
        if slot not in unchecked
    ]
    if noted:
        reply = dialogue.render("utter_values_noted", None, context={"noted": noted})
        is_plain = frame is dialogue.active and not twins(dialogue, frame)
        open_with(dialogue, reply if is_plain else _about(dialogue, frame, reply))


def _as_noted(dialogue: Dialogue, frame: Frame, slot: str) -> str:
    """The value as it is repeated. A secret is not, nor one that has yet to meet its options or its rules."""
    step = dialogue.definition.collects(frame.flow)[slot]
    if slot in dialogue.resources.sensitive or step.options or awaits_check(dialogue, frame, slot):
        return ""
    return dialogue.shown(slot, dialogue.slot(slot, frame), frame)
