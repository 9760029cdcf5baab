"""The life of a frame: beginning, moving on, rewinding and ending."""

from typing import Literal

from cuecard.core.session import Ended, Frame, Place
from cuecard.definition.flows import END, Collect, is_pattern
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


def enter(d: Dialogue, frame: Frame, flow: str) -> None:
    """Go to the first step of `flow`, inside the flows that the frame is already in."""
    d.event("flow_started", flow)
    program = d.definition.programs.get(flow)
    frame.place, frame.phase = (*frame.place, (flow, program.start if program else "")), "enter"


def move_on(d: Dialogue, frame: Frame) -> None:
    """Leave the current step by the first edge whose condition holds."""
    node = d.node(frame)
    assert node
    scope = d.scope(frame)
    edges = (edge for edge in node.edges if edge.condition is None or d.holds(edge.condition, scope))
    target = next((edge.target for edge in edges), END)
    checklist.note(d, frame, node)
    frame.trail.append((frame.place, node.digest))
    frame.place, frame.phase = (*frame.place[:-1], (frame.place[-1][0], target)), "enter"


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
        # Coming round to a flow again is a new request, not the old one with its old answers.
        for slot in d.definition.owns(flow):
            d.reset_slot(slot)
        frame.frozen = [slot for slot in frame.frozen if slot not in d.definition.owns(flow)]
    frame.context["linked_from"] = list(dict.fromkeys(chain))
    frame.flow, frame.place, frame.trail, frame.consent = flow, (), [], None
    frame.written, frame.settled = [], {}
    enter(d, frame, flow)


def collected_at(d: Dialogue, frame: Frame, slots: set[str]) -> Place | None:
    """The earliest passed step that collected one of `slots`."""
    for place, _ in frame.trail:
        flow, step = place[-1]
        node = d.definition.programs[flow].nodes[step]
        if isinstance(node.step, Collect) and node.step.collect in slots:
            return place
    return None


def step_of(frame: Frame) -> str:
    return ">".join(f"{flow}.{step}" for flow, step in frame.place)


def pass_of(frame: Frame) -> str:
    """Tells this pass through a step from the next round of a loop, but not from a replay after a rewind."""
    return f"{step_of(frame)}#{sum(place == frame.place for place, _ in frame.trail)}"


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
    """Go back to the first pass of a step, so that everything since is decided again."""
    places = [passed for passed, _ in frame.trail]
    if place in places:
        discard_card(d, frame)
        del frame.trail[places.index(place) :]
        frame.place, frame.phase, frame.consent = place, "enter", None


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
        d.session.ended = Ended(flow=frame.flow, slots=answers, wrote=frame.wrote)
    if frame.status != "queued":
        in_use = {slot for f in d.flows if f.status == "running" for slot in owned(d, f)}
        for slot in owned(d, frame):
            if slot not in in_use:
                d.reset_slot(slot)
    ended = d.definition.flows.get(frame.flow)
    if not (quietly or is_pattern(frame.flow) or d.flows) and (ended is None or ended.run_pattern_completed):
        d.push("pattern_completed", at=0, previous_flow_name=d.title(frame.flow))


def _wind_up(d: Dialogue, frame: Frame, how: str) -> None:
    """Learn from a flow that the customer saw through; take back what a cancelled one can."""
    discard_card(d, frame)
    if frame.interview and frame.interview.name in d.definition.interviews:
        d.turn.interview = Sitting.of(d, frame.interview).progress("cancelled")
    if how == "cancelled" and frame.undos and not is_pattern(frame.flow):
        d.push("pattern_undo").undos = frame.undos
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
    d.steps = 0
    if frame in d.session.stack:
        assert frame
        kind = "after_write" if frame.irreversible and kind != "outcome_unknown" else kind
        end(d, frame, "cancelled", quietly=True)
    if d.failures < MAX_FAILURES and not (frame and frame.flow == "pattern_internal_error"):
        d.push("pattern_internal_error", error_type=kind, info={})
    else:
        give_up(d)


def give_up(d: Dialogue) -> None:
    """End the turn with the one apology that no author's mistake can break."""
    d.session.stack = d.flows[::-1]
    d.say(d.last_resort())
    d.listening = True
