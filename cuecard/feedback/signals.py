"""What a message says of the reply before it, without the customer rating anything."""

import re
from functools import cache

from cuecard.core.record import Turn
from cuecard.language.facts import padded
from cuecard.language.sentences import CLAUSE_END
from cuecard.language.wording import wordings
from cuecard.stores.feedback import Trigger

_PAUSE = re.compile(f"{CLAUSE_END.pattern}|[:：…]")
_APOSTROPHES = str.maketrans("", "", "'’")
# A repeat may drop some of the first message's words, but one that adds a word asks something else.
_LEAST_REPEATED = 0.6
_FEWEST_WORDS = 2


def signal(previous: Turn, turn: Turn) -> Trigger | None:
    """Why `turn` shows that `previous` did not satisfy the customer, if it does."""
    if not (turn.message and previous.replies) or previous.paused:
        return None
    # "That's not right" to "Is that right?" is only an answer.
    if previous.flow and any(command.startswith("SetSlot(") for command in turn.commands):
        return None
    return complaint(turn.message) or ("asked_again" if _repeats(previous, turn) else None)


def complaint(message: str) -> Trigger | None:
    """The signal that a message's own words give."""
    words = _spaced(message)
    clauses = {_spaced(clause, without="padding") for clause in _PAUSE.split(message)}
    if clauses & _phrases("disputes_alone") or _has(words, "disputes"):
        return "disputed"
    return "asked_again" if _has(words, "insists") else None


def is_at_work(turn: Turn) -> bool:
    """Whether the same words after this turn would be no signal: a second payment is not asked again."""
    return bool(turn.flow) or any(call.write for call in turn.tool_calls)


def _repeats(previous: Turn, turn: Turn) -> bool:
    if is_at_work(previous):
        return False
    if turn.commands == previous.commands and any(c.startswith("StartFlow(") for c in turn.commands):
        return True
    before, now = (set(_spaced(t.message or "", without="padding").split()) for t in (previous, turn))
    return len(now) >= max(_FEWEST_WORDS, _LEAST_REPEATED * len(before)) and now <= before


def _has(words: str, name: str) -> bool:
    return any(
        not words[: found.start() + 1].endswith(tuple(_phrases("doubts")))
        for phrase in _phrases(name)
        if phrase in words
        for found in re.finditer(re.escape(phrase), words)
    )


def _spaced(text: str, without: str | None = None) -> str:
    """`padded`, with no apostrophes and less the phrases of the list `without`."""
    spaced = padded(text.translate(_APOSTROPHES))
    for phrase in sorted(_phrases(without), key=len, reverse=True) if without else ():
        spaced = spaced.replace(phrase, " ")
    return spaced


@cache
def _phrases(name: str) -> frozenset[str]:
    """Of every language, since a customer may complain in another than the assistant's."""
    return frozenset(_spaced(phrase) for words in wordings("feedback") for phrase in words[name])
