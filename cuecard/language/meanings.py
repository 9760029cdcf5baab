"""Numbers and times kept by what they mean, so that 18:00 answers for "6 pm" and 1470 for "$1,470"."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from cuecard.language.facts import NUMBERS, Fact

# "Friday", "March 3" and "the 3rd" each have several readings that agree in one of these.
_RECURRING: tuple[Callable[[date], object], ...] = (
    lambda day: (day.month, day.day),
    lambda day: day.day,
    date.weekday,
)


class Meanings:
    """A set of numbers, days, times of day, moments and durations. Times compare to the minute."""

    def __init__(self, now: datetime) -> None:
        self._zone = now.tzinfo
        self.numbers: dict[Decimal, set[str | None]] = {}
        """Each number with the units that it was given in; None stands for a bare number."""
        self.days: set[date] = set()
        self.hours: set[time] = set()
        """Times of day that came without a day."""
        self.moments: set[datetime] = set()
        self.durations: set[timedelta] = set()
        self.ranges: set[tuple[object, ...]] = set()

    def add(self, value: object, unit: str | None = None) -> None:
        """Add one typed value."""
        match value:
            case Decimal() if value.is_finite():
                self.numbers.setdefault(value, set()).add(unit)
            case datetime():
                self.moments.add(moment := self._local(value))
                self.days.add(moment.date())
            case date():
                self.days.add(value)
            case time():
                self.hours.add(time(value.hour, value.minute))
            case timedelta():
                self.durations.add(value)

    def add_fact(self, fact: Fact) -> None:
        """Add every reading of a fact."""
        for reading in fact.readings:
            if fact.kind != "range":
                self.add(reading, fact.unit)
                continue
            self.ranges.add(tuple(reading))
            # "9 to 5" states its ends; "next week" does not state its Monday.
            for end in reading if any(c.isdigit() for c in fact.text) else ():
                self.add(end)

    def hold(self, fact: Fact) -> bool:
        """Whether one of the fact's readings is here."""
        if fact.kind in NUMBERS:
            value = fact.readings[0]
            units = self.numbers.get(value, set())
            if units and (not fact.unit or units & {None, fact.unit}):
                return True
            return fact.kind == "percent" and value / 100 in self.numbers
        if fact.kind == "range":
            return any(
                tuple(ends) in self.ranges or all(self.hold_value(end) for end in ends if end is not None)
                for ends in fact.readings
            )
        if fact.kind == "date" and len(fact.readings) > 1:
            for part in _RECURRING:
                if len(shared := set(map(part, fact.readings))) == 1:
                    return any(part(day) in shared for day in self.days)
        return any(map(self.hold_value, fact.readings))

    def hold_value(self, value: object) -> bool:
        """Whether this day, time of day, moment or duration is here, alone or as part of a moment."""
        match value:
            case datetime():
                at = self._local(value)
                return at in self.moments or (at.date() in self.days and at.time() in self.hours)
            case date():
                return value in self.days
            case time():
                hour = time(value.hour, value.minute)
                return hour in self.hours or any(moment.time() == hour for moment in self.moments)
        return value in self.durations

    def hold_part(self, number: Decimal) -> bool:
        """Whether the number is the day of a date here, or the hour of a time, as in "el día 15"."""
        hours = {at.hour for at in self.hours} | {at.hour for at in self.moments}
        return number in {day.day for day in self.days} | hours | {hour - 12 for hour in hours if hour > 12}

    def hold_day(self, at: datetime) -> bool:
        """Whether the day of this moment is here."""
        return self._local(at).date() in self.days

    def hold_hour(self, at: datetime) -> bool:
        """Whether the time of day of this moment is here, and not tied to another day."""
        return self._local(at).time() in self.hours

    def _local(self, at: datetime) -> datetime:
        if at.tzinfo and self._zone:
            at = at.astimezone(self._zone)
        return at.replace(tzinfo=None, second=0, microsecond=0)
