"""The currency and the small change that follow a quantity."""

from decimal import Decimal

from cuecard.language.grams import has_unspaced
from cuecard.language.numbers.cursor import Read
from cuecard.language.numbers.quantities import QuantityReader
from cuecard.language.numerals import (
    number_words,
    territory_of,
    tidy,
)


class MoneyReader(QuantityReader):
    def currency(self, i: int, table: str) -> str | None:
        if not (code := self.get(i, table)):
            return None
        local = number_words("local").get(territory_of(self.locale) or "", {})
        return str(local.get(self.tokens[i].word, code))

    def money(self, value: Decimal, i: int, currency: str | None) -> tuple[Decimal, int, str] | None:
        """The amount with its unit and small change: "dollars and twenty cents", 块五."""
        j = i + bool(self.has(i, "money_suffix") and self.touches(i))
        k = self.hyphen(j) + self.has(j, "roughly")
        unit = self.currency(k, "currency")
        # In "2 $5 tickets" the sign belongs to the next number.
        if not unit and not self.tokens[k + 1].digits:
            unit = self.currency(k, "symbol")
        size = 1
        if currency := unit or currency:
            value = tidy(value * self.get(i, "money_suffix")) if j > i else value
            i = k + 1 if unit else j
        elif (change := self.get(i, "change")) and change[1]:
            size, currency = change
            value, i = value / size, i + 1
        return (*self.with_change(value, i, size), currency) if currency else None

    def with_change(self, value: Decimal, i: int, size: int) -> Read:
        """An amount plus the smaller units after it. The last unit read is 1/`size` of the currency's."""
        while read := self.whole(j := i + (self.has(i, "joiner") or self.get(i, "digit") == 0)):
            part, k = read
            change = self.get(k, "change")
            if change and change[0] > size and part < change[0] and not self.idiom(j, k):
                value, i, size = value + part / change[0], k + 1, change[0]
            elif j == i and (unsaid := self.unsaid_unit(part, i, k, size)):
                return value + part / unsaid, k
            else:
                break
        return value, i

    def unsaid_unit(self, part: Decimal, i: int, j: int, size: int) -> int | None:
        """The size of the unit left out after `part`: 10 for 三块五, and 100 for "three dollars fifty"."""
        counts_other = (self.has(j, "measures") or self.has(j, "currency")) and not self.has(j, "particles")
        if counts_other or not self.has(i - 1, "currency" if size == 1 else "change"):
            return None
        if not has_unspaced(self.tokens[i - 1].word):
            return 100 if 10 <= part < 100 and self.ends(j) else None
        return size * 10 if self.touches(i) and part < 10 and not self.in_word(j) else None
