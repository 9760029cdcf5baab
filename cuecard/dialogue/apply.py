"""Turn the commands that stand into frames on the stack."""

from collections.abc import Callable
from typing import Any

from cuecard.core import commands as c
from cuecard.core.errors import UnreadableError
from cuecard.core.observation import MASK
from cuecard.core.session import Frame
from cuecard.definition.flows import is_pattern
from cuecard.dialogue import cards
from cuecard.dialogue.collect import may_skip
from cuecard.dialogue.dialogue import CARD, Dialogue
from cuecard.dialogue.frames import collected_at, end
from cuecard.dialogue.interview.sitting import Sitting
from cuecard.dialogue.interview.updates import take
from cuecard.dialogue.recall import use_last_choices
from cuecard.dialogue.records import FieldError
from cuecard.dialogue.verdict import UNCLEAR, Verdict
from cuecard.language.reader import Reader
from cuecard.language.values import OutOfRangeError

Pattern = tuple[str, dict[str, Any]]

_TYPE_REJECTIONS = {
    "bool": "utter_boolean_slot_rejection",
    "float": "utter_float_slot_rejection",
    "int": "utter_int_slot_rejection",
    "categorical": "utter_categorical_slot_rejection",
}
_PATTERNS: dict[type[c.Command], str] = {
    c.RepeatLastBotMessages: "pattern_repeat_bot_messages",
    c.HumanHandoff: "pattern_human_handoff",
    c.Restart: "pattern_restart",
}


def apply(d: Dialogue, verdict: Verdict, reader: Reader) -> None:
    """Repairs run first, in a fixed order; then the flows that were named; then whatever was open."""
    message = d.turn.message or ""
    taken = cards.decide(d, verdict, lambda: reader.declines(message)) or _interview(d, verdict)
    d.turn.commands += map(str, verdict.accepted)
    d.turn.refused += verdict.refused
    patterns = [*_cancellation(d, verdict), *_skip(d, verdict), *_values(d, verdict)]
    if not (taken and verdict.accepted == [c.ChitChat()]):
        patterns += _asides(d, verdict, lambda: reader.small_talk(message))
    for slot, value, why in verdict.invalid:
        _reject(d, slot, value, why)
    if not (taken or patterns or verdict.accepted or verdict.invalid):
        d.miss()
        if verdict.reason or not d.session.stack:
            d.turn.commands.append(str(c.CannotHandle()))
            patterns.append(("pattern_cannot_handle", {"reason": verdict.reason or UNCLEAR}))
    _leave_unanswered_patterns(d, verdict)
    _start(d, verdict, first=taken and _settles(d))
    for command in verdict.accepted:
        if isinstance(command, c.UseLastChoices):
            use_last_choices(d, next(frame for frame in d.flows if frame.flow == command.flow))
        elif isinstance(command, c.ReviewMode):
            cards.set_mode(d, command.mode)
            d.say(d.render("utter_review_mode", None, auto=command.mode == "auto"))
    for pattern, context in reversed(patterns):
        d.push(pattern).context.update(context)


def _interview(d: Dialogue, verdict: Verdict) -> bool:
    """Let the interview that has the floor take its part of the message. True if it has an answer to give."""
    if not (d.top and d.interviewing):
        return False
    sitting = Sitting.of(d, d.interviewing)
    answers = verdict.has(c.UpdateField, c.SkipQuestion, c.EndInterview) or sitting.plans > 0
    asked = sitting.state.asked
    if not (answers or verdict.accepted) and asked:
        sitting.artifact.fail(asked, "The answer was not understood.")
        answers = asked in sitting.artifact.set_aside
    take(sitting, verdict)
    # A draft written while the customer broke off would be stale by the time they came back.
    if verdict.starts or verdict.calls or verdict.resumed:
        sitting.plans, sitting.complaints = 0, []
    elif answers:
        d.top.phase = "fill"
    return answers or not sitting.state.question


def _settles(d: Dialogue) -> bool:
    """Whether the message has closed the top frame's card or interview."""
    if d.interviewing:
        return bool(d.interviewing.ending) or Sitting.of(d, d.interviewing).out_of_budget
    return bool(d.top and d.top.review and d.top.review.decision == "accept")


def _cancellation(d: Dialogue, verdict: Verdict) -> list[Pattern]:
    if verdict.has(c.CancelFlow) and d.top and d.top.flow == "pattern_tool_call":
        d.say(d.render("utter_call_declined"))
        return []
    if verdict.has(c.CancelFlow) and d.active:
        context = {"canceled_name": d.title(d.active.flow), "canceled_frames": [d.active.run]}
        return [("pattern_cancel_flow", context)]
    return [("pattern_already_done", {})] if verdict.already_done else []


def _skip(d: Dialogue, verdict: Verdict) -> list[Pattern]:
    step, frame = d.waiting, d.top
    if not (step and frame and verdict.has(c.SkipQuestion)) or verdict.has(c.CancelFlow) or step is CARD:
        return []
    if step.collect in verdict.changes.get(frame.run, ()):
        return []
    if skipped := may_skip(d, step):
        frame.skipped.append(step.collect)
        d.reset_slot(step.collect)
    else:
        d.miss()
    return [("pattern_skip_question", {"skipped": skipped, "slot": step.collect})]


def _values(d: Dialogue, verdict: Verdict) -> list[Pattern]:
    top, step = d.top, d.waiting
    patterns: list[Pattern] = []
    if verdict.consent is not None and top and step and step is not CARD and top.consent:
        top.consent.given = verdict.consent
        d.set_slot(step.collect, verdict.consent)
    for run, values in verdict.changes.items():
        frame = d.frame(run)
        assert frame
        corrected = {}
        for slot, value in values.items():
            given_before = d.slot(slot, frame) not in (None, d.playbook.initial.get(slot))
            answering = frame is top and step is not None and step.collect == slot
            if not answering and (
                collected_at(d, frame, {slot}) or (given_before and frame.status != "queued")
            ):
                corrected[slot] = value
            else:
                d.set_slot(slot, value, frame)
        if corrected:
            patterns.append(("pattern_correction", _correction(d, frame, corrected)))
    if verdict.doubt and top and verdict.doubt[0] not in verdict.changes.get(top.run, ()):
        slot, value = verdict.doubt
        d.miss()
        patterns.append(("pattern_verify_value", {"run": top.run, "slot": slot, "value": value}))
    return patterns


def _correction(d: Dialogue, frame: Frame, values: dict[str, Any]) -> dict[str, Any]:
    steps = d.definition.collects(frame.flow)
    told = {s: v for s, v in values.items() if v is not None and not (s in steps and steps[s].always_asks)}
    shown = {
        slot: MASK if slot in d.playbook.sensitive else d.shown(slot, value, frame)
        for slot, value in told.items()
    }
    flow, step = (collected_at(d, frame, set(values)) or frame.place or [(frame.flow, "")])[-1]
    return {
        "run": frame.run,
        "reset_flow_id": flow,
        "reset_step_id": step,
        "corrected_slots": values,
        "new_slot_values": list(shown.values()),
        "changes": [{"label": d.label(slot), "value": value} for slot, value in shown.items()],
        "is_reset_only": not told,
    }


def _asides(d: Dialogue, verdict: Verdict, small_talk: Callable[[], str | None]) -> list[Pattern]:
    patterns: list[Pattern] = []
    answers = [command.response for command in verdict.accepted if isinstance(command, c.Reply)]
    if verdict.calls:
        # The reply is composed once the tools have answered, reads first.
        ordered = sorted(verdict.calls, key=lambda proposal: proposal.needs_consent)
        patterns += [("pattern_tool_call", proposal.context(d)) for proposal in ordered]
    elif answers or verdict.has(c.SearchAndReply):
        patterns += [("pattern_search", {"response": name}) for name in answers or [""]]
    # Small talk beside a request is politeness, and needs no answer of its own.
    if verdict.accepted == [c.ChitChat()] and not verdict.invalid:
        kind = None if d.turn.guidelines and d.turn.reader == "model" else small_talk()
        patterns.append(("pattern_chitchat", {"kind": kind, "busy": bool(d.active or d.waiting)}))
        if d.waiting:
            d.miss()
    for command in verdict.accepted:
        if isinstance(command, c.SessionStart):
            # As a first message, it asks for what has just been done.
            if not any(event.name == "pattern_session_start" for event in d.turn.events):
                patterns.append(("pattern_session_start", {"speaks_first": True}))
            elif not (d.turn.replies or verdict.starts):
                d.say(d.render("utter_greet"))
        elif isinstance(command, c.Clarify):
            d.miss()
            if not d.stuck:
                options = list(command.options)
                names = [d.title(option) for option in options]
                patterns.append(("pattern_clarification", {"options": options, "names": names}))
        elif type(command) in _PATTERNS:
            patterns.append((_PATTERNS[type(command)], {}))
    return patterns


def _reject(d: Dialogue, name: str, value: Any, why: UnreadableError | str) -> None:
    slot = d.definition.slots[name]
    about = slot.item if slot.type == "list" and not isinstance(why, OutOfRangeError) else slot
    values = {"value": value, "label": d.label(name), "slot": dict(about), "readings": ()}
    if isinstance(why, str):
        # A rule may name a built-in rejection, which describes the slot.
        response, values = why, values if why in _TYPE_REJECTIONS.values() else {name: value}
    elif isinstance(why, OutOfRangeError):
        response = "utter_list_slot_rejection" if slot.type == "list" else "utter_range_slot_rejection"
    elif isinstance(why, FieldError):
        response, values["label"] = "utter_slot_rejection", why.field.replace("_", " ") or values["label"]
    elif why.why == "ambiguous" and why.readings:
        response, values["readings"] = "utter_ambiguous_slot_rejection", why.readings
    else:
        response = _TYPE_REJECTIONS.get(about.type, "utter_slot_rejection")
    d.say(d.render(response, None, **values))
    d.rejected.add(name)
    d.miss()


def _leave_unanswered_patterns(d: Dialogue, verdict: Verdict) -> None:
    """A repair's own question lapses when the customer gets on with something else."""
    frames = [d.frame(run) for run in verdict.changes]
    moved_on = any(frame and not is_pattern(frame.flow) for frame in frames)
    moved_on |= any(proposal.needs_consent for proposal in verdict.calls)
    if moved_on or verdict.starts or verdict.resumed or verdict.doubt or verdict.has(c.CancelFlow):
        answered = [*verdict.changes, *([d.top.run] if d.top and verdict.consent is not None else [])]
        for frame in list(d.session.stack):
            if is_pattern(frame.flow) and frame.phase == "asked" and frame.run not in answered:
                end(d, frame, "cancelled")


def _start(d: Dialogue, verdict: Verdict, *, first: bool) -> None:
    """Queue the flows that were named. What the customer has just agreed to is carried out before them."""
    stack, top = d.session.stack, d.top
    again = any(top and start.flow == top.flow for start in verdict.starts)
    below = top and (first or again or verdict.consent is not None) and not verdict.has(c.CancelFlow)
    below = below or (top and top.flow == "pattern_handed_back" and top.status == "queued")
    if verdict.resumed:
        stack.remove(verdict.resumed)
        stack.insert(len(stack) - bool(below), verdict.resumed)
    at = len(stack) - bool(below)
    for start in verdict.starts:
        frame = d.push(start.flow, at=at)
        frame.context |= {"guarded": True} if start.flow in d.definition.guarded_flows else {}
        # Another run of the same flow waits for its end; anything else only until its next question.
        frame.context |= {"next": True} if below and not again else {}
        for slot, value in start.values.items():
            d.set_slot(slot, value, frame)
