"""The words and signs for currencies, from CLDR. One such as "pesos" or "$" stands for several."""

import re
from contextlib import suppress
from functools import cache

from cuecard.language.numerals import LANGUAGES, babel_locale, fold, home_territory, number_words
from cuecard.language.wording import language_of


@cache
def currencies_of(territory: str | None) -> tuple[str, ...]:
    """The currencies that are in use in a territory."""
    from babel.numbers import get_territory_currencies

    return tuple(get_territory_currencies(territory)) if territory else ()


@cache
def _in_use() -> frozenset[str]:
    from babel.core import get_global

    return frozenset(code for place in get_global("territory_currencies") for code in currencies_of(place))


@cache
def _words(language: str) -> dict[str, set[str]]:
    """Each code, sign and name in a language, and the unit alone: "pesos" of "Mexican pesos"."""
    from babel.numbers import get_currency_name, get_currency_symbol

    known, words = babel_locale(language), dict[str, set[str]]()
    for code in _in_use():
        names = {fold(get_currency_name(code, count, known)) for count in (None, 1, 2)}
        units = {name.split()[-1 if language == "en" else 0] for name in names}
        for word in {code.lower(), fold(get_currency_symbol(code, known)), *names, *units}:
            words.setdefault(word, set()).add(code)
    if language == "zh":
        _add_shared_endings(words)
    return words


def _add_shared_endings(words: dict[str, set[str]]) -> None:
    """A Chinese name has no spaces, so its unit is what follows the country: 比索 of 墨西哥比索."""
    countries = sorted(babel_locale("zh").territories.values(), key=len, reverse=True)
    for name, codes in list(words.items()):
        unit = next((name.removeprefix(country) for country in countries if name.startswith(country)), "")
        if unit:
            words.setdefault(unit, set()).update(codes)


@cache
def vocabulary(locale: str) -> dict[str, frozenset[str]]:
    """Every word and sign, folded, with the currencies that it can stand for."""
    tables = [_words(language) for language in {*LANGUAGES, language_of(locale)}]
    tables += [{word: {code} for word, code in number_words(name).items()} for name in ("symbol", "currency")]
    merged: dict[str, frozenset[str]] = {}
    for table in tables:
        merged |= {word: merged.get(word, frozenset()) | codes for word, codes in table.items()}
    return merged | {word: merged[word] | merged[same] for word, same in number_words("same_unit").items()}


def own_currency_words(locale: str) -> list[str]:
    """What may follow a number as its currency. Of the ISO codes and one-letter signs, most are words too."""
    home = set(currencies_of(home_territory(locale))) | set(number_words("symbol").values())
    words = _words(language_of(locale))
    return [
        word for word, codes in words.items() if word and codes & home and not re.fullmatch("[a-z]", word)
    ]


def currency_of(word: str, locale: str) -> str | None:
    """The currency that a word or sign stands for, if that is clear where the locale is used."""
    codes = vocabulary(locale).get(word, frozenset())
    local = {
        code for code in currencies_of(home_territory(locale)) if code in codes or word == home_sign(code)
    }
    usual = number_words("symbol").get(word) or ("USD" in codes and "USD")
    likely = local or ({usual} if usual else codes)
    return next(iter(likely)) if len(likely) == 1 else None


@cache
def word_pattern(locale: str) -> re.Pattern[str]:
    words = "|".join(map(re.escape, sorted(vocabulary(locale), key=len, reverse=True)))
    return re.compile(rf"(?:(?<![a-z])|(?![a-z]))(?:{words})(?:(?![a-z])|(?<![a-z]))")


@cache
def home_sign(code: str) -> str:
    """The sign that a currency has where it is used: $ for MXN, kr for SEK."""
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_currency_symbol

    with suppress(UnknownLocaleError, ValueError):
        return fold(get_currency_symbol(code, Locale.parse(f"und_{code[:2]}"))).rstrip(".")
    return code.lower()
