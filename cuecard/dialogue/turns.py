"""What happens to a session as a turn opens and closes."""

import json
from datetime import timedelta

from cuecard.core.codec import encode, plain
from cuecard.core.errors import UnreadableError, suggest
from cuecard.core.masking import mask
from cuecard.core.record import Reply
from cuecard.core.session import Fetched, Said
from cuecard.dialogue import cards, checklist
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.interview.sitting import Sitting
from cuecard.dialogue.outcomes import expire
from cuecard.dialogue.playbook import ROUTED
from cuecard.dialogue.redeploy import reconcile
from cuecard.dialogue.situation import positions

MAX_KEPT_CALLS = 8
MAX_KEPT_BYTES = 64_000
"""A read with a larger result is not carried to the next turn: it runs again if it is needed."""


def open_turn(d: Dialogue) -> bool:
    """Bring the session up to date, and say whether there is a message to read."""
    session, context, message = d.session, d.context, d.turn.message
    session.turns += 1
    d.turn.number, d.turn.at = session.turns, d.now.isoformat()
    reconcile(d)
    oldest = d.now - timedelta(seconds=d.definition.limits.field_seconds)
    for call in session.fetched:
        call.expired |= call.at < oldest and not (call.lasting or (call.write and d.frame(call.run)))
    if session.history and session.history[-1].at < oldest:
        session.outdated = len(session.last_replies)
    if (
        session.history
        and (d.now - session.history[-1].at).total_seconds() > d.definition.limits.consent_seconds
    ):
        session.asking = None
    for slot in d.playbook.sensitive:
        d.guard_secret(slot, d.slot(slot), *(frame.held.get(slot) for frame in session.stack))
    if d.waiting and message:
        # Whatever answers a sensitive question is sensitive, even if it turns out not to be valid.
        d.guard_secret(d.waiting.collect, message)
    if message is not None and ROUTED in d.definition.slots and not d.slot(ROUTED):
        d.set_slot(ROUTED, True)
    _human(d)
    for slot, value in context.slots.items():
        if slot not in d.definition.slots:
            fix = suggest(slot, d.definition.slots)
            raise UnreadableError(f"The context sets '{slot}', which is not a slot. {fix}".strip())
        d.set_slot(slot, d.typed(slot, value))
    if context.review:
        cards.set_mode(d, context.review)
    if session.paused:
        return False
    if session.turns == 1:
        opening = d.definition.opening
        if opening:
            d.push(opening)
        d.push("pattern_session_start", speaks_first=message is None and not opening)
    elif message is None and context.event != "hand_back":
        # With no message, only a countdown or a time budget that has run out moves anything.
        late = d.interviewing is not None and Sitting.of(d, d.interviewing).out_of_budget
        d.listening, d.asking = not (context.event == "tick" and (cards.tick(d) or late)), session.asking
    if message is None or not _fit_to_read(d, message):
        return False
    if d.interviewing:
        sitting = Sitting.of(d, d.interviewing)
        sitting.spend()
        if (
            sitting.state.asked in sitting.artifact.fields
            and sitting.artifact.fields[sitting.state.asked or ""].sensitive
        ):
            d.turn.secrets.append(message)
    return True


def _human(d: Dialogue) -> None:
    session, context = d.session, d.context
    if context.event == "take_over" or context.human_reply is not None:
        session.paused = True
    if context.human_reply is not None:
        d.say(Reply(text=context.human_reply, source="human"))
    if context.event == "hand_back" and session.paused:
        session.paused = False
        # The person may have changed anything that was read before.
        expire(d)
        d.push("pattern_handed_back")


def _fit_to_read(d: Dialogue, message: str) -> bool:
    limit = d.definition.limits.message_characters
    if len(message) > limit:
        d.turn.message = message[:limit] + "…"
    elif any(not letter.isspace() and letter.isprintable() for letter in message):
        return True
    d.miss()
    kind = "too_long" if len(message) > limit else "empty"
    first = len(d.session.stack) - (d.session.turns == 1)
    d.push(
        "pattern_internal_error",
        at=first,
        error_type=f"rasa_internal_error_user_input_{kind}",
        info={"max_characters": limit},
    )
    return False


def close_turn(d: Dialogue) -> None:
    """Remember what was said, forget what is no longer needed, and fill in the record."""
    session, turn = d.session, d.turn
    said = [] if turn.message is None else [Said(speaker="customer", text=turn.message, at=d.now)]
    for reply in turn.replies:
        speaker = "human" if reply.source == "human" else "assistant"
        said.append(Said(speaker=speaker, text=reply.text, at=d.now))
    _close_frames(d)
    for entry in said:
        entry.text = mask(entry.text, turn.secrets)
    for frame in session.stack:
        if frame.interview:
            frame.interview.transcript += said
    session.history = [*session.history, *said][-d.definition.limits.history_messages :]
    if turn.replies or session.paused:
        session.last_replies, session.asking, session.outdated = turn.replies, d.asking, d.outdated
    if turn.message is not None:
        session.misses, session.guidelines = session.misses if d.missed else 0, turn.guidelines
    once = [name for name in turn.guidelines if d.definition.guidelines[name].once]
    # A guideline whose tool still lacks an argument has not been carried out.
    if not (d.std["missing_params"] or d.std["invalid_params"] or turn.errors):
        session.spent = list(dict.fromkeys([*session.spent, *once]))
    _prune(d)
    turn.flow = d.active.flow if d.active else None
    turn.stack, turn.slots, turn.paused = positions(d), plain(d.filled), session.paused


def _close_frames(d: Dialogue) -> None:
    for frame in d.session.stack:
        # A yes is for now: one that was not acted on in its turn must be given again.
        if frame.consent and frame.consent.place == frame.place:
            frame.consent.given = None
        if frame.review and frame.review.decision == "accept":
            frame.review.decision = None
        if frame.interview:
            sitting = Sitting.of(d, frame.interview)
            sitting.save()
            progress = sitting.progress()
            if not (d.turn.interview and d.turn.interview.over):
                d.turn.interview = progress
    if d.active and d.active.review:
        d.turn.cards.append(d.active.review.card)
    if d.active:
        checklist.update(d, d.active)


def _prune(d: Dialogue) -> None:
    session = d.session
    latest = {call.name: call for call in session.fetched}
    recent = [call for call in session.fetched if not call.expired][-MAX_KEPT_CALLS:]

    def needed(call: Fetched) -> bool:
        # A sensitive slot's value ends with its flow, and so must any call that was given it.
        if not d.frame(call.run) and d.turn.secrets and mask(call.args, d.turn.secrets) != plain(call.args):
            return False
        # The latest read of each name stays when it expires, because its arguments can run it again.
        renewable = call is latest[call.name] and not call.write
        return bool(d.frame(call.run) or call.slots) or renewable or any(call is kept for kept in recent)

    session.fetched = list(filter(needed, session.fetched))
    for call in session.fetched:
        large = (
            call.at == d.now
            and not (call.write or call.lasting)
            and len(json.dumps(encode(call.data))) > MAX_KEPT_BYTES
        )
        if large:
            call.data, call.expired = None, True
