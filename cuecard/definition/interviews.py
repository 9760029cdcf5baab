"""Interviews: a goal instead of steps."""

from typing import Any, Literal, Self

from pydantic import (
    BaseModel,
    EmailStr,
    Field,
    FutureDate,
    FutureDatetime,
    PastDate,
    PastDatetime,
    ValidationError,
    model_validator,
)

from cuecard.core.errors import suggest
from cuecard.core.money import Money
from cuecard.core.shapes import Member, members, shape_of, shapes_in
from cuecard.definition.base import Condition, Many, Mode, ModelClass, Part, Text
from cuecard.definition.flows import Conduct, Flow
from cuecard.definition.slots import Slot

_WRITTEN_AS_TEXT = ("email", "phone", "name", "pattern")
_IMPLIED: dict[Any, dict[str, str]] = {
    EmailStr: {"type": "email"},
    **{kind: {"prefer": "past"} for kind in (PastDate, PastDatetime)},
    **{kind: {"prefer": "future"} for kind in (FutureDate, FutureDatetime)},
}


def slot_of(member: Member) -> Slot | None:
    """The slot as which a field, or each of its items, is read. Its type or its marks may name one.

    Args:
        member: A field of a pydantic model.
    """
    shape = member.shape.item if member.shape.kind == "list" else member.shape
    marks: Any = member.info.json_schema_extra if isinstance(member.info.json_schema_extra, dict) else {}
    own = marks.get("slot") or {}
    keys = _IMPLIED.get(shape.base, {}) | (own if isinstance(own, dict) else {"type": own})
    keys |= {"prefer": marks["prefer"]} if "prefer" in marks else {}
    if not keys:
        return None
    try:
        slot = Slot.model_validate({"type": shape.kind} | keys)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(
            " ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])
        ) from None
    fitting = {"text": _WRITTEN_AS_TEXT, "date": ("date",), "datetime": ("datetime",)}.get(shape.kind, ())
    if slot.type not in (("money",) if shape.base is Money else fitting):
        raise ValueError(
            "`prefer` is for a date, the slot `money` for a `Money`, and `email`, `phone`, `name` "
            "and `pattern` for a `str`."
        )
    return slot


def _yes_or_no_fields(model: type[BaseModel], seen: tuple[type, ...] = ()) -> dict[str, str]:
    """The description of each `bool` field, by its path."""
    found = {}
    for name, member in members(model).items():
        if member.shape.kind == "bool":
            found[name] = " ".join((member.info.description or "").split())
        elif member.shape.kind == "record" and member.shape.base not in seen:
            inner = _yes_or_no_fields(member.shape.base, (*seen, model))
            found |= {f"{name}.{path}": about for path, about in inner.items()}
    return found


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


class UrgentCondition(Part):
    """Something that cannot wait for its question, and is listened for in every message."""

    examples: Many[Text] = Field(min_length=1)
    """Things a customer says when it holds. With no chat model, messages are compared with these."""
    utter: str
    """The response that is sent at once."""
    question: str = ""
    """A yes-or-no question that says what the condition is. By default the description of `field`."""
    field: str | None = None
    """A `bool` field that stands for the condition: each makes the other true."""
    unlike: Many[Text] = Field(default_factory=list)
    """Things that sound similar and are not urgent."""
    flow: str | None = None
    """A flow to start after the response, such as one that pages someone."""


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
    urgent: dict[str, UrgentCondition] = Field(default_factory=dict)
    """Conditions that end it at once, by name."""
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

    @model_validator(mode="after")
    def _marks_fit(self) -> Self:
        models = [shape.model for shape in shapes_in(shape_of(self.artifact)) if shape.model]
        for name, member in (field for model in models for field in members(model).items()):
            try:
                slot_of(member)
            except ValueError as error:
                raise ValueError(f"The field '{name}' has a mark that does not fit: {error}") from None
        return self

    @model_validator(mode="after")
    def _can_ask_if_urgent(self) -> Self:
        fields = _yes_or_no_fields(self.artifact) if self.urgent else {}
        for name, condition in self.urgent.items():
            if condition.field and condition.field not in fields:
                fix = suggest(condition.field, fields)
                raise ValueError(f"The form has no `bool` field '{condition.field}'. {fix}".strip())
            if not self.urgent_question(name):
                raise ValueError(f"The urgent condition '{name}' needs a `question` to ask when in doubt.")
        return self

    def urgent_question(self, name: str) -> str:
        """The question that settles whether an urgent condition holds.

        Args:
            name: The condition's key under `urgent`.
        """
        condition = self.urgent[name]
        return condition.question or _yes_or_no_fields(self.artifact).get(condition.field or "", "")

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
