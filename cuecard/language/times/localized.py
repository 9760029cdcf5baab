"""Dates and clock times in a language with no grammar, in the forms that CLDR gives for it.

Each is put into English, so that one grammar decides what a date with no year means.
"""

import re
import threading
from collections.abc import Iterator
from functools import cache

from cuecard.language.grams import UNSPACED
from cuecard.language.numerals import babel_locale, fold

_NO_LETTER = rf"(?![^\W\d_{UNSPACED}])"
_FIELDS = {
    "d": r"(?P<day>[0-9]{1,2})(?:\.?[º°]|er)?",
    "M": r"(?P<month>[0-9]{1,2})",
    "y": r"(?P<year>[12][0-9]{3})",
}
_NOON = 12
_ENGLISH_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS = {"0 day ago": "today", "in 1 day": "tomorrow", "1 day ago": "yesterday"}
_RELATIVE = re.compile(
    r"(?P<span>in \d+ (?:day|week|month)|\d+ (?:minute|hour|day|week|month) ago)(?P<clock> \d\d?:\d\d)?"
)
_translating = threading.Lock()
"""dateparser builds a language's tables on first use."""

Translated = tuple[int, int, list[str]]
"""A span, and each thing that it may mean, in English."""


def times_in(text: str, locale: str, *, whole: bool = False) -> list[Translated]:
    """The dates and times of a folded text, in order. As a `whole` answer, "18 h" is no duration."""
    found = [*_dates(text, locale), *_clocks(text, locale, whole=whole)]
    kept: list[Translated] = []
    for each in sorted(found, key=lambda each: (each[0], -each[1])):
        if not kept or each[0] >= kept[-1][1]:
            kept.append(each)
    return kept


def _dates(text: str, locale: str) -> Iterator[Translated]:
    for pattern in _date_patterns(locale):
        for found in pattern.finditer(text):
            parts = found.groupdict()
            month = _months(locale)[parts["name"]] if "name" in parts else int(parts["month"])
            if 1 <= month <= len(_ENGLISH_MONTHS):
                day = f"{int(parts['day'])} {_ENGLISH_MONTHS[month - 1]} {parts.get('year', '')}"
                yield *found.span(), [day.strip()]


@cache
def _months(locale: str) -> dict[str, int]:
    names = babel_locale(locale).months
    return {
        fold(name).rstrip("."): number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in names[context][width].items()
    }


@cache
def _date_patterns(locale: str) -> list[re.Pattern[str]]:
    known = babel_locale(locale)
    forms = [known.date_formats[length].pattern for length in ("long", "medium")]
    forms += [known.datetime_skeletons[skeleton].pattern for skeleton in ("MMMMd", "MMMd", "Md")]
    names = "|".join(map(re.escape, sorted(_months(locale), key=len, reverse=True)))
    patterns = []
    for form in dict.fromkeys(forms):
        parts = []
        for part in re.findall("d+|M+|L+|y+|(?:'[^']*'|[^dMLy'])+", form):
            if re.fullmatch("M{3,}|L{3,}", part):
                parts.append(rf"(?P<name>{names}){_NO_LETTER}(?:\.(?= ))?")
            else:
                parts.append(_FIELDS.get("".join(set(part)).replace("L", "M")) or _literal(part))
        # "3/4" and "3-4" may be a fraction or a range, which the grammar knows how to tell.
        if re.search(r"MMM|LLL|[^dMy/\-. ]|\.$|\.y", form):
            patterns.append(re.compile(rf"(?<![0-9])(?<![0-9][.,]){''.join(parts)}(?!(?<=[0-9.])[0-9])"))
    return patterns


def _literal(text: str) -> str:
    """What stands between two fields. A small word there may be left out, or be a letter longer: "del"."""
    text = fold(text).replace("'", "")
    if re.fullmatch(" [a-z]+ ", text):
        return f" (?:{text.strip()}[a-z]? )?"
    return r"\.? ?" if text in (". ", " ") else re.escape(text).replace(r"\ ", " ?")


def _clocks(text: str, locale: str, *, whole: bool) -> Iterator[Translated]:
    pattern, is_also_unit = _clock_pattern(locale)
    for found in pattern.finditer(text) if pattern else ():
        hour, minute = int(found["hour"]), found["before"] or found["after"]
        if hour < 2 * _NOON and (minute or whole or not is_also_unit):
            clock = f"{hour}:{minute or '0':0>2}"
            periods = ["am"] if found["am"] else ["pm"] if found["pm"] else ["am", "pm"]
            is_plain = not 0 < hour <= _NOON or found["hour"].startswith("0")
            yield *found.span(), [f"{clock:0>5}"] if is_plain else [f"{clock} {half}" for half in periods]


@cache
def _clock_pattern(locale: str) -> tuple[re.Pattern[str] | None, bool]:
    """For "18 Uhr", "18h30" and 午後3時, and whether that word also counts hours."""
    from babel.units import format_unit

    known = babel_locale(locale)

    def unit(name: str, length: str) -> str:
        return fold(format_unit(2, f"duration-{name}", length, locale=known)).strip("2 ")  # type: ignore[arg-type]

    mark = fold(known.datetime_skeletons["H"].pattern.replace("H", "")).strip("' ") or unit("hour", "narrow")
    am, pm = (re.escape(fold(known.day_periods["format"]["abbreviated"][half])) for half in ("am", "pm"))
    hours, minutes = re.escape(unit("hour", "long")), re.escape(unit("minute", "short"))
    pattern = (
        rf"(?:(?P<am>{am})|(?P<pm>{pm}))?(?<![0-9])(?<![0-9][.,:])(?P<hour>[0-9]{{1,2}})"
        rf"(?:[.:](?P<before>[0-5][0-9]))? ?(?!{hours}){re.escape(mark)}"
        rf"(?: ?(?P<after>[0-5]?[0-9])(?:{minutes})?(?![0-9]))?{_NO_LETTER}(?!半)"
    )
    return re.compile(pattern), mark in (unit("hour", "short"), unit("hour", "narrow"))


def whole_in_english(text: str, locale: str) -> list[str]:
    """What the whole of a folded text may mean, in English. Nothing, if that would take a guess."""
    for start, end, meanings in times_in(text, locale, whole=True):
        if start == 0 and end >= len(text.rstrip(".")):
            return meanings
    words = _translated(text, locale) if any(map(str.isalpha, text)) else ""
    # "Mar" and "so" are short for a day, and are other words too.
    if words in _WEEKDAYS and (len(text) > 4 or re.fullmatch(f"[{UNSPACED}]{{2,}}", text)):
        return [words]
    # Left to itself, dateparser takes "3 días" for three days ago, and "demain 8h" for a day and eight hours.
    found = _RELATIVE.fullmatch(words)
    # "Next week" is no one day.
    if not found or ("day" not in found["span"] and not any(map(str.isdigit, text))):
        return []
    return [f"{_DAYS.get(found['span'], found['span'])}{found['clock'] or ''}"]


def _translated(text: str, locale: str) -> str:
    from dateparser.conf import settings
    from dateparser.data.languages_info import language_order
    from dateparser.languages.loader import default_loader

    if (language := babel_locale(locale).language) not in language_order:
        return ""
    with _translating:
        return " ".join(default_loader.get_locale(language).translate(text, settings=settings).split())
