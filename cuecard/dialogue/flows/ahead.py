"""What lies ahead of a run: the steps that it may reach, and the checks that a value has yet to pass."""

from collections.abc import Iterator

from cuecard.core.predicates import predicate
from cuecard.core.session import Frame, Place
from cuecard.core.templates import ExpiredError, RenderError
from cuecard.definition.base import Rejection
from cuecard.definition.flows import Action, CallFlow, Collect, Step
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.frames import collected
from cuecard.dialogue.scope import Scope


def steps_from(dialogue: Dialogue, place: Place) -> Iterator[Step]:
    programs, called = dialogue.definition.programs, set[str]()
    waiting: list[tuple[str, str | None]] = list(place)
    while waiting:
        flow, start = waiting.pop()
        for node in programs[flow].reachable(start) if flow in programs else ():
            yield node.step
            if isinstance(node.step, CallFlow) and node.step.call not in called:
                called.add(node.step.call)
                waiting.append((node.step.call, None))


def writes_unasked(dialogue: Dialogue, frame: Frame) -> bool:
    """Whether a run may come to a write with no confirmation ahead of it."""
    steps, tools = list(steps_from(dialogue, frame.place)), dialogue.resources.tools
    called = (tools[step.action] for step in steps if isinstance(step, Action) and step.action in tools)
    confirms = any(isinstance(step, Collect) and step.always_asks for step in steps)
    return not confirms and any(not tool.settings.read_only for tool in called)


def early_values(dialogue: Dialogue, frame: Frame) -> list[str]:
    """The slots that the customer has filled for a run before it has come to their steps."""
    node, passed = dialogue.node(frame), collected(dialogue, frame)
    here = node.step.collect if node and isinstance(node.step, Collect) else None
    return [
        slot
        for slot, step in dialogue.definition.collects(frame.flow).items()
        if not (slot == here or slot in passed or step.always_asks or slot in dialogue.session.shared)
        and dialogue.slot(slot, frame) not in (None, dialogue.resources.initial.get(slot))
    ]


def certain_rejection(dialogue: Dialogue, frame: Frame, slot: str) -> Rejection | None:
    """The rule that an early value breaks, if it is sure to break one whichever way the run goes."""
    steps = _steps_for(dialogue, frame, slot)
    # A choice may still be a description, and a record may lack fields.
    if any(step.options for step in steps) or dialogue.definition.slots[slot].record or slot in frame.unseen:
        return None
    broken, scope = [], dialogue.scope(frame)
    for step in steps:
        rules = [rule for rule in step.rejections if _can_be_judged(dialogue, frame, rule)]
        broken.append(next((rule for rule in rules if holds_now(dialogue, rule.condition, scope)), None))
    return broken[0] if broken and all(broken) else None


def awaits_check(dialogue: Dialogue, frame: Frame, slot: str) -> bool:
    """Whether an early value has yet to meet a validator, or a rule that rests on what is not known."""
    rules = (rule for step in _steps_for(dialogue, frame, slot) for rule in step.rejections)
    has_validator = f"validate_{slot}" in dialogue.resources.tools
    return has_validator or not all(_can_be_judged(dialogue, frame, rule) for rule in rules)


def holds_now(dialogue: Dialogue, condition: str | bool, scope: Scope) -> bool:
    """A condition that is tried out of turn, or on a value of another type, may have no answer."""
    try:
        return dialogue.holds(condition, scope)
    except (ExpiredError, RenderError):
        return False


def _steps_for(dialogue: Dialogue, frame: Frame, slot: str) -> list[Collect]:
    steps = steps_from(dialogue, frame.place or ((frame.flow, ""),))
    return [step for step in steps if isinstance(step, Collect) and step.collect == slot]


def _can_be_judged(dialogue: Dialogue, frame: Frame, rule: Rejection) -> bool:
    """Whether a rule reads only answers that the run has. A tool may yet set or change anything else."""
    known = [slot for slot in dialogue.asked_for(frame) if slot in dialogue.filled]
    paths = predicate(rule.condition).paths
    names = (path[1] if path[0] == "slots" and path[1:] else path[0] for path in paths)
    return frame.status == "running" and all(name in ("std", *known) for name in names)
