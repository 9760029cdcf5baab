"""Asking for tool calls, and taking in how they ended."""

from contextlib import suppress
from typing import Any

from cuecard.core.calls import Outcome, Request
from cuecard.core.errors import UnreadableError
from cuecard.core.record import Reply
from cuecard.core.session import Fetched, Frame
from cuecard.core.templates import ExpiredError, RenderError, lookup
from cuecard.definition.flows import Action, Fixed
from cuecard.dialogue import consent
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.frames import collected_at, end, fail, rewind


def sources(d: Dialogue, step: Action) -> dict[str, tuple[str, ...]]:
    """Where each of a tool's arguments is read from."""
    parameters = d.playbook.tools[step.action].parameters
    by_name = {name: ("slots", name) for name in parameters if name in d.definition.slots}
    written = {k: ("slots", *p) if p[0] in d.definition.slots else p for k, p in step.sources.items()}
    return {name: path for name, path in by_name.items() if name not in step.args} | written


def request(
    d: Dialogue, frame: Frame, step: Action, purpose: Any = "step", *, only: bool = False
) -> Request | None:
    """The call that a step makes, or None if the frame was moved instead. `only` passes no slot by name."""
    settings = d.playbook.tools[step.action].settings
    paths = {} if only else sources(d, step)
    if not settings.read_only and _pass(frame) in frame.written:
        frame.phase = "leave"
        return None
    used = [path[1] for path in paths.values() if path[0] == "slots" and path[1:]]
    if purpose == "step" and settings.needs_consent and not consent.covers(d, frame, used):
        _seek_consent(d, frame, step)
        return None
    scope = d.scope(frame)
    args = {name: lookup(scope, path) for name, path in paths.items()}
    args |= {name: fixed.value for name, fixed in step.args.items() if isinstance(fixed, Fixed)}
    key = None
    if not settings.read_only:
        key = f"{d.session.uid}/{frame.run}/{_step(frame)}/{frame.visits.get(_step(frame), 0)}"
    return Request(step.action, args, step.alias or step.action, frame.run, purpose, key)


def refresh(d: Dialogue, frame: Frame, name: str) -> Request:
    """Run again, once, the read whose expired field is needed."""
    call = d.scope(frame).fetched(name)
    if call is None or call.write or name in d.fresh or call.tool not in d.playbook.tools:
        raise RenderError(f"'{name}' has expired and cannot be read again")
    return Request(call.tool, call.args, name, frame.run, "refresh")


def absorb(d: Dialogue, asked: Request, outcome: Outcome) -> None:
    """Let a call's outcome take effect."""
    frame = d.frame(asked.run)
    assert frame
    d.event("action", asked.tool)
    if asked.key:
        frame.visits[_step(frame)] = frame.visits.get(_step(frame), 0) + 1
        if asked.purpose == "step" and outcome.status in ("done", "unknown"):
            _wrote(d, frame, asked, outcome)
    if asked.purpose == "handoff":
        return _handed(d, frame, outcome)
    if outcome.status == "unknown":
        d.turn.flags.append(f"The outcome of {asked.tool} is unknown.")
        return fail(d, frame, f"{asked.tool}: {outcome.error}", "outcome_unknown")
    if outcome.status == "failed":
        return fail(d, frame, f"{asked.tool}: {outcome.error}")
    if outcome.status == "done" and outcome.args is not None:
        end(d, frame, "cancelled", quietly=True)
        d.push("pattern_already_done")
        return None
    if outcome.status == "refused":
        return _refused(d, frame, asked, outcome)
    return _done(d, frame, asked, outcome)


def _step(frame: Frame) -> str:
    return ">".join(f"{flow}.{step}" for flow, step in frame.place)


def _pass(frame: Frame) -> str:
    """Tells this pass through a step from the next round of a loop, but not from a replay after a rewind."""
    return f"{_step(frame)}#{sum(place == frame.place for place, _ in frame.trail)}"


def _seek_consent(d: Dialogue, frame: Frame, step: Action) -> None:
    asked = frame.consent
    if asked is None:
        fail(d, frame, f"{step.action} is a write, and was reached with no confirmation.")
    elif asked.given is False:
        end(d, frame, "cancelled")
        d.push("pattern_cancel_flow", canceled_name=d.title(frame.flow), canceled_frames=[])
    else:
        # The latest asking is the one to repeat: earlier rounds of a loop are over.
        last = max(index for index, (place, _) in enumerate(frame.trail) if place == asked.place)
        del frame.trail[last:]
        frame.place, frame.phase, frame.consent = asked.place, "enter", None
        d.say(d.render("utter_values_changed"))


def _wrote(d: Dialogue, frame: Frame, asked: Request, outcome: Outcome) -> None:
    node = d.node(frame)
    assert node and isinstance(node.step, Action)
    step = node.step if node.step.action == asked.tool else Action(action=asked.tool)
    inputs = [path[1] for path in sources(d, step).values() if path[0] == "slots" and path[1:]]
    if d.playbook.tools[asked.tool].settings.needs_consent:
        # The yes was for the whole path that led here, so none of it can be taken back.
        inputs += [slot for slot in d.definition.collects(frame.flow) if collected_at(d, frame, {slot})]
        frame.consent, frame.wrote = None, frame.wrote or outcome.status == "done"
    frame.frozen = list(dict.fromkeys([*frame.frozen, *inputs]))
    frame.written.append(_pass(frame))
    expire(d, keep_run=frame.run, keep_slots=inputs)


def expire(d: Dialogue, keep_run: int | None = None, keep_slots: list[str] | None = None) -> None:
    """A write has happened. Its run keeps its own writes' results, and its receipt the values written."""
    d.fresh.clear()
    d.supplied.clear()
    for call in d.session.fetched:
        call.expired = call.expired or not (call.write and call.run == keep_run)
        call.slots = [slot for slot in call.slots if slot not in (keep_slots or ())]


def _done(d: Dialogue, frame: Frame, asked: Request, outcome: Outcome) -> None:
    session = d.session
    for call in session.fetched:
        if call.name == asked.name and call.expired:
            call.slots = []
    session.fetched = [call for call in session.fetched if not _replaces(d, asked, call)]
    for slot, value in outcome.slots.items():
        if slot not in d.definition.slots:
            return fail(d, frame, f"{asked.tool} set '{slot}', which is not a slot.")
        # Tools are trusted: a value that does not fit the type is kept as they gave it.
        with suppress(UnreadableError):
            value = d.typed(slot, value)
        d.set_slot(slot, value)
    collected = d.definition.collects((d.active or frame).flow)
    derived = [] if asked.key else [slot for slot in outcome.slots if slot not in collected]
    session.fetched.append(
        Fetched(
            name=asked.name,
            tool=asked.tool,
            run=frame.run,
            args=asked.args,
            data=outcome.data,
            at=d.now,
            write=asked.key is not None,
            slots=derived,
        )
    )
    d.fresh.add(asked.name)
    if asked.purpose == "refresh":
        return None
    d.supplied += outcome.responses
    _relay(d, frame, outcome)
    if asked.purpose == "ask":
        frame.phase, d.asking, d.listening = "asked", frame.run, True
    elif asked.purpose == "validate":
        frame.phase = "checked"
    else:
        frame.phase = "leave"
    return None


def _replaces(d: Dialogue, asked: Request, call: Fetched) -> bool:
    """A call replaces its run's last one of that name, and a finished run's with the same arguments."""
    same = call.run == asked.run or (call.args == asked.args and not d.frame(call.run))
    return call.name == asked.name and same


def _refused(d: Dialogue, frame: Frame, asked: Request, outcome: Outcome) -> None:
    d.session.fetched = [call for call in d.session.fetched if not _replaces(d, asked, call)]
    outcome.replies = outcome.replies or [Reply(text="", response="utter_refused")]
    _relay(d, frame, outcome)
    frame.consent = None
    waiting = asked.tool.removeprefix("validate_") if asked.purpose == "validate" else None
    slot = outcome.ask or waiting
    place = frame.place if slot and slot == waiting else collected_at(d, frame, {slot or ""})
    if slot is None or place is None or slot in frame.frozen:
        return end(d, frame, "refused")
    rewind(frame, place)
    frame.phase = "fill"
    d.set_slot(slot, None)
    return d.miss()


def _handed(d: Dialogue, frame: Frame, outcome: Outcome) -> None:
    taken = outcome.status == "done" and outcome.data is not False
    if outcome.error:
        d.turn.errors.append(f"The handoff failed: {outcome.error}")
    d.turn.flags.append("handoff" if taken else "The customer asked for a person, and nobody took over.")
    frame.context["handed_over"], d.session.paused, frame.phase = taken, taken, "leave"


def _relay(d: Dialogue, frame: Frame, outcome: Outcome) -> None:
    """Say what the tool wants said. Its own words are text, never a template."""
    for reply in outcome.replies:
        if reply.response and not reply.text:
            if reply.response not in d.definition.responses:
                raise RenderError(f"a tool named the response '{reply.response}', which does not exist")
            try:
                reply = d.render(reply.response, frame, **outcome.values | reply.metadata)
            except ExpiredError as error:
                raise RenderError(f"{reply.response} needs a value that has expired: {error}") from None
        d.say(reply)
