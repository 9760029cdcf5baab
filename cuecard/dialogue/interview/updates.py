"""An interview's commands. Updates apply first, then at most one ending."""

from datetime import date
from typing import Any

from pydantic import BaseModel

from cuecard.core.commands import Command, EndInterview, SkipQuestion, UpdateAgenda, UpdateField
from cuecard.core.errors import UnreadableError
from cuecard.core.masking import spellings
from cuecard.core.observation import MASK
from cuecard.core.record import Refused
from cuecard.core.shapes import fields_in, per_class, shape_of, shapes_in
from cuecard.dialogue.flows.records import unpacked
from cuecard.dialogue.guards.screened import ScreenedCommands
from cuecard.dialogue.guards.slot_evidence import Tracer
from cuecard.dialogue.interview.agenda import Agenda
from cuecard.dialogue.interview.artifact import UNANSWERED
from cuecard.dialogue.interview.coercion import bare
from cuecard.dialogue.interview.run import InterviewRun

INTERVIEW_COMMANDS = (UpdateField, UpdateAgenda, EndInterview)
REASONS = ("done", "rule", "customer_left")


def take(run: InterviewRun, verdict: ScreenedCommands) -> None:
    """Carry out the interview's part of a message, withdrawing the commands that fail."""
    dialogue, state, tracer, run.complaints = run.dialogue, run.state, Tracer(run.dialogue), []

    def order(command: Command) -> int:
        return run.order(command.field) if isinstance(command, UpdateField) else run.artifact.total

    answers = verdict.has(UpdateField, SkipQuestion)
    for command in sorted(verdict.accepted, key=order):
        why = None
        match command:
            case UpdateField(field=field, value=value):
                before = run.artifact.get(field) if field in run.artifact.fields else UNANSWERED
                why = update(run, field, value, tracer)
                if before is not UNANSWERED and run.artifact.get(field) != before:
                    run.corrected.append(field)
                run.complaints += [_complaint(field, why)] if why and run.paths(field) else []
            case UpdateAgenda(value=items):
                why = plan_agenda(run, run.agenda, items)
            case SkipQuestion() if state.asked:
                run.artifact.give_up(state.asked, "skipped")
            case EndInterview(reason=reason):
                if dialogue.turn.reader == "button":
                    reason = "customer_left"
                why = may_not_end(run, reason)
                state.ending = state.ending or (None if why else reason)
        if why:
            verdict.withdraw(command, why)
    run.aside = not answers and run.plans < 2
    if answers and dialogue.top:
        # Even if the customer breaks off in the same breath, the last question is not one to come back to.
        dialogue.top.phase = "fill"


def _complaint(field: str, why: str) -> str:
    return why if why.startswith(field) else f"{field}: {why}"


def update(run: InterviewRun, field: str, value: Any, tracer: Tracer) -> str | None:
    """Store a value, or say why not. What the customer supplies is held to the slot guard."""
    dialogue, artifact = run.dialogue, run.artifact
    views = [artifact.fields[path] for path in run.paths(field)]
    if run.sensitive(field):
        if MASK in str(value):
            return "That is the mask, not the value."
        # The value that is about to be replaced stays a secret too.
        run.guard_secrets()
        dialogue.turn.secrets += spellings(unpacked(value))
    if tracer.trusted and views and all(view.composed for view in views):
        return "Only the model writes this field."
    if not all(view.composed for view in views):
        # A yes, a no or a choice needs no evidence, but it does need a customer who has spoken.
        if not (
            dialogue.turn.message or any(said.speaker == "customer" for said in dialogue.session.history)
        ):
            return "The customer has not said anything yet."
        try:
            typed = artifact.preview(field, value, now=dialogue.now, locale=dialogue.locale)
            # The author's validators may rewrite what was said, as a phone number with its country's code.
            readings = (_news(artifact.get(field), bare(typed)), bare(typed), bare(unpacked(value)))
            if not any(tracer.traced(_unlisted(run, reading)) for reading in readings):
                artifact.fail(field, why := "The customer has not said this. Use their own words, or ask.")
                return why
        except UnreadableError as error:
            run.readings = error.readings if tracer.trusted and not run.sensitive(field) else ()
    return artifact.update(field, value, now=dialogue.now, locale=dialogue.locale)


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


def revise(run: InterviewRun, updates: list[tuple[str, Any]], resets: list[str]) -> None:
    """`final_update`'s corrections, under the same validation. What they change is recorded."""
    artifact, tracer = run.artifact, Tracer(run.dialogue, trusted=False)
    before = {path: artifact.get(path) for path in artifact.fields}
    for field in resets:
        # The model is not shown a sensitive value, so it cannot tell that one is wrong.
        if field in artifact.fields and before[field] is not UNANSWERED and not run.sensitive(field):
            artifact.reset(field)
    for field, value in sorted(updates, key=lambda pair: run.order(pair[0])):
        if why := update(run, field, value, tracer):
            run.dialogue.turn.refused.append(Refused(command=str(UpdateField(field, value)), why=why))
    for path, old in before.items():
        if (new := artifact.get(path)) != old:
            values = {"before": old, "after": new}
            run.changes.append({"field": path, **{k: v for k, v in values.items() if v is not UNANSWERED}})


def may_not_end(run: InterviewRun, reason: str) -> str | None:
    if reason not in REASONS:
        return "The reason is done, rule or customer_left."
    early = run.exact and not run.out_of_budget
    if early and (reason == "done" or (reason == "rule" and not run.definition.rules)):
        return "The whole budget must be used, unless a rule demands an end or the customer leaves."
    return None


def plan_agenda(run: InterviewRun, agenda: Agenda, items: Any) -> str | None:
    budget = run.definition.budget
    if not (budget and run.pace):
        return "With no budget there is no agenda."
    try:
        agenda.update(items, run.pace.turns_left(run.dialogue.now), budget.mode)
    except UnreadableError as error:
        return str(error)
    return None
