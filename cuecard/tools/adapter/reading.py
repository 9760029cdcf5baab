"""One pass over a plain result that types every value and notes those it could not read."""

from datetime import UTC, datetime
from enum import Enum
from typing import Any

from pydantic import BaseModel, ValidationError

from cuecard.core.errors import UnreadableError
from cuecard.core.observation import MASK, UnreadValue
from cuecard.tools.adapter.declaration import Declared, Meaning, Record, Shape, code_of
from cuecard.tools.adapter.raw import plain_value
from cuecard.tools.adapter.values import Values, is_finite, split_currency, zoned
from cuecard.tools.adapter.vocabulary import is_absent, kind_of
from cuecard.tools.paths import Step, child, words

MISSING: Any = object()
_RAW_SHOWN = 80


def pick(data: Any, field: Declared) -> Any:
    """The raw value at a field's source. A column named `Order ID` serves a field named `order_id`."""
    for source in field.sources:
        value = data
        for step in source:
            value = _step(value, step)
        if value is not MISSING:
            return value
    return MISSING


def _step(data: Any, step: Step) -> Any:
    if isinstance(step, int):
        return data[step] if isinstance(data, list) and -len(data) <= step < len(data) else MISSING
    if not isinstance(data, dict):
        return MISSING
    if step in data:
        return data[step]
    return next((value for key, value in data.items() if words(key) == words(step)), MISSING)


class ValueReader:
    """Collects `problems` as it reads. A value with a problem is left out of its record."""

    def __init__(self, now: datetime, locale: str) -> None:
        self.values = Values(now, locale)
        self.problems: dict[str, UnreadValue] = {}
        self._unread: dict[int, tuple[BaseModel, set[str]]] = {}

    def undeclared(self, value: Any, path: str = "", key: str = "", *, secret: bool = False) -> Any:
        """Plain data typed by its values' forms and its keys' names."""
        if isinstance(value, list):
            items = (
                self.undeclared(item, f"{path}[{at}]", key, secret=secret) for at, item in enumerate(value)
            )
            return [None if item is MISSING else item for item in items]
        if isinstance(value, dict):
            record = {}
            for name, item in value.items():
                typed = self.undeclared(item, child(path, name), name, secret=secret)
                if typed is not MISSING:
                    record[name] = typed
                # An amount that became a number must not lose its currency.
                if typed is not item and isinstance(item, str) and kind_of(name) in ("money", "total"):
                    unit = split_currency(item)[1]
                    if unit and f"{name}_currency" not in value:
                        record[f"{name}_currency"] = unit
            return record
        try:
            return self.values.undeclared(value, kind_of(key), UTC if "utc" in words(key) else None)
        except UnreadableError as error:
            return self._refuse(path, value, error.why, secret)

    def declared(self, value: Any, shape: Shape) -> Any:
        """Plain data as the declared shape, validated by the author's own model."""
        return self._dump(self._read(value, shape, Meaning(), "", "", secret=False), "")

    def _read(self, value: Any, shape: Shape, meaning: Meaning, path: str, key: str, *, secret: bool) -> Any:
        if shape.choices is not None and (code := code_of(value).strip()) in shape.choices:
            return shape.choices[code]
        if value is None or not is_finite(value):
            return None
        if isinstance(value, str) and not meaning.verbatim and value not in meaning.names:
            kind = ("name" if kind_of(key) == "name" else "") if shape.leaf is str else "typed"
            if is_absent(value, "" if shape == Shape() else kind):
                return None
        if shape.record:
            return self._record(value, shape.record, path, secret=secret)
        if shape.item and shape.container is dict and isinstance(value, dict):
            pairs = (
                (name, self._read(item, shape.item, meaning, child(path, name), key, secret=secret))
                for name, item in value.items()
            )
            return {name: item for name, item in pairs if item is not MISSING and item is not None}
        if shape.item and shape.container is list:
            items = (
                self._read(item, shape.item, meaning, f"{path}[{at}]", key, secret=secret)
                for at, item in enumerate(value if isinstance(value, list) else [value])
            )
            return [item for item in items if item is not MISSING and item is not None]
        if not shape.leaf:
            return (
                self.undeclared(value, path, key, secret=secret) if isinstance(value, dict | list) else value
            )
        try:
            return self.values.declared(value, shape.leaf, meaning.zone)
        except UnreadableError as error:
            return self._refuse(path, value, error.why, secret)

    def _record(self, value: Any, record: Record, path: str, *, secret: bool) -> Any:
        if isinstance(value, record.model):
            return value
        if not isinstance(value, dict) and not record.reads_by_index:
            row = value if isinstance(value, list) else [value]
            if len(row) != len(record.fields):
                return self._refuse(path, value, "unreadable", secret or record.has_secrets)
            raws = dict(zip(record.fields, row, strict=True))
        else:
            raws = {name: pick(value, field) for name, field in record.fields.items()}
        found = {}
        for name, raw in raws.items():
            field, where = record.fields[name], child(path, name)
            typed = None if raw is MISSING else raw
            if typed is not None and not field.reads_itself:
                hidden = secret or field.meaning.sensitive
                typed = self._read(raw, field.shape, field.meaning, where, name, secret=hidden)
            if raw is MISSING and field.required:
                self.problems[where] = UnreadValue(where, "", "missing")
            elif typed is not None and typed is not MISSING:
                found[name] = typed
        instance = self._validated(found, raws, record, path, secret=secret)
        if self.problems and (unread := {name for name in raws if child(path, name) in self.problems}):
            self._unread[id(instance)] = (instance, unread)
        return instance

    def _validated(
        self, found: dict[str, Any], raws: dict[str, Any], record: Record, path: str, *, secret: bool
    ) -> Any:
        while True:
            try:
                return record.partial.model_validate(found, by_alias=False, by_name=True)
            except ValidationError as error:
                wrong = {str(each["loc"][0]) for each in error.errors() if each["loc"]} & found.keys()
            except (TypeError, AttributeError):
                # The author's validator may take for granted a required field that this result lacks.
                if all(name in found for name, field in record.fields.items() if field.required):
                    raise
                wrong = set()
            if not wrong:
                return self._refuse(path, found, "impossible", secret or record.has_secrets)
            for name in wrong:
                del found[name]
                field = record.fields[name]
                hidden = secret or field.meaning.sensitive or field.shape.has_secrets
                self._refuse(child(path, name), raws[name], "impossible", hidden)

    def _dump(self, value: Any, path: str) -> Any:
        if isinstance(value, BaseModel):
            # A default must not stand in for a value that could not be read.
            unread = self._unread.get(id(value), (None, ()))[1]
            value = {name: getattr(value, name) for name in type(value).model_fields if name not in unread}
        if isinstance(value, dict):
            pairs = ((str(key), self._dump(item, child(path, str(key)))) for key, item in value.items())
            return {key: item for key, item in pairs if item is not MISSING}
        if isinstance(value, list | tuple | set | frozenset):
            items = (self._dump(item, f"{path}[{at}]") for at, item in enumerate(value))
            return [None if item is MISSING else item for item in items]
        if isinstance(value, datetime):
            return self._zoned(value, path)
        return value if value is MISSING else value.value if isinstance(value, Enum) else plain_value(value)

    def _zoned(self, moment: datetime, path: str) -> Any:
        try:
            return zoned(moment, self.values.now.tzinfo)
        except UnreadableError as error:
            return self._refuse(path, moment, error.why, secret=False)

    def _refuse(self, path: str, raw: Any, why: str, secret: bool) -> Any:
        self.problems[path] = UnreadValue(path, MASK if secret else str(raw)[:_RAW_SHOWN], why)
        return MISSING
