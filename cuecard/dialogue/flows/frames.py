"""The life of a frame: beginning, moving on, rewinding and ending."""

from collections.abc import Iterator
from typing import Any, Literal

from cuecard.core.predicates import predicate
from cuecard.core.session import Ended, Fetched, Frame, Place
from cuecard.definition.flows import END, Collect, SetSlots, Step, is_pattern
from cuecard.dialogue.cards import last_choices, ledger, withdrawing
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows import checklist
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.dialogue.resources import HANDOFF_PATTERN
from cuecard.dialogue.runs import run_title

MAX_FAILURES = 3


def begin(dialogue: Dialogue, frame: Frame) -> None:
    """Start a queued frame or resume an interrupted one, interrupting any flow that is running."""
    resumed = frame.status == "interrupted"
    if not is_pattern(frame.flow):
        dialogue.session.ended = None
        for other in dialogue.flows:
            if other.status == "running":
                _interrupt(dialogue, other)
        _clear_others_answers(dialogue, frame)
    frame.status = "running"
    frame.context.pop("next", None)
    held, frame.held = frame.held, {}
    for slot, value in held.items():
        if not resumed or dialogue.slot(slot) != value:
            dialogue.set_slot(slot, value)
    if resumed:
        _reclaim(dialogue, frame)
        frame.context["resuming"] = True
    else:
        enter(dialogue, frame, frame.flow)


def announce_return(dialogue: Dialogue, frame: Frame) -> None:
    del frame.context["resuming"]
    title = run_title(dialogue, frame)
    dialogue.push(
        "pattern_continue_interrupted",
        previous_flow_name=title,
        interrupted_flow_names=[title],
        interrupted_flow_ids=[frame.flow],
        interrupted_flow_options=title,
        multiple_flows_interrupted=False,
    )


def _rests_on_a_read(dialogue: Dialogue, frame: Frame) -> bool:
    """Whether a run's guard held on what a tool had read, which a digression may change.

    A run that was linked to past its guard, or has made it false itself, does not depend on it.
    """
    flow = dialogue.definition.guarded_flows.get(frame.flow)
    if flow is None or frame.wrote:
        return False
    reads = [call for call in dialogue.session.fetched if not (call.write or call.lasting)]
    fields = {field for call in reads for field in (call.name, *call.slots, *call.kept)}
    names = [path[1] if path[0] == "slots" and path[1:] else path[0] for path in predicate(flow.guard).paths]
    return not fields.isdisjoint(names) and dialogue.holds(flow.guard, dialogue.scope(frame, stale=True))


def _interrupt(dialogue: Dialogue, frame: Frame) -> None:
    """Set a running frame aside, keeping its slots' values for when it resumes."""
    # A slot that this flow persists is at risk too, if another flow resets it.
    reset = {slot for other in dialogue.flows for slot in dialogue.owned(other)}
    kept = [*dialogue.owned(frame), *(slot for slot in dialogue.asked_for(frame) if slot in reset)]
    values = {slot: dialogue.slot(slot) for slot in kept}
    frame.held = {slot: value for slot, value in values.items() if value is not None}
    frame.derived = {call.name: list(call.slots) for call in _own_calls(dialogue, frame) if call.slots}
    if _rests_on_a_read(dialogue, frame):
        frame.context["guarded"] = True
    frame.status = "interrupted"
    if frame.review:
        frame.review.card.deadline = None


def _clear_others_answers(dialogue: Dialogue, frame: Frame) -> None:
    """A run that takes the floor asks for its own values. The interrupted runs hold theirs."""
    others = [other for other in dialogue.flows if other is not frame and other.status == "interrupted"]
    theirs = {slot for other in others for slot in dialogue.owned(other)}
    for slot in dialogue.asked_for(frame):
        if slot in theirs and slot not in frame.held and slot not in dialogue.session.shared:
            dialogue.reset_slot(slot)


def _own_calls(dialogue: Dialogue, frame: Frame) -> list[Fetched]:
    return [call for call in dialogue.session.fetched if call.run == frame.run]


def _reclaim(dialogue: Dialogue, frame: Frame) -> None:
    """A read whose slots a digression has overwritten must run again before they are used."""
    derived, frame.derived = frame.derived, {}
    for call in _own_calls(dialogue, frame):
        # Another run of the same read may also have set slots that this one left empty.
        rivals = [
            other for other in dialogue.session.fetched if other.name == call.name and other is not call
        ]
        slots = [*derived.get(call.name, ()), *(slot for rival in rivals for slot in rival.slots)]
        if set(slots) - set(call.slots) and not call.write:
            for other in dialogue.session.fetched:
                other.slots = [slot for slot in other.slots if slot not in slots]
            call.slots, call.expired = list(dict.fromkeys(slots)), True
            dialogue.fresh.discard((call.name, call.run))


def enter(dialogue: Dialogue, frame: Frame, flow: str) -> None:
    """Go to the first step of `flow`, inside the flows that the frame is already in."""
    dialogue.event("flow_started", flow)
    program = dialogue.definition.programs.get(flow)
    _arrive(dialogue, frame, (*frame.place, (flow, program.start if program else "")))


def _arrive(dialogue: Dialogue, frame: Frame, place: Place) -> None:
    """Move to a step. If it is already on the trail, a loop has come round, and the step counts as new."""
    frame.place, frame.phase = place, "enter"
    passed = [step_at(earlier) for earlier, _ in frame.trail]
    if (here := step_at(place)) not in passed:
        return
    index, node = passed.index(here), dialogue.node(frame)
    del frame.trail[index]
    frame.settled.pop(here, None)
    step = node.step if node else None
    anew = isinstance(step, Collect) and (step.always_asks or dialogue.slot(step.collect) is None)
    # A new answer makes all that follows it new, even if a correction then rewinds to before the loop.
    renewed = isinstance(step, Collect) and anew and step.collect in frame.frozen

    def stands(name: str) -> bool:
        return name in passed[:index] if renewed else name != here

    frame.written, frame.used = list(filter(stands, frame.written)), list(filter(stands, frame.used))


def move_on(dialogue: Dialogue, frame: Frame) -> None:
    """Leave the current step by the first edge whose condition holds."""
    node = dialogue.node(frame)
    assert node
    scope = dialogue.scope(frame)
    edges = (edge for edge in node.edges if edge.condition is None or dialogue.holds(edge.condition, scope))
    target = next((edge.target for edge in edges), END)
    checklist.note(dialogue, frame, node)
    frame.trail.append((frame.place, node.digest))
    _arrive(dialogue, frame, (*frame.place[:-1], (frame.place[-1][0], target)))


def leave_flow(dialogue: Dialogue, frame: Frame) -> None:
    """The innermost flow has reached its end."""
    if len(frame.place) == 1:
        return end(dialogue, frame, "completed")
    dialogue.event("flow_completed", frame.place[-1][0])
    frame.place, frame.phase = frame.place[:-1], "leave"
    return None


def link(dialogue: Dialogue, frame: Frame, flow: str) -> None:
    """Go on as another flow. The slots so far stay until that one ends."""
    if is_pattern(flow) or is_pattern(frame.flow):
        end(dialogue, frame, "completed", quietly=True)
        dialogue.push(flow)
        return
    dialogue.event("flow_completed", frame.flow)
    frame.inherited, chain = dialogue.owned(frame), [*frame.context.get("linked_from", ()), frame.flow]
    if flow in chain:
        _forget_flows(dialogue, frame, chain[chain.index(flow) :])
        del chain[chain.index(flow) :]
    # The trail stays, so that a correction goes back to the flow that asked, and meets its rules.
    frame.context["linked_from"], frame.flow, frame.place, frame.consent = chain, flow, (), None
    enter(dialogue, frame, flow)


def _forget_flows(dialogue: Dialogue, frame: Frame, flows: list[str]) -> None:
    """Clear the flows' answers and history, since linking back to a flow starts a new request."""
    slots = [slot for flow in flows for slot in dialogue.definition.owns(flow)]
    for slot in slots:
        dialogue.reset_slot(slot)
    frame.frozen = [slot for slot in frame.frozen if slot not in slots]
    frame.skipped = [slot for slot in frame.skipped if slot not in slots]
    frame.trail = [(place, digest) for place, digest in frame.trail if place[0][0] not in flows]
    frame.irreversible |= any(undo.flow in flows for undo in frame.undos)
    frame.undos = [undo for undo in frame.undos if undo.flow not in flows]
    frame.cards = [state for state in frame.cards if state.place[0][0] not in flows]
    _forget_steps(frame, flows)


def _forget_steps(frame: Frame, flows: list[str]) -> None:
    """Clear the marks on these flows' steps: which wrote, which a write used, and which settled a card."""
    inside = tuple(f"{flow}." for flow in flows)
    frame.written = [step for step in frame.written if not step.startswith(inside)]
    frame.used = [step for step in frame.used if not step.startswith(inside)]
    frame.settled = {step: state for step, state in frame.settled.items() if not step.startswith(inside)}


def passed_steps(dialogue: Dialogue, frame: Frame) -> Iterator[tuple[Place, Step]]:
    for place, _ in frame.trail:
        flow, step = place[-1]
        yield place, dialogue.definition.programs[flow].nodes[step].step


def collected(dialogue: Dialogue, frame: Frame) -> dict[str, Place]:
    """Each slot's earliest passed collect step, leaving out one whose slot was asked for anew since."""
    places: dict[str, Place] = {}
    for place, step in passed_steps(dialogue, frame):
        if isinstance(step, Collect) and (step.collect in frame.frozen or step_at(place) not in frame.used):
            places.setdefault(step.collect, place)
    return places


def collected_at(dialogue: Dialogue, frame: Frame, slots: set[str]) -> Place | None:
    return next((place for slot, place in collected(dialogue, frame).items() if slot in slots), None)


def freeze(dialogue: Dialogue, frame: Frame, slots: list[str]) -> None:
    """A write has used these slots: they stay as they are until the flow itself asks for one again."""
    frame.frozen = list(dict.fromkeys([*frame.frozen, *slots]))
    for place, step in passed_steps(dialogue, frame):
        fills = (
            [step.collect] if isinstance(step, Collect) else step.values if isinstance(step, SetSlots) else ()
        )
        if any(slot in slots for slot in fills) and step_at(place) not in frame.used:
            frame.used.append(step_at(place))


def step_at(place: Place) -> str:
    return ">".join(f"{flow}.{step}" for flow, step in place)


def step_of(frame: Frame) -> str:
    return step_at(frame.place)


def give_way(dialogue: Dialogue, frame: Frame) -> bool:
    """Before a frame asks a question, let anything more urgent run first. True if there was any."""
    if dialogue.unread:
        dialogue.listening = True
    elif take_up_the_rest(dialogue, frame):
        pass
    elif dialogue.stuck:
        dialogue.push("pattern_stuck")
    else:
        return False
    return True


def take_up_the_rest(dialogue: Dialogue, frame: Frame) -> bool:
    """Put the message's other requests before a frame. One that may not start yet waits for its end."""
    session = dialogue.session
    waiting = [other for other in session.stack if other is not frame and _is_next(other)]
    ready = [other for other in waiting if not other.context.get("guarded") or dialogue.may_start(other.flow)]
    session.stack = [*(other for other in session.stack if other not in ready), *ready]
    return bool(ready)


def _is_next(frame: Frame) -> bool:
    return bool(frame.context.pop("next", False)) or (frame.flow, frame.status) == (HANDOFF_PATTERN, "queued")


def discard_card(dialogue: Dialogue, frame: Frame) -> None:
    if frame.review:
        dialogue.turn.cards.append(
            frame.review.card.model_copy(update={"status": "discarded", "deadline": None})
        )
        frame.review = None


def rewind(dialogue: Dialogue, frame: Frame, place: Place | None) -> None:
    """Go back to a step, so that everything since is decided again."""
    places = [passed for passed, _ in frame.trail]
    if place and place in places:
        place = ledger.going_back(dialogue, frame, place) or place
        discard_card(dialogue, frame)
        del frame.trail[places.index(place) :]
        frame.place, frame.phase, frame.consent = place, "enter", None
        if (flow := place[0][0]) != frame.flow:
            chain = frame.context["linked_from"]
            frame.inherited, frame.flow = dialogue.owned(frame), flow
            frame.context["linked_from"] = chain[: chain.index(flow)]


def correct(dialogue: Dialogue, frame: Frame, values: dict[str, object]) -> None:
    for slot, value in values.items():
        dialogue.set_slot(slot, value, frame)
    frame.skipped = [slot for slot in frame.skipped if slot not in values]
    rewind(dialogue, frame, collected_at(dialogue, frame, set(values)))


def end(
    dialogue: Dialogue,
    frame: Frame,
    how: Literal["completed", "refused", "cancelled"],
    *,
    quietly: bool = False,
) -> None:
    """Take a frame off the stack and reset its slots."""
    dialogue.session.stack.remove(frame)
    _wind_up(dialogue, frame, how)
    for flow in reversed([flow for flow, _ in frame.place] or [frame.flow]):
        dialogue.event("flow_completed" if how == "completed" else "flow_cancelled", flow)
    if how != "cancelled" and frame.status != "queued" and not is_pattern(frame.flow):
        wrote = frame.wrote if how == "completed" else frame.irreversible
        dialogue.session.ended = Ended(flow=frame.flow, slots=_answers(dialogue, frame), wrote=wrote)
        dialogue.session.ended.frame = ledger.to_keep(dialogue, frame) if how == "completed" else None
    if frame.status != "queued":
        _reset_slots(dialogue, frame)
    if not quietly and _offers_more_help(dialogue, frame):
        dialogue.push("pattern_completed", at=0, previous_flow_name=dialogue.title(frame.flow))


def _answers(dialogue: Dialogue, frame: Frame) -> dict[str, Any]:
    """The slots that a follow-up to the flow may reuse. A sensitive one is listed without its value."""
    steps = dialogue.definition.collects(frame.flow)
    return {
        slot: None if slot in dialogue.resources.sensitive else dialogue.slot(slot)
        for slot in [*frame.frozen, *steps]
        if slot in dialogue.definition.slots and not (slot in steps and steps[slot].always_asks)
    }


def _reset_slots(dialogue: Dialogue, frame: Frame) -> None:
    """Reset an ended frame's slots, apart from those that another flow is using, and share the rest."""
    in_use = {
        slot
        for other in dialogue.flows
        for slot in dialogue.owned(other)
        if other.status == "running"
        or (slot in dialogue.session.shared and other.held.get(slot) == dialogue.slot(slot))
    }
    owned = dialogue.owned(frame)
    for slot in owned:
        if slot not in in_use:
            dialogue.reset_slot(slot)
    if frame.status == "running" and not is_pattern(frame.flow):
        for slot in dialogue.asked_for(frame):
            if slot not in owned and dialogue.slot(slot) is not None:
                dialogue.share(slot)


def _offers_more_help(dialogue: Dialogue, frame: Frame) -> bool:
    """Whether "anything else?" follows the end of this frame."""
    if is_pattern(frame.flow) or dialogue.flows or dialogue.turn.delivered:
        return False
    if any(other.flow in ("pattern_clarification", HANDOFF_PATTERN) for other in dialogue.session.stack):
        return False
    flow = dialogue.definition.flows.get(frame.flow)
    return flow is None or flow.run_pattern_completed


def _wind_up(dialogue: Dialogue, frame: Frame, how: str) -> None:
    """Learn preferences from a completed flow, or queue the undos of one that ended early."""
    discard_card(dialogue, frame)
    if frame.interview and frame.interview.name in dialogue.definition.interviews:
        dialogue.turn.interview = InterviewRun.of(dialogue, frame.interview).progress("cancelled")
    if how != "completed" and frame.undos and not is_pattern(frame.flow):
        # A flow that linked here was completed, and its writes stand.
        own = [undo for undo in frame.undos if undo.flow == frame.flow]
        frame.irreversible |= own != frame.undos
        if own:
            dialogue.push("pattern_undo", **withdrawing.awaiting_undo(frame)).undos = own
    if how == "completed":
        checklist.update(dialogue, frame, finished=True)
    else:
        checklist.clear(dialogue, frame)
        withdrawing.withdraw_unapplied(dialogue, frame)
    if how == "completed" and not is_pattern(frame.flow):
        last_choices.learn(dialogue, frame)


def fail(
    dialogue: Dialogue, frame: Frame | None, error: str, kind: str = "rasa_internal_error_default"
) -> None:
    """Cancel the frame at fault and apologise. The cause goes to the record, never to the customer."""
    dialogue.turn.errors.append(error)
    dialogue.failures += 1
    dialogue.steps, dialogue.calls, dialogue.listening = 0, 0, False
    ended = dialogue.session.ended
    just_done = dialogue.last_write == "done" and ended is not None and ended.wrote
    stands = just_done or (frame is not None and frame.irreversible)
    if kind == "after_write" or (stands and kind not in ("outcome_unknown", "not_done")):
        # "That went through" is true only of a write that has just gone through.
        kind = {"done": "after_write", "unknown": "outcome_unknown"}.get(dialogue.last_write, "midway")
    if frame and frame in dialogue.session.stack:
        if kind == "outcome_unknown" or (kind == "after_write" and frame.irreversible):
            withhold_undos(dialogue, frame)
        end(dialogue, frame, "cancelled", quietly=True)
    if dialogue.failures < MAX_FAILURES and not (frame and frame.flow == "pattern_internal_error"):
        dialogue.push("pattern_internal_error", error_type=kind, info={})
    else:
        give_up(dialogue)


def withhold_undos(dialogue: Dialogue, frame: Frame) -> None:
    """A write that may stand may rest on the steps before it, so a person decides whether they are undone."""
    if frame.undos and not is_pattern(frame.flow):
        tools = ", ".join(undo.tool for undo in reversed(frame.undos))
        dialogue.turn.flags.append(f"A later write may stand, so these undos were not run: {tools}.")
        frame.undos, frame.irreversible = [], True


def give_up(dialogue: Dialogue) -> None:
    """End the turn with the built-in apology, which does not depend on the author's definition."""
    if any(frame.undos for frame in dialogue.session.stack if is_pattern(frame.flow)):
        dialogue.turn.flags.append("A cancelled flow's writes were not undone.")
    dialogue.session.stack = dialogue.flows[::-1]
    if not dialogue.session.paused:
        dialogue.say(dialogue.last_resort())
    dialogue.listening = True
