"""The local reader knows only plain slots, so the fields of records and artifacts reach it as stand-ins."""

from dataclasses import replace
from typing import Any

from cuecard.core.commands import Command, SetSlot, UpdateField
from cuecard.definition.model import Definition
from cuecard.definition.slots import Model, Slot
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.interview.artifact import Artifact
from cuecard.dialogue.records import headline
from cuecard.language.situation import Situation


def with_standins(definition: Definition) -> Definition:
    """The definition for the reader. In it a record is its first field, such as a passenger's name."""
    slots = dict(definition.slots)
    for name, interview in definition.interviews.items():
        slots |= _standins(name, interview.artifact)
    for name, slot in definition.slots.items():
        if slot.record:
            fields = _standins(name, slot.record)
            first = next(iter(fields.values()))
            about = {"description": slot.description or first.description}
            slots |= fields
            slots[name] = (
                slot.model_copy(update={"items": first}) if slot.items else first.model_copy(update=about)
            )
    return definition.changed(slots=slots)


def _name(owner: str, path: str) -> str:
    return f"{owner}__{path.replace('.', '__')}"


def _standins(owner: str, model: Model) -> dict[str, Slot]:
    slots = {}
    for path, view in Artifact(model).fields.items():
        kind = view.item_kind if view.kind == "list" else view.kind
        keys: dict[str, Any] = {"type": "text" if kind in ("any", "record", "list", None) else kind}
        keys |= {"values": view.choices} if kind == "categorical" else {}
        keys = {"type": "list", "items": keys} if view.kind == "list" else keys
        label = path.rpartition(".")[2].replace("_", " ")
        slots[_name(owner, path)] = Slot(**keys, description=view.description, label=label)
    return slots


def _asked(d: Dialogue) -> tuple[str, Command] | None:
    """The stand-in that is being asked for, and the command, lacking only a value, that answers it."""
    if d.interviewing and (field := d.interviewing.asked):
        return _name(d.interviewing.name, field), UpdateField(field, None)
    if d.waiting and d.top and (part := d.top.part):
        slot, _, path = part.partition(".")
        field = path.partition(".")[2] if d.definition.slots[slot].type == "list" else path
        return _name(slot, field), SetSlot(part, None)
    return None


def for_reader(d: Dialogue, situation: Situation) -> Situation:
    def plain(slots: Any) -> dict[str, Any]:
        records = {name for name in slots if d.definition.slots[name].record}
        return {
            name: ([*map(headline, value)] if isinstance(value, list) else headline(value))
            if name in records
            else value
            for name, value in slots.items()
        }

    situation = replace(situation, slots=plain(situation.slots), recent=plain(situation.recent))
    if asked := _asked(d):
        return replace(situation, asked=asked[0], slots={**situation.slots, asked[0]: None})
    return situation


def from_reader(d: Dialogue, commands: list[Command]) -> list[Command]:
    name, answer = _asked(d) or (None, None)
    return [
        replace(answer, value=command.value)  # type: ignore[call-arg]
        if answer and isinstance(command, SetSlot) and command.slot == name
        else command
        for command in commands
    ]
