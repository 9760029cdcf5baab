"""What steers an open reply: guidelines, glossary terms and variables."""

from typing import Any

from pydantic import Field, model_validator

from cuecard.definition.base import Many, Mode, Part, Text


class Guideline(Part):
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
    overrides: Many[str] = Field(default_factory=list)
    """Guidelines that are set aside when this one applies too."""
    once: bool = False
    """It applies at most once in a session."""


class Described(Part):
    """A part that may be written as its description alone."""

    description: str = ""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        return {"description": data} if isinstance(data, str) else data


class Term(Described):
    description: Text
    synonyms: Many[Text] = Field(default_factory=list)


class Variable(Described):
    """Something that the business knows of each customer."""

    default: Any = None


class Retrieval(Part):
    candidates: int = Field(default=30, ge=1, le=100)
    floor: float | None = Field(default=None, ge=-1, le=1)
    """The least similarity of a candidate to the draft."""
    chroma_url: str | None = None
    """A Chroma server. By default Chroma runs embedded."""
    guidelines: int = Field(default=10, ge=1)
    """How many guidelines the prompt shows, besides those that tighten the mode."""
    terms: int = Field(default=5, ge=1)


class Calibration(Part):
    keep: int = Field(default=5, ge=1)
    """The most fields of a tool's result that a model is shown."""
    budget: int = Field(default=4000, ge=500)
    """Characters."""
    weights: dict[str, float] = Field(default_factory=dict)
    learn_labels: bool = False
    """Have the model write, once, labels for fields that have no description."""
