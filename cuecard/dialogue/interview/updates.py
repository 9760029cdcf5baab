"""An interview's commands. Updates apply first, then at most one ending."""

from contextlib import suppress
from typing import Any

from cuecard.core.commands import AskField, Command, EndInterview, SkipQuestion, UpdateAgenda, UpdateField
from cuecard.core.errors import UnreadableError
from cuecard.core.masking import spellings
from cuecard.core.observation import MASK
from cuecard.core.record import Refused
from cuecard.dialogue.flows.records import unpacked
from cuecard.dialogue.guards.screened import ScreenedCommands
from cuecard.dialogue.guards.slot_evidence import Tracer
from cuecard.dialogue.interview.agenda import Agenda
from cuecard.dialogue.interview.artifact import UNANSWERED
from cuecard.dialogue.interview.doubts import AMBIGUOUS, UNTRACED, in_doubt, note_doubt, preview
from cuecard.dialogue.interview.run import InterviewRun

INTERVIEW_COMMANDS = (UpdateField, AskField, UpdateAgenda, EndInterview)
REASONS = ("done", "rule", "customer_left")


def take(run: InterviewRun, verdict: ScreenedCommands) -> None:
    """Carry out the interview's part of a message, withdrawing the commands that fail."""
    dialogue, tracer = run.dialogue, Tracer(run.dialogue)
    run.complaints, run.turned_away = [], []

    def order(command: Command) -> int:
        return run.order(command.field) if isinstance(command, UpdateField) else run.artifact.total

    answers = verdict.has(UpdateField, AskField, SkipQuestion)
    for command in sorted(verdict.accepted, key=order):
        if why := _carry_out(run, command, tracer):
            verdict.withdraw(command, why)
    if run.turned_away and not (run.plans or verdict.has(UpdateField)):
        dialogue.miss()
    run.aside = not answers and run.plans < 2
    if answers and dialogue.top:
        # Even if the customer breaks off in the same breath, the last question is not one to come back to.
        dialogue.top.phase = "fill"


def _carry_out(run: InterviewRun, command: Command, tracer: Tracer) -> str | None:
    """Why the command fails, if it does."""
    state = run.state
    match command:
        case UpdateField(field=field, value=value):
            return _answer(run, field, value, tracer)
        case AskField(field=field, value=value):
            return _ask_about(run, field, value, tracer)
        case UpdateAgenda(value=items):
            return plan_agenda(run, run.agenda, items)
        case SkipQuestion() if state.asked and run.rules_out_urgency(state.asked):
            run.dialogue.say(run.dialogue.render("utter_skip_question_answer"))
            run.dialogue.miss()
            run.next_field, run.draft = state.asked, None
            return "The question about an urgent condition cannot be skipped."
        case SkipQuestion() if state.asked:
            run.artifact.give_up(state.asked, "skipped")
        case EndInterview(reason=reason):
            reason = "customer_left" if run.dialogue.turn.reader == "button" else reason
            why = may_not_end(run, reason)
            state.ending = state.ending or (None if why else reason)
            return why
    return None


def _answer(run: InterviewRun, field: str, value: Any, tracer: Tracer) -> str | None:
    before = run.artifact.get(field) if field in run.artifact.fields else UNANSWERED
    why = update(run, field, value, tracer)
    if before is not UNANSWERED and run.artifact.get(field) != before:
        run.corrected.append(field)
    if why and why not in (UNTRACED, AMBIGUOUS) and run.paths(field):
        run.complaints.append(_complaint(field, why))
        run.turned_away.append(run.paths(field)[0])
    return why


def _ask_about(run: InterviewRun, field: str, value: Any, tracer: Tracer) -> str | None:
    if field not in run.artifact.fields or run.artifact.fields[field].composed:
        return "The customer is not asked for that field."
    run.state.doubts[field] = []
    if value is not None:
        with suppress(UnreadableError):
            note_doubt(run, field, [preview(run, field, value)], tracer)
    return None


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
        if why := in_doubt(run, field, value, tracer):
            return why
    why = artifact.update(field, value, now=dialogue.now, locale=dialogue.locale)
    if not why:
        run.state.doubts.pop(field, None)
    return why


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
