"""A tool call as the dialogue asks for it, and how it ended."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from cuecard.core.codec import decode, encode
from cuecard.core.record import Reply, Status

Purpose = Literal[
    "step",
    "refresh",
    "ask",
    "validate",
    "handoff",
    "undo",
    "generate",
    "apply",
    "sign_in",
    "look_up",
    "check",
    "proposal",
]
"""`look_up` and `check` are for several calls at once, which `args["calls"]` lists."""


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

    def dump(self) -> dict[str, Any]:
        values: dict[str, Any] = encode(vars(self))
        return values

    @classmethod
    def restore(cls, data: dict[str, Any]) -> "Request":
        return cls(**decode(data))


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
    rejected: bool = False
    """The write's result shows that it had no effect. It is still `done` if the flow branches on that."""
    replayed: bool = False
    args: dict[str, Any] | None = None
    """For a replayed outcome, the arguments that it really had."""
    exact: bool = False
    then: list[str] = field(default_factory=list)
    restart: bool = False
    pause: bool = False
    reminders: list[dict[str, Any]] = field(default_factory=list)
    typed: bool = False
    """`data` has been through the adapter."""
    parts: list["Outcome"] = field(default_factory=list)
    """For several calls at once, the outcome of each."""

    def dump(self) -> dict[str, Any]:
        blank = vars(Outcome(self.status, parts=self.parts))
        changed = {
            name: value for name, value in vars(self).items() if name == "data" or value != blank[name]
        }
        values: dict[str, Any] = encode({"status": self.status, **changed})
        return values | ({"parts": [part.dump() for part in self.parts]} if self.parts else {})

    @classmethod
    def restore(cls, data: dict[str, Any]) -> "Outcome":
        values = decode(data | {"parts": []}) | {"parts": list(map(cls.restore, data.get("parts", ())))}
        return cls(**values | {"replies": [Reply(**reply) for reply in values.get("replies", ())]})


WAITING = "waiting"
"""The journal's status for a write whose tool has called `interrupt()`, and so has done nothing yet."""


class Journal(Protocol):
    """Remembers writes, so that none runs twice."""

    def begin(self, request: Request) -> Outcome | None:
        """Claim the request's key and return None, or return how its earlier attempt ended.

        An attempt that never reported back ended `unknown`.
        """

    def finish(self, request: Request, outcome: Outcome) -> None: ...

    def suspend(self, request: Request) -> None:
        """Give the claim back: the tool waits to be resumed, and will then be called from its start."""

    def knows(self, request: Request) -> bool:
        """Whether the write has been begun, even if it now waits."""

    def hide(self, session: str, secrets: list[str]) -> None:
        """The turn is over, so an entry that holds a sensitive value need only bar a repeat."""
