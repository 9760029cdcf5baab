"""Numbers in digits, English words and Chinese numerals, with their currency, percent sign or rank."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from cuecard.core.errors import UnreadableError
from cuecard.language.currencies import currency_of
from cuecard.language.grams import has_unspaced
from cuecard.language.numbers.figures import Figure, figures_in
from cuecard.language.numbers.money import MoneyReader
from cuecard.language.numerals import MAX_DIGITS, MAX_VALUE_LENGTH, fold, openers, plausible
from cuecard.language.wording import has_grammar

Kind = Literal["cardinal", "ordinal", "percent", "money"]


@dataclass(frozen=True)
class Number:
    """A number in a text. The span includes its currency or percent sign."""

    start: int
    """Where it starts in the text."""
    end: int
    """Where it ends in the text."""
    text: str
    """The words as written."""
    value: Decimal
    """The number. For "5%" it is 5."""
    kind: Kind = "cardinal"
    """`cardinal`, `ordinal`, `percent` or `money`."""
    currency: str | None = None
    """The ISO code of an amount of money."""


def find_numbers(text: str, locale: str = "en") -> list[Number]:
    """The numbers in `text`, in order. Ids and digits with no sure reading, such as "1,5", are left out.

    Args:
        text: Any text. Number words are read in English and Chinese, and digits in every language.
        locale: Decides the decimal mark, and which currency a sign such as $ stands for.
    """
    if has_grammar(locale):
        return list(_NumberReader(text, locale).numbers())
    return [_from_figure(figure, text, locale) for figure in figures_in(text, locale)]


def _from_figure(figure: Figure, text: str, locale: str) -> Number:
    start, end, value, unit = figure
    kind: Kind = "percent" if unit == "%" else "money" if unit else "cardinal"
    return Number(
        start, end, text[start:end], value, kind, currency_of(unit, locale) if kind == "money" else None
    )


def read_number(value: object, locale: str = "en") -> Decimal:
    """The one number that the whole of `value` is. Raises `UnreadableError` otherwise.

    Args:
        value: A number, or its digits or words.
        locale: Decides the decimal mark.
    """
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        number = Decimal(str(value) if isinstance(value, float) else value)
        if not plausible(number):
            raise UnreadableError(f"A number must be finite, with at most {MAX_DIGITS} digits.", "impossible")
        return number
    if not isinstance(value, str) or len(value) > MAX_VALUE_LENGTH:
        raise UnreadableError(f"Expected a number of at most {MAX_VALUE_LENGTH} characters, such as 1470.5.")
    text = value.strip().rstrip(".。!！")
    if re.fullmatch(r"\D?\d{1,3}([ '’]\d{3})+([.,]\d+)?( ?\D+)?", text):
        text = re.sub(r"(?<=\d)[ '’](?=\d)", "", text)
    if figure := re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?[x×*] ?10\^([+-]?[0-9]+)", text):
        text = "e".join(figure.groups())
    # A whole value with no digit can only be in the words of a grammar, such as Japanese has from Chinese.
    is_spelt = not any(map(str.isdigit, text))
    match list(_NumberReader(text, locale).numbers()) if is_spelt else find_numbers(text, locale):
        case [found] if found.text == text:
            return found.value
        case [] if re.fullmatch(r"-?\d+[.,]\d+", folded := fold(text)):
            readings = Decimal(folded.replace(",", ".")), Decimal(re.sub("[.,]", "", folded))
            if plausible(readings[1]):
                raise UnreadableError(
                    f"{value!r} could be {readings[0]} or {readings[1]}.", "ambiguous", readings
                )
    raise UnreadableError(f"{value!r} is not one number, such as 1470.5.")


class _NumberReader(MoneyReader):
    """Finds where numbers start, and adds their signs and kinds."""

    def numbers(self) -> Iterator[Number]:
        starters, i = openers(), 0
        while i < self.count:
            token = self.tokens[i]
            if (token.digits or token.word in starters) and (found := self.number(i)):
                number, i = found
                if number:
                    yield number
            else:
                i += 1

    def number(self, first: int) -> tuple[Number | None, int] | None:
        """A number with all that marks it. No number with an index means tokens to pass over."""
        if self.after_idiom(first):
            return None, first + 1
        negative, kind, currency, i = self.prefixes(first)
        if ordinal := self.ordinal(i) if i == first else None:
            (value, j), kind = ordinal, "ordinal"
        elif amount := self.amount(i):
            value, j = amount
        else:
            return None
        if kind == "cardinal" and self.has(j, "percent"):
            kind, j = "percent", j + 1
        elif kind in ("cardinal", "money") and (money := self.money(value, j, currency)):
            (value, j, currency), kind = money, "money"
        if (i == first and self.counts_nothing(i, j)) or not plausible(value):
            return None, j
        start, end = self.tokens[first].start, self.tokens[j - 1].end
        value = value.copy_negate() if negative and value else value
        return Number(start, end, self.text[start:end], value, kind, currency), j

    def prefixes(self, i: int) -> tuple[bool, Kind, str | None, int]:
        """What stands before a number: its minus, its kind and its currency, and where it starts."""
        negative, i = self.sign(i)
        kind: Kind
        if currency := self.currency(i, "symbol"):
            kind = "money"
        elif self.has(i, "ordinal_prefix"):
            kind = "ordinal"
        elif self.has(i, "percent_prefix"):
            kind = "percent"
        else:
            return negative, "cardinal", None, i
        negative, i = (True, i + 1) if negative else self.sign(i + 1)
        return negative, kind, currency, i

    def sign(self, i: int) -> tuple[bool, int]:
        word, before = self.tokens[i].word, self.tokens[i - 1]
        if self.has(i, "minus") and not before.digits:
            return True, i + 1
        # In "3-5", "5%-8%" and "3月-5月" the dash joins two things.
        joins = self.touches(i) and (
            before.word == "-"
            or (not has_unspaced(before.word) and before.word[-1].isalnum())
            or (self.tokens[i - 2].digits and self.touches(i - 1) and before.word not in ",，:;")
        )
        figure = self.tokens[i + 1].digits or self.has(i + 1, "symbol")
        if word in ("-", "+") and figure and self.touches(i + 1) and not joins:
            return word == "-", i + 1
        return False, i

    def after_idiom(self, i: int) -> bool:
        """Whether this digit ends an idiom and the number starts at the next, as in 张三五十块."""
        return (
            self.has(i, "digit")
            and (self.has(i + 1, "digit") or self.tokens[i + 1].digits)
            and self.idiom(i, i + 1)
        )

    def counts_nothing(self, i: int, j: int) -> bool:
        token = self.tokens[i]
        if token.digits:
            # The capitals of "ORD-1234" make it an id.
            code = self.tokens[i - 2]
            return self.hyphen(i - 1) == i and self.text[code.start : code.end].isupper()
        if self.idiom(i, j) or self.has(i - 1, "vague_before") or self.has(j, "vague_after"):
            return True
        if not has_unspaced(token.word):
            return False
        # 三四个 is "three or four", and neither digit is the count.
        vague = self.has(j, "digit") or (self.has(i - 1, "digit") and not self.idiom(i - 1, i))
        return (vague and self.has(i, "digit") and (j == i + 1 or self.has(i - 1, "digit"))) or (
            j == i + 1 and self.in_word(j) and not self.is_measure(j)
        )
