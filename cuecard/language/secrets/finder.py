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
    Cues,
    has_public_label,
    is_amount,
    is_bare,
    listed,
    values_beside,
)
from cuecard.language.secrets.nearby import codes_near, codes_of_kind
from cuecard.language.secrets.numbers import checked_numbers, code_of_card

KINDS = ("card", "id", "password", "code")
MAYBE = "number"
"""The kind of a code that only may be a secret, by its shape or by where it was typed."""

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
        self.kinds = [kind for kind in KINDS if patterns.get(kind) is not False]
        """The built-in kinds that are on."""
        self._names = [name.lower().replace("_", " ") for name in names]

    @cached_property
    def _cues(self) -> Cues:
        return Cues({kind: listed("cues", kind) for kind in self.kinds} | {"secret": self._names})

    @cached_property
    def _loose_cues(self) -> Cues:
        return Cues({kind: listed("loose_cues", kind) for kind in self.kinds})

    def speaks_of_one(self, text: str) -> bool:
        """Whether a text, or the name of a slot or an argument, has a word for a secret."""
        return any(self._cues.among(narrowed(text)))

    def find(self, text: str, shapes: Collection[str] = (), question: str = "") -> list[TypedSecret]:
        """The secrets in `text`.

        Another code is a `MAYBE` if it has one of these `shapes`, or if a secret of its form is spoken of
        near it or in the `question` that it answers.
        """
        narrow = narrowed(text)
        spans = [*self._by_pattern(text), *self._by_checksum(narrow), *self._by_cue(narrow)]
        taken = {at for _, start, end in spans for at in range(start, end)}
        spans += [
            (MAYBE, start, end)
            for start, end in self._possible(narrow, shapes, question)
            if taken.isdisjoint(range(start, end))
        ]
        found = {
            text[start:end]: TypedSecret(kind, text[start:end], start) for kind, start, end in spans[::-1]
        }
        return sorted(found.values(), key=lambda secret: secret.start)

    def bare_codes(self, text: str, patterns: Collection[str] = ()) -> list[str]:
        """What has the form of a PIN, or fits one of `patterns`, and is written as no amount or order."""
        if "code" not in self.kinds:
            return []
        narrow = narrowed(text)
        spans = [found.span() for found in _PIN.finditer(narrow)]
        with suppress(TimeoutError):
            for start, end in _codes(narrow) if patterns else ():
                if any(matches(pattern, narrow[start:end], whole=True) for pattern in patterns):
                    spans.append((start, end))
        return list(dict.fromkeys(text[start:end] for start, end in spans if is_bare(narrow, start, end)))

    def masked(self, text: str) -> str:
        """`text` with `***` for each secret."""
        hidden: str = mask(text, [secret.text for secret in self.find(text)])
        return hidden

    def _by_checksum(self, text: str) -> Iterator[tuple[str, int, int]]:
        for kind, start, end in checked_numbers(text) if _THREE_DIGITS.search(text) else ():
            if kind in self.kinds and not has_public_label(text, start):
                yield kind, start, end
                code = code_of_card(text, end) if kind == "card" and "code" in self.kinds else None
                yield from [("code", *code)] if code and not is_amount(text, *code) else []

    def _possible(self, text: str, shapes: Collection[str], question: str) -> Iterator[tuple[int, int]]:
        for cues in (self._cues, self._loose_cues):
            for cue in cues.among(text):
                yield from codes_near(text, cue, is_loose=cues is self._loose_cues)
        for kind in {str(cue.lastgroup) for cue in self._cues.among(narrowed(question))}:
            yield from codes_of_kind(text, kind)
        for start, end in _codes(text) if shapes else ():
            if shape_of(text[start:end]) in shapes and is_bare(text, start, end):
                yield start, end

    def _by_cue(self, text: str) -> Iterator[tuple[str, int, int]]:
        for cue in self._cues.among(text):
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
