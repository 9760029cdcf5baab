"""An interview's commands. Updates apply first, then at most one ending."""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from cuecard.core.codec import decode, encode
from cuecard.core.commands import EndInterview, SkipQuestion, UpdateAgenda, UpdateField
from cuecard.core.errors import UnreadableError
from cuecard.core.masking import spellings
from cuecard.core.record import Refused
from cuecard.dialogue.interview.artifact import UNANSWERED
from cuecard.dialogue.interview.sitting import Sitting
from cuecard.dialogue.records import unpacked
from cuecard.dialogue.tracing import Tracer
from cuecard.dialogue.verdict import Verdict

INTERVIEW_COMMANDS = (UpdateField, UpdateAgenda, EndInterview)


def take(sitting: Sitting, verdict: Verdict) -> None:
    """Carry out the interview's part of a message, withdrawing the commands that fail."""
    d, tracer, sitting.complaints = sitting.d, Tracer(sitting.d), []
    for command in sorted(verdict.accepted, key=lambda command: isinstance(command, EndInterview)):
        why = None
        match command:
            case UpdateField(field=field, value=value):
                why = update(sitting, field, value, tracer)
                sitting.complaints += [f"{field}: {why}"] if why else []
            case UpdateAgenda(value=items):
                why = _plan(sitting, unpacked(items))
            case SkipQuestion() if field := sitting.state.asked or "":
                sitting.artifact.give_up(field, "skipped")
            case EndInterview(reason=reason):
                why = may_not_end(sitting, "customer_left" if d.turn.reader == "button" else reason)
                sitting.state.ending = sitting.state.ending or (None if why else reason)
        if why:
            verdict.withdraw(command, why)


def update(sitting: Sitting, field: str, value: Any, tracer: Tracer) -> str | None:
    """Store a value, or say why not. What the customer supplies is held to the slot guard."""
    d, artifact = sitting.d, sitting.artifact
    views = [artifact.fields[path] for path in sitting.paths(field)]
    if any(view.sensitive for view in views):
        d.turn.secrets += spellings(unpacked(value))
    if views and all(view.composed for view in views):
        if tracer.trusted:
            return "Only the model writes this field."
    else:
        with suppress(UnreadableError):
            typed = artifact.preview(field, value, now=d.now, locale=d.locale)
            if not tracer.traced(_unlisted(sitting, typed)):
                artifact.fail(field, why := "The customer has not said this. Use their own words, or ask.")
                return why
    return artifact.update(field, value, now=d.now, locale=d.locale)


def _unlisted(sitting: Sitting, value: Any) -> Any:
    """`value` without the choices that the author listed, which need no evidence."""
    value = decode(encode(value))
    if isinstance(value, dict | list):
        return [_unlisted(sitting, item) for item in (value.values() if isinstance(value, dict) else value)]
    return None if isinstance(value, str) and value in listed_choices(sitting.definition.artifact) else value


@cache
def listed_choices(model: type[BaseModel]) -> frozenset[str]:
    """Every `Literal` and `Enum` value in a model, at any depth."""

    def found(kind: Any, seen: frozenset[Any]) -> Iterator[Any]:
        if get_origin(kind) is Literal:
            yield from get_args(kind)
        elif isinstance(kind, type) and issubclass(kind, Enum):
            yield from kind
        elif isinstance(kind, type) and issubclass(kind, BaseModel) and kind not in seen:
            for field in kind.model_fields.values():
                yield from found(field.annotation, seen | {kind})
        else:
            for inner in get_args(kind):
                yield from found(inner, seen)

    return frozenset(str(encode(value)) for value in found(model, frozenset()))


def revise(sitting: Sitting, updates: list[tuple[str, Any]], resets: list[str]) -> None:
    """`final_update`'s corrections, under the same validation. What they change is recorded."""
    artifact, tracer = sitting.artifact, Tracer(sitting.d, trusted=False)
    before = {path: artifact.get(path) for path in artifact.fields}
    for field in resets:
        if field in artifact.fields and before[field] is not UNANSWERED:
            artifact.reset(field)
    for field, value in updates:
        if why := update(sitting, field, value, tracer):
            sitting.d.turn.refused.append(Refused(command=str(UpdateField(field, value)), why=why))
    for path, old in before.items():
        if (new := artifact.get(path)) != old:
            values = {"before": old, "after": new}
            sitting.changes.append(
                {"field": path, **{k: v for k, v in values.items() if v is not UNANSWERED}}
            )


def may_not_end(sitting: Sitting, reason: str) -> str | None:
    if reason not in ("done", "rule", "customer_left"):
        return "The reason is done, rule or customer_left."
    early = sitting.exact and not sitting.out_of_budget
    if early and (reason == "done" or (reason == "rule" and not sitting.definition.rules)):
        return "The whole budget must be used, unless a rule demands an end or the customer leaves."
    return None


def _plan(sitting: Sitting, items: Any) -> str | None:
    budget = sitting.definition.budget
    if not (budget and sitting.pace):
        return "With no budget there is no agenda."
    try:
        sitting.agenda.update(items, sitting.pace.turns_left(sitting.d.now), budget.mode)
    except UnreadableError as error:
        return str(error)
    return None
