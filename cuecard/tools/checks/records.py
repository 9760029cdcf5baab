"""Observations as tables, and the cells that each value in a reply could have come from."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

from cuecard.core.observation import Field, Observation
from cuecard.language.evidence import Evidence
from cuecard.language.facts import Fact
from cuecard.language.names import lemma
from cuecard.tools.adapter.vocabulary import kind_of
from cuecard.tools.calibrator.topics import ROW
from cuecard.tools.checks.backing import content_words
from cuecard.tools.checks.finding import key_of
from cuecard.tools.checks.mentions import mentions
from cuecard.tools.checks.reading import ParsedReply
from cuecard.tools.checks.senses import words_of

_NUMERAL = re.compile(r"-?\d{1,18}(\.\d{1,18})?", re.ASCII)
# A longer text describes its row, and may speak of anything.
_NAME_WORDS = 6


@dataclass(frozen=True, eq=False)
class Cell:
    """A field in its place. Several calls of one tool are rows too."""

    field: Field
    tool: str
    call: int

    @cached_property
    def column(self) -> str:
        """The tool and the path without positions, which line up the records of a list."""
        return f"{self.tool}:{ROW.sub('[]', self.field.path)}"

    @cached_property
    def rows(self) -> dict[str, str]:
        """The row that holds the field in each table around it, outermost first."""
        path = self.field.path
        # A list of bare values, such as tags, is one field.
        ends = [0, *(match.end() for match in ROW.finditer(path) if match.end() < len(path))]
        return {f"{self.tool}:{ROW.sub('[]', path[:end])}": f"{self.call}:{path[:end]}" for end in ends}

    @property
    def table(self) -> str:
        """The innermost table."""
        return next(reversed(self.rows))

    @property
    def is_anchor(self) -> bool:
        """Whether the value says which record this is."""
        return _is_anchor(self.field)


@dataclass(eq=False)
class StatedValue:
    """A value that a text states, with the cells that have it."""

    fact: Fact
    cells: list[Cell]
    cited: bool = False
    """A citation has told which of them is meant."""

    @property
    def by_column(self) -> dict[str, Cell]:
        """One cell of each column that has the value."""
        return {cell.column: cell for cell in self.cells}

    @property
    def fields(self) -> dict[str, Field]:
        return {column: cell.field for column, cell in self.by_column.items()}

    @property
    def tools(self) -> set[str]:
        return {cell.tool for cell in self.cells}

    @property
    def tables(self) -> list[str]:
        return [table for cell in self.by_column.values() for table in cell.rows]

    @property
    def is_name(self) -> bool:
        """Whether the value says which record is meant."""
        return any(map(_is_anchor, self.fields.values()))


class Records:
    """The fields of all the observations that a reply reports."""

    def __init__(self, observations: Sequence[Observation], evidence: Evidence) -> None:
        self._observations, self._evidence = observations, evidence
        self.data = [seen.data for seen in observations]

    @cached_property
    def cells(self) -> list[Cell]:
        return [
            Cell(field, seen.tool, call)
            for call, seen in enumerate(self._observations)
            for field in seen.fields
            if field.value is not None
        ]

    @cached_property
    def columns(self) -> dict[str, list[Cell]]:
        columns: dict[str, list[Cell]] = defaultdict(list)
        for cell in self.cells:
            columns[cell.column].append(cell)
        return columns

    @cached_property
    def lists(self) -> list[Sequence[object]]:
        """What a reply may count: the observations' lists, and lists of records among the evidence."""
        own = [items for s in self._evidence.only().including(*self.data).sources for items in s.lists]
        given = (items for source in self._evidence.only("business").sources for items in source.lists)
        return own + [items for items in given if items and isinstance(items[0], Mapping)]

    @cached_property
    def amounts(self) -> list[Cell]:
        """The cells that hold money, going by their type or their key."""
        return [cell for column in self.columns.values() if _is_money(column[0].field) for cell in column]

    @cached_property
    def totals(self) -> set[Decimal]:
        """What amounts and quantities add up to in each record and list, and prices times quantities."""
        counts = [c for cells in self.columns.values() if _is_quantity(cells[0].field) for c in cells]
        quantities = {_innermost(cell): number_of(cell.field) for cell in counts}
        groups: dict[tuple[object, ...], list[Decimal]] = defaultdict(list)
        for cell in (*self.amounts, *counts):
            if (number := number_of(cell.field)) is None:
                continue
            for row in ("", *cell.rows.values()):
                groups[cell.column, row].append(number)
            if _is_money(cell.field):
                groups["record", _innermost(cell)].append(number)
                if (quantity := quantities.get(_innermost(cell))) is not None:
                    for row in cell.rows.values():
                        groups["lines", cell.column, row].append(number * quantity)
        return {
            abs(sum(numbers, Decimal()))
            for key, numbers in groups.items()
            if numbers[1:] or key[0] == "lines"
        }

    def totals_of(self, cells: Sequence[Cell]) -> set[Decimal]:
        """What each column of amounts adds up to in the rows of these cells, also times their quantities."""
        rows = {(cell.table, _innermost(cell)) for cell in cells}
        quantities = {_innermost(c): number_of(c.field) for c in self.cells if _is_quantity(c.field)}
        sums: dict[tuple[str, bool], Decimal] = defaultdict(Decimal)
        for cell in self.amounts:
            if (number := number_of(cell.field)) is not None and not rows.isdisjoint(cell.rows.items()):
                sums[cell.column, False] += number
                sums[cell.column, True] += number * (quantities.get(_innermost(cell)) or 1)
        return set(map(abs, sums.values()))

    def named_in_short(self, text: str) -> dict[str, list[Cell]]:
        """For each word of the text that tells some rows of a list from the rest, those rows' names."""
        said = {_root(word): word for word in content_words(text)}
        return {word: self._by_root[root] for root, word in said.items() if root in self._by_root}

    @cached_property
    def _by_root(self) -> dict[str, list[Cell]]:
        groups = defaultdict[str, list[Cell]](list)
        for column in self._names:
            # The "hotel" of `hotel_name` is every record's own noun.
            own = set(map(_root, content_words(key_of(column[0].field))))
            holders = defaultdict[str, list[Cell]](list)
            for cell in column:
                for root in set(map(_root, content_words(cell.field.value))) - own:
                    holders[root].append(cell)
            for root, cells in holders.items():
                if len(cells) < len(column):
                    groups[root] += cells
        return dict(groups)

    @cached_property
    def _names(self) -> list[list[Cell]]:
        """The columns by which a customer would tell a list's records apart.

        They are those that are declared or called a name or, where there is none, the first text.
        """
        tables = defaultdict[str, list[list[Cell]]](list)
        for cells in self.columns.values():
            if all(_is_wording(cell.field) for cell in cells) and self.has_rows(cells[0].table):
                tables[cells[0].table].append(cells)
        named = ([cells for cells in own if cells[0].is_anchor] or own[:1] for own in tables.values())
        return [cells for columns in named for cells in columns]

    def has_rows(self, table: str) -> bool:
        """Whether a table has more than one row."""
        ends = [cell for cells in self.columns.values() for cell in (cells[0], cells[-1])]
        return len({cell.rows[table] for cell in ends if table in cell.rows}) > 1

    def twin(self, cell: Cell, table: str, rows: set[str]) -> Field | None:
        """The field of the cell's column in one of these rows."""
        return next((c.field for c in self.columns[cell.column] if c.rows.get(table) in rows), None)

    def mentions(self, reading: ParsedReply) -> list[StatedValue]:
        """The values of these records that a text states, in order."""
        holders: dict[Fact, list[Cell]] = defaultdict(list)
        for cells in self._by_value:
            for fact in mentions(cells[0].field, reading, self._evidence):
                holders[fact] += cells
        # With `type: hotel` beside `hotel_name`, "the hotel" is no value but the record's own noun.
        named = {word for cells in self.columns.values() for word in words_of(key_of(cells[0].field))}
        return [mention for mention in _outermost(holders) if mention.fact.text.lower() not in named]

    @cached_property
    def _by_value(self) -> list[list[Cell]]:
        groups: dict[tuple[type, object], list[Cell]] = defaultdict(list)
        for cell in self.cells:
            groups[type(cell.field.value), cell.field.value].append(cell)
        return list(groups.values())


def _outermost(holders: dict[Fact, list[Cell]]) -> Iterator[StatedValue]:
    """ "Leeds" inside "Leeds Road" is no mention of the city."""
    last: StatedValue | None = None
    for fact in sorted(holders, key=lambda fact: (fact.start, -fact.end)):
        if last and (fact.start, fact.end) == (last.fact.start, last.fact.end):
            last.cells += holders[fact]
        elif not last or fact.end > last.fact.end:
            yield (last := StatedValue(fact, holders[fact]))


def number_of(field: Field) -> Decimal | None:
    """A field's value as a number, even if the backend wrote it as text."""
    value = field.value
    is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
    return Decimal(str(value)) if is_number or _NUMERAL.fullmatch(str(value)) else None


def _is_anchor(field: Field) -> bool:
    return field.anchor or _names_record(key_of(field))


@lru_cache(maxsize=4096)
def _names_record(key: str) -> bool:
    """`origin_station_name` names a part of the record, not the record."""
    return kind_of(key) in ("id", "name") and len(words_of(key)) <= 2


def _root(word: str) -> str:
    return lemma(lemma(word))


def _is_wording(field: Field) -> bool:
    """Whether the value is a few words, and no code."""
    words = words_of(field.value) if isinstance(field.value, str) and not field.codes else []
    is_id = kind_of(key_of(field)) == "id" and any(map(str.isdigit, str(field.value)))
    return len(words) <= _NAME_WORDS and any(word[1:] and word.isalpha() for word in words) and not is_id


def _is_money(field: Field) -> bool:
    return isinstance(field.value, Decimal) or kind_of(key_of(field)) in ("money", "total")


def _is_quantity(field: Field) -> bool:
    return kind_of(key_of(field)) == "count" and isinstance(field.value, int)


def _innermost(cell: Cell) -> str:
    return cell.rows[cell.table]
