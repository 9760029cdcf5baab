"""What a tool's author works with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial, update_wrapper
from typing import Any, TypeVar, overload

from pydantic import BaseModel

from cuecard.core.classes import is_a
from cuecard.core.record import Position, Reply

T = TypeVar("T")

DECLARED = "cuecard"


@dataclass(frozen=True)
class ToolContext:
    """Given to a tool that has a parameter of this type, or an unannotated one called `context`."""

    customer: str | None
    """The customer's id, from the trusted side."""
    profile: Mapping[str, Any]
    slots: Mapping[str, Any]
    variables: Mapping[str, Any]
    now: datetime
    locale: str
    session: str | None
    message: str | None
    model: Any = None
    """The chat model, or None. Its output never reaches the customer's stream."""
    idempotency_key: str | None = None
    """For a write, the same on every attempt at the same action."""
    metadata: Mapping[str, Any] = field(default_factory=dict)
    preferences: Mapping[str, Any] = field(default_factory=dict)
    """What the customer last chose for each slot marked `remember`."""
    history: Sequence[tuple[str, str]] = ()
    """The recent messages, as (speaker, text)."""
    stack: Sequence[Position] = ()
    """The open flows, topmost first."""
    channel: str | None = None


@dataclass
class Result:
    """Return this instead of bare data to do more than supply fields."""

    data: Any = None
    slots: Mapping[str, Any] = field(default_factory=dict)
    say: Sequence[str | Reply] | str = ()
    """Sent at once, as text."""
    responses: Sequence[str] = ()
    """Whole replies that may be chosen for an open reply in this turn."""
    exact: bool = False
    """Store `slots` as they are, without converting them to the slots' types."""
    then: Sequence[str] = ()
    """Actions to run next, before the flow goes on. None of them has the customer's consent."""
    restart: bool = False
    """Forget the conversation so far."""
    pause: bool = False
    """Leave the session to a person, until it is handed back."""


class NotRunError(Exception):
    """Raise this when a call certainly had no effect, so that a write counts as failed and not as unknown."""


class Refusal(Exception):
    """Raise this to decline for a business reason, having changed nothing.

    The customer is told `reason` as written, or the approved `response` filled with `values`.
    `ask` names the slot to ask for again; without it the flow ends.
    """

    def __init__(
        self, reason: str = "", *, response: str | None = None, ask: str | None = None, **values: Any
    ) -> None:
        super().__init__(reason or response)
        self.reason, self.response, self.ask, self.values = reason, response, ask, values


@overload
def tool(function: T, /, **declared: Any) -> T: ...


@overload
def tool(
    *,
    read_only: bool = ...,
    confirm: bool = ...,
    idempotent: bool = ...,
    timeout: float = ...,
    bind: Mapping[str, str] = ...,
    requires: Sequence[Any] = ...,
    observation: type[BaseModel] | None = ...,
    transform: Callable[[Any], Any] | None = ...,
    **declared: Any,
) -> Callable[[T], T]: ...


def tool(function: Any = None, /, **declared: Any) -> Any:
    """Declare how a function or a LangChain tool may be used. An undeclared tool is a write."""
    if function is None:
        return lambda function: tool(function, **declared)
    if is_langchain(function):
        return function.model_copy(update={"metadata": {**(function.metadata or {}), DECLARED: declared}})
    if not hasattr(function, "__dict__") or hasattr(function, "__self__"):
        function = partial_of(function)
    setattr(function, DECLARED, declared)
    return function


def is_langchain(candidate: Any) -> bool:
    return is_a(candidate, "BaseTool")


def partial_of(method: Callable[..., Any]) -> Any:
    """A stand-in that can be declared as a tool without touching the original, which may be a method."""
    return update_wrapper(partial(method), method)
