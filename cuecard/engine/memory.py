"""Loading what is known of a customer as a turn opens, and saving what the turn has learned."""

from typing import TYPE_CHECKING

from cuecard.core.codec import plain
from cuecard.core.masking import mask
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.preferences import Preferences
from cuecard.stores import preferences

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore


async def load_preferences(d: Dialogue, store: "BaseStore | None") -> None:
    if store is not None and (customer := _customer(d)):
        stored = (await preferences.read(store, customer)).get(d.definition.name, {})
        d.preferences = Preferences.model_validate(stored).allowed_by(d.definition)


async def save_preferences(d: Dialogue, store: "BaseStore | None") -> None:
    if store is None or not d.learned or not (customer := _customer(d)):
        return
    # Read again: another session of this customer may have learned something since this turn opened.
    everything, name = await preferences.read(store, customer), d.definition.name
    known = Preferences.model_validate(everything.get(name, {}))
    for flow, values in d.learned:
        allowed = Preferences(slots=values).allowed_by(d.definition).slots
        # A secret may also have been typed into a slot that is not marked as one.
        known.learn(flow, {slot: v for slot, v in allowed.items() if not _holds_secret(d, v)})
    await preferences.write(store, customer, everything | {name: known.allowed_by(d.definition).model_dump()})


def _holds_secret(d: Dialogue, value: object) -> bool:
    return bool(mask(plain(value), d.turn.secrets) != plain(value))


def _customer(d: Dialogue) -> str | None:
    """Whose preferences are in play: nobody's for a guest, or for an assistant that has no use for them."""
    customer = d.context.profile["id"]
    return str(customer) if customer is not None and d.definition.remembers else None
