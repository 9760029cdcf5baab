"""A turn that the assistant starts: take the host's event, and deliver all that is due."""

import json
from contextlib import suppress
from itertools import takewhile
from typing import Any

from cuecard.core.codec import plain
from cuecard.core.commands import CardButton, SetSlot, StartFlow
from cuecard.core.errors import UnreadableError
from cuecard.core.predicates import predicate
from cuecard.core.session import Frame, Reminder
from cuecard.core.templates import RenderError
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.events.idle import SENT_AT, abandon, last_heard
from cuecard.dialogue.events.reminders import check_response, slot_values, take
from cuecard.dialogue.events.silence import FROM_SILENCE
from cuecard.dialogue.guards.payloads import read_payload
from cuecard.dialogue.secrets import note_sensitive_answer
from cuecard.language.sentences import is_question

REMEMBERED_IDS = 100
_SAID_FIRST = ("pattern_handed_back", "pattern_session_start")


def is_unprompted(dialogue: Dialogue) -> bool:
    context = dialogue.context
    return dialogue.turn.message is None and (context.notify is not None or context.event == "reminders")


def hear_customer(dialogue: Dialogue, *, is_pressed: bool) -> None:
    """As a message arrives. After a question was talked across, only a button shows what a yes is to."""
    session, message = dialogue.session, dialogue.turn.message
    if message is None:
        return
    if session.crossed and not is_pressed:
        commands = read_payload(dialogue.resources, message)
        if not (commands and isinstance(commands[0], CardButton)):
            session.asking = None
        # The message may as well answer a question that the event has interrupted.
        for frame in dialogue.flows[1:] if commands is None else ():
            note_sensitive_answer(dialogue, frame)
    session.crossed = False
    if session.reminders:
        session.reminders = [each for each in session.reminders if not each.cancel_on_message]


def take_event(dialogue: Dialogue) -> None:
    """A fault in it is the host's, so it goes to the record and the customer gets no apology."""
    if dialogue.context.notify is None:
        return
    session, given = dialogue.session, dict(dialogue.context.notify)
    if (id := given.pop("id", None)) is not None and str(id) in session.event_ids:
        return
    try:
        take(dialogue, given)
    except UnreadableError as error:
        dialogue.turn.errors.append(f"The event was refused. {error}")
    else:
        if id is not None:
            session.event_ids = [*session.event_ids, str(id)][-REMEMBERED_IDS:]


def deliver(dialogue: Dialogue) -> bool:
    """Put what is due on the stack: responses first, then flows, each in order. True if there was any."""
    session, now = dialogue.session, dialogue.now.timestamp()
    due = [each for each in session.reminders if each.at.timestamp() <= now]
    session.reminders = [each for each in session.reminders if each.at.timestamp() > now]
    # After an outage, several reactions to one silence are due together. The last stands for them all.
    silences = [each for each in due if each.silence is not None and dialogue.frame(each.silence)]
    due = [each for each in due if each.silence is None] + silences[-1:]
    crosses, heard = _is_answer_awaited(dialogue), last_heard(dialogue)
    if any(each.stop for each in due):
        abandon(dialogue, list(session.stack))
    below = len(session.stack) - bool(dialogue.top and dialogue.top.flow in _SAID_FIRST)
    for reminder in sorted(due, key=lambda each: not each.say):
        try:
            _push(dialogue, reminder, below)
        except UnreadableError as error:
            dialogue.turn.errors.append(f"The event '{reminder.label}' was not delivered. {error}")
        else:
            dialogue.turn.delivered.append(reminder.label)
    if moves := bool(dialogue.turn.delivered or dialogue.notices):
        session.crossed = crosses
        session.heard = heard if is_unprompted(dialogue) else None
    return moves


def _is_answer_awaited(dialogue: Dialogue) -> bool:
    """Whether a yes may be on its way to something that has been said."""
    session, oldest = dialogue.session, dialogue.now.timestamp() - dialogue.definition.limits.consent_seconds
    unanswered = takewhile(lambda said: said.speaker != "customer", reversed(session.history))
    recent = [said.text for said in unanswered if said.at.timestamp() >= oldest]
    is_open = session.agreed or session.buttons or any(map(is_question, recent))
    return bool((session.stack and session.history) or dialogue.notices or (recent and is_open))


def _push(dialogue: Dialogue, reminder: Reminder, at: int) -> None:
    if reminder.say:
        check_response(dialogue, reminder.say, reminder.values)
        dialogue.push("pattern_notify", at=at, response=reminder.say, given=reminder.values)
    elif reminder.start:
        _start(dialogue, reminder, reminder.start, reminder.values, at)
    elif reminder.intent:
        payload = f"/{reminder.intent}{json.dumps(plain(reminder.values))}"
        commands = read_payload(dialogue.resources, payload) or []
        if not (flow := next((c.flow for c in commands if isinstance(c, StartFlow)), None)):
            raise UnreadableError(f"No flow has '{reminder.intent}' as its `nlu_trigger`.")
        slots = dialogue.definition.slots
        values = {c.slot: c.value for c in commands if isinstance(c, SetSlot) and c.slot in slots}
        _start(dialogue, reminder, flow, values, at)


def _start(dialogue: Dialogue, reminder: Reminder, flow: str, values: dict[str, Any], at: int) -> None:
    definition, typed = dialogue.definition, slot_values(dialogue, flow, values)
    is_guarded = _check_guard(dialogue, flow, typed)
    if len(dialogue.flows) >= definition.limits.stack_depth:
        raise UnreadableError(f"{len(dialogue.flows)} flows are open already.")
    frame = dialogue.push(flow, at=at)
    frame.context[SENT_AT] = dialogue.now.timestamp()
    frame.context |= {"guarded": True} if is_guarded else {}
    frame.context |= {} if reminder.silence is None else {FROM_SILENCE: True}
    # The values end with the run, as its answers do, unless the slot holds something of the session's.
    lasting = [name for name in dialogue.session.slots if not dialogue.is_answer(name)]
    frame.inherited = [name for name in typed if name not in (*lasting, *definition.collects(flow))]
    for name, value in typed.items():
        dialogue.set_slot(name, value, frame)


def _check_guard(dialogue: Dialogue, flow: str, values: dict[str, Any]) -> bool:
    """Whether the guard is to be checked again as the run begins, which is before it has its values."""
    guard = dialogue.definition.flows[flow].guard
    # `if: false` only keeps customers from starting a flow. Any other guard is the business's rule.
    if isinstance(guard, bool):
        return False
    again = not any(path[0] == "slots" and values.keys() & path[1:2] for path in predicate(guard).paths)
    with suppress(RenderError):
        if dialogue.may_start(flow) if again else dialogue.guard_holds(flow, slots=values):
            return again
    raise UnreadableError(f"The `if` of the flow '{flow}' does not hold.")


def action_notify(dialogue: Dialogue, frame: Frame) -> None:
    dialogue.say(dialogue.render(frame.context["response"], None, **frame.context["given"]))
