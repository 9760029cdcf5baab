"""The author's pydantic model, read once into a tree that says how to fill and describe each field."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Mapping
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

import pydantic
from pydantic import AliasChoices, AliasPath, BaseModel
from pydantic.fields import FieldInfo

from cuecard.core.shapes import ANY, Shape, code_of, fields_in, members, per_class
from cuecard.tools.paths import Step, steps

_RAW_VALIDATORS = (pydantic.BeforeValidator, pydantic.PlainValidator, pydantic.WrapValidator)


@dataclasses.dataclass(frozen=True, eq=False)
class Meaning:
    """What `observed` adds to a pydantic field."""

    source: str = ""
    names: Mapping[str, str] = dataclasses.field(default_factory=dict)
    critical: bool = False
    anchor: bool = False
    sensitive: bool = False
    weight: float = 1.0
    currency: str = ""
    zone: ZoneInfo | None = None
    verbatim: bool = False


def observed(
    description: str,
    *,
    source: str = "",
    names: Mapping[Any, str] | None = None,
    label: str | None = None,
    critical: bool = False,
    anchor: bool = False,
    sensitive: bool = False,
    weight: float = 1.0,
    currency: str = "",
    timezone: str | None = None,
    verbatim: bool = False,
    default: Any = ...,
    **constraints: Any,
) -> Any:
    """A pydantic field of an observation.

    Args:
        description: What the value means. The calibrator scores it against the question.
        source: Where the value is in the raw result, such as `data.parcels[0].eta`.
        names: The display name of each code.
        label: What to call the value in the model's context.
        critical: A reply that leaves it out is incomplete.
        anchor: It says whose record this is, so it is always kept.
        sensitive: It is masked in records and reports.
        weight: A multiplier on its relevance.
        currency: The ISO code with which an amount is shown.
        timezone: The zone of times written without one, if that is not the business's.
        verbatim: Text such as "null" or "" is a value here.
        default: The value when the result has none.
        constraints: Passed on to `pydantic.Field`.
    """
    info = pydantic.Field(default, description=description, title=label, **constraints)
    codes = {code_of(code): name for code, name in (names or {}).items()}
    zone = ZoneInfo(timezone) if timezone else None
    info.metadata.append(
        Meaning(source, codes, critical, anchor, sensitive, weight, currency, zone, verbatim)
    )
    return info


def record_of(shape: Shape) -> Record | None:
    return _record(shape.model) if shape.model else None


def is_open_list(shape: Shape) -> bool:
    """Whether it is any number of items of one declared type, which a tuple of fixed length is not."""
    return shape.kind == "list" and len(shape.parts) == 1


def item_of(shape: Shape) -> Shape:
    """The declared shape of a list's items or a dict's values, or else `ANY`."""
    return shape.item if is_open_list(shape) or shape.is_mapping else ANY


def has_secrets(shape: Shape) -> bool:
    """Whether a record somewhere inside has a sensitive field."""
    return any(_meaning(info).sensitive for _, info in fields_in(shape))


@dataclasses.dataclass(frozen=True)
class Declared:
    """One field of a record."""

    shape: Shape
    sources: list[list[Step]]
    description: str
    label: str
    meaning: Meaning
    required: bool
    reads_itself: bool
    """The author's own validator expects the raw value."""


class Record:
    """A declared model. Its fields are read on first use, so that a model may contain itself."""

    def __init__(self, model: type[BaseModel]) -> None:
        self.model = model
        self.shape = Shape("record", model, model=model)

    @cached_property
    def fields(self) -> dict[str, Declared]:
        found = members(self.model)
        validators = self.model.__pydantic_decorators__.field_validators.values()
        own = {name for each in validators if each.info.mode != "after" for name in each.info.fields}
        return {
            name: Declared(
                member.shape,
                _sources(name, member.info),
                member.info.description or "",
                member.info.title or "",
                _meaning(member.info),
                member.info.is_required(),
                bool(own & {name, "*"}) or any(isinstance(m, _RAW_VALIDATORS) for m in member.info.metadata),
            )
            for name, member in found.items()
        }

    @cached_property
    def has_secrets(self) -> bool:
        return has_secrets(self.shape)

    @cached_property
    def reads_by_index(self) -> bool:
        """Whether sources such as `[0].name` make a whole list one record."""
        return any(isinstance(field.sources[0][0], int) for field in self.fields.values())

    @cached_property
    def partial(self) -> type[BaseModel]:
        """A subclass in which every field may be missing: one bad value must not cost the whole record."""
        relaxed: dict[str, Any] = {}
        for name, info in self.model.model_fields.items():
            if info.is_required():
                optional = copy.copy(info)
                optional.default, optional.validate_default = None, False
                relaxed[name] = (info.annotation, optional)
        return pydantic.create_model(self.model.__name__, __base__=self.model, **relaxed)


_record = per_class(Record)


def _meaning(info: FieldInfo) -> Meaning:
    return next((item for item in info.metadata if isinstance(item, Meaning)), Meaning())


def _sources(name: str, info: FieldInfo) -> list[list[Step]]:
    if source := _meaning(info).source:
        return [steps(source)]
    alias = info.validation_alias
    aliases = alias.choices if isinstance(alias, AliasChoices) else [alias] if alias else []
    return [list(each.path) if isinstance(each, AliasPath) else [each] for each in [*aliases, name]]
