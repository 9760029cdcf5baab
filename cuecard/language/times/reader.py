"""Finds the times in a text, and reads a whole value as one point in time."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache, partial
from typing import Literal, overload

from cuecard.core.errors import UnreadableError
from cuecard.language.grams import has_unspaced
from cuecard.language.numerals import MAX_VALUE_LENGTH, fold, number_words
from cuecard.language.times.days import DAY_FIELDS, Prefer, Vantage, nearest, shift
from cuecard.language.times.fallback import by_dateparser
from cuecard.language.times.fragments import Span, Surroundings
from cuecard.language.times.grammar import Matches, parse
from cuecard.language.times.localized import times_in, whole_in_english
from cuecard.language.times.readings import Kind, Point, Reading, distinct, kind_of, localize, readings
from cuecard.language.times.tokens import Fields, Token, numerals, tokenize
from cuecard.language.wording import has_grammar, wording

# Seconds from 1973 to 2100. Other numbers are more likely to be ids or amounts.
EPOCH_SECONDS = (10**8, 4_102_444_800)

# Of two matches with the same span, the earlier symbol wins.
_IN_TEXT = ("IGNORE", "RANGE", "POINT", "PERIOD", "DURATION")
JUST_PAST = timedelta(days=31)
# Figures, or English words too long to be another language's, as "mar", "am" and "sat" are.
_NO_OTHER_WORD = re.compile(r"[\d\W]*\d[\dtz\W]*(?: ?[ap]\.?m\.?)?|[ -~]*[a-z]{5}[ -~]*")
_EXAMPLES = {"date": "2024-03-15", "time": "15:30", "datetime": "2024-03-15 15:30"}


@dataclass(frozen=True)
class Moment:
    """A time in a text. It has no readings if it is impossible, and several if it is ambiguous."""

    start: int
    """Where it starts in the text."""
    end: int
    """Where it ends in the text."""
    text: str
    """The words as written."""
    kind: Kind
    """`date`, `time`, `datetime`, `duration` or `range`."""
    readings: tuple[Reading, ...]
    """Each value that the words can mean. A range is a pair of its start and its end."""


def find_times(
    text: str, now: datetime, locale: str = "en", prefer: Prefer = None, *, fragments: bool = False
) -> list[Moment]:
    """The dates, times, durations and ranges in a text, in order.

    Args:
        text: Any text. In languages other than English and Chinese, only dates and clock times are found.
        now: The present, with its zone, against which words such as "tomorrow" are read.
        locale: Decides the order of day and month in a date such as 3/4.
        prefer: `future` or `past` settles a time such as "Friday". With None it may stay ambiguous.
        fragments: Also give a time that is only a part of a longer one which cannot be read, such as the
            "today" of "3 business days from today".
    """
    vantage = _vantage(now, locale, prefer)
    moments = _by_grammar(text, vantage, fragments=fragments)
    return moments if has_grammar(locale) else _with_localized(text, moments, vantage)


def _with_localized(text: str, moments: list[Moment], vantage: Vantage) -> list[Moment]:
    """The locale's own forms, and what the grammar found that cannot be a word of that language."""
    own = []
    for start, end, meanings in times_in(fold(text), vantage.locale):
        found = [moment for meaning in meanings for moment in _by_grammar(meaning, vantage, fragments=True)]
        points = tuple(reading for moment in found for reading in moment.readings)
        own += [Moment(start, end, text[start:end], found[0].kind, points)] if found else []
    taken = {at for moment in own for at in range(moment.start, moment.end)}
    sure = [
        m
        for m in moments
        if _NO_OTHER_WORD.fullmatch(fold(m.text)) and taken.isdisjoint(range(m.start, m.end))
    ]
    return sorted([*own, *sure], key=lambda moment: moment.start)


def _by_grammar(text: str, vantage: Vantage, *, fragments: bool) -> list[Moment]:
    tokens = tokenize(fold(text))
    chart = parse(tokens)
    spans, moments = list(_spans(tokens, chart)), []
    surroundings = Surroundings(tokens, chart, spans, partial(_ends_phrase, tokens))
    for span in spans:
        if fragments or not surroundings.continue_beyond(span):
            found = distinct(
                each for fields in span.parses for each in readings(span.symbol, fields, vantage)
            )
            found += _just_past(span, found, vantage)
            start, end = tokens[span.start].start(), tokens[span.end - 1].end()
            moments.append(Moment(start, end, text[start:end], span.kind, tuple(found)))
    return moments


def _just_past(span: Span, found: list[Reading], vantage: Vantage) -> list[Reading]:
    """In a sentence, a date that was only days ago may be that one, and not next year's."""
    if vantage.prefer != "future" or span.kind != "date" or span.parses[0].keys() != {"month", "day"}:
        return []
    past = readings(span.symbol, span.parses[0], _vantage(vantage.now, vantage.locale, "past"))
    return [
        day for day in past if day not in found and type(day) is date and vantage.today - day <= JUST_PAST
    ]


def _spans(tokens: list[Token], chart: list[Matches]) -> Iterator[Span]:
    """The longest matches from left to right, none of which overlap."""
    done = 0
    for i, matches in enumerate(chart):
        if i < done or len(matches) < 2 or not (longest := _longest(matches, tokens, i)):
            continue
        # "At 3" must not cut "3 in the afternoon" short.
        rival = _longest(chart[i + 1], tokens, i + 1) if tokens[i][0] in _words("leads") else None
        if rival and rival[1] >= longest[1] and (rival[1] > longest[1] or rival[0] == longest[0]):
            continue
        symbol, done, parses = longest
        if symbol != "IGNORE":
            kind = kind_of(symbol, parses[0])
            yield Span(i, done, symbol, kind, [each for each in parses if kind_of(symbol, each) == kind])


@overload
def read_time(
    value: object, kind: Literal["datetime"], now: datetime, locale: str = "en", prefer: Prefer = None
) -> datetime: ...
@overload
def read_time(
    value: object, kind: Literal["date"], now: datetime, locale: str = "en", prefer: Prefer = None
) -> date: ...
@overload
def read_time(
    value: object, kind: Literal["time"], now: datetime, locale: str = "en", prefer: Prefer = None
) -> time: ...
def read_time(value: object, kind: str, now: datetime, locale: str = "en", prefer: Prefer = None) -> Point:
    """The one point in time that the whole of `value` is. A datetime comes back in the zone of `now`.

    Raises `UnreadableError` if the value is unreadable, impossible or ambiguous.

    Args:
        value: A text, a date or time object, or seconds or milliseconds since 1970.
        kind: `date`, `time` or `datetime`.
        now: The present, with its zone, against which words such as "tomorrow" are read.
        locale: Decides the order of day and month in a date such as 3/4.
        prefer: `future` or `past` settles a time such as "Friday". With None it may stay ambiguous.
    """
    vantage = _vantage(now, locale, prefer)
    shown = repr(value[:MAX_VALUE_LENGTH]) if isinstance(value, str) else "The value"
    try:
        points = _points(value, kind, vantage)
        found = distinct(each for point in points or () for each in _as_kind(point, kind, vantage))
    except (ValueError, OverflowError):
        points, found = [], []
    match found:
        case [date() | time() as point]:
            return point
        case [] if points == []:
            raise UnreadableError(f"{shown} is not a {kind} that exists.", "impossible")
        case []:
            raise UnreadableError(f"{shown} is not a {kind}, such as {_EXAMPLES[kind]}.")
    raise UnreadableError(f"{shown} could be {' or '.join(map(str, found))}.", "ambiguous", found)


def _vantage(now: datetime, locale: str, prefer: Prefer) -> Vantage:
    if now.tzinfo is None:
        raise UnreadableError("The present time needs a zone, as in datetime.now(ZoneInfo('Europe/London')).")
    return Vantage(now, locale, prefer)


def _longest(matches: Matches, tokens: list[Token], i: int) -> tuple[str, int, list[Fields]] | None:
    """The longest match at a token that can stand in running text, with each of its parses."""
    best: tuple[str, int, list[Fields]] | None = None
    for symbol in _IN_TEXT:
        for end, fields in matches.get(symbol, ()):
            if (best and end < best[1]) or _splits_number(tokens, i) or _splits_number(tokens, end):
                continue
            if ("weak" in fields and not _ends_phrase(tokens, end)) or _is_amount(tokens, end):
                continue
            if (
                symbol == "RANGE"
                and tokens[i][0] in _words("leads")
                and fields["from"].keys() == {"hour", "weak"}
            ):
                # "At 20 to 3" names one time.
                continue
            if not best or end > best[1]:
                best = symbol, end, [fields]
            elif symbol == best[0]:
                best[2].append(fields)
    return best


def _splits_number(tokens: list[Token], i: int) -> bool:
    """Whether the boundary before a token lies inside a Chinese numeral, as 三|十五 does."""
    if not 0 < i < len(tokens) or tokens[i - 1].end() != tokens[i].start():
        return False
    after_week = i > 1 and tokens[i - 2][0] in wording("zh", "times")["before_weekday"]
    return tokens[i][0] in numerals() and tokens[i - 1][0] in numerals() and not after_week


def _is_amount(tokens: list[Token], end: int) -> bool:
    """Whether a match's last number belongs to the currency after it, as in "March 5, 2000 dollars"."""
    return (
        end < len(tokens)
        and tokens[end - 1].lastgroup == "number"
        and tokens[end][0] in number_words("currency")
    )


def _ends_phrase(tokens: list[Token], end: int) -> bool:
    word = tokens[end][0] if end < len(tokens) else ""
    if not has_unspaced(word):
        return word in _words("followers") or not (word[:1].isalnum() or word in ("%", "$", "€", "£", "¥"))
    return word not in wording("zh", "numbers")["measures"] + wording("zh", "times")["not_followers"]


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(wording("en", "times")[name].split())


def _points(value: object, kind: str, vantage: Vantage) -> list[Reading] | None:
    """What a whole value can mean: None if it is not a point in time, and empty if it is impossible."""
    if isinstance(value, datetime):
        return [*localize(value, vantage.now)]
    if isinstance(value, time) and value.tzinfo:
        return [datetime.combine(vantage.today, value).astimezone(vantage.now.tzinfo).time()]
    if isinstance(value, date | time):
        return [value]
    if isinstance(value, int | float | Decimal):
        # Only a stamp can be a bare number: 5 is no more a time than it is a date.
        return (
            _points(_machine_form(str(value), kind), kind, vantage)
            if abs(Decimal(value).adjusted()) < 20
            else None
        )
    if not isinstance(value, str) or len(value) > MAX_VALUE_LENGTH:
        return None
    text = fold(value).strip().rstrip("!?。")
    if (exact := _machine_form(text.upper(), kind)) is not None:
        return _points(exact, kind, vantage)
    return _written(text, kind, vantage)


def _machine_form(text: str, kind: str) -> Point | None:
    """An ISO 8601 value, or seconds or milliseconds since 1970."""
    if re.fullmatch(r"[0-9]{9,13}(\.[0-9]+)?", text):
        for seconds in (Decimal(text), Decimal(text) / 1000):
            if EPOCH_SECONDS[0] <= seconds < EPOCH_SECONDS[1]:
                return datetime.fromisoformat("1970-01-01T00:00Z") + timedelta(
                    microseconds=int(seconds * 10**6)
                )
        return None
    with suppress(ValueError):
        if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|(19|20)[0-9]{6}", text):
            return date.fromisoformat(text)
        if re.fullmatch(
            r"([0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:|[0-9]{8}T)[0-9:.,]+(Z|[+-][0-9:]+)?", text
        ):
            return datetime.fromisoformat(text)
        if re.fullmatch(r"(19|20)[0-9]{12}", text):
            return datetime.fromisoformat(f"{text[:8]}T{text[8:]}")
        # "09:00-17:00" is a range, though Python reads it as a time with an offset.
        if kind == "time" and re.fullmatch(r"[0-9]{2}:[0-9]{2}(:[0-9.]+(Z|[+-][0-9]{2}:[0-9]{2})?)?", text):
            return time.fromisoformat(text)
    return None


def _written(text: str, kind: str, vantage: Vantage) -> list[Reading] | None:
    if text.isdigit() and kind != "time":
        return None
    if not has_grammar(vantage.locale):
        own = _in_own_words(text, kind, vantage)
        if own is not None or not _NO_OTHER_WORD.fullmatch(text):
            return own
    tokens = tokenize(text)
    chart = parse(tokens)
    length = len(tokens) - text.endswith(".")
    parses = [fields for end, fields in chart[0].get("ANSWER", ()) if end >= length]
    if not parses:
        if any(end >= length for symbol in _IN_TEXT for end, _ in chart[0].get(symbol, ())):
            return None
        found = by_dateparser(text, any("MONTH" in matches for matches in chart), vantage)
        return None if found is None else [*found]
    return [point for fields in parses for point in _answered(fields, kind, vantage)]


def _in_own_words(text: str, kind: str, vantage: Vantage) -> list[Reading] | None:
    """A whole value in a language with no grammar: in one of CLDR's forms, or in dateparser's words."""
    if not (meanings := whole_in_english(text, vantage.locale)):
        return None
    english = Vantage(vantage.now, "en", vantage.prefer)
    return [point for meaning in meanings for point in _written(meaning, kind, english) or ()]


def _answered(fields: Fields, kind: str, vantage: Vantage) -> list[Reading]:
    """What one parse means as the answer to a question for this kind of time."""
    days_away = fields.keys() == {"span", "sign"} and kind_of("POINT", fields) == "date"
    if kind == "datetime" and days_away and fields["sign"] < 0:
        # "2 days ago" stamps a past event, while "in 2 days" leaves the hour open.
        return [*localize(vantage.now.replace(tzinfo=None) + shift(fields), vantage.now)]
    points = readings("POINT", fields, vantage)
    day = {name: fields[name] for name in DAY_FIELDS & fields.keys()}
    if kind == "date" and points and day and "hour" in fields and "zone" not in fields:
        # The date of "tomorrow at midnight" is the day that was named.
        return readings("POINT", day, vantage)
    return points


def _as_kind(point: Reading, kind: str, vantage: Vantage) -> Iterable[Reading]:
    match point, kind:
        case datetime() as moment, "date":
            return [moment.date()]
        case datetime() as moment, "time":
            return [moment.time().replace(fold=0)]
        case (datetime(), "datetime") | (date(), "date") | (time(), "time"):
            return [point]
        case time() as clock, "datetime":
            around = (datetime.combine(vantage.today + timedelta(step), clock) for step in (-1, 0, 1))
            moments = nearest(around, vantage.now.replace(tzinfo=None), vantage.prefer)
            return [zoned for moment in moments for zoned in localize(moment, vantage.now)]
    return []
