"""Telling the client which accepted cards a cancelled flow has taken back."""

from typing import Any

from cuecard.core.record import Card
from cuecard.core.session import Frame, Undo
from cuecard.dialogue.dialogue import Dialogue

_CARDS = "cards_to_withdraw"
"""In the context of the pattern that runs a flow's undos: each card's undo, with that card."""


def withdraw_unapplied(dialogue: Dialogue, frame: Frame) -> None:
    """These cards have landed nowhere, so there is no undo to wait for."""
    own = [state for state in frame.cards if state.outcome == "accepted" and state.place[0][0] == frame.flow]
    dialogue.turn.cards += [_discarded(state.card) for state in own if not (state.undo or state.fixed)]


def awaiting_undo(frame: Frame) -> dict[str, Any]:
    """The context for the pattern that undoes this run."""
    applied = [(state.undo, state.card) for state in frame.cards if state.undo and state.card.id]
    return {_CARDS: [[undo.model_dump(), card.model_dump()] for undo, card in applied]} if applied else {}


def withdraw_undone(dialogue: Dialogue, frame: Frame, undo: Undo) -> None:
    """A card whose undo has failed may still be in force, so this follows only one that succeeded."""
    cards = [card for known, card in frame.context.get(_CARDS, ()) if known == undo.model_dump()]
    dialogue.turn.cards += [_discarded(Card.model_validate(card)) for card in cards]


def _discarded(card: Card) -> Card:
    return card.model_copy(update={"status": "discarded"})
