"""What the readers of numbers and times share: folded text, number words, digits and locales."""

import re
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from cuecard.core.errors import UnreadableError
from cuecard.language.wording import language_of, wording

if TYPE_CHECKING:
    from babel import Locale

LANGUAGES = ("en", "zh")
MAX_DIGITS = 30
MAX_VALUE_LENGTH = 200


def fold(text: str) -> str:
    """`text` in lower case, half-width and simplified characters, with every offset unchanged."""
    if text.isascii():
        return text.lower()
    # A full-width comma is punctuation, unless the digits around it are full-width too.
    return re.sub("(?<=[０-９])，(?=[０-９]{3})", ",", text).translate(_variants())


def territory_of(locale: str) -> str | None:
    """`GB` for `en_GB` or `en-gb`; None for `en` or `zh_Hans`."""
    return next((part.upper() for part in re.split("[-_.]", locale)[1:] if len(part) == 2), None)


def home_territory(locale: str) -> str | None:
    """The locale's territory, or else the one where its language is most used: `CN` for `zh`."""
    from babel.core import get_global

    return territory_of(locale) or territory_of(get_global("likely_subtags").get(language_of(locale), ""))


def _alternatives(phrases: set[str]) -> str:
    """A pattern for the longest of `phrases` that does not end inside a Latin word."""
    by_first: dict[str, list[str]] = {}
    for phrase in sorted(phrases, key=lambda phrase: (-len(phrase), phrase)):
        rest = re.escape(phrase[1:]) + ("(?![a-z])" if "a" <= phrase[-1] <= "z" else "")
        by_first.setdefault(phrase[0], []).append(rest)
    return "|".join(f"{re.escape(first)}(?:{'|'.join(rests)})" for first, rests in by_first.items())


@cache
def number_words(table: str) -> dict[str, Any]:
    """One table of `numbers.toml`, over all languages."""
    tables = (wording(language, "numbers").get(table, {}) for language in LANGUAGES)
    return {
        word: value
        for words in tables
        for word, value in (words if isinstance(words, dict) else dict.fromkeys(words)).items()
    }


@cache
def _variants() -> dict[int, int]:
    wide = {code + 0xFEE0: code for code in range(0x21, 0x7F) if chr(code) != ","}
    table = wide | str.maketrans("−–’￥￡\u00a0\u202f\u3000", "--'¥£   ")
    table |= str.maketrans(*wording("zh", "numbers")["variants"])
    table |= {code: code for code in range(ord("A"), ord("Z") + 1)}
    return {code: ord(chr(plain).lower()) for code, plain in table.items()}


@cache
def token_pattern() -> re.Pattern[str]:
    tables = ["symbol", "currency", "change", "percent", "percent_prefix", "parts_of", "minus", "compounds"]
    phrases = _alternatives({word for table in tables for word in number_words(table) if len(word) > 1})
    codes = "|".join(filter(str.isalpha, number_words("symbol")))
    return re.compile(
        # Digits that letters join to more digits are an id, which the last choices take whole.
        r"(?P<digits>(?:[0-9]++|(?<![a-z0-9.])\.[0-9]++)(?:[.,][0-9]++| 000(?![0-9]))*+"
        r"(?:e[+-]?[0-9]++)?+)(?![a-z_]++[0-9])"
        rf"|(?:{codes})(?=[0-9])|{phrases}|[a-z0-9_]+(?:(?<=[0-9])[-.,][a-z]*[0-9][a-z0-9_]*)*|\S"
    )


@cache
def openers() -> frozenset[str]:
    """The words that can start a number."""
    numerals = ["small", "digit", "ordinal", "scale", "article", "part"]
    marks = ["symbol", "minus", "ordinal_prefix", "percent_prefix"]
    return frozenset({"-", "+"}.union(*map(number_words, numerals + marks)))


@cache
def idiom_index() -> dict[str, list[tuple[str, int]]]:
    """Each idiom under the words that it holds, with the word's offset."""
    index: dict[str, list[tuple[str, int]]] = {}
    for marked in map(fold, number_words("idioms")):
        idiom = re.sub("[()]", "", marked)
        for word in re.finditer(r"[a-z]+|\S", idiom):
            if f"({word[0]})" not in marked:
                index.setdefault(word[0], []).append((idiom, word.start()))
    return index


@cache
def decimal_mark(locale: str) -> str:
    """The point or comma before the decimals."""
    if language_of(locale) in LANGUAGES:
        return "."
    from babel.numbers import get_decimal_symbol

    return "," if get_decimal_symbol(babel_locale(locale)) == "," else "."


def plausible(number: Decimal) -> bool:
    return number.is_finite() and abs(number.adjusted()) < MAX_DIGITS


def from_digits(digits: str, mark: str) -> Decimal | None:
    """The value of well-grouped digits, given the decimal mark."""
    if len(digits) > 2 * MAX_DIGITS:
        return None
    digits = digits.replace(" ", "")
    if mark == ",":
        digits = digits.translate(str.maketrans(".,", ",."))
    # Groups of three, or the Indian twos before a last three.
    if not re.fullmatch(
        r"(\d*|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?(e[+-]?\d{1,2})?", digits
    ):
        return None
    number = Decimal(digits.replace(",", ""))
    return Decimal(f"{number:f}") if plausible(number) else None


def tidy(value: Decimal) -> Decimal:
    """`value` without the trailing zeros or exponent that arithmetic leaves."""
    return Decimal(f"{value.normalize():f}")


class NumeralToken(NamedTuple):
    word: str
    start: int
    end: int
    digits: bool = False


@cache
def babel_locale(locale: str) -> "Locale":
    """Babel's data for `en`, `en_GB` or `zh-Hans`."""
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(locale.replace("-", "_"))
    except (UnknownLocaleError, ValueError) as error:
        raise UnreadableError(f"{locale!r} is not a known locale, such as en, en_GB or zh_CN.") from error
