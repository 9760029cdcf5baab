"""Interviews: a goal instead of steps."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from cuecard.definition.base import Condition, Many, Mode, ModelClass, Part, Text
from cuecard.definition.flows import Conduct, Flow


class Budget(Part):
    """May be written as `10 turns`, `exactly 10 turns` or `at most 15 minutes`."""

    amount: float = Field(gt=0, le=1e9)
    unit: Literal["turns", "seconds", "minutes"] = "turns"
    mode: Literal["maximum", "exact"] = "maximum"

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
    artifact: ModelClass
    """The pydantic model to fill, or its name in tools.py."""
    rules: Many[Text] = Field(default_factory=list)
    conversation_flow: str = ""
    """How the conversation should go, in prose."""
    context: str = ""
    budget: Budget | None = None
    until: Condition = False
    """A rule that code enforces: the interview ends as soon as this holds of its fields."""
    description: str = ""
    name: str | None = None
    examples: Many[Text] = Field(default_factory=list)
    """Things a customer says to start it."""
    guard: Condition = Field(default=True, alias="if")
    mode: Mode | None = None

    def as_flow(self, name: str, *, called: bool = False) -> Flow:
        """On the stack an interview is a flow of one step, started, called and cancelled like any.

        Asking for one that a flow calls would skip that flow's branches, so that takes `examples`.
        """
        return Flow(
            description=self.description or self.name or name.replace("_", " "),
            steps=[Conduct(interview=name)],
            run_pattern_completed=False,
            guard=False if called and not self.examples else self.guard,
            **{key: getattr(self, key) for key in ("name", "examples", "mode")},
        )
