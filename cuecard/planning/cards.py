"""What the chat model is told of a run's cards."""

from cuecard.core.codec import quoted
from cuecard.core.session import Reviewing
from cuecard.dialogue.cards import ledger, wishes
from cuecard.dialogue.dialogue import Dialogue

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
