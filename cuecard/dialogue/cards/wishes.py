"""What the customer has asked of cards and is still to be done, and which card a name stands for."""

from typing import Any, NamedTuple

from cuecard.core import commands as c
from cuecard.core.session import Frame, Reviewing
from cuecard.definition.flows import Review
from cuecard.dialogue.cards import ledger
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows import checklist
from cuecard.language.facts import padded

_KEY = "card_wishes"


class Asked(NamedTuple):
    """One thing to do with a card. For a card that is still to come, it waits until then."""

    at: int
    title: str
    command: c.Command


def waiting(frame: Frame) -> list[Asked]:
    return [Asked(at, title, c.restore_command(data)) for at, title, data in frame.context.get(_KEY, ())]


def add(dialogue: Dialogue, frame: Frame, title: str, command: c.Command) -> None:
    _store(frame, [*waiting(frame), Asked(ledger.stamp(dialogue), title, command)])


def remove(frame: Frame, asked: Asked) -> None:
    _store(frame, [other for other in waiting(frame) if other.at != asked.at])


def take(frame: Frame, title: str, kind: type[c.Command]) -> Any:
    """Remove the commands of one kind for a card, and return the last."""
    found = [asked for asked in waiting(frame) if asked.title == title and isinstance(asked.command, kind)]
    for asked in found:
        remove(frame, asked)
    return found[-1].command if found else None


def _store(frame: Frame, items: list[Asked]) -> None:
    frame.context[_KEY] = [[asked.at, asked.title, asked.command.dump()] for asked in items]
    if not items:
        del frame.context[_KEY]


def settled(frame: Frame) -> list[Reviewing]:
    """The cards whose decision stands, the latest decision first."""
    return sorted((state for state in frame.cards if not state.stale), key=lambda state: -state.decided)


def find(frame: Frame, title: str) -> Reviewing | None:
    """The card of this title that waits, or else the one that was decided last."""
    return next((s for s in (*ledger.open_cards(frame), *settled(frame)) if s.card.title == title), None)


def titles(dialogue: Dialogue, frame: Frame) -> list[str]:
    """Those of the run's cards so far, and of the cards that its flow may still make."""
    made = [state.card.title for state in (*frame.cards, *ledger.open_cards(frame))]
    steps = [] if ledger.REVISIT in frame.context else dialogue.definition.tasks(frame.flow)
    coming = [
        checklist.title(dialogue, frame, node.step)
        for _, node in steps
        if isinstance(node.step, Review) and "{{" not in (node.step.title or "")
    ]
    return list(filter(None, dict.fromkeys([*made, *coming])))


def resolve(dialogue: Dialogue, frame: Frame, name: str) -> str | None:
    """The title that a name stands for: the same in any case, or else the only one that holds it."""
    known = titles(dialogue, frame)
    same = [title for title in known if title.casefold() == name.strip().casefold()]
    alike = same or [t for t in known if padded(name).strip() and padded(name) in padded(t)]
    return alike[0] if len(alike) == 1 else None


def last_decision(frame: Frame) -> Reviewing | Asked | None:
    """What an undo takes back: a change to the waiting card, a decision on another, or a wish for later."""
    found: list[tuple[int, Reviewing | Asked]] = [
        (asked.at, asked) for asked in waiting(frame) if asked.title
    ]
    found = [(at, asked) for at, asked in found if isinstance(asked, Asked) and not find(frame, asked.title)]
    found += [(state.decided, state) for state in settled(frame)[:1]]
    if state := frame.review:
        found += [(at, state) for at, _ in state.history[-1:]]
        found += [(state.reopened, state)] if frame.detours and state.outcome else []
    return max(found, key=lambda pair: pair[0])[1] if found else None
