"""The state of the dialogue as readers, guards and people need to see it."""

from typing import Any

from cuecard.core.commands import Command, SetSlot
from cuecard.core.record import Position
from cuecard.core.session import Frame
from cuecard.definition.flows import Collect, is_pattern
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.frames import passed_steps
from cuecard.dialogue.guards.payloads import read_payload
from cuecard.language.situation import Option, Situation


def situation(dialogue: Dialogue) -> Situation:
    step, ended = dialogue.waiting, None if dialogue.active else dialogue.session.ended
    replies = dialogue.session.last_replies
    buttons = dialogue.session.buttons
    details = (
        {option.label: option.details for option in dialogue.top.options.get(step.collect, ())}
        if step and dialogue.top
        else {}
    )
    slots: dict[str, Any] = {}
    for frame in dialogue.session.stack:
        slots |= {slot: dialogue.slot(slot, frame) for slot in settable(dialogue, frame)}
    return Situation(
        now=dialogue.now,
        locale=dialogue.locale,
        flow=dialogue.active.flow if dialogue.active else None,
        asked=step.collect if step else None,
        said=replies[-1].text if replies else "",
        confirming=confirming(dialogue),
        slots=slots,
        recent_flow=ended.flow if ended else None,
        recent=ended.slots if ended else {},
        blocked=frozenset(flow for flow in dialogue.definition.guarded_flows if not dialogue.may_start(flow)),
        offered=[Option(b.title, _commands(dialogue, b.payload), details.get(b.title, {})) for b in buttons],
    )


def offered(dialogue: Dialogue) -> list[Command]:
    """What the buttons of the last replies stand for."""
    buttons = dialogue.session.buttons
    return [
        command for button in buttons for command in read_payload(dialogue.resources, button.payload) or ()
    ]


def _commands(dialogue: Dialogue, payload: str) -> tuple[Command, ...]:
    """A button whose payload is a bare code, such as an account's number, answers its question with that."""
    step = dialogue.waiting
    is_code = " " not in payload and any(map(str.isdigit, payload))
    answers = step and is_code and dialogue.definition.slots[step.collect].type in ("text", "any")
    commands = read_payload(dialogue.resources, payload)
    return tuple(commands or ([SetSlot(step.collect, payload)] if step and answers else ()))


def confirming(dialogue: Dialogue) -> bool:
    """Whether the last thing said was a confirmation, so that a yes can only be to that."""
    return bool(
        dialogue.top
        and dialogue.waiting
        and dialogue.waiting.confirms
        and dialogue.session.asking == dialogue.top.run
    )


def settable(dialogue: Dialogue, frame: Frame) -> list[str]:
    """The slots that a message may set for a frame."""
    asked = dialogue.waiting.collect if dialogue.waiting and frame is dialogue.top else None
    passed = {step.collect: step for _, step in passed_steps(dialogue, frame) if isinstance(step, Collect)}
    steps = dialogue.definition.collects(frame.flow)
    steps = steps | {slot: step for slot, step in passed.items() if slot not in steps}
    names = [] if is_pattern(frame.flow) else [*steps, *frame.inherited]
    return [
        slot
        for slot in dict.fromkeys([*names, *filter(None, [asked])])
        if not dialogue.definition.slots[slot].controlled
        and (slot == asked or (slot in steps and not steps[slot].confirms) or slot in frame.frozen)
    ]


def positions(dialogue: Dialogue) -> list[Position]:
    """The stack, topmost first."""
    return [
        Position(
            flow=frame.flow,
            step=frame.place[-1][1] if frame.place else None,
            status=frame.status,
            inside=[flow for flow, _ in frame.place[1:]],
        )
        for frame in reversed(dialogue.session.stack)
    ]
