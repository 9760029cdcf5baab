"""What a tool's author works with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial, update_wrapper
from typing import Any, TypeVar, overload

from pydantic import BaseModel

from cuecard.core.classes import is_a
from cuecard.core.record import Position, Reply
from cuecard.stores.shelf import Shelf

T = TypeVar("T")

DECLARED = "cuecard"


@dataclass(frozen=True)
class ToolContext:
    """Given to a tool that has a parameter of this type, or an unannotated one called `context`."""

    customer: str | None
    """The customer's id, from the trusted side."""
    profile: Mapping[str, Any]
    """What the trusted side knows of the customer."""
    slots: Mapping[str, Any]
    """The slots' present values, by name."""
    variables: Mapping[str, Any]
    """The values of the assistant's variables, by name."""
    now: datetime
    """The present, with the business's time zone."""
    locale: str
    """The customer's locale, such as `en`, `en_GB` or `zh_CN`."""
    session: str | None
    """The session's id, if there is one."""
    message: str | None
    """The customer's latest message, if this turn has one."""
    model: Any = None
    """The chat model, or None. Its output never reaches the customer's stream."""
    idempotency_key: str | None = None
    """For a write, the same on every attempt at the same action."""
    metadata: Mapping[str, Any] = field(default_factory=dict)
    """The metadata that the caller gave in the `Context`."""
    preferences: Mapping[str, Any] = field(default_factory=dict)
    """What the customer last chose for each slot marked `remember`."""
    history: Sequence[tuple[str, str]] = ()
    """The recent messages, as (speaker, text)."""
    stack: Sequence[Position] = ()
    """The open flows, topmost first."""
    channel: str | None = None
    """The channel that the customer is using, if it is known."""
    shelf: Shelf | None = None
    """A place for small data in the sessions' database, if that is a file or a server."""


@dataclass
class Result:
    """Return this instead of bare data to do more than supply fields."""

    data: Any = None
    """What the tool found. It becomes the observation, as a bare return value would."""
    slots: Mapping[str, Any] = field(default_factory=dict)
    """Values to store, by slot name."""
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
    reminders: Sequence[Mapping[str, Any]] = ()
    """Reminders to set, each with the arguments of `Session.notify`, or to cancel: `{"cancel": NAME}`."""


class NotRunError(Exception):
    """Raise this when a call certainly had no effect, so that a write counts as failed and not as unknown."""


class Refusal(Exception):
    """Raise this to decline for a business reason, having changed nothing.

    Args:
        reason: What the customer is told, as written.
        response: The name of an approved response to send instead.
        ask: The slot to ask for again. Without it the flow ends.
        values: The values that fill `response`.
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
    happened: Callable[..., Any] | None = ...,
    timeout: float = ...,
    bind: Mapping[str, str] = ...,
    requires: Sequence[Any] = ...,
    observation: type[BaseModel] | None = ...,
    transform: Callable[[Any], Any] | None = ...,
    **declared: Any,
) -> Callable[[T], T]: ...


def tool(function: Any = None, /, **declared: Any) -> Any:
    """Declare how a function or a LangChain tool may be used. An undeclared tool is a write.

    Args:
        function: The function or LangChain tool. Leave it out to write `@tool(...)`.
        read_only: It changes nothing, so it needs no consent and may run again. The default is false.
        confirm: False lets a write run with no confirmation.
        follow_ups: False keeps a new value, given after its flow has ended, from repeating such a write.
        idempotent: After a crash it may be called again with the same `context.idempotency_key`.
        happened: A function of the same arguments that asks whether a write of unknown outcome took effect.
            It returns the write's result or True if so, False if not, and None if it cannot tell.
        expires: False keeps the slots that a read sets, so that it never runs again merely to renew them.
        timeout: The seconds to wait for a call. The default is 15.
        bind: Arguments taken from the trusted context, such as `{"customer_id": "std.customer.id"}`.
        requires: Preconditions that must hold before it is called.
        public: It serves anyone: it needs no sign-in, and what it returns is no one customer's.
        ids: The arguments, or fields inside them, that refer to records. By default their names decide.
        preview: A function of a write's arguments, whose result its confirmation shows.
        title: What a confirmation calls it, if not its name.
        observation: A pydantic model that declares the result's fields.
        transform: A function that reshapes the raw result before it is read.
        name: The tool's name, if not the function's.
    """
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
