"""A period's turns and ratings, day by day."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from cuecard.stores.database import Database
from cuecard.stores.feedback import FeedbackReport

_STEP = 900
"""Seconds. Every zone's midnight falls on a quarter of an hour."""


@dataclass(frozen=True)
class Day:
    day: date
    turns: int
    flagged: int
    good_ratings: int
    bad_ratings: int


def by_day(db: Database, reports: list[FeedbackReport], since: datetime, until: datetime) -> list[Day]:
    """Days are those of the zone that `since` has."""
    turns, flagged = Counter[date](), Counter[date]()
    # Not every build of SQLite has `floor`.
    steps = f"round((at + 0.001) / {_STEP} - 0.5)"
    query = f"SELECT {steps}, count(*), sum(flagged) FROM turns WHERE at >= ? GROUP BY 1"
    for step, count, flags in db.query(query, [since.timestamp()]):
        day = datetime.fromtimestamp(step * _STEP, since.tzinfo).date()
        turns[day] += count
        flagged[day] += flags
    ratings = Counter((report.at.astimezone(since.tzinfo).date(), report.good) for report in reports)
    days = (since.date() + timedelta(days=n) for n in range((until.date() - since.date()).days + 1))
    return [Day(day, turns[day], flagged[day], ratings[day, True], ratings[day, False]) for day in days]
