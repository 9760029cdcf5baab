"""The rows that a reply names by part of a name: "the family plan", or "the lamps" for two kinds of lamp."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cuecard.language.evidence import Evidence
from cuecard.language.facts import MOMENTS, NUMBERS
from cuecard.language.names import lemma
from cuecard.tools.checks.backing import content_words
from cuecard.tools.checks.finding import Finding, key_of, reason
from cuecard.tools.checks.reading import ParsedReply
from cuecard.tools.checks.records import Cell, Records, StatedValue


def named_in_short(records: Records, text: str) -> dict[str, list[Cell]]:
    """For each word of the text that tells some rows of a list from the rest, the cells with that name."""
    said = {_root(word): word for word in content_words(text)}
    groups = defaultdict[str, list[Cell]](list)
    for column in records.names:
        # The "hotel" of `hotel_name` is every record's own noun.
        roots = said.keys() - set(map(_root, content_words(key_of(column[0].field))))
        holders = defaultdict[str, list[Cell]](list)
        for cell in column:
            for root in sorted(roots.intersection(map(_root, content_words(cell.field.value)))):
                holders[root].append(cell)
        for root, cells in holders.items():
            groups[said[root]] += cells if len(cells) < len(column) else []
    return {word: cells for word, cells in groups.items() if cells}


def _root(word: str) -> str:
    return lemma(lemma(word))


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
    groups = named_in_short(records, text).items()
    rows = {word: {cell.rows[table] for cell in cells if cell.table == table} for word, cells in groups}
    return {word: own for word, own in sorted(rows.items()) if own}
