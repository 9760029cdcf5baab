"""Asking for tool calls: their arguments, their identity, and the consent that a write needs."""

from typing import Any

from cuecard.core.calls import Purpose, Request
from cuecard.core.session import Frame
from cuecard.core.templates import ExpiredError, RenderError, lookup
from cuecard.definition.flows import Action, Fixed, ToolStep
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.choices import choices_stand, passed_choices
from cuecard.dialogue.flows.frames import end, fail, rewind, step_of
from cuecard.dialogue.guards import consent
from cuecard.dialogue.options import source_of


def sources(dialogue: Dialogue, step: ToolStep, tool: str) -> dict[str, tuple[str, ...]]:
    """Where each of a tool's arguments is read from."""
    parameters, slots = dialogue.resources.tools[tool].parameters, dialogue.definition.slots
    by_name = {name: (name,) for name in parameters if name in slots and name not in step.args}
    paths = by_name | {name: path for name, path in step.sources.items() if name in parameters}
    return {name: ("slots", *path) if path[0] in slots else path for name, path in paths.items()}


def slots_used(dialogue: Dialogue, step: ToolStep, tool: str) -> list[str]:
    return [path[1] for path in sources(dialogue, step, tool).values() if path[0] == "slots" and path[1:]]


def arguments(dialogue: Dialogue, frame: Frame, step: ToolStep, tool: str, **own: Any) -> dict[str, Any]:
    """The tool's arguments. Those in `own` are passed only if it takes them."""
    scope = dialogue.scope(frame)
    args = {
        name: lookup(scope, path) for name, path in sources(dialogue, step, tool).items() if name not in own
    }
    args |= {name: fixed.value for name, fixed in step.args.items() if isinstance(fixed, Fixed)} | own
    return {name: value for name, value in args.items() if name in dialogue.resources.tools[tool].parameters}


def write_key(dialogue: Dialogue, frame: Frame) -> str:
    """What the journal knows a step's write by: its session, flow run, step and visit."""
    return f"{dialogue.session.uid}/{frame.run}/{step_of(frame)}/{frame.visits.get(step_of(frame), 0)}"


def identified(
    dialogue: Dialogue,
    frame: Frame,
    tool: str,
    args: dict[str, Any],
    purpose: Purpose,
    name: str | None = None,
) -> Request:
    """A request for a call. Only a write has a key."""
    key = None if dialogue.resources.tools[tool].settings.read_only else write_key(dialogue, frame)
    return Request(tool, args, name or tool, frame.run, purpose, key)


def request(dialogue: Dialogue, frame: Frame, step: Action, purpose: Purpose = "step") -> Request | None:
    """The call that a step makes, or None if the frame was moved instead."""
    tool, settings = step.action, dialogue.resources.tools[step.action].settings
    if not settings.read_only and step_of(frame) in frame.written:
        frame.phase = "leave"
        return None
    if purpose == "step" and settings.needs_consent:
        if frame.consent and frame.consent.given and not _choices_stand(dialogue, frame):
            return None
        if not consent.covers(dialogue, frame, slots_used(dialogue, step, tool)):
            _seek_consent(dialogue, frame, tool)
            return None
    return identified(dialogue, frame, tool, arguments(dialogue, frame, step, tool), purpose, step.alias)


def refresh(dialogue: Dialogue, frame: Frame, name: str) -> Request:
    """Run again, once, the read whose expired field is needed."""
    call = dialogue.scope(frame).fetched(name)
    if (
        call is None
        or call.write
        or (name, frame.run) in dialogue.fresh
        or call.tool not in dialogue.resources.tools
    ):
        raise RenderError(f"'{name}' has expired and cannot be read again")
    if not dialogue.resources.tools[call.tool].settings.read_only:
        raise RenderError(f"'{name}' has expired, and {call.tool} is no longer read-only")
    return Request(call.tool, call.args, name, frame.run, "refresh")


def require_results(dialogue: Dialogue, frame: Frame) -> None:
    """Raise `ExpiredError` for a guideline's read that an open reply needs, if a write has expired it.

    The model saw these results as it read "yes, and how much is X?".
    """
    made = dialogue.turn.tool_calls
    if not (writes := [at for at, call in enumerate(made) if call.write]):
        return
    guidelines, tools = dialogue.definition.guidelines, dialogue.resources.tools
    wanted = {tool for name in dialogue.turn.guidelines for tool in guidelines[name].tools}
    for name in sorted(wanted.intersection(tools) - {call.name for call in made[writes[-1] :]}):
        call = dialogue.scope(frame).fetched(name)
        if call and call.expired and call.tool == name and tools[name].settings.read_only:
            raise ExpiredError(name)


def _choices_stand(dialogue: Dialogue, frame: Frame) -> bool:
    """Read the options again before a write, and go back to a choice that is no longer among them."""
    consent.require_fresh(dialogue, frame, [source_of(step) for _, step in passed_choices(dialogue, frame)])
    return choices_stand(dialogue, frame)


def _seek_consent(dialogue: Dialogue, frame: Frame, tool: str) -> None:
    asked = frame.consent
    if asked is None:
        fail(dialogue, frame, f"{tool} is a write, and was reached with no confirmation.")
    elif not asked.given:
        end(dialogue, frame, "cancelled")
        dialogue.push("pattern_cancel_flow", canceled_name=dialogue.title(frame.flow), canceled_frames=[])
    else:
        rewind(dialogue, frame, asked.place)
        dialogue.say(dialogue.render("utter_values_changed"))
