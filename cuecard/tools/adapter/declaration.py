"""The author's pydantic model, read once into a tree that says how to fill and describe each field."""

from __future__ import annotations

import copy
import dataclasses
import types
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from functools import cached_property
from typing import Annotated, Any, Literal, Union, get_args, get_origin
from zoneinfo import ZoneInfo

import pydantic
from pydantic import AliasChoices, AliasPath, BaseModel
from pydantic.fields import FieldInfo

from cuecard.tools.paths import Step, steps

_READABLE = (bool, datetime, date, time, Decimal, int, float, str)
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


def code_of(value: Any) -> str:
    """A code as text, so that 3 and "3" are the same priority."""
    return str(value.value if isinstance(value, Enum) else value)


@dataclasses.dataclass(frozen=True)
class Shape:
    """A declared type: a record, a list or dict of `item`, a choice, a readable leaf, or none of them."""

    record: Record | None = None
    container: type | None = None
    item: Shape | None = None
    choices: Mapping[str, Any] | None = None
    leaf: type | None = None

    @property
    def has_secrets(self) -> bool:
        """Whether a record somewhere inside has a sensitive field."""
        seen, shapes = set(), [self]
        while shapes:
            shape = shapes.pop()
            if shape.item:
                shapes.append(shape.item)
            elif shape.record and shape.record.model not in seen:
                seen.add(shape.record.model)
                if any(field.meaning.sensitive for field in shape.record.fields.values()):
                    return True
                shapes += [field.shape for field in shape.record.fields.values()]
        return False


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

    @cached_property
    def fields(self) -> dict[str, Declared]:
        self.model.model_rebuild()
        validators = self.model.__pydantic_decorators__.field_validators.values()
        own = {name for each in validators if each.info.mode != "after" for name in each.info.fields}
        return {
            name: Declared(
                _shape(info.annotation),
                _sources(name, info),
                info.description or "",
                info.title or "",
                _meaning(info),
                info.is_required(),
                bool(own & {name, "*"}) or any(isinstance(m, _RAW_VALIDATORS) for m in info.metadata),
            )
            for name, info in self.model.model_fields.items()
        }

    @cached_property
    def has_secrets(self) -> bool:
        return Shape(record=self).has_secrets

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


def _meaning(info: FieldInfo) -> Meaning:
    return next((item for item in info.metadata if isinstance(item, Meaning)), Meaning())


def _sources(name: str, info: FieldInfo) -> list[list[Step]]:
    if source := _meaning(info).source:
        return [steps(source)]
    alias = info.validation_alias
    aliases = alias.choices if isinstance(alias, AliasChoices) else [alias] if alias else []
    return [list(each.path) if isinstance(each, AliasPath) else [each] for each in [*aliases, name]]


def _shape(annotation: Any) -> Shape:
    origin, args = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _shape(args[0])
    if origin in (Union, types.UnionType):
        options = [arg for arg in args if arg is not type(None)]
        return _shape(options[0]) if len(options) == 1 else Shape()
    if origin is Literal:
        return Shape(choices={code_of(arg): arg for arg in args})
    if origin in (list, set, frozenset, Sequence) or (origin is tuple and args[1:] == (...,)):
        return Shape(container=list, item=_shape(args[0]))
    if origin in (dict, Mapping):
        return Shape(container=dict, item=_shape(args[1]))
    if annotation is pydantic.AwareDatetime:
        return Shape(leaf=datetime)
    if not isinstance(annotation, type):
        return Shape()
    if issubclass(annotation, BaseModel):
        return Shape(record=Record(annotation))
    if issubclass(annotation, Enum):
        return Shape(choices={code_of(member): member for member in annotation})
    return Shape(leaf=next((kind for kind in _READABLE if issubclass(annotation, kind)), None))
