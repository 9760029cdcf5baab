"""A tool's result as the rest of the assistant sees it: typed values, each with its meaning."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import BaseModel

Leaf = str | int | float | Decimal | bool | date | time | datetime | None

MASK = "***"


@dataclasses.dataclass(frozen=True, slots=True)
class Field:
    """One value of an observation."""

    path: str
    """Where the value is in the observation's data, such as `items[0].price`."""
    value: Leaf
    """The typed value."""
    description: str = ""
    """What the value means."""
    label: str = ""
    """What to call the value in the model's context."""
    shown: str = ""
    """The value as a customer should read it: a code's display name, a localised time."""
    critical: bool = False
    """A reply that leaves this value out is incomplete."""
    sensitive: bool = False
    """The value is masked in records and reports."""
    anchor: bool = False
    """The value says whose record this is."""
    codes: Mapping[str, str] = dataclasses.field(default_factory=dict, hash=False)
    """Every code that this field can hold, with its display name."""
    weight: float = 1.0
    """The author's multiplier on this field's relevance."""
    secrets: tuple[str, ...] = ()
    """The secrets that were found in the value without a declaration. `shown` has `***` in their place."""


@dataclasses.dataclass(frozen=True, slots=True)
class UnreadValue:
    """A value that was left out of the data because reading it would have been a guess."""

    path: str
    """Where the value would have been in the data."""
    raw: str
    """The value as the tool wrote it, or `***` if it is sensitive."""
    why: str
    """`missing`, `unreadable`, `ambiguous` or `impossible`."""


class Observation:
    """What one tool call found.

    Args:
        tool: The tool's name.
        data: The typed result, as dicts, lists and single values.
        fields: The leaves of `data`, or a function that lists them on first use.
        value: A function that builds the pydantic instance on first use.
        error: The error that the tool reported, if it failed.
        problems: The values that were left out because they could not be read.
        source: The raw result, out of its container.
    """

    def __init__(
        self,
        tool: str = "",
        data: Any = None,
        fields: Iterable[Field] | Callable[[], Iterable[Field]] = (),
        *,
        value: Callable[[], BaseModel] | None = None,
        error: str | None = None,
        problems: Sequence[UnreadValue] = (),
        source: Any = None,
    ) -> None:
        self.tool = tool
        self.data = data
        self.error = error
        self.problems = list(problems)
        self.source = source
        """The raw result, out of its container: a response's body, a cursor's rows."""
        self._fields = fields
        self._value = value

    @cached_property
    def fields(self) -> list[Field]:
        """Every leaf of `data`, in order."""
        return list(self._fields() if callable(self._fields) else self._fields)

    @cached_property
    def value(self) -> Any:
        """The data as a pydantic instance, or None after an error."""
        return self._value() if self._value else None

    def __repr__(self) -> str:
        return f"Observation(tool={self.tool!r}, error={self.error!r}, problems={len(self.problems)})"
