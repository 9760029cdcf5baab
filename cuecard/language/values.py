"""A value as a declared type, however it was written."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any

from pydantic import BaseModel

from cuecard.core.errors import UnreadableError
from cuecard.core.shapes import Shape, type_text, value_of
from cuecard.definition.slots import Slot
from cuecard.language.display import display
from cuecard.language.numbers import read_number
from cuecard.language.slot_types import READERS
from cuecard.language.times import read_time
from cuecard.language.times.days import Prefer
from cuecard.language.wording import wordings


class OutOfRangeError(UnreadableError):
    """A number, or the length of a list, is outside the slot's limits."""


@dataclass(frozen=True)
class ScalarReader:
    """Reads single values for slots, interviews and tools' results. A subclass may read other notations."""

    now: datetime
    locale: str
    prefer: Prefer = None

    def read(self, shape: Shape, value: Any) -> Any:
        """`value` as a scalar or categorical `shape`, or an `UnreadableError` that says why not."""
        if isinstance(value, list | dict):
            raise UnreadableError(f"It takes a single value: {type_text(shape)}.")
        match shape.kind:
            case "bool":
                return self.truth(value)
            case "int":
                return self.whole(self.number(value))
            case "float":
                number = self.number(value)
                return number if issubclass(shape.base or float, Decimal) else float(number)
            case "date" | "time" | "datetime":
                return self.moment(value, shape.kind)
            case "categorical":
                return self.choice(value, shape.choices)
        return self.text(value)

    def truth(self, value: Any) -> bool:
        word = display(value).strip().lower()
        if word not in _truths():
            raise UnreadableError("It takes true or false.")
        return _truths()[word]

    def number(self, value: Any) -> Decimal:
        if isinstance(value, bool):
            raise UnreadableError("It takes a number.")
        return read_number(value, self.locale)

    def whole(self, number: Decimal) -> int | Decimal:
        if number != number.to_integral_value():
            raise UnreadableError("It takes a whole number.")
        return int(number)

    def moment(self, value: Any, kind: Any) -> Any:
        return read_time(value, kind, self.now, self.locale, self.prefer)

    def choice(self, value: Any, choices: Mapping[str, Any]) -> Any:
        """The choice with this code: as written, or else in another case, or else as the same number."""
        text = self.spelling(value)
        if text in choices:
            return value_of(choices[text])
        options = {code: value_of(option) for code, option in choices.items()}
        alike = [option for code, option in options.items() if code.casefold() == text.casefold()]
        if not alike:
            with suppress(UnreadableError):
                number = self.number(value)
                alike = [option for option in options.values() if option in (number, str(number))]
        if len(alike) != 1:
            raise UnreadableError(f"It takes one of {', '.join(choices)}.")
        return alike[0]

    def text(self, value: Any) -> str:
        if isinstance(value, bool):
            raise UnreadableError("It takes text.")
        return str(value)

    def spelling(self, value: Any) -> str:
        """The text by which a value is matched to a choice."""
        return str(value).strip()


@cache
def _truths() -> dict[str, bool]:
    return {
        word: key == "yes" for words in wordings("values") for key in ("yes", "no") for word in words[key]
    }


@dataclass(frozen=True)
class _SlotReader(ScalarReader):
    """A slot's text is shown to the customer, so it is written as they would read it."""

    def text(self, value: Any) -> str:
        if not (text := self.spelling(value)):
            raise UnreadableError("It takes text that is not empty.")
        return text

    def spelling(self, value: Any) -> str:
        return str(value).lower() if isinstance(value, bool) else display(value, self.locale).strip()


def coerce(slot: Slot, value: Any, now: datetime, locale: str = "en") -> Any:
    """`value` as `slot` stores it, or an `UnreadableError` that says why not. None stays None."""
    if value is None or slot.type == "any":
        return value
    if slot.type == "list":
        return _list(slot, value, now, locale)
    if slot.type == "record":
        # Its fields are validated one by one as they are given, since a record may be incomplete.
        return value.model_dump() if isinstance(value, BaseModel) else value
    if slot.type in READERS:
        written = READERS[slot.type](slot, value, locale)
        if isinstance(written, dict):
            _check_limits(slot, float(written["amount"]))
        return written
    reader = _SlotReader(now, locale, slot.prefer)
    stored = [reader.spelling(answer).casefold() for answer in slot.stored_as or ()]
    if stored and (answer := reader.spelling(value).casefold()) in stored:
        return answer == stored[0]
    if slot.synonyms and not isinstance(value, list | dict):
        value = _meant(slot, reader.spelling(value)) or value
    typed = reader.read(Shape(slot.type, choices={each: each for each in slot.values}), value)
    if slot.type in ("int", "float"):
        _check_limits(slot, typed)
    return typed


def _meant(slot: Slot, text: str) -> str | None:
    """The choice that `text` is a synonym of, unless it is a choice itself."""
    if slot.type != "categorical" or text.casefold() in map(str.casefold, slot.values):
        return None
    meanings = {word.casefold(): value for value, words in slot.synonyms.items() for word in words}
    return meanings.get(text.casefold())


def _check_limits(slot: Slot, number: float) -> None:
    low, high = slot.min_value, slot.max_value
    if (low is not None and number < low) or (high is not None and number > high):
        raise OutOfRangeError(f"It takes a number from {low} to {high}.")


def _list(slot: Slot, value: Any, now: datetime, locale: str) -> list[Any]:
    if isinstance(value, str) and slot.item.type in (
        "text",
        "categorical",
        "email",
        "phone",
        "name",
        "pattern",
    ):
        value = [part for part in re.split(r"[,，、;；]", value) if part.strip()]
    items = list(value) if isinstance(value, list | tuple) else [value]
    if not slot.min_items <= len(items) <= slot.max_items:
        raise OutOfRangeError(f"It takes {slot.min_items} to {slot.max_items} items.")
    if None in items:
        raise UnreadableError("An item cannot be empty.")
    return [coerce(slot.item, item, now, locale) for item in items]
