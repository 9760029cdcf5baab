"""How a tool may be used."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, Field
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

    @property
    def needs_consent(self) -> bool:
        return self.confirm and not self.read_only
