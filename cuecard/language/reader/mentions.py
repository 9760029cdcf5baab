"""Finds the stretches of a clause that may be values, before it is known which slot each is for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal

from cuecard.definition.model import Definition
from cuecard.language.names import find_names, word_set
from cuecard.language.numbers import Number, find_numbers
from cuecard.language.reader.forms import FlowForm
from cuecard.language.reader.lexicon import Lexicon
from cuecard.language.reader.message import Token, is_proper
from cuecard.language.situation import Situation
from cuecard.language.times import Moment, find_times

Kind = Literal["choice", "number", "date", "time", "datetime", "unclear", "text"]


@dataclass(eq=False)
class Mention:
    """Tokens `first` up to `end`. An unclear one is a time that has several readings, or none."""

    first: int
    end: int
    kind: Kind
    value: Any
    side: str = ""
    """For one end of a range, `start` or `end`."""

    @property
    def places(self) -> range:
        return range(self.first, self.end)


class MessageText:
    """A message's text, and what the typed readers find in it. Each runs at most once."""

    def __init__(self, text: str, situation: Situation, definition: Definition, lexicon: Lexicon) -> None:
        self.text, self.situation, self.lexicon = text, situation, lexicon
        self._pipeline, self._currency = definition.spacy_pipeline, definition.currency
        self._moments: dict[str, list[Moment]] = {}

    @cached_property
    def numbers(self) -> list[Number]:
        return find_numbers(self.text, self.situation.locale)

    def moments(self, prefer: Literal["future", "past"] = "future") -> list[Moment]:
        if prefer not in self._moments:
            self._moments[prefer] = find_times(self.text, self.situation.now, self.situation.locale, prefer)
        return self._moments[prefer]

    def is_foreign(self, number: Number) -> bool:
        """Whether it is an amount in another currency than the assistant's."""
        return bool(number.currency and self._currency) and number.currency != self._currency

    def written(self, tokens: Sequence[Token]) -> str:
        return self.text[tokens[0].start : tokens[-1].end]

    def is_name(self, token: Token) -> bool:
        """Whether a word that nothing else explains is a name, with a capital or without."""
        if token.name or token.has("relation") or any(a <= token.start < b for a, b in self._entities):
            return True
        word = token.word
        return not token.marks and word.isalpha() and word.lower() != word.upper() and is_proper(word)

    @cached_property
    def _entities(self) -> list[tuple[int, int]]:
        names = find_names(self.text, self.situation.locale, self._pipeline) if self._pipeline else []
        return [(name.start, name.end) for name in names]


def typed_mentions(source: MessageText, tokens: Sequence[Token], form: FlowForm) -> list[Mention]:
    """Declared values, times and numbers. Where two overlap, the longer one stays."""
    found = [*_choices(source, tokens, form), *_times(source, tokens, form), *_numbers(source, tokens, form)]
    timed = {at for mention in found if mention.kind not in ("choice", "number") for at in mention.places}
    kept: list[Mention] = []
    taken: set[int] = set()
    for mention in sorted(found, key=lambda mention: mention.first - mention.end):
        halves = kept and mention.side and kept[-1].side and kept[-1].places == mention.places
        if halves or (taken.isdisjoint(mention.places) and not _inside_name(tokens, mention, form, timed)):
            kept.append(mention)
            taken.update(mention.places)
    return sorted(kept, key=lambda mention: mention.first)


def _inside_name(tokens: Sequence[Token], mention: Mention, form: FlowForm, timed: set[int]) -> bool:
    """Whether it is only part of a name, as "Park" is of "Menlo Park" and 三 of 张三."""
    if mention.kind == "number" and tokens[mention.first].word.isdigit() and mention.value.kind == "cardinal":
        after = [t for t in tokens[mention.end : mention.end + 2] if not t.word[0].isdigit()][:1]
        street = any(token.name and token.word.isascii() for token in after)
        return street and any("place" in blank.roles for blank in form.blanks.values())
    if not tokens[mention.first].name or mention.kind not in ("choice", "number"):
        return False
    if not tokens[mention.first].word.isascii():
        return mention.kind == "number"
    beside = [
        tokens[at] for at in (mention.first - 1, mention.end) if 0 <= at < len(tokens) and at not in timed
    ]
    return any(token.name and token.stem not in form.stems for token in beside)


def _places(tokens: Sequence[Token], start: int, end: int) -> tuple[int, int] | None:
    inside = [at for at, token in enumerate(tokens) if token.start < end and token.end > start]
    return (inside[0], inside[-1] + 1) if inside else None


def _choices(source: MessageText, tokens: Sequence[Token], form: FlowForm) -> Iterator[Mention]:
    spellings = {stems for blank in form.blanks.values() for stems in blank.choices}
    joined = {"".join(stems): stems for stems in spellings if stems and not stems[0][0].isdigit()}
    joined |= {"".join(stems): stems for stems in spellings if len(stems) > 1}
    longest = max(map(len, joined), default=0)
    for first, token in enumerate(tokens):
        text = ""
        for end in range(first, len(tokens)):
            if len(text := text + source.lexicon.singular(tokens[end].word)) > longest:
                break
            if text in joined:
                yield Mention(first, end + 1, "choice", joined[text])
        if not token.word.isascii():
            inner = (stems for text, stems in joined.items() if len(text) > 1 and text in token.word)
            yield from (Mention(first, first + 1, "choice", stems) for stems in inner)


def _times(source: MessageText, tokens: Sequence[Token], form: FlowForm) -> Iterator[Mention]:
    blanks = [blank for blank in form.blanks.values() if blank.type in ("date", "time", "datetime")]
    asked = [blank for blank in blanks if blank.name == source.situation.asked]
    for moment in source.moments((asked or blanks)[0].slot.prefer if blanks else "future"):
        places = _places(tokens, moment.start, moment.end)
        if not places or moment.kind == "duration":
            continue
        inside = tokens[places[0] : places[1]]
        # "Now" and the "day" of "have a nice day" are manners, unless the question is when.
        if not asked and all(token.carrier or token.has("greeting", "goodbye", "no") for token in inside):
            continue
        match moment.readings:
            case [(start, end)] if len(blanks) > 1:
                yield Mention(*places, _kind(start), start, "start")
                yield Mention(*places, _kind(end), end, "end")
            case [date() | time() as point]:
                yield Mention(*places, _kind(point), point)
            case _:
                yield Mention(*places, "unclear", moment)


def _kind(point: date | time) -> Kind:
    return "datetime" if isinstance(point, datetime) else "date" if isinstance(point, date) else "time"


def _numbers(source: MessageText, tokens: Sequence[Token], form: FlowForm) -> Iterator[Mention]:
    def after_number(at: int) -> bool:
        return any(number.end == tokens[at].end for number in source.numbers)

    for number in source.numbers:
        places = _places(tokens, number.start, number.end)
        # The 10 of "5 out of 10" is only the scale.
        if places and not (
            places[0] > 2 and tokens[places[0] - 1].has("scale") and after_number(places[0] - 3)
        ):
            yield Mention(*places, "number", number)
    if alone := [at for at, token in enumerate(tokens) if token.has("alone")]:
        start, end = tokens[alone[0]].start, tokens[alone[-1]].end
        if any("count" in blank.roles for blank in form.blanks.values()):
            yield Mention(
                alone[0], alone[-1] + 1, "number", Number(start, end, source.text[start:end], Decimal(1))
            )


def text_mentions(
    source: MessageText, tokens: Sequence[Token], free: set[int], *, lists: bool
) -> list[Mention]:
    """Runs of the `free` words. A name may hold small words, and ends where its capitals do."""
    mentions: list[Mention] = []
    for at in sorted(free):
        last = mentions[-1] if mentions else None
        named = last and last.first and tokens[last.first - 1].has("naming") and last.end == at
        if last and (named or _joins(tokens[last.end - 1], tokens[last.end : at], tokens[at], lists)):
            last.end = at + 1
        else:
            mentions.append(Mention(at, at + 1, "text", None))
    for mention in mentions:
        after = tokens[mention.end : mention.end + 2]
        if after and is_possessive(tokens[mention.end - 1], after[0]) and all(t.carrier for t in after):
            mention.end += 1
        mention.value = source.written(tokens[mention.first : mention.end])
    return mentions


def with_capitals(source: MessageText, tokens: Sequence[Token], mention: Mention) -> str:
    """Widen a title over the small words that have capitals too, as in "The Way Back"."""
    while mention.end < len(tokens) and _small_capital(tokens[mention.end]):
        mention.end += 1
    alone = all(token.has("stop", "please") for token in tokens[mention.end :]) and tokens[mention.first].name
    while mention.first:
        before = tokens[mention.first - 1]
        article = alone and before.has("determiner") and source.text[before.start].isupper()
        if not (_small_capital(before) or article):
            break
        mention.first -= 1
    return source.written(tokens[mention.first : mention.end])


def _small_capital(token: Token) -> bool:
    return token.capital and token.carrier


def is_possessive(owner: Token, token: Token) -> bool:
    return token.word == "is" and token.start == owner.end and not owner.carrier


def _joins(before: Token, between: Sequence[Token], token: Token, lists: bool) -> bool:
    if not between:
        if not token.word.isascii():
            return token.word not in word_set("zh", "trailing")
        return before.name == token.name or before.word[0].isdigit() or token.word[0].isdigit()
    if len(between) == 1 and is_possessive(before, between[0]) and token.has("relation"):
        return True
    if not (before.name and token.name):
        return False
    if len(between) == 1 and between[0].word in (",", "and"):
        return not lists
    return all(word.has("link") or word.capital or is_possessive(before, word) for word in between)
