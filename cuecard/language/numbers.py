"""Numbers in digits, English words and Chinese numerals, with their currency, percent sign or rank."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from cuecard.core.errors import UnreadableError
from cuecard.language.numerals import (
    LANGUAGES,
    MAX_DIGITS,
    MAX_VALUE_LENGTH,
    NumeralToken,
    decimal_mark,
    fold,
    from_digits,
    idiom_index,
    number_words,
    openers,
    plausible,
    territory_of,
    tidy,
    token_pattern,
)
from cuecard.language.wording import language_of

# No number is longer, and the bound keeps a run of number words linear.
MAX_TOKENS = 40

Kind = Literal["cardinal", "ordinal", "percent", "money"]
Read = tuple[Decimal, int]
"""A value and the index of the token after it."""
Group = tuple[Decimal, int]
"""A part of a number and the scale that it ends in: 2000 and 1000 for "two thousand"."""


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
        text: English or Chinese text.
        locale: Decides the decimal mark, and which currency a sign such as $ stands for.
    """
    return list(_NumberReader(text, locale).numbers())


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
    match find_numbers(text, locale):
        case [found] if found.text == text:
            return found.value
        case [] if re.fullmatch(r"-?\d+[.,]\d+", folded := fold(text)):
            readings = Decimal(folded.replace(",", ".")), Decimal(re.sub("[.,]", "", folded))
            if plausible(readings[1]):
                raise UnreadableError(
                    f"{value!r} could be {readings[0]} or {readings[1]}.", "ambiguous", readings
                )
    raise UnreadableError(f"{value!r} is not one number, such as 1470.5.")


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


class _NumberReader:
    """Recursive descent over one text. Each method reads at a token's index and moves nothing."""

    def __init__(self, text: str, locale: str) -> None:
        self.text, self.folded, self.locale = text, fold(text), locale
        self.tokens = [
            NumeralToken(match[0], match.start(), match.end(), match.lastgroup == "digits")
            for match in token_pattern().finditer(self.folded)
        ]
        self.count = len(self.tokens)
        # Padding spares every look ahead, and the look behind at index -1, a bounds check.
        self.tokens += [NumeralToken("", -2, -2)] * 6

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

    def has(self, i: int, table: str) -> bool:
        return self.tokens[i].word in number_words(table)

    def get(self, i: int, table: str) -> Any:
        return number_words(table).get(self.tokens[i].word)

    def touches(self, i: int) -> bool:
        """Whether the token follows the one before it with no space."""
        return self.tokens[i - 1].end == self.tokens[i].start

    def hyphen(self, i: int) -> int:
        return i + (self.tokens[i].word == "-" and self.touches(i) and self.touches(i + 1))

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
            or (before.word.isascii() and before.word[-1].isalnum())
            or (self.tokens[i - 2].digits and self.touches(i - 1) and before.word not in ",，:;")
        )
        figure = self.tokens[i + 1].digits or self.has(i + 1, "symbol")
        if word in ("-", "+") and figure and self.touches(i + 1) and not joins:
            return word == "-", i + 1
        return False, i

    def currency(self, i: int, table: str) -> str | None:
        if not (code := self.get(i, table)):
            return None
        local = number_words("local").get(territory_of(self.locale) or "", {})
        return str(local.get(self.tokens[i].word, code))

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
                scale = self.get(j - 1, "scale") if self.tokens[j].word.isascii() else None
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
            if not (scale := self.get(m, "scale")) or self.may_be_foreign(m):
                return self.with_remainder(groups, value, j, k) or best
            if not _add_group(groups, value, scale):
                # "One thousand and two thousand" are two numbers.
                return before_joiner or best
            j = m + 1
            best = _total(groups), j
        return best

    def may_be_foreign(self, i: int) -> bool:
        """After digits, a word may be the locale's own: a Spanish "5 mil" is not five million."""
        in_other_language = language_of(self.locale) not in LANGUAGES
        return in_other_language and self.tokens[i - 1].digits and self.tokens[i].word.isascii()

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
        in_english = self.tokens[i - 1].word.isascii()
        # In "two hundred 5 times" the digits start a new number.
        if in_english and self.tokens[i].digits:
            return None
        # 两万三 leaves out the last scale word.
        clipped = j == i + 1 and value < 10 and not in_english
        return _total(groups, value * groups[-1][1] / 10 if clipped else value), j

    def decimals(self, value: Decimal, i: int) -> Read:
        if self.has(i, "point") and not self.tokens[i - 1].digits:
            digits, j = self.spelled_digits(i + 1, "small" if self.tokens[i].word.isascii() else "digit")
            if not digits and self.has(i + 1, "small") and (pair := self.small(i + 1)):
                digits, j = str(pair[0]), pair[1]
            # 三点五十 and 三点五分 are times of day.
            if digits and self.get(j, "scale") != 10 and not self.has(j, "change"):
                return value + Decimal(f"0.{digits}"), j
        return value, i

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
        if self.tokens[i - 1].word.isascii():
            return 100 if 10 <= part < 100 and self.ends(j) else None
        return size * 10 if self.touches(i) and part < 10 and not self.in_word(j) else None

    def ends(self, i: int) -> bool:
        return self.tokens[i].word in ("", ".", "!", "?") or (self.tokens[i].word == "," and self.touches(i))

    def in_word(self, i: int) -> bool:
        """Whether the Chinese numeral before this token begins a word, as in 一起 or 四川."""
        word = self.tokens[i].word
        joined = self.touches(i) and word.isalpha() and not word.isascii() and self.has(i - 1, "digit")
        return joined and not (
            word[0] in number_words("measures") or self.has(i, "particles") or self.has(i, "digit")
        )

    def idiom(self, i: int, j: int) -> bool:
        """Whether an idiom holds all the tokens from `i` to before `j`."""
        start, end = self.tokens[i].start, self.tokens[j - 1].end
        for idiom, offset in idiom_index().get(self.tokens[i].word, ()):
            left, right = start - offset, start - offset + len(idiom)
            if left >= 0 and right >= end and self.folded.startswith(idiom, left):
                edges = self.folded[left - 1 : left] + self.folded[right : right + 1]
                if not (idiom.isascii() and any(map(str.isalpha, edges))):
                    return not self.folded.startswith(tuple(number_words("not_idioms")), start)
        return False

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
        if token.word.isascii():
            return False
        # 三四个 is "three or four", and neither digit is the count.
        vague = self.has(j, "digit") or (self.has(i - 1, "digit") and not self.idiom(i - 1, i))
        return (vague and self.has(i, "digit") and (j == i + 1 or self.has(i - 1, "digit"))) or (
            j == i + 1 and self.in_word(j)
        )
