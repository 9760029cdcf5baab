"""dateparser, for rare absolute forms in English that the grammar lacks."""

import re
from datetime import date, datetime

from cuecard.language.times.days import Vantage
from cuecard.language.times.readings import localize


def by_dateparser(text: str, names_month: bool, vantage: Vantage) -> list[date] | None:
    """The readings of `text`, or None where dateparser finds none or would have to guess."""
    year = re.search(r"(?<!\d)[12]\d{3}(?!\d)", text)
    # Left to itself it swaps a day with a month, and takes a lone digit for one.
    if not (year and names_month and re.search(r"\d\d:\d\d", text)):
        return None

    from dateparser.date import DateDataParser

    settings = {
        "PARSERS": ["absolute-time"],
        "STRICT_PARSING": True,
        "RELATIVE_BASE": vantage.now.replace(tzinfo=None),
    }
    try:
        found: datetime | None = (
            DateDataParser(languages=["en"], settings=settings).get_date_data(text).date_obj
        )
    except (ValueError, OverflowError):
        return None
    return [*localize(found, vantage.now)] if found and found.year == int(year[0]) else None
