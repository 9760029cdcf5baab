"""What the chat model is told of a run's cards, and the commands that it may give for them."""

from typing import Any

from cuecard.core.codec import quoted
from cuecard.core.session import Reviewing
from cuecard.dialogue.cards import ledger, wishes
from cuecard.dialogue.dialogue import Dialogue
from cuecard.planning.prompts import TEXT, one_of, or_null, record

MOST_CARDS = 10
VERSION_CHARACTERS = 200


def card_lines(dialogue: Dialogue) -> list[str]:
    """Each card with its state and its versions. The content of the one that waits is shown elsewhere."""
    frame = ledger.run_with_cards(dialogue)
    if frame is None:
        return []
    titles = wishes.titles(dialogue, frame)[-MOST_CARDS:]
    return [f"Card {quoted(title)}: {_about(wishes.find(frame, title))}" for title in titles]


def _about(state: Reviewing | None) -> str:
    if state is None:
        return "still to come"
    status, versions = (
        "waits" if state.card.status == "pending" else state.card.status,
        ledger.versions_of(state),
    )
    if status == "waits" and len(versions) < 2:
        return status
    texts = (
        f"{number}. {quoted(version)[:VERSION_CHARACTERS]}" for number, version in enumerate(versions, 1)
    )
    return f"{status}, at version {state.card.version} of: {' '.join(texts)}" if versions else status


def card_forms(dialogue: Dialogue) -> list[dict[str, Any]]:
    """The forms of the commands that change a card, go back to one or drop one."""
    frame = ledger.run_with_cards(dialogue)
    titles = wishes.titles(dialogue, frame) if frame else []
    if not (titles or (frame and frame.review)):
        return []
    return [
        record(command=one_of("RegenerateCard", "EditCard"), value=or_null(TEXT), words=or_null(TEXT)),
        record(command=one_of("RestoreCard"), version=or_null({"type": "integer"})),
        record(command=one_of("UndoCard")),
        *([record(command=one_of("ReopenCard", "DropCard"), card=one_of(*titles))] if titles else []),
    ]
