"""The graph's state. `messages`, `session` and `turn` last; the other keys exist only during a turn."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NotRequired

from langchain_core.messages import AIMessage, AnyMessage
from langgraph.channels import BaseChannel, LastValue, UntrackedValue
from langgraph.errors import EmptyChannelError
from langgraph.graph import add_messages

# Before Python 3.12, pydantic can make a schema only of this one.
from typing_extensions import TypedDict

from cuecard.core.record import Reply, Turn

Json = dict[str, Any]
Update = dict[str, Any]
"""The keys of the state that a node changes. None clears a key."""


class Clearable(LastValue[Any]):
    """A key that None removes from the state, and so from checkpoints."""

    def __init__(self, typ: Any, key: str = "") -> None:
        # LangGraph copies and reads every channel at each step, so these methods do not go through `super`.
        self.typ, self.key, self.value = typ, key, None

    def get(self) -> Any:
        if self.value is None:
            raise EmptyChannelError
        return self.value

    def is_available(self) -> bool:
        return self.value is not None

    def checkpoint(self) -> Any:
        return BaseChannel.checkpoint(self)


class Visits(Clearable):
    """The path. Nodes that run side by side each add their own visit to it."""

    def update(self, values: Sequence[Any]) -> bool:
        if len(values) > 1:
            values = [None if None in values else [*values[0], *(path[-1] for path in values[1:])]]
        return super().update(values)


class Opaque(Clearable):
    """Bytes as a `memoryview`, which a checkpointer stores but logs and traces show only as an address."""

    def get(self) -> memoryview:
        return memoryview(super().get())

    def checkpoint(self) -> Any:
        value = super().checkpoint()
        return bytes(value) if isinstance(value, memoryview) else value


def opaque(value: Any) -> memoryview:
    return memoryview(json.dumps(value).encode())


def revealed(value: bytes | memoryview) -> Any:
    return json.loads(bytes(value))


class Composing(TypedDict):
    """What an open reply is for."""

    kind: str
    """`search`, `chitchat`, `remark`, `guideline`, `interview` or `rephrase`."""
    mode: str
    position: NotRequired[int]
    """For a named reply that is being reworded, where it stands among the turn's replies."""
    source: NotRequired[list[str]]
    """The documents that the draft cites."""
    failed: NotRequired[bool]
    """The model could not be reached."""
    answered: NotRequired[bool]
    """The model has found no question in the message that is still unanswered."""


class Shortlisted(TypedDict):
    response: str
    score: NotRequired[float | None]


class Input(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]


class Output(Input):
    turn: Json
    """The public part of the last finished turn's record."""


class TurnState(Output, total=False):
    """Sensitive values read `***` in every key but `messages` and `turn`."""

    session: Json
    """The stack, slots, fetched fields and recent messages."""

    record_so_far: Annotated[Json, Clearable]
    """The turn's record, with the replies that wait for `send`."""
    path: Annotated[list[Json], Visits]
    """The nodes visited, each with its milliseconds."""
    notes: Annotated[Json, Clearable]
    """What the dialogue keeps count of within a turn."""
    needs: Annotated[Literal["listen", "plan", "final_update"], Clearable]
    """The node whose reading the dialogue waits for."""
    commands: Annotated[list[Json | str], Clearable]
    """What was read and has yet to meet the guards: objects, or text such as `SetSlot(amount, 65)`."""
    passages: Annotated[list[Json], Clearable]
    """What the documents and retrievers gave for the message, each with `source` and `text`."""
    planned: Annotated[Json, Clearable]
    """The `draft` and `source` that `plan` wrote beside its commands, and the tool `calls` made by then."""
    call: Annotated[Json, Clearable]
    """The tool call that the dialogue waits for: its `tool` and `args`."""
    outcome: Annotated[Json, Clearable]
    """How that call ended. Its `data` is typed, never the raw result."""
    composing: Annotated[Composing, Clearable]
    draft: Annotated[str, Clearable]
    """What the assistant would like to say. It has not been checked."""
    shortlist: Annotated[list[Shortlisted], Clearable]
    """The approved responses nearest to the draft."""
    candidates: Annotated[list[Json], Clearable]
    """The approved replies that could be filled."""
    chosen: Annotated[list[Json], Clearable]
    """The replies to say, each with `text` and `source`."""
    rejected: Annotated[Json, Clearable]
    """The `text` that failed the feedback check, with the `reasons`."""
    fault: Annotated[str, Clearable]
    """What a node raised. The nodes up to `execute` are then passed over."""
    continued: Annotated[bool, Clearable]
    """New input found this turn unfinished, so `execute` leads back to where it had stopped."""

    # Checkpointed, but never streamed.
    session_before: Annotated[Json, Clearable]
    """What a failed turn goes back to."""
    caller: Annotated[Any, Opaque]
    """The turn's context, so that whoever resumes it acts for the same customer."""
    sealed: Annotated[Any, Opaque]
    """What each `***` stands for. It outlasts a turn while the session holds a secret."""

    # Never checkpointed or streamed.
    result: Annotated[Any, UntrackedValue(object)]
    """A read's `RawResult`, on its way from `tool_call` to `adapter`."""
    cache: Annotated[Any, UntrackedValue(object, guard=False)]
    """A `TurnCache`. A resumed turn does without it."""
    record: Annotated[Any, UntrackedValue(object)]
    """The finished `Turn`, returned only when asked for with `output_keys`."""


HIDDEN = frozenset({"session_before", "caller", "sealed", "result", "cache", "record"})
UNCHECKED = frozenset({"record_so_far", "notes", "planned", "draft", "chosen", "rejected", "fault"})
"""These may hold a model's own words, so they are streamed only when `output_keys` names them."""
EXCHANGE_KEYS = (
    *("needs", "commands", "call", "outcome", "fault", "continued"),
    *("composing", "draft", "shortlist", "candidates", "chosen", "rejected"),
)
"""By these `execute` asks other nodes, and they answer it. It clears them on each visit."""
TURN_KEYS = (
    *EXCHANGE_KEYS,
    "record_so_far",
    "path",
    "notes",
    "passages",
    "planned",
    "session_before",
    "caller",
)


class RawResult:
    """What a tool returned, in `value`. Traces show nothing of it."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def __repr__(self) -> str:
        return "<a tool's raw result>"


def cleared(state: TurnState, *keys: str) -> Update:
    """The update that removes those of these keys which the state has."""
    return {key: None for key in keys if state.get(key) is not None}


def reply_message(reply: Reply, id: str) -> AIMessage:
    return AIMessage(reply.text, id=id, response_metadata=reply.model_dump(mode="json", exclude={"text"}))


def turn_result(record: Turn) -> Json:
    """The state's `turn`. The host is trusted with an interview's values, unlike a customer."""
    due = {"next_reminder": record.next_reminder} if record.next_reminder else {}
    return record.public() | record.model_dump(mode="json", include={"interview"}) | due
