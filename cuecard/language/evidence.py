"""The one set of things that the assistant has been told, for the slot guard and the feedback check."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, Literal

from pydantic import BaseModel

from cuecard.language.facts import MOMENTS, NUMBERS, TIME, Fact, blank, find_facts, numbers_in, padded, tokens
from cuecard.language.meanings import Meanings
from cuecard.language.names import HAN, find_names, lemma, segment, word_set
from cuecard.language.wording import has_grammar

# A value of at most this many words is a name or a choice, so each of its words must have been said.
SHORT_VALUE = 4
# Longer texts are read once per evidence set and not kept in the process.
_CACHED_LENGTH = 4000
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,29})(?:\.\d{1,30})?", re.ASCII)
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CHINESE = re.compile(f"[{HAN}]")

Origin = Literal["business", "customer", "request", "author"]
"""Whose a piece of evidence is. `request` is what a tool was asked to look up."""


class Evidence:
    """The customer's words, offered options, observations, slots, variables and the author's text.

    Adding costs nothing: values are read when a question first needs them.

    Args:
        now: The present, with its zone, against which words such as "tomorrow" are read.
        locale: The customer's locale, such as `en`, `en_GB` or `zh_CN`.
    """

    def __init__(self, now: datetime, locale: str = "en") -> None:
        self.now, self.locale = now, locale
        self._sources: list[Source] = []

    def add(self, value: object, now: datetime | None = None, *, by: Origin = "business") -> None:
        """Add something that the assistant has been told.

        Args:
            value: A text, or data nested to any depth.
            now: When it was said, if "tomorrow" meant another day then.
            by: Whose it is. The `customer`'s figures, and the amounts in a `request` to a tool, show only
                what was said. The `author`'s text can back a promise.
        """
        self._sources.append(Source(value, now or self.now, self.locale, by))

    def including(self, *values: object, by: Origin = "business") -> Evidence:
        """A copy that also holds `values`. It shares what has been read so far.

        Args:
            values: More texts or data.
            by: Whose they are.
        """
        wider = Evidence(self.now, self.locale)
        wider._sources = list(self._sources)
        for value in values:
            wider.add(value, by=by)
        return wider

    def only(self, *origins: Origin) -> Evidence:
        """A copy that holds only what these have given.

        Args:
            origins: Any of `business`, `customer`, `request` and `author`.
        """
        part = Evidence(self.now, self.locale)
        part._sources = [source for source in self._sources if source.by in origins]
        return part

    @property
    def sources(self) -> Sequence[Source]:
        """What was added, latest first."""
        return self._sources[::-1]

    def supports(self, value: object) -> bool:
        """Whether a value that a model proposed can be traced to the evidence, by its meaning.

        Args:
            value: A text, number or time, or a list or dict of them. None, True and False always pass.
        """
        match value:
            case None | bool():
                return True
            case str():
                return self._supports_text(value)
            case int() | float() | Decimal():
                number = Decimal(str(value))
                return number.is_finite() and self.holds(Fact("cardinal", 0, 0, str(value), (number,)))
            case datetime():
                return self.holds(Fact("datetime", 0, 0, "", (value,)))
            case date():
                return self.holds(Fact("date", 0, 0, "", (value,))) or self._has_day_and_year(value)
            case time():
                return self.holds(Fact("time", 0, 0, "", (value,)))
            case timedelta():
                return self.holds(Fact("duration", 0, 0, "", (value,)))
            case Mapping():
                return all(map(self.supports, value.values()))
            case list() | tuple() | set() | frozenset():
                return all(map(self.supports, value))
        return self._supports_text(str(value))

    def holds(self, fact: Fact) -> bool:
        """Whether the evidence states this fact, in any wording.

        Args:
            fact: An id, name, number or time found in a text.
        """
        if fact.kind == "name":
            return self.says(fact.text)
        if fact.kind == "id":
            return self.spells(fact.text) or (fact.text.isdecimal() and self._means(_as_number(fact)))
        if self._means(fact):
            return True
        # With no grammar, the number of "the 15th" or "8 in the evening" is found bare in a text.
        is_bare = fact.kind == "cardinal" and fact.end > fact.start and not has_grammar(self.locale)
        if is_bare and any(meanings.hold_part(fact.readings[0]) for meanings in self.meanings()):
            return True
        return (
            fact.kind == "cardinal" and len(fact.text) > 6 and fact.text.isdigit() and self.spells(fact.text)
        )

    def says(self, phrase: str) -> bool:
        """Whether these words stand together somewhere, whatever their case and punctuation.

        Args:
            phrase: The words to look for.
        """
        words = padded(phrase)
        return any(words in source.words for source in self._sources)

    def lists(self, phrase: str) -> bool:
        """Whether these words are the whole of one value.

        Args:
            phrase: The words to look for.
        """
        line = f"\n{padded(phrase)}\n"
        return any(line in source.words for source in self._sources)

    def spells(self, code: str) -> bool:
        """Whether the evidence has this code, however either is spaced or punctuated.

        Args:
            code: An id or a phone number, such as `AB-1234`.
        """
        letters = "".join(tokens(code)).replace(".", "")
        found = [source for source in self._sources if letters in source.letters]
        return bool(found) and (
            self.says(code) or any(re.search(f" {'[ .]?'.join(letters)} ", source.words) for source in found)
        )

    def meanings(self) -> Iterator[Meanings]:
        """The numbers and times of each source: typed values first, as texts take longer to read."""
        yield from (source.typed for source in self.sources)
        yield from (source.written for source in self.sources)

    def _means(self, fact: Fact) -> bool:
        if any(meanings.hold(fact) for meanings in self.meanings()):
            return True
        if fact.kind != "datetime":
            return False
        # A day and an hour may come from two messages or two fields, but not from two other moments.
        return any(
            any(m.hold_day(at) for m in self.meanings()) and any(m.hold_hour(at) for m in self.meanings())
            for at in fact.readings
        )

    def _has_day_and_year(self, value: date) -> bool:
        """Whether the day was said with its year beside it, as in "3rd March 91", or given on its own."""
        for source in self._sources:
            for text in source.texts:
                for fact in (
                    _read_cached(text, source.now, self.locale) if len(text) <= _CACHED_LENGTH else ()
                ):
                    days = {(day.month, day.day) for day in fact.readings if fact.kind == "date"}
                    if days != {(value.month, value.day)}:
                        continue
                    beside = tokens(text[fact.end :])[:1] == [f"{value.year % 100:02}"]
                    if beside or self.lists(str(value.year)):
                        return True
        return False

    def _supports_text(self, text: str) -> bool:
        text = text.strip()
        facts = find_facts(text, self.now, self.locale)
        if len(facts) == 1 and facts[0].text == text:
            return self._supports_alone(facts[0])
        if not tokens(text) or self._quotes(text):
            return True
        if len(text) < 60 and any(c.isdigit() for c in text) and not text[0].isdigit() and self.spells(text):
            return True
        if not all(self.holds(fact) or self._quotes_time(fact) for fact in facts if _is_stated(fact)):
            return False
        rest = blank(text, facts)
        words = self._content_words(rest)
        if len(words) <= SHORT_VALUE and not all(map(self._has_word, words)):
            return False
        return not find_names(rest, self.locale, known=lambda name: self._quotes(name.text))

    def _supports_alone(self, fact: Fact) -> bool:
        if fact.kind in NUMBERS and fact.text.isdigit() and fact.text.startswith("0"):
            return self.spells(fact.text)
        return self.holds(fact) or self._quotes_time(fact)

    def _quotes_time(self, fact: Fact) -> bool:
        return fact.kind in MOMENTS and self.says(fact.text)

    def _quotes(self, phrase: str) -> bool:
        """`says`, but not part of a longer Chinese personal name: 张三丰 does not say 张三."""
        if not self.says(phrase):
            return False
        if not _CHINESE.search(phrase) or len(phrase) > SHORT_VALUE:
            return True
        texts = [text for source in self._sources for text in source.texts if phrase in text]
        return not texts or any(_stands_alone(phrase, text) for text in texts)

    def _content_words(self, text: str) -> list[str]:
        words = [text[a:b] for a, b, _ in segment(text)] if _CHINESE.search(text) else tokens(text)
        filler = word_set("en", "filler") | word_set("zh", "filler")
        return [word for word in words if tokens(word) and word not in filler]

    def _has_word(self, word: str) -> bool:
        return self._quotes(word) or any(lemma(word) in source.lemmas for source in self._sources)


class Source:
    """One added value, with the indexes that questions about it have needed so far."""

    def __init__(self, value: object, now: datetime, locale: str, by: Origin) -> None:
        self._value, self.now, self._locale, self.by = value, now, locale, by

    @cached_property
    def _parts(self) -> tuple[dict[str, None], Meanings, set[str], list[Sequence[Any]]]:
        texts: dict[str, None] = {}
        typed = Meanings(self.now)
        keys: set[str] = set()
        lists: list[Sequence[Any]] = []
        seen: dict[int, object] = {}
        pending: list[Any] = [self._value]
        while pending:
            match value := pending.pop():
                case None | bool():
                    pass
                case str():
                    texts[value] = None
                    if _PLAIN_NUMBER.fullmatch(value):
                        typed.add(Decimal(value))
                case int() | float() | Decimal():
                    typed.add(Decimal(str(value)))
                    texts[str(value)] = None
                case date() | time() | timedelta():
                    typed.add(value)
                case BaseModel():
                    pending.append(value.model_dump())
                case _ if id(value) in seen:
                    pass
                case Mapping():
                    seen[id(value)] = value
                    keys.update(map(str, value))
                    pending.extend(value.values())
                case list() | tuple() | set() | frozenset():
                    seen[id(value)] = value
                    lists.append(list(value))
                    pending.extend(value)
                case _:
                    texts[str(value)] = None
        return texts, typed, keys, lists

    @property
    def texts(self) -> Mapping[str, None]:
        """Each distinct string."""
        return self._parts[0]

    @property
    def typed(self) -> Meanings:
        """The numbers and times that needed no reading."""
        return self._parts[1]

    @property
    def keys(self) -> set[str]:
        """The names of the fields."""
        return self._parts[2]

    @property
    def lists(self) -> list[Sequence[Any]]:
        """Each list, at any depth."""
        return self._parts[3]

    @cached_property
    def written(self) -> Meanings:
        """The numbers and times inside strings."""
        meanings = Meanings(self.now)
        for text in (*self.texts, *self.keys):
            if not _PLAIN_NUMBER.fullmatch(text):
                read = _read_cached if len(text) <= _CACHED_LENGTH else _read
                for fact in read(text, self.now, self._locale):
                    meanings.add_fact(fact)
        return meanings

    @cached_property
    def words(self) -> str:
        """One line for each string or key, with a space on both sides of every word."""
        lines = map(padded, (*self.texts, *self.keys))
        return "\n" + "\n".join(lines) + "\n"

    @cached_property
    def letters(self) -> str:
        """`words` without spaces and points."""
        return self.words.replace(" ", "").replace(".", "")

    @cached_property
    def lemmas(self) -> frozenset[str]:
        """The dictionary form of each word."""
        return frozenset(map(lemma, set(self.words.split())))

    @cached_property
    def key_words(self) -> frozenset[str]:
        """The words of the fields' names."""
        return frozenset(word for key in self.keys for word in key_words(key))


def key_words(key: str) -> list[str]:
    """The words of a field's name, in snake case or camel case."""
    return tokens(_CAMEL.sub(" ", key))


def _read(text: str, now: datetime, locale: str) -> tuple[Fact, ...]:
    facts = find_facts(text, now, locale)
    inner: list[Fact] = []
    for fact in facts:
        if fact.kind == "id":
            inner += [_as_number(fact)] if fact.text.isdecimal() else []
        elif fact.kind in MOMENTS and ":" not in fact.text:
            # "3 nights" and "at 6" also say a number; the parts of "2019-03-01" do not.
            numbers = numbers_in(fact.text, locale)
            spans = fact.kind == "duration" or (fact.kind == "range" and len(numbers) == 2)
            alone = (
                len(numbers) == 1 and "-" not in fact.text and (fact.kind != "time" or len(fact.readings) > 1)
            )
            inner += [replace(number, unit=TIME) for number in numbers] if spans or alone else []
    return (*facts, *inner, *_rough_numbers(text))


def _rough_numbers(text: str) -> Iterator[Fact]:
    """Chinese says "four or five" by putting the two digits side by side: 四五."""
    for at, (low, high) in enumerate(pairwise(text)) if _CHINESE.search(text) else ():
        values = [unicodedata.numeric(letter, -1) for letter in (low, high) if _CHINESE.match(letter)]
        if len(values) == 2 and 0 < values[0] == values[1] - 1 < 9:
            yield from (Fact("cardinal", at, at + 2, low + high, (Decimal(int(v)),)) for v in values)


_read_cached = lru_cache(maxsize=2048)(_read)


def _as_number(fact: Fact) -> Fact:
    return Fact("cardinal", fact.start, fact.end, fact.text, (Decimal(fact.text),))


def _is_stated(fact: Fact) -> bool:
    """False for the "one" of "the blue one" and the "first" of "at first", which a retelling may add."""
    return not (fact.kind in ("cardinal", "ordinal") and fact.text.isalpha() and fact.readings[0] == 1)


def _stands_alone(phrase: str, text: str) -> bool:
    for match in re.finditer(re.escape(phrase), text):
        offset = max(0, match.start() - 10)
        start, end = match.start() - offset, match.end() - offset
        words = segment(text[offset : match.end() + 10])
        if not any(tag.startswith("nr") and a <= start and end < b for a, b, tag in words):
            return True
    return False
