"""The checkable facts of a text: ids, times and numbers, each read once and by its meaning."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from cuecard.language.grams import UNSPACED
from cuecard.language.numbers import find_numbers
from cuecard.language.times import find_times

Kind = Literal[
    "id", "name", "cardinal", "ordinal", "percent", "money", "date", "time", "datetime", "duration", "range"
]
NUMBERS = frozenset({"cardinal", "ordinal", "percent", "money"})
AMOUNTS = frozenset({"percent", "money"})
MOMENTS = frozenset({"date", "time", "datetime", "duration", "range"})

# "4.5" and "9:10" are one word each, so that neither says "5" or "10".
_TOKEN = re.compile(rf"[{UNSPACED}](?<!・)|(?:[^\W_{UNSPACED}]|(?<=\d)[.,:](?=\d))+")
_DROPPED = re.compile("[\u0300-\u036f\u200b-\u200d\ufeff]")  # accents and invisible characters
# Chinese puts no space after a comma, so this one is in a number only if it sets off thousands.
_CLAUSE_COMMA = re.compile(r"(?<=\d{4})，|，(?!\d{3}(?!\d))")
_ADDRESS = re.compile(
    r"""(?<![\w.+-])(?:
        [\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+
      | (?:https?://|www\.)[\w\-./?=&%#+~:@]*[\w/=]
      | [a-z0-9-]{2,63}(?:\.[a-z0-9-]{2,63}){0,4}\.(?:com|org|net|gov|edu|io|cn|uk)\b
        (?:/[\w\-./?=&%#+~]*[\w/=])?
    )""",
    re.ASCII | re.VERBOSE,
)
_PHONE = re.compile(
    r"(?<![\w/-])(?<!\d[.,:])\+?\(?\d{1,12}(?:\)?[ .-]?\(?\d{2,12}){0,5}+(?![\w:]|[.,-]\d)", re.ASCII
)
_PHONE_SHAPE = re.compile(r"\+|\(|0\d|\d+[ -]\d+[ -]\d|\d+\.\d+\.\d|\d{3,4}[ -]\d{4,}|\d{7,}$")
_DATE_SHAPE = re.compile(r"(?:\d{4}[-.]\d\d?[-.]\d\d?|\d\d?[-.]\d\d?[-.]\d{4}|(?:19|20)\d\d-(?:19|20)\d\d)\b")
# No code starts inside a number, as the "5L" of "1.5L" would.
_CODE = re.compile(r"(?<![A-Za-z0-9])(?:(?<!\d[.,])|(?!\d))[A-Za-z0-9]+(?:[-_][A-Za-z0-9]+)*")
# "3-star", "20kg", "6pm" and "2nd" are numbers with a word attached, and ISO stamps are times.
_NOT_CODE = re.compile(
    r"(?:[a-z]+-)*[\d-]+(?:[A-Z]?[a-z]+|[AP]M|-[A-Za-z]+)(?:-\w+)*|\d{4}-\d\d-\d\dT\d+|\d+Z|\d\d?h\d\d"
)
_DIGITS = re.compile(r"[0-9]+(?:[.,][0-9]+)*")
_SHORTEST_PHONE = 7
TIME = "time"


@dataclass(frozen=True, slots=True)
class Fact:
    """Something that a text states and that evidence can support."""

    kind: Kind
    start: int
    end: int
    text: str
    readings: tuple[Any, ...] = ()
    """What the text can mean: one decimal for a number, one or more values for a time."""
    unit: str | None = None
    """A currency's code, or `TIME` for a number that is part of a time."""


def tokens(text: str) -> list[str]:
    """Words without case, width or accents. Each Chinese or Japanese character is a word."""
    if not text.isascii():
        text = _DROPPED.sub("", unicodedata.normalize("NFKD", _CLAUSE_COMMA.sub(" ", text)))
    return _TOKEN.findall(text.casefold())


def padded(text: str) -> str:
    """The text's words with a space on each side, so that a phrase is found only as whole words."""
    return f" {' '.join(tokens(text))} "


def has_phrase(text: str, phrases: Iterable[str]) -> bool:
    words = padded(text)
    return any(padded(phrase) in words for phrase in phrases)


def has_question(text: str) -> bool:
    return "?" in text or "？" in text


def find_facts(text: str, now: datetime, locale: str = "en") -> list[Fact]:
    """The ids, times and numbers of `text`, in order. None overlaps another."""
    facts = list(find_ids(text))
    text = blank(text, facts)
    moments = [
        Fact(m.kind, m.start, m.end, m.text, tuple(m.readings))
        for m in find_times(text, now, locale, fragments=True)
    ]
    taken = {at for moment in moments for at in range(moment.start, moment.end)}
    facts += moments + [n for n in numbers_in(text, locale) if taken.isdisjoint(range(n.start, n.end))]
    # Digits with no sure reading, such as "1,5", can still be compared as written.
    facts += [Fact("id", *m.span(), m[0]) for m in _DIGITS.finditer(blank(text, facts))]
    return sorted(facts, key=lambda fact: fact.start)


def numbers_in(text: str, locale: str) -> list[Fact]:
    """Every number of `text`, even one that is part of a time or an id."""
    return [Fact(n.kind, n.start, n.end, n.text, (n.value,), n.currency) for n in find_numbers(text, locale)]


def blank(text: str, facts: list[Fact]) -> str:
    """`text` with these facts struck out, so that the rest keeps its offsets and stays apart."""
    if not facts:
        return text
    letters = list(text)
    for fact in facts:
        letters[fact.start : fact.end] = "¤" * (fact.end - fact.start)
    return "".join(letters)


def find_ids(text: str) -> Iterator[Fact]:
    """The addresses, codes and phone numbers of `text`."""
    for pattern, accept in ((_ADDRESS, bool), (_CODE, _is_code), (_PHONE, _is_phone)):
        found = [Fact("id", *m.span(), m[0]) for m in pattern.finditer(text) if accept(m[0])]
        yield from found
        text = blank(text, found)


def _is_code(word: str) -> bool:
    if word.isalpha() or word.replace("-", "").isdigit():
        return False
    return any(c.isdigit() for c in word) and not _NOT_CODE.fullmatch(word)


def _is_phone(text: str) -> bool:
    if sum(c.isdigit() for c in text) < _SHORTEST_PHONE or _DATE_SHAPE.match(text):
        return False
    return bool(_PHONE_SHAPE.match(text))
