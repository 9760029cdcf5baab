"""The fields and rows that a model has asked to see, by name or by position."""

import re
from collections.abc import Sequence

from cuecard.tools.calibrator.topics import FieldTopic, readable
from cuecard.tools.paths import words

_ROWS = re.compile(r"(.*?)\[(\d{0,9})(:?)(\d{0,9})\]")
_MOST_NAMES = 20


class Wanted:
    """Names such as `carrier`, `items[40]`, `items[20:40]` or `items[3] price`."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names[:_MOST_NAMES])
        self._fields: list[set[str]] = []
        self._rows: list[tuple[re.Pattern[str], range]] = []
        for name in self.names:
            rows = _ROWS.match(name)
            self._fields.append(set(words(_ROWS.sub(r"\1 ", name))))
            if rows and (rows[2] or rows[4]):
                first = int(rows[2] or 0)
                last = int(rows[4]) if rows[4] else 10**9 if rows[3] else first + 1
                self._rows.append((re.compile(rf"{re.escape(rows[1])}\[(\d+)\]"), range(first, last)))

    def has_topic(self, topic: FieldTopic) -> bool:
        """Whether a name is this topic's, or that of a record or list that holds it."""
        own = set(words(f"{readable(topic.keys)} {topic.first.label}"))
        return any(asked <= own for asked in self._fields)

    def has_row(self, row: str) -> bool:
        return any((at := name.search(row)) and int(at[1]) in places for name, places in self._rows)
