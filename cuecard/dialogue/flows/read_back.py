"""Show the customer each value that code could not derive from their words, before anything rests on it."""

from typing import Any

from cuecard.core.codec import plain
from cuecard.core.money import is_money
from cuecard.core.session import Doubt, Frame, Place
from cuecard.definition.flows import (
    Action,
    CancelReminder,
    Collect,
    Conduct,
    Link,
    Remind,
    Review,
    SetSlots,
    Step,
)
from cuecard.dialogue.acknowledging import acknowledge_unseen_value
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.ahead import steps_from
from cuecard.dialogue.flows.frames import collected_at, correct
from cuecard.language.evidence import Evidence
from cuecard.language.slot_types import is_stated

VERIFY = "pattern_verify_value"


def read_back(dialogue: Dialogue, frame: Frame) -> bool:
    """Run before each step. True if the frame has moved or a question must come first.

    A doubted value stays in its slot only while the steps change nothing and lead to a confirmation that
    shows it. Otherwise it gets a question of its own.
    """
    _hide_from_digressions(dialogue)
    node = dialogue.node(frame)
    step = node.step if node and frame.phase != "leave" else None
    for slot, doubt in list(frame.unseen.items()):
        value, asked = dialogue.slot(slot), frame.consent
        # No confirmation is put with a value that it fails to show.
        if value is None or (asked and asked.place == frame.place and asked.slots.get(slot) == value):
            del frame.unseen[slot]
        elif not _may_wait(dialogue, frame, step, slot, doubt):
            del frame.unseen[slot]
            frame.doubts[slot] = Doubt(value=value, part=doubt.part)
            correct(dialogue, frame, {slot: None})
            _ask(dialogue, frame, slot)
            return True
    for slot, doubt in frame.doubts.items():
        place = collected_at(dialogue, frame, {slot}) or frame.place
        # A slot that outlives the run would keep the value if the run ended early.
        if doubt.has_source and slot in dialogue.owned(frame) and confirmation_follows(dialogue, place, slot):
            frame.unseen[slot] = frame.doubts.pop(slot)
            acknowledge_unseen_value(dialogue, frame, slot, doubt.value)
            correct(dialogue, frame, {slot: doubt.value})
        else:
            _ask(dialogue, frame, slot)
        return True
    return False


def end_doubt(frame: Frame, slot: str, value: Any) -> None:
    """After a new value, only those doubted items or fields that it still holds need to be shown."""
    frame.doubts.pop(slot, None)
    if (doubt := frame.unseen.pop(slot, None)) and isinstance(value, list | dict):
        kept = _leaves(value)
        gone = [leaf for leaf in _leaves(doubt.value) if leaf not in kept]
        if left := [leaf for leaf in _leaves(doubt.part) if leaf not in gone]:
            frame.unseen[slot] = Doubt(value=value, part=left, has_source=doubt.has_source)


def _leaves(value: Any) -> list[Any]:
    if isinstance(value, list | dict) and not is_money(value):
        return [x for each in (value.values() if isinstance(value, dict) else value) for x in _leaves(each)]
    return [plain(value)]


def confirmation_follows(dialogue: Dialogue, place: Place, slot: str) -> bool:
    """Whether a confirmation that names the slot can be reached from this place."""
    return any(_names(dialogue, step, slot) for step in steps_from(dialogue, place))


def _names(dialogue: Dialogue, step: Step, slot: str) -> bool:
    if not (isinstance(step, Collect) and step.confirms):
        return False
    response = dialogue.definition.responses.get(step.question)
    paths = response.paths if response else ()
    return any(path[0] == slot or path[:2] in (("slots", slot), ("labels", slot)) for path in paths)


def _may_wait(dialogue: Dialogue, frame: Frame, step: Step | None, slot: str, doubt: Doubt) -> bool:
    """Whether the step may run before the customer has seen the value."""
    if isinstance(step, Collect) and step.confirms:
        # A template may name a slot and still leave it out.
        return _names(dialogue, step, slot) and _shows(dialogue, frame, step, slot, doubt)
    return not _has_effect(dialogue, step) and confirmation_follows(dialogue, frame.place, slot)


def _shows(dialogue: Dialogue, frame: Frame, step: Collect, slot: str, doubt: Doubt) -> bool:
    shown = Evidence(dialogue.now, dialogue.locale)
    shown.add(text := dialogue.render(step.question, frame).text)
    declared, parts = dialogue.definition.slots[slot], _leaves(doubt.part)
    if parts and all(map(is_money, parts)):  # Its code is shown as a sign.
        return all(shown.supports(part["amount"]) and dialogue.show(part) in text for part in parts)
    if "phone" in (declared.type, declared.item.type):  # The `phone` filter spaces it, and may drop its code.
        return is_stated(declared, doubt.part, [text], dialogue.locale)
    # In "for 21 days" the number is read as part of a duration.
    return shown.supports(doubt.part) or shown.says(dialogue.show(doubt.part))


def _has_effect(dialogue: Dialogue, step: Step | None) -> bool:
    """Whether a step may change something outside the run, or pass a value on."""
    tools = dialogue.resources.tools
    match step:
        case Collect(collect=slot):
            names = [name for name in (f"validate_{slot}", f"action_ask_{slot}") if name in tools]
            return not all(tools[name].settings.read_only for name in names)
        case Action(action=name) if name in tools:
            return not tools[name].settings.read_only
        case Action(action=name):
            return name not in dialogue.definition.responses
        case SetSlots():
            return bool(step.copies)
    return isinstance(step, Review | Conduct | Link | Remind | CancelReminder)


def _hide_from_digressions(dialogue: Dialogue) -> None:
    """A digression may read an interrupted run's slots, but not one that the customer has yet to see."""
    for other in dialogue.flows:
        for slot in other.unseen if other.status == "interrupted" else ():
            is_own = dialogue.active is not None and slot in dialogue.owned(dialogue.active)
            if not is_own:
                dialogue.reset_slot(slot)


def _ask(dialogue: Dialogue, frame: Frame, slot: str) -> None:
    doubt, declared, waiting = frame.doubts.pop(slot), dialogue.definition.slots[slot], dialogue.waiting
    shown = dialogue.shown(slot, doubt.value) if doubt.part == doubt.value else dialogue.show(doubt.part)
    context = {"run": frame.run, "slot": slot, "value": doubt.value}
    context |= {"label": dialogue.label(slot), "shown": shown}
    # A bare value is understood only straight after its own question.
    is_next = waiting and waiting.collect == slot and not (dialogue.turn.replies or dialogue.drafted)
    if (old := dialogue.slot(slot)) is not None and not frame.part:
        context |= {"question": "utter_ask_change_is_right", "old": dialogue.shown(slot, old, frame)}
    elif not is_next or declared.record or declared.display:
        context["question"] = "utter_ask_slot_is_right"
    # Until it is answered, this question neither adds to the failed ones nor clears them.
    dialogue.missed = True
    dialogue.push(VERIFY, **context)
