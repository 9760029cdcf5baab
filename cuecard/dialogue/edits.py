"""What a slot would hold after one command."""

from typing import Any

from cuecard.core.commands import AddItem, RemoveItem, SetSlot
from cuecard.core.errors import UnreadableError
from cuecard.dialogue.dialogue import Dialogue
from cuecard.language.values import coerce

Edit = SetSlot | AddItem | RemoveItem


def edited(d: Dialogue, command: Edit, current: Any) -> tuple[Any, Any]:
    """The slot's new value and the part of it that the command supplied, or an `UnreadableError`."""
    slot = d.definition.slots[command.slot]
    if isinstance(command, SetSlot):
        value = d.typed(command.slot, command.value)
        return value, value
    if slot.type != "list":
        raise UnreadableError("It is not a list.")
    items = list(current or ())
    if isinstance(command, AddItem):
        item = coerce(slot.item, command.value, d.now, d.locale)
        return d.typed(command.slot, [*items, item]), item
    same = [
        i for i, item in enumerate(items) if d.show(item).casefold() == d.show(command.value or "").casefold()
    ]
    by_position = [i for i in range(len(items)) if str(i + 1) == str(command.value)]
    if not (same or by_position):
        raise UnreadableError("The list has no such item.")
    del items[(same or by_position)[0]]
    return d.typed(command.slot, items) if items else None, None
