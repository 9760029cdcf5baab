"""A model's plan for the turns that are left. The topics are the model's; the arithmetic is ours."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from cuecard.core.codec import quoted
from cuecard.core.errors import UnreadableError
from cuecard.dialogue.interview.coercion import parsed
from cuecard.dialogue.interview.table import table
from cuecard.language.numbers import read_number

MAX_ITEMS = 100

_FORM = 'An agenda is a list such as [{"title": "Symptoms", "turns": 2}].'


@dataclass(frozen=True)
class Item:
    """One topic of an agenda."""

    title: str
    """What the topic is."""
    turns: int
    """The turns that it has left."""


class Agenda:
    """The topics that an interview has yet to cover, the current one first.

    Args:
        state: An earlier `dump()` to go on from.
    """

    def __init__(self, state: list[dict[str, Any]] | None = None) -> None:
        self.items = [Item(**item) for item in state or ()]

    def update(self, items: object, turns_left: int, mode: str) -> list[str]:
        """Replace the agenda, and return what had to be repaired to fit the budget.

        Raises `UnreadableError` if `items` is not an agenda.

        Args:
            items: A list such as `[{"title": "Symptoms", "turns": 2}]`, its JSON text, or a list of `Item`.
            turns_left: The turns that the budget has left.
            mode: `maximum` to use at most that many, or `exact` to use them all.
        """
        items = parsed(items)
        if not isinstance(items, list | tuple) or (not items and turns_left > 0):
            raise UnreadableError(_FORM)
        if len(items) > MAX_ITEMS:
            raise UnreadableError(f"An agenda has at most {MAX_ITEMS} items.")
        return self._store([_read(item) for item in items], turns_left, mode)

    def fit(self, turns_left: int, mode: str) -> list[str]:
        """Repair the agenda for the turns that are now left, and return what changed.

        Args:
            turns_left: The turns that the budget has left.
            mode: `maximum` to use at most that many, or `exact` to use them all.
        """
        return self._store([(item.title, item.turns) for item in self.items], turns_left, mode)

    def spend(self) -> None:
        """Take one turn from the current item, and drop the item if that was its last."""
        if self.items:
            current, *later = self.items
            self.items = [replace(current, turns=current.turns - 1), *later] if current.turns > 1 else later

    def describe(self) -> str:
        """The items as a numbered list, for a prompt."""
        lines = (
            f"{place}. {quoted(item.title)}: {_turns(item.turns)}" for place, item in enumerate(self.items, 1)
        )
        return "\n".join(lines) or "There is no agenda yet."

    def dump(self) -> list[dict[str, Any]]:
        """The state as JSON data, from which `Agenda(state)` goes on."""
        return [{"title": item.title, "turns": item.turns} for item in self.items]

    def __repr__(self) -> str:
        return f"Agenda({self.dump()})"

    def _repr_html_(self) -> str:
        return table("Agenda", ("topic", "turns"), ((item.title, item.turns) for item in self.items))

    def _store(self, proposal: list[tuple[str, float]], turns_left: int, mode: str) -> list[str]:
        if mode not in ("maximum", "exact"):
            raise UnreadableError(f"The mode is 'maximum' or 'exact', not {mode!r}.")
        given = _repair([turns for _, turns in proposal], max(0, turns_left), mode == "exact")
        self.items = [Item(proposal[at][0], turns) for at, turns in given.items()]
        return [
            f"{title!r} has {_turns(given[at])}, not {asked}." if at in given else f"{title!r} does not fit."
            for at, (title, asked) in enumerate(proposal)
            if given.get(at) != asked
        ]


def _read(item: object) -> tuple[str, float]:
    fields = vars(item) if isinstance(item, Item) else item
    if (
        not isinstance(fields, Mapping)
        or not isinstance(title := fields.get("title"), str)
        or not title.strip()
    ):
        raise UnreadableError(f"Each item needs a title. {_FORM}")
    try:
        turns = read_number(fields.get("turns"))
    except UnreadableError:
        raise UnreadableError(f"Each item needs a number of turns. {_FORM}") from None
    return " ".join(title.split()), int(turns) if turns == int(turns) else float(turns)


def _repair(asked: list[float], left: int, exact: bool) -> dict[int, int]:
    """The turns of each item that is kept, by its place, with the least total change."""
    # When there are too many topics, those given no turn go first, and then the last ones.
    kept = sorted(sorted(range(len(asked)), key=lambda at: at > 0 and asked[at] <= 0)[:left])
    if not kept:
        return {}
    turns = [max(1, round(asked[at])) for at in kept]
    if sum(turns) > left:
        later = _trim(turns[1:], max(left - turns[0], len(turns) - 1))
        turns = [left - sum(later), *later]
    elif exact:
        share, rest = divmod(left - sum(turns), len(turns))
        turns = [each + share + (at >= len(turns) - rest) for at, each in enumerate(turns)]
    return dict(zip(kept, turns, strict=True))


def _trim(turns: list[int], total: int) -> list[int]:
    """Cuts the longest items down until all add up to `total`."""
    trimmed = list(turns)
    for done, at in enumerate(sorted(range(len(turns)), key=turns.__getitem__)):
        trimmed[at] = min(turns[at], total // (len(turns) - done))
        total -= trimmed[at]
    return trimmed


def _turns(count: int) -> str:
    return f"{count} turn{'' if count == 1 else 's'}"
