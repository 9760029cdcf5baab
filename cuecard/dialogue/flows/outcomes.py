"""Apply the outcome of a tool call to the dialogue."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from cuecard.core.calls import Outcome, Request
from cuecard.core.errors import UnreadableError
from cuecard.core.record import Reply
from cuecard.core.session import Fetched, Frame, Undo
from cuecard.core.templates import ExpiredError, RenderError
from cuecard.definition.flows import Action, Review, ToolStep, is_pattern
from cuecard.dialogue.cards import ledger, review, withdrawing
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.events.reminders import take_from_tool
from cuecard.dialogue.flows.actions import action_restart
from cuecard.dialogue.flows.calls import slots_used
from cuecard.dialogue.flows.frames import (
    collected,
    collected_at,
    end,
    fail,
    freeze,
    rewind,
    step_of,
    withhold_undos,
)
from cuecard.dialogue.options import OptionLabels

ASKER = "asker"
"""In a follow-up's context: the step whose read asked for it. A write that it makes counts as that step's."""


def absorb(dialogue: Dialogue, asked: Request, outcome: Outcome) -> None:
    frame = dialogue.frame(asked.run)
    assert frame
    dialogue.event("action", asked.tool)
    if asked.key:
        frame.visits[step_of(frame)] = frame.visits.get(step_of(frame), 0) + 1
        if asked.purpose in ("step", "apply") and outcome.status in ("done", "unknown"):
            _wrote(dialogue, frame, asked, outcome)
    if asked.purpose == "handoff":
        _handed(dialogue, frame, outcome)
    elif asked.purpose == "undo":
        _undone(dialogue, frame, asked, outcome)
    elif outcome.status == "unknown":
        dialogue.turn.flags.append(f"The outcome of {asked.tool} is unknown.")
        fail(dialogue, frame, f"{asked.tool}: {outcome.error}", "outcome_unknown")
    elif outcome.status == "failed" and frame.review:
        # Nothing has changed, so the card and all that was accepted before it are kept.
        dialogue.turn.errors.append(f"{asked.tool}: {outcome.error}")
        dialogue.say(dialogue.render("utter_not_done" if outcome.rejected else "utter_internal_error_rasa"))
        review.hold(frame)
        dialogue.miss()
    elif outcome.status == "failed" and (frame.flow, asked.purpose) == ("pattern_session_start", "step"):
        # The customer has asked for nothing yet, so there is nothing to apologise for.
        dialogue.turn.errors.append(f"{asked.tool}: {outcome.error}")
        frame.phase = "leave"
    elif outcome.status == "failed" and outcome.rejected:
        fail(dialogue, frame, f"{asked.tool}: {outcome.error}", "not_done")
    elif outcome.status == "failed":
        fail(dialogue, frame, f"{asked.tool}: {outcome.error}")
    elif outcome.status == "refused":
        _refused(dialogue, frame, asked, outcome)
    elif outcome.args is not None:
        # The journal knows this very action, done with other values before a crash or a rewind.
        withhold_undos(dialogue, frame)
        end(dialogue, frame, "cancelled", quietly=True)
        dialogue.push("pattern_already_done")
    else:
        _done(dialogue, frame, asked, outcome)
        if asked.purpose in ("step", "validate") and dialogue.frame(frame.run):
            steer(dialogue, frame, outcome)


def expire(dialogue: Dialogue, keep_slots: list[str] | None = None) -> None:
    """Expire fetched fields after a write, except `keep_slots`, lasting reads and open runs' own writes."""
    dialogue.fresh.clear()
    dialogue.supplied.clear()
    dialogue.outdated = len(dialogue.turn.replies)
    for call in dialogue.session.fetched:
        own = call.write and dialogue.frame(call.run) is not None
        call.expired = call.expired or not (call.lasting or own)
        call.kept += [slot for slot in call.slots if slot in (keep_slots or ())]
        call.slots = [slot for slot in call.slots if slot not in (keep_slots or ())]


def _wrote(dialogue: Dialogue, frame: Frame, asked: Request, outcome: Outcome) -> None:
    node = dialogue.node(frame)
    assert node and isinstance(node.step, ToolStep)
    step, done = node.step, outcome.status == "done" and not outcome.rejected
    inputs = slots_used(dialogue, step, asked.tool)
    agreed = isinstance(step, Review) or dialogue.resources.tools[asked.tool].settings.needs_consent
    if agreed and isinstance(step, Action):
        # The yes was for the whole path that led here, so none of it can be taken back.
        inputs += list(collected(dialogue, frame))
    if agreed:
        # A follow-up may run a flow of undoable cards again, since each new card is reviewed in its turn.
        frame.consent = None
        frame.wrote |= done and not (isinstance(step, Review) and step.undo)
        frame.irreversible |= done and not step.undo
    if isinstance(step, Action):
        frame.written.append(step_of(frame))
        if done and not step.undo:
            ledger.fix_cards(frame)
        frame.wrote |= done and not dialogue.resources.tools[asked.tool].settings.follow_ups
    # A card that can be undone can also be made again from corrected values, and accepted again.
    if isinstance(step, Review) and not step.undo:
        inputs += slots_used(dialogue, step, step.review)
    if isinstance(step, Action) or not step.undo:
        freeze(dialogue, frame, inputs)
    if (asker := frame.context.get(ASKER)) and (asking := dialogue.frame(asker["run"])):
        asking.written.append(asker["step"])
        freeze(dialogue, asking, asker["inputs"])
    if step.undo and done:
        args = _undo_arguments(dialogue, step.undo, asked, outcome)
        frame.undos.append(Undo(tool=step.undo, args=args, flow=frame.flow))
    expire(dialogue, keep_slots=inputs)


def _undo_arguments(dialogue: Dialogue, tool: str, asked: Request, outcome: Outcome) -> dict[str, Any]:
    fields = outcome.data if isinstance(outcome.data, dict) else {}
    known = dialogue.filled | asked.args | outcome.slots | fields
    return {name: known[name] for name in dialogue.resources.tools[tool].parameters if name in known}


def _done(dialogue: Dialogue, frame: Frame, asked: Request, outcome: Outcome) -> None:
    if asked.purpose == "refresh":
        # Renewing a field is no reason to overwrite an answer, or a value that a write has used.
        theirs = {*dialogue.resources.collected, *frame.frozen}
        outcome.slots = {slot: value for slot, value in outcome.slots.items() if slot not in theirs}
    _forget(dialogue, asked, outcome)
    for slot, value in outcome.slots.items():
        if slot not in dialogue.definition.slots:
            return fail(dialogue, frame, f"{asked.tool} set '{slot}', which is not a slot.")
        # Tools are trusted: a value that does not fit the type is kept as they gave it.
        with suppress(UnreadableError):
            if not outcome.exact or dialogue.definition.slots[slot].type == "categorical":
                value = dialogue.typed(slot, value)
        tidies = dialogue.is_answer(slot) and dialogue.slot(slot) != dialogue.resources.initial.get(slot)
        dialogue.set_slot(slot, value)
        if not tidies:
            dialogue.share(slot)
    if asked.purpose == "generate":
        relay(dialogue, frame, outcome)
        return review.generated(dialogue, frame, asked, outcome.data)
    # What the customer supplies stays theirs, even if a tool has tidied it.
    lasts = asked.key or not dialogue.resources.tools[asked.tool].settings.expires
    derived = [] if lasts else [slot for slot in outcome.slots if slot not in dialogue.resources.collected]
    about = {"name": asked.name, "tool": asked.tool, "run": frame.run, "args": asked.args, "at": dialogue.now}
    dialogue.session.fetched.append(
        Fetched.model_validate(about | {"data": outcome.data, "write": bool(asked.key), "slots": derived})
    )
    dialogue.fresh.add((asked.name, frame.run))
    if asked.purpose == "refresh":
        return None
    take_from_tool(dialogue, outcome.reminders)
    dialogue.supplied += outcome.responses
    relay(dialogue, frame, outcome)
    if asked.purpose == "ask":
        dialogue.wait(frame)
    elif asked.purpose == "apply":
        review.settle(dialogue, frame, "accepted")
    else:
        frame.phase = "checked" if asked.purpose == "validate" else "leave"
    return None


def steer(dialogue: Dialogue, frame: Frame, outcome: Outcome) -> None:
    """What a tool asks of the conversation itself."""
    if outcome.restart:
        kept = {slot: dialogue.slot(slot) for slot in outcome.slots}
        end(dialogue, frame, "cancelled", quietly=True)
        action_restart(dialogue, frame)
        for slot, value in kept.items():
            dialogue.set_slot(slot, value)
    if outcome.pause:
        dialogue.session.paused = True
        dialogue.turn.flags.append("handoff")
    if outcome.then:
        _follow_up(dialogue, frame, outcome.then)


def _follow_up(dialogue: Dialogue, frame: Frame, actions: Sequence[str]) -> None:
    node, tools = dialogue.node(frame), dialogue.resources.tools
    step, context = node.step if node else None, {}
    if ASKER in frame.context:
        context[ASKER] = frame.context[ASKER]
    elif isinstance(step, Action) and step.action in tools and tools[step.action].settings.read_only:
        inputs = slots_used(dialogue, step, step.action)
        context[ASKER] = {"run": frame.run, "step": step_of(frame), "inputs": inputs}
        if step_of(frame) in frame.written:
            # A read runs again after a correction. The write that it asked for must not.
            actions = [name for name in actions if name not in tools or tools[name].settings.read_only]
    for action in reversed(actions):
        dialogue.push("pattern_followup", action=action, **context)


def _forget(dialogue: Dialogue, asked: Request, outcome: Outcome) -> None:
    """A call replaces its run's last one of that name, and a finished run's with the same arguments."""

    def replaced(call: Fetched) -> bool:
        same = call.run == asked.run or (call.args == asked.args and not dialogue.frame(call.run))
        return call.name == asked.name and same

    # A slot that the new call does not set again would otherwise outlive the read that vouched for it.
    for call in dialogue.session.fetched:
        if call.name == asked.name:
            unused = [slot for slot in call.kept if not any(slot in f.frozen for f in dialogue.flows)]
            for slot in [slot for slot in (*call.slots, *unused) if slot not in outcome.slots]:
                dialogue.reset_slot(slot)
            call.slots = []
    dialogue.session.fetched = [call for call in dialogue.session.fetched if not replaced(call)]


def _refused(dialogue: Dialogue, frame: Frame, asked: Request, outcome: Outcome) -> None:
    # A field that could not be renewed stays expired. Were it absent, `not status.frozen` would hold.
    if asked.purpose != "refresh" or frame.review:
        _forget(dialogue, asked, outcome)
    outcome.replies = outcome.replies or [Reply(text="", response="utter_refused")]
    relay(dialogue, frame, outcome)
    frame.consent = None
    waiting = asked.tool.removeprefix("validate_") if asked.purpose == "validate" else None
    slot = outcome.ask or waiting
    place = frame.place if slot and slot == waiting else collected_at(dialogue, frame, {slot or ""})
    if slot and place and slot not in frame.frozen:
        rewind(dialogue, frame, place)
        frame.phase = "fill"
        dialogue.set_slot(slot, None)
    elif frame.review:
        review.hold(frame)
    else:
        return end(dialogue, frame, "refused")
    return dialogue.miss()


def _handed(dialogue: Dialogue, frame: Frame, outcome: Outcome) -> None:
    taken = outcome.status == "done" and outcome.data is not False
    if outcome.error:
        dialogue.turn.errors.append(f"The handoff failed: {outcome.error}")
    dialogue.turn.flags.append(
        "handoff" if taken else "The customer asked for a person, and nobody took over."
    )
    frame.context["handed_over"], dialogue.session.paused, frame.phase = taken, taken, "leave"


def _undone(dialogue: Dialogue, frame: Frame, asked: Request, outcome: Outcome) -> None:
    """One undo that fails does not stop the others."""
    undo = frame.undos.pop()
    expire(dialogue)
    if outcome.status == "done":
        withdrawing.withdraw_undone(dialogue, frame, undo)
    else:
        frame.context["incomplete"] = True
        if not is_pattern(frame.flow):
            dialogue.say(dialogue.render("utter_undo_incomplete"))
        dialogue.turn.flags.append(f"{asked.tool} did not undo its step: {outcome.error or outcome.status}")


def relay(dialogue: Dialogue, frame: Frame, outcome: Outcome) -> None:
    """Say what the tool wants said. Its own words are text, never a template."""
    for reply in outcome.replies:
        if reply.response and not reply.text:
            if reply.response not in dialogue.definition.responses:
                raise RenderError(f"a tool named the response '{reply.response}', which does not exist")
            try:
                labels = {"labels": OptionLabels(dialogue, frame, "value")}
                filled = dialogue.render(reply.response, frame, **labels | outcome.values | reply.metadata)
                extras = {"image": reply.image or filled.image, "custom": reply.custom or filled.custom}
                reply = filled.model_copy(update=extras | {"buttons": [*filled.buttons, *reply.buttons]})
            except ExpiredError as error:
                raise RenderError(f"{reply.response} needs a value that has expired: {error}") from None
        dialogue.say(reply.model_copy(deep=True))
