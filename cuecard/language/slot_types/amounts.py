"""Amounts of money. A currency that the customer names is kept or refused, and never replaced."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from cuecard.core.errors import UnreadableError
from cuecard.core.money import Money
from cuecard.definition.slots import Slot
from cuecard.language.currencies import currencies_of, home_sign, vocabulary, word_pattern
from cuecard.language.numbers import Number, find_numbers, read_number
from cuecard.language.numerals import MAX_VALUE_LENGTH, fold, number_words, territory_of

_MOST_DIGITS = 20
_REACH = 20
"""Characters before a word in which to look for its amount."""


class CurrencyError(UnreadableError):
    """The amount is clear, but its currency is missing, could be several, or is not accepted."""


def read_money(slot: Slot, value: Any, locale: str) -> dict[str, Any]:
    """`{"amount": Decimal, "currency": code}` for a text, a number, a `Money` or such a dict."""
    from babel.numbers import get_currency_precision

    if isinstance(value, Money):
        value = value.model_dump()
    if isinstance(value, Mapping):
        amount, word = read_number(value.get("amount")), fold(str(value.get("currency") or ""))
    else:
        amount, word = _split(slot, value, locale)
    code = _currency(slot, word, locale)
    if slot.currencies and code not in slot.currencies:
        raise CurrencyError(f"It takes an amount in {' or '.join(slot.currencies)}, not in {code}.")
    if amount < 0 and slot.min_value is None:
        raise UnreadableError("It takes an amount that is not negative.", "impossible")
    if isinstance(value, float):
        amount = Decimal(f"{value:.15g}")  # Binary noise, as in 0.1 + 0.2, is not part of the amount.
    if amount.adjusted() >= _MOST_DIGITS or amount.scaleb(get_currency_precision(code)) % 1:
        raise UnreadableError(f"{amount} is not an amount that can be paid in {code}.", "impossible")
    return {"amount": amount, "currency": code}


def _split(slot: Slot, value: Any, locale: str) -> tuple[Decimal, str]:
    """The amount, and the currency's word or sign if there is one."""
    if not isinstance(value, str) or len(value) > MAX_VALUE_LENGTH:
        return read_number(value, locale), ""
    text = fold(value).strip().rstrip(".。!")
    marks = _marks(slot, text, locale)
    if len({mark[0] for mark in marks}) > 1 and not _agree(slot, marks, locale):
        raise CurrencyError("It names more than one currency.")
    # Of "$50 CAD", the more exact mark counts.
    word = min((mark[0] for mark in marks), key=lambda w: len(_meanings(slot, w, locale)), default="")
    match find_numbers(text, locale):
        case [number] if number.text == text and number.kind == "money":
            return number.value, word or _unit_of_change(text, number.currency)
    for mark in reversed(marks):
        # Only a mark at either end: "5 euros 3" is not 53.
        if not text[: mark.start()].strip() or not text[mark.end() :].strip():
            text = text[: mark.start()] + " " * len(mark[0]) + text[mark.end() :]
    if any(number.kind != "cardinal" for number in find_numbers(text, locale)):
        raise UnreadableError("It takes one amount of money, such as 50 EUR.")
    return read_number(text, locale), word


def _unit_of_change(text: str, code: str | None) -> str:
    """Many currencies have cents, so "50 cents" names none. Pence and 毛 do."""
    return "" if text.endswith(tuple(number_words("common_change"))) else fold(code or "")


def _marks(slot: Slot, text: str, locale: str) -> list[re.Match[str]]:
    """The currencies' words and signs in a folded text, with the local signs of the slot's own."""
    if found := list(word_pattern(locale).finditer(text)):
        return found
    signs = "|".join(re.escape(home_sign(code)) for code in _expected(slot, locale))
    return list(re.finditer(rf"(?<![a-z])(?:{signs})(?![a-z])", text)) if signs else []


def _agree(slot: Slot, marks: list[re.Match[str]], locale: str) -> bool:
    """Whether the marks can all be one currency, as those of "$50 MXN" can."""
    meanings = [_meanings(slot, mark[0], locale) for mark in marks]
    return any(
        all(code in codes or mark[0] == home_sign(code) for mark, codes in zip(marks, meanings, strict=True))
        for code in min(meanings, key=len)
    )


def _expected(slot: Slot, locale: str) -> list[str]:
    """The currencies that a shared word is taken for, the likeliest first."""
    return [*filter(None, [slot.currency]), *slot.currencies, *currencies_of(territory_of(locale))]


def _meanings(slot: Slot, word: str, locale: str) -> frozenset[str]:
    known = vocabulary(locale)
    own = {code for code in _expected(slot, locale) if word in (home_sign(code), code.lower())}
    return known.get(word, frozenset()) | own


def _currency(slot: Slot, word: str, locale: str) -> str:
    """The currency that a word stands for here, or the slot's own if there is no word."""
    if not word:
        if slot.currency or len(slot.currencies) == 1:
            return slot.currency or slot.currencies[0]
        raise CurrencyError("It takes an amount with its currency, such as 50 EUR.")
    codes = _meanings(slot, word, locale)
    usual = number_words("symbol").get(word) or number_words("currency").get(word)
    # A Canadian's "dollars" and an American shop's are two readings, so neither is taken.
    local = codes & {slot.currency, *currencies_of(territory_of(locale))}
    accepted = codes.intersection(slot.currencies)
    for likely in (local & accepted, accepted, local, {usual} if usual else codes):
        if len(likely) == 1:
            return str(next(iter(likely)))
        if likely:
            break
    raise CurrencyError(f"It is not clear which currency {word!r} is. Give its ISO code.")


def amount_is_stated(slot: Slot, money: Mapping[str, Any], texts: Sequence[str], locale: str) -> bool:
    """Whether the latest text that has the amount gives it this currency, or leaves it to be the slot's."""
    for text in texts:
        numbers = [number for number in find_numbers(text, locale) if number.value == money["amount"]]
        if numbers:
            # The currency may stand apart from the amount, or be the answer to "which currency?".
            apart = [mark[0] for other in (texts[0], text) for mark in _marks_in_prose(slot, other, locale)]
            return any(_given(slot, number, text, apart, locale) == money["currency"] for number in numbers)
    return False


def _given(slot: Slot, number: Number, text: str, apart: list[str], locale: str) -> str | None:
    """The currency of one mention of an amount, or None if that is not clear."""
    marks = _marks_in_prose(slot, text, locale)
    beside = [mark for mark in marks if mark.start() <= number.end + 1 and mark.end() >= number.start - 1]
    start = min([number.start, *(mark.start() for mark in beside)])
    end = max([number.end, *(mark.end() for mark in beside)])
    with suppress(UnreadableError):
        word = _split(slot, text[start:end], locale)[1]
        # "Mexican pesos" settles an earlier "50 pesos", but "euros" does not.
        if apart and (not word or _meanings(slot, apart[0], locale) < _meanings(slot, word, locale)):
            word = apart[0]
        return _currency(slot, word, locale)
    return None


def _marks_in_prose(slot: Slot, text: str, locale: str) -> list[re.Match[str]]:
    """Among other words, "all" and "try" are codes only in capitals or at the end, and "mark" is a name."""

    def is_meant(mark: re.Match[str]) -> bool:
        word, before, after = mark[0], text[: mark.start()], text[mark.end() :].strip(" .!")
        if not word.isalpha() or word in number_words("symbol") or word in number_words("currency"):
            return True
        is_unit = bool(find_numbers(before[-_REACH:].rstrip().rpartition(" ")[2], locale))
        if word.upper() in vocabulary(locale).get(word, ()):
            return text[mark.start() : mark.end()].isupper() or (is_unit and not after)
        return is_unit or " " in word or word.endswith("s") or not (before or after)

    return list(filter(is_meant, _marks(slot, fold(text), locale)))
