"""Loading what is known of a customer as a turn opens, and saving what the turn has learned."""

from typing import TYPE_CHECKING

from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.preferences import Preferences
from cuecard.stores import preferences

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore


async def load_preferences(d: Dialogue, store: "BaseStore | None") -> None:
    customer, definition = d.context.profile["id"], d.definition
    if store is None or customer in (None, "") or not definition.remembers:
        return
    known = Preferences.model_validate(
        (await preferences.read(store, str(customer))).get(definition.name, {})
    )
    slots = definition.slots
    known.slots = {
        name: value for name, value in known.slots.items() if name in slots and slots[name].remember
    }
    d.preferences = known


async def save_preferences(d: Dialogue, store: "BaseStore | None") -> None:
    customer, name = d.context.profile["id"], d.definition.name
    if store is None or customer in (None, "") or not (d.learned and d.definition.remembers):
        return
    # Read again: another session of this customer may have learned something since this turn opened.
    everything = await preferences.read(store, str(customer))
    known = Preferences.model_validate(everything.get(name, {}))
    for flow, values in d.learned:
        known.learn(flow, values)
    await preferences.write(store, str(customer), everything | {name: known.model_dump()})
