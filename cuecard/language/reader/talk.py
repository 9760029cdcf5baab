"""Plain acts: clauses that are nothing but yes, no, thanks, stop, and their like."""

from collections.abc import Iterator, Sequence, Set
from itertools import takewhile
from typing import Literal

from cuecard.core.commands import CancelFlow, Command, HumanHandoff, RepeatLastBotMessages, SkipQuestion
from cuecard.language.reader.lexicon import Lexicon
from cuecard.language.reader.message import Token, asks, clauses_of, has

SmallTalk = Literal["greeting", "thanks", "goodbye", "yes", "no", "ok"]
Clause = tuple[list[Token], set[str] | None]

ORDERS: dict[str, Command] = {
    "handoff": HumanHandoff(),
    "cancel": CancelFlow(),
    "skip": SkipQuestion(),
    "repeat": RepeatLastBotMessages(),
}
"""Acts that ask for something, the weightiest first."""
AGREEING = frozenset({"yes", "ok", "enough"})


def sorted_clauses(
    tokens: Sequence[Token], lexicon: Lexicon, nouns: Set[str] = frozenset()
) -> Iterator[Clause]:
    """Each clause with its acts, or with None if it says more. It may praise `nouns`."""
    echo = ("small", "parting") if has(tokens[:1], "thanks") else ("small",) * has(tokens[:1], "yes")
    for clause in clauses_of(tokens):
        acts, head = _acts_of(clause, lexicon, nouns), [*takewhile(lambda t: t.has("opener"), clause)]
        rest = clause[len(head) :]
        # "No make it six" opens with a no, comma or not, while "no onions" does not.
        if acts is None and head and rest and (not head[-1].has("no") or rest[0].has("change", "frame")):
            yield from ((part, _acts_of(part, lexicon, nouns)) for part in (head, rest))
        else:
            is_echo = echo and all(token.has(*echo, "courtesy", "stop") for token in clause)
            yield clause, set() if acts is None and is_echo and not asks(clause) else acts  # "Yes, I do."


def _acts_of(clause: Sequence[Token], lexicon: Lexicon, nouns: Set[str]) -> set[str] | None:
    acts = {mark for token in clause for mark in token.marks & lexicon.acts}
    if asks(clause) and not acts & {"handoff", "repeat", "greeting", "skip"}:
        return None
    hesitates = {"doubt"} if has(clause, "doubt") and "goodbye" not in acts else set()
    if all(token.has("courtesy", "doubt", "stop", "joiner") for token in clause):
        return acts | hesitates
    beside = ["parting"] * bool(acts & {"thanks", "goodbye"}) + ["reaching"] * ("handoff" in acts)
    said = takewhile(lambda token: not token.has("thanks_for"), clause)
    praised = nouns if acts == {"ok"} and clause[0].has("small") else ()
    is_plain = all(token.carrier or token.has(*acts, *beside) or token.base in praised for token in said)
    # "Cancel them all" is about things, and "I want a good one" praises nothing.
    if acts and is_plain and not ("cancel" in acts and has(clause, "all")):
        wishes = has(clause, "request", "change") or (has(clause, "determiner") and has(clause[:1], "wish"))
        return None if wishes and acts <= {"ok", "yes"} else acts | hesitates
    # A bare "I don't" or "please do not".
    is_bare = all(t.has("negator", "refusal", "small", "frame", "courtesy", "stop", *acts) for t in clause)
    if is_bare and has(clause, "negator", "refusal") and acts <= {"no", "thanks", "goodbye"}:
        return acts | {"refusal" if has(clause, "refusal") else "no"}
    return None


def small_talk(acts: Set[str]) -> SmallTalk | None:
    """The one kind of small talk that some acts add up to."""
    if acts & ORDERS.keys():
        return None
    if acts & {"goodbye", "enough"}:
        return "goodbye"
    if acts & {"no", "refusal"}:
        return "no"
    kinds: tuple[SmallTalk, ...] = ("thanks", "greeting", "yes", "ok")
    return next((kind for kind in kinds if kind in acts), "ok" if "doubt" in acts else None)
