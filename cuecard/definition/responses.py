"""Responses: the words that a business has approved."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from cuecard.core.templates import Template, template
from cuecard.definition.base import Condition, Jinja, Many, Part, Text


class ButtonWords(Part):
    title: str | None = None
    payload: str | None = None


class ButtonTemplate(Part):
    title: Text
    """The button's text."""
    payload: str | None = None
    """What comes back as the customer's message. By default the title."""
    translation: dict[str, ButtonWords] = Field(default_factory=dict)
    """The title and payload in other languages, by language code."""


class SlotEquals(Part):
    """Rasa's older form of a condition."""

    type: Literal["slot"] = "slot"
    name: str
    value: Any


class Variation(Part):
    """One way to say a response."""

    text: str | None = None
    """Plain text in which `{name}` stands for a value."""
    template: Jinja | None = None
    """A Jinja template, to use instead of `text`."""
    buttons: Many[ButtonTemplate] = Field(default_factory=list)
    """Buttons to show with the reply."""
    image: str | None = None
    """An image's URL, passed on with the reply."""
    custom: Any = None
    """Any other data to pass on with the reply."""
    id: str | None = None
    """Rasa's name for the variation."""
    channel: str | None = None
    """If given, it is used only on this channel."""
    condition: Condition | list[SlotEquals] | None = None
    """If given, it is used only while this holds."""
    metadata: dict[str, Any] = Field(default_factory=dict)
    """Passed on with the reply. `rephrase: true` has a model reword it, outside strict mode."""
    translation: dict[str, str] = Field(default_factory=dict)
    """The text in other languages, by language code."""
    allow_interruptions: bool | None = None
    """Rasa's key for voice. It has no effect."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.text is not None and self.template is not None:
            raise ValueError("A variation has `text` or `template`, not both. Remove one.")
        if not (self.source.strip() or self.image or self.custom or self.buttons):
            raise ValueError("The response says nothing. Give it `text` or `template`.")
        list(self.templates())
        return self

    @property
    def source(self) -> str:
        return self.template or self.text or ""

    def parse(self, source: str) -> Template:
        """`source` as a template in this variation's syntax."""
        as_rasa = self.metadata.get("template") == "jinja"
        return template(source, as_rasa or self.template is not None, as_rasa)

    def templates(self) -> Iterator[Template]:
        words = [word for button in self.buttons for word in (button.title, button.payload)]
        filled(self.custom, words.append)
        return (self.parse(s) for s in (self.source, *self.translation.values(), *words, self.image) if s)


def filled(data: Any, fill: Callable[[str], Any]) -> Any:
    """A `custom` payload with `fill` applied to each text that holds a placeholder."""
    if isinstance(data, dict):
        return {key: filled(value, fill) for key, value in data.items()}
    if isinstance(data, list):
        return [filled(item, fill) for item in data]
    return fill(data) if isinstance(data, str) and "{" in data else data


class Response(Part):
    """An approved reply. Write it as bare text, a list of variations, or one variation's keys and its own."""

    variations: list[Variation] = Field(min_length=1)
    """The ways to say it. One is chosen by its channel and condition."""
    examples: Many[Text] = Field(default_factory=list)
    """Questions that it answers."""
    signals: Many[Text] = Field(default_factory=list)
    """Drafts that it may stand for."""
    tags: Many[Text] = Field(default_factory=list)
    """Labels. `preamble` makes it a holding line, which is never the main reply."""
    flows: Many[str] = Field(default_factory=list)
    """If given, it may be chosen only while one of these flows is active."""
    requires: Many[Text] = Field(default_factory=list)
    """Fields that must be present although the text does not show them, such as `refund.id`."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        if isinstance(data, str):
            data = [data]
        if isinstance(data, list):
            return {"variations": [{"text": item} if isinstance(item, str) else item for item in data]}
        if isinstance(data, dict) and "variations" not in data:
            own = {key: value for key, value in data.items() if key in cls.model_fields}
            return {**own, "variations": [{k: v for k, v in data.items() if k not in own}]}
        return data

    @property
    def is_preamble(self) -> bool:
        return "preamble" in self.tags

    @cached_property
    def paths(self) -> set[tuple[str, ...]]:
        """Every value that some variation reads."""
        return {path for variation in self.variations for t in variation.templates() for path in t.paths}
