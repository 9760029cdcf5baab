"""What a slot would hold after one command."""

from typing import Any

from cuecard.core.commands import AddItem, RemoveItem, SetSlot
from cuecard.core.errors import UnreadableError
from cuecard.definition.slots import Slot
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.records import headline, merged, unpacked
from cuecard.language.values import OutOfRangeError, coerce

Edit = SetSlot | AddItem | RemoveItem


def edited(d: Dialogue, command: Edit, current: Any) -> tuple[Any, Any]:
    """The slot's new value and the part of it that the command supplied, or an `UnreadableError`."""
    name, _, path = command.slot.partition(".")
    slot = d.definition.slots[name]
    if isinstance(command, SetSlot) and not path and (command.value is None or not slot.record):
        value = d.typed(name, command.value)
        return value, value
    if slot.type == "record" and isinstance(command, SetSlot):
        return _item(d, slot, current, path, command.value)
    if slot.type != "list":
        raise UnreadableError("It is not a list.")
    items, supplied = _list(d, slot, list(current or ()), path, command)
    if len(items) > slot.max_items:
        raise OutOfRangeError(f"It takes at most {slot.max_items} items.")
    return items or None, supplied


def _list(d: Dialogue, slot: Slot, items: list[Any], path: str, command: Edit) -> tuple[list[Any], Any]:
    if isinstance(command, RemoveItem):
        del items[_find(d, items, path or command.value)]
        return items, None
    if isinstance(command, AddItem):
        item, supplied = _item(d, slot.item, None, "", command.value)
        return [*items, item], supplied
    if path:
        position, _, field = path.partition(".")
        items += [None] if position == str(len(items) + 1) else []
        index = _find(d, items, position)
        items[index], supplied = _item(d, slot.item, items[index], field, command.value)
        return items, supplied
    given = unpacked(command.value)
    # Naming the records again keeps what is known of those that stay.
    known = {_key(d, item): item for item in items}
    pairs = [
        _item(d, slot.item, known.get(_key(d, unpacked(value))), "", value)
        for value in (given if isinstance(given, list) else [given])[: slot.max_items + 1]
    ]
    return [item for item, _ in pairs], [supplied for _, supplied in pairs]


def _item(d: Dialogue, slot: Slot, current: Any, field: str, value: Any) -> tuple[Any, Any]:
    if slot.model:
        return merged(d, slot.model, current, {field: value} if field else value)
    if field or value is None:
        raise UnreadableError("An item takes one value.")
    item = coerce(slot, value, d.now, d.locale)
    return item, item


def _key(d: Dialogue, item: Any) -> str:
    return d.show(headline(item) or "").casefold()


def _find(d: Dialogue, items: list[Any], which: Any) -> int:
    """An item by its position from 1, or by its value."""
    positions = [index for index in range(len(items)) if str(index + 1) == _key(d, which)]
    named = [index for index, item in enumerate(items) if _key(d, item) == _key(d, which)]
    found = named if named and not isinstance(which, str) else positions or named
    if not found:
        raise UnreadableError("The list has no such item.")
    return found[0]
