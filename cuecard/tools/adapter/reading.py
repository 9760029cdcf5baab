"""One pass over a plain result that types every value and notes those it could not read."""

from datetime import UTC, datetime
from decimal import Decimal
from enum import Enum
from typing import Any

from pydantic import BaseModel, ValidationError

from cuecard.core.errors import UnreadableError
from cuecard.core.observation import MASK, UnreadValue
from cuecard.core.shapes import SCALARS, Shape, code_of
from cuecard.tools.adapter.declaration import Declared, Meaning, Record, has_secrets, is_open_list, record_of
from cuecard.tools.adapter.notation import Notation
from cuecard.tools.adapter.raw import plain_value
from cuecard.tools.adapter.secrets import without_secrets
from cuecard.tools.adapter.values import BackendReader, is_finite, split_currency, zoned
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


def _is_empty(value: Any, shape: Shape, meaning: Meaning, key: str) -> bool:
    """Whether a raw value stands for no value. The more that is declared, the more words do."""
    if not isinstance(value, str):
        return value is None or not is_finite(value)
    if meaning.verbatim or value in meaning.names:
        return False
    if shape.kind == "text" and not shape.model:
        return is_absent(value, "name" if kind_of(key) == "name" else "")
    typed = shape.model or shape.is_mapping or is_open_list(shape) or shape.kind not in ("any", "list")
    return is_absent(value, "typed" if typed else "")


def _raw_fields(value: Any, record: Record) -> dict[str, Any] | None:
    """Each field's raw value, by its source or its place in a row. None for a row of another length."""
    if isinstance(value, dict) or record.reads_by_index:
        return {name: pick(value, field) for name, field in record.fields.items()}
    row = value if isinstance(value, list) else [value]
    return dict(zip(record.fields, row, strict=True)) if len(row) == len(record.fields) else None


def _written_currencies(raws: dict[str, Any], found: dict[str, Any], record: Record) -> dict[str, str]:
    """The currency of each amount that became a number, where the declaration names none."""
    texts = {name: raw for name, raw in raws.items() if isinstance(raw, str)}
    numbers = [name for name in texts if isinstance(found.get(name), int | float | Decimal)]
    units = {
        name: split_currency(texts[name])[1] for name in numbers if not record.fields[name].meaning.currency
    }
    return {f"{name}_currency": unit for name, unit in units.items() if unit}


def _is_value(item: Any) -> bool:
    return item is not MISSING and item is not None


class ValueReader:
    """Collects `problems` as it reads. A value with a problem is left out of its record."""

    def __init__(self, now: datetime, locale: str, result: Any) -> None:
        self.values = BackendReader(now, locale, notation=Notation(result))
        self._currencies: dict[int, tuple[BaseModel, dict[str, str]]] = {}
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
            return self.values.in_zone(UTC if "utc" in words(key) else None).undeclared(value, kind_of(key))
        except UnreadableError as error:
            return self._refuse(path, value, error.why, secret)

    def declared(self, value: Any, shape: Shape) -> Any:
        """Plain data as the declared shape, validated by the author's own model."""
        return self._dump(self._read(value, shape, Meaning(), "", "", secret=False), "")

    def _read(self, value: Any, shape: Shape, meaning: Meaning, path: str, key: str, *, secret: bool) -> Any:
        if shape.choices and (code := code_of(value).strip()) in shape.choices:
            return shape.choices[code]
        if _is_empty(value, shape, meaning, key):
            return None
        if record := record_of(shape):
            return self._record(value, record, path, secret=secret)
        if shape.kind in SCALARS:
            try:
                return self.values.in_zone(meaning.zone).read(shape, value)
            except UnreadableError as error:
                return self._refuse(path, value, error.why, secret)
        if is_open_list(shape) or (shape.is_mapping and isinstance(value, dict)):
            return self._items(value, shape, meaning, path, key, secret=secret)
        return self.undeclared(value, path, key, secret=secret) if isinstance(value, dict | list) else value

    def _items(self, value: Any, shape: Shape, meaning: Meaning, path: str, key: str, *, secret: bool) -> Any:
        """A declared list or dict, less its empty and unreadable items. A lone value is a list of one."""

        def read(item: Any, where: str) -> Any:
            return self._read(item, shape.item, meaning, where, key, secret=secret)

        if shape.is_mapping:
            pairs = ((name, read(item, child(path, name))) for name, item in value.items())
            return {name: item for name, item in pairs if _is_value(item)}
        items = value if isinstance(value, list) else [value]
        return list(filter(_is_value, (read(item, f"{path}[{at}]") for at, item in enumerate(items))))

    def _record(self, value: Any, record: Record, path: str, *, secret: bool) -> Any:
        if isinstance(value, record.model):
            return value
        if (raws := _raw_fields(value, record)) is None:
            return self._refuse(path, value, "unreadable", secret or record.has_secrets)
        found = {}
        for name, raw in raws.items():
            typed = self._field(raw, record.fields[name], child(path, name), name, secret=secret)
            if _is_value(typed):
                found[name] = typed
        instance = self._validated(found, raws, record, path, secret=secret)
        if self.problems and (unread := {name for name in raws if child(path, name) in self.problems}):
            self._unread[id(instance)] = (instance, unread)
        if units := _written_currencies(raws, found, record):
            self._currencies[id(instance)] = (instance, units)
        return instance

    def _field(self, raw: Any, field: Declared, path: str, name: str, *, secret: bool) -> Any:
        if raw is MISSING and field.required:
            self.problems[path] = UnreadValue(path, "", "missing")
        if field.reads_itself or not _is_value(raw):
            return raw
        return self._read(
            raw, field.shape, field.meaning, path, name, secret=secret or field.meaning.sensitive
        )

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
                hidden = secret or field.meaning.sensitive or has_secrets(field.shape)
                self._refuse(child(path, name), raws[name], "impossible", hidden)

    def _dump(self, value: Any, path: str) -> Any:
        if isinstance(value, BaseModel):
            # A default must not stand in for a value that could not be read.
            unread = self._unread.get(id(value), (None, ()))[1]
            units = self._currencies.get(id(value), (None, {}))[1]
            value = {name: getattr(value, name) for name in type(value).model_fields if name not in unread}
            value |= {key: unit for key, unit in units.items() if key not in value}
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
        shown = MASK if secret else str(without_secrets(raw, path))[:_RAW_SHOWN]
        self.problems[path] = UnreadValue(path, shown, why)
        return MISSING
