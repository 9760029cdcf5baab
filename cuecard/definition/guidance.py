"""What steers an open reply: guidelines, glossary terms and variables."""

from typing import Any

from pydantic import Field, model_validator

from cuecard.definition.base import Many, Mode, Part, Text


class Guideline(Part):
    """What the assistant should do when a condition, stated in plain words, holds."""

    condition: Text
    """When it applies, in plain words."""
    action: str = ""
    """What to do then."""
    examples: Many[Text] = Field(default_factory=list)
    """Things a customer says when it applies. They help the shortlist."""
    tools: Many[str] = Field(default_factory=list)
    """The tools that the model may call while it applies."""
    responses: Many[str] = Field(default_factory=list)
    """Responses that may be chosen only while it applies."""
    flows: Many[str] = Field(default_factory=list)
    """If given, it is considered only while one of these flows is active."""
    mode: Mode | None = None
    """Tightens the assistant's mode while it applies."""
    overrides: Many[str] = Field(default_factory=list)
    """Guidelines that are set aside when this one applies too."""
    once: bool = False
    """It applies at most once in a session."""


class Described(Part):
    """A part that may be written as its description alone."""

    description: str = ""
    """What it means."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        return {"description": data} if isinstance(data, str) else data


class Term(Described):
    description: Text
    """What the term means in this business."""
    synonyms: Many[Text] = Field(default_factory=list)
    """Other words for it."""


class Variable(Described):
    """Something that the business knows of each customer."""

    default: Any = None
    """Its value for a customer who has none."""


class Retrieval(Part):
    candidates: int = Field(default=30, ge=1, le=100)
    """The most approved responses that are retrieved for a draft."""
    floor: float | None = Field(default=None, ge=-1, le=1)
    """The least similarity of a candidate to the draft."""
    chroma_url: str | None = None
    """A Chroma server. By default Chroma runs embedded."""
    guidelines: int = Field(default=10, ge=1)
    """How many guidelines the prompt shows, besides those that tighten the mode."""
    terms: int = Field(default=5, ge=1)
    """How many glossary terms the prompt shows."""


class Calibration(Part):
    keep: int = Field(default=5, ge=1)
    """How many of a result's fields come first, and are kept when it is over the budget."""
    budget: int = Field(default=4000, ge=500)
    """The most characters of a tool's result that a model is shown."""
    weights: dict[str, float] = Field(default_factory=dict)
    """Multipliers for fields' scores, by field, such as `{"items[].price": 2}`."""
    learn_labels: bool = False
    """Have the model write, once, labels for fields that have no description."""
