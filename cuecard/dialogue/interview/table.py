"""The table that a notebook shows for an artifact or an agenda."""

from collections.abc import Iterable
from html import escape


def table(caption: str, head: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    body = _row("th", head) + "".join(_row("td", row) for row in rows)
    return f"<table><caption>{escape(caption)}</caption>{body}</table>"


def _row(tag: str, cells: Iterable[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"
