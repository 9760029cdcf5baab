"""Live choices: a collect step whose options come from a tool's result."""

import re
from typing import Any

from cuecard.core.session import Choice, Frame, Place
from cuecard.definition.flows import Action, Collect
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.frames import passed_steps, rewind
from cuecard.dialogue.options import OptionLabels, read_options, source_of
from cuecard.language.facts import tokens
from cuecard.language.wording import wording

EVERY = "all"
"""The prompt's word for every option, whatever the customer's language."""


def load_options(dialogue: Dialogue, frame: Frame, step: Collect) -> list[Choice]:
    """Read the step's options as they are now, and keep them with the frame."""
    options = frame.options[step.collect] = read_options(OptionLabels(dialogue, frame), step)
    return options


def choices_stand(dialogue: Dialogue, frame: Frame) -> bool:
    """Check the choices made so far against their lists, and go back to one that is no longer listed."""
    for place, step in passed_choices(dialogue, frame):
        earlier = frame.options.get(step.collect, [])
        values = [option.value for option in load_options(dialogue, frame, step)]
        if any(value not in values for value in members(dialogue.slot(step.collect))):
            # The step says which choice has gone, by the label that the customer saw.
            frame.options[step.collect] = earlier
            rewind(dialogue, frame, place)
            # Its question is put only if the choice leaves nothing, even if it is one that always asks.
            frame.phase = "fill"
            return False
    return True


def members(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def chosen(dialogue: Dialogue, options: list[Choice], value: Any) -> Choice | None:
    """The option with this value, or else the only one whose label has all of its words ("Visa")."""
    if exact := next((option for option in options if option.value == value), None):
        return exact
    named = named_by(dialogue, options, value)
    return named[0] if len(named) == 1 else None


def named_by(dialogue: Dialogue, options: list[Choice], value: Any) -> list[Choice]:
    """The options that go by just these words, or else those that have all of them."""
    words = tokens(dialogue.show(value))
    # A small number may be a position, and must not be taken for the "2" of "2 stops".
    if all(word.isdigit() and len(word) < 3 for word in words):
        return []
    same = [o for o in options if words in (tokens(o.label), tokens(dialogue.show(o.value)))]
    return same or [o for o in options if set(words) <= set(tokens(f"{o.label} {dialogue.show(o.value)}"))]


def nearest(dialogue: Dialogue, options: list[Choice], value: Any) -> list[Choice]:
    """The options whose labels share most words with `value`. It is enough to offer them, not to choose."""
    words = set(tokens(dialogue.show(value)))
    shared = [len(words.intersection(tokens(option.label))) for option in options]
    return [option for option, count in zip(options, shared, strict=True) if count == max(shared) > 0]


def resolved(dialogue: Dialogue, options: list[Choice], value: Any) -> Any:
    """`value` with each thing that it names as an option's own value, or None if one is no option."""
    values: list[Any] = []
    for member in members(value):
        if (option := chosen(dialogue, options, member)) is None:
            return None
        values += [option.value] if option.value not in values else []
    return values if isinstance(value, list) else next(iter(values), None)


def every_word(dialogue: Dialogue, value: Any) -> str | None:
    """The word, if `value` is only "both", "all" or their like."""
    word = value[0] if isinstance(value, list) and len(value) == 1 else value
    words = (EVERY, *_words(dialogue, "every"), *_words(dialogue, "two"))
    return word.strip().casefold() if isinstance(word, str) and word.strip().casefold() in words else None


def _words(dialogue: Dialogue, kind: str) -> list[str]:
    """A model may answer in the language of its instructions, whatever the customer's."""
    return [word for locale in (dialogue.locale, "en") for word in wording(locale, "choices")[kind]]


def is_subject(dialogue: Dialogue, frame: Frame, name: str) -> bool:
    """Whether a flow asks for this first. "Both" reservations are two runs; "both" cards are not."""
    for place, step in passed_steps(dialogue, frame):
        if place[0][0] != frame.flow or not isinstance(step, Collect):
            continue
        # A called flow that only prepares the way, such as a sign-in, does not say what the request is about.
        if len(place) == 1 or step.options or _is_written(dialogue, frame, step.collect):
            return step.collect == name
    return True


def _is_written(dialogue: Dialogue, frame: Frame, slot: str) -> bool:
    """Whether one of the flow's own writes takes the slot."""
    tools = dialogue.resources.tools
    steps = [node.step for node in dialogue.definition.programs[frame.flow].listed]
    return any(
        slot in tools[step.action].parameters or any(slot in path[:2] for path in step.sources.values())
        for step in steps
        if isinstance(step, Action) and step.action in tools and not tools[step.action].settings.read_only
    )


def several(dialogue: Dialogue, frame: Frame, name: str, value: Any) -> list[Any] | None:
    """The options meant by "all" or by "A and B". Empty if their number is wrong, None for other values."""
    slot, options = dialogue.definition.slots[name], frame.options.get(name, [])
    said, words = members(value), wording(dialogue.locale, "choices")
    if len(said) != 1 or not isinstance(said[0], str) or any(option.value == said[0] for option in options):
        return None
    if slot.type != "list" and not is_subject(dialogue, frame, name):
        return None
    if word := every_word(dialogue, value):
        fits = len(options) == 2 or word not in _words(dialogue, "two")
        values = [option.value for option in options if fits]
    else:
        parts = [part.strip() for part in re.split("|".join(map(re.escape, words["joiners"])), said[0])]
        values = resolved(dialogue, options, [*filter(None, parts)])
        if chosen(dialogue, options, said[0]) or len(values or ()) < 2:
            return None
    runs_left = dialogue.definition.limits.stack_depth - len(dialogue.flows) + 1
    room = slot.max_items if slot.type == "list" else runs_left
    return values if len(values) <= room else []


def take_several(dialogue: Dialogue, frame: Frame, name: str, values: list[Any]) -> None:
    """Put the values in a list, or else each in a run of its own."""
    if not values or dialogue.definition.slots[name].type == "list":
        return dialogue.set_slot(name, values or None)
    steps = dialogue.definition.collects(frame.flow)
    shared = [other for other in dialogue.owned(frame) if not (other in steps and steps[other].always_asks)]
    at = dialogue.session.stack.index(frame)
    for value in values[1:]:
        run = dialogue.push(frame.flow, at=at, guarded=frame.flow in dialogue.definition.guarded_flows)
        run.inherited = list(frame.inherited)
        run.held = {other: dialogue.slot(other) for other in shared if dialogue.slot(other) is not None} | {
            name: value
        }
    return dialogue.set_slot(name, values[0])


def passed_choices(dialogue: Dialogue, frame: Frame) -> list[tuple[Place, Collect]]:
    """The live choices made so far, apart from those whose list a later step has replaced."""
    standing: dict[str, tuple[Place, Collect]] = {}
    for place, step in passed_steps(dialogue, frame):
        if isinstance(step, Collect) and step.options and step.collect not in frame.frozen:
            standing[step.collect] = place, step
        elif isinstance(step, Action):
            result = step.alias or step.action
            standing = {slot: made for slot, made in standing.items() if source_of(made[1])[0] != result}
    return [made for slot, made in standing.items() if dialogue.slot(slot) is not None]
