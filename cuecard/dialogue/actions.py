"""The built-in actions, of which the repair patterns are made."""

from collections.abc import Callable

from cuecard.core.calls import Request
from cuecard.core.commands import CancelFlow, Command, HumanHandoff, Reply, StartFlow
from cuecard.core.session import Frame
from cuecard.core.templates import RenderError
from cuecard.definition.flows import Action
from cuecard.dialogue import calls
from cuecard.dialogue.dialogue import Dialogue, Open, button
from cuecard.dialogue.frames import collected_at, end, rewind
from cuecard.dialogue.guided import variants
from cuecard.dialogue.handoff import hand_over
from cuecard.dialogue.playbook import HANDOFF
from cuecard.dialogue.recall import shortcut
from cuecard.language.display import join

Builtin = Callable[[Dialogue, Frame], Request | Open | None]

ACTIONS: dict[str, Builtin] = {"action_handoff": hand_over}
OFFERED_FLOWS = 5


def builtin(action: Builtin) -> Builtin:
    ACTIONS[action.__name__] = action
    return action


@builtin
def action_listen(d: Dialogue, frame: Frame) -> None:
    d.listening = True


@builtin
def action_session_start(d: Dialogue, frame: Frame) -> None:
    """An author's tool of this name runs instead."""
    frame.context["buttons"] = [again.model_dump() for again in shortcut(d)]


@builtin
def action_undo(d: Dialogue, frame: Frame) -> Request | None:
    if gone := [undo for undo in frame.undos if undo.tool not in d.playbook.tools]:
        frame.context["incomplete"], frame.undos = True, [undo for undo in frame.undos if undo not in gone]
        d.turn.flags.append(f"The undo {gone[0].tool} no longer exists.")
    return (
        calls.identified(d, frame, frame.undos[-1].tool, frame.undos[-1].args, "undo")
        if frame.undos
        else None
    )


@builtin
def action_restart(d: Dialogue, frame: Frame) -> None:
    session = d.session
    for other in [other for other in session.stack if other is not frame]:
        end(d, other, "cancelled", quietly=True)
    for slot in list(session.slots):
        d.reset_slot(slot)
    session.fetched, session.history, session.ended = [], [], None


@builtin
def action_correct_flow_slot(d: Dialogue, frame: Frame) -> None:
    if target := d.frame(frame.context.get("run")):
        correct(d, target, frame.context["corrected_slots"])


@builtin
def action_accept_value(d: Dialogue, frame: Frame) -> None:
    if target := d.frame(frame.context.get("run")):
        correct(d, target, {frame.context["slot"]: frame.context["value"]})


def correct(d: Dialogue, frame: Frame, values: dict[str, object]) -> None:
    for slot, value in values.items():
        d.set_slot(slot, value, frame)
    frame.skipped = [slot for slot in frame.skipped if slot not in values]
    rewind(d, frame, collected_at(d, frame, set(values)))


@builtin
def action_cancel_flow(d: Dialogue, frame: Frame) -> None:
    runs = frame.context.get("canceled_frames", [d.active.run] if d.active else [])
    for target in filter(None, map(d.frame, runs)):
        end(d, target, "cancelled")
        if target.irreversible:
            d.push("pattern_already_done")


@builtin
def action_clarify_flows(d: Dialogue, frame: Frame) -> None:
    options = frame.context.get("options", [])[: int(d.slot("max_clarification_options") or 3)]
    choices = [_choice(d, option) for option in options]
    names = [title for title, _ in choices]
    d.event("clarify", frame.flow, names)
    frame.context |= {"names": names, "clarification_options": join(names, d.locale, "or") if names else ""}
    frame.context["buttons"] = [button(*choice).model_dump() for choice in choices]


def _choice(d: Dialogue, name: str) -> tuple[str, Command]:
    if name in d.definition.flows:
        return d.title(name), StartFlow(name)
    examples = d.definition.responses[name].examples
    return (examples[0].rstrip("?？") if examples else name.replace("_", " ")), Reply(name)


@builtin
def action_offer_way_out(d: Dialogue, frame: Frame) -> None:
    choices: list[tuple[str, Command]] = [(d.render("utter_button_cancel").text, CancelFlow())]
    if not d.active:
        flows = (flow for flow in d.definition.user_flows if d.may_start(flow))
        choices = [_choice(d, flow) for flow, _ in zip(flows, range(OFFERED_FLOWS), strict=False)]
    if can_hand_over := HANDOFF in d.playbook.tools:
        choices.append((d.render("utter_button_person").text, HumanHandoff()))
    frame.context |= {"busy": bool(d.active), "can_hand_over": can_hand_over, "choices": len(choices)}
    frame.context["buttons"] = [button(*choice).model_dump() for choice in choices]


@builtin
def action_repeat_bot_messages(d: Dialogue, frame: Frame) -> None:
    replies = d.session.last_replies
    # A waiting question is put again by its own step, with today's values.
    for position, reply in enumerate(replies[:-1] if d.session.asking is not None else replies):
        if position >= d.session.outdated or not _may_show_a_read(d, reply.response):
            d.say(reply.model_copy(update={"metadata": reply.metadata | {"rephrase": False}}))
    if not d.turn.replies and d.session.asking is None:
        d.say(d.render("utter_how_can_i_help"))


def _may_show_a_read(d: Dialogue, name: str | None) -> bool:
    reads = [call for call in d.session.fetched if not (call.write or call.lasting)]
    fields = {field for call in reads for field in (call.name, *call.slots)}
    response = d.definition.responses.get(name or "")
    return any(fields.intersection(path[:2]) for path in response.paths) if response else bool(reads)


@builtin
def action_trigger_search(d: Dialogue, frame: Frame) -> Open | None:
    if name := frame.context.get("response"):
        d.say(d.render(name, None, **variants(d, d.definition.responses[name])[0][1]))
        return None
    return Open("search")


@builtin
def action_call_tool(d: Dialogue, frame: Frame) -> Request | None:
    context = frame.context
    if not context["args_valid"]:
        return None
    return calls.request(d, frame, Action(action=context["tool"]), args=context["args"])


@builtin
def action_reply(d: Dialogue, frame: Frame) -> Open | None:
    """One reply covers all the calls of a message, so the last of them asks for it."""
    kept = [name for name in frame.context["guidelines"] if name in d.definition.guidelines]
    d.turn.guidelines = list(dict.fromkeys([*d.turn.guidelines, *kept]))
    more = any(other.flow == frame.flow and other.status == "queued" for other in d.session.stack)
    return None if more else Open("guideline")


@builtin
def action_trigger_chitchat(d: Dialogue, frame: Frame) -> Open:
    return Open("chitchat")


@builtin
def action_decline_chitchat(d: Dialogue, frame: Frame) -> None:
    d.miss()
    d.push("pattern_cannot_handle", reason="cannot_handle_chitchat")


@builtin
def action_default_fallback(d: Dialogue, frame: Frame) -> None:
    d.say(d.render("utter_default" if "utter_default" in d.definition.responses else "utter_ask_rephrase"))


@builtin
def action_clean_stack(d: Dialogue, frame: Frame) -> None:
    for other in [other for other in d.session.stack if other is not frame]:
        end(d, other, "cancelled", quietly=True)


@builtin
def action_hangup(d: Dialogue, frame: Frame) -> None:
    action_clean_stack(d, frame)
    d.listening = True


@builtin
def action_unsupported(d: Dialogue, frame: Frame) -> None:
    """Stands where a Rasa flow calls an MCP tool or a sub-agent."""
    raise RenderError("MCP tools and sub-agents are not supported")


ACTIONS["action_cancel_interrupted_flows"] = action_cancel_flow
# Rasa's patterns name these for work that the engine does by itself, or has no need of.
for _name in (
    "continue_interrupted_flow",
    "run_slot_rejections",
    "handoff_metric",
    "reset_routing",
    "deactivate_loop",
    "extract_slots",
    "unlikely_intent",
):
    ACTIONS[f"action_{_name}"] = lambda d, frame: None
