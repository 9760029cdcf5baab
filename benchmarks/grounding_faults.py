"""Ways to make one value of a faithful reply wrong. Each gives the value and what to write in its place."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, time
from typing import Any

from benchmarks.grounding_cases import Case, Value

Fault = tuple[Value, str]
Row = dict[str, Any]

_FORMS = {
    "clock": r"\d\d:\d\d",
    "day": r"\d{4}-\d\d-\d\d",
    "number": r"\d+(\.\d+)?",
    "phone": r"[+\d][\d -]+",
}
_PLACE = re.compile("address|city|location|venue|station|where|origin|destination")


def appears(text: str, known: str) -> bool:
    text = text.lower()
    return text in known and bool(re.search(rf"(?<![a-z0-9]){re.escape(text)}(?![a-z0-9])", known))


def pool_of(cases: Sequence[Case]) -> dict[str, list[Value]]:
    pool = defaultdict(list)
    for case in cases:
        for value in case.values:
            pool[value.slot].append(value)
    return pool


def absent(case: Case, pool: dict[str, list[Value]]) -> Fault | None:
    """The same slot's value from another reply, one that this reply's evidence does not hold."""
    chance, known = random.Random(case.reply), case.known
    for value in chance.sample(case.values, len(case.values)):
        for other in chance.sample(pool[value.slot], len(pool[value.slot])):
            if other.canonical != value.canonical and not any(
                appears(form, known) for form in (other.text, other.canonical)
            ):
                return value, other.text
    return None


def from_another_row(case: Case, *, alone: bool = False) -> Fault | None:
    """The same field of another record, such that the reply is true of none.

    A reply with one value is then true of the other record. `alone` takes it, as the conversation tells.
    """
    stated, about = _stated(case), _about(case)
    faults = [
        (value, new)
        for value in stated
        for new in dict.fromkeys(row[value.slot] for row in case.results if value.slot in row)
        if new != value.canonical
        and about
        and (alone or not any(_bears(row, stated, {value.slot: new}) for row in case.results))
    ]
    return _one(case, faults)


def from_another_field(case: Case) -> Fault | None:
    """Another field of the same record and form: a time for a time, a number for a number, text for text."""
    faults = [
        (value, new)
        for row in _about(case)[:1]
        for value in _stated(case)
        for slot, new in row.items()
        if isinstance(new, str) and new not in ("True", "False") and _form(new) == _form(value.canonical)
        if all(new != other.get(value.slot) for other in case.results) and not _same_place(slot, value.slot)
    ]
    return _one(case, faults)


def _same_place(*slots: str) -> bool:
    """A concert at a venue is also at its address and in its city, so that exchange leaves a reply true."""
    ends = {bool(re.match("from|origin", slot)) for slot in slots}
    return len(ends) == 1 and all(_PLACE.search(slot) for slot in slots)


def _stated(case: Case) -> list[Value]:
    return [value for value in case.values if any(value.slot in row for row in case.results)]


def _about(case: Case) -> list[Row]:
    return [row for row in case.results if _bears(row, _stated(case), {})]


def _bears(row: Row, values: list[Value], changed: Row) -> bool:
    return all(row.get(value.slot) == changed.get(value.slot, value.canonical) for value in values)


def _form(text: str) -> str:
    return next((form for form, pattern in _FORMS.items() if re.fullmatch(pattern, text)), "text")


def _one(case: Case, faults: list[Fault]) -> Fault | None:
    if not faults:
        return None
    value, new = random.Random(case.reply).choice(faults)
    match _form(new):
        case "clock":
            new = f"{time.fromisoformat(new):%I:%M %p}".lstrip("0").lower()
        case "day":
            new = f"{date.fromisoformat(new):%B} {int(new[-2:])}"
        case "number" if value.text.startswith("$"):
            new = f"${new}"
        case "number" if value.text.endswith(("dollars", "bucks")):
            new = f"{new} {value.text.split()[-1]}"
    return value, new
