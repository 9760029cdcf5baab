"""Turn the accepted commands into frames on the stack."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from cuecard.core import commands as c
from cuecard.core.errors import UnreadableError
from cuecard.core.observation import MASK
from cuecard.core.session import Frame
from cuecard.core.templates import RenderError
from cuecard.definition.flows import is_pattern
from cuecard.definition.slots import Slot
from cuecard.dialogue.acknowledging import told_change
from cuecard.dialogue.cards import cancelling, decisions, review
from cuecard.dialogue.cards.last_choices import use_last_choices
from cuecard.dialogue.dialogue import CARD, Dialogue
from cuecard.dialogue.flows.asides import Asides, Pattern, asides, remark
from cuecard.dialogue.flows.collect import WITHHELD, may_skip
from cuecard.dialogue.flows.frames import collected_at, end
from cuecard.dialogue.flows.handoff import queue_handoff
from cuecard.dialogue.flows.read_back import VERIFY, end_doubt
from cuecard.dialogue.flows.records import FieldError
from cuecard.dialogue.guards.disputes import asks_what_to_change
from cuecard.dialogue.guards.screened import UNCLEAR, ScreenedCommands, Start
from cuecard.dialogue.interview import urgent
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.dialogue.interview.updates import take
from cuecard.dialogue.runs import run_title, tell_runs_apart
from cuecard.language.reader import Reader
from cuecard.language.slot_types import READERS
from cuecard.language.slot_types.amounts import CurrencyError
from cuecard.language.values import OutOfRangeError

_TYPE_REJECTIONS = {
    "bool": "utter_boolean_slot_rejection",
    "float": "utter_float_slot_rejection",
    "int": "utter_int_slot_rejection",
    "categorical": "utter_categorical_slot_rejection",
} | {kind: f"utter_{kind}_slot_rejection" for kind in READERS}


def apply(dialogue: Dialogue, screened: ScreenedCommands, reader: Reader) -> None:
    """Repairs run first, in a fixed order; then the flows that were named; then whatever was open."""
    message, top, runs = dialogue.turn.message or "", dialogue.top, dialogue.session.runs
    _keep_if_faulty(dialogue, screened, lambda: reader.finds_fault(message))
    taken = decisions.decide(dialogue, screened, lambda: reader.declines(message)) or _interview(
        dialogue, screened
    )
    dialogue.turn.commands += map(str, screened.accepted)
    dialogue.turn.refused += screened.refused
    patterns = [*_cancellation(dialogue, screened), *_skip(dialogue, screened), *_values(dialogue, screened)]
    aside = Asides([], [])
    if not (taken and screened.accepted == [c.ChitChat()]):
        aside = asides(dialogue, screened, lambda: reader.small_talk(message))
    patterns += [*aside.first, *urgent.checks(dialogue, screened.accepted)]
    _turn_down(dialogue, screened)
    for frame in dialogue.flows:
        _withhold(dialogue, screened, frame, frame)
    used = taken or patterns or screened.accepted or screened.invalid or screened.read_back
    if not (used or screened.early_yes or screened.narrowed or screened.disputed or screened.withheld):
        patterns += _nothing_usable(dialogue, screened)
    else:
        for slot in dict.fromkeys(screened.uncaught):
            dialogue.say(dialogue.render("utter_value_not_caught", None, label=dialogue.label(slot)))
    _leave_unanswered_patterns(dialogue, screened)
    _start(dialogue, screened, first=screened.answers_first or (taken and _settles(dialogue)))
    _apply_preferences(dialogue, screened)
    tell_runs_apart(dialogue)
    ends_a_call = screened.consent is False and top and top.flow == "pattern_tool_call"
    if (screened.consent or ends_a_call) and top is dialogue.top:
        # The write comes first, and so does the end of a refused one, which would else be asked about again.
        patterns, aside = [], Asides([], [*patterns, *aside.later])
    _queue_behind_top(dialogue, aside.later)
    for pattern, context in reversed([*remark(dialogue, screened), *patterns]):
        dialogue.push(pattern).context.update(context)
    if screened.has(c.HumanHandoff):
        answered = top if screened.consent is not None or screened.answers_first else None
        moved = [frame.run for frame in (answered, screened.resumed) if frame]
        queue_handoff(dialogue, behind=[*moved, *range(runs + 1, dialogue.session.runs + 1)])
    if screened.early_yes:
        dialogue.say(dialogue.render("utter_yes_too_early"))


def _keep_if_faulty(dialogue: Dialogue, screened: ScreenedCommands, finds_fault: Callable[[], bool]) -> None:
    """A no that only says that something is wrong means what a model means by `AskWhatToChange`."""
    step, accepted = dialogue.waiting, screened.accepted
    is_bare_no = step and step.always_asks and accepted == [c.SetSlot(step.collect, False)]
    if is_bare_no and asks_what_to_change(dialogue) and finds_fault():
        screened.withdraw(accepted[0], "it does not say what is wrong")
        screened.consent, screened.changes, screened.disputed = None, {}, True


def _turn_down(dialogue: Dialogue, screened: ScreenedCommands) -> None:
    """Reject the invalid values, and ask what is wrong with a confirmation unless the message has said."""
    stays = not (screened.starts or screened.resumed or screened.calls)
    stays = stays and not screened.has(c.CancelFlow, c.HumanHandoff)
    changes = screened.changes or screened.doubts
    for invalid in screened.invalid:
        if invalid.is_for_validator and stays and not changes:
            dialogue.for_validator[invalid.slot] = invalid.value
            dialogue.miss()
        else:
            _reject(dialogue, invalid.slot, invalid.value, invalid.why)
    if screened.disputed and stays and not (changes or screened.invalid):
        dialogue.say(dialogue.render("utter_ask_what_is_wrong"))
        dialogue.miss()


def _withhold(dialogue: Dialogue, screened: ScreenedCommands, owner: Frame | Start, frame: Frame) -> None:
    """Keep with a run the questions that the customer has declined ahead of time."""
    for slot in (slot for run, slot in screened.withheld if run is owner):
        frame.context[WITHHELD] = list(dict.fromkeys([*frame.context.get(WITHHELD, ()), slot]))
        dialogue.turn.commands.append(str(c.SkipQuestion(slot)))


def _queue_behind_top(dialogue: Dialogue, patterns: list[Pattern]) -> None:
    """They follow when the top frame ends, or before its next question. A question waits for its end."""
    at = max(len(dialogue.session.stack) - 1, 0)
    for pattern, context in patterns:
        soon = {} if pattern == "pattern_clarification" else {"next": True}
        dialogue.push(pattern, at=at).context.update(context, **soon)


def _nothing_usable(dialogue: Dialogue, screened: ScreenedCommands) -> list[Pattern]:
    """Count a failed answer. Apologise, unless the message only repeated something in an open flow."""
    dialogue.miss()
    if dialogue.session.stack and not screened.reason:
        return []
    dialogue.turn.commands.append(str(c.CannotHandle()))
    return [("pattern_cannot_handle", {"reason": screened.reason or UNCLEAR})]


def _apply_preferences(dialogue: Dialogue, screened: ScreenedCommands) -> None:
    """Fill in last time's choices and switch the review mode, if the message asks for either."""
    for command in screened.accepted:
        if isinstance(command, c.UseLastChoices):
            use_last_choices(dialogue, next(frame for frame in dialogue.flows if frame.flow == command.flow))
        elif isinstance(command, c.ReviewMode):
            review.set_mode(dialogue, command.mode)
            dialogue.say(dialogue.render("utter_review_mode", None, auto=command.mode == "auto"))


def _interview(dialogue: Dialogue, screened: ScreenedCommands) -> bool:
    """Pass the message to the running interview, if any. True if the interview will reply to it."""
    if not (dialogue.top and dialogue.interviewing):
        return False
    run = InterviewRun.of(dialogue, dialogue.interviewing)
    answers = screened.has(c.UpdateField, c.AskField, c.SkipQuestion, c.EndInterview) or run.plans > 0
    asked = run.state.asked
    if not (answers or screened.accepted) and asked:
        run.artifact.fail(asked, "The answer was not understood.")
        answers = asked in run.artifact.set_aside
    take(run, screened)
    # A draft written while the customer broke off would be stale by the time they came back.
    if screened.starts or screened.calls or screened.resumed:
        run.plans, run.complaints = 0, []
    elif answers:
        dialogue.top.phase = "fill"
    return answers or not run.state.question


def _settles(dialogue: Dialogue) -> bool:
    """Whether the message has closed the top frame's card or interview."""
    if interview := dialogue.interviewing:
        return bool(interview.ending) or InterviewRun.of(dialogue, interview).out_of_budget
    return bool(dialogue.top and dialogue.top.review and dialogue.top.review.decision == "accept")


def _cancellation(dialogue: Dialogue, screened: ScreenedCommands) -> list[Pattern]:
    if screened.has(c.CancelFlow) and dialogue.top and dialogue.top.flow == "pattern_tool_call":
        dialogue.say(dialogue.render("utter_call_declined"))
        return []
    if screened.has(c.CancelFlow) and (active := dialogue.active):
        context = {"canceled_name": run_title(dialogue, active), "canceled_frames": [active.run]}
        return [cancelling.cancellation(dialogue, active, context)]
    return [("pattern_already_done", {})] if screened.already_done else []


def _skip(dialogue: Dialogue, screened: ScreenedCommands) -> list[Pattern]:
    step, frame = dialogue.waiting, dialogue.top
    if not (step and frame and screened.has(c.SkipQuestion)) or screened.has(c.CancelFlow) or step is CARD:
        return []
    if step.collect in screened.changes.get(frame.run, ()):
        return []
    if skipped := may_skip(dialogue, step):
        frame.skipped.append(step.collect)
        dialogue.reset_slot(step.collect)
    else:
        dialogue.miss()
    return [("pattern_skip_question", {"skipped": skipped, "slot": step.collect})]


def _values(dialogue: Dialogue, screened: ScreenedCommands) -> list[Pattern]:
    top, step = dialogue.top, dialogue.waiting
    patterns: list[Pattern] = []
    if screened.consent is not None and top and step and step is not CARD and top.consent:
        top.consent.given = screened.consent
        dialogue.agreed, dialogue.declined = screened.consent, not screened.consent
        dialogue.set_slot(step.collect, screened.consent)
    for run, values in screened.changes.items():
        frame = dialogue.frame(run)
        assert frame
        corrected = {}
        for slot, value in values.items():
            answering = frame is top and step is not None and step.collect == slot
            _note_value(dialogue, frame, slot, value, answering=answering)
            if not answering and _already_given(dialogue, frame, slot):
                corrected[slot] = value
            else:
                dialogue.set_slot(slot, value, frame)
                if step and not answering and frame is not screened.resumed:
                    dialogue.given_early[slot] = run
        if corrected:
            patterns.append(("pattern_correction", _correction(dialogue, frame, corrected)))
    for run, doubts in screened.doubts.items():
        if frame := dialogue.frame(run):
            frame.doubts |= doubts
    if screened.doubts and top and top.flow == VERIFY and top.run not in screened.changes:
        dialogue.miss()
    return patterns


def _note_value(dialogue: Dialogue, frame: Frame, slot: str, value: Any, *, answering: bool) -> None:
    """A new value ends the doubt about an earlier one, and shows whether the message got anywhere."""
    end_doubt(frame, slot, value)
    if slot in frame.context.get(WITHHELD, ()):
        frame.context[WITHHELD].remove(slot)
    if frame.flow == VERIFY and value is False:
        dialogue.miss()
    elif frame.status == "running" and (answering or dialogue.slot(slot) is None):
        dialogue.gained.append(slot)


def _already_given(dialogue: Dialogue, frame: Frame, slot: str) -> bool:
    """Whether a new value for the slot is a correction."""
    filled = dialogue.slot(slot, frame) not in (None, dialogue.resources.initial.get(slot))
    return bool(collected_at(dialogue, frame, {slot})) or (filled and frame.status != "queued")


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
        "changes": [told_change(dialogue, slot, value) for slot, value in shown.items()],
        "is_reset_only": not told,
    }


def _described(slot: Slot) -> dict[str, Any]:
    """A slot's keys for a rejection. The limits of an amount print with their currency."""
    keys = dict(slot)
    for limit in ("min_value", "max_value"):
        if keys[limit] is not None and len(slot.currencies) == 1:
            keys |= {limit: Decimal(str(keys[limit])), f"{limit}_currency": slot.currencies[0]}
    return keys


def _reject(dialogue: Dialogue, name: str, value: Any, why: UnreadableError | str) -> None:
    slot = dialogue.definition.slots[name]
    about = slot.item if slot.type == "list" and not isinstance(why, OutOfRangeError) else slot
    # With none of the customer's words singled out, a reply that quotes the value quotes their message.
    value = dialogue.turn.message if value is None else value
    values = {"value": value, "label": dialogue.label(name), "slot": _described(about), "readings": ()}
    general = _TYPE_REJECTIONS.get(about.type, "utter_slot_rejection")
    if isinstance(why, str):
        # A rule may name a built-in rejection, which describes the slot.
        response = why
    elif isinstance(why, OutOfRangeError):
        response = "utter_list_slot_rejection" if slot.type == "list" else "utter_range_slot_rejection"
    elif isinstance(why, CurrencyError):
        response = "utter_currency_slot_rejection"
    elif isinstance(why, FieldError):
        response, values["label"] = "utter_slot_rejection", why.field.replace("_", " ") or values["label"]
    elif why.why == "ambiguous" and why.readings:
        response, values["readings"] = "utter_ambiguous_slot_rejection", why.readings
    else:
        response = general
    is_own = isinstance(why, str) and why not in ("utter_slot_rejection", *_TYPE_REJECTIONS.values())
    own = {name: value, "slots": dialogue.scope(slots={name: value}).slots}
    try:
        dialogue.say(dialogue.render(response, None, **(own if is_own else values)))
    except RenderError:
        # The author's words may format a valid value, which this is not.
        dialogue.say(dialogue.render(general, None, **values))
    dialogue.rejected.add(name)
    dialogue.miss()


def _leave_unanswered_patterns(dialogue: Dialogue, screened: ScreenedCommands) -> None:
    """Cancel a repair pattern whose question the customer ignored to do something else."""
    frames = [dialogue.frame(run) for run in screened.changes]
    moved_on = any(frame and not is_pattern(frame.flow) for frame in frames)
    moved_on |= any(dialogue.resources.tools[call.tool].settings.needs_consent for call in screened.calls)
    if moved_on or screened.starts or screened.resumed or screened.doubts or screened.has(c.CancelFlow):
        is_answered = screened.consent is not None or screened.yes_beside_a_call
        answered = [*screened.changes, *([dialogue.top.run] if dialogue.top and is_answered else [])]
        for frame in list(dialogue.session.stack):
            if is_pattern(frame.flow) and frame.phase == "asked" and frame.run not in answered:
                end(dialogue, frame, "cancelled")


def _start(dialogue: Dialogue, screened: ScreenedCommands, *, first: bool) -> None:
    """Queue the flows that were named. What the customer has just agreed to is carried out before them."""
    stack, top = dialogue.session.stack, dialogue.top
    again = any(top and start.flow == top.flow for start in screened.starts)
    below = top and (first or again or screened.consent is not None) and not screened.has(c.CancelFlow)
    below = below or (top and top.flow == "pattern_handed_back" and top.status == "queued")
    if screened.resumed:
        stack.remove(screened.resumed)
        stack.insert(len(stack) - bool(below), screened.resumed)
        screened.resumed.context |= {"next": True} if screened.answers_first else {}
    at = len(stack) - bool(below)
    for start in screened.starts:
        frame = dialogue.push(start.flow, at=at)
        frame.context |= {"guarded": True} if start.flow in dialogue.definition.guarded_flows else {}
        # Another run of the same flow waits for its end; anything else only until its next question.
        frame.context |= {"next": True} if below and not again else {}
        frame.doubts = start.doubts
        _withhold(dialogue, screened, start, frame)
        dialogue.requested += [frame.run] if screened.starts[1:] or below else []
        for slot, value in start.values.items():
            dialogue.set_slot(slot, value, frame)
