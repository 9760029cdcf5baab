"""Finds the stretches of a clause that may be values, before it is known which slot each is for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from functools import cache, cached_property, partial
from itertools import accumulate
from typing import Any

from cuecard.definition.model import Definition
from cuecard.language.facts import Fact
from cuecard.language.names import Name, find_names, is_ordinary
from cuecard.language.numbers import Number, find_numbers
from cuecard.language.reader.forms import FlowForm
from cuecard.language.reader.lexicon import Lexicon
from cuecard.language.reader.message import Token, is_han
from cuecard.language.situation import Situation
from cuecard.language.times import Moment, find_times

TIMES = ("date", "time", "datetime")
TEXTS = ("name", "id")
Span = Number | Moment | Fact


@dataclass(eq=False)
class Mention:
    words: list[Token]
    kind: str
    """`choice`, `number`, `name`, `id`, one of `TIMES`, or `unclear` for a time with no one reading."""
    value: Any = None
    rest: str = ""
    """What its words hold beside it, as the 天 of 五天."""


class MessageText:
    """A message's text, and what the typed readers find in it. Each runs at most once."""

    def __init__(self, text: str, situation: Situation, definition: Definition, lexicon: Lexicon) -> None:
        self.text, self.situation, self.lexicon = text, situation, lexicon
        self._pipeline, self._currency = definition.spacy_pipeline, definition.currency
        self.numbers = cache(partial(find_numbers, text, situation.locale))
        self.moments = cache(partial(find_times, text, situation.now, situation.locale))
        """The times in it, given whether the `future` or the `past` is preferred."""

    def is_foreign(self, number: Number) -> bool:
        """Whether it is an amount in another currency than the assistant's."""
        return bool(number.currency and self._currency) and number.currency != self._currency

    def written(self, tokens: Sequence[Token]) -> str:
        return self.text[tokens[0].start : tokens[-1].end]

    def is_name(self, token: Token) -> bool:
        """Whether a word that nothing else explains is a name, with a capital or without."""
        if token.name or token.has("relation") or any(n.start <= token.start < n.end for n in self._entities):
            return True
        import simplemma

        # The dictionary lacks it, or has it with a capital too, like "Bob".
        word = token.word
        is_word = not token.marks and word.isalpha() and not is_han(word)
        return is_word and not (is_ordinary(word) and simplemma.lemmatize(word.title(), "en").islower())

    @cached_property
    def _entities(self) -> list[Name]:
        return find_names(self.text, self.situation.locale, self._pipeline) if self._pipeline else []

    def mention(self, tokens: Sequence[Token], span: Span, kind: str, value: Any = None) -> list[Mention]:
        """The mention of a span, if it lies among `tokens`."""
        if not (words := [token for token in tokens if token.start < span.end and token.end > span.start]):
            return []
        rest = self.text[words[0].start : span.start] + self.text[span.end : words[-1].end]
        return [Mention(words, kind, value, rest)]


def same(one: Any, other: Any) -> bool:
    """Whether two values mean the same, whatever their case or kind of number."""
    if isinstance(one, int | float | Decimal) and isinstance(other, int | float | Decimal):
        return float(one) == float(other)
    return bool(one == other) or str(one).casefold() == str(other).casefold()


def typed_mentions(source: MessageText, tokens: Sequence[Token], form: FlowForm) -> list[Mention]:
    """Declared values, times and numbers."""
    numbers = [m for number in source.numbers() for m in source.mention(tokens, number, "number", number)]
    found = [*_choices(tokens, form), *_times(source, tokens, form), *numbers]
    return longest(mention for mention in found if not _inside_name(tokens, mention))


def longest(mentions: Iterable[Mention]) -> list[Mention]:
    """The mentions in order. Where two overlap, the longer one stays."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: -len(mention.words)):
        if all({*mention.words}.isdisjoint(other.words) for other in kept):
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.words[0].start)


def _inside_name(tokens: Sequence[Token], mention: Mention) -> bool:
    """Whether it is only part of a name, as "Park" is of "Menlo Park" and 三 of 张三."""
    first, at = mention.words[0], tokens.index(mention.words[0])
    beside = [*tokens[:at][-1:], *tokens[at + len(mention.words) :][:1]]
    is_part = mention.kind == "number" if is_han(first.word) else any(token.name for token in beside)
    return first.name and mention.kind in ("choice", "number") and is_part


def _choices(tokens: Sequence[Token], form: FlowForm) -> Iterator[Mention]:
    joined = {"".join(words): words for blank in form.blanks.values() for words in blank.choices if words}
    longest = max(map(len, joined), default=0)
    for first in range(len(tokens)):
        ahead = [*tokens[first : first + longest]]
        texts = enumerate(accumulate(token.base for token in ahead), 1)
        yield from (Mention(ahead[:size], "choice", joined[text]) for size, text in texts if text in joined)


def _times(source: MessageText, tokens: Sequence[Token], form: FlowForm) -> Iterator[Mention]:
    blanks = [blank for blank in form.blanks.values() if blank.type in TIMES]
    asked = [blank for blank in blanks if blank.name == source.situation.asked]
    for moment in source.moments((asked or blanks)[0].slot.prefer if blanks else "future"):
        match moment.readings:
            case _ if moment.kind == "duration":
                continue
            case [date() | time() as point]:
                found = source.mention(tokens, moment, type(point).__name__, point)
            case _:
                found = source.mention(tokens, moment, "unclear", moment)
        # "Now" and the "day" of "have a nice day" are manners, unless the question is when.
        manners = ("frame", "greeting", "goodbye", "no")
        yield from (m for m in found if asked or not all(word.has(*manners) for word in m.words))
