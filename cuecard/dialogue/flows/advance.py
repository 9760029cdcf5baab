"""Run the stack until it needs a tool, an open reply or the customer."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from cuecard.core.calls import Request
from cuecard.core.errors import UnreadableError
from cuecard.core.record import Button
from cuecard.core.session import Frame
from cuecard.core.templates import ExpiredError, RenderError, lookup, template
from cuecard.definition.flows import (
    Action,
    CallFlow,
    CancelReminder,
    Collect,
    Conduct,
    Link,
    Remind,
    Review,
    SetSlots,
    is_pattern,
)
from cuecard.dialogue.acknowledging import CHANGED, note_changes_told
from cuecard.dialogue.cards.moves import tend_cards
from cuecard.dialogue.cards.review import review
from cuecard.dialogue.dialogue import Dialogue, Open
from cuecard.dialogue.events import reminders
from cuecard.dialogue.flows import calls, checklist
from cuecard.dialogue.flows.actions import ACTIONS
from cuecard.dialogue.flows.choices import choices_stand
from cuecard.dialogue.flows.collect import collect
from cuecard.dialogue.flows.frames import (
    announce_return,
    begin,
    end,
    enter,
    fail,
    leave_flow,
    link,
    move_on,
    step_of,
    take_up_the_rest,
)
from cuecard.dialogue.flows.handoff import raise_handoff
from cuecard.dialogue.flows.read_back import read_back
from cuecard.dialogue.guards.screened import UNSUPPORTED
from cuecard.dialogue.interview.frame import conduct
from cuecard.dialogue.manners import introduce, way_forward
from cuecard.dialogue.proposals.sign_in import waits_for_sign_in

Need = Request | Open

MAX_CALLS = 80
"""Tool calls and open replies in one turn. A flow that loops is stopped before the graph's own limit."""


def advance(dialogue: Dialogue) -> Need | None:
    while frame := _next_frame(dialogue):
        dialogue.steps += 1
        try:
            if dialogue.steps > dialogue.definition.limits.steps_per_turn:
                raise RenderError(
                    f"it took over {dialogue.definition.limits.steps_per_turn} steps in one turn"
                )
            if need := _fresh_step(dialogue, frame):
                dialogue.calls += 1
                if dialogue.calls > MAX_CALLS:
                    raise RenderError(f"it made over {MAX_CALLS} calls in one turn")
                return need
        except (RenderError, UnreadableError) as error:
            fail(
                dialogue,
                frame,
                f"{frame.flow} stopped at {frame.place[-1][1] if frame.place else 'its start'}: {error}",
            )
    return None


def _next_frame(dialogue: Dialogue) -> Frame | None:
    if dialogue.top is None and dialogue.stuck and not dialogue.listening:
        dialogue.push("pattern_stuck")
    raise_handoff(dialogue)
    frame = dialogue.top
    if frame is None or (dialogue.session.paused and not frame.context.get("handed_over")):
        return None
    if dialogue.listening:
        # A pattern whose last act was to listen is over, and must not stand between question and answer.
        node = dialogue.node(frame)
        over = node is None or (frame.phase == "leave" and [e.target for e in node.edges] == ["END"])
        return frame if is_pattern(frame.flow) and frame.status == "running" and over else None
    return frame


def _fresh_step(dialogue: Dialogue, frame: Frame) -> Need | None:
    try:
        return _step(dialogue, frame)
    except ExpiredError as expired:
        return calls.refresh(dialogue, frame, expired.name)


def _step(dialogue: Dialogue, frame: Frame) -> Need | None:
    node = dialogue.node(frame)
    if frame.status != "running":
        _begin(dialogue, frame)
    elif frame.context.get("guarded"):
        _check_guard_again(dialogue, frame)
    elif frame.context.get("resuming"):
        announce_return(dialogue, frame)
    elif read_back(dialogue, frame):
        return None
    elif tended := tend_cards(dialogue, frame):
        return tended if isinstance(tended, Request) else None
    elif node is None:
        leave_flow(dialogue, frame)
    elif frame.phase == "leave":
        move_on(dialogue, frame)
    else:
        checklist.update(dialogue, frame)
        if frame.phase == "enter" and not is_pattern(frame.flow):
            dialogue.event("step", frame.place[-1][0], node.id)
        match node.step:
            case Collect() as step:
                return _collect(dialogue, frame, step)
            case Action() as step:
                return _action(dialogue, frame, step)
            case Review() as step:
                return review(dialogue, frame, step)
            case Conduct() as step:
                return conduct(dialogue, frame, step)
            case CallFlow(call=flow):
                enter(dialogue, frame, flow)
            case Link(link=flow):
                link(dialogue, frame, flow)
            case step:
                if isinstance(step, SetSlots):
                    _set_slots(dialogue, frame, step)
                elif isinstance(step, Remind | CancelReminder):
                    reminders.run_step(dialogue, frame, step)
                frame.phase = "leave"
    return None


def _collect(dialogue: Dialogue, frame: Frame, step: Collect) -> Need | None:
    answered = frame.phase != "enter" and frame.consent is not None and frame.consent.given is not None
    # A confirmation must not show a choice that has gone.
    if step.confirms and not answered and not choices_stand(dialogue, frame):
        return None
    return collect(dialogue, frame, step)


def _set_slots(dialogue: Dialogue, frame: Frame, step: SetSlots) -> None:
    for slot, value in _values(dialogue, frame, step).items():
        if slot in frame.frozen and step_of(frame) in frame.used:
            continue
        # Only a Rasa project gets past the checks with a value that does not fit.
        with suppress(UnreadableError):
            value = dialogue.typed(slot, value)
        dialogue.set_slot(slot, value)


def _values(dialogue: Dialogue, frame: Frame, step: SetSlots) -> dict[str, Any]:
    # A template may print the slot, so in strict mode nothing that a model composed is copied.
    scope = replace(dialogue.scope(frame), approved=dialogue.mode == "strict")
    return step.values | {
        slot: dialogue.typed(slot, lookup(scope, path)) for slot, path in step.copies.items()
    }


def _begin(dialogue: Dialogue, frame: Frame) -> None:
    if waits_for_sign_in(dialogue, frame):
        return
    if frame.flow == "pattern_stuck":
        dialogue.session.misses = 0
    elif frame.flow == "pattern_already_done":
        frame.context |= way_forward(dialogue)
    if frame.status == "queued" and frame.context.get("guarded"):
        # It may have waited in the queue, or been queued on a field that must be read again.
        if not (dialogue.may_start(frame.flow) and dialogue.guard_holds(frame.flow)):
            end(dialogue, frame, "cancelled", quietly=True)
            part = {"part": dialogue.title(frame.flow)} if dialogue.turn.replies or dialogue.flows else {}
            dialogue.push("pattern_cannot_handle", reason=UNSUPPORTED).context.update(part)
            return
        del frame.context["guarded"]
    introduce(dialogue, frame)
    begin(dialogue, frame)


def _check_guard_again(dialogue: Dialogue, frame: Frame) -> None:
    """Stop a run that is under way if its guard no longer holds."""
    if dialogue.guard_holds(frame.flow, frame):
        del frame.context["guarded"]
        return
    context = {"flow_name": dialogue.title(frame.flow)}
    dialogue.say(dialogue.render("utter_inform_flow_gone", None, context=context))
    end(dialogue, frame, "cancelled")


def _action(dialogue: Dialogue, frame: Frame, step: Action) -> Need | None:
    name = step.action
    if "{{" in name:
        name = template(name).render(dialogue.scope(frame), dialogue.voice.style)
        step = step.model_copy(update={"action": name})
    if name in dialogue.resources.tools:
        return calls.request(dialogue, frame, step)
    if name == "action_listen" and not is_pattern(frame.flow) and take_up_the_rest(dialogue, frame):
        return None
    need, place = None, frame.place
    if name in dialogue.definition.responses:
        reply = dialogue.render(name, frame)
        reply.buttons = reply.buttons or [Button(**b) for b in frame.context.pop("buttons", ())]
        if reply.text or reply.buttons or reply.image or reply.custom:
            dialogue.say(reply)
        if name == CHANGED:
            note_changes_told(dialogue, frame.context)
    elif name in ACTIONS:
        need = ACTIONS[name](dialogue, frame)
        if isinstance(need, Open) and need.kind in ("search", "chitchat"):
            calls.require_results(dialogue, frame)
    else:
        raise RenderError(f"there is no action '{name}'")
    if not isinstance(need, Request) and frame.place == place:
        dialogue.event("action", name)
        frame.phase = "leave"
    return need
