"""The state of the dialogue as readers, guards and people need to see it."""

from typing import Any

from cuecard.core.commands import Command, SetSlot
from cuecard.core.record import Position
from cuecard.core.session import Frame
from cuecard.definition.flows import Collect, is_pattern
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.frames import passed_steps
from cuecard.dialogue.payloads import read_payload
from cuecard.language.situation import Option, Situation


def situation(d: Dialogue) -> Situation:
    step, ended = d.waiting, None if d.active else d.session.ended
    replies = d.session.last_replies
    buttons = d.session.buttons
    details = (
        {option.label: option.details for option in d.top.options.get(step.collect, ())}
        if step and d.top
        else {}
    )
    slots: dict[str, Any] = {}
    for frame in d.session.stack:
        slots |= {slot: d.slot(slot, frame) for slot in settable(d, frame)}
    return Situation(
        now=d.now,
        locale=d.locale,
        flow=d.active.flow if d.active else None,
        asked=step.collect if step else None,
        said=replies[-1].text if replies else "",
        confirming=confirming(d),
        slots=slots,
        recent_flow=ended.flow if ended else None,
        recent=ended.slots if ended else {},
        blocked=frozenset(flow for flow in d.definition.guarded_flows if not d.may_start(flow)),
        offered=[Option(b.title, _commands(d, b.payload), details.get(b.title, {})) for b in buttons],
    )


def offered(d: Dialogue) -> list[Command]:
    """What the buttons of the last replies stand for."""
    buttons = d.session.buttons
    return [command for button in buttons for command in read_payload(d.playbook, button.payload) or ()]


def _commands(d: Dialogue, payload: str) -> tuple[Command, ...]:
    """A button whose payload is a bare code, such as an account's number, answers its question with that."""
    step = d.waiting
    is_code = " " not in payload and any(map(str.isdigit, payload))
    answers = step and is_code and d.definition.slots[step.collect].type in ("text", "any")
    commands = read_payload(d.playbook, payload)
    return tuple(commands or ([SetSlot(step.collect, payload)] if step and answers else ()))


def confirming(d: Dialogue) -> bool:
    """Whether the last thing said was a confirmation, so that a yes can only be to that."""
    return bool(d.top and d.waiting and d.waiting.confirms and d.session.asking == d.top.run)


def settable(d: Dialogue, frame: Frame) -> list[str]:
    """The slots that a message may set for a frame."""
    asked = d.waiting.collect if d.waiting and frame is d.top else None
    passed = {step.collect: step for _, step in passed_steps(d, frame) if isinstance(step, Collect)}
    steps = d.definition.collects(frame.flow)
    steps = steps | {slot: step for slot, step in passed.items() if slot not in steps}
    names = [] if is_pattern(frame.flow) else [*steps, *frame.inherited]
    return [
        slot
        for slot in dict.fromkeys([*names, *filter(None, [asked])])
        if not d.definition.slots[slot].controlled
        and (slot == asked or (slot in steps and not steps[slot].confirms) or slot in frame.frozen)
    ]


def positions(d: Dialogue) -> list[Position]:
    """The stack, topmost first."""
    return [
        Position(
            flow=frame.flow,
            step=frame.place[-1][1] if frame.place else None,
            status=frame.status,
            inside=[flow for flow, _ in frame.place[1:]],
        )
        for frame in reversed(d.session.stack)
    ]
