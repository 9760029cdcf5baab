"""Take in what the look-ups, the checks and the proposed writes came to."""

from contextlib import suppress
from dataclasses import replace

from cuecard.core.calls import Outcome, Request
from cuecard.core.commands import CallTool
from cuecard.core.errors import UnreadableError
from cuecard.core.record import Refused, Reply
from cuecard.core.session import Frame
from cuecard.core.templates import RenderError
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.events.reminders import take_from_tool
from cuecard.dialogue.flows.frames import end, step_of
from cuecard.dialogue.flows.outcomes import absorb, expire, relay, steer
from cuecard.dialogue.proposals import guided
from cuecard.dialogue.proposals.alternatives import add_alternative
from cuecard.dialogue.proposals.confirmation import (
    CONFIRMATION,
    Call,
    describe,
    summary,
    tell_the_rest,
    values_of,
)
from cuecard.dialogue.proposals.sign_in import absorb_sign_in
from cuecard.dialogue.proposals.steps import refuse
from cuecard.dialogue.proposals.view import as_called, reason_of, remember

PURPOSES = ("sign_in", "look_up", "check", "proposal")


def absorb_proposed(dialogue: Dialogue, asked: Request, outcome: Outcome) -> None:
    frame = dialogue.frame(asked.run)
    assert frame
    if asked.purpose == "sign_in":
        absorb_sign_in(dialogue, frame, outcome)
    elif asked.purpose == "look_up":
        for call, part in zip(asked.args["calls"], outcome.parts, strict=True):
            _looked_up(dialogue, frame, call, part)
    elif asked.purpose == "proposal" and guided.is_guided(frame):
        absorb(dialogue, replace(asked, purpose="step"), outcome)
    elif asked.purpose == "proposal":
        _ran(dialogue, frame, outcome)
    elif frame.flow == CONFIRMATION:
        _rechecked(dialogue, frame, outcome.parts)
    else:
        _checked(dialogue, frame, asked.args["calls"], outcome.parts)


def _as_step(dialogue: Dialogue, frame: Frame, call: Call, outcome: Outcome) -> None:
    """A guideline's call ends as a flow's step does, unless the customer can give what it lacks."""
    if outcome.status == "refused" and outcome.error:
        command = CallTool(call["tool"], call["args"])
        dialogue.turn.refused.append(Refused(command=str(command), why=outcome.error))
    if faults := outcome.values.get("argument_faults"):
        guided.ask_for(dialogue, faults)
    else:
        request = Request(call["tool"], outcome.args or call["args"], call["tool"], frame.run)
        absorb(dialogue, request, replace(outcome, args=None))


def _looked_up(dialogue: Dialogue, frame: Frame, call: Call, outcome: Outcome) -> None:
    if call.get("guided"):
        _as_step(dialogue, frame, call, outcome)
        if outcome.status == "done" and dialogue.frame(frame.run):
            dialogue.session.fetched[-1].unproven = outcome.values["unproven"]
        return
    dialogue.tried.append(as_called(call))
    dialogue.event("action", call["tool"])
    if outcome.status != "done":
        refuse(dialogue, CallTool(call["tool"], call["args"]), reason_of(dialogue, outcome))
        # What a question showed cannot be vouched for if it cannot be read again.
        frame.context["unread"] = True
        return
    if not call.get("trusted"):
        dialogue.turn.commands.append(str(CallTool(call["tool"], call["args"])))
        relay(dialogue, frame, outcome)
    remember(dialogue, call["tool"], outcome.args or {}, outcome.data, unproven=outcome.values["unproven"])
    _set_slots(dialogue, outcome)
    dialogue.supplied += outcome.responses


def _set_slots(dialogue: Dialogue, outcome: Outcome) -> None:
    for slot in outcome.slots.keys() & dialogue.definition.slots.keys():
        value = outcome.slots[slot]
        with suppress(UnreadableError):
            value = value if outcome.exact else dialogue.typed(slot, value)
        dialogue.set_slot(slot, value)
        dialogue.share(slot)
    take_from_tool(dialogue, outcome.reminders)


def _checked(dialogue: Dialogue, frame: Frame, calls: list[Call], parts: list[Outcome]) -> None:
    """The customer is asked about all of the calls or about none."""
    if guided.is_guided(frame):
        if parts[0].status == "done":
            frame.context["checked"] = [calls[0] | parts[0].data]
        else:
            _as_step(dialogue, frame, calls[0], parts[0])
        return
    checked: list[Call] = []
    for call, part in zip(calls, parts, strict=True):
        why = part.error if part.status != "done" else _is_repeat(dialogue, call, part)
        if "path" in call:
            # An alternative that fails is merely not offered. An author's wording has no place for one.
            is_own = f"utter_confirm_{call['tool']}" in dialogue.definition.responses
            if not (why or is_own or frame.context.get("refused")):
                add_alternative(checked[-1], part.data, call["path"])
        elif why := why or _hidden_choice(dialogue, call):
            frame.context["refused"] = True
            refuse(dialogue, CallTool(call["tool"], call["args"]), why)
        else:
            checked.append({"tool": call["tool"], **part.data})
    if not frame.context.get("refused"):
        frame.context["checked"] = checked
        dialogue.turn.commands += [str(CallTool(c["tool"], c["args"])) for c in calls if "path" not in c]


def _hidden_choice(dialogue: Dialogue, call: Call) -> str | None:
    """A guess is fair only if the customer sees it before it is used."""
    own = f"utter_confirm_{call['tool']}" in dialogue.definition.responses
    asks = dialogue.resources.tools[call["tool"]].settings.needs_consent
    for name in call.get("open", ()):
        if not asks or (own and not guided.shows_argument(dialogue, call["tool"], name)):
            return f"No confirmation shows its {name}, so ask which they want."
    return None


def _is_repeat(dialogue: Dialogue, call: Call, checked: Outcome) -> str | None:
    is_made = as_called(call | {"args": checked.data["args"]}) in dialogue.made
    return "this call has just been made" if is_made else None


def _rechecked(dialogue: Dialogue, frame: Frame, parts: list[Outcome]) -> None:
    """No parts means that the first write has already begun."""
    context = frame.context
    context["rechecked"] = True
    unread = context.pop("unread", False)
    for call, part in zip(context["calls"], parts, strict=False):
        if part.status != "done" or unread:
            # Nothing has run yet, and the yes was to the whole.
            unreadable = Outcome("failed", error="What the confirmation showed could not be read again.")
            tell = _as_step if guided.is_guided(frame) else _tell
            return tell(dialogue, frame, call, unreadable if part.status == "done" else part)
        before = describe(dialogue, call)
        call |= part.data
        context["changed"] = context.get("changed") or describe(dialogue, call) != before
    return None


def _ran(dialogue: Dialogue, frame: Frame, outcome: Outcome) -> None:
    call = next(call for call in frame.context["calls"] if "status" not in call)
    dialogue.event("action", call["tool"])
    dialogue.made.append(as_called(call))
    if outcome.status in ("done", "unknown"):
        expire(dialogue)
        dialogue.tried = []
    if outcome.status == "done" and outcome.args is None and not outcome.rejected:
        remember(dialogue, call["tool"], call["args"], outcome.data, write=True)
        if call["preview"] is not None:
            # What the customer agreed to stays true, and they may ask about it.
            remember(dialogue, f"preview_of_{call['tool']}", call["args"], call["preview"], lasting=True)
        _set_slots(dialogue, outcome)
    _tell(dialogue, frame, call, outcome)
    if outcome.pause or outcome.restart:
        tell_the_rest(dialogue, frame)
    steer(dialogue, frame, outcome)
    if outcome.pause and dialogue.frame(frame.run):
        end(dialogue, frame, "completed", quietly=True)


def _tell(dialogue: Dialogue, frame: Frame, call: Call, outcome: Outcome) -> None:
    """Say how one call ended. Any ending but done stops the rest, which may have depended on it."""
    # The journal may know this place in the proposal with other values, from before a rewind.
    is_other = outcome.args is not None and outcome.status == "done"
    status = "unknown" if is_other else "failed" if outcome.rejected else outcome.status
    call["status"] = status
    frame.context |= {"stopped": status != "done", "changed": False}
    frame.visits[step_of(frame)] = frame.visits.get(step_of(frame), 0) + 1
    if status == "unknown":
        dialogue.turn.flags.append(f"The outcome of {call['tool']} is unknown.")
    if status in ("unknown", "failed"):
        dialogue.turn.errors.append(f"{call['tool']}: {outcome.error or 'It did not end as it was asked.'}")
    if status != "done":
        name = "utter_call_unknown" if status == "unknown" else "utter_call_not_made"
        dialogue.say(dialogue.render(name, None, call=summary(dialogue, call)))
    elif not outcome.replies:
        dialogue.say(_receipt(dialogue, call, outcome))
    if status in ("done", "refused"):
        outcome.replies = [reply for reply in outcome.replies if reply.response != "utter_refused"]
        outcome.values = values_of(dialogue, call) | outcome.values
        try:
            relay(dialogue, frame, outcome)
        except RenderError as error:
            dialogue.turn.errors.append(f"The reply of {call['tool']} cannot be filled: {error}")
            if status == "done":
                dialogue.say(_receipt(dialogue, call, outcome))


def _receipt(dialogue: Dialogue, call: Call, outcome: Outcome) -> Reply:
    """The author's words for a finished call, or else the built-in ones."""
    own = f"utter_done_{call['tool']}"
    if own in dialogue.definition.responses:
        try:
            return dialogue.render(own, None, **values_of(dialogue, call), result=outcome.data)
        except RenderError as error:
            dialogue.turn.errors.append(f"{own} cannot be filled: {error}")
    news = outcome.values.get("result_news", {})
    # A sum in the result is what happened, and the preview's was only what was expected.
    parts = ["" if news.get("has_sum") else call["note"], news.get("text")]
    is_asked = dialogue.resources.tools[call["tool"]].settings.needs_consent
    if is_asked and f"utter_confirm_{call['tool']}" not in dialogue.definition.responses:
        parts = [*call.get("receipt", ()), *parts]
    told = dialogue.words("proposals")["between"].join(filter(None, [summary(dialogue, call), *parts]))
    return dialogue.render("utter_call_made", None, call=told)
