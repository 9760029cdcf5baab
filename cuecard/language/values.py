"""A value as its slot's type, however it was written."""

import re
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from cuecard.core.errors import UnreadableError
from cuecard.definition.slots import Slot
from cuecard.language.display import display
from cuecard.language.numbers import read_number
from cuecard.language.times import read_time

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class OutOfRangeError(UnreadableError):
    """A number, or the length of a list, is outside the slot's limits."""


def coerce(slot: Slot, value: Any, now: datetime, locale: str = "en") -> Any:
    """`value` as `slot` stores it, or an `UnreadableError` that says why not. None stays None."""
    if value is None or slot.type == "any":
        return value
    if slot.type == "list":
        return _list(slot, value, now, locale)
    if slot.type == "record":
        # Its fields are validated one by one as they are given, since a record may be incomplete.
        return value.model_dump() if isinstance(value, BaseModel) else value
    if isinstance(value, list | dict):
        raise UnreadableError(f"It takes a single {slot.type} value.")
    match slot.type:
        case "float" | "int":
            return _number(slot, value, locale)
        case "date" | "time" | "datetime":
            return read_time(value, slot.type, now, locale, slot.prefer)
    text = str(value).lower() if isinstance(value, bool) else display(value, locale).strip()
    if slot.type == "bool":
        truths = _TRUTHS | {display(truth, locale): truth for truth in (True, False)}
        if text.lower() not in truths:
            raise UnreadableError("It takes true or false.")
        return truths[text.lower()]
    if slot.type == "categorical":
        return _choice(slot, text)
    if not text:
        raise UnreadableError("It takes text that is not empty.")
    return text


def _number(slot: Slot, value: Any, locale: str) -> int | float:
    if isinstance(value, bool):
        raise UnreadableError("It takes a number.")
    number = read_number(value, locale)
    if slot.type == "int" and number != number.to_integral_value():
        raise UnreadableError("It takes a whole number.")
    low, high = slot.min_value, slot.max_value
    if (low is not None and float(number) < low) or (high is not None and float(number) > high):
        raise OutOfRangeError(f"It takes a number from {low} to {high}.")
    return int(number) if slot.type == "int" else float(number)


def _choice(slot: Slot, text: str) -> str:
    words = {word.casefold(): value for value, others in slot.synonyms.items() for word in others}
    words |= {value.casefold(): value for value in slot.values}
    if text.casefold() not in words:
        raise UnreadableError(f"It takes one of {', '.join(slot.values)}.")
    return words[text.casefold()]


def _list(slot: Slot, value: Any, now: datetime, locale: str) -> list[Any]:
    if isinstance(value, str) and slot.item.type in ("text", "categorical"):
        value = [part for part in re.split(r"[,，、;；]", value) if part.strip()]
    items = list(value) if isinstance(value, list | tuple) else [value]
    if not slot.min_items <= len(items) <= slot.max_items:
        raise OutOfRangeError(f"It takes {slot.min_items} to {slot.max_items} items.")
    if None in items:
        raise UnreadableError("An item cannot be empty.")
    return [coerce(slot.item, item, now, locale) for item in items]
