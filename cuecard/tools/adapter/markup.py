"""The data in an HTML fragment: its tables, its definition lists and its text."""

import re
from html import unescape
from html.parser import HTMLParser
from typing import Any

from cuecard.tools.adapter.limits import MAX_VALUES, too_large
from cuecard.tools.adapter.tables import keyed, records

_HIDDEN = {"script", "style", "template", "title"}
_CELLS = {"td", "th", "dt", "dd"}
_BLOCKS = {"p", "div", "br", "li", "caption", "section", "article", "hr", *(f"h{n}" for n in range(1, 7))}
_WIDEST_SPAN = 50
_STRUCTURE = {*_CELLS, "tr", "table", "dl"}
_EMPTY = {"br", "hr", "img", "input", "wbr", "meta", "link"}
_STRUCK = {"s", "del", "strike"}
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.IGNORECASE)
_UNSEEN_CLASS = re.compile(r"(?:^| )(?:sort-?key|sr-only|visually-hidden|\S*offscreen|d-none|hidden)(?: |$)")
# The parser puts these round the text of a `sup`, and before that of a `span` or a `small`.
_UP, _DOWN, _APART = "\ufdd0", "\ufdd1", "\ufdd2"
_SIGN = "[$€£¥￥₹]"
_CENTS = re.compile(
    rf"({_SIGN}[{_DOWN}{_APART} ]{{0,3}}\d{{1,9}}(?:[,.]\d{{3}}){{0,4}})"
    rf"[{_UP}{_APART}]{{1,3}}(\d\d)(?![.,]?\d)"
    rf"|(?<![\d.,])(\d{{1,9}}){_UP}(\d\d)(?={_DOWN} ?{_SIGN})"
)
_RAISED = re.compile(rf"(?<=[^\W_]){_UP}(\d+){_DOWN}")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_UNMARKED = dict.fromkeys(map(ord, (_UP, _DOWN, _APART)))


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
    lines = map(_as_seen, "".join(reader.text).split("\n"))
    if text := "\n".join(filter(None, lines)):
        parts.append(("text", text))
    return parts[0][1] if len(parts) == 1 else keyed(parts) or None


def _as_seen(text: str) -> str:
    """Text as a browser's reader takes it: `$19<sup>99</sup>` is $19.99, and `20<sup>1</sup>` is not 201."""
    text = _CENTS.sub(_with_cents, text)
    text = _RAISED.sub(lambda raised: raised[1].translate(_SUPERSCRIPTS), text).translate(_UNMARKED)
    return " ".join(text.split())


def _with_cents(match: re.Match[str]) -> str:
    whole, cents = match[1] or match[3], match[2] or match[4]
    return f"{whole}{',' if '.' in whole else '.'}{cents}"


def _is_unseen(tag: str, attrs: dict[str, str | None]) -> bool:
    """Whether a browser hides the element, or strikes it out as it does a former price."""
    styled = _UNSEEN_STYLE.search(attrs.get("style") or "") or _UNSEEN_CLASS.search(attrs.get("class") or "")
    return tag in _STRUCK or "hidden" in attrs or bool(styled)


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
        # The tag of the unseen element that is open, once for each level of it, and the cell's unseen text.
        self._unseen: list[str] = []
        self._aside: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        # A hidden panel or row is still data. Only what hides among other text can garble it.
        inline = tag not in _STRUCTURE | _EMPTY and (self._cell or tag not in _BLOCKS)
        if tag in self._unseen[:1] or (
            inline and tag not in _HIDDEN and not self._unseen and _is_unseen(tag, dict(attrs))
        ):
            self._unseen.append(tag)
        elif tag in ("sup", "span", "small"):
            self._write(_UP if tag == "sup" else _APART)
        elif tag in _HIDDEN:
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
        if tag in self._unseen[:1]:
            self._unseen.pop()
        elif tag == "sup":
            self._write(_DOWN)
        elif tag in _HIDDEN:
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
        aside, self._aside, self._unseen = self._aside, [], []
        if self._cell is None:
            return
        (tag, attrs, pieces), self._cell = self._cell, None
        # Beside an icon, the words for a screen reader are all that a cell says.
        text = _as_seen("".join(pieces)) or _as_seen("".join(aside))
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
        (self._aside if self._unseen else self._cell[2] if self._cell else self.text).append(text)


def _span(written: str | None) -> int:
    return min(max(int(written[:4]), 1), _WIDEST_SPAN) if written and written.isdecimal() else 1
