"""Interviews: a goal instead of steps."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from cuecard.definition.base import Condition, Many, Mode, ModelClass, Part, Text
from cuecard.definition.flows import Conduct, Flow


class Budget(Part):
    """How long an interview may last: `10 turns`, `exactly 10 turns` or `at most 15 minutes`."""

    amount: float = Field(gt=0, le=1e9)
    """How many turns, seconds or minutes."""
    unit: Literal["turns", "seconds", "minutes"] = "turns"
    """What `amount` counts. A turn is one message from the customer."""
    mode: Literal["maximum", "exact"] = "maximum"
    """`maximum` lets the interview finish early; `exact` has it use the whole budget."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        if not isinstance(data, str):
            return data
        *lead, amount, unit = ["", *data.lower().split()] if " " in data.strip() else ["", data, "turns"]
        if " ".join(lead).strip() not in ("", "exactly", "at most"):
            raise ValueError("Write a budget like `exactly 10 turns` or `at most 15 minutes`.")
        return {
            "amount": amount,
            "unit": unit.removesuffix("s") + "s",
            "mode": "exact" if "exactly" in lead else "maximum",
        }

    @model_validator(mode="after")
    def _whole_turns(self) -> Self:
        if self.unit == "turns" and not self.amount.is_integer():
            raise ValueError("A budget in turns is a whole number.")
        return self


class Interview(Part):
    """A conversation that the model leads, with the goal of filling a pydantic model."""

    artifact: ModelClass
    """The pydantic model to fill, or its name in tools.py."""
    rules: Many[Text] = Field(default_factory=list)
    """What the model must and must not do, including when to end early."""
    conversation_flow: str = ""
    """How the conversation should go, in prose."""
    context: str = ""
    """What the model should know, in prose."""
    budget: Budget | None = None
    """How long it may last, in turns or in time."""
    until: Condition = False
    """A rule that code enforces: the interview ends as soon as this holds of its fields."""
    description: str = ""
    """What it does for the customer. The model and the local reader choose by it."""
    name: str | None = None
    """What customers call it. By default its key, with spaces."""
    examples: Many[Text] = Field(default_factory=list)
    """Things a customer says to start it."""
    guard: Condition = Field(default=True, alias="if")
    """A condition, written `if`. While it is false, no message or button starts the interview."""
    mode: Mode | None = None
    """Tightens the assistant's mode while the interview is active."""

    def as_flow(self, name: str, *, called: bool = False) -> Flow:
        """The interview as a flow of one step, which is started, called and cancelled like any other.

        Args:
            name: The interview's key in the definition.
            called: Whether a flow calls it. Customers can then start it directly only if it has `examples`,
                since that skips the calling flow's branches.
        """
        return Flow(
            description=self.description or self.name or name.replace("_", " "),
            steps=[Conduct(interview=name)],
            run_pattern_completed=False,
            guard=False if called and not self.examples else self.guard,
            **{key: getattr(self, key) for key in ("name", "examples", "mode")},
        )
