"""Hiding sensitive values wherever they turn up in a record."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from cuecard.core.codec import plain
from cuecard.core.observation import MASK

_STRUCTURE = {
    "kind",
    "source",
    "outcome",
    "ms",
    "score",
    "quality",
    "facts",
    "status",
    "filled",
    "total",
    "turns_left",
}
"""Keys whose values are the record's own, and must stay valid whatever a secret happens to spell."""


def spellings(value: Any) -> Iterator[str]:
    """The texts by which a sensitive value could be recognised."""
    value = plain(value)
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from spellings(item)
    elif value not in (None, "", MASK) and not isinstance(value, bool):
        yield str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def mask(data: Any, secrets: Iterable[str]) -> Any:
    """`data` as plain JSON with each secret hidden, whatever its case, spacing or dashes."""
    loose = [
        r"[\s,-]{0,3}".join(map(re.escape, letters))
        for secret in sorted(set(secrets), key=len, reverse=True)
        if (letters := re.sub(r"[\s,-]", "", secret))
    ]
    if not loose:
        return data
    pattern = re.compile(rf"(?<![0-9a-z])(?:{'|'.join(loose)})(?![0-9a-z])|(?:{_long(loose)})", re.I)

    def hide(value: Any) -> Any:
        if isinstance(value, dict):
            own = not value.keys().isdisjoint(
                ("outcome", "source", "kind", "quality", "note", "deadline", "over")
            )
            return {k: v if own and k in _STRUCTURE else hide(v) for k, v in value.items()}
        if isinstance(value, list):
            return [hide(item) for item in value]
        if isinstance(value, str):
            return pattern.sub(MASK, value)
        return MASK if any(pattern.fullmatch(text) for text in spellings(value)) else value

    return hide(plain(data))


def _long(loose: list[str]) -> str:
    """Secrets of four characters or more are hidden even inside a longer word: "pin4821"."""
    return "|".join(pattern for pattern in loose if pattern.count("{0,3}") >= 3) or "(?!)"
