"""The calendar days that a match's fields can mean."""

from calendar import monthrange
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cache
from typing import Literal, TypeVar

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

from cuecard.language.numerals import babel_locale, territory_of
from cuecard.language.times.tokens import Fields
from cuecard.language.wording import language_of

Prefer = Literal["future", "past"] | None
When = TypeVar("When", date, datetime)

DAY_FIELDS = frozenset(
    {"day", "days", "weekday", "weeks", "near", "side", "nth", "numeric", "easter", "span", "sign", "in_week"}
    | {"anchor", "also", "count", "plus", "month", "months", "year", "years", "yy", "century"}
)
SECONDS = {
    "seconds": 1,
    "minutes": 60,
    "hours": 3600,
    "days": 86_400,
    "weeks": 604_800,
    "fortnights": 1_209_600,
}
MONTHS = {"months": 1, "years": 12, "decades": 120}
# A two-digit year is at most this far ahead; otherwise it is in the past.
YEARS_AHEAD = 20


@dataclass(frozen=True)
class Vantage:
    """What a time is read against."""

    now: datetime
    locale: str
    prefer: Prefer

    @property
    def today(self) -> date:
        return self.now.date()


def days(fields: Fields, vantage: Vantage) -> list[date]:
    """Every day meant, earliest first. Empty if there is no such day."""
    if "also" in fields:
        # "Tomorrow, Thursday" names one day twice.
        rest = {name: value for name, value in fields.items() if name not in ("also", "span", "sign")}
        both = set(days(fields["also"], vantage)) & set(days(rest, replace(vantage, prefer=None)))
        return [day + shift(fields) if "span" in fields else day for day in both]
    if "anchor" in fields:
        # "The Monday after Easter" is one to seven days from it.
        sign = fields["sign"]
        return [
            day + timedelta(sign * ((sign * (fields["weekday"] - day.weekday()) - 1) % 7 + 1))
            for day in days(fields["anchor"], vantage)
        ]
    if "span" not in fields:
        return _anchors(fields, vantage)
    if moves_clock(fields):
        return []
    if "in_week" in fields:
        day = vantage.today + shift(fields)
        return [day + timedelta(fields["weekday"] - day.weekday())]
    return [day + shift(fields) for day in _anchors(fields, vantage)]


def shift(fields: Fields) -> relativedelta:
    """A match's signed duration. Whole months follow the calendar, and a part of one is 30 days' share."""
    months = sum(count * MONTHS.get(unit, 0) for unit, count in fields["span"])
    seconds = sum(count * SECONDS.get(unit, 0) for unit, count in fields["span"])
    rest = timedelta(days=round(months % 1 * 30), seconds=seconds)
    delta = relativedelta(
        months=int(months), days=rest.days, seconds=rest.seconds, microseconds=rest.microseconds
    )
    return -delta if fields.get("sign") == -1 else delta


def moves_clock(fields: Fields) -> bool:
    """Whether a match's duration holds a part of a day."""
    return bool(sum(count * SECONDS.get(unit, 0) for unit, count in fields.get("span", ())) % SECONDS["days"])


def nearest(candidates: Iterable[When], present: When, prefer: str | None) -> list[When]:
    """The last candidate before the present and the first after it, or the preferred one."""
    ordered = sorted(candidates)
    if present in ordered:
        return [present]
    past = [when for when in ordered if when < present][-1:]
    future = [when for when in ordered if when > present][:1]
    return {"past": past, "future": future}.get(prefer or "") or past + future


def year_of(fields: Fields, vantage: Vantage) -> int | None:
    today = vantage.today
    if "century" in fields:
        return int(fields["century"] * 100 + fields["yy"])
    if "yy" in fields:
        latest = today.year + (0 if vantage.prefer == "past" else YEARS_AHEAD)
        return int(latest - (latest - fields["yy"]) % 100)
    return today.year + fields["years"] if "years" in fields else fields.get("year")


def _anchors(fields: Fields, vantage: Vantage) -> list[date]:
    today = vantage.today
    if "numeric" in fields:
        rest = {name: value for name, value in fields.items() if name != "numeric"}
        for orders in _orders(fields["numeric"], vantage.locale):
            if found := {day for order in orders for day in _anchors(rest | order, vantage)}:
                return sorted(found)
        return []
    if fields.keys() & {"day", "nth", "easter"}:
        return _dated(fields, vantage)
    if "count" in fields:
        # "Two Mondays from now" counts them.
        (first,) = _weekdays({"weekday": fields["weekday"], "side": fields["side"]}, vantage)
        return [first + timedelta(7 * (fields["count"] - 1)) * (1 if first > today else -1)]
    if "weekday" in fields:
        return _weekdays(fields, vantage)
    return [today + relativedelta(**{unit: fields.get(unit, 0) for unit in ("years", "months", "days")})]


def _weekdays(fields: Fields, vantage: Vantage) -> list[date]:
    today, week = vantage.today, timedelta(7)
    day = today + timedelta(fields["weekday"] - today.weekday())
    if "weeks" in fields:
        return [day + week * fields["weeks"]]
    if fields.get("near") == "last":
        # Said on a Friday, "last Monday" is this week's to some people and last week's to others.
        return [day - week, day] if day < today else [day - week]
    if fields.get("near") == "this" and day >= today:
        return [day]
    around = [day - week, day, day + week]
    if side := fields.get("side"):
        return nearest((other for other in around if other != today), today, side)
    if day == today:
        return {"past": around[:2], "future": around[1:], None: around}[vantage.prefer]
    return nearest(around, today, vantage.prefer)


def _dated(fields: Fields, vantage: Vantage) -> list[date]:
    today = vantage.today
    year = year_of(fields, vantage)
    candidates = list(_occurrences(fields, year, today))
    if "side" in fields:
        candidates = [day for day in candidates if day != today]
    if "weekday" not in fields or "nth" in fields:
        return nearest(candidates, today, fields.get("side", vantage.prefer))
    # A weekday picks between the nearest days, and a wrong one makes the date impossible.
    agreeing = (day for day in nearest(candidates, today, None) if day.weekday() == fields["weekday"])
    return nearest(agreeing, today, vantage.prefer)


def _occurrences(fields: Fields, year: int | None, today: date) -> Iterator[date]:
    if "month" in fields or "easter" in fields:
        reach = 8 if fields.get("day") == 29 else 1
        years = [year] if year else range(today.year - reach, today.year + reach + 1)
        months = [(each, fields.get("month", 1)) for each in years]
    else:
        steps = [fields["months"]] if "months" in fields else range(-2, 3)
        indexes = (divmod(today.year * 12 + today.month - 1 + step, 12) for step in steps)
        months = [(each, index + 1) for each, index in indexes]
    for each, month in months:
        with suppress(ValueError, IndexError):
            yield _day_in(each, month, fields)


def _day_in(year: int, month: int, fields: Fields) -> date:
    if "easter" in fields:
        return easter(year) + timedelta(fields["easter"])
    if "nth" not in fields:
        return date(year, month, monthrange(year, month)[1] if fields["day"] == -1 else fields["day"])
    first, length = monthrange(year, month)
    matching = range(1 + (fields["weekday"] - first) % 7, length + 1, 7)
    return date(year, month, matching[fields["nth"] - (fields["nth"] > 0)]) + timedelta(fields.get("plus", 0))


def _orders(parts: tuple[str, ...], locale: str) -> list[list[Fields]]:
    """The ways to read digits as a date, in ranks. A later rank counts only if the earlier give no day."""

    def read(*names: str) -> Fields:
        return {
            "yy" if name == "year" and len(part) < 4 else name: int(part)
            for name, part in zip(names, parts, strict=False)
        }

    month_first, day_first = read("month", "day", "year"), read("day", "month", "year")
    year_first = read("year", "month", "day")
    if len(parts[0]) == 4:
        return [[year_first]]
    order = _order_in(locale)
    if order == "y" and len(parts) == 2:
        return [[month_first], [day_first]]
    ranks = {"M": [[month_first], [day_first]], "d": [[day_first], [month_first]]}.get(
        order, [[month_first, day_first]]
    )
    if len(parts) == 3 and len(parts[2]) < 4:
        if len(parts[2]) == 1:
            return [[year_first]]
        return [[year_first], *ranks] if order == "y" or int(parts[0]) > 31 else ranks
    return ranks


@cache
def _order_in(locale: str) -> str:
    """What the locale writes first: "y", "M" or "d". English needs a territory to tell."""
    if language_of(locale) == "en" and not territory_of(locale):
        return ""
    pattern: str = babel_locale(locale).date_formats["short"].pattern
    return next(letter for letter in pattern if letter in "yMd")
