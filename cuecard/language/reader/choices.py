"""Which of the offered options some words choose."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from cuecard.core.commands import SetSlot
from cuecard.language.numbers import find_numbers
from cuecard.language.numerals import number_words
from cuecard.language.reader.filling import same
from cuecard.language.reader.forms import spaced
from cuecard.language.reader.lexicon import Extreme
from cuecard.language.reader.mentions import moment_parts
from cuecard.language.reader.message import NEUTRAL, TURNING, Token, has, tokenize
from cuecard.language.reader.parsed import ParsedMessage
from cuecard.language.situation import Option
from cuecard.language.times import find_times

_KINDS = {"time": (date, time), "number": (int, float, Decimal)}
Clue = tuple[Sequence[Token], set[int]]
"""Some words, and the positions of the options that they fit."""


def by_label(parsed: ParsedMessage) -> Option | None:
    """The option whose label is the whole message."""

    def words(tokens: Sequence[Token]) -> list[str]:
        return [token.word for token in tokens if not token.has("stop", "courtesy")]

    said, lexicon = words(parsed.tokens), parsed.source.lexicon
    found = [option for option in parsed.situation.offered if words(tokenize(option.label, lexicon)) == said]
    return found[0] if len(found) == 1 and said else None


def _compared(extreme: Extreme, facts: list[dict[str, Any]]) -> list[str]:
    shared = [key for own in facts[:1] for key in own if all(f.get(key) is not None for f in facts)]
    named = [key for key in shared if extreme.details.intersection(spaced(key).split())]
    typed = [key for key in shared if isinstance(facts[0][key], _KINDS.get(extreme.kind or "", ()))]
    return named or typed[: 1 if extreme.kind == "time" else None]


class OptionMatch:
    """The options that fit every clue in some words, and the words that are left over."""

    def __init__(self, parsed: ParsedMessage, tokens: Sequence[Token]) -> None:
        self._parsed, self._source, self._tokens = parsed, parsed.source, tokens
        self._offered = parsed.situation.offered
        self._facts = [self._facts_of(option) for option in self._offered]
        self._used: set[Token] = set()
        places = list(range(len(self._offered)))
        self.refers = False
        """The words tell some options from the others."""
        for words, having in (*self._times(), *self._numbers(), *self._words()):
            if words and having and self._used.isdisjoint(words):
                self._used.update(words)
                self.refers |= len(having) < len(self._offered) or len(self._offered) == 1
                places = [at for at in places if at in having]
        places = self._by_position(places)
        for token in tokens:
            if token.has("extreme") and token not in self._used:
                places, self.refers = self._extreme(self._source.lexicon.extremes[token.phrase], places), True
        self.left = [token for token in tokens if not self._explains(token)]
        self.options = [] if has(self.left, *TURNING) else [self._offered[at] for at in places]

    def _explains(self, token: Token) -> bool:
        asked, word = self._parsed.asked, self._source.lexicon.singular(token.word)
        is_known = word in self._parsed.form.purpose or bool(asked and word in asked.hints)
        return token in self._used or token.has(*NEUTRAL, "option", "extreme") or is_known

    def _facts_of(self, option: Option) -> dict[str, Any]:
        """Its details, or else the time that its label is."""
        situation = self._parsed.situation
        moments = [] if option.details else find_times(option.label, situation.now, situation.locale)
        values: list[Any] = [c.value for c in option.commands if isinstance(c, SetSlot)]
        values += [reading for moment in moments for reading in moment.readings]
        when = next((value for value in values if isinstance(value, date | time)), None)
        return {**option.details, "when": when} if when else {**option.details}

    def _inside(self, start: int, end: int) -> list[Token]:
        return [token for token in self._tokens if token.start < end and token.end > start]

    def _times(self) -> Iterator[Clue]:
        parts = [[part for value in facts.values() for part in moment_parts(value)] for facts in self._facts]
        for moment in self._source.moments():
            having = {at for at, own in enumerate(parts) if any(part in moment.readings for part in own)}
            yield self._inside(moment.start, moment.end), having
        # Of a start and an end, the first detail is meant.
        clocks = [[part.hour for part in own if isinstance(part, datetime | time)][:1] for own in parts]
        for token in self._tokens:
            if hours := self._source.lexicon.hours.get(token.word):
                yield [token], {at for at, own in enumerate(clocks) if own and own[0] in hours}

    def _numbers(self) -> Iterator[Clue]:
        for number in self._source.numbers:
            # A small bare number is more likely a position than a detail.
            if number.kind != "ordinal" and (number.kind == "money" or number.value > len(self._offered)):
                labels = [find_numbers(o.label, self._parsed.situation.locale) for o in self._offered]
                facts = [
                    [*(n.value for n in label), *f.values()]
                    for label, f in zip(labels, self._facts, strict=True)
                ]
                having = {at for at, own in enumerate(facts) if any(same(number.value, f) for f in own)}
                yield self._inside(number.start, number.end), having

    def _words(self) -> Iterator[Clue]:
        texts = [[o.label, *(v for v in o.details.values() if isinstance(v, str))] for o in self._offered]
        stems = [{token.stem for token in tokenize(" , ".join(own), self._source.lexicon)} for own in texts]
        for token in self._tokens:
            if not (token.carrier or token.word.isdigit() or token.has(*TURNING)):
                yield [token], {at for at, own in enumerate(stems) if token.stem in own}

    def _by_position(self, places: list[int]) -> list[int]:
        free = [token for token in self._tokens if token not in self._used]
        ordinals = number_words("ordinal")
        named = {token: len(places) for token in free if token.has("last")}
        named |= {token: ordinals[token.word] for token in free if token.word in ordinals}
        may_count = not self._is_numeric(places)
        for number in self._source.numbers:
            words = self._inside(number.start, number.end)
            is_bare = all(t in words or t.has("option", "courtesy", "stop") for t in self._tokens)
            is_place = number.kind == "cardinal" and is_bare and may_count
            if self._used.isdisjoint(words) and (number.kind == "ordinal" or is_place):
                named |= dict.fromkeys(words, int(number.value) if number.value % 1 == 0 else 0)
        if not named:
            return places
        self._used.update(named)
        self.refers, wanted = True, set(named.values())
        return [at for place, at in enumerate(places, 1) if wanted == {place}]

    def _is_numeric(self, places: list[int]) -> bool:
        """Asked for a number or an hour, or with one option left, a bare number is the answer itself."""
        asked = self._parsed.asked
        is_typed = bool(asked and asked.type in ("int", "float", "money", "time"))
        return is_typed or len(places) < 2 or any(option.label[:1].isdigit() for option in self._offered)

    def _extreme(self, extreme: Extreme, places: list[int]) -> list[int]:
        """The options at one end of the detail that the word is about."""
        facts = [self._facts[at] for at in places]
        ends = []
        for key in _compared(extreme, facts):
            with suppress(TypeError):
                if not isinstance(facts[0][key], str):
                    end = (min if extreme.least else max)(own[key] for own in facts)
                    ends.append([at for at in places if self._facts[at][key] == end])
        return ends[0] if ends and all(end == ends[0] for end in ends) else []
