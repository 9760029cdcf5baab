"""A value told twice, and a debt told without its sign."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from cuecard.language.evidence import Evidence
from cuecard.language.facts import NUMBERS
from cuecard.tools.checks.finding import Finding, doubt_about
from cuecard.tools.checks.labels import words_between
from cuecard.tools.checks.reading import ParsedReply
from cuecard.tools.checks.records import StatedValue, number_of


def doubled(found: Sequence[StatedValue], reading: ParsedReply, evidence: Evidence) -> Iterator[Finding]:
    """One field's value in two places of a sentence about one record, as in "from Paris to Paris"."""
    for _, group in groupby(found, lambda mention: reading.sentence(mention.fact.start)):
        columns: dict[str, list[StatedValue]] = defaultdict(list)
        for mention in (mention for mention in group if len(mention.fields) == 1):
            columns[mention.cells[0].column].append(mention)
        if all(len({m.cells[0].field.value for m in same}) == 1 for same in columns.values()):
            for *_, first, second in (same for same in columns.values() if len(same) > 1):
                if _is_repeated(first, second, reading):
                    yield doubt_about(second.fact, "doubled", second.cells[0].field, evidence)


def _is_repeated(first: StatedValue, second: StatedValue, reading: ParsedReply) -> bool:
    """A new clause may take a name up again as its subject, or give it for a second record that shares it."""
    start = reading.clause(second.fact.start)[0]
    is_subject = not words_between(reading, start, second.fact.start)
    is_shared = len(second.cells) > 1 and first.fact.start < start
    return second.fact.kind == "name" and not (is_subject or is_shared)


def unsigned(found: Sequence[StatedValue], reading: ParsedReply, evidence: Evidence) -> Iterator[Finding]:
    """Each negative number told without its sign, and with no word such as "owe" in its place."""
    for mention in found:
        fact = mention.fact
        if fact.kind not in NUMBERS or fact.readings[0] <= 0:
            continue
        negative = all((number_of(cell.field) or 0) < 0 for cell in mention.cells)
        # "We owe you" turns the debt round.
        is_ours = reading.has("ourselves", reading.clause(fact.start)[0], fact.start)
        if negative and (is_ours or not reading.has("minus", *reading.sentence(fact.start))):
            yield doubt_about(fact, "sign", mention.cells[0].field, evidence)
