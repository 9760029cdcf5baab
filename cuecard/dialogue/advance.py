"""Run the stack until it needs a tool, an open reply or the customer."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from cuecard.core.calls import Request
from cuecard.core.errors import UnreadableError
from cuecard.core.record import Button
from cuecard.core.session import Frame
from cuecard.core.templates import ExpiredError, RenderError, lookup, template
from cuecard.definition.flows import Action, Call, Collect, Conduct, Link, Review, SetSlots, is_pattern
from cuecard.dialogue import calls, checklist
from cuecard.dialogue.actions import ACTIONS
from cuecard.dialogue.cards import review
from cuecard.dialogue.collect import collect
from cuecard.dialogue.dialogue import Dialogue, Open
from cuecard.dialogue.frames import begin, end, enter, fail, leave_flow, link, move_on, step_of
from cuecard.dialogue.interview.frame import conduct

Need = Request | Open

MAX_CALLS = 80
"""Tool calls and open replies in one turn. A flow that loops is stopped before the graph's own limit."""


def advance(d: Dialogue) -> Need | None:
    while frame := _next_frame(d):
        d.steps += 1
        try:
            if d.steps > d.definition.limits.steps_per_turn:
                raise RenderError(f"it took over {d.definition.limits.steps_per_turn} steps in one turn")
            if need := _fresh_step(d, frame):
                d.calls += 1
                if d.calls > MAX_CALLS:
                    raise RenderError(f"it made over {MAX_CALLS} calls in one turn")
                return need
        except (RenderError, UnreadableError) as error:
            fail(
                d,
                frame,
                f"{frame.flow} stopped at {frame.place[-1][1] if frame.place else 'its start'}: {error}",
            )
    return None


def _next_frame(d: Dialogue) -> Frame | None:
    if d.top is None and d.stuck and not d.listening:
        d.push("pattern_stuck")
    frame = d.top
    if frame is None or (d.session.paused and not frame.context.get("handed_over")):
        return None
    if d.listening:
        # A pattern whose last act was to listen is over, and must not stand between question and answer.
        node = d.node(frame)
        over = node is None or (frame.phase == "leave" and [e.target for e in node.edges] == ["END"])
        return frame if is_pattern(frame.flow) and frame.status == "running" and over else None
    return frame


def _fresh_step(d: Dialogue, frame: Frame) -> Need | None:
    try:
        return _step(d, frame)
    except ExpiredError as expired:
        return calls.refresh(d, frame, expired.name)


def _step(d: Dialogue, frame: Frame) -> Need | None:
    node = d.node(frame)
    if frame.status != "running":
        _begin(d, frame)
    elif node is None:
        leave_flow(d, frame)
    elif frame.phase == "leave":
        move_on(d, frame)
    else:
        checklist.update(d, frame)
        if frame.phase == "enter" and not is_pattern(frame.flow):
            d.event("step", frame.place[-1][0], node.id)
        match node.step:
            case Collect() as step:
                return collect(d, frame, step)
            case Action() as step:
                return _action(d, frame, step)
            case Review() as step:
                return review(d, frame, step)
            case Conduct() as step:
                return conduct(d, frame, step)
            case Call(call=flow):
                enter(d, frame, flow)
            case Link(link=flow):
                link(d, frame, flow)
            case step:
                for slot, value in (_values(d, frame, step) if isinstance(step, SetSlots) else {}).items():
                    if slot in frame.frozen and step_of(frame) in frame.used:
                        continue
                    # Only a Rasa project gets past the checks with a value that does not fit.
                    with suppress(UnreadableError):
                        value = d.typed(slot, value)
                    d.set_slot(slot, value)
                frame.phase = "leave"
    return None


def _values(d: Dialogue, frame: Frame, step: SetSlots) -> dict[str, Any]:
    # A template may print the slot, so in strict mode nothing that a model composed is copied.
    scope = replace(d.scope(frame), approved=d.mode == "strict")
    return step.values | {slot: d.typed(slot, lookup(scope, path)) for slot, path in step.copies.items()}


def _begin(d: Dialogue, frame: Frame) -> None:
    if frame.flow == "pattern_stuck":
        d.session.misses = 0
    # A flow that waited in the queue may have lost its right to start.
    if frame.context.pop("guarded", False) and not d.may_start(frame.flow):
        end(d, frame, "cancelled", quietly=True)
        d.push("pattern_cannot_handle", reason="cannot_handle_not_supported")
    else:
        begin(d, frame)


def _action(d: Dialogue, frame: Frame, step: Action) -> Need | None:
    name = step.action
    if "{{" in name:
        name = template(name).render(d.scope(frame), d.voice.style)
        step = step.model_copy(update={"action": name})
    if name in d.playbook.tools:
        return calls.request(d, frame, step)
    need, place = None, frame.place
    if name in d.definition.responses:
        reply = d.render(name, frame)
        reply.buttons = reply.buttons or [Button(**b) for b in frame.context.pop("buttons", ())]
        if reply.text or reply.buttons or reply.image or reply.custom:
            d.say(reply)
    elif name in ACTIONS:
        need = ACTIONS[name](d, frame)
    else:
        raise RenderError(f"there is no action '{name}'")
    if not isinstance(need, Request) and frame.place == place:
        d.event("action", name)
        frame.phase = "leave"
    return need
