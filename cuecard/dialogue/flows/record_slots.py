"""Show the fields of records and artifacts to the local reader as plain slots, the only kind it knows.

The field `born` of the slot `passenger` becomes the slot `passenger__born`.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from cuecard.core.commands import AddItem, Clarify, Command, SetSlot, StartFlow, UpdateField
from cuecard.definition.flows import BaseStep, CallFlow, Collect
from cuecard.definition.model import Definition
from cuecard.definition.slots import Model, Slot
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.choices import members, passed_choices
from cuecard.dialogue.flows.records import headline
from cuecard.dialogue.interview.artifact import Artifact
from cuecard.language.facts import padded, tokens
from cuecard.language.situation import Option, Situation
from cuecard.language.wording import wording

SHORTEST_NOUN = 4


def with_field_slots(definition: Definition) -> Definition:
    """The definition for the reader. In it a record is its first field, such as a passenger's name."""
    slots = dict(definition.slots)
    for name, interview in definition.interviews.items():
        fields = _field_slots(name, interview.artifact)
        region = definition.region if any("phone" in (s.type, s.item.type) for s in fields.values()) else None
        slots |= {key: slot.with_defaults(definition.currency, region) for key, slot in fields.items()}
    for name, slot in definition.slots.items():
        if slot.record:
            fields = _field_slots(name, slot.record)
            first = next(iter(fields.values()))
            about = {"description": slot.description or first.description}
            slots |= fields
            slots[name] = (
                slot.model_copy(update={"items": first}) if slot.items else first.model_copy(update=about)
            )
    return definition.changed(slots=slots)


def _name(owner: str, path: str) -> str:
    return f"{owner}__{path.replace('.', '__')}"


def _field_slots(owner: str, model: Model) -> dict[str, Slot]:
    slots = {}
    for path, view in Artifact(model).fields.items():
        kind = view.item_kind if view.kind == "list" else view.kind
        keys: dict[str, Any] = {"type": "text" if kind in ("any", "record", "list", None) else kind}
        keys |= {"values": view.choices} if kind == "categorical" else {}
        keys |= view.slot.model_dump(exclude_defaults=True) if view.slot else {}
        if view.kind == "list":
            keys = {"type": "list", "items": keys}
        label = path.rpartition(".")[2].replace("_", " ")
        slots[_name(owner, path)] = Slot(**keys | {"description": view.description, "label": label})
    return slots


def _asked(dialogue: Dialogue) -> tuple[str, Command] | None:
    """The field slot that is being asked for, and the command, lacking only a value, that answers it."""
    if dialogue.interviewing and (field := dialogue.interviewing.asked):
        return _name(dialogue.interviewing.name, field), UpdateField(field, None)
    step, frame = dialogue.waiting, dialogue.top
    if step and frame and (part := frame.part) and part.startswith(f"{step.collect}."):
        slot, _, path = part.partition(".")
        field = path.partition(".")[2] if dialogue.definition.slots[slot].type == "list" else path
        return (_name(slot, field), SetSlot(part, None)) if field else (slot, AddItem(slot, None))
    return None


def for_reader(dialogue: Dialogue, situation: Situation) -> Situation:
    def plain(slots: Any) -> dict[str, Any]:
        records = {name for name in slots if dialogue.definition.slots[name].record}
        return {
            name: ([*map(headline, value)] if isinstance(value, list) else headline(value))
            if name in records
            else value
            for name, value in slots.items()
        }

    situation = replace(situation, slots=plain(situation.slots), recent=plain(situation.recent))
    situation = replace(situation, slots={**situation.slots, **dict.fromkeys(_named_fields(dialogue))})
    if (asked := _asked(dialogue)) and not isinstance(asked[1], AddItem):
        return replace(situation, asked=asked[0], slots={**situation.slots, asked[0]: None})
    return situation


def from_reader(dialogue: Dialogue, commands: list[Command]) -> list[Command]:
    name, answer = _asked(dialogue) or (None, None)
    fields = _named_fields(dialogue)
    given = {c.slot: fields[c.slot] for c in commands if isinstance(c, SetSlot) and c.slot in fields}
    lists = {path.partition(".")[0] for path in given.values()}
    read: list[Command] = []
    for command in commands:
        if not isinstance(command, SetSlot):
            read += [command, *_every(dialogue, command, commands)]
        elif command.slot in given:
            read.append(SetSlot(given[command.slot], command.value))
        elif command.slot in lists:
            continue  # The name only said whose field it is.
        elif isinstance(answer, AddItem) and command.slot == name:
            new = [
                item for item in members(command.value) if item not in members(dialogue.slot(command.slot))
            ]
            read += [AddItem(command.slot, item) for item in new]
        else:
            read.append(replace(answer, value=command.value) if answer and command.slot == name else command)  # type: ignore[call-arg]
    return read


def _named_fields(dialogue: Dialogue) -> dict[str, str]:
    """The field slot and path of each field that the message names, with its item: "Mia's date of birth"."""
    said, found = set(tokens(dialogue.turn.message or "")), {}
    for name in dialogue.definition.collects(dialogue.active.flow) if dialogue.active else ():
        slot, items = dialogue.definition.slots[name], members(dialogue.slot(name, dialogue.active))
        if not (slot.record and items):
            continue
        # Of "Mia Chen" and "Noah Chen", "Mia Chen" names the first more fully.
        fits = [len(said.intersection(tokens(dialogue.show(headline(item) or "")))) for item in items]
        if fits.count(max(fits)) > 1:
            continue
        item = f"{name}.{fits.index(max(fits)) + 1}" if slot.type == "list" else name
        for path, view in list(Artifact(slot.record).fields.items())[1:]:
            titles = (tokens(path.rpartition(".")[2].replace("_", " ")), tokens(view.description))
            if any(title and said.issuperset(title) for title in titles):
                found[_name(name, path)] = f"{item}.{path}"
    return found


def _every(dialogue: Dialogue, start: Command, commands: list[Command]) -> list[Command]:
    """Read "cancel both reservations" as setting the flow's first live choice to the word "both"."""
    if not isinstance(start, StartFlow) or commands.count(start) > 1:
        return []
    step = next((step for step in _in_order(dialogue, start.flow) if isinstance(step, Collect)), None)
    if not (step and step.options) or any(getattr(c, "slot", None) == step.collect for c in commands):
        return []
    words, said = wording(dialogue.locale, "choices"), padded(dialogue.turn.message or "")
    description = dialogue.definition.slots[step.collect].description
    about = [word for word in tokens(description) if len(word) >= SHORTEST_NOUN]
    for word in (*words["two"], *words["every"]):
        names = product(("", *words["between"]), (dialogue.definition.label(step.collect), *about))
        # Open at the end, since the name is in the plural.
        named = any(padded(f"{word} {link} {name}").rstrip() in said for link, name in names)
        if named or (word in words["two"] and said.endswith(padded(word))):
            return [SetSlot(step.collect, word)]
    return []


def _in_order(dialogue: Dialogue, flow: str) -> Iterator[BaseStep]:
    """A flow's steps as listed, with those of each flow that it calls in that call's place."""
    for node in dialogue.definition.programs[flow].listed:
        yield from _in_order(dialogue, node.step.call) if isinstance(node.step, CallFlow) else [node.step]


def rechosen(
    dialogue: Dialogue, now: Situation, commands: list[Command], read: Callable[[Situation], list[Command]]
) -> list[Command]:
    """Read an unclear message as a new answer to an earlier live choice: "use the gift card instead"."""
    frame, found = dialogue.active, []

    def is_guess(command: Command) -> bool:
        if isinstance(command, SetSlot) and command.slot.partition(".")[0] == now.asked:
            return now.confirming and command.value is False
        if isinstance(command, SetSlot):
            return isinstance(command.value, str | list)
        return isinstance(command, Clarify) or command == StartFlow(now.flow or "")

    if not (frame and len(commands) < 2 and all(map(is_guess, commands))):
        return []
    for _, step in passed_choices(dialogue, frame):
        name = step.collect
        if dialogue.definition.slots[name].type != "list":
            options = frame.options.get(name, ())
            offered = [Option(o.label, (SetSlot(name, o.value),), o.details) for o in options]
            heard = read(
                replace(for_reader(dialogue, now), asked=name, confirming=False, said="", offered=offered)
            )
            found += [SetSlot(name, o.value) for o in options if heard == [SetSlot(name, o.value)]]
    # "The second one" fits every list, and so says nothing.
    return [*found] if len(found) == 1 and found[0].value != dialogue.slot(found[0].slot) else []
