"""Errors, told apart by whose mistake they are: the author's, the model's or a value's."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal


class CuecardError(Exception):
    """Base of every error that cuecard raises on purpose."""


@dataclass(frozen=True)
class Problem:
    """One mistake in a definition or a test file."""

    cause: str
    fix: str = ""
    file: str | None = None
    line: int | None = None
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{place + ': ' if place else ''}{self.severity}: {self.cause} {self.fix}".rstrip()


class DefinitionError(CuecardError):
    """The author's mistakes, all of them at once."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join(map(str, self.problems)))


class ModelError(CuecardError):
    """A model could not be set up or reached, or gave no usable answer."""


class OverloadError(CuecardError):
    """There is no room for a turn now. Nothing of it has happened, so its message can be sent again."""


class StoreError(CuecardError):
    """A database could not be opened, read or written."""


class SessionError(CuecardError):
    """A session or a turn that does not exist, or a change that a session does not allow."""


class WaitingError(SessionError):
    """A turn waits to be resumed and bars this change, or none waits and there is nothing to resume."""


class UnreadableError(CuecardError, ValueError):
    """A value that is not of the type asked for, cannot exist, or has several readings."""

    def __init__(
        self,
        message: str,
        why: Literal["unreadable", "impossible", "ambiguous"] = "unreadable",
        readings: Iterable[object] = (),
    ) -> None:
        super().__init__(message)
        self.why = why
        self.readings = tuple(readings)


def suggest(name: object, known: Iterable[str], otherwise: str = "") -> str:
    """The fix for a misspelt name: the nearest valid one, if any is near."""
    nearest = get_close_matches(str(name), list(known), n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else otherwise


def install_extra(name: str) -> str:
    """The fix for a missing extra. cuecard is in no registry, so its bare name would install a stranger's."""
    return f"In a clone of cuecard, run: pip install '.[{name}]'"
