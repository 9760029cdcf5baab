"""Setting and cancelling a session's reminders. An event from the host is one that is due at once."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from pydantic import TypeAdapter, ValidationError

from cuecard.core.errors import UnreadableError, suggest
from cuecard.core.session import Frame, Reminder
from cuecard.core.templates import RenderError, lookup, template
from cuecard.definition.flows import CancelReminder, Fixed, Remind, is_pattern
from cuecard.definition.reminders import LONGEST_WAIT
from cuecard.dialogue.dialogue import Dialogue

MOST_REMINDERS = 100
_OWN_NAMES = ("slots", "context", "std", "labels")
_GIVEN = ("say", "start", "values", "at", "name", "cancel_on_message", "intent")


def schedule(dialogue: Dialogue, reminder: Reminder) -> None:
    """It takes the place of a reminder with the same name."""
    kept = _others(dialogue, reminder)
    for name, value in reminder.values.items():
        dialogue.guard_secret(name, value)
    dialogue.session.reminders = sorted([*kept, reminder], key=lambda each: each.at)


def _others(dialogue: Dialogue, reminder: Reminder) -> list[Reminder]:
    kept = [other for other in dialogue.session.reminders if not other.name or other.name != reminder.name]
    if len(kept) >= MOST_REMINDERS and reminder.silence is None:
        raise UnreadableError(f"A session holds at most {MOST_REMINDERS} reminders and waiting events.")
    return kept


def cancel(dialogue: Dialogue, which: str | Mapping[str, Any]) -> None:
    """Drop the reminder with this name, or all that have these fields."""
    wanted = {"name": which} if isinstance(which, str) else which

    def matches(reminder: Reminder) -> bool:
        return reminder.silence is None and all(getattr(reminder, k, None) == v for k, v in wanted.items())

    dialogue.session.reminders = [each for each in dialogue.session.reminders if not matches(each)]


def run_step(dialogue: Dialogue, frame: Frame, step: Remind | CancelReminder) -> None:
    scope = replace(dialogue.scope(frame), approved=dialogue.mode == "strict")

    def named(source: str) -> str:
        return template(source).render(scope, dialogue.voice.style)

    def read(source: str | Fixed) -> Any:
        return source.value if isinstance(source, Fixed) else lookup(scope, source.split("."))

    if isinstance(step, CancelReminder):
        return cancel(dialogue, named(step.cancel_reminder))
    base = _moment(dialogue, dialogue.now if step.at is None else read(step.at))
    reminder = Reminder(
        name=named(step.remind),
        at=base + timedelta(seconds=step.seconds),
        say=step.say,
        start=step.start,
        values={name: read(source) for name, source in step.values.items()},
        cancel_on_message=step.cancel_on_message,
    )
    return schedule(dialogue, reminder)


def _moment(dialogue: Dialogue, value: Any) -> datetime:
    """In UTC, where sums hold across a change of the clocks. A time with no zone is the business's."""
    try:
        moment = _from_iso(value) if isinstance(value, str) else value
    except ValueError:
        moment = None
    if isinstance(moment, date):
        exact = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
        moment = exact.replace(tzinfo=exact.tzinfo or dialogue.definition.zone) - dialogue.now.astimezone(UTC)
    if not isinstance(moment, timedelta):
        raise UnreadableError(f"A reminder's `at` is a date and time, not {value!r}.")
    if abs(moment.total_seconds()) > LONGEST_WAIT:
        raise UnreadableError("A reminder is due within ten years of now.")
    return dialogue.now.astimezone(UTC) + moment


def _from_iso(text: str) -> datetime | timedelta:
    """A stored turn holds a delay as an ISO duration, such as PT1M."""
    is_delay = text.removeprefix("-").startswith("P")
    return TypeAdapter(timedelta).validate_python(text) if is_delay else datetime.fromisoformat(text)


def take(dialogue: Dialogue, given: Mapping[str, Any]) -> None:
    """Set or cancel a reminder for the host or a tool."""
    if reminder := check_event(dialogue, given):
        schedule(dialogue, reminder)
    else:
        cancel(dialogue, given["cancel"])


def take_from_tool(dialogue: Dialogue, reminders: list[dict[str, Any]]) -> None:
    """The tool's work is done, so a mistake in its reminder does not fail the flow."""
    for given in reminders:
        try:
            take(dialogue, given)
        except UnreadableError as error:
            dialogue.turn.errors.append(f"A tool's reminder was refused. {error}")


def check_event(dialogue: Dialogue, given: Mapping[str, Any]) -> Reminder | None:
    """The reminder that is asked for, or None for a cancellation. An unfit one raises `UnreadableError`."""
    if "cancel" not in given:
        return _reminder_of(dialogue, given)
    if len(given) > 1 or not isinstance(given["cancel"], str | Mapping):
        raise UnreadableError('A cancellation is {"cancel": NAME}, with no other key.')
    return None


def _reminder_of(dialogue: Dialogue, given: Mapping[str, Any]) -> Reminder:
    for key in given.keys() - set(_GIVEN):
        raise UnreadableError(f"An event has no '{key}'. {suggest(key, _GIVEN)}".strip())
    fields = {key: value for key, value in given.items() if value is not None}
    try:
        reminder = Reminder(**fields | {"at": _moment(dialogue, fields.get("at", dialogue.now))})
    except ValidationError as error:
        first = error.errors()[0]
        raise UnreadableError(f"An event's `{first['loc'][0]}`: {first['msg']}.") from None
    if sum(map(bool, (reminder.say, reminder.start, reminder.intent))) != 1:
        raise UnreadableError("An event has either `say`, a response's name, or `start`, a flow's.")
    _others(dialogue, reminder)
    if reminder.say:
        check_response(dialogue, reminder.say, reminder.values)
    elif reminder.start:
        slot_values(dialogue, reminder.start, reminder.values)
    return reminder


def check_response(dialogue: Dialogue, name: str, values: dict[str, Any]) -> None:
    responses = dialogue.definition.responses
    if name not in responses:
        raise UnreadableError(f"There is no response '{name}'. {suggest(name, responses)}".strip())
    for own in values.keys() & set(_OWN_NAMES):
        raise UnreadableError(f"'{own}' has a meaning in every template. Give the value another name.")
    try:
        dialogue.render(name, None, **values)
    except RenderError as error:
        raise UnreadableError(f"The response '{name}' cannot be filled: {error}") from None


def slot_values(dialogue: Dialogue, flow: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """The values that a flow is started with, each in its slot's type."""
    definition, typed = dialogue.definition, {}
    if flow not in definition.flows or (is_pattern(flow) and flow != "pattern_human_handoff"):
        own = [name for name in definition.flows if not is_pattern(name)]
        raise UnreadableError(f"There is no flow '{flow}'. {suggest(flow, own)}".strip())
    steps = definition.collects(flow)
    for name, value in values.items():
        if name not in definition.slots:
            raise UnreadableError(f"There is no slot '{name}'. {suggest(name, definition.slots)}".strip())
        if name in steps and steps[name].confirms:
            raise UnreadableError(f"'{name}' is a confirmation, which only the customer can give.")
        try:
            typed[name] = None if value is None else dialogue.typed(name, value)
        except UnreadableError as error:
            why = "" if name in dialogue.resources.sensitive else f" {error}"
            raise UnreadableError(f"The value does not fit the slot '{name}'.{why}") from None
    return typed
