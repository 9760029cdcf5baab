"""What happens to a session as a turn opens and closes."""

import json
from datetime import datetime, timedelta

from cuecard.core.buttons import marks_in
from cuecard.core.codec import encode, plain
from cuecard.core.errors import UnreadableError, suggest
from cuecard.core.masking import mask
from cuecard.core.record import Reply
from cuecard.core.session import Fetched, Frame, Said
from cuecard.core.validators import ValidatorTimeoutError
from cuecard.dialogue.acknowledging import acknowledge_values
from cuecard.dialogue.cards import review as cards
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.events import delivery
from cuecard.dialogue.events.idle import expire_idle
from cuecard.dialogue.events.silence import watch_silence
from cuecard.dialogue.flows import checklist
from cuecard.dialogue.flows.forgotten import ask_again, note_outlasting
from cuecard.dialogue.flows.outcomes import expire
from cuecard.dialogue.flows.redeploy import note_terms, reconcile
from cuecard.dialogue.following import follow_language
from cuecard.dialogue.guards.questions import (
    keep_buttons_apart,
    mark_buttons,
    note_question,
    take_mark,
    tell_if_not_done,
)
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.dialogue.manners import acknowledge_queued_flows
from cuecard.dialogue.resources import ROUTED
from cuecard.dialogue.situation import positions
from cuecard.dialogue.unanswered import put_answers_first

MAX_KEPT_CALLS = 8
MAX_KEPT_BYTES = 64_000
"""A read with a larger result is not carried to the next turn: it runs again if it is needed."""


def open_turn(dialogue: Dialogue) -> bool:
    """Bring the session up to date, and say whether there is a message to read."""
    session = dialogue.session
    session.turns += 1
    dialogue.turn.number, dialogue.turn.at = session.turns, dialogue.now.isoformat()
    for frame in session.stack:
        if frame.interview:
            frame.interview.run = frame.run
    keep_buttons_apart(dialogue)
    is_pressed = bool(marks_in(dialogue.turn.message or ""))
    is_current = take_mark(dialogue)
    message = dialogue.turn.message
    reconcile(dialogue)
    delivery.hear_customer(dialogue, is_pressed=is_pressed)
    _let_time_pass(dialogue)
    _guard_secrets(dialogue)
    if message is not None and ROUTED in dialogue.definition.slots and not dialogue.slot(ROUTED):
        dialogue.set_slot(ROUTED, True)
    _human(dialogue)
    has_expired = not session.paused and any([expire_idle(dialogue), ask_again(dialogue)])
    _take_context(dialogue)
    delivery.take_event(dialogue)
    if message is not None or dialogue.context.human_reply is not None:
        session.heard = None
    if session.paused:
        return False
    if message and is_current and len(message) <= dialogue.definition.limits.message_characters:
        follow_language(dialogue, message)
    if session.turns == 1 or dialogue.starts_session:
        _start_session(dialogue)
    if message is None:
        _without_message(dialogue, has_expired=has_expired)
    if message is None or (has_expired and is_pressed and not dialogue.frame(session.asking)):
        return False
    note_question(dialogue)
    if not is_current:
        # Whatever question waits is put again.
        dialogue.say(dialogue.render("utter_button_out_of_date"))
        return False
    if not _fit_to_read(dialogue, message):
        return False
    if state := dialogue.interviewing:
        run = InterviewRun.of(dialogue, state)
        run.spend()
        if (asked := run.artifact.fields.get(state.asked or "")) and asked.sensitive:
            dialogue.turn.secrets.append(message)
    return True


def expire_old_fields(dialogue: Dialogue) -> None:
    """Run as a turn opens, and again when it is resumed, which may be days later."""
    oldest = dialogue.now - timedelta(seconds=dialogue.definition.limits.field_seconds)
    for call in dialogue.session.fetched:
        if call.at < oldest and not (call.lasting or (call.write and dialogue.frame(call.run))):
            call.expired = True
            dialogue.fresh.discard((call.name, call.run))


def _let_time_pass(dialogue: Dialogue) -> None:
    session, limits = dialogue.session, dialogue.definition.limits
    expire_old_fields(dialogue)
    silence = (dialogue.now - session.history[-1].at).total_seconds() if session.history else 0
    if silence > limits.field_seconds:
        session.outdated = len(session.last_replies)
    if silence > limits.consent_seconds:
        session.asking = None


def _guard_secrets(dialogue: Dialogue) -> None:
    stack = dialogue.session.stack
    for slot in dialogue.resources.sensitive:
        dialogue.guard_secret(slot, dialogue.slot(slot), *(frame.held.get(slot) for frame in stack))
    if dialogue.waiting and dialogue.turn.message:
        # Whatever answers a sensitive question is sensitive, even if it turns out not to be valid.
        dialogue.guard_secret(dialogue.waiting.collect, dialogue.turn.message)


def _take_context(dialogue: Dialogue) -> None:
    for slot, value in dialogue.context.slots.items():
        if slot not in dialogue.definition.slots:
            fix = suggest(slot, dialogue.definition.slots)
            raise UnreadableError(f"The context sets '{slot}', which is not a slot. {fix}".strip())
        dialogue.set_slot(slot, dialogue.typed(slot, value))
        dialogue.share(slot)
    if dialogue.context.review:
        cards.set_mode(dialogue, dialogue.context.review)


def _start_session(dialogue: Dialogue) -> None:
    if opening := dialogue.definition.opening:
        dialogue.push(opening)
    greets = dialogue.turn.message is None and not (opening or delivery.is_unprompted(dialogue))
    dialogue.push("pattern_session_start", speaks_first=greets)


def _without_message(dialogue: Dialogue, *, has_expired: bool) -> None:
    """Only what is due, or a countdown or a time budget that has run out, moves anything."""
    handed_back = dialogue.context.event == "hand_back"
    delivered = (handed_back or delivery.is_unprompted(dialogue)) and delivery.deliver(dialogue)
    if delivered or has_expired or handed_back or dialogue.session.turns == 1:
        return
    state = dialogue.interviewing
    late = state is not None and InterviewRun.of(dialogue, state).out_of_budget
    moves = dialogue.context.event == "tick" and (cards.tick(dialogue) or late)
    dialogue.listening, dialogue.asking = not moves, dialogue.session.asking


def _human(dialogue: Dialogue) -> None:
    session, context = dialogue.session, dialogue.context
    if context.event == "take_over" or context.human_reply is not None:
        session.paused = True
    if context.human_reply is not None:
        dialogue.say(Reply(text=context.human_reply, source="human"))
    if context.event == "hand_back" and session.paused:
        session.paused = False
        # The person may have changed anything that was read before.
        expire(dialogue)
        dialogue.push("pattern_handed_back")


def _fit_to_read(dialogue: Dialogue, message: str) -> bool:
    limit = dialogue.definition.limits.message_characters
    if len(message) > limit:
        dialogue.turn.message = message[:limit] + "…"
    elif any(not letter.isspace() and letter.isprintable() for letter in message):
        return True
    dialogue.miss()
    kind = "too_long" if len(message) > limit else "empty"
    first = len(dialogue.session.stack) - (dialogue.session.turns == 1 or dialogue.starts_session)
    dialogue.push(
        "pattern_internal_error",
        at=first,
        error_type=f"rasa_internal_error_user_input_{kind}",
        info={"max_characters": limit},
    )
    return False


def close_turn(dialogue: Dialogue) -> None:
    """Remember what was said, forget what is no longer needed, and fill in the record."""
    session, turn = dialogue.session, dialogue.turn
    acknowledge_values(dialogue)
    acknowledge_queued_flows(dialogue)
    put_answers_first(dialogue)
    tell_if_not_done(dialogue)
    mark_buttons(dialogue)
    note_terms(dialogue)
    said = [] if turn.message is None else [Said(speaker="customer", text=turn.message, at=dialogue.now)]
    for reply in turn.replies:
        speaker = "human" if reply.source == "human" else "assistant"
        said.append(Said(speaker=speaker, text=reply.text, at=dialogue.now))
    _close_frames(dialogue)
    if turn.secrets:
        said = [entry.model_copy(update={"text": mask(entry.text, turn.secrets)}) for entry in said]
    for frame in session.stack:
        if frame.interview:
            frame.interview.transcript += said
    session.history = [*session.history, *said][-dialogue.definition.limits.history_messages :]
    if turn.replies or session.paused:
        session.spoke, session.agreed = turn.number, dialogue.agreed
        session.last_replies, session.asking, session.outdated = (
            turn.replies,
            dialogue.asking,
            dialogue.outdated,
        )
    if turn.message is not None:
        session.misses, session.guidelines = session.misses if dialogue.got_nowhere else 0, turn.guidelines
    once = [name for name in turn.guidelines if dialogue.definition.guidelines[name].once]
    # A guideline whose tool still lacks an argument has not been carried out.
    if not (dialogue.std["missing_params"] or dialogue.std["invalid_params"] or turn.errors):
        session.spent = list(dict.fromkeys([*session.spent, *once]))
    _prune(dialogue)
    note_outlasting(dialogue)
    watch_silence(dialogue)
    turn.next_reminder = session.reminders[0].at.isoformat() if session.reminders else None
    turn.flow = dialogue.active.flow if dialogue.active else None
    turn.stack, turn.slots, turn.paused = positions(dialogue), plain(dialogue.filled), session.paused


def _close_frames(dialogue: Dialogue) -> None:
    # An answer belongs to this message. One that a hand-over has cut off is the person's to give.
    dialogue.session.stack = [frame for frame in dialogue.session.stack if not _is_unsaid_answer(frame)]
    for frame in dialogue.session.stack:
        # A yes is for now: one that was not acted on in its turn must be given again.
        if frame.consent and frame.consent.place == frame.place:
            frame.consent.given = None
        if frame.review and frame.review.decision == "accept":
            frame.review.decision = None
        if frame.interview:
            try:
                run = InterviewRun.of(dialogue, frame.interview)
                run.save()
                progress = run.progress()
            except ValidatorTimeoutError:
                # Its answers stay as they were last saved.
                continue
            if not (dialogue.turn.interview and dialogue.turn.interview.over):
                dialogue.turn.interview = progress
    if dialogue.active and dialogue.active.review:
        dialogue.turn.cards.append(dialogue.active.review.card)
    if dialogue.active:
        checklist.update(dialogue, dialogue.active)


def _is_unsaid_answer(frame: Frame) -> bool:
    return frame.flow == "pattern_search" and frame.status == "queued"


def _prune(dialogue: Dialogue) -> None:
    session = dialogue.session
    latest = {call.name: call for call in session.fetched}
    recent = [call for call in session.fetched if not call.expired and call.viewer is None][-MAX_KEPT_CALLS:]

    def needed(call: Fetched) -> bool:
        # A sensitive slot's value ends with its flow, and so must any call that was given it.
        if (
            not dialogue.frame(call.run)
            and dialogue.turn.secrets
            and mask(call.args, dialogue.turn.secrets) != plain(call.args)
        ):
            return False
        # The latest read of each name stays when it expires, because its arguments can run it again.
        renewable = (call is latest[call.name] and not call.write) or call.viewer is not None
        return (
            bool(dialogue.frame(call.run) or call.slots) or renewable or any(call is kept for kept in recent)
        )

    session.fetched = list(filter(needed, session.fetched))
    began = datetime.fromisoformat(dialogue.turn.at)
    for call in session.fetched:
        large = (
            call.at >= began
            and not (call.write or call.lasting)
            and len(json.dumps(encode(call.data))) > MAX_KEPT_BYTES
        )
        if large:
            call.data, call.expired = None, True
