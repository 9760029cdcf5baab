"""The life of a frame: beginning, moving on, rewinding and ending."""

from collections.abc import Iterator
from typing import Literal

from cuecard.core.session import Ended, Fetched, Frame, Place
from cuecard.definition.flows import END, Collect, SetSlots, Step, is_pattern
from cuecard.dialogue import checklist, recall
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.interview.sitting import Sitting

MAX_FAILURES = 3


def owned(d: Dialogue, frame: Frame) -> list[str]:
    return list(dict.fromkeys([*frame.inherited, *d.definition.owns(frame.flow)]))


def begin(d: Dialogue, frame: Frame) -> None:
    """Give the floor to a frame that is queued or was interrupted."""
    resumed = frame.status == "interrupted"
    if not is_pattern(frame.flow):
        d.session.ended = None
        for other in d.flows:
            if other.status == "running":
                other.held = {slot: value for slot in owned(d, other) if (value := d.slot(slot)) is not None}
                other.derived = {call.name: list(call.slots) for call in _own_calls(d, other) if call.slots}
                other.status = "interrupted"
                if other.review:
                    other.review.card.deadline = None
    frame.status = "running"
    frame.context.pop("next", None)
    held, frame.held = frame.held, {}
    for slot, value in held.items():
        if not resumed or d.slot(slot) != value:
            d.set_slot(slot, value)
    if resumed:
        _reclaim(d, frame)
        title = d.title(frame.flow)
        d.push(
            "pattern_continue_interrupted",
            previous_flow_name=title,
            interrupted_flow_names=[title],
            interrupted_flow_ids=[frame.flow],
            interrupted_flow_options=title,
            multiple_flows_interrupted=False,
        )
    else:
        enter(d, frame, frame.flow)


def _own_calls(d: Dialogue, frame: Frame) -> list[Fetched]:
    return [call for call in d.session.fetched if call.run == frame.run]


def _reclaim(d: Dialogue, frame: Frame) -> None:
    """A read whose slots a digression has overwritten must run again before they are used."""
    derived, frame.derived = frame.derived, {}
    for call in _own_calls(d, frame):
        # Another run of the same read may also have set slots that this one left empty.
        rivals = [other for other in d.session.fetched if other.name == call.name and other is not call]
        slots = [*derived.get(call.name, ()), *(slot for rival in rivals for slot in rival.slots)]
        if set(slots) - set(call.slots) and not call.write:
            for other in d.session.fetched:
                other.slots = [slot for slot in other.slots if slot not in slots]
            call.slots, call.expired = list(dict.fromkeys(slots)), True
            d.fresh.discard((call.name, call.run))


def enter(d: Dialogue, frame: Frame, flow: str) -> None:
    """Go to the first step of `flow`, inside the flows that the frame is already in."""
    d.event("flow_started", flow)
    program = d.definition.programs.get(flow)
    _arrive(d, frame, (*frame.place, (flow, program.start if program else "")))


def _arrive(d: Dialogue, frame: Frame, place: Place) -> None:
    """Stand at a step. One that is on the trail is met in a new round of a loop, not in a replay."""
    frame.place, frame.phase = place, "enter"
    passed = [step_at(earlier) for earlier, _ in frame.trail]
    if (here := step_at(place)) not in passed:
        return
    index, node = passed.index(here), d.node(frame)
    del frame.trail[index]
    frame.settled.pop(here, None)
    step = node.step if node else None
    anew = isinstance(step, Collect) and (step.always_asks or d.slot(step.collect) is None)
    # A new answer makes all that follows it new, even if a correction then rewinds to before the loop.
    renewed = isinstance(step, Collect) and anew and step.collect in frame.frozen

    def stands(name: str) -> bool:
        return name in passed[:index] if renewed else name != here

    frame.written, frame.used = list(filter(stands, frame.written)), list(filter(stands, frame.used))


def move_on(d: Dialogue, frame: Frame) -> None:
    """Leave the current step by the first edge whose condition holds."""
    node = d.node(frame)
    assert node
    scope = d.scope(frame)
    edges = (edge for edge in node.edges if edge.condition is None or d.holds(edge.condition, scope))
    target = next((edge.target for edge in edges), END)
    checklist.note(d, frame, node)
    frame.trail.append((frame.place, node.digest))
    _arrive(d, frame, (*frame.place[:-1], (frame.place[-1][0], target)))


def leave_flow(d: Dialogue, frame: Frame) -> None:
    """The innermost flow has reached its end."""
    if len(frame.place) == 1:
        return end(d, frame, "completed")
    d.event("flow_completed", frame.place[-1][0])
    frame.place, frame.phase = frame.place[:-1], "leave"
    return None


def link(d: Dialogue, frame: Frame, flow: str) -> None:
    """Go on as another flow. The slots so far stay until that one ends."""
    if is_pattern(flow) or is_pattern(frame.flow):
        end(d, frame, "completed", quietly=True)
        d.push(flow)
        return
    d.event("flow_completed", frame.flow)
    frame.inherited, chain = owned(d, frame), [*frame.context.get("linked_from", ()), frame.flow]
    if flow in chain:
        _forget_flows(d, frame, chain[chain.index(flow) :])
        del chain[chain.index(flow) :]
    # The trail stays, so that a correction goes back to the flow that asked, and meets its rules.
    frame.context["linked_from"], frame.flow, frame.place, frame.consent = chain, flow, (), None
    enter(d, frame, flow)


def _forget_flows(d: Dialogue, frame: Frame, flows: list[str]) -> None:
    """Coming round to a flow again is a new request, not the old one with its old answers."""
    slots = [slot for flow in flows for slot in d.definition.owns(flow)]
    for slot in slots:
        d.reset_slot(slot)
    frame.frozen = [slot for slot in frame.frozen if slot not in slots]
    frame.skipped = [slot for slot in frame.skipped if slot not in slots]
    frame.trail = [(place, digest) for place, digest in frame.trail if place[0][0] not in flows]
    frame.irreversible |= any(undo.flow in flows for undo in frame.undos)
    frame.undos = [undo for undo in frame.undos if undo.flow not in flows]
    inside = tuple(f"{flow}." for flow in flows)
    frame.written = [step for step in frame.written if not step.startswith(inside)]
    frame.used = [step for step in frame.used if not step.startswith(inside)]
    frame.settled = {step: state for step, state in frame.settled.items() if not step.startswith(inside)}


def passed_steps(d: Dialogue, frame: Frame) -> Iterator[tuple[Place, Step]]:
    for place, _ in frame.trail:
        flow, step = place[-1]
        yield place, d.definition.programs[flow].nodes[step].step


def collected(d: Dialogue, frame: Frame) -> dict[str, Place]:
    """Each slot's earliest passed collect step, leaving out one whose slot was asked for anew since."""
    places: dict[str, Place] = {}
    for place, step in passed_steps(d, frame):
        if isinstance(step, Collect) and (step.collect in frame.frozen or step_at(place) not in frame.used):
            places.setdefault(step.collect, place)
    return places


def collected_at(d: Dialogue, frame: Frame, slots: set[str]) -> Place | None:
    return next((place for slot, place in collected(d, frame).items() if slot in slots), None)


def freeze(d: Dialogue, frame: Frame, slots: list[str]) -> None:
    """A write has used these slots: they stay as they are until the flow itself asks for one again."""
    frame.frozen = list(dict.fromkeys([*frame.frozen, *slots]))
    for place, step in passed_steps(d, frame):
        fills = (
            [step.collect] if isinstance(step, Collect) else step.values if isinstance(step, SetSlots) else ()
        )
        if any(slot in slots for slot in fills) and step_at(place) not in frame.used:
            frame.used.append(step_at(place))


def step_at(place: Place) -> str:
    return ">".join(f"{flow}.{step}" for flow, step in place)


def step_of(frame: Frame) -> str:
    return step_at(frame.place)


def give_way(d: Dialogue, frame: Frame) -> bool:
    """Before a frame puts a question, see whether something else must come first."""
    asked_for = [
        other for other in d.session.stack if other is not frame and other.context.pop("next", False)
    ]
    if d.unread:
        d.listening = True
    elif asked_for:
        d.session.stack = [*(other for other in d.session.stack if other not in asked_for), *asked_for]
    elif d.stuck:
        d.push("pattern_stuck")
    else:
        return False
    return True


def discard_card(d: Dialogue, frame: Frame) -> None:
    if frame.review:
        d.turn.cards.append(frame.review.card.model_copy(update={"status": "discarded", "deadline": None}))
        frame.review = None


def rewind(d: Dialogue, frame: Frame, place: Place | None) -> None:
    """Go back to a step, so that everything since is decided again."""
    places = [passed for passed, _ in frame.trail]
    if place in places:
        discard_card(d, frame)
        del frame.trail[places.index(place) :]
        frame.place, frame.phase, frame.consent = place, "enter", None
        if (flow := place[0][0]) != frame.flow:
            chain = frame.context["linked_from"]
            frame.inherited, frame.flow = owned(d, frame), flow
            frame.context["linked_from"] = chain[: chain.index(flow)]


def end(
    d: Dialogue, frame: Frame, how: Literal["completed", "refused", "cancelled"], *, quietly: bool = False
) -> None:
    """Take a frame off the stack and reset its slots."""
    d.session.stack.remove(frame)
    _wind_up(d, frame, how)
    for flow in reversed([flow for flow, _ in frame.place] or [frame.flow]):
        d.event("flow_completed" if how == "completed" else "flow_cancelled", flow)
    if how != "cancelled" and not is_pattern(frame.flow):
        steps = d.definition.collects(frame.flow)
        answers = {
            slot: None if slot in d.playbook.sensitive else d.slot(slot)
            for slot in [*frame.frozen, *steps]
            if slot in d.definition.slots and not (slot in steps and steps[slot].always_asks)
        }
        wrote = frame.wrote if how == "completed" else frame.irreversible
        d.session.ended = Ended(flow=frame.flow, slots=answers, wrote=wrote)
    if frame.status != "queued":
        in_use = {slot for f in d.flows if f.status == "running" for slot in owned(d, f)}
        for slot in owned(d, frame):
            if slot not in in_use:
                d.reset_slot(slot)
    ended = d.definition.flows.get(frame.flow)
    if not (quietly or is_pattern(frame.flow) or d.flows) and (ended is None or ended.run_pattern_completed):
        d.push("pattern_completed", at=0, previous_flow_name=d.title(frame.flow))


def _wind_up(d: Dialogue, frame: Frame, how: str) -> None:
    """Learn from a flow that the customer saw through; take back what one that stopped short can."""
    discard_card(d, frame)
    if frame.interview and frame.interview.name in d.definition.interviews:
        d.turn.interview = Sitting.of(d, frame.interview).progress("cancelled")
    if how != "completed" and frame.undos and not is_pattern(frame.flow):
        # A flow that linked here was completed, and its writes stand.
        own = [undo for undo in frame.undos if undo.flow == frame.flow]
        frame.irreversible |= own != frame.undos
        if own:
            d.push("pattern_undo").undos = own
    if how == "completed":
        checklist.update(d, frame, finished=True)
    else:
        checklist.clear(d, frame)
    if how == "completed" and not is_pattern(frame.flow):
        recall.learn(d, frame)


def fail(d: Dialogue, frame: Frame | None, error: str, kind: str = "rasa_internal_error_default") -> None:
    """Cancel the frame at fault and apologise. The cause goes to the record, never to the customer."""
    d.turn.errors.append(error)
    d.failures += 1
    d.steps, d.calls, d.listening = 0, 0, False
    just_done = d.last_write == "done" and d.session.ended is not None and d.session.ended.wrote
    stands = just_done or (frame is not None and frame.irreversible)
    if kind == "after_write" or (stands and kind != "outcome_unknown"):
        # "That went through" is true only of a write that has just gone through.
        kind = {"done": "after_write", "unknown": "outcome_unknown"}.get(d.last_write, "midway")
    if frame and frame in d.session.stack:
        end(d, frame, "cancelled", quietly=True)
    if d.failures < MAX_FAILURES and not (frame and frame.flow == "pattern_internal_error"):
        d.push("pattern_internal_error", error_type=kind, info={})
    else:
        give_up(d)


def give_up(d: Dialogue) -> None:
    """End the turn with the one apology that no author's mistake can break."""
    if any(frame.undos for frame in d.session.stack if is_pattern(frame.flow)):
        d.turn.flags.append("A cancelled flow's writes were not undone.")
    d.session.stack = d.flows[::-1]
    if not d.session.paused:
        d.say(d.last_resort())
    d.listening = True
