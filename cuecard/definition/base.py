"""What all definitions share: strict keys, and text whose syntax is checked when it is defined."""

from collections.abc import Mapping
from contextvars import ContextVar
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    WithJsonSchema,
)

from cuecard.core.errors import suggest
from cuecard.core.predicates import predicate
from cuecard.core.templates import template

T = TypeVar("T")

Mode = Literal["fluid", "composited", "strict"]
MODES: tuple[Mode, ...] = ("fluid", "composited", "strict")
"""From the freest to the strictest."""


def strictest(mode: Mode, *others: Mode | None) -> Mode:
    return max([mode, *filter(None, others)], key=MODES.index)


class Part(BaseModel):
    """A piece of a definition. An unknown key is an error."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        populate_by_name=True,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


def _predicate(source: str | bool) -> str | bool:
    predicate(source)
    return source


def _jinja(source: str) -> str:
    template(source)
    return source


def _currency(code: str) -> str:
    from babel.numbers import is_currency

    if not is_currency(code):
        raise ValueError(f"There is no currency '{code}'. Use its ISO code, such as USD, EUR or CNY.")
    return code


def _listed(value: Any) -> Any:
    return [] if value is None else value if isinstance(value, list | tuple) else [value]


Condition = Annotated[bool | str, AfterValidator(_predicate)]
Currency = Annotated[str, AfterValidator(_currency)]
Jinja = Annotated[str, AfterValidator(_jinja)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Many = Annotated[list[T], BeforeValidator(_listed)]
"""A list that may be written as its only item."""


MODELS: ContextVar[Mapping[str, Any]] = ContextVar("cuecard_models")
"""What tools.py defines, while the YAML beside it is being validated."""


def _model_named(name: Any) -> Any:
    if not isinstance(name, str):
        return name
    models = {k: v for k, v in MODELS.get({}).items() if isinstance(v, type) and issubclass(v, BaseModel)}
    if name not in models:
        raise ValueError(
            f"tools.py has no pydantic model '{name}'. {suggest(name, models, 'Define it there.')}"
        )
    return models[name]


ModelClass = Annotated[type[BaseModel], BeforeValidator(_model_named), WithJsonSchema({"type": "string"})]


class Rejection(Part):
    """A rule that turns a slot's value away."""

    condition: Condition = Field(alias="if")
    """Written `if`. The value is rejected when this holds."""
    utter: str
    """The response that tells the customer why."""
