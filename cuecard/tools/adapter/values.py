"""Reading single values: as the type that the author declared, or as what the key's name says."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, tzinfo
from decimal import Decimal
from functools import cache
from typing import Any, Literal, Self

from cuecard.core.errors import UnreadableError
from cuecard.language.numbers import read_number
from cuecard.language.times import read_time
from cuecard.language.values import ScalarReader
from cuecard.tools.adapter.notation import EITHER, Notation
from cuecard.tools.adapter.raw import Written
from cuecard.tools.adapter.vocabulary import is_absent, is_time_ago, listed, mentions

TimeKind = Literal["date", "time", "datetime"]

_NUMERAL = re.compile(r"[-+]?\d{1,30}(\.\d+)?([eE][-+]?\d\d?)?", re.ASCII)
_FIGURES = re.compile(r"[-+]?\d[\d.,．，'’\s]*([eE][-+]?\d\d?)?")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
# A thousands group has three digits, so in a machine's output these can only be decimals.
_DECIMAL_COMMA = re.compile(r"-?(\d{1,30}|\d{1,3}(\.\d{3}){1,9}),\d\d?", re.ASCII)
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d([.,]\d+)?)? ?(Z|[+-]\d\d(:?\d\d)?)?)?", re.ASCII)
_FULL_DATE = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)|\d\d?[/.-]\d\d?[/.-]\d\d")
_AMOUNT = re.compile(r"(-?)\s*([^\d\s.,-]{0,4})\s*(-?\d[\d.,'’\s]*?)\s*([^\d\s.,]{0,3})")
# Under a time key, a number between these is an epoch of 1998 to 2100, in seconds or milliseconds.
_EPOCHS = (9e8, 4.1e9)
_LONGEST_VALUE = 64
_RAISED = re.compile("[⁰¹²³⁴-⁹]")


def zoned(moment: datetime, business: tzinfo | None, written_in: tzinfo | None = None) -> datetime:
    """A moment in the business's zone. A wall time that the clocks skip or repeat is not guessed."""
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=written_in or business)
        if moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset():
            exists = moment.astimezone(UTC).astimezone(moment.tzinfo).time() == moment.time()
            raise UnreadableError("The clocks change at this time.", "ambiguous" if exists else "impossible")
    try:
        return moment.astimezone(business)
    except OverflowError as error:
        raise UnreadableError("The time is out of range.", "impossible") from error


def split_currency(text: str) -> tuple[str, str]:
    """`1,200` and `$` for `$1,200`. Text that is no amount with a currency comes back whole."""
    match = _AMOUNT.fullmatch(text.strip()) if len(text) <= _LONGEST_VALUE else None
    if match and (unit := match[2] + match[4]) in currencies():
        return match[1] + match[3], unit
    return text, ""


@cache
def currencies() -> frozenset[str]:
    """ISO codes, signs and words that may stand beside an amount."""
    from babel import Locale

    english = Locale("en")
    return frozenset(
        {*english.currencies, *english.currency_symbols.values(), *listed("currency_words"), "￥", "RMB"}
    )


@dataclass(frozen=True)
class BackendReader(ScalarReader):
    """Reads values in the notations that backends use."""

    zone: tzinfo | None = None
    """The zone of times written without one, if that is not the business's."""
    notation: Notation | None = None

    def in_zone(self, zone: tzinfo | None) -> Self:
        return self if zone is self.zone else replace(self, zone=zone)

    def text(self, value: Any) -> str:
        return value.digits if isinstance(value, Written) else str(value)

    def whole(self, number: Decimal) -> int | Decimal:
        # A fraction in an int field is left for validation to reject.
        return int(number) if number == number.to_integral_value() else number

    def undeclared(self, value: Any, kind: str) -> Any:
        """A value under a key of this kind. What cannot safely be told stays as it came."""
        if isinstance(value, str):
            if is_absent(value, kind):
                return None
            if kind in ("id", "text", "name", "secret") or len(value) > _LONGEST_VALUE:
                return value
            try:
                return self._by_key(value, kind)
            except UnreadableError as error:
                if error.why == "unreadable":
                    return value
                raise
        if isinstance(value, datetime):
            return zoned(value, self.now.tzinfo, self.zone)
        if isinstance(value, bool) or not isinstance(value, (int, float, Decimal)):
            return value
        if not is_finite(value):
            return None
        if kind == "money" or (kind == "total" and not isinstance(value, int)):
            return self.number(value)
        if kind == "time" and _is_epoch(value):
            return self.moment(value, "datetime")
        return float(value) if isinstance(value, Written) else value

    def _by_key(self, value: str, kind: str) -> Any:
        text = value.strip()
        if iso := _ISO.fullmatch(text):
            if text.startswith("0000-00-00"):  # MySQL's way to write no date.
                return None
            if kind == "time" or text.startswith(("19", "20")):
                return self.moment(text, "datetime" if iso[1] else "date")
        if kind == "time" or is_time_ago(text):
            meant = _time_kind(text)
            return self.moment(text, meant) if meant else value
        if kind not in ("money", "total", "count"):
            return value
        digits, currency = split_currency(text)
        if not _FIGURES.fullmatch(digits) or (currency and kind == "count"):
            return value
        number = self.number(digits)
        counted = kind == "count" or (kind == "total" and not currency and digits.isdecimal())
        return int(number) if counted and number == int(number) else number

    def number(self, value: Any) -> Decimal:
        if isinstance(value, Written):
            return Decimal(value.digits)
        if isinstance(value, bool | date | time):
            raise UnreadableError("A number was expected.")
        if not isinstance(value, str):
            return Decimal(str(value))
        digits = value if _NUMERAL.fullmatch(value) else split_currency(value)[0]
        if _RAISED.search(digits):
            raise UnreadableError("A raised figure may be cents, a power or a footnote.", "ambiguous")
        digits = _SPACED_THOUSANDS.sub("", unicodedata.normalize("NFKC", digits).strip())
        if self.notation and EITHER.fullmatch(digits) and (number := self.notation.read(digits)):
            return number
        if _DECIMAL_COMMA.fullmatch(digits):
            return Decimal(digits.replace(".", "").replace(",", "."))
        # A backend's plain numeral has a decimal point whatever the customer's locale is.
        return Decimal(digits) if _NUMERAL.fullmatch(digits) else read_number(digits, self.locale)

    def moment(self, value: Any, kind: TimeKind) -> Any:
        if isinstance(value, str) and (iso := _ISO.fullmatch(value)) and (iso[1] or kind == "date"):
            try:
                value = datetime.fromisoformat(value) if iso[1] else date.fromisoformat(value)
            except ValueError as error:
                raise UnreadableError(f"There is no such time: {error}.", "impossible") from error
        if not isinstance(value, date | time):
            now = self.now.astimezone(self.zone) if self.zone else self.now
            value = read_time(
                float(value) if isinstance(value, float | Decimal) else value, kind, now, self.locale
            )
        if not isinstance(value, datetime):
            if isinstance(value, date) and kind != "date":
                raise UnreadableError("The value has no time of day.", "ambiguous")
            return value
        moment = zoned(value, self.now.tzinfo, self.zone)
        return moment if kind == "datetime" else moment.date() if kind == "date" else moment.time()


def is_finite(value: Any) -> bool:
    """False for NaN and infinity, which is how data frames and some drivers write no value."""
    if isinstance(value, Decimal):
        return value.is_finite()
    return not isinstance(value, float) or math.isfinite(value)


def _is_epoch(number: float | Decimal) -> bool:
    return any(_EPOCHS[0] * scale <= number <= _EPOCHS[1] * scale for scale in (1, 1000))


def _time_kind(text: str) -> TimeKind | None:
    """What text under a time key names. "3 days", "Friday" and "12:30" (perhaps a span) name none."""
    if _NUMERAL.fullmatch(text):
        return "datetime" if _is_epoch(Decimal(text)) else None
    has_clock = ":" in text or mentions(text, "clock")
    # "Tomorrow morning" says more than a date can hold.
    names_day = mentions(text, "relative_days") if has_clock else text.lower() in listed("relative_days")
    if names_day or _FULL_DATE.search(text) or mentions(text, "relative"):
        return "datetime" if has_clock else "date"
    return None
