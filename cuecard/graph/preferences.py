"""Loading what is known of a customer as a turn opens, and saving what the turn has learned."""

from functools import partial
from typing import TYPE_CHECKING, Any

from cuecard.core.bridge import run_io
from cuecard.core.codec import plain
from cuecard.core.masking import mask
from cuecard.dialogue.cards.preferences import Preferences
from cuecard.dialogue.cards.style import style_in
from cuecard.dialogue.dialogue import Dialogue
from cuecard.language.embeddings import Embedder
from cuecard.stores import preferences

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore


async def load_preferences(dialogue: Dialogue, store: "BaseStore | None") -> None:
    if store is not None and (customer := _customer(dialogue)):
        stored = (await preferences.read(store, customer)).get(dialogue.definition.name, {})
        dialogue.preferences = Preferences.model_validate(stored).allowed_by(dialogue.definition)


async def save_preferences(dialogue: Dialogue, store: "BaseStore | None", embedder: Embedder) -> None:
    if store is None or not (dialogue.learned or dialogue.wished) or not (customer := _customer(dialogue)):
        return
    await run_io(partial(_save, dialogue, store, embedder, customer))


def _save(dialogue: Dialogue, store: "BaseStore", embedder: Embedder, customer: str) -> None:
    definition = dialogue.definition
    styles = [
        (title, style_in(embedder, wish, dialogue.locale))
        for title, wish in dialogue.wished
        if not _holds_secret(dialogue, [title, wish])
    ]

    def learn(stored: dict[str, Any]) -> dict[str, Any]:
        known = Preferences.model_validate(stored)
        for flow, values in dialogue.learned:
            allowed = Preferences(slots=values).allowed_by(definition).slots
            # A secret may also have been typed into a slot that is not marked as one.
            known.learn(flow, {slot: v for slot, v in allowed.items() if not _holds_secret(dialogue, v)})
        for title, aspects in styles:
            known.learn_style(title, aspects)
        return known.allowed_by(definition).model_dump()

    preferences.change(store, customer, definition.name, learn)


def _holds_secret(dialogue: Dialogue, value: object) -> bool:
    return bool(mask(plain(value), dialogue.turn.secrets) != plain(value))


def _customer(dialogue: Dialogue) -> str | None:
    """Whose preferences are in play: nobody's for a guest, or for an assistant that has no use for them."""
    customer = dialogue.context.profile["id"]
    has_use = dialogue.definition.remembers or dialogue.definition.has_cards
    return str(customer) if customer is not None and has_use else None
