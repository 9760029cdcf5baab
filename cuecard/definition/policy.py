"""A policy that the model follows with the assistant's tools, and how a customer signs in."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from cuecard.definition.base import Many, Part, Text

_SUFFIXES = (".md", ".markdown", ".txt")


class Policy(Part):
    """The business's rules in plain words. It may be written as its text or its file alone."""

    text: Text | None = None
    """The rules."""
    file: str | None = None
    """A file that holds them, beside the YAML."""
    tools: Many[str] | None = None
    """The tools that the model may call. By default, all but those that belong to a flow or a guideline."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(data.get("file"), PurePath):
            return data | {"file": str(data["file"])}
        if isinstance(data, PurePath):
            return {"file": str(data)}
        if not isinstance(data, str):
            return data
        is_file = "\n" not in data.strip() and data.strip().lower().endswith(_SUFFIXES)
        return {"file": data.strip()} if is_file else {"text": data}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.text is None) == (self.file is None):
            raise ValueError(
                "A policy is text or a file. Write `policy: policy.md`, or the rules themselves."
            )
        return self


def _field_path(path: str) -> str:
    if not all(path.split(".")):
        raise ValueError(f"'{path}' is not a path. Write it like get_customer.orders.")
    return path


class StandingRead(Part):
    """A read that code makes for every signed-in customer. It may be written as its tool alone."""

    tool: Text
    """The read-only tool."""
    each: Annotated[Text, AfterValidator(_field_path)] | None = None
    """Call it for each item at this path into an earlier read, such as `get_customer.orders`."""
    if_mentioned: Text | None = None
    """A field of those items, such as `name`. Only an item that the customer has named by it is read."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        return {"tool": data} if isinstance(data, str) else data

    @model_validator(mode="after")
    def _mentions_items(self) -> Self:
        if self.if_mentioned and not self.each:
            raise ValueError("`if_mentioned` chooses among the items of `each`. Add `each`.")
        return self


class SignInSettings(Part):
    """How a customer is identified. It may be written as its tools alone."""

    tools: Many[str] = Field(default_factory=list)
    """Read-only tools that each return the customer's id. With none, only the context gives the identity."""
    argument: str = "customer_id"
    """The name of the parameter that code fills with the customer's id, in every tool that has it."""
    first: bool = False
    """Ask at the start of a conversation, and not when a tool first needs it."""
    reads: Many[StandingRead] = Field(default_factory=list)
    """What is read at sign-in, and again when it has expired."""
    flows: Many[str] = Field(default_factory=list)
    """Flows that wait for it, besides those whose tools are given the customer's id."""
    attempts: int = Field(default=5, ge=1)
    """How many wrong guesses a session may make."""
    attempts_by: Text | None = None
    """A variable that names the visitor, such as a device's id. Their sessions share `attempts` an hour."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        return {"tools": data} if isinstance(data, Sequence) else data
