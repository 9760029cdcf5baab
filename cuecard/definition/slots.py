"""Slots: the typed values that flows collect."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from cuecard.core.expressions import expression, matches
from cuecard.definition.base import Currency, Jinja, Many, ModelClass, Part, Rejection, Text

Model = type[BaseModel]
SlotType = Literal[
    "text",
    "bool",
    "float",
    "int",
    "categorical",
    "date",
    "time",
    "datetime",
    "list",
    "record",
    "any",
    "email",
    "phone",
    "name",
    "money",
    "pattern",
]
_OWN_KEYS = {
    "region": "phone",
    "currency": "money",
    "currencies": "money",
    "pattern": "pattern",
    "example": "pattern",
}


def _region(code: str) -> str:
    from phonenumbers import SUPPORTED_REGIONS

    if code.upper() not in SUPPORTED_REGIONS:
        raise ValueError(f"There is no region '{code}'. Use a country's ISO code, such as US, GB or CN.")
    return code.upper()


def _expression(source: str) -> str:
    expression(source)
    return source


Expression = Annotated[str, AfterValidator(_expression)]


class SlotMapping(Part):
    """Who may fill a slot. Only `type` matters here; Rasa's other keys are allowed and ignored."""

    model_config = ConfigDict(extra="allow")

    type: Literal[
        "from_llm", "controlled", "custom", "from_text", "from_entity", "from_intent", "from_trigger_intent"
    ]
    """Where the slot's value comes from."""


class Validation(Part):
    """Rules that hold for a slot in every flow."""

    rejections: Many[Rejection] = Field(default_factory=list)
    """Rules that reject a value."""
    refill_utter: str | None = None
    """The response that asks again after a rejection. By default the usual question."""


class SlotWords(Part):
    label: str
    """What customers call the slot in this language."""


class Slot(Part):
    """A typed value that flows collect. `size: int` is short for `size: {type: int}`."""

    type: SlotType = "text"
    """The kind of value that it holds."""
    description: str = ""
    """What it holds, for the model and the local reader."""
    label: str | None = None
    """What customers call it. By default its name, with spaces."""
    translation: dict[str, SlotWords] = Field(default_factory=dict)
    """Its label in other languages, by language code."""
    initial_value: Any = None
    """Its value before one is given. It is then not asked for, but can still be given or corrected."""
    values: Many[Text] = Field(default_factory=list)
    """The choices of a categorical slot."""
    synonyms: dict[str, Many[Text]] = Field(default_factory=dict)
    """Other words for each of `values`."""
    stored_as: tuple[Any, Any] | None = None
    """What a `bool` slot holds for a yes and for a no, such as `[proceed, abort]`."""
    min_value: float | None = None
    """The smallest number allowed."""
    max_value: float | None = None
    """The largest number allowed."""
    prefer: Literal["future", "past"] = "future"
    """Whether an incomplete date, such as "Friday", is read as the next one or the last."""
    region: Annotated[str, AfterValidator(_region)] | None = None
    """The country of a phone number that has no country code, such as `GB`."""
    currency: Currency | None = None
    """The currency of an amount that is given without one. By default the assistant's."""
    currencies: Many[Currency] = Field(default_factory=list)
    """The currencies that a money slot accepts. By default any."""
    pattern: Expression | None = None
    """The regular expression that the whole value of a pattern slot must match."""
    example: Text | None = None
    """A value that matches `pattern`, shown to a customer whose own does not."""
    items: "Slot | None" = None
    """What a list holds. Text by default."""
    model: ModelClass | None = None
    """A record's pydantic model, or its name in tools.py."""
    min_items: int = Field(default=1, ge=0)
    """The fewest items that a list may hold."""
    max_items: int = Field(default=20, ge=1)
    """The most items that a list may hold."""
    display: Jinja | None = None
    """How repair replies print its value, such as `{{ value }} days`."""
    remember: bool = False
    """Learned from completed flows, and offered to the same customer next time."""
    sensitive: bool = False
    """Masked in records, reports and webhooks."""
    mappings: Many[SlotMapping] = Field(default_factory=list)
    """Who may fill it. `controlled` keeps it for tools and flows; `from_text` takes the whole answer."""
    validation: Validation = Field(default_factory=lambda: Validation())
    """Rules that its value must pass in every flow."""
    influence_conversation: bool | None = None
    """Rasa's key. It has no effect."""
    shared_for_coexistence: bool | None = None
    """Rasa's key. It has no effect."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        return {"type": data} if isinstance(data, str) else data

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.type == "categorical" and not self.values:
            raise ValueError("A categorical slot needs its choices. Add `values: [...]`.")
        if stray := set(self.synonyms) - set(self.values):
            raise ValueError(f"`synonyms` names {sorted(stray)}, which `values` does not list.")
        if (self.type == "record") != (self.model is not None):
            raise ValueError("A record has both `type: record` and `model: NAME`.")
        if self.stored_as and self.type != "bool":
            raise ValueError("Only a yes-or-no slot has `stored_as`. Write `type: bool`.")
        if self.remember and self.sensitive:
            raise ValueError("A sensitive slot is never remembered. Remove `remember`.")
        if self.items and self.type != "list":
            raise ValueError("Only a list has `items`. Write `type: list`.")
        if self.min_value is not None and self.max_value is not None and self.min_value > self.max_value:
            raise ValueError("`min_value` is above `max_value`. Swap them.")
        if self.min_items > self.max_items:
            raise ValueError("`min_items` is above `max_items`. Swap them.")
        return self

    @model_validator(mode="after")
    def _keys_fit_type(self) -> Self:
        for key, kind in _OWN_KEYS.items():
            if getattr(self, key) and self.type != kind:
                raise ValueError(f"Only a {kind} slot has `{key}`. Write `type: {kind}`.")
        if self.type == "pattern" and not self.pattern:
            raise ValueError(
                "A pattern slot needs its regular expression. Add `pattern: '[A-Z]{2}[0-9]{6}'`."
            )
        if self.pattern and self.example and not _fits(self.pattern, self.example):
            raise ValueError(f"The example '{self.example}' does not match `{self.pattern}`. Change one.")
        if self.currency and self.currencies and self.currency not in self.currencies:
            raise ValueError(f"`currencies` does not list {self.currency}, the slot's `currency`. Add it.")
        return self

    def with_defaults(self, currency: str | None, region: str | None) -> "Slot":
        """A copy in which the assistant's settings fill what the slot leaves open.

        Args:
            currency: The assistant's currency.
            region: The assistant's country.
        """
        if self.items and (items := self.items.with_defaults(currency, region)) is not self.items:
            return self.model_copy(update={"items": items})
        if self.type == "phone":
            display = self.display or "{{ value | phone }}"
            return self.model_copy(update={"region": self.region or region, "display": display})
        if self.type != "money":
            return self
        own = self.currency or (currency if not self.currencies or currency in self.currencies else None)
        # A limit of 500 means nothing in another currency, and no rate converts it.
        limited = self.min_value or self.max_value is not None
        accepted = self.currencies or ([own] if own and limited else [])
        return self.model_copy(update={"currency": own, "currencies": accepted})

    def stored(self, value: Any) -> Any:
        """A typed value as conditions, responses and tools see it.

        Args:
            value: A value of the slot's type.
        """
        return self.stored_as[not value] if self.stored_as and isinstance(value, bool) else value

    @property
    def item(self) -> "Slot":
        return self.items or Slot()

    @property
    def record(self) -> Model | None:
        """The model of a record, or of a list's items."""
        return self.model or (self.items.model if self.items else None)

    @property
    def controlled(self) -> bool:
        """Whether only tools and `set_slots` may write it."""
        return bool(self.mappings) and all(m.type in ("controlled", "custom") for m in self.mappings)

    @property
    def verbatim(self) -> bool:
        """Whether the whole answer to its question is the value."""
        return any(mapping.type == "from_text" for mapping in self.mappings)


def _fits(pattern: str, example: str) -> bool:
    try:
        return matches(pattern, example, whole=True)
    except TimeoutError:
        return False
