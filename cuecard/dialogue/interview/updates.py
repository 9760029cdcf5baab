"""An interview's commands. Updates apply first, then at most one ending."""

from collections.abc import Iterator
from datetime import date
from enum import Enum
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from cuecard.core.codec import encode
from cuecard.core.commands import Command, EndInterview, SkipQuestion, UpdateAgenda, UpdateField
from cuecard.core.errors import UnreadableError
from cuecard.core.masking import spellings
from cuecard.core.observation import MASK
from cuecard.core.record import Refused
from cuecard.dialogue.interview.agenda import Agenda
from cuecard.dialogue.interview.artifact import UNANSWERED
from cuecard.dialogue.interview.coercion import bare
from cuecard.dialogue.interview.sitting import Sitting
from cuecard.dialogue.records import unpacked
from cuecard.dialogue.tracing import Tracer
from cuecard.dialogue.verdict import Verdict

INTERVIEW_COMMANDS = (UpdateField, UpdateAgenda, EndInterview)
REASONS = ("done", "rule", "customer_left")


def take(sitting: Sitting, verdict: Verdict) -> None:
    """Carry out the interview's part of a message, withdrawing the commands that fail."""
    d, state, tracer, sitting.complaints = sitting.d, sitting.state, Tracer(sitting.d), []

    def order(command: Command) -> int:
        return sitting.order(command.field) if isinstance(command, UpdateField) else sitting.artifact.total

    answers = verdict.has(UpdateField, SkipQuestion)
    for command in sorted(verdict.accepted, key=order):
        why = None
        match command:
            case UpdateField(field=field, value=value):
                before = sitting.artifact.get(field) if field in sitting.artifact.fields else UNANSWERED
                why = update(sitting, field, value, tracer)
                if before is not UNANSWERED and sitting.artifact.get(field) != before:
                    sitting.corrected.append(field)
                sitting.complaints += [_complaint(field, why)] if why and sitting.paths(field) else []
            case UpdateAgenda(value=items):
                why = plan_agenda(sitting, sitting.agenda, items)
            case SkipQuestion() if state.asked:
                sitting.artifact.give_up(state.asked, "skipped")
            case EndInterview(reason=reason):
                if d.turn.reader == "button":
                    reason = "customer_left"
                why = may_not_end(sitting, reason)
                state.ending = state.ending or (None if why else reason)
        if why:
            verdict.withdraw(command, why)
    sitting.aside = not answers and sitting.plans < 2
    if answers and d.top:
        # Even if the customer breaks off in the same breath, the last question is not one to come back to.
        d.top.phase = "fill"


def _complaint(field: str, why: str) -> str:
    return why if why.startswith(field) else f"{field}: {why}"


def update(sitting: Sitting, field: str, value: Any, tracer: Tracer) -> str | None:
    """Store a value, or say why not. What the customer supplies is held to the slot guard."""
    d, artifact = sitting.d, sitting.artifact
    views = [artifact.fields[path] for path in sitting.paths(field)]
    if sitting.sensitive(field):
        if MASK in str(value):
            return "That is the mask, not the value."
        # The value that is about to be replaced stays a secret too.
        sitting.guard_secrets()
        d.turn.secrets += spellings(unpacked(value))
    if tracer.trusted and views and all(view.composed for view in views):
        return "Only the model writes this field."
    if not all(view.composed for view in views):
        # A yes, a no or a choice needs no evidence, but it does need a customer who has spoken.
        if not (d.turn.message or any(said.speaker == "customer" for said in d.session.history)):
            return "The customer has not said anything yet."
        try:
            typed = artifact.preview(field, value, now=d.now, locale=d.locale)
            # The author's validators may rewrite what was said, as a phone number with its country's code.
            readings = (_news(artifact.get(field), bare(typed)), bare(typed), bare(unpacked(value)))
            if not any(tracer.traced(_unlisted(sitting, reading)) for reading in readings):
                artifact.fail(field, why := "The customer has not said this. Use their own words, or ask.")
                return why
        except UnreadableError as error:
            sitting.readings = error.readings if tracer.trusted and not sitting.sensitive(field) else ()
    return artifact.update(field, value, now=d.now, locale=d.locale)


def _news(before: Any, value: Any) -> Any:
    """What must be traced. A customer corrects a date with only its year or its day: "no, 1992"."""
    if type(before) is date and type(value) is date and before.month == value.month:
        return [
            getattr(value, part) for part in ("year", "day") if getattr(value, part) != getattr(before, part)
        ]
    return value


def _unlisted(sitting: Sitting, value: Any) -> Any:
    """`value` without the author's own words, which need no evidence."""
    if isinstance(value, dict | list):
        items = [*value, *value.values()] if isinstance(value, dict) else value
        return [_unlisted(sitting, item) for item in items]
    return None if isinstance(value, str) and value in listed_choices(sitting.definition.artifact) else value


@cache
def listed_choices(model: type[BaseModel]) -> frozenset[str]:
    """Every field's name and every `Literal` and `Enum` value in a model, at any depth."""

    def found(kind: Any, seen: frozenset[Any]) -> Iterator[Any]:
        if get_origin(kind) is Literal:
            yield from get_args(kind)
        elif isinstance(kind, type) and issubclass(kind, Enum):
            yield from kind
        elif isinstance(kind, type) and issubclass(kind, BaseModel) and kind not in seen:
            for name, field in kind.model_fields.items():
                yield name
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
        # The model is not shown a sensitive value, so it cannot tell that one is wrong.
        if field in artifact.fields and before[field] is not UNANSWERED and not sitting.sensitive(field):
            artifact.reset(field)
    for field, value in sorted(updates, key=lambda pair: sitting.order(pair[0])):
        if why := update(sitting, field, value, tracer):
            sitting.d.turn.refused.append(Refused(command=str(UpdateField(field, value)), why=why))
    for path, old in before.items():
        if (new := artifact.get(path)) != old:
            values = {"before": old, "after": new}
            sitting.changes.append(
                {"field": path, **{k: v for k, v in values.items() if v is not UNANSWERED}}
            )


def may_not_end(sitting: Sitting, reason: str) -> str | None:
    if reason not in REASONS:
        return "The reason is done, rule or customer_left."
    early = sitting.exact and not sitting.out_of_budget
    if early and (reason == "done" or (reason == "rule" and not sitting.definition.rules)):
        return "The whole budget must be used, unless a rule demands an end or the customer leaves."
    return None


def plan_agenda(sitting: Sitting, agenda: Agenda, items: Any) -> str | None:
    budget = sitting.definition.budget
    if not (budget and sitting.pace):
        return "With no budget there is no agenda."
    try:
        agenda.update(items, sitting.pace.turns_left(sitting.d.now), budget.mode)
    except UnreadableError as error:
        return str(error)
    return None
