"""Numbers that count records."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from cuecard.language.evidence import key_words
from cuecard.language.facts import Fact, padded, tokens
from cuecard.tools.checks.reading import ParsedReply
from cuecard.tools.checks.records import Records
from cuecard.tools.checks.states import state_claims


def is_count(fact: Fact, reading: ParsedReply, records: Records) -> bool:
    """Whether a figure is the number of records found, or of some of them."""
    if fact.kind != "cardinal" or reading.after("measures", fact.end):
        return False
    value, end = fact.readings[0], reading.clause(fact.start)[1]
    lists = [items for items in records.lists if len(items) >= value >= 0]
    if not lists or value % 1:
        return False
    if reading.before("some", fact.start) or reading.after("some_after", fact.end):
        return True
    if not reading.text[fact.end : end].lstrip(" *")[:1].isalpha() and not reading.before(
        "counting", fact.start
    ):
        return False
    # A condition that the check cannot apply, as in "2 rooms under $100", may leave any number of them.
    narrowed = reading.has("roughly", fact.end, end) or any(
        fact.end <= c.start < end for c in state_claims(reading)
    )
    described = padded(reading.text[fact.end : end])
    return narrowed or any(value == len(items) or value in _groups(items, described) for items in lists)


def _groups(items: Sequence[object], described: str) -> Iterator[int]:
    """How many records share each value, or each true field, that the words after a count mention."""
    records = (item.items() for item in items if isinstance(item, Mapping))
    shared = Counter(pair for pairs in records for pair in pairs if isinstance(pair[1], str | int))
    for (key, value), count in shared.items():
        words = key_words(str(key))[-1:] if value is True else tokens(str(value))
        if f" {' '.join(words)} " in described:
            yield count
