"""Bring a stored session into line with a definition that may have changed since its last turn."""

from collections.abc import Iterator

from cuecard.core.errors import UnreadableError
from cuecard.core.masking import mask
from cuecard.core.session import Frame
from cuecard.core.templates import ExpiredError, RenderError
from cuecard.definition.flows import CallFlow, Collect, is_pattern
from cuecard.dialogue.cards import ledger
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.frames import discard_card, end, rewind
from cuecard.dialogue.naming import tool_title


def reconcile(dialogue: Dialogue) -> None:
    """A flow carries on if all that it has passed is unchanged. Otherwise it restarts with its answers."""
    session, slots = dialogue.session, dialogue.definition.slots
    session.slots = {name: value for name, value in session.slots.items() if name in slots}
    ended = session.ended
    if ended and not (ended.flow in dialogue.definition.flows and ended.slots.keys() <= slots.keys()):
        session.ended = None
    for frame in list(session.stack):
        _as_proposal(frame)
        _drop_undefined(dialogue, frame)
        if not _unchanged(dialogue, frame):
            _restart_or_cancel(dialogue, frame)
        elif frame.terms and frame.terms != dialogue.resources.terms(frame):
            # What the customer was asked to agree to is not what would now be done.
            if "lines" in frame.context:
                _restart_or_cancel(dialogue, frame)
            elif is_pattern(frame.flow):
                dialogue.session.asking, frame.consent = None, None
            else:
                _restart_or_cancel(dialogue, frame)
        elif frame.terms is None and _awaits_write(dialogue, frame):
            _check_without_terms(dialogue, frame)


def note_terms(dialogue: Dialogue) -> None:
    """As a turn closes, remember what each waiting confirmation or card agrees to."""
    for frame in dialogue.session.stack:
        waits = (frame.consent or frame.review) and frame.flow in dialogue.definition.flows
        frame.terms = dialogue.resources.terms(frame) if waits else None


def _awaits_write(dialogue: Dialogue, frame: Frame) -> bool:
    """A write that had begun before a crash is the journal's to tell, and no longer waits for a yes."""
    waits = frame.review or (frame.consent and frame.consent.given is not False)
    return bool(waits) and not dialogue.recovers and dialogue.resources.leads_to_write(frame)


def _check_without_terms(dialogue: Dialogue, frame: Frame) -> None:
    """Format 1 kept no terms. A question stands if it is allowed, valid, and would now be put just so."""
    is_new = not (frame.wrote or "linked_from" in frame.context)
    if is_new and frame.flow in dialogue.definition.guarded_flows:
        frame.context["guarded"] = True
    if set(_invalid_answers(dialogue, frame)) - set(frame.frozen):
        _restart_or_cancel(dialogue, frame)
    elif frame.consent and frame.consent.given:
        rewind(dialogue, frame, frame.consent.place)
    elif not (frame.review or _reads_the_same(dialogue, frame)):
        dialogue.session.asking = None


def _reads_the_same(dialogue: Dialogue, frame: Frame) -> bool:
    node = dialogue.node(frame)
    if not (node and isinstance(node.step, Collect)):
        return False
    name = frame.context.get("question", node.step.question)
    try:
        question = dialogue.render(name, frame, **frame.context.get("args", {})).text
    except (ExpiredError, RenderError):
        return False
    shown = [reply.text for reply in dialogue.session.last_replies[-1:]]
    return shown in ([question], [mask(question, dialogue.turn.secrets)])


def _as_proposal(frame: Frame) -> None:
    """Format 1 kept a guideline's one call as `tool` and `args`. Its key in the journal stays the same."""
    context = frame.context
    if frame.flow == "pattern_tool_call" and context.pop("args_valid", False):
        call = {"tool": context["tool"], "args": context["args"], "number": 0, "preview": None, "sources": []}
        context |= {"calls": [call], "customer": ""}


def _drop_undefined(dialogue: Dialogue, frame: Frame) -> None:
    """Remove the slots and the interview that the definition no longer has."""
    slots = dialogue.definition.slots
    frame.held = {name: value for name, value in frame.held.items() if name in slots}
    frame.inherited = [name for name in frame.inherited if name in slots]
    frame.options = {name: options for name, options in frame.options.items() if name in slots}
    if frame.interview and frame.interview.name not in dialogue.definition.interviews:
        frame.interview = None


def _restart_or_cancel(dialogue: Dialogue, frame: Frame) -> None:
    dialogue.session.asking = None
    # Going over a finished write again would ask for it a second time.
    if (
        frame.written
        or ledger.REVISIT in frame.context
        or is_pattern(frame.flow)
        or not _may_go_on(dialogue, frame)
    ):
        end(dialogue, frame, "cancelled", quietly=True)
    else:
        ledger.going_back(dialogue, frame, None)
        discard_card(dialogue, frame)
        for slot in list(_invalid_answers(dialogue, frame)):
            dialogue.set_slot(slot, None, frame)
        start = dialogue.definition.programs[frame.flow].start
        frame.place, frame.phase, frame.trail, frame.consent = ((frame.flow, start),), "enter", [], None
    if frame.flow == "pattern_tool_call":
        names = [tool_title(dialogue, call["tool"]) for call in frame.context.get("calls", [frame.context])]
        dialogue.notices.append({"flow_name": dialogue.show(list(dict.fromkeys(names))), "restarted": False})
    elif not is_pattern(frame.flow):
        restarted = frame in dialogue.session.stack
        dialogue.notices.append({"flow_name": dialogue.title(frame.flow), "restarted": restarted})


def _may_go_on(dialogue: Dialogue, frame: Frame) -> bool:
    """A guard that has changed is checked again."""
    if frame.flow not in dialogue.definition.flows:
        return False
    if frame.terms is None or frame.terms[0] == dialogue.resources.terms(frame)[0]:
        return True
    # If it rests on a read, that runs again before the flow's next step.
    frame.context["guarded"] = True
    return dialogue.may_start(frame.flow)


def _invalid_answers(dialogue: Dialogue, frame: Frame) -> Iterator[str]:
    """Its steps check their rules again as it restarts, but a type or a limit is checked only here."""
    for slot in dialogue.definition.collects(frame.flow):
        try:
            if (value := dialogue.slot(slot, frame)) is not None:
                dialogue.typed(slot, value)
        except UnreadableError:
            yield slot


def _calls_stand(dialogue: Dialogue, frame: Frame) -> bool:
    """Whether a proposal has calls, and their tools still exist."""
    if frame.flow not in ("pattern_proposal", "pattern_tool_call"):
        return True
    calls = [call for key in ("reads", "writes", "calls") for call in frame.context.get(key, ())]
    exist = all(call["tool"] in dialogue.resources.tools for call in calls)
    return exist and (frame.flow == "pattern_proposal" or bool(calls))


def _unchanged(dialogue: Dialogue, frame: Frame) -> bool:
    if not _calls_stand(dialogue, frame):
        return False
    program = dialogue.definition.programs.get(frame.flow)
    if program is None or not frame.place:
        return program is not None
    programs = dialogue.definition.programs
    for place, digest in [*frame.trail, (frame.place, None)]:
        nodes = [programs[flow].nodes.get(step) if flow in programs else None for flow, step in place]
        for node, (inner, _) in zip(nodes, place[1:], strict=False):
            if not (node and isinstance(node.step, CallFlow) and node.step.call == inner):
                return False
        if place[-1][1] != "END" and (nodes[-1] is None or digest not in (None, nodes[-1].digest)):
            return False
    return any(place[0] == (frame.flow, program.start) for place, _ in [*frame.trail, (frame.place, None)])
