"""A turn as one ordered list of things that happened, and how expected values compare with them."""

import re
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any

from cuecard.core.record import Card, Event, Progress, Reply, ToolCall, Turn

Happening = Event | Reply | ToolCall | Card | Progress

_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d{1,3})?")
"""Not with leading zeros: 007 is a code, and differs from 7."""


def timeline(turn: Turn) -> list[Happening]:
    return list(_interleaved(turn))


def _interleaved(turn: Turn) -> Iterator[Happening]:
    """Replies and calls stand at their action's event. A question has none, and comes last."""
    replies, calls = list(turn.replies), list(turn.tool_calls)
    for event in turn.events:
        named = [reply.response for reply in replies]
        if event.kind == "action" and event.name in named:
            *earlier, own = [replies.pop(0) for _ in range(named.index(event.name) + 1)]
            yield from earlier
            yield event
            yield own
            continue
        yield event
        if event.kind == "action" and calls and calls[0].name == event.name:
            yield calls.pop(0)
            while replies and replies[0].source == "tool":
                yield replies.pop(0)
    yield from calls
    yield from replies


def same(expected: Any, actual: Any) -> bool:
    """Equal but for spelling: "100", 100 and 100.0 are one value, and so are "True" and true."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return expected.keys() == actual.keys() and all(same(expected[k], actual[k]) for k in expected)
    if isinstance(expected, list) and isinstance(actual, list):
        return len(expected) == len(actual) and all(map(same, expected, actual))
    if expected is None or actual is None:
        return expected is actual
    one, other = (str(value).strip().casefold() for value in (expected, actual))
    if _NUMBER.fullmatch(one) and _NUMBER.fullmatch(other):
        return Decimal(one) == Decimal(other)
    return one == other or _same_moment(str(expected), str(actual))


def _same_moment(expected: str, actual: str) -> bool:
    """A time written with no zone is in the assistant's."""
    if ":" not in expected or ":" not in actual:
        return False
    try:
        one, other = (datetime.fromisoformat(_dated(text)) for text in (expected, actual))
    except ValueError:
        return False
    return one.replace(tzinfo=one.tzinfo or other.tzinfo) == other


def _dated(text: str) -> str:
    return f"2000-01-01T{text}" if text.index(":") <= 2 else text
