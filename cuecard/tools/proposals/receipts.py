"""What a write's result tells the customer that the confirmation did not."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from cuecard.tools.adapter.vocabulary import kind_of
from cuecard.tools.paths import words
from cuecard.tools.proposals.ids import KnownIds, is_code, leaves
from cuecard.tools.proposals.labels import LONGEST_DETAIL, is_sum
from cuecard.tools.tool import Tool

MOST_NEWS = 4


def news_in(tool: Tool, args: Mapping[str, Any], result: Any, known: KnownIds) -> dict[str, Any]:
    """The result's new sums, dates and ids, and a status that has changed.

    No author has chosen these fields for a customer's eyes, so free text, flags and scores are left out.
    """
    if not isinstance(result, dict):
        return {}
    ids = [(key, value) for key, value in args.items() if known.is_id(tool.signature, key, value)]
    records = (seen.record for key, value in ids[:1] for seen in known.sightings(key, value))
    before = next(filter(None, records), {})
    given, masked = {str(value) for _, value in leaves(args)}, tool.adapter.masked(result)

    def is_news(key: str, value: Any) -> bool:
        is_old = value == before.get(key) or str(value) in given
        if is_old or masked.get(key) != value or len(str(value)) > LONGEST_DETAIL:
            return False
        if words(key)[-1:] == ("status",):
            # With no earlier one, it may only be the status of the request.
            return isinstance(value, str) and key in before
        if kind_of(key) == "id":
            return is_code(value) and not (known.holds(key, value) or known.ownership.named({key: value}))
        return isinstance(value, date) or is_sum(key, value)

    return dict([(key, value) for key, value in result.items() if is_news(key, value)][:MOST_NEWS])
