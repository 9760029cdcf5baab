"""What a server accepts, learned from what it turns down."""

import math
import re
import time
from dataclasses import dataclass, replace
from typing import Literal

from cuecard.language.chat.failures import CallFailure

Format = Literal["json_schema", "tool", "json_object", "prompt"]

THINKING_ROOM = (0, 4096, 16_384)
"""Tokens added to the cap, since a model's thinking counts against it."""
GUESS_SECONDS = 600

_FORMAT = re.compile(
    r"response_?(format|mime)|output_?(config|format)|text\.format|schema|grammar|json[_ ](object|mode)"
    r"|structured output|tool_?choice|tool use",
    re.I,
)
_CAP = re.compile(r"max_?(completion_|output_?|new_)?tokens|maximum tokens", re.I)
_UNKNOWN = re.compile(r"unsupported|not supported|unknown|unrecognized|unexpected|not permitted|extra", re.I)
_RAN_OUT = re.compile(r"limit was reached|higher max", re.I)
_SYSTEM = re.compile(
    r"system\W{1,3}(role|message|prompt|instruction)|role\b.{0,40}\bsystem|developer instruction"
    r"|roles must alternate",
    re.I,
)
_CACHE = re.compile(r"cache_?(control|point)|prompt caching", re.I)


@dataclass(frozen=True)
class ServerDialect:
    """How a request is put. The first of `formats` and of `caps` is in use, and the rest are left to try."""

    formats: tuple[Format, ...] = ("prompt",)
    caps: tuple[str, ...] = ()
    """Names for the cap on tokens. With none left, the server's own cap applies."""
    room: int = 0
    has_system_role: bool = True
    marks_prefix: bool = False
    stops_thinking: bool = False
    """Whether `enable_thinking: false` is sent."""
    guesses: int = 0
    """How many formats were given up without the server's saying that they were at fault."""
    oversized: bool = False
    """The cap is left out, because it does not fit beside this one prompt."""

    def plainer(self, *, guessed: bool) -> "ServerDialect | None":
        rest = self.formats[1:]
        return replace(self, formats=rest, guesses=self.guesses + guessed) if rest else None

    def roomier(self) -> "ServerDialect | None":
        more = [room for room in THINKING_ROOM if room > self.room]
        return replace(self, room=more[0]) if more and self.caps and not self.oversized else None

    def after(self, failure: CallFailure) -> "ServerDialect | None":
        """The next way to put a request that failed so, or None if the way was not at fault."""
        complaint = failure.complaint
        # Bedrock says this with the status of a wrong key.
        if _CACHE.search(complaint) and self.marks_prefix:
            return replace(self, marks_prefix=False)
        if failure.cause not in ("rejected", "overflow", "down", "unknown"):
            return None
        if _CAP.search(complaint) and self.caps and not self.oversized and failure.cause != "down":
            return self._other_cap(failure)
        if failure.cause == "overflow":
            return None
        if "enable_thinking" in complaint:
            return None if self.stops_thinking else replace(self, stops_thinking=True)
        if _SYSTEM.search(complaint) and self.has_system_role:
            return replace(self, has_system_role=False)
        is_named = bool(_FORMAT.search(complaint))
        return self.plainer(guessed=not is_named) if is_named or failure.cause == "rejected" else None

    def _other_cap(self, failure: CallFailure) -> "ServerDialect | None":
        if _RAN_OUT.search(failure.complaint):
            return self.roomier()
        if failure.cause != "overflow" and _UNKNOWN.search(failure.complaint):
            return replace(self, caps=self.caps[1:])
        return replace(self, oversized=True)


class Lessons:
    """The dialect that has worked. Each task has its own format, since one schema may be all that fails."""

    def __init__(self, first: ServerDialect) -> None:
        self.first = self.latest = first
        self._formats: dict[str, tuple[tuple[Format, ...], float]] = {}
        """For each task, with the time until which they hold."""
        self._guesses: dict[str, int] = {}

    def dialect(self, task: str) -> ServerDialect:
        formats, until = self._formats.get(task, ((), -math.inf))
        return replace(self.latest, formats=formats if time.monotonic() < until else self.first.formats)

    def worked(self, task: str, dialect: ServerDialect) -> None:
        """Remember it. Any fault may pass by itself, so a guess takes two in a row, and holds for a while."""
        is_new = dialect.formats != self.dialect(task).formats
        self.latest = replace(dialect, guesses=0, oversized=False)
        guesses = self._guesses.pop(task, 0) + dialect.guesses if is_new else 0
        self._guesses[task] = guesses if guesses == 1 else 0
        if is_new and guesses != 1:
            self._formats[task] = dialect.formats, time.monotonic() + GUESS_SECONDS if guesses else math.inf
