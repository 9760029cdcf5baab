"""Whether a match is only a part of a longer time, as "today" is of "3 business days from today".

The grammar cannot list every way to name a time. What it can see is that a time goes on beyond a match.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

from cuecard.language.grams import has_unspaced
from cuecard.language.names import segment
from cuecard.language.times.grammar import Matches
from cuecard.language.times.readings import Kind
from cuecard.language.times.tokens import Fields, Token, numerals
from cuecard.language.wording import wordings

_MOST_LINKS = 3
_LONGEST_PLACE = 3
_REACH = 6
"""In tokens: how far a period bears on a day that follows it."""
_DAYS = ("date", "datetime")
_CLOCKS = ("time", "datetime")


@dataclass(frozen=True)
class Span:
    """A match in running text, by its tokens."""

    start: int
    end: int
    symbol: str
    kind: Kind
    parses: list[Fields]


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(word for table in wordings("times") for word in table["fragments"][name].split())


class Surroundings:
    """One text's tokens and matches. `ends_phrase` says whether a number before a token counts nothing."""

    def __init__(
        self, tokens: list[Token], chart: list[Matches], spans: list[Span], ends_phrase: Callable[[int], bool]
    ) -> None:
        self._tokens, self._chart, self._ends_phrase = tokens, chart, ends_phrase
        self._has_clock = any(span.kind in _CLOCKS and "now" not in span.parses[0] for span in spans)
        self._owners = {at: span for span in spans for at in range(span.start, span.end)}

    def continue_beyond(self, span: Span) -> bool:
        """Whether words beside a point in time may change which one it is."""
        if span.kind not in (*_DAYS, *_CLOCKS):
            return False
        beside = (*self._neighbours(span.start - 1, -1), *self._neighbours(span.end, 1))
        return (
            any(self._qualifies(span, at, links) for at, links in beside)
            or self._is_counted_from(span)
            or self._is_bounded(span)
            or self._has_stray_number(span)
            or self._is_in_unknown_zone(span)
            or self._leans_on_another(span)
        )

    def _word(self, at: int) -> str:
        return self._tokens[at][0] if 0 <= at < len(self._tokens) else ""

    def _neighbours(self, at: int, step: int) -> Iterator[tuple[int, set[str]]]:
        """The first token on one side that is no mere link, with the links before it."""
        links: set[str] = set()
        for _ in range(_MOST_LINKS + 1):
            if at in self._owners or self._word(at) not in _words("links"):
                if self._word(at):
                    yield at, links
                return
            links.add(self._word(at))
            at += step

    def _is_calendar_word(self, at: int) -> bool:
        return self._word(at) in _words("units") or (at >= 0 and "UNIT" in self._chart[at])

    def _qualifies(self, span: Span, at: int, links: set[str]) -> bool:
        """Whether the neighbour is a period, a stretch, a unit, or a second point of the same sort."""
        other, is_listed = self._owners.get(at), not links.isdisjoint(_words("pauses"))
        if other is None:
            is_month = "MONTH" in self._chart[at] and "-" in links
            is_unit = self._is_calendar_word(at) and not is_listed
            return span.kind in _DAYS and not _is_fixed(span) and (is_month or is_unit)
        if other.symbol == "PERIOD":
            return span.kind in _DAYS and not _is_fixed(span)
        if other.symbol == "DURATION":
            # "2 hours on Friday" is a length on a day, and "a week on Friday" another day.
            in_hours = all(unit in ("hours", "minutes", "seconds") for unit, _ in other.parses[0]["span"])
            return not is_listed and (span.kind in _CLOCKS if in_hours else span.kind in _DAYS or not links)
        return not is_listed and any(span.kind in sort and other.kind in sort for sort in (_DAYS, _CLOCKS))

    def _is_counted_from(self, span: Span) -> bool:
        """As in "business days from today" and "the night before Friday"."""
        at = span.start - 2
        if self._word(span.start - 1) not in _words("directions") or at < 0:
            return False
        if other := self._owners.get(at):
            return other.symbol == "DURATION"
        return self._is_calendar_word(at) or "PART" in self._chart[at]

    def _is_bounded(self, span: Span) -> bool:
        """As in "less than 2 weeks from today", "the eve of Easter" and 下下下周五."""
        before, first = self._word(span.start - 1), self._word(span.start)
        if _words("bounds") & {before, f"{self._word(span.start - 2)}_{before}"} and "span" in span.parses[0]:
            return True
        if before == "of":
            return self._word(span.start - 2) in _words("edges")
        is_ranked = span.start > 0 and "NTH" in self._chart[span.start - 1] and "nth" in span.parses[0]
        return is_ranked or (before == first and first in _words("repeats"))

    def _has_stray_number(self, span: Span) -> bool:
        """A number that follows and counts nothing else, as the year of "3rd March 91" does."""
        at = span.end + (self._word(span.end) in _words("before_numbers"))
        end = at
        while end not in self._owners and self._is_number(end):
            end += 1
        is_day = self._word(end) in _words("days")
        return end > at and (
            self._ends_phrase(end) or self._is_calendar_word(end) or (is_day and at > span.end)
        )

    def _is_in_unknown_zone(self, span: Span) -> bool:
        """As in "3pm Tokyo time" and 东京时间下午3点."""
        if span.kind not in _CLOCKS or "zone" in span.parses[0]:
            return False
        after = [*takewhile(str.isalpha, (self._word(span.end + step) for step in range(_LONGEST_PLACE + 1)))]
        place = [*takewhile(lambda word: word not in _words("zone_after"), after)]
        is_named = 0 < len(place) < len(after) and _words("no_place").isdisjoint(place)
        is_led = span.start > 2 and self._word(span.start - 2) + self._word(span.start - 1) in _words(
            "zone_before"
        )
        return is_named or (is_led and self._follows_place(span.start - 2))

    def _follows_place(self, at: int) -> bool:
        text = self._tokens[at].string[: self._tokens[at].start()][-_LONGEST_PLACE * 3 :]
        return segment(text)[-1][2].startswith(("ns", "nr", "nz", "s"))

    def _leans_on_another(self, span: Span) -> bool:
        """The "Friday" of "next week, say Friday" is a day of that week. A "now" yields to any other time."""
        if span.parses[0].keys() == {"now"}:
            return self._has_clock
        near = (self._owners.get(at) for at in range(span.start - _REACH, span.start))
        is_bare = span.parses[0].keys() <= {"weekday", "day", "weak"}
        return is_bare and any(other and other.symbol == "PERIOD" for other in near)

    def _is_number(self, at: int) -> bool:
        word = self._word(at)
        return word[:1].isdigit() or (has_unspaced(word) and word in numerals() and self._is_numeral(at))

    def _is_numeral(self, at: int) -> bool:
        """Whether a Chinese numeral is a figure here, and not the start of a word such as 一起."""
        after_link = self._word(at - 1) in _words("before_numbers") and self._word(at - 1).isalpha()
        return after_link or self._word(at - 1) in numerals() or not self._word(at + 1).isalpha()


def _is_fixed(span: Span) -> bool:
    """Whether it has its own year, so that no period beside it can move it."""
    fields = span.parses[0]
    return bool(fields.keys() & {"year", "century", "stamp"}) or len(fields.get("numeric", ())) == 3
