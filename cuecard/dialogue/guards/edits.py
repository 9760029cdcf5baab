"""What a slot would hold after one command."""

from typing import Any

from cuecard.core.commands import AddItem, RemoveItem, SetSlot
from cuecard.core.errors import UnreadableError
from cuecard.definition.slots import Slot
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.choices import members
from cuecard.dialogue.flows.records import fields_given, headline, merged, unpacked
from cuecard.language.facts import tokens
from cuecard.language.values import OutOfRangeError, coerce

Edit = SetSlot | AddItem | RemoveItem


class NoItemError(UnreadableError):
    """A command names an item that its list does not have."""


def edited(dialogue: Dialogue, command: Edit, current: Any) -> tuple[Any, Any]:
    """The slot's new value and the part of it that the command supplied, or an `UnreadableError`."""
    name, _, path = command.slot.partition(".")
    slot = dialogue.definition.slots[name]
    if isinstance(command, SetSlot) and not path and (command.value is None or not slot.record):
        # A list that is still too short is kept, and its next item asked for.
        unbounded = slot.model_copy(update={"min_items": 0}) if slot.type == "list" else slot
        value = coerce(unbounded, command.value, dialogue.now, dialogue.locale)
        if value == [] and slot.min_items:
            value = None
        return value, value
    if slot.type == "record" and isinstance(command, SetSlot):
        return _item(dialogue, slot, current, path, command.value)
    if slot.type != "list":
        raise UnreadableError("It is not a list.")
    items, supplied = _list(dialogue, slot, list(current or ()), path, command)
    if len(items) > slot.max_items:
        raise OutOfRangeError(f"It takes at most {slot.max_items} items.")
    return items or None, supplied


def _list(
    dialogue: Dialogue, slot: Slot, items: list[Any], path: str, command: Edit
) -> tuple[list[Any], Any]:
    if isinstance(command, RemoveItem):
        del items[_find(dialogue, items, path or command.value, by_position=bool(path))]
        return items, None
    if isinstance(command, AddItem):
        item, supplied = _item(dialogue, slot.item, None, "", command.value)
        for index, other in enumerate(items if slot.record else ()):
            # Saying more of a record that is already there does not make a second one.
            if _key(dialogue, other) == _key(dialogue, item) and all(
                other.get(k, v) == v for k, v in item.items()
            ):
                items[index], supplied = _item(dialogue, slot.item, other, "", command.value)
                return items, supplied
        return [*items, item], supplied
    if path:
        position, _, field = path.partition(".")
        items += [None] if position == str(len(items) + 1) else []
        index = _find(dialogue, items, position, by_position=True)
        items[index], supplied = _item(dialogue, slot.item, items[index], field, command.value)
        return items, supplied
    assert slot.record
    # Naming the records again keeps what is known of those that stay.
    known, first = {_key(dialogue, item): item for item in items}, next(iter(slot.record.model_fields))
    pairs = [
        _item(
            dialogue,
            slot.item,
            known.pop(_key(dialogue, fields_given(slot.record, value).get(first)), None),
            "",
            value,
        )
        for value in members(unpacked(command.value))[: slot.max_items + 1]
    ]
    return [item for item, _ in pairs], [supplied for _, supplied in pairs]


def _item(dialogue: Dialogue, slot: Slot, current: Any, field: str, value: Any) -> tuple[Any, Any]:
    if slot.model:
        return merged(dialogue, slot.model, current, {field: value} if field else value)
    if field or value is None:
        raise UnreadableError("An item takes one value.")
    item = coerce(slot, value, dialogue.now, dialogue.locale)
    return item, item


def _key(dialogue: Dialogue, item: Any) -> str:
    return "" if (name := headline(item)) is None else dialogue.show(name).casefold()


def items_named(dialogue: Dialogue, items: list[Any], which: Any) -> list[int]:
    """The items that go by this value, or else by a name with all of its words: "Mia" for Mia Chen."""
    key = _key(dialogue, unpacked(which))
    words = set(tokens(key))
    exact = [index for index, item in enumerate(items) if _key(dialogue, item) == key]
    return exact or [
        at for at, item in enumerate(items) if words and words <= set(tokens(_key(dialogue, item)))
    ]


def _find(dialogue: Dialogue, items: list[Any], which: Any, *, by_position: bool) -> int:
    """An item by its position from 1, or by its value. A list of numbers may prefer the value."""
    positions = [index for index in range(len(items)) if str(index + 1) == _key(dialogue, which)]
    equal = [index for index, item in enumerate(items) if _key(dialogue, item) == _key(dialogue, which)][:1]
    found = (positions or equal) if by_position else (equal or positions)
    found = found or ([] if _key(dialogue, which).isdigit() else items_named(dialogue, items, which))
    if len(found) != 1:
        raise NoItemError("That names several items." if found else "The list has no such item.")
    return found[0]
