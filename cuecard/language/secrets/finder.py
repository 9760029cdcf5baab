"""Finding card numbers, national ids, passwords and an author's own kinds of secret in a text."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from cuecard.core.expressions import SECONDS, expression, matches
from cuecard.core.masking import mask, narrowed
from cuecard.language.secrets.cues import (
    SHORTEST_CODE,
    any_of,
    has_public_label,
    is_amount,
    listed,
    values_beside,
)
from cuecard.language.secrets.numbers import checked_numbers

KINDS = ("card", "id", "password", "code")
MAYBE = "number"
"""The kind of a code that only may be a secret, by its shape or by when it was typed."""

_THREE_DIGITS = re.compile(r"\d\D{0,3}\d\D{0,3}\d")
_CODE = re.compile(r"(?:[A-Za-z_@#&*!]|\d(?:[ -](?=\d))?)+")
# Four to six digits that are no part of a longer number, a date, a time or an id. Phone numbers have more.
_PIN = re.compile(
    r"(?<![0-9A-Za-z+#])(?<![0-9)][ .,:/-])(?<![A-Za-z]-)\d(?: ?\d){3,5}(?![0-9A-Za-z]|[ .,:/-]\d)"
)
_SPACED = re.compile(r"[^ ]+")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class TypedSecret(NamedTuple):
    kind: str
    text: str
    start: int


class SecretFinder:
    """Takes time in proportion to the text.

    Args:
        patterns: More kinds, each with its regular expression. False turns a built-in kind off.
        names: More words that name a secret, such as those of sensitive slots.
    """

    def __init__(self, patterns: Mapping[str, str | bool] | None = None, names: Iterable[str] = ()) -> None:
        patterns = patterns or {}
        self._own = {kind: source for kind, source in patterns.items() if isinstance(source, str)}
        self._kinds = [kind for kind in KINDS if patterns.get(kind) is not False]
        self._names = [name.lower().replace("_", " ") for name in names]

    @cached_property
    def _cues(self) -> dict[str, list[str]]:
        return {kind: listed("cues", kind) for kind in self._kinds} | {"secret": self._names}

    @cached_property
    def _hints(self) -> set[str]:
        """Most messages have none of these, which is quicker to see than to search for the cues."""
        return {max(re.split("[ -]", cue), key=len) for cues in self._cues.values() for cue in cues}

    @cached_property
    def _cue(self) -> re.Pattern[str]:
        return re.compile("|".join(f"(?P<{kind}>{any_of(cues)})" for kind, cues in self._cues.items()), re.I)

    def find(self, text: str, shapes: Collection[str] = ()) -> list[TypedSecret]:
        """The secrets in `text`, and as `MAYBE` each other code that has one of these `shapes`."""
        narrow = narrowed(text)
        spans = [*self._by_pattern(text), *self._by_checksum(narrow), *self._by_cue(narrow)]
        if shapes:
            taken = {at for _, start, end in spans for at in range(start, end)}
            spans += [
                (MAYBE, start, end)
                for start, end in _codes(narrow)
                if start not in taken
                and shape_of(narrow[start:end]) in shapes
                and _is_bare(narrow, start, end)
            ]
        found = {
            text[start:end]: TypedSecret(kind, text[start:end], start) for kind, start, end in spans[::-1]
        }
        return sorted(found.values(), key=lambda secret: secret.start)

    def bare_codes(self, text: str, patterns: Collection[str] = ()) -> list[str]:
        """What has the form of a PIN, or fits one of `patterns`, and is written as no amount or order."""
        if "code" not in self._kinds:
            return []
        narrow = narrowed(text)
        spans = [found.span() for found in _PIN.finditer(narrow)]
        with suppress(TimeoutError):
            for start, end in _codes(narrow) if patterns else ():
                if any(matches(pattern, narrow[start:end], whole=True) for pattern in patterns):
                    spans.append((start, end))
        return list(dict.fromkeys(text[start:end] for start, end in spans if _is_bare(narrow, start, end)))

    def masked(self, text: str) -> str:
        """`text` with `***` for each secret."""
        hidden: str = mask(text, [secret.text for secret in self.find(text)])
        return hidden

    def _by_checksum(self, text: str) -> Iterator[tuple[str, int, int]]:
        for kind, start, end in checked_numbers(text) if _THREE_DIGITS.search(text) else ():
            if kind in self._kinds and not has_public_label(text, start):
                yield kind, start, end

    def _by_cue(self, text: str) -> Iterator[tuple[str, int, int]]:
        lower = text.lower()
        for cue in self._cue.finditer(text) if any(hint in lower for hint in self._hints) else ():
            kind = str(cue.lastgroup)
            yield from ((kind, *span) for span in values_beside(text, cue, kind))

    def _by_pattern(self, text: str) -> Iterator[tuple[str, int, int]]:
        for kind, source in self._own.items():
            try:
                for found in expression(source).finditer(text, timeout=SECONDS):
                    start, end = found.span("secret" if "secret" in found.re.groupindex else 0)
                    yield from [(kind, start, end)] if end > start else []
            except TimeoutError:
                # What could not be searched may hold one anywhere.
                yield kind, 0, len(text)


def codes_in(text: str) -> list[str]:
    """The words of `text` that have a digit and are long enough to be a PIN."""
    return [text[start:end] for start, end in _codes(narrowed(text))]


def shape_of(code: str) -> str:
    """All that is remembered of a secret: its length, and whether it is all digits (`d6`) or not (`w8`)."""
    squeezed = re.sub("[ -]", "", code)
    return f"{'d' if squeezed.isdigit() else 'w'}{len(squeezed)}"


def _codes(text: str) -> Iterator[tuple[int, int]]:
    """Digits with spaces between them may be one code or several."""
    for run in _CODE.finditer(text):
        for start, end in {run.span(), *(part.span() for part in _SPACED.finditer(text, *run.span()))}:
            code = text[start:end].rstrip("!")
            if len(code) >= SHORTEST_CODE and any(map(str.isdigit, code)) and not _DATE.fullmatch(code):
                yield start, start + len(code)


def _is_bare(text: str, start: int, end: int) -> bool:
    return not (has_public_label(text, start) or is_amount(text, start, end))
