"""dateparser, for what the grammar lacks: other languages, and rare absolute forms in English."""

import re
from datetime import date, datetime

from cuecard.language.numerals import LANGUAGES
from cuecard.language.times.days import Vantage
from cuecard.language.times.readings import localize
from cuecard.language.wording import language_of


def by_dateparser(text: str, names_month: bool, vantage: Vantage) -> list[date] | None:
    """The readings of `text`, or None where dateparser finds none or would have to guess."""
    language = language_of(vantage.locale)
    year = re.search(r"(?<!\d)[12]\d{3}(?!\d)", text)
    has_clock = bool(re.search(r"\d:\d\d", text))
    # Left to itself it swaps a day with a month, and takes a lone digit for one.
    if language in LANGUAGES:
        if not (year and names_month and re.search(r"\d\d:\d\d", text)):
            return None
        language = "en"
    elif not any(map(str.isalpha, text)):
        return None

    from dateparser.data.languages_info import language_order
    from dateparser.date import DateDataParser

    if language not in language_order:
        return None
    base = vantage.now.replace(tzinfo=None)
    parser = DateDataParser(
        languages=[language],
        settings={
            "PARSERS": ["absolute-time"] if year else ["relative-time"],
            "STRICT_PARSING": True,
            "RELATIVE_BASE": base,
        },
    )
    try:
        data = parser.get_date_data(text)
    except (ValueError, OverflowError):
        return None
    found: datetime | None = data.date_obj
    if found is None or (year and found.year != int(year[0])):
        return None
    if year:
        return [*localize(found, vantage.now)] if has_clock else [found.date()]
    if has_clock or found.time() != base.time():
        return [*localize(found, vantage.now)]
    # "Next week" is no one day.
    return [found.date()] if data.period == "day" or any(map(str.isdigit, text)) else None
