"""Finds the stretches of a clause that may be values, before it is known which slot each is for."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, time
from functools import cache, cached_property, partial
from typing import Any

from cuecard.core.errors import UnreadableError
from cuecard.definition.model import Definition
from cuecard.language.names import find_names, is_ordinary
from cuecard.language.numbers import Number, find_numbers
from cuecard.language.reader.forms import FlowForm
from cuecard.language.reader.lexicon import Lexicon
from cuecard.language.reader.message import Token, is_han
from cuecard.language.situation import Situation
from cuecard.language.times import Moment, find_times, read_time

TIMES = ("date", "time", "datetime")


@dataclass(eq=False)
class Mention:
    """Tokens `first` up to `end`. An unclear one is a time that has several readings, or none."""

    first: int
    end: int
    kind: str
    """`choice`, `number`, `date`, `time`, `datetime`, `unclear` or `text`."""
    value: Any
    rest: str = ""
    """What its tokens hold beside it, as the 天 of 五天."""


class MessageText:
    """A message's text, and what the typed readers find in it. Each runs at most once."""

    def __init__(self, text: str, situation: Situation, definition: Definition, lexicon: Lexicon) -> None:
        self.text, self.situation, self.lexicon = text, situation, lexicon
        self._pipeline, self._currency = definition.spacy_pipeline, definition.currency
        self.moments = cache(partial(find_times, text, situation.now, situation.locale))
        """The times in it, given whether the `future` or the `past` is preferred."""

    @cached_property
    def numbers(self) -> list[Number]:
        return find_numbers(self.text, self.situation.locale)

    @cached_property
    def whole_past_date(self) -> list[Moment]:
        """The message as one past date. In a sentence, the 85 of "3 March 85" might be any number."""
        text, now, locale = self.text.rstrip(" .!"), self.situation.now, self.situation.locale
        if find_times(text, now, locale, fragments=True):
            with suppress(UnreadableError):
                return [Moment(0, len(text), text, "date", (read_time(text, "date", now, locale, "past"),))]
        return []

    def is_foreign(self, number: Number) -> bool:
        """Whether it is an amount in another currency than the assistant's."""
        return bool(number.currency and self._currency) and number.currency != self._currency

    def written(self, tokens: Sequence[Token]) -> str:
        return self.text[tokens[0].start : tokens[-1].end]

    def is_name(self, token: Token) -> bool:
        """Whether a word that nothing else explains is a name, with a capital or without."""
        if token.name or token.has("relation") or any(a <= token.start < b for a, b in self._entities):
            return True
        import simplemma

        # The dictionary lacks it, or has it with a capital too, like "Bob".
        word = token.word
        is_word = not token.marks and word.isalpha() and not is_han(word)
        return is_word and not (is_ordinary(word) and simplemma.lemmatize(word.title(), "en").islower())

    @cached_property
    def _entities(self) -> list[tuple[int, int]]:
        names = find_names(self.text, self.situation.locale, self._pipeline) if self._pipeline else []
        return [(name.start, name.end) for name in names]

    def within(self, tokens: Sequence[Token], span: Number | Moment) -> list[Token]:
        return [token for token in tokens if token.start < span.end and token.end > span.start]

    def mention(self, tokens: Sequence[Token], span: Number | Moment, kind: str, value: Any) -> list[Mention]:
        """The mention of a span, if it lies among `tokens`."""
        if not (inside := self.within(tokens, span)):
            return []
        rest = self.text[inside[0].start : span.start] + self.text[span.end : inside[-1].end]
        return [Mention(first := tokens.index(inside[0]), first + len(inside), kind, value, rest)]


def typed_mentions(source: MessageText, tokens: Sequence[Token], form: FlowForm) -> list[Mention]:
    """Declared values, times and numbers. Where two overlap, the longer one stays."""
    numbers = [m for number in source.numbers for m in source.mention(tokens, number, "number", number)]
    found = [*_choices(source, tokens, form), *_times(source, tokens, form), *numbers]
    kept: list[Mention] = []
    for mention in sorted(found, key=lambda mention: mention.first - mention.end):
        is_free = all(mention.end <= other.first or other.end <= mention.first for other in kept)
        if is_free and not _inside_name(tokens, mention):
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.first)


def _inside_name(tokens: Sequence[Token], mention: Mention) -> bool:
    """Whether it is only part of a name, as "Park" is of "Menlo Park" and 三 of 张三."""
    if not tokens[mention.first].name or mention.kind not in ("choice", "number"):
        return False
    if is_han(tokens[mention.first].word):
        return mention.kind == "number"
    return any(tokens[at].name for at in (mention.first - 1, mention.end) if 0 <= at < len(tokens))


def _choices(source: MessageText, tokens: Sequence[Token], form: FlowForm) -> Iterator[Mention]:
    joined = {"".join(words): words for blank in form.blanks.values() for words in blank.choices if words}
    longest = max(map(len, joined), default=0)
    for first in range(len(tokens)):
        text = ""
        for end in range(first, len(tokens)):
            if len(text := text + tokens[end].base) > longest:
                break
            if text in joined:
                yield Mention(first, end + 1, "choice", joined[text])


def _times(source: MessageText, tokens: Sequence[Token], form: FlowForm) -> Iterator[Mention]:
    blanks = [blank for blank in form.blanks.values() if blank.type in TIMES]
    asked = [blank for blank in blanks if blank.name == source.situation.asked]
    prefer = (asked or blanks)[0].slot.prefer if blanks else "future"
    moments = source.moments(prefer)
    # Where a flow also takes an hour, the 10 of "3 March 10" may be that hour.
    if not moments and asked and prefer == "past" and all(blank.type == "date" for blank in blanks):
        moments = source.whole_past_date
    for moment in moments:
        match moment.readings:
            case _ if moment.kind == "duration":
                continue
            case [date() | time() as point]:
                found = source.mention(tokens, moment, type(point).__name__, point)
            case _:
                found = source.mention(tokens, moment, "unclear", moment)
        # "Now" and the "day" of "have a nice day" are manners, unless the question is when.
        manners = ("frame", "greeting", "goodbye", "no")
        yield from (m for m in found if asked or not all(t.has(*manners) for t in tokens[m.first : m.end]))
