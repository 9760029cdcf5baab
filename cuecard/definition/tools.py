"""How a tool may be used."""

import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from cuecard.definition.base import Condition, Many, Part


class Precondition(Part):
    """What must hold before a call. The read-only tools that a predicate names are called afresh for it."""

    condition: Condition | SkipJsonSchema[Callable[..., Any]] = Field(alias="if")
    """A predicate over `args`, `slots`, `std` and reads, or a function of the call's arguments."""
    utter: str = "utter_refused"
    """The reply when it does not hold."""
    ask: str | None = None
    """The slot to ask for again. Without one the flow ends."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        return {"if": data} if callable(data) or isinstance(data, str) else data

    @property
    def wording(self) -> str:
        """What a model is told that the rule is: the predicate, or the function's docstring or name."""
        rule = self.condition
        return (inspect.getdoc(rule) or getattr(rule, "__name__", "")) if callable(rule) else str(rule)


def _trusted(path: str) -> str:
    if not re.fullmatch(r"std\.(customer|variables)\.\w[\w.]*", path):
        raise ValueError(
            f"'{path}' is not in the trusted context. Write std.customer.id, std.customer.NAME or "
            "std.variables.NAME, or map a slot with the step's `args`."
        )
    return path


class ToolSettings(Part):
    """Given by `@tool(...)`, or under `tools` in YAML."""

    read_only: bool = False
    """It changes nothing, so it needs no consent and may run again."""
    confirm: bool = True
    """False lets a write run with no confirmation."""
    follow_ups: bool = True
    """False keeps a new value, given after its flow has ended, from repeating a write that needs no yes."""
    idempotent: bool = False
    """A second call with the same idempotency key has no further effect."""
    expires: bool = True
    """False keeps the slots that a read sets, so that it never runs again merely to renew them."""
    timeout: float = Field(default=15, gt=0)
    """How many seconds a call may take."""
    bind: dict[str, Annotated[str, AfterValidator(_trusted)]] = Field(default_factory=dict)
    """Arguments taken from the trusted context, such as `{customer_id: std.customer.id}`."""
    requires: Many[Precondition] = Field(default_factory=list)
    """Preconditions that must hold before each call."""
    public: bool = False
    """It serves anyone: it needs no sign-in, and what it returns is no one customer's."""
    ids: list[str] | None = None
    """The arguments, or fields inside them, that refer to records. By default their names decide."""
    preview: str | SkipJsonSchema[Callable[..., Any]] | None = None
    """A read-only tool or a function, given a write's arguments, whose result its confirmation shows."""
    title: str | None = None
    """What a confirmation calls it, such as `cancel the order`. By default, its name."""
    translation: dict[str, str] = Field(default_factory=dict)
    """Its title in other languages, by language code."""

    @property
    def needs_consent(self) -> bool:
        return self.confirm and not self.read_only
