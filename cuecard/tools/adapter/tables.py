"""Rows under a header, and telling CSV from prose."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from cuecard.core.errors import UnreadableError
from cuecard.tools.adapter.vocabulary import kind_of
from cuecard.tools.paths import words

_DELIMITERS = ",;\t|"
_SAMPLE_ROWS = 20
_TITLE_ROWS = 4
_HEADER_WORDS = 5


def keyed(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A dict in which a repeated name is numbered instead of overwritten."""
    found: dict[str, Any] = {}
    seen: Counter[str] = Counter()
    for name, value in pairs:
        key = name
        while key in found:
            seen[name] += 1
            key = f"{name}_{seen[name] + 1}"
        found[key] = value
    return found


def records(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[dict[str, str]]:
    """Each row as a dict. A column with neither a name nor a value is dropped."""
    names = [*header, *[""] * (max(map(len, rows), default=0) - len(header))]
    used = {at for row in rows for at, cell in enumerate(row) if cell}
    columns = keyed((name or f"column_{at + 1}", at) for at, name in enumerate(names) if name or at in used)
    return [{name: row[at] for name, at in columns.items() if at < len(row)} for row in rows]


def read_csv(text: str, *, expected: bool) -> list[dict[str, str]] | None:
    """The rows of CSV text, or None for prose. `expected` says that the author declared a record."""
    hint, _, rest = text.partition("\n")
    if hint.startswith("sep=") and len(hint.strip("\r")) == len("sep=,"):
        text = rest
    sample = text[:20_000]
    found = [(layout, mark) for mark in _DELIMITERS if (layout := _layout(sample, mark, expected))]
    if not found:
        return None
    (_, start), delimiter = max(found, key=lambda each: (-each[0][1], each[0][0]))
    try:
        header, *rows = list(_rows(text, delimiter))[start:]
    except csv.Error as error:
        raise UnreadableError(f"The result is not valid CSV: {error}.") from error
    for number, row in enumerate(rows, 1):
        if any(row[len(header) :]):
            raise UnreadableError(
                f"Row {number} of the CSV result has {len(row)} cells under {len(header)} column names. "
                f"Put quotes round a value that contains {delimiter!r}."
            )
    return records(header, [row for row in rows if row != header])


def _rows(text: str, delimiter: str) -> Iterable[list[str]]:
    for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True):
        cells = [cell.strip() for cell in row]
        # A row of dashes is the rule under the header of a Markdown or psql table.
        if any(cell.strip("-:+") for cell in cells):
            yield cells


def _layout(sample: str, delimiter: str, expected: bool) -> tuple[int, int] | None:
    """The header's width and row, if the sample is a table with this delimiter."""
    if delimiter not in sample:
        return None
    rows = list(islice(_rows(sample, delimiter), _SAMPLE_ROWS))
    for start, header in enumerate(rows[: _TITLE_ROWS + 1]):
        names, body = [cell for cell in header if cell], rows[start + 1 :]
        if len(names) < 2 or 2 * len(names) < len(header):
            continue
        aligned = sum(len(row) == len(header) for row in body)
        if aligned * 2 <= len(body) and not (expected and body):
            continue
        if not all(map(_could_name_a_column, names)):
            return None
        spaced = delimiter in ",;" and sample.count(delimiter) == sample.count(f"{delimiter} ")
        return (len(names), start) if expected or _is_not_prose(names, body, aligned, spaced) else None
    return None


def _is_not_prose(names: list[str], body: list[list[str]], aligned: int, spaced: bool) -> bool:
    """`aligned` rows are as wide as the header, and `spaced` says that a space follows each delimiter."""
    # Prose has a space after each comma; so does CSV typed by hand, but that has more rows.
    if spaced and (aligned < max(2, len(body)) or len(names) < 3):
        return False
    # Two lines with one comma each are a table only if a heading or a number says so.
    telling = any(map(kind_of, names)) or any(cell.isdecimal() for row in body for cell in row)
    return telling or aligned > 1 or len(names) > 2


def _could_name_a_column(cell: str) -> bool:
    return len(words(cell)) <= _HEADER_WORDS and not cell.endswith(("!", "?", "。", "！", "？"))
