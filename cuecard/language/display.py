"""Values as a customer reads them, in the customer's locale.

Babel is imported inside the functions: most replies show only text and numbers, and never need it.
"""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, tzinfo
from decimal import Decimal
from typing import Literal

from cuecard.core.errors import UnreadableError
from cuecard.core.money import Money, is_money
from cuecard.language.numbers import read_number
from cuecard.language.numerals import babel_locale, decimal_mark
from cuecard.language.wording import wording

# CLDR's no-break spaces look like spaces, but defeat searching and comparing.
_SPACES = str.maketrans("\u00a0\u202f\u2009", "   ")
_CODE = re.compile("[A-Za-z]{3}")
_MAX_EXPONENT = 400


def display(value: object, locale: str = "en", zone: tzinfo | None = None) -> str:
    """A value as text for a customer.

    Args:
        value: A truth, number, date, time or amount of money, or a list of them.
            Anything else is shown by `str`.
        locale: The customer's locale, such as `en`, `en_GB` or `zh_CN`.
        zone: The zone in which to show a datetime that has one.
    """
    match value:
        case Money():
            return money(value.amount, value.currency, locale)
        case dict() if is_money(value):
            return money(value["amount"], value["currency"], locale)
        case bool():
            return str(wording(locale, "display")["yes" if value else "no"])
        case float():
            return _plain(Decimal(str(value + 0.0)).normalize(), locale)
        case Decimal():
            return _plain(value, locale)
        case datetime() if zone and value.tzinfo:
            return _calendar(value.astimezone(zone), locale)
        case date() | time():
            return _calendar(value, locale)
        case list() | tuple():
            return join((display(item, locale, zone) for item in value), locale)
    return str(value)


def money(value: object, currency: str, locale: str = "en") -> str:
    """An amount with its currency's sign, grouping and decimals: "$1,470.00". It is never rounded.

    Args:
        value: The amount, as a number or as text.
        currency: An ISO code, such as `USD`. A sign or a word, such as `$` or 元, is shown as it is.
        locale: The customer's locale, such as `en`, `en_GB` or `zh_CN`.
    """
    from babel.numbers import format_currency

    amount = read_number(value)
    if isinstance(value, float):
        # Binary noise, as in 0.1 + 0.2, is not part of the amount.
        amount = Decimal(f"{value:.15g}")
    if not _CODE.fullmatch(currency):
        # A sign such as $ serves several currencies, so it is not turned into a code.
        if currency.isalpha():
            return f"{display(amount, locale)}{currency}"
        return money(amount, "XXX", locale).replace("XXX", "¤").replace("¤", currency)
    text = format_currency(amount, currency.upper(), locale=babel_locale(locale), decimal_quantization=False)
    return text.translate(_SPACES)


def join(items: Iterable[object], locale: str = "en", style: Literal["and", "or"] = "and") -> str:
    """A list as running text: "a, b and c".

    Args:
        items: The values, each shown by `display`.
        locale: The customer's locale, such as `en`, `en_GB` or `zh_CN`.
        style: The word before the last item: `and` or `or`.
    """
    from babel.lists import format_list

    # Plain English takes the international list pattern, which has no comma before the last item.
    known = babel_locale("en_001" if locale == "en" else locale)
    return format_list(
        [display(item, locale) for item in items], "or" if style == "or" else "standard", known
    )


def _plain(number: Decimal, locale: str) -> str:
    if number.is_finite() and abs(number.adjusted()) > _MAX_EXPONENT:
        raise UnreadableError(f"{number:.3e} has too many digits to show.", "impossible")
    # A lone ".0" is what a float leaves in a Decimal. The zeros of "12.00" were meant.
    return f"{number:f}".removesuffix(".0").replace(".", decimal_mark(locale))


def _calendar(value: date | time, locale: str) -> str:
    from babel.dates import format_date, format_time, get_datetime_format

    known, words = babel_locale(locale), wording(locale, "display")
    if isinstance(value, datetime):
        pattern = words.get("datetime") or str(get_datetime_format("medium", known)).replace("'", "")
        text = pattern.format(_calendar(value.time(), locale), _calendar(value.date(), locale))
    elif isinstance(value, date):
        text = format_date(value, "medium", known)
    else:
        text = format_time(value.replace(tzinfo=None), words.get("time", "short"), locale=known)
    return str(text).translate(_SPACES)
