"""Slots that hold a pydantic record, which is filled and validated one field at a time."""

import json
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from cuecard.core.codec import decode, encode
from cuecard.core.errors import UnreadableError
from cuecard.definition.slots import Slot
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.interview.artifact import Artifact


class FieldError(UnreadableError):
    """One field of a record was turned away."""

    def __init__(self, field: str, why: str) -> None:
        super().__init__(why)
        self.field = field


def unpacked(value: Any) -> Any:
    """A model gives a record as JSON in a string, since strict schemas have no open objects."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def headline(item: Any) -> Any:
    """A record goes by its first field, such as a passenger's name."""
    return headline(next(iter(item.values()), None)) if isinstance(item, dict) else item


def _restored(d: Dialogue, model: type[BaseModel], record: Any) -> Artifact:
    artifact = Artifact(model)
    for field, value in (record or {}).items():
        artifact.update(field, value, now=d.now, locale=d.locale)
    return artifact


def merged(d: Dialogue, model: type[BaseModel], record: Any, given: Any) -> tuple[dict[str, Any], list[Any]]:
    """The record with the `given` fields, and those of their values that need evidence."""
    before, artifact, given = _restored(d, model, record), _restored(d, model, record), unpacked(given)
    for field, value in (given if isinstance(given, dict) else {next(iter(artifact.fields)): given}).items():
        if value is not None and (why := artifact.update(field, value, now=d.now, locale=d.locale)):
            raise FieldError(field if field in artifact.fields else "", why)
    if not artifact.filled:
        raise UnreadableError("The record has no values.")
    new = [
        path
        for path, view in artifact.fields.items()
        if artifact.get(path) != before.get(path) and not view.choices
    ]
    return decode(encode(artifact.values)), [artifact.get(path) for path in new]


def missing_part(d: Dialogue, slot: Slot, value: Any) -> str | None:
    """The first required field that has no value, as `2.born` in a list and `born` otherwise."""
    if slot.record is None or value is None:
        return None
    for position, record in enumerate(value if isinstance(value, list) else [value], 1):
        artifact = _restored(d, slot.record, record)
        for path in artifact.open:
            if artifact.fields[path].required:
                return f"{position}.{path}" if isinstance(value, list) else path
    return None
