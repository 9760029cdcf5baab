"""Views of typed data: its fields, a masked copy and a pydantic instance."""

import dataclasses
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, ConfigDict, RootModel

from cuecard.core.observation import MASK, Field
from cuecard.core.shapes import ANY, Shape, code_of
from cuecard.language.display import display, money
from cuecard.tools.adapter.declaration import Declared, Meaning, item_of, record_of
from cuecard.tools.adapter.secrets import Sweep, without_secrets
from cuecard.tools.adapter.values import currencies
from cuecard.tools.adapter.vocabulary import kind_of
from cuecard.tools.paths import child

_NOTHING_DECLARED = Declared(ANY, [], "", "", Meaning(), required=False, reads_itself=False)


class UndeclaredResult(BaseModel):
    """A record that nobody declared."""

    model_config = ConfigDict(extra="allow")


class Describer:
    """Lists the leaves of typed data with what the declaration says of each."""

    def __init__(self, now: datetime, locale: str) -> None:
        self.zone = now.tzinfo
        self.locale = locale
        # Long lists repeat their values, and localising one costs far more than looking it up.
        self._shown: dict[tuple[type, str, str], str] = {}
        self._sweep = Sweep()
        self._found: list[Field] = []

    def fields(self, data: Any, shape: Shape) -> list[Field]:
        self._add(data, self._sweep.hide(data), shape, _NOTHING_DECLARED, "", "", "")
        return self._found

    def _add(
        self, value: Any, hidden: Any, shape: Shape, about: Declared, path: str, key: str, currency: str
    ) -> None:
        """`hidden` is the value without the secrets that nobody declared."""
        if isinstance(value, dict) and value:
            if written := value.get("currency") or value.get("currency_code"):
                currency = _currency(written) or currency
            is_undeclared = shape is ANY and about is _NOTHING_DECLARED
            for name, item in value.items():
                inner, within = (shape, about) if is_undeclared else _member(shape, name, about)
                own = _currency(value[unit_key]) if (unit_key := f"{name}_currency") in value else ""
                if own and isinstance(item, int | float | Decimal) and not within.meaning.currency:
                    meaning = dataclasses.replace(within.meaning, currency=own)
                    within = dataclasses.replace(within, meaning=meaning)
                add = self._add if isinstance(item, (dict, list)) else self._add_leaf
                add(item, hidden[name], inner, within, child(path, name), name, own or currency)
        elif isinstance(value, list) and value:
            for at, item in enumerate(value):
                self._add(item, hidden[at], item_of(shape), about, f"{path}[{at}]", key, currency)
        else:
            self._add_leaf(value, hidden, shape, about, path, key, currency)

    def _add_leaf(
        self, value: Any, hidden: Any, shape: Shape, about: Declared, path: str, key: str, currency: str
    ) -> None:
        leaf, meaning = None if isinstance(value, (dict, list)) else value, about.meaning
        secrets = () if hidden is value else self._sweep.within(value, hidden)
        is_money = currency and isinstance(leaf, Decimal) and kind_of(key) in ("money", "total")
        codes = meaning.names
        if shape.choices and not codes:
            codes = {code: code.replace("_", " ") for code in shape.choices}
        field = Field(
            path,
            leaf,
            about.description,
            about.label,
            hidden
            if secrets
            else self._show(leaf, meaning, meaning.currency or (currency if is_money else "")),
            meaning.critical,
            meaning.sensitive or hidden == MASK,
            meaning.anchor,
            codes,
            meaning.weight,
            secrets,
        )
        self._found.append(field)

    def _show(self, value: Any, meaning: Meaning, currency: str) -> str:
        if value is None:
            return ""
        if meaning.names and (name := meaning.names.get(code_of(value))):
            return name
        if isinstance(value, str):
            return value
        # A whole number may be a year or an id, which must not get a thousands separator.
        if not currency and not isinstance(value, (bool, Decimal, date, time)):
            return str(value)
        key = (type(value), str(value), currency)
        if key not in self._shown:
            self._shown[key] = self._localised(value, currency)
        return self._shown[key]

    def _localised(self, value: Any, currency: str) -> str:
        if not currency or not isinstance(value, int | float | Decimal):
            return display(value, self.locale, self.zone)
        return money(value, currency, self.locale)


def _currency(value: Any) -> str:
    return (
        value if isinstance(value, str) and (value in currencies() or value.upper() in currencies()) else ""
    )


def _member(shape: Shape, name: str, outer: Declared) -> tuple[Shape, Declared]:
    """The shape and declaration of a dict's member. What is said of a record holds for all inside it."""
    record = record_of(shape)
    own = record.fields.get(name) if record else None
    if own is None:
        if outer.description or outer.label:
            description = f"{outer.description or outer.label}: {name}"
            outer = dataclasses.replace(outer, description=description, label="")
        return item_of(shape), outer
    mine, theirs = own.meaning, outer.meaning
    if theirs.sensitive or theirs.critical or theirs.anchor or theirs.weight != 1:
        meaning = dataclasses.replace(
            mine,
            sensitive=mine.sensitive or theirs.sensitive,
            critical=mine.critical or theirs.critical,
            anchor=mine.anchor or theirs.anchor,
            weight=mine.weight * theirs.weight,
        )
        own = dataclasses.replace(own, meaning=meaning)
    return own.shape, own


def masked(data: Any, shape: Shape) -> Any:
    """Typed data with each sensitive value and each secret replaced."""
    hidden = without_secrets(data)
    return hidden if shape is ANY else _without_declared(hidden, shape, _NOTHING_DECLARED)


def _without_declared(value: Any, shape: Shape, about: Declared) -> Any:
    if about.meaning.sensitive and value is not None:
        return MASK
    if isinstance(value, dict):
        return {name: _without_declared(item, *_member(shape, name, about)) for name, item in value.items()}
    if isinstance(value, list):
        return [_without_declared(item, item_of(shape), about) for item in value]
    return value


def instance(data: Any, shape: Shape) -> BaseModel:
    """Typed data as a pydantic object. Validators ran when it was adapted, and do not run again."""
    built = _built(data, shape)
    if isinstance(built, BaseModel):
        return built
    return UndeclaredResult.model_validate(built) if isinstance(built, dict) else RootModel[Any](built)


def _built(value: Any, shape: Shape) -> Any:
    if isinstance(value, dict) and (record := record_of(shape)):
        members = {name: _built(value.get(name), field.shape) for name, field in record.fields.items()}
        built = record.model.model_construct(value.keys() & members.keys())
        built.__dict__.update(members)
        return built
    if isinstance(value, list):
        return [_built(item, item_of(shape)) for item in value]
    if isinstance(value, dict):
        return {name: _built(item, item_of(shape)) for name, item in value.items()}
    return shape.choices.get(code_of(value), value) if shape.choices and value is not None else value
