"""Turns a match's fields into every time, duration or range that they can mean."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from typing import Literal
from zoneinfo import ZoneInfo, available_timezones

from dateutil.relativedelta import relativedelta

from cuecard.language.times.days import (
    DAY_FIELDS,
    SECONDS,
    Vantage,
    days,
    moves_clock,
    nearest,
    shift,
    year_of,
)
from cuecard.language.times.tokens import Fields, table

Point = date | time | datetime
Reading = Point | timedelta | tuple[Point, Point]
Kind = Literal["date", "time", "datetime", "duration", "range"]

DAY = timedelta(1)
_NOMINAL_SECONDS = SECONDS | {"months": 30 * 86_400, "years": 365 * 86_400, "decades": 3650 * 86_400}


def kind_of(symbol: str, fields: Fields) -> Kind:
    if symbol == "DURATION":
        return "duration"
    if symbol in ("PERIOD", "RANGE"):
        return "range"
    if "hour" in fields or "this_time" in fields:
        return "time" if DAY_FIELDS.isdisjoint(fields) else "datetime"
    return "datetime" if "now" in fields or "stamp" in fields or _by_the_clock(fields) else "date"


def readings(symbol: str, fields: Fields, vantage: Vantage) -> list[Reading]:
    """Every reading of a match. Empty if it is impossible."""
    try:
        match symbol:
            case "DURATION":
                return [timedelta(seconds=sum(_NOMINAL_SECONDS[unit] * n for unit, n in fields["span"]))]
            case "PERIOD":
                return [*_periods(fields, vantage)]
            case "RANGE":
                return [*_ranges(fields, vantage)]
        return [*_points(fields, vantage)]
    except (ValueError, OverflowError):
        return []


def localize(moment: datetime, now: datetime, zone: tzinfo | None = None) -> list[datetime]:
    """`moment` in the zone of `now`. A naive one has no reading in a DST gap, and two in an overlap."""
    if moment.tzinfo:
        return [moment.astimezone(now.tzinfo)]
    zone = zone or now.tzinfo
    instants = sorted({moment.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)})
    real = (instant for instant in instants if instant.astimezone(zone).replace(tzinfo=None) == moment)
    return [instant.astimezone(now.tzinfo) for instant in real]


def distinct(found: Iterable[Reading]) -> list[Reading]:
    # Python takes the two instants of a DST overlap to be equal.
    return list({(item, isinstance(item, datetime) and item.fold): item for item in found}.values())


def _by_the_clock(fields: Fields) -> bool:
    """Whether this is "in 2 hours", which counts from the present instant, and not "in 2 days"."""
    small = any(_NOMINAL_SECONDS[unit] < SECONDS["days"] for unit, _ in fields.get("span", ()))
    return (small or moves_clock(fields)) and fields.keys() & DAY_FIELDS == {"span", "sign"}


def _points(fields: Fields, vantage: Vantage) -> list[Point]:
    now = vantage.now
    if "this_time" in fields:
        fields = fields | {"hour": now.hour, "minute": now.minute, "second": now.second, "exact": 1}
    if "stamp" in fields:
        return [*localize(datetime.fromisoformat(fields["stamp"]), now, _zone(fields))]
    match kind_of("POINT", fields):
        case "date":
            return [*days(fields, vantage)]
        case "time":
            moments = [datetime.combine(vantage.today, time()) + clock for clock in _clocks(fields)]
            if "zone" in fields:
                moments = [there for moment in moments for there in localize(moment, now, _zone(fields))]
            return [moment.time() for moment in moments]
    if "now" in fields:
        return [now]
    if "hour" not in fields:
        # Hours elapse, whatever the wall clock does in between.
        return [(now.astimezone(UTC) + shift(fields)).astimezone(now.tzinfo)]
    return [
        moment
        for day in days(fields, vantage)
        for clock in _clocks(fields)
        for moment in localize(datetime.combine(day, time()) + clock, now, _zone(fields))
    ]


def _clocks(fields: Fields) -> list[timedelta]:
    """Each time of day meant, from the day's start. The small hours of "tonight" lie past 24."""
    hour, minute, second = fields["hour"], fields.get("minute", 0), fields.get("second", 0)
    if hour > 24 or minute > 59 or second > 59 or (hour == 24 and (minute or second)):
        return []
    minute += fields.get("past", 0) - fields.get("before", 0)
    hours = _hours(fields)
    if "part" in fields:
        first, last = table("parts")[fields["part"]]
        within = {h for each in hours for h in (each, each + 24) if first <= h + minute / 60 < last}
        hours = sorted(within) or (hours if "meridiem" in fields else [])
    micro = fields.get("microsecond", 0)
    return [timedelta(hours=each, minutes=minute, seconds=second, microseconds=micro) for each in hours]


def _hours(fields: Fields) -> list[int]:
    """The hours of the 24 that the written hour can be, before any part of the day narrows them."""
    hour = fields["hour"]
    if "meridiem" in fields:
        return [hour % 12 + fields["meridiem"]] if hour <= 12 or (hour < 24 and fields["meridiem"]) else []
    if "midnight" in fields:
        return [0] if DAY_FIELDS.isdisjoint(fields) else [0, 24]
    written_in_full = "digital" in fields and fields.keys() & {"year", "numeric"}
    if not 0 < hour <= 12 or ("part" not in fields and ("exact" in fields or written_in_full)):
        return [hour]
    return [hour % 12, hour % 12 + 12]


def _zone(fields: Fields) -> tzinfo | None:
    zone = fields.get("zone")
    if not isinstance(zone, str):
        return None if zone is None else timezone(timedelta(minutes=zone))
    if name := _zone_names().get(zone.lower()):
        return ZoneInfo(name)
    raise ValueError(f"No time zone is named {zone}.")


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _periods(fields: Fields, vantage: Vantage) -> list[tuple[Point, Point]]:
    """A week, month, year or "the last 3 days", as its first and last day."""
    today = vantage.today
    if "span" in fields:
        here = vantage.now if _by_the_clock(fields) else today
        (there,) = _points(fields, vantage)
        return [(here, there) if fields["sign"] > 0 else (there, here)]
    if "weeks" in fields:
        monday = today + timedelta(7 * fields["weeks"] - today.weekday())
        return [(monday + DAY * (5 if "weekend" in fields else 0), monday + DAY * 6)]
    year = year_of(fields, vantage)
    if "months" in fields:
        firsts = [today.replace(day=1) + relativedelta(months=fields["months"])]
    elif "month" not in fields:
        return [(date(year or today.year, 1, 1), date(year or today.year, 12, 31))]
    else:
        present = today.replace(day=1)
        years = [year] if year else range(today.year - 1, today.year + 2)
        candidates = {date(each, fields["month"], 1) for each in years} - (
            {present} if "side" in fields else set()
        )
        firsts = nearest(candidates, present, fields.get("side", vantage.prefer))
    return [(first, first + relativedelta(day=31)) for first in firsts]


def _ranges(fields: Fields, vantage: Vantage) -> list[tuple[Point, Point]]:
    """Each start with the first end after it. An end borrows what it leaves out from the other."""
    shared = {name: value for name, value in fields.items() if name not in ("from", "to")}
    start, end = shared | fields["from"], shared | fields["to"]
    start, end = _borrow(start, end, -1), _borrow(end, start, 1)
    starts = _points(start, vantage)
    ends = _points(end, replace(vantage, prefer=None))
    marks = {"meridiem", "part"}
    only_end_marked = "hour" in start and marks.isdisjoint(start) and not marks.isdisjoint(end)
    if only_end_marked and (pairs := _back_from_ends(starts, ends)):
        return pairs
    start_dated = not DAY_FIELDS.isdisjoint(fields["from"])
    found = (_range_from(first, ends, end, start_dated) for first in _same_day_starts(starts, ends))
    pairs = list(filter(None, found))
    # Of two starts with one end, the earlier belongs to an occurrence that has no end here.
    return list({last: (first, last) for first, last in pairs}.values()) if "hour" not in start else pairs


def _back_from_ends(starts: list[Point], ends: list[Point]) -> list[tuple[Point, Point]]:
    """Each end with the last start before it: "5 to 7 pm" starts at five in the afternoon."""
    return [
        (max(earlier, key=_order), last)
        for last in ends
        if (earlier := [first for first in starts if _order(first) < _order(last)])
    ]


def _same_day_starts(starts: list[Point], ends: list[Point]) -> list[Point]:
    """The starts that need no night before the end, if there are any: "9:00-17:00" does not run overnight."""
    clocks = [last for last in ends if isinstance(last, time)]
    if any(isinstance(first, time) and first < last for first in starts for last in clocks):
        return [first for first in starts if _order(first) < max(map(_order, ends))]
    return starts


def _range_from(
    first: Point, ends: list[Point], end: Fields, start_dated: bool
) -> tuple[Point, Point] | None:
    """A start with the first end after it. If there is none, the range runs over a night or a weekend."""
    later = [last for last in ends if _order(last) > _order(first)]
    if not later and isinstance(first, datetime) and not start_dated and ends:
        # "From 9 pm to 2 am on Friday" starts the day before.
        first, later = first - DAY, ends
    later = later or _next_ends(first, ends, end)
    return (first, min(later, key=_order)) if later else None


def _next_ends(first: Point, ends: list[Point], end: Fields) -> list[Point]:
    """The ends as they come round again, on the next day or in the next week."""
    if isinstance(first, datetime):
        return [last + DAY for last in ends if isinstance(last, datetime) and last + DAY > first]
    if isinstance(first, time):
        return ends
    if "weekday" in end and "day" not in end and "weeks" not in end:
        return [first + timedelta((end["weekday"] - first.weekday()) % 7 or 7)]
    return []


def _borrow(fields: Fields, other: Fields, side: int) -> Fields:
    """One end of a range, completed from the other. `side` is -1 for the start and 1 for the end."""
    lone_day = "day" in fields and "month" not in fields and other.keys() >= {"month", "day"}
    if lone_day and (fields["day"] - other["day"]) * side < 0:
        # "28 October to the 3rd" ends in November.
        carry, index = divmod(other["month"] + side - 1, 12)
        other = (
            other
            | {"month": index + 1}
            | {name: other[name] + carry for name in other.keys() & {"year", "years", "yy"}}
        )
    names: set[str] = {"zone"}
    if "hour" in fields and DAY_FIELDS.isdisjoint(fields):
        names |= DAY_FIELDS
    elif "day" in fields and not fields.keys() & {"year", "years", "yy", "months"}:
        names |= {"month", "months"} if "month" not in fields else set()
        if "month" not in fields or fields["month"] == other.get("month"):
            names |= {"year", "years", "yy", "century"}
    elif (
        fields.keys() - {"weak"} == {"weekday"}
        and "weeks" in other
        and side > 0
        and fields["weekday"] > other.get("weekday", 7)
    ):
        names.add("weeks")
    return {name: value for name, value in other.items() if name in names} | fields


def _order(point: Point) -> tuple[date, time]:
    if isinstance(point, datetime):
        return point.date(), point.time()
    return (point, time.max) if isinstance(point, date) else (date.min, point)
