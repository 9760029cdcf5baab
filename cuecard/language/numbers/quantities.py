"""Whole numbers, decimals, fractions and ranks, by recursive descent."""

from decimal import Decimal

from cuecard.language.grams import has_unspaced
from cuecard.language.numbers.cursor import NumeralText, Read
from cuecard.language.numerals import (
    MAX_DIGITS,
    decimal_mark,
    from_digits,
    tidy,
)

# No number is longer, and the bound keeps a run of number words linear.
MAX_TOKENS = 40

Group = tuple[Decimal, int]
"""A part of a number and the scale that it ends in: 2000 and 1000 for "two thousand"."""


def _total(groups: list[Group], rest: Decimal = Decimal(0)) -> Decimal:
    return tidy(sum(group for group, _ in groups) + rest)


def _add_group(groups: list[Group], value: Decimal, scale: int) -> bool:
    """Add a group, which takes in the smaller ones before it. False if it is too large to follow them."""
    while groups and (groups[-1][1] < scale or not value):
        value += groups.pop()[0]
    if groups and value * scale >= groups[-1][1]:
        return False
    groups.append((value * scale, scale))
    return True


class QuantityReader(NumeralText):
    def ordinal(self, i: int) -> Read | None:
        if rank := self.get(i, "ordinal"):
            return Decimal(rank), i + 1
        if self.tokens[i].digits:
            suffixed = self.has(i + 1, "ordinal_suffix") and self.touches(i + 1)
            return (read[0], i + 2) if suffixed and (read := self.small(i)) else None
        if self.has(i, "small") and (read := self.whole(i)):
            value, j = read
            j = self.hyphen(j) + (self.has(j, "joiner") and value >= 100)
            if (rank := self.get(j, "ordinal")) and value >= 20 and value % (10 if rank < 10 else 100) == 0:
                return value + rank, j + 1
        return None

    def amount(self, i: int) -> Read | None:
        """A whole number or a fraction: "two thirds", "half a million", "two and a half million"."""
        # "Half a million" and "a quarter of a million" need no number before the part.
        k = i + self.has(i, "article")
        if below := self.get(k, "part"):
            k += 1 + self.has(k + 1, "of")
            k += self.has(k, "article")
            if scale := self.get(k, "scale"):
                return tidy(Decimal(scale) / below), k + 1
        read = None if self.has(i, "article") else self.fraction(i)
        if (
            read
            and self.has(read[1], "of")
            and self.has(read[1] + 1, "article")
            and (whole := self.whole(read[1] + 1))
        ):
            return tidy(read[0] * whole[0]), whole[1]
        if not read and (read := self.whole(i)) and self.has(read[1], "joiner"):
            value, j = read
            if part := self.fraction(j + 1):
                # "A million and a half" adds half of the million.
                scale = None if has_unspaced(self.tokens[j].word) else self.get(j - 1, "scale")
                if scale and (smaller := self.get(part[1], "scale")):
                    return tidy(value + part[0] * smaller), part[1] + 1
                read = tidy(value + part[0] * (scale or 1)), part[1]
        if read and (scale := self.get(read[1], "scale")) and self.has(read[1] - 1, "denominator"):
            return tidy(read[0] * scale), read[1] + 1
        return read

    def fraction(self, i: int) -> Read | None:
        if self.has(i + 1, "percent_prefix") and self.get(i, "digit") == 1 and (top := self.whole(i + 2)):
            return top[0] / 100, top[1]
        if not (read := (Decimal(1), i + 1) if self.has(i, "article") else self.whole(i)):
            return None
        value, j = read
        if self.has(j, "parts_of") and value and (top := self.whole(j + 1)):
            return top[0] / value, top[1]
        j = self.hyphen(j)
        below = self.get(j, "denominator")
        # "Two thirds" agrees in number, and "two third parties" does not.
        if (
            below
            and value < below
            and not self.tokens[i].digits
            and (value == 1) != self.tokens[j].word.endswith("s")
        ):
            return value / below, j + 1
        return None

    def small(self, i: int) -> Read | None:
        """Digits, a word or two below a hundred, or one Chinese digit."""
        token = self.tokens[i]
        if token.digits:
            value = from_digits(token.word, decimal_mark(self.locale))
            if (
                value is not None
                and (scale := self.get(i + 1, "suffix"))
                and (self.touches(i + 1) or self.tokens[i + 2].word not in ("/", "-"))
            ):
                return tidy(value * scale), i + 2
            return None if value is None else (value, i + 1)
        if (word := self.get(i, "small")) is None:
            return None if (digit := self.get(i, "digit")) is None else (Decimal(digit), i + 1)
        j = self.hyphen(i + 1)
        if word >= 20 and 0 < (self.get(j, "small") or 0) < 10:
            return Decimal(word + self.get(j, "small")), j + 1
        return Decimal(word), i + 1

    def spelled_digits(self, i: int, table: str) -> tuple[str, int]:
        digits = ""
        while len(digits) < MAX_DIGITS and (digit := self.get(i, table)) is not None and digit < 10:
            digits, i = digits + str(digit), i + 1
        return digits, i

    def whole(self, i: int) -> Read | None:
        """Groups that each end in a scale word ("two thousand", 三百), then a remainder and decimals."""
        if read := self.digit_by_digit(i):
            return read
        groups: list[Group] = []
        best: Read | None = None
        before_joiner: Read | None = None
        j = i
        while j - i < MAX_TOKENS:
            k = j + bool(groups and self.links_groups(j))
            if k > j and self.has(j, "joiner"):
                before_joiner = best
                if self.has(k + 1, "denominator"):
                    break
            read = self.multiplier(k, groups, linked=k > j)
            if not read or (groups and read[0] >= groups[-1][1]):
                break
            value, k = read
            m = self.hyphen(k) + self.has(k, "roughly")
            if not (scale := self.get(m, "scale")):
                return self.with_remainder(groups, value, j, k) or best
            if not _add_group(groups, value, scale):
                # "One thousand and two thousand" are two numbers.
                return before_joiner or best
            j = m + 1
            best = _total(groups), j
        return best

    def digit_by_digit(self, i: int) -> Read | None:
        """Chinese digits with no scale words, such as 二零二四. Two alone, as in 三四, are a rough count."""
        digits, j = self.spelled_digits(i, "digit")
        if (len(digits) > 2 or (len(digits) == 2 and "0" in digits)) and not self.has(j, "scale"):
            return Decimal(digits), j
        return None

    def links_groups(self, i: int) -> bool:
        """Whether this is the "and" of "a hundred and five", or the 零 of 一百零五."""
        return self.get(i, "digit") == 0 or self.tokens[i].word == "and"

    def multiplier(self, i: int, groups: list[Group], *, linked: bool) -> Read | None:
        """The number that opens a group, which 十五 and "a hundred" leave unsaid."""
        if read := self.small(i):
            return self.decimals(*read)
        if self.get(i, "scale") == 10 and not (groups and groups[-1][1] == 10):
            return Decimal(1), i
        if groups:
            return None if linked else self.decimals(Decimal(0), i)
        if self.has(i, "bare_scale"):
            return Decimal(1), i
        return (Decimal(1), i + 1) if self.has(i, "article") and self.has(i + 1, "scale") else None

    def with_remainder(self, groups: list[Group], value: Decimal, i: int, j: int) -> Read | None:
        """The groups plus the `value` from `i` to before `j`, if that belongs to them."""
        if i == j:
            return None
        if not groups:
            return value, j
        in_english = not has_unspaced(self.tokens[i - 1].word)
        # In "two hundred 5 times" the digits start a new number.
        if in_english and self.tokens[i].digits:
            return None
        # 两万三 leaves out the last scale word.
        clipped = j == i + 1 and value < 10 and not in_english
        return _total(groups, value * groups[-1][1] / 10 if clipped else value), j

    def decimals(self, value: Decimal, i: int) -> Read:
        if self.has(i, "point") and not self.tokens[i - 1].digits:
            digits, j = self.spelled_digits(i + 1, "digit" if has_unspaced(self.tokens[i].word) else "small")
            if not digits and self.has(i + 1, "small") and (pair := self.small(i + 1)):
                digits, j = str(pair[0]), pair[1]
            # 三点五十 and 三点五分 are times of day.
            if digits and self.get(j, "scale") != 10 and not self.has(j, "change"):
                return value + Decimal(f"0.{digits}"), j
        return value, i
