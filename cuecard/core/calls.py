"""A tool call as the dialogue asks for it, and how it ended."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from cuecard.core.record import Reply, Status

Purpose = Literal["step", "refresh", "ask", "validate", "handoff", "undo", "generate", "apply"]


@dataclass(frozen=True)
class Request:
    tool: str
    args: dict[str, Any]
    name: str
    """What templates call the result."""
    run: int
    purpose: Purpose = "step"
    key: str | None = None
    """A write's identity: session, flow run, step and visit. None for a read."""


@dataclass
class Outcome:
    status: Status
    data: Any = None
    """The tool's raw result, until the adapter replaces it with typed values."""
    slots: dict[str, Any] = field(default_factory=dict)
    replies: list[Reply] = field(default_factory=list)
    """To be said now. One with a `response` and no text is rendered from that response and `values`."""
    values: dict[str, Any] = field(default_factory=dict)
    responses: list[str] = field(default_factory=list)
    """Whole replies that selection may choose from in this turn."""
    ask: str | None = None
    """The slot to ask for again after a refusal."""
    error: str | None = None
    replayed: bool = False
    args: dict[str, Any] | None = None
    """For a replayed outcome, the arguments that it really had."""
    exact: bool = False
    then: list[str] = field(default_factory=list)
    restart: bool = False
    pause: bool = False


class Journal(Protocol):
    """Remembers writes, so that none runs twice."""

    def begin(self, request: Request) -> Outcome | None:
        """Claim the request's key and return None, or return how its earlier attempt ended.

        An attempt that never reported back ended `unknown`.
        """

    def finish(self, request: Request, outcome: Outcome) -> None: ...
