"""Splits a text into words, and says what each number or group of digits could be."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from cuecard.language.grams import has_unspaced
from cuecard.language.numbers import find_numbers
from cuecard.language.numerals import LANGUAGES, number_words
from cuecard.language.wording import wording

Fields = dict[str, Any]
Meanings = tuple[tuple[str, Fields], ...]
Token = re.Match[str]

# "one thousand nine hundred and seventy-eight" has eight tokens.
MAX_NUMBER_TOKENS = 8
_WHOLE = r"(?![.:/]?[0-9])"
# A Chinese character is a token of its own, so that the grammar needs no word segmenter.
_TOKEN = re.compile(
    rf"""
    (?P<zone>(?:africa|america|asia|atlantic|australia|europe|indian|pacific)(?:/[a-z_]+){{1,2}})
    |(?<=[0-9])(?:h|[a-z]{{3}})(?=[0-9])
    |[a-z][a-z0-9]*
    |(?P<stamp>[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}
        (?:t[0-9:.]{{4,18}}(?<=[0-9])(?:z|[+-][0-9]{{2}}(?::?[0-9]{{2}})?)?))
    |(?P<numeric>[0-9]{{1,4}}(?P<mark>[-/.])[0-9]{{1,2}}(?P=mark)[0-9]{{1,4}})(?![0-9]|(?P=mark)[0-9])
    |(?P<clock>[0-9]{{1,2}}:[0-9]{{2}}(?::[0-9]{{2}}(?:\.[0-9]{{1,9}})?)?){_WHOLE}
    |(?P<offset>(?:\+|(?<=utc)-|(?<=gmt)-|(?<=:[0-9]{{2}}\ )-(?=[0-9]{{4}})|(?<=:[0-9]{{2}}:[0-9]{{2}})-(?=0))
        [0-9]{{1,2}}(?::?[0-9]{{2}})?){_WHOLE}
    |(?P<pair>[0-9]{{1,2}}/[0-9]{{1,2}}){_WHOLE}
    |[0-9]+(?:-[0-9]+){{2,}}
    |(?P<number>[0-9]+(?:(?:st|nd|rd|th)\b|(?:[.:/][0-9]+|,[0-9]{{3}}(?![0-9]))*))
    |\S|\n
    """,
    re.VERBOSE,
)


def tokenize(folded: str) -> list[Token]:
    return list(_TOKEN.finditer(folded))


@cache
def table(name: str) -> dict[str, Any]:
    """One table of `times.toml`, over all languages."""
    return {key: value for language in LANGUAGES for key, value in wording(language, "times")[name].items()}


@cache
def numerals() -> frozenset[str]:
    """The words that a spelled number is made of."""
    return frozenset().union(*map(number_words, ("small", "ordinal", "digit", "scale")))


def numbers_at(tokens: list[Token], i: int) -> Iterator[tuple[int, Meanings]]:
    """Each number that starts at a token: where it ends, and the symbols that it can be."""
    if shape := tokens[i].lastgroup:
        if len(tokens[i][0]) < 50:
            yield i + 1, _figures(shape, tokens[i][0])
        return
    if (
        not has_unspaced(tokens[i][0])
        and tokens[i][0] in number_words("scale")
        and i
        and tokens[i - 1][0] in numerals()
    ):
        return  # The "thousand and fifteen" of "two thousand and fifteen" is no number of its own.
    for j in range(i, min(i + MAX_NUMBER_TOKENS, len(tokens))):
        if tokens[j][0] in numerals():
            yield j + 1, _spelled(tokens[i].string[tokens[i].start() : tokens[j].end()])
        elif tokens[j][0] not in ("-", "and"):
            return


def _symbols(form: str, value: float) -> Meanings:
    return tuple(
        (symbol, {kind["field"]: value})
        for symbol, kind in table("numbers").items()
        if form in kind["forms"].split()
        and kind["min"] <= value <= kind["max"]
        and ("step" not in kind or value % kind["step"] == 0)
    )


@lru_cache(4096)
def _spelled(words: str) -> Meanings:
    digits = [number_words("digit").get(character) for character in words]
    if len(digits) > 1 and None not in digits:
        # 八九年 is 1989 or "eight or nine years"; the grammar takes it for a year only before a month.
        return _symbols("han_digits", int("".join(map(str, digits)))) if len(digits) in (2, 4) else ()
    match find_numbers(words):
        case [number] if number.text == words:
            form = "nth_word" if number.kind == "ordinal" else "han" if has_unspaced(words) else "word"
            return _symbols(form, int(number.value))
    return ()


@lru_cache(4096)
def _figures(shape: str, text: str) -> Meanings:
    parts = re.findall("[0-9]+", text)
    values = [int(part) for part in parts]
    match shape:
        case "zone":
            return (("ZONE_NAME", {"zone": text}),)
        case "stamp":
            return (("STAMP", {"stamp": text.upper()}),)
        case "numeric":
            return (("NUMERIC", {"numeric": tuple(parts)}),) if _could_be_date(text, parts, values) else ()
        case "pair":
            return _pair(text, parts, values)
        case "clock":
            return _clock(text, parts, values)
        case "offset":
            return _offset(text, parts, values)
    return _number(text, parts, values)


def _could_be_date(text: str, parts: list[str], values: list[int]) -> bool:
    if any(len(parts[i]) == 4 and 1000 <= values[i] < 3000 and len(parts[-1 - i]) < 3 for i in (0, -1)):
        return True
    # Without a full year, 1.2.3 is a version and 40-47-84 a bank code.
    short = "." not in text and len(parts[0]) < 3 and len(parts[2]) < 3 and len(text) > 5
    return short and min(values[:2]) <= 12 and values[1] <= 31


def _pair(text: str, parts: list[str], values: list[int]) -> Meanings:
    if not 0 < min(values) <= 12 or max(values) > 31:
        return ()
    symbols = ("PAIR", "LONG_PAIR") if len(text) > 3 else ("PAIR",)
    return tuple((symbol, {"numeric": tuple(parts)}) for symbol in symbols)


def _clock(text: str, parts: list[str], values: list[int]) -> Meanings:
    fields: Fields = dict(zip(("hour", "minute", "second"), values, strict=False))
    if len(parts) == 4:
        fields["microsecond"] = int(parts[3].ljust(6, "0")[:6])
    if text[0] == "0" or len(parts) > 2:
        fields["exact"] = 1
    return (("CLOCK", fields | ({"digital": 1} if len(parts[0]) == 2 else {})),)


def _offset(text: str, parts: list[str], values: list[int]) -> Meanings:
    hours, minutes = divmod(values[0], 100) if len(parts[0]) > 2 else (*values, 0)[:2]
    zone = (hours * 60 + minutes) * (-1 if text[0] == "-" else 1)
    return (("OFFSET", {"zone": zone}),) if hours <= 14 and minutes < 60 else ()


def _number(text: str, parts: list[str], values: list[int]) -> Meanings:
    if text[-1].isalpha():
        return _symbols("nth", values[0])
    if len(parts) == 1:
        meanings = _symbols({1: "digit", 2: "two", 4: "four"}.get(len(text), "digits"), values[0])
        hour, minute = divmod(values[0], 100)
        if len(text) in (3, 4) and hour <= 12 and minute < 60:
            meanings += (("COMPACT", {"hour": hour, "minute": minute}),)
        if len(text) == 4 and hour < 24 and minute < 60:
            meanings += (("MILITARY", {"hour": hour, "minute": minute, "exact": 1}),)
        return meanings
    if text == "/".join(parts[:2]) and len(parts[1]) == 4:
        return (("DAY_AND_YEAR", {"day": values[0], "year": values[1]}),)
    if text != ".".join(parts[:2]):
        return ()
    meanings = _symbols("decimal", float(text))
    if len(parts[1]) == 2 and values[0] < 24 and values[1] < 60:
        meanings += (("DOTTED", {"hour": values[0], "minute": values[1]}),)
    return meanings
