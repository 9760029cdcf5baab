"""The built-in actions, of which the repair patterns are made."""

from collections.abc import Callable

from cuecard.core.calls import Request
from cuecard.core.commands import ApprovedReply, CancelFlow, Command, HumanHandoff, StartFlow
from cuecard.core.session import Frame
from cuecard.core.templates import ExpiredError, RenderError
from cuecard.dialogue.cards import cancelling
from cuecard.dialogue.cards.last_choices import shortcut
from cuecard.dialogue.dialogue import Dialogue, Open, button
from cuecard.dialogue.events.delivery import action_notify
from cuecard.dialogue.flows import calls
from cuecard.dialogue.flows.choices import resolved
from cuecard.dialogue.flows.forgotten import action_excuse_answer
from cuecard.dialogue.flows.frames import correct, end
from cuecard.dialogue.flows.handoff import hand_over
from cuecard.dialogue.guards.guidelines import variants
from cuecard.dialogue.interview.urgent import settle_check
from cuecard.dialogue.manners import closing
from cuecard.dialogue.options import OptionLabels
from cuecard.dialogue.proposals import confirmation, guided, sign_in, steps
from cuecard.dialogue.resources import HANDOFF
from cuecard.language.display import join

Builtin = Callable[[Dialogue, Frame], Request | Open | None]

ACTIONS: dict[str, Builtin] = {"action_handoff": hand_over}
OFFERED_FLOWS = 5


def builtin(action: Builtin) -> Builtin:
    ACTIONS[action.__name__] = action
    return action


@builtin
def action_listen(dialogue: Dialogue, frame: Frame) -> None:
    dialogue.listening = True


@builtin
def action_session_start(dialogue: Dialogue, frame: Frame) -> None:
    """An author's tool of this name runs instead."""
    frame.context["buttons"] = [again.model_dump() for again in shortcut(dialogue)]
    definition = dialogue.definition
    if (
        frame.context.get("speaks_first")
        and definition.policy
        and not (dialogue.has_model or definition.user_flows)
    ):
        frame.context["speaks_first"] = False
        dialogue.say(dialogue.render("utter_model_needed"))


@builtin
def action_undo(dialogue: Dialogue, frame: Frame) -> Request | None:
    if gone := [undo for undo in frame.undos if undo.tool not in dialogue.resources.tools]:
        frame.context["incomplete"], frame.undos = True, [undo for undo in frame.undos if undo not in gone]
        dialogue.turn.flags.append(f"The undo {gone[0].tool} no longer exists.")
    if not frame.undos:
        return None
    return calls.identified(dialogue, frame, frame.undos[-1].tool, frame.undos[-1].args, "undo")


@builtin
def action_restart(dialogue: Dialogue, frame: Frame) -> None:
    session = dialogue.session
    for other in [other for other in session.stack if other is not frame]:
        end(dialogue, other, "cancelled", quietly=True)
    for slot in list(session.slots):
        dialogue.reset_slot(slot)
    session.fetched, session.history, session.ended = [], [], None


@builtin
def action_correct_flow_slot(dialogue: Dialogue, frame: Frame) -> Request | None:
    if target := dialogue.frame(frame.context.get("run")):
        try:
            _relabel_changes(dialogue, frame, target)
        except ExpiredError as expired:
            return calls.refresh(dialogue, target, expired.name)
        correct(dialogue, target, frame.context["corrected_slots"])
    return None


def _relabel_changes(dialogue: Dialogue, frame: Frame, target: Frame) -> None:
    """Word the corrected choices from their lists as they are now. Only a running flow can read again."""
    labels = OptionLabels(dialogue, target, "raise" if target.status == "running" else "value")
    context = frame.context
    for slot, value in context["corrected_slots"].items():
        change = next((c for c in context.get("changes", ()) if c["label"] == dialogue.label(slot)), None)
        if change is None or slot not in target.options or slot in dialogue.resources.sensitive:
            continue
        if (exact := resolved(dialogue, target.options[slot], value)) is None:
            # Its step has yet to say whether it is an option at all.
            context["changes"].remove(change)
        else:
            change["value"] = labels.of(slot, exact)
        context["new_slot_values"] = [told["value"] for told in context["changes"]]
        context["is_reset_only"] = not context["changes"]


@builtin
def action_accept_value(dialogue: Dialogue, frame: Frame) -> None:
    if target := dialogue.frame(frame.context.get("run")):
        correct(dialogue, target, {frame.context["slot"]: frame.context["value"]})


@builtin
def action_cancel_flow(dialogue: Dialogue, frame: Frame) -> None:
    runs = frame.context.get("canceled_frames", [dialogue.active.run] if dialogue.active else [])
    for target in filter(None, map(dialogue.frame, runs)):
        end(dialogue, target, "cancelled")
        if target.irreversible:
            dialogue.push("pattern_already_done")


@builtin
def action_clarify_flows(dialogue: Dialogue, frame: Frame) -> None:
    options = frame.context.get("options", [])[: int(dialogue.slot("max_clarification_options") or 3)]
    choices = [_choice(dialogue, option) for option in options]
    names = [title for title, _ in choices]
    dialogue.event("clarify", frame.flow, names)
    frame.context |= {
        "names": names,
        "clarification_options": join(names, dialogue.locale, "or") if names else "",
    }
    frame.context["buttons"] = [button(*choice).model_dump() for choice in choices]


def _choice(dialogue: Dialogue, name: str) -> tuple[str, Command]:
    if name in dialogue.definition.flows:
        return dialogue.title(name), StartFlow(name)
    examples = dialogue.definition.responses[name].examples
    return (examples[0].rstrip("?？") if examples else name.replace("_", " ")), ApprovedReply(name)


@builtin
def action_offer_way_out(dialogue: Dialogue, frame: Frame) -> None:
    choices: list[tuple[str, Command]] = [(dialogue.render("utter_button_cancel").text, CancelFlow())]
    if not dialogue.active:
        flows = (flow for flow in dialogue.definition.user_flows if dialogue.may_start(flow))
        choices = [_choice(dialogue, flow) for flow, _ in zip(flows, range(OFFERED_FLOWS), strict=False)]
    if can_hand_over := HANDOFF in dialogue.resources.tools:
        choices.append((dialogue.render("utter_button_person").text, HumanHandoff()))
    frame.context |= {"busy": bool(dialogue.active), "can_hand_over": can_hand_over, "choices": len(choices)}
    frame.context["buttons"] = [button(*choice).model_dump() for choice in choices]


@builtin
def action_repeat_bot_messages(dialogue: Dialogue, frame: Frame) -> None:
    replies = dialogue.session.last_replies
    # A waiting question is put again by its own step, with today's values.
    for position, reply in enumerate(replies[:-1] if dialogue.session.asking is not None else replies):
        if position >= dialogue.session.outdated or not _may_show_a_read(dialogue, reply.response):
            dialogue.say(reply.model_copy(update={"metadata": reply.metadata | {"rephrase": False}}))
    if not dialogue.turn.replies and dialogue.session.asking is None:
        dialogue.say(dialogue.render("utter_how_can_i_help"))


def _may_show_a_read(dialogue: Dialogue, name: str | None) -> bool:
    reads = [call for call in dialogue.session.fetched if not (call.write or call.lasting)]
    fields = {field for call in reads for field in (call.name, "labels", *call.slots)}
    response = dialogue.definition.responses.get(name or "")
    return any(fields.intersection(path[:2]) for path in response.paths) if response else bool(reads)


@builtin
def action_trigger_search(dialogue: Dialogue, frame: Frame) -> Open | None:
    if (question := frame.context.get("if_unanswered")) is not None:
        if dialogue.turn.compositions:
            return None
        # The draft was written before it was known how the rest of the message would end.
        dialogue.open_part, dialogue.counted_on_more = question, True
    return _answer(dialogue, frame, Open("search"), "utter_no_relevant_answer_found")


def _answer(dialogue: Dialogue, frame: Frame, need: Open, otherwise: str) -> Open | None:
    """Send the response that was chosen, or else have a reply composed."""
    if name := frame.context.get("response"):
        try:
            values = variants(dialogue, dialogue.definition.responses[name])[0][1]
            reply = dialogue.render(name, None, **values)
        except ExpiredError as expired:
            if (call := dialogue.scope(frame).fetched(expired.name)) and not call.write:
                raise  # A read is made again.
            return need  # A write of this very turn has outdated the earlier write's result.
        if not dialogue.has_said(reply):
            dialogue.say(reply)
        return None
    if any(composition.no_match for composition in dialogue.turn.compositions):
        # An overridden repair has led back here, and a second try would find no more than the first.
        dialogue.say(dialogue.render(otherwise))
        return None
    return need


@builtin
def action_call_tool(dialogue: Dialogue, frame: Frame) -> Request | None:
    return confirmation.next_request(dialogue, frame)


@builtin
def action_reply(dialogue: Dialogue, frame: Frame) -> Open | None:
    if guided.is_guided(frame):
        return guided.reply(dialogue, frame)
    confirmation.finish(dialogue, frame)
    return None


@builtin
def action_trigger_chitchat(dialogue: Dialogue, frame: Frame) -> Open | None:
    return _answer(dialogue, frame, Open("chitchat"), "utter_cannot_handle")


@builtin
def action_remark(dialogue: Dialogue, frame: Frame) -> Open:
    return Open("remark")


@builtin
def action_choose_closing(dialogue: Dialogue, frame: Frame) -> None:
    frame.context |= closing(dialogue)


@builtin
def action_decline_chitchat(dialogue: Dialogue, frame: Frame) -> None:
    dialogue.miss()
    dialogue.push("pattern_cannot_handle", reason="cannot_handle_chitchat")


@builtin
def action_default_fallback(dialogue: Dialogue, frame: Frame) -> None:
    dialogue.say(
        dialogue.render(
            "utter_default" if "utter_default" in dialogue.definition.responses else "utter_ask_rephrase"
        )
    )


@builtin
def action_clean_stack(dialogue: Dialogue, frame: Frame) -> None:
    for other in [other for other in dialogue.session.stack if other is not frame]:
        end(dialogue, other, "cancelled", quietly=True)


@builtin
def action_hangup(dialogue: Dialogue, frame: Frame) -> None:
    action_clean_stack(dialogue, frame)
    dialogue.listening = True


@builtin
def action_unsupported(dialogue: Dialogue, frame: Frame) -> None:
    """Stands where a Rasa flow calls an MCP tool or a sub-agent."""
    raise RenderError("MCP tools and sub-agents are not supported")


for _step in (
    steps.action_require_sign_in,
    steps.action_look_up,
    steps.action_check_calls,
    steps.action_conclude,
    sign_in.action_sign_in,
    action_notify,
    action_excuse_answer,
):
    builtin(_step)
ACTIONS["action_confirm_cancel"] = cancelling.confirmed
ACTIONS["action_settle_urgent"] = settle_check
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
    ACTIONS[f"action_{_name}"] = lambda dialogue, frame: None
