"""What a picture shows, apart from how it is drawn."""

import textwrap
from dataclasses import dataclass, field
from typing import Literal

from rich.cells import cell_len

Kind = Literal["end", "stage", "question", "confirmation", "tool", "response", "flow", "branch", "unvisited"]

COLOURS: dict[Kind, tuple[str, str, str]] = {
    "end": ("#334155", "#334155", "#ffffff"),
    "stage": ("#eef2ff", "#6366f1", "#1e293b"),
    "question": ("#e0f2fe", "#0284c7", "#1e293b"),
    "confirmation": ("#fef3c7", "#d97706", "#1e293b"),
    "tool": ("#f3e8ff", "#9333ea", "#1e293b"),
    "response": ("#dcfce7", "#16a34a", "#1e293b"),
    "flow": ("#ffe4e6", "#e11d48", "#1e293b"),
    "branch": ("#f1f5f9", "#64748b", "#1e293b"),
    "unvisited": ("#ffffff", "#cbd5e1", "#94a3b8"),
}
"""Fill, outline and text."""
COLUMNS = 36
MAX_LINES = 8


@dataclass(frozen=True)
class Box:
    label: str
    kind: Kind
    note: str = ""
    """Smaller text under the label."""


@dataclass(frozen=True)
class Arrow:
    source: int
    target: int
    label: str = ""
    weight: Literal["faint", "normal", "bold"] = "normal"


@dataclass
class Diagram:
    """Boxes are known by their position in the list. The first is where to start reading."""

    title: str
    boxes: list[Box] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)

    def add(self, box: Box) -> int:
        self.boxes.append(box)
        return len(self.boxes) - 1


def lines(text: str, columns: int = COLUMNS) -> list[str]:
    """`text` wrapped, and cut short if long. A Chinese character takes two columns."""
    text = "".join(letter for letter in " ".join(text.split()) if letter.isprintable())
    width = max(columns * len(text) // max(cell_len(text), 1), 2)
    # Chinese has no spaces to break at. Otherwise a box grows to hold a long name, within reason.
    longest = max(map(len, text.split()), default=0) if width == columns else 0
    width = max(width, min(longest + 1, 2 * columns))
    return textwrap.wrap(text, width, max_lines=MAX_LINES, placeholder="…", break_on_hyphens=False)
