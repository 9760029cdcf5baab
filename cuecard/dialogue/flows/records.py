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
    """What a record is called: its first field, such as a passenger's name."""
    return headline(next(iter(item.values()), None)) if isinstance(item, dict) else item


def fields_given(model: type[BaseModel], given: Any) -> dict[str, Any]:
    """The fields that `given` states. A bare value is the record's first field."""
    given = unpacked(given)
    fields = given if isinstance(given, dict) else {next(iter(Artifact(model).fields)): given}
    return {field: value for field, value in fields.items() if value is not None}


def _restored(dialogue: Dialogue, model: type[BaseModel], record: Any) -> Artifact:
    """Rebuild a stored record. A field that fails validation is left out, so it is asked for again."""
    artifact, fields = Artifact(model), fields_given(model, record)
    if artifact.update("", fields, now=dialogue.now, locale=dialogue.locale):
        artifact = Artifact(model)
        for field, value in fields.items():
            artifact.update(field, value, now=dialogue.now, locale=dialogue.locale)
    return artifact


def _stored(artifact: Artifact) -> dict[str, Any]:
    values = artifact.values
    return dict(
        decode(encode({name: values[name] for name in artifact.model.model_fields if name in values}))
    )


def validated(dialogue: Dialogue, slot: Slot, value: Any) -> Any:
    """A slot's records as their model reads them, whoever put them there."""
    if slot.record is None or value is None:
        return value
    records = [_stored(_restored(dialogue, slot.record, item)) for item in (value if slot.items else [value])]
    kept = [record for record in records if record]
    if not kept:
        return None
    return kept if slot.items else kept[0]


def merged(
    dialogue: Dialogue, model: type[BaseModel], record: Any, given: Any
) -> tuple[dict[str, Any], list[Any]]:
    """The record with the `given` fields, and those of their values that need evidence."""
    artifact, fields = _restored(dialogue, model, record), fields_given(model, given)
    before = {path: artifact.get(path) for path in artifact.fields}
    # All at once, so that a validator of two fields never sees one of them changed alone.
    if why := artifact.update("", fields, now=dialogue.now, locale=dialogue.locale):
        named = [path for path in artifact.fields if why.startswith(f"{path}:")]
        alone = [path for path in artifact.fields if [path] == list(fields)]
        raise FieldError(next(iter(named or alone), ""), why)
    if not artifact.filled:
        raise UnreadableError("The record has no values.")
    new = [p for p, view in artifact.fields.items() if artifact.get(p) != before[p] and not view.choices]
    return _stored(artifact), [artifact.get(path) for path in new]


def missing_part(dialogue: Dialogue, slot: Slot, value: Any) -> str | None:
    """What to ask for next: `born` in a record, `2.born` in a list of them, `3` in a short list."""
    if value is None:
        return None
    for position, record in enumerate(value if slot.items else [value], 1) if slot.record else ():
        assert slot.record
        artifact = _restored(dialogue, slot.record, record)
        for path in artifact.missing:
            if artifact.fields[path].required:
                return f"{position}.{path}" if slot.items else path
    return str(len(value) + 1) if slot.type == "list" and 0 < len(value) < slot.min_items else None
