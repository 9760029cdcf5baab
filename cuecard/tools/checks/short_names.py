"""Figures told of another row, which the reply names by part of its name: "the family plan", "the lamps"."""

from collections.abc import Iterator, Sequence

from cuecard.language.evidence import Evidence
from cuecard.language.facts import MOMENTS, NUMBERS
from cuecard.tools.checks.finding import Finding, reason
from cuecard.tools.checks.reading import ParsedReply
from cuecard.tools.checks.records import Records, StatedValue


def of_other_rows(
    found: Sequence[StatedValue], records: Records, reading: ParsedReply, evidence: Evidence
) -> Iterator[Finding]:
    """Each figure or time whose words name only rows that do not have it.

    Its words are its sentence, up to any other figure of its column on each side.
    """
    figures = [mention for mention in found if mention.fact.kind in NUMBERS | MOMENTS]
    for mention in figures:
        fact, cell = mention.fact, mention.cells[0]
        if any(other.table != cell.table for other in mention.cells):
            continue
        own, (start, end) = {other.rows[cell.table] for other in mention.cells}, reading.sentence(fact.start)
        alike = [each.fact for each in figures if cell.column in each.by_column]
        start = max([start, *(other.end for other in alike if other.end <= fact.start)])
        end = min([end, *(other.start for other in alike if other.start >= fact.end)])
        named = _rows_named(records, cell.table, reading.text[start:end])
        if named and not any(own & rows for rows in named.values()):
            word, rows = next(iter(named.items()))
            field = records.twin(cell, cell.table, rows) or cell.field
            why = reason("other_record", evidence, field, text=fact.text, anchor=word)
            yield Finding("drift", fact.text, why, field.path, fact.start, fact.end, doubt=True)


def _rows_named(records: Records, table: str, text: str) -> dict[str, set[str]]:
    groups = records.named_in_short(text).items()
    rows = {word: {cell.rows[table] for cell in cells if cell.table == table} for word, cells in groups}
    return {word: own for word, own in sorted(rows.items()) if own}
