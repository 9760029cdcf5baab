"""Numbers in a language with no grammar: digits, scale words and currencies as CLDR has them."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from cuecard.language.currencies import own_currency_words
from cuecard.language.grams import UNSPACED
from cuecard.language.numerals import (
    MAX_DIGITS,
    babel_locale,
    decimal_mark,
    fold,
    number_words,
    plausible,
    tidy,
)

_LETTER = rf"[^\W\d_{UNSPACED}]"
_REACH = 40
"""Characters in which a currency is looked for before a number."""


class Figure(NamedTuple):
    start: int
    end: int
    value: Decimal
    unit: str
    """`%`, a currency's word or sign, or nothing."""


def figures_in(text: str, locale: str) -> Iterator[Figure]:
    """The numbers of a text that are written in digits and have one reading."""
    folded, done = fold(text), 0
    before, after = _units(locale)
    for found in _pattern(locale).finditer(folded):
        start, end = found.span()
        is_id = bool(re.search(r"[A-Z]-$", text[max(start - 2, 0) : start]))
        if start < done or is_id or (value := _scaled(found, locale)) is None:
            continue
        lead, trail = before.search(folded, max(start - _REACH, done), start), after.match(folded, end)
        unit = trail or lead
        start, done = lead.start() if lead else start, trail.end() if trail else end
        is_negative = bool(re.search(r"(?<![\w%-])-$", folded[max(start - 2, 0) : start]))
        yield Figure(
            start - is_negative, done, -value if is_negative else value, unit["unit"] if unit else ""
        )


def _scaled(found: re.Match[str], locale: str) -> Decimal | None:
    """The sum of the groups, each of which may end in scale words: "5 mil", 1万5千."""
    total, last = Decimal(0), None
    for digits, words in _groups(found[0]):
        value, scale = _digits(digits, locale), 1
        for word in re.findall(_alternatives(_scales(locale)), words):
            scale *= _scales(locale)[word]
        if value is None or (last is not None and value * scale >= last):
            return None
        total, last = total + value * scale, scale
    return (total if last == 1 else tidy(total)) if plausible(total) else None


def _groups(text: str) -> list[tuple[str, str]]:
    return re.findall(r"([0-9](?:[0-9.,' ]*[0-9])?)([^0-9]*)", text)


def _digits(digits: str, locale: str) -> Decimal | None:
    from babel.numbers import NumberFormatError, get_group_symbol, parse_decimal

    known, has_comma = babel_locale(locale), decimal_mark(locale) == ","
    # Many who share a language differ in their marks, so "1,500" is no sure one and a half.
    if len(digits) > MAX_DIGITS or (has_comma and re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", digits)):
        return None
    # A point that cannot be grouping is a decimal point anywhere: programs and models write one.
    if re.fullmatch(r"[0-9]+|[0-9]+\.([0-9]{1,2}|[0-9]{4,})|(0|[0-9]{4,})\.[0-9]+", digits):
        return Decimal(digits)
    whole, mark, part = digits.partition(decimal_mark(locale))
    whole = re.sub("[ '.]" if has_comma else "[ ',]", get_group_symbol(known), whole)
    try:
        number = parse_decimal(whole, known, strict=True) if not whole.isdigit() else Decimal(whole)
    except NumberFormatError:
        return None
    return Decimal(f"{number}.{part}") if part.isdigit() else None if mark else number


@cache
def _scales(locale: str) -> dict[str, int]:
    """The words of CLDR's compact numbers, such as "mil" and 万."""
    scales: dict[str, int] = {}
    for patterns in babel_locale(locale).compact_decimal_formats.get("long", {}).values():
        for size, pattern in patterns.items():
            if found := re.fullmatch(r"(0+) ?([^\s0]+)", fold(pattern.pattern)):
                scales.setdefault(found[2], int(size) // 10 ** (len(found[1]) - 1))
    if any(re.match(f"[{UNSPACED}]", word) for word in scales):
        scales |= {
            word: size for word, size in number_words("scale").items() if re.match(f"[{UNSPACED}]", word)
        }
    return scales or {"\0": 1}


def _alternatives(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


@cache
def _pattern(locale: str) -> re.Pattern[str]:
    from babel.numbers import get_group_symbol

    # A space is a grouping mark wherever the decimal mark is a comma, and an apostrophe where CLDR says so.
    marks = " " * (decimal_mark(locale) == ",") + fold(get_group_symbol(babel_locale(locale))).strip(".,")
    grouped = rf"[0-9]{{1,3}}(?:[{marks}][0-9]{{3}}(?![0-9])){{1,9}}(?:[.,][0-9]+)?|" if marks else ""
    digits = rf"(?>{grouped}[0-9]+(?:[.,][0-9]+)*)"
    scale = rf" ?(?:{_alternatives(_scales(locale))})(?!{_LETTER})"
    groups = rf"{digits}(?:(?:{scale}){{1,2}}{digits}){{0,4}}(?:{scale}){{0,2}}"
    # Digits after a letter are part of an id, unless that ends a currency's code.
    codes = "".join(f"|(?<={code})" for code in number_words("symbol") if code.isalpha())
    return re.compile(rf"(?:(?<!{_LETTER}){codes})(?<![0-9_])(?<![0-9][.,]){groups}(?![a-z_]+[0-9])")


@cache
def _units(locale: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Patterns for a currency's sign before a number, and for a sign, a name or a percent sign after one."""
    words = [*own_currency_words(locale), *number_words("symbol")]
    signs = [word for word in words if not word.isalpha() or word in number_words("symbol")]
    return (
        re.compile(rf"(?<!{_LETTER})(?P<unit>{_alternatives(signs)}) ?$"),
        re.compile(rf" ?(?P<unit>%|{_alternatives(words)})(?!{_LETTER})(?![0-9])"),
    )
