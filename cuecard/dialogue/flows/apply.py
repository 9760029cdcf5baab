"""Turn the commands that stand into frames on the stack."""

from collections.abc import Callable
from typing import Any

from cuecard.core import commands as c
from cuecard.core.errors import UnreadableError
from cuecard.core.observation import MASK
from cuecard.core.session import Frame
from cuecard.definition.flows import is_pattern
from cuecard.dialogue.cards import review as cards
from cuecard.dialogue.cards.last_choices import use_last_choices
from cuecard.dialogue.dialogue import CARD, Dialogue
from cuecard.dialogue.flows.collect import may_skip
from cuecard.dialogue.flows.frames import collected_at, end
from cuecard.dialogue.flows.records import FieldError
from cuecard.dialogue.guards.screened import UNCLEAR, ScreenedCommands
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.dialogue.interview.updates import take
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


def apply(dialogue: Dialogue, verdict: ScreenedCommands, reader: Reader) -> None:
    """Repairs run first, in a fixed order; then the flows that were named; then whatever was open."""
    message = dialogue.turn.message or ""
    taken = cards.decide(dialogue, verdict, lambda: reader.declines(message)) or _interview(dialogue, verdict)
    dialogue.turn.commands += map(str, verdict.accepted)
    dialogue.turn.refused += verdict.refused
    patterns = [*_cancellation(dialogue, verdict), *_skip(dialogue, verdict), *_values(dialogue, verdict)]
    if not (taken and verdict.accepted == [c.ChitChat()]):
        patterns += _asides(dialogue, verdict, lambda: reader.small_talk(message))
    for slot, value, why in verdict.invalid:
        _reject(dialogue, slot, value, why)
    if not (taken or patterns or verdict.accepted or verdict.invalid):
        dialogue.miss()
        if verdict.reason or not dialogue.session.stack:
            dialogue.turn.commands.append(str(c.CannotHandle()))
            patterns.append(("pattern_cannot_handle", {"reason": verdict.reason or UNCLEAR}))
    _leave_unanswered_patterns(dialogue, verdict)
    _start(dialogue, verdict, first=taken and _settles(dialogue))
    for command in verdict.accepted:
        if isinstance(command, c.UseLastChoices):
            use_last_choices(dialogue, next(frame for frame in dialogue.flows if frame.flow == command.flow))
        elif isinstance(command, c.ReviewMode):
            cards.set_mode(dialogue, command.mode)
            dialogue.say(dialogue.render("utter_review_mode", None, auto=command.mode == "auto"))
    for pattern, context in reversed(patterns):
        dialogue.push(pattern).context.update(context)


def _interview(dialogue: Dialogue, verdict: ScreenedCommands) -> bool:
    """Let the interview that has the floor take its part of the message. True if it has an answer to give."""
    if not (dialogue.top and dialogue.interviewing):
        return False
    run = InterviewRun.of(dialogue, dialogue.interviewing)
    answers = verdict.has(c.UpdateField, c.SkipQuestion, c.EndInterview) or run.plans > 0
    asked = run.state.asked
    if not (answers or verdict.accepted) and asked:
        run.artifact.fail(asked, "The answer was not understood.")
        answers = asked in run.artifact.set_aside
    take(run, verdict)
    # A draft written while the customer broke off would be stale by the time they came back.
    if verdict.starts or verdict.calls or verdict.resumed:
        run.plans, run.complaints = 0, []
    elif answers:
        dialogue.top.phase = "fill"
    return answers or not run.state.question


def _settles(dialogue: Dialogue) -> bool:
    """Whether the message has closed the top frame's card or interview."""
    if dialogue.interviewing:
        return (
            bool(dialogue.interviewing.ending)
            or InterviewRun.of(dialogue, dialogue.interviewing).out_of_budget
        )
    return bool(dialogue.top and dialogue.top.review and dialogue.top.review.decision == "accept")


def _cancellation(dialogue: Dialogue, verdict: ScreenedCommands) -> list[Pattern]:
    if verdict.has(c.CancelFlow) and dialogue.top and dialogue.top.flow == "pattern_tool_call":
        dialogue.say(dialogue.render("utter_call_declined"))
        return []
    if verdict.has(c.CancelFlow) and dialogue.active:
        context = {
            "canceled_name": dialogue.title(dialogue.active.flow),
            "canceled_frames": [dialogue.active.run],
        }
        return [("pattern_cancel_flow", context)]
    return [("pattern_already_done", {})] if verdict.already_done else []


def _skip(dialogue: Dialogue, verdict: ScreenedCommands) -> list[Pattern]:
    step, frame = dialogue.waiting, dialogue.top
    if not (step and frame and verdict.has(c.SkipQuestion)) or verdict.has(c.CancelFlow) or step is CARD:
        return []
    if step.collect in verdict.changes.get(frame.run, ()):
        return []
    if skipped := may_skip(dialogue, step):
        frame.skipped.append(step.collect)
        dialogue.reset_slot(step.collect)
    else:
        dialogue.miss()
    return [("pattern_skip_question", {"skipped": skipped, "slot": step.collect})]


def _values(dialogue: Dialogue, verdict: ScreenedCommands) -> list[Pattern]:
    top, step = dialogue.top, dialogue.waiting
    patterns: list[Pattern] = []
    if verdict.consent is not None and top and step and step is not CARD and top.consent:
        top.consent.given = verdict.consent
        dialogue.set_slot(step.collect, verdict.consent)
    for run, values in verdict.changes.items():
        frame = dialogue.frame(run)
        assert frame
        corrected = {}
        for slot, value in values.items():
            given_before = dialogue.slot(slot, frame) not in (None, dialogue.resources.initial.get(slot))
            answering = frame is top and step is not None and step.collect == slot
            if not answering and (
                collected_at(dialogue, frame, {slot}) or (given_before and frame.status != "queued")
            ):
                corrected[slot] = value
            else:
                dialogue.set_slot(slot, value, frame)
        if corrected:
            patterns.append(("pattern_correction", _correction(dialogue, frame, corrected)))
    if verdict.doubt and top and verdict.doubt[0] not in verdict.changes.get(top.run, ()):
        slot, value = verdict.doubt
        dialogue.miss()
        patterns.append(("pattern_verify_value", {"run": top.run, "slot": slot, "value": value}))
    return patterns


def _correction(dialogue: Dialogue, frame: Frame, values: dict[str, Any]) -> dict[str, Any]:
    steps = dialogue.definition.collects(frame.flow)
    told = {s: v for s, v in values.items() if v is not None and not (s in steps and steps[s].always_asks)}
    shown = {
        slot: MASK if slot in dialogue.resources.sensitive else dialogue.shown(slot, value, frame)
        for slot, value in told.items()
    }
    flow, step = (collected_at(dialogue, frame, set(values)) or frame.place or [(frame.flow, "")])[-1]
    return {
        "run": frame.run,
        "reset_flow_id": flow,
        "reset_step_id": step,
        "corrected_slots": values,
        "new_slot_values": list(shown.values()),
        "changes": [{"label": dialogue.label(slot), "value": value} for slot, value in shown.items()],
        "is_reset_only": not told,
    }


def _asides(
    dialogue: Dialogue, verdict: ScreenedCommands, small_talk: Callable[[], str | None]
) -> list[Pattern]:
    patterns: list[Pattern] = []
    answers = [command.response for command in verdict.accepted if isinstance(command, c.ApprovedReply)]
    if verdict.calls:
        # The reply is composed once the tools have answered, reads first.
        ordered = sorted(verdict.calls, key=lambda proposal: proposal.needs_consent)
        patterns += [("pattern_tool_call", proposal.context(dialogue)) for proposal in ordered]
    elif answers or verdict.has(c.SearchAndReply):
        patterns += [("pattern_search", {"response": name}) for name in answers or [""]]
    # Small talk beside a request is politeness, and needs no answer of its own.
    if verdict.accepted == [c.ChitChat()] and not verdict.invalid:
        kind = None if dialogue.turn.guidelines and dialogue.turn.reader == "model" else small_talk()
        patterns.append(
            ("pattern_chitchat", {"kind": kind, "busy": bool(dialogue.active or dialogue.waiting)})
        )
        if dialogue.waiting:
            dialogue.miss()
    for command in verdict.accepted:
        if isinstance(command, c.SessionStart):
            # As a first message, it asks for what has just been done.
            if not any(event.name == "pattern_session_start" for event in dialogue.turn.events):
                patterns.append(("pattern_session_start", {"speaks_first": True}))
            elif not (dialogue.turn.replies or verdict.starts):
                dialogue.say(dialogue.render("utter_greet"))
        elif isinstance(command, c.Clarify):
            dialogue.miss()
            if not dialogue.stuck:
                options = list(command.options)
                names = [dialogue.title(option) for option in options]
                patterns.append(("pattern_clarification", {"options": options, "names": names}))
        elif type(command) in _PATTERNS:
            patterns.append((_PATTERNS[type(command)], {}))
    return patterns


def _reject(dialogue: Dialogue, name: str, value: Any, why: UnreadableError | str) -> None:
    slot = dialogue.definition.slots[name]
    about = slot.item if slot.type == "list" and not isinstance(why, OutOfRangeError) else slot
    values = {"value": value, "label": dialogue.label(name), "slot": dict(about), "readings": ()}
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
    dialogue.say(dialogue.render(response, None, **values))
    dialogue.rejected.add(name)
    dialogue.miss()


def _leave_unanswered_patterns(dialogue: Dialogue, verdict: ScreenedCommands) -> None:
    """A repair's own question lapses when the customer gets on with something else."""
    frames = [dialogue.frame(run) for run in verdict.changes]
    moved_on = any(frame and not is_pattern(frame.flow) for frame in frames)
    moved_on |= any(proposal.needs_consent for proposal in verdict.calls)
    if moved_on or verdict.starts or verdict.resumed or verdict.doubt or verdict.has(c.CancelFlow):
        answered = [
            *verdict.changes,
            *([dialogue.top.run] if dialogue.top and verdict.consent is not None else []),
        ]
        for frame in list(dialogue.session.stack):
            if is_pattern(frame.flow) and frame.phase == "asked" and frame.run not in answered:
                end(dialogue, frame, "cancelled")


def _start(dialogue: Dialogue, verdict: ScreenedCommands, *, first: bool) -> None:
    """Queue the flows that were named. What the customer has just agreed to is carried out before them."""
    stack, top = dialogue.session.stack, dialogue.top
    again = any(top and start.flow == top.flow for start in verdict.starts)
    below = top and (first or again or verdict.consent is not None) and not verdict.has(c.CancelFlow)
    below = below or (top and top.flow == "pattern_handed_back" and top.status == "queued")
    if verdict.resumed:
        stack.remove(verdict.resumed)
        stack.insert(len(stack) - bool(below), verdict.resumed)
    at = len(stack) - bool(below)
    for start in verdict.starts:
        frame = dialogue.push(start.flow, at=at)
        frame.context |= {"guarded": True} if start.flow in dialogue.definition.guarded_flows else {}
        # Another run of the same flow waits for its end; anything else only until its next question.
        frame.context |= {"next": True} if below and not again else {}
        for slot, value in start.values.items():
            dialogue.set_slot(slot, value, frame)
