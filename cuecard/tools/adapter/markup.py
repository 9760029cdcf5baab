"""The data in an HTML fragment: its tables, its definition lists and its text."""

from html import unescape
from html.parser import HTMLParser
from typing import Any

from cuecard.tools.adapter.limits import MAX_VALUES, too_large
from cuecard.tools.adapter.tables import keyed, records

_HIDDEN = {"script", "style", "template", "title"}
_CELLS = {"td", "th", "dt", "dd"}
_BLOCKS = {"p", "div", "br", "li", "caption", "section", "article", "hr", *(f"h{n}" for n in range(1, 7))}
_WIDEST_SPAN = 50


def read_html(fragment: str) -> Any:
    """One table's rows, one list's pairs or plain text; a fragment with several gives each under a key."""
    reader = _MarkupReader()
    reader.feed(fragment)
    # `close` would take quadratic time over unfinished tags, so what is left unparsed is taken as text.
    reader.handle_data(unescape(reader.rawdata))
    reader.end_cell()
    parts = [("table", _table(rows)) for table in reader.tables if (rows := [row for row in table if row])]
    if reader.pairs:
        parts.append(("details", keyed(reader.pairs)))
    lines = (" ".join(line.split()) for line in "".join(reader.text).split("\n"))
    if text := "\n".join(filter(None, lines)):
        parts.append(("text", text))
    return parts[0][1] if len(parts) == 1 else keyed(parts) or None


def _table(rows: list[list[tuple[str, str]]]) -> Any:
    cells = [[text for _, text in row] for row in rows]
    if len(rows) > 1 and all(tag == "th" for tag, _ in rows[0]):
        return records(cells[0], cells[1:])
    if all(len(row) == 2 for row in rows):
        return keyed((name.rstrip(":： "), value) for name, value in cells)
    return cells


class _MarkupReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tables: list[list[list[tuple[str, str]]]] = []
        self.pairs: list[tuple[str, str]] = []
        self.text: list[str] = []
        self._open: list[list[list[tuple[str, str]]]] = []
        self._cell: tuple[str, dict[str, str | None], list[str]] | None = None
        # Cells that reach down from an earlier row: column -> (rows left, cell).
        self._hanging: dict[int, tuple[int, tuple[str, str]]] = {}
        self._spanned = 0
        self._term = ""
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _HIDDEN:
            self._hidden = True
        elif tag in _BLOCKS:
            self._write("\n")
        elif tag in _CELLS or tag in ("tr", "table"):
            self.end_cell()
            if tag == "table" or (tag in ("tr", "td", "th") and not self._open):
                self.tables.append([[]])
                self._open.append(self.tables[-1])
                self._hanging = {}
            if tag == "tr":
                self._open[-1].append([])
                self._fill_hanging()
            elif tag in _CELLS:
                self._cell = (tag, dict(attrs), [])

    def handle_endtag(self, tag: str) -> None:
        if tag in _HIDDEN:
            self._hidden = False
        elif tag in _BLOCKS:
            self._write("\n")
        elif tag in _CELLS or tag in ("tr", "table", "dl"):
            self.end_cell()
            if tag == "table" and self._open:
                self._open.pop()

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self._write(data.replace("\n", " "))

    def end_cell(self) -> None:
        if self._cell is None:
            return
        (tag, attrs, pieces), self._cell = self._cell, None
        text = " ".join("".join(pieces).split())
        if tag == "dt":
            self._term = text.rstrip(":： ")
        elif tag == "dd":
            self.pairs.append((self._term, text))
        else:
            row = self._open[-1][-1]
            across, down = _span(attrs.get("colspan")), _span(attrs.get("rowspan"))
            # A few bytes of spans stand for thousands of cells, so they are counted before they are made.
            self._spanned += across * down
            if self._spanned > MAX_VALUES:
                raise too_large(f"{MAX_VALUES:,} values")
            for _ in range(across):
                if down > 1:
                    self._hanging[len(row)] = (down - 1, (tag, text))
                row.append((tag, text))
            self._fill_hanging()

    def _fill_hanging(self) -> None:
        row = self._open[-1][-1]
        while (entry := self._hanging.get(len(row))) and entry[0]:
            self._hanging[len(row)] = (entry[0] - 1, entry[1])
            row.append(entry[1])

    def _write(self, text: str) -> None:
        (self._cell[2] if self._cell else self.text).append(text)


def _span(written: str | None) -> int:
    return min(max(int(written[:4]), 1), _WIDEST_SPAN) if written and written.isdecimal() else 1
