"""The graph's state. Only `messages` and `turn` are for a host's eyes."""

from typing import Annotated, Any

from langchain_core.messages import AnyMessage
from langgraph.channels import UntrackedValue
from langgraph.graph import add_messages

# Before Python 3.12, pydantic can make a schema only of this one.
from typing_extensions import TypedDict


class Input(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]


class Output(Input):
    turn: dict[str, Any]
    """The public part of the turn's record."""


class Resumed(Input):
    """The input of a caller that stores sessions itself."""

    session: dict[str, Any]


class State(Output, Resumed):
    work: Annotated[Any, UntrackedValue(object)]
    """This turn's scratch: never checkpointed, streamed or returned."""
    record: Annotated[Any, UntrackedValue(object)]
    """The whole `Turn`, returned only when asked for with `output_keys`."""
