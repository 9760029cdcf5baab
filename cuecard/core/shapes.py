"""What a type annotation asks for, in the few terms that an interview's form and a tool's adapter need."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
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
SCALARS = frozenset(kind for _, kind in _KINDS)
_LIMITS = ("ge", "gt", "le", "lt", "min_length", "max_length", "multiple_of", "pattern")
_SIGNS = {"ge": ">=", "gt": ">", "le": "<=", "lt": "<", "multiple_of": "step ", "pattern": "matching "}


@dataclass(frozen=True)
class Shape:
    """A type annotation without its aliases, `Annotated` and `Optional`."""

    kind: str = "any"
    """One of `SCALARS`, or `categorical`, `list`, `record` or `any`."""
    base: Any = None
    """The class, such as `Decimal` or `dict`. A union has none."""
    nullable: bool = False
    choices: dict[str, Any] = field(default_factory=dict)
    """Each `Literal` value or `Enum` member, by its code."""
    parts: tuple["Shape", ...] = ()
    """A generic class's arguments, or a union's alternatives."""
    limits: dict[str, Any] = field(default_factory=dict)
    model: type[BaseModel] | None = None
    """A record's class, or the `RootModel` that wraps a value of this shape."""

    @property
    def alternatives(self) -> tuple["Shape", ...]:
        return self.parts if self.base is None else ()

    @property
    def item(self) -> "Shape":
        """What each item of a list or each value of a mapping is, or `ANY` if they need not be alike."""
        if self.kind == "list" and self.parts and self.parts.count(self.parts[0]) == len(self.parts):
            return self.parts[0]
        return self.parts[1] if self.is_mapping else ANY

    @property
    def is_mapping(self) -> bool:
        """Whether it is a mapping with declared keys and values."""
        return self.base in (dict, Mapping) and len(self.parts) == 2


ANY = Shape(nullable=True)


@dataclass(frozen=True)
class Member:
    """A model's field, and the key under which its validator expects it."""

    key: str
    shape: Shape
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
        found[name] = Member(key, shape_of(info.annotation, info.metadata), info)
    return found


def shape_of(annotation: Any, metadata: Sequence[Any] = (), seen: tuple[Any, ...] = ()) -> Shape:
    """`metadata` holds the field's constraints, and `seen` the aliases being unwrapped, which may recur."""
    origin, args = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return shape_of(args[0], [*args[1:], *metadata], seen)
    if annotation in seen:
        return Shape()
    if named := getattr(annotation, "__value__", None) or getattr(annotation, "__supertype__", None):
        return shape_of(named, metadata, (*seen, annotation))
    if origin in (Union, UnionType):
        return _union(args, metadata, seen)
    if origin is Literal:
        return _categorical(origin, args)
    base = origin or annotation
    if base is Any or not isinstance(base, type):
        return Shape(nullable=base is Any)
    return _class(base, args, metadata, seen)


def _union(args: Sequence[Any], metadata: Sequence[Any], seen: tuple[Any, ...]) -> Shape:
    parts = tuple(shape_of(arg, metadata, seen) for arg in args if arg is not NoneType)
    shape = parts[0] if len(parts) == 1 else Shape(parts=parts)
    return replace(shape, nullable=NoneType in args or any(part.nullable for part in parts))


def _categorical(base: Any, options: Sequence[Any]) -> Shape:
    choices = {code_of(option): option for option in options if value_of(option) is not None}
    return Shape("categorical", base, None in map(value_of, options), choices)


def _class(base: type, args: Sequence[Any], metadata: Sequence[Any], seen: tuple[Any, ...]) -> Shape:
    if issubclass(base, Enum):
        return _categorical(base, list(base))
    if issubclass(base, RootModel):
        root = base.model_fields["root"]
        return replace(shape_of(root.annotation, [*root.metadata, *metadata], (*seen, base)), model=base)
    if issubclass(base, BaseModel):
        return Shape("record", base, model=base)
    if kind := next((kind for types, kind in _KINDS if issubclass(base, types)), None):
        return Shape(kind, base, limits=_limits(metadata))
    parts = tuple(shape_of(arg, (), seen) for arg in args if arg is not ...)
    if issubclass(base, Sequence | Set) and base is not bytes:
        return Shape("list", base, parts=parts, limits=_limits(metadata))
    return Shape("any", base, parts=parts)


def value_of(option: Any) -> Any:
    """An enum member's value. Anything else is returned as it is."""
    return option.value if isinstance(option, Enum) else option


def code_of(option: Any) -> str:
    """A code as text, so that 3 and "3" are the same priority."""
    return str(value_of(option))


def shapes_in(shape: Shape) -> Iterator[Shape]:
    """A shape and all those inside it, at any depth. Each model's fields are visited once."""
    pending, seen = [shape], set()
    while pending:
        yield (shape := pending.pop())
        pending += shape.parts
        if shape.model and shape.model not in seen:
            seen.add(shape.model)
            pending += [member.shape for member in members(shape.model).values()]


def fields_in(shape: Shape) -> Iterator[tuple[str, FieldInfo]]:
    """The name and declaration of every model's field inside a shape."""
    for each in shapes_in(shape):
        yield from each.model.model_fields.items() if each.model else ()


def _limits(metadata: Iterable[Any]) -> dict[str, Any]:
    limits: dict[str, Any] = {}
    for each in metadata:
        if isinstance(each, FieldInfo):
            limits |= _limits(each.metadata)
        else:
            limits |= {name: limit for name in _LIMITS if (limit := getattr(each, name, None)) is not None}
    return limits


def type_text(shape: Shape, seen: tuple[type, ...] = ()) -> str:
    """Such as `int 0..10`, `low|high` or `list of {name: str, dose?: str}`."""
    match shape.kind:
        case "categorical":
            return "|".join(shape.choices)
        case "list":
            return f"list{_limit_text(shape.limits)} of {type_text(shape.item, seen)}"
        case "record" if shape.base not in seen:
            seen = (*seen, shape.base)
            inside = (
                f"{name}{'' if each.info.is_required() else '?'}: {type_text(each.shape, seen)}"
                for name, each in members(shape.base).items()
            )
            return "{" + ", ".join(inside) + "}"
        case "any" if shape.alternatives:
            return " or ".join(type_text(part, seen) for part in shape.alternatives)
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
