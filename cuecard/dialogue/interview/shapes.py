"""What a type annotation asks for, in the few terms that prompts and coercion need."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import pydantic
from pydantic import AliasChoices, BaseModel, RootModel, SecretStr
from pydantic.fields import FieldInfo

# Bounded, so that classes made at run time can be collected.
per_class = lru_cache(maxsize=512)

# Subclasses come before their bases.
_KINDS: list[tuple[tuple[type, ...], str]] = [
    ((bool,), "bool"),
    ((int,), "int"),
    ((float, Decimal), "float"),
    ((str, SecretStr, pydantic.EmailStr), "text"),
    ((datetime, pydantic.AwareDatetime, pydantic.PastDatetime, pydantic.FutureDatetime), "datetime"),
    ((date, pydantic.PastDate, pydantic.FutureDate), "date"),
    ((time,), "time"),
]
_LIMITS = ("ge", "gt", "le", "lt", "min_length", "max_length", "multiple_of", "pattern")
_SIGNS = {"ge": ">=", "gt": ">", "le": "<=", "lt": "<", "multiple_of": "step ", "pattern": "matching "}


@dataclass(frozen=True)
class FieldShape:
    kind: str
    base: Any = None
    nullable: bool = False
    choices: dict[str, Any] = field(default_factory=dict)
    # A list's item, or the alternatives of a union.
    parts: tuple["FieldShape", ...] = ()
    limits: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Member:
    """A model's field, and the key under which its validator expects it."""

    key: str
    shape: FieldShape
    info: FieldInfo


@per_class
def members(model: type[BaseModel]) -> dict[str, Member]:
    # Pydantic does the same on first use, for a model with forward references.
    model.model_rebuild()
    found = {}
    for name, info in model.model_fields.items():
        alias = info.validation_alias
        aliases = alias.choices if isinstance(alias, AliasChoices) else [alias]
        key = next((each for each in aliases if isinstance(each, str)), name)
        found[name] = Member(key, _shape(info.annotation, info.metadata), info)
    return found


def _shape(annotation: Any, metadata: Sequence[Any] = (), seen: tuple[Any, ...] = ()) -> FieldShape:
    origin, args = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _shape(args[0], [*args[1:], *metadata], seen)
    if annotation in seen:
        return FieldShape("any")
    if named := getattr(annotation, "__value__", None) or getattr(annotation, "__supertype__", None):
        return _shape(named, metadata, (*seen, annotation))
    if origin in (Union, UnionType):
        parts = tuple(_shape(arg, metadata, seen) for arg in args if arg is not NoneType)
        shape = parts[0] if len(parts) == 1 else FieldShape("any", parts=parts)
        return replace(shape, nullable=NoneType in args or any(part.nullable for part in parts))
    base = origin or annotation
    if origin is Literal or (isinstance(base, type) and issubclass(base, Enum)):
        values = [each.value if isinstance(each, Enum) else each for each in args or base]
        choices = {str(value): value for value in values if value is not None}
        return FieldShape("categorical", base, None in values, choices)
    if base is Any or not isinstance(base, type):
        return FieldShape("any", nullable=base is Any)
    if issubclass(base, RootModel):
        root = base.model_fields["root"]
        return _shape(root.annotation, [*root.metadata, *metadata], (*seen, annotation))
    if issubclass(base, BaseModel):
        return FieldShape("record", base)
    limits = _limits(metadata)
    if kind := next((kind for types, kind in _KINDS if issubclass(base, types)), None):
        return FieldShape(kind, base, limits=limits)
    if issubclass(base, Sequence | Set) and base is not bytes:
        alike = args and all(arg in (args[0], ...) for arg in args)
        return FieldShape("list", base, parts=(_shape(args[0] if alike else Any, (), seen),), limits=limits)
    return FieldShape("any", base)


def _limits(metadata: Iterable[Any]) -> dict[str, Any]:
    limits: dict[str, Any] = {}
    for each in metadata:
        if isinstance(each, FieldInfo):
            limits |= _limits(each.metadata)
        else:
            limits |= {name: limit for name in _LIMITS if (limit := getattr(each, name, None)) is not None}
    return limits


def marked(info: FieldInfo, mark: str) -> bool:
    return isinstance(info.json_schema_extra, dict) and bool(info.json_schema_extra.get(mark))


def holds_secret(shape: FieldShape, seen: tuple[type, ...] = ()) -> bool:
    """Whether anything inside a value of this shape is sensitive."""
    if shape.kind == "record" and shape.base not in seen:
        return any(
            marked(each.info, "sensitive") or holds_secret(each.shape, (*seen, shape.base))
            for each in members(shape.base).values()
        )
    return shape.base is SecretStr or any(holds_secret(part, seen) for part in shape.parts)


def type_text(shape: FieldShape, seen: tuple[type, ...] = ()) -> str:
    """Such as `int 0..10`, `low|high` or `list of {name: str, dose?: str}`."""
    match shape.kind:
        case "categorical":
            return "|".join(shape.choices)
        case "list":
            return f"list{_limit_text(shape.limits)} of {type_text(shape.parts[0], seen)}"
        case "record" if shape.base not in seen:
            seen = (*seen, shape.base)
            inside = (
                f"{name}{'' if each.info.is_required() else '?'}: {type_text(each.shape, seen)}"
                for name, each in members(shape.base).items()
            )
            return "{" + ", ".join(inside) + "}"
        case "any" if shape.parts:
            return " or ".join(type_text(part, seen) for part in shape.parts)
        case "any" | "record":
            return getattr(shape.base, "__name__", "any")
    return ("str" if shape.kind == "text" else shape.kind) + _limit_text(shape.limits)


def _limit_text(limits: dict[str, Any]) -> str:
    rest, words = dict(limits), []
    if "ge" in rest and "le" in rest:
        words.append(f"{rest.pop('ge')}..{rest.pop('le')}")
    if "min_length" in rest or "max_length" in rest:
        words.append(f"(length {rest.pop('min_length', 0)}..{rest.pop('max_length', '')})")
    words += [f"{_SIGNS[name]}{getattr(limit, 'pattern', limit)}" for name, limit in rest.items()]
    return "".join(f" {word}" for word in words)
