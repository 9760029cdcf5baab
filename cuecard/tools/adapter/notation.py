"""Whether `1.200` is twelve hundred, which only the other numbers of the same result can tell."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any

from cuecard.core.errors import UnreadableError
from cuecard.tools.adapter.vocabulary import kind_of

EITHER = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
# A thousands group has three digits, and a number has one decimal mark. Up to four signs may stand beside it.
_WITH_MARK = {
    mark: re.compile(
        rf"\D{{0,5}}(?:\d+[{mark}]\d\d?|\d{{1,3}}(?:[{group} ]\d{{3}})+[{mark}]\d+"
        rf"|\d{{1,3}}(?:[{group}]\d{{3}}){{2,}})\D{{0,4}}"
    )
    for mark, group in (",.", ".,")
}
_FIGURES = ("money", "total", "count")
_LONGEST = 40


class Notation:
    """The decimal marks of one result. They are looked for only if a number needs them."""

    def __init__(self, result: Any) -> None:
        self._result = result

    def read(self, digits: str) -> Decimal | None:
        """A numeral that `EITHER` matches, or None if nothing in the result has a decimal comma."""
        sure, possible = self._marks
        if sure == {","}:
            return Decimal(digits.replace(".", "").replace(",", "."))
        if "," in (sure or possible):
            raise UnreadableError("The result's numbers do not agree on a decimal mark.", "ambiguous")
        return None

    @cached_property
    def _marks(self) -> tuple[set[str], set[str]]:
        """Those of amounts and counts, and those under other keys, where "38,40" may be a list."""
        sure: set[str] = set()
        possible: set[str] = set()
        for key, text in _texts(self._result, ""):
            if len(text) <= _LONGEST and (kind := kind_of(key)) in (*_FIGURES, ""):
                marks = {mark for mark, pattern in _WITH_MARK.items() if pattern.fullmatch(text)}
                (sure if kind or ("." in text and "," in text) else possible).update(marks)
        return sure, possible


def _texts(value: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _texts(item, str(name))
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, key)
