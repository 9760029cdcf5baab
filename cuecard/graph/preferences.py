"""Loading what is known of a customer as a turn opens, and saving what the turn has learned."""

from typing import TYPE_CHECKING

from cuecard.core.codec import plain
from cuecard.core.masking import mask
from cuecard.dialogue.cards.preferences import Preferences
from cuecard.dialogue.dialogue import Dialogue
from cuecard.stores import preferences

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore


async def load_preferences(dialogue: Dialogue, store: "BaseStore | None") -> None:
    if store is not None and (customer := _customer(dialogue)):
        stored = (await preferences.read(store, customer)).get(dialogue.definition.name, {})
        dialogue.preferences = Preferences.model_validate(stored).allowed_by(dialogue.definition)


async def save_preferences(dialogue: Dialogue, store: "BaseStore | None") -> None:
    if store is None or not dialogue.learned or not (customer := _customer(dialogue)):
        return
    # Read again: another session of this customer may have learned something since this turn opened.
    everything, name = await preferences.read(store, customer), dialogue.definition.name
    known = Preferences.model_validate(everything.get(name, {}))
    for flow, values in dialogue.learned:
        allowed = Preferences(slots=values).allowed_by(dialogue.definition).slots
        # A secret may also have been typed into a slot that is not marked as one.
        known.learn(flow, {slot: v for slot, v in allowed.items() if not _holds_secret(dialogue, v)})
    await preferences.write(
        store, customer, everything | {name: known.allowed_by(dialogue.definition).model_dump()}
    )


def _holds_secret(dialogue: Dialogue, value: object) -> bool:
    return bool(mask(plain(value), dialogue.turn.secrets) != plain(value))


def _customer(dialogue: Dialogue) -> str | None:
    """Whose preferences are in play: nobody's for a guest, or for an assistant that has no use for them."""
    customer = dialogue.context.profile["id"]
    return str(customer) if customer is not None and dialogue.definition.remembers else None
