"""A value, however it was written, as input for the author's validators."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import Enum
from typing import Any

from pydantic import BaseModel, RootModel, SecretStr
from pydantic_core import from_json

from cuecard.core.codec import decode, encode
from cuecard.core.errors import UnreadableError, suggest
from cuecard.core.shapes import Shape, members, type_text
from cuecard.definition.slots import Slot
from cuecard.language.slot_types import READERS
from cuecard.language.values import ScalarReader

MAX_DEPTH = 32
MAX_ITEMS = 1000


def bare(value: Any, depth: int = 0, *, defaults: bool = False) -> Any:
    """`value` as it comes back from JSON, so that a restored artifact validates the very same input."""
    if depth > MAX_DEPTH:
        raise UnreadableError(f"It is nested more than {MAX_DEPTH} deep.")
    match value:
        case Enum():
            return bare(value.value, depth)
        case SecretStr():
            return value.get_secret_value()
        case RootModel():
            return bare(value.root, depth, defaults=defaults)
        case BaseModel():
            given = {name: item for name, item in value if defaults or name in value.model_fields_set}
            return bare(given, depth, defaults=defaults)
        case Mapping() | list() | tuple() | set() | frozenset() if len(value) > MAX_ITEMS:
            raise UnreadableError(f"It has more than {MAX_ITEMS} items.")
        case Mapping():
            return {str(bare(key)): bare(item, depth + 1, defaults=defaults) for key, item in value.items()}
        case list() | tuple() | set() | frozenset():
            return [bare(item, depth + 1, defaults=defaults) for item in value]
    return decode(encode(value))


def parsed(value: Any) -> Any:
    """The list or object that JSON text stands for. Anything else is returned as it is."""
    if not (isinstance(value, str) and value.strip()[:1] + value.strip()[-1:] in ("[]", "{}")):
        return value
    try:
        data = from_json(value)
    except (ValueError, TypeError):
        raise UnreadableError("It is not valid JSON.") from None
    return bare(data)


def is_null(shape: Shape, value: Any) -> bool:
    if value is None and not shape.nullable:
        raise UnreadableError("It cannot be null.")
    return value is None or (shape.nullable and shape.kind != "text" and value == "null")


def member_name(model: type[BaseModel], key: str) -> str:
    """The name of the field that `key` is the name or the alias of."""
    known = members(model)
    name = key if key in known else next((name for name, each in known.items() if each.key == key), None)
    if name is None:
        raise UnreadableError(f"There is no field {key[:80]!r}. {suggest(key[:80], known)}".strip())
    return name


@dataclass(frozen=True)
class Coercion:
    now: datetime | None
    locale: str
    slot: Slot | None = None
    """The slot as which a value, or each item of a list, is read."""

    def read(self, shape: Shape, value: Any) -> Any:
        """A bare value as the type that `shape` asks for."""
        if is_null(shape, value):
            return None
        if self.slot and self.slot.type in READERS and shape.kind != "list":
            return READERS[self.slot.type](self.slot, parsed(value), self.locale)
        match shape.kind:
            case "list":
                items = parsed(value)
                if not isinstance(items, list):
                    items = [items]
                return [self.read(shape.item, item) for item in items]
            case "record":
                return self._record(shape, parsed(value))
            case "any":
                return self._open(shape, value)
        prefer = self.slot.prefer if self.slot else None
        return ScalarReader(self.now or datetime.now(UTC), self.locale, prefer).read(shape, value)

    def placed(self, shape: Shape, held: Any, steps: list[str], value: Any) -> Any:
        """A copy of `held` with `value` at the end of `steps`. The index after the last appends."""
        if not steps:
            return self.read(shape, value)
        step, *rest = steps
        if shape.kind == "record":
            member = members(shape.base)[member_name(shape.base, step)]
            record = held if isinstance(held, dict) else {}
            return record | {member.key: self.placed(member.shape, record.get(member.key), rest, value)}
        if shape.kind != "list":
            raise UnreadableError(f"It has no part {step[:80]!r}.")
        items = list(held) if isinstance(held, list) else []
        if step not in map(str, range(len(items) + 1)):
            raise UnreadableError(f"The index must be from 0 to {len(items)}.")
        at = int(step)
        items[at : at + 1] = [self.placed(shape.item, items[at] if at < len(items) else None, rest, value)]
        return items

    def _record(self, shape: Shape, value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise UnreadableError(f"It takes an object: {type_text(shape)}.")
        record = {}
        for key, item in value.items():
            if shape.base.model_config.get("extra") == "allow" and key not in members(shape.base):
                record[key] = item
                continue
            member = members(shape.base)[member_name(shape.base, key)]
            try:
                record[member.key] = self.read(member.shape, item)
            except UnreadableError as error:
                raise UnreadableError(f"{key}: {error}", error.why, error.readings) from None
        return record

    def _open(self, shape: Shape, value: Any) -> Any:
        """A union takes its first alternative that reads; other types are left to pydantic."""
        if any(type(value) is part.base for part in shape.alternatives if part.kind != "list"):
            return value
        for part in shape.alternatives:
            with suppress(UnreadableError):
                return self.read(part, value)
        if shape.alternatives:
            raise UnreadableError(f"It takes {type_text(shape)}.")
        return parsed(value) if shape.base else value
