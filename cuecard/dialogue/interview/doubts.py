"""Values that code cannot derive from the customer's words. The customer is asked about each."""

from contextlib import suppress
from datetime import date
from typing import Any

from pydantic import BaseModel

from cuecard.core.errors import UnreadableError
from cuecard.core.shapes import fields_in, per_class, shape_of, shapes_in
from cuecard.dialogue.flows.records import unpacked
from cuecard.dialogue.guards.slot_evidence import Tracer
from cuecard.dialogue.guards.slots import MAX_READ_BACK
from cuecard.dialogue.interview.artifact import UNANSWERED
from cuecard.dialogue.interview.coercion import bare
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.language.slot_types import NORMALISED, is_stated
from cuecard.language.times import find_times

UNTRACED = "It cannot be derived from the customer's words, so they are asked."
AMBIGUOUS = "It has several readings, so the customer is asked."


def in_doubt(run: InterviewRun, field: str, value: Any, tracer: Tracer) -> str | None:
    """Why the customer must be asked about a value before it is stored. An invalid one is in no doubt."""
    try:
        typed = preview(run, field, value)
        readings = [] if tracer.trusted else _swapped_dates(run, field, typed)
    except UnreadableError as error:
        typed, readings = UNANSWERED, list(error.readings) if error.why == "ambiguous" else []
    valid = [reading for reading in readings if is_valid(run, field, reading)]
    if len(valid) > 1 or (valid and typed is UNANSWERED):
        note_doubt(run, field, valid, tracer)
        return AMBIGUOUS
    if typed is UNANSWERED or _is_traced(run, field, value, typed, tracer):
        return None
    note_doubt(run, field, [typed], tracer)
    return UNTRACED


def is_valid(run: InterviewRun, field: str, value: Any) -> bool:
    with suppress(UnreadableError):
        preview(run, field, value)
        return True
    return False


def _swapped_dates(run: InterviewRun, field: str, value: Any) -> list[Any]:
    """Both readings of a date such as 04/05/1980, if that is all that the message gives for `value`."""
    dialogue, slot = run.dialogue, run.artifact.slot(field)
    if type(value) is not date or value == run.artifact.get(field):
        return []
    moments = find_times(
        dialogue.turn.message or "", dialogue.now, dialogue.locale, slot.prefer if slot else None
    )
    sources = [moment.readings for moment in moments if value in moment.readings]
    if value.day == value.month or value.day > 12 or not sources:
        return []
    swapped = value.replace(month=value.day, day=value.month)
    return sorted([value, swapped]) if all(swapped in readings for readings in sources) else []


def _is_traced(run: InterviewRun, field: str, value: Any, typed: Any, tracer: Tracer) -> bool:
    dialogue, slot, before = run.dialogue, run.artifact.slot(field), run.artifact.get(field)
    if tracer.trusted or (before is not UNANSWERED and bare(before) == typed):
        return True
    if field == run.state.asked and typed in run.state.offered:
        return True
    if slot and slot.type in NORMALISED:
        earlier = [said.text for said in reversed(run.state.transcript) if said.speaker == "customer"]
        return is_stated(slot, typed, [dialogue.turn.message or "", *earlier], dialogue.locale)
    # The author's validators may rewrite what was said, as a phone number with its country's code.
    readings = (_news(before, typed), typed, bare(unpacked(value)))
    return any(tracer.traced(_unlisted(run, reading)) for reading in readings)


def _news(before: Any, value: Any) -> Any:
    """What must be traced. A customer corrects a date with only its year or its day: "no, 1992"."""
    if type(before) is date and type(value) is date and before.month == value.month:
        return [
            getattr(value, part) for part in ("year", "day") if getattr(value, part) != getattr(before, part)
        ]
    return value


def _unlisted(run: InterviewRun, value: Any) -> Any:
    """`value` without the author's own words, which need no evidence."""
    if isinstance(value, dict | list):
        items = [*value, *value.values()] if isinstance(value, dict) else value
        return [_unlisted(run, item) for item in items]
    return None if isinstance(value, str) and value in listed_choices(run.definition.artifact) else value


@per_class
def listed_choices(model: type[BaseModel]) -> frozenset[str]:
    """Every field's name and every `Literal` and `Enum` value in a model, at any depth."""
    shape = shape_of(model)
    codes = (code for each in shapes_in(shape) for code in each.choices)
    return frozenset([*codes, *(name for name, _ in fields_in(shape))])


def preview(run: InterviewRun, field: str, value: Any) -> Any:
    return bare(run.artifact.preview(field, value, now=run.dialogue.now, locale=run.dialogue.locale))


def note_doubt(run: InterviewRun, field: str, values: list[Any], tracer: Tracer) -> None:
    """Have the customer asked which of these values they mean, or for the field anew if none may be shown."""
    path = field if field in run.artifact.fields else next(iter(run.paths(field)), None)
    if path is None:
        return
    may_show = (
        path == field
        and not run.sensitive(field)
        and all(len(run.dialogue.show(value)) <= MAX_READ_BACK for value in values)
        and (tracer.trusted or tracer.printable(_unlisted(run, values)))
    )
    run.state.doubts[path] = values if may_show else []
    run.uncaught += [] if may_show else [path]
