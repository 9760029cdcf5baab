"""What the model is asked under a policy, and at sign-in. The static part and the schema never change."""

from typing import Any

from langchain_core.messages import BaseMessage

from cuecard.core import commands as c
from cuecard.core.session import Fetched
from cuecard.dialogue.proposals.alternatives import as_offered
from cuecard.dialogue.proposals.confirmation import waiting_proposal
from cuecard.dialogue.proposals.sign_in import signing_in
from cuecard.dialogue.proposals.view import as_called, looked_up
from cuecard.dialogue.resources import HANDOFF
from cuecard.dialogue.situation import situation
from cuecard.graph.live_turn import LiveTurn
from cuecard.language.chat import BadAnswerError
from cuecard.planning.answers import Plan, check_call, read_call, read_plan, text_of
from cuecard.planning.compact import compact, tool_line
from cuecard.planning.message import Steering, listed_flows, state_lines
from cuecard.planning.prompts import SCALARS, TEXT, many, one_of, or_null, prompt, record
from cuecard.replies.knowledge import focused, knowledge, shortened

Brief = tuple[list[BaseMessage], dict[str, Any]]

LONGEST_RESULT = 8000
"""A longer one goes through the calibrator, unless its budget is larger."""
MOST_RESULT_CHARACTERS = 60_000
_FLAG = {"type": "boolean"}
_FOR_FLOWS = "StartFlow SetSlot AddItem RemoveItem ResumeFlow StartAnother CancelFlow SkipQuestion"
_HEADINGS = {
    "Reads": (True, False),
    "Writes": (False, True),
    "Writes that run at once, with no confirmation": (False, False),
}
"""By whether a tool only reads, and whether it needs a yes."""


def brief_policy(turn: LiveTurn, *, only_draft: bool = False) -> Brief:
    dialogue, definition, steering = turn.dialogue, turn.definition, Steering(turn)
    assert definition.policy
    tools, sign_in, waiting = dialogue.resources.tools, definition.sign_in, waiting_proposal(dialogue)
    lines = {name: tool_line(name, tools[name]) for name in dialogue.resources.policy_tools}
    kinds_of = {name: (tools[name].settings.read_only, tools[name].settings.needs_consent) for name in lines}
    offered = [
        (heading, [line for name, line in lines.items() if kinds_of[name] == kind])
        for heading, kind in _HEADINGS.items()
    ]
    rejected, kinds = turn.state.get("rejected", {}), _command_kinds(turn)
    values = knowledge(turn, observed=[]) | steering.values()
    messages = prompt(
        "policy",
        **values
        | {"conversation": _conversation(turn), "tools": [tool_line(n, tools[n]) for n in steering.tools]},
        policy=definition.policy.text,
        offered=offered,
        flows=listed_flows(turn, list(definition.user_flows)),
        has_commands=bool(kinds),
        has_cards=definition.has_cards,
        has_replies="Reply" in kinds,
        has_sign_in=sign_in is not None,
        may_sign_in=bool(sign_in and sign_in.tools),
        customer=dialogue.profile["id"],
        results=_results(turn),
        state=state_lines(turn, situation(dialogue))
        if dialogue.flows or (dialogue.waiting and not waiting)
        else [],
        waiting=[as_called(as_offered(call)) for call in waiting.context["calls"]]
        if waiting and not dialogue.answered
        else [],
        told=bool(dialogue.last_write),
        refusals=dialogue.refusals,
        last=dialogue.rounds >= definition.limits.tool_rounds,
        only_draft=only_draft,
        is_preface=turn.state.get("composing", {}).get("kind") == "preface",
        rejected=rejected.get("text"),
        reasons=rejected.get("reasons", []),
        complaint=dialogue.complaints[-1] if dialogue.complaints else None,
    )
    return messages, _schema(turn, kinds)


def _command_kinds(turn: LiveTurn) -> list[str]:
    definition = turn.definition
    return [
        *(_FOR_FLOWS.split() if definition.user_flows else ()),
        *(("AcceptCard", "RegenerateCard", "EditCard") if definition.has_cards else ()),
        *(["Reply"] if definition.open_responses else ()),
        *(["HumanHandoff"] if HANDOFF in turn.resources.tools else ()),
    ]


def _callable(turn: LiveTurn) -> list[str]:
    guided = [name for guideline in turn.definition.guidelines.values() for name in guideline.tools]
    return [*turn.dialogue.resources.policy_tools, *guided]


def _calls_schema(tools: list[str]) -> dict[str, Any]:
    # Strict schemas have no open objects, and each tool's own would send its arguments a second time.
    return many(record(tool=one_of(*tools) if tools else TEXT, args=TEXT))


def _schema(turn: LiveTurn, kinds: list[str]) -> dict[str, Any]:
    definition, resources = turn.definition, turn.resources
    keys = {"reasoning": TEXT, "accepts": or_null(many({"type": "integer"}))}
    keys |= {"calls": _calls_schema(_callable(turn)), "more": _FLAG}
    if kinds:
        value = or_null(*SCALARS, many({"anyOf": SCALARS}))
        keys["commands"] = many(
            record(command=one_of(*kinds), name=or_null(TEXT), value=value, words=or_null(TEXT))
        )
    keys |= {"guidelines": many(TEXT)} if definition.guidelines else {}
    keys |= {"sign_in": _FLAG} if definition.sign_in and definition.sign_in.tools else {}
    sources = {"source": many(TEXT)} if resources.documents or resources.retrievers else {}
    return record(**keys, draft=or_null(TEXT), **sources)


def _conversation(turn: LiveTurn) -> list[tuple[str, str]]:
    """The customer's words are whole, since an opening request may be acted on many messages later."""
    history = turn.dialogue.session.history
    last = max((at for at, said in enumerate(history) if said.speaker == "customer"), default=0)
    said: list[tuple[str, str]] = [
        (e.speaker, e.text if e.speaker == "customer" or at > last else shortened(e.text))
        for at, e in enumerate(history)
    ]
    said += [("customer", turn.message)] if turn.message else []
    return said + [("assistant", reply.text) for reply in turn.record.replies]


def _results(turn: LiveTurn) -> list[tuple[str, str]]:
    """All that is in view or, if that is too much, the latest."""
    results, room = [], MOST_RESULT_CHARACTERS
    for call in reversed([call for call in looked_up(turn.dialogue) if _is_shown(call)]):
        text = _result(turn, call)
        if (room := room - len(text)) < 0:
            break
        results.append((as_called(vars(call)), text))
    return results[::-1]


def _is_shown(call: Fetched) -> bool:
    return not call.expired and (call.viewer is not None or not call.lasting)


def _result(turn: LiveTurn, call: Fetched) -> str:
    """A declared result has labels and names for its codes, which the calibrator shows."""
    adapter, calibrator = turn.resources.adapter(call.tool), turn.resources.calibrator
    text = compact(adapter.masked(call.data))
    if call.data is None or (adapter.model is None and len(text) <= max(LONGEST_RESULT, calibrator.budget)):
        return text
    return "\n" + focused(turn, call)


def read_policy(turn: LiveTurn, answer: dict[str, Any], *, lenient: bool) -> Plan:
    """The answer as commands. Unless `lenient`, whatever cannot be read is worth asking again."""
    own: list[c.Command] = [*_read_calls(answer, _callable(turn), lenient=lenient)]
    accepts, draft = answer.get("accepts"), text_of(answer, "draft")
    waiting = None if turn.dialogue.answered else waiting_proposal(turn.dialogue)
    if waiting and accepts is not None:
        numbers = list(range(1, len(waiting.context["calls"]) + 1))
        if not (lenient or (isinstance(accepts, list) and all(number in numbers for number in accepts))):
            raise BadAnswerError(f'"accepts" is null, or a list of numbers from {numbers}.')
        for number in () if lenient else accepts:
            _check_picked(waiting.context["calls"][int(number) - 1], number, own)
        own.insert(0, c.AcceptCalls(accepts))
    own += [c.LookAgain()] if answer.get("more") is True and own else []
    own += [c.SignIn()] if answer.get("sign_in") is True and turn.dialogue.profile["id"] is None else []
    listed = answer.get("commands") or []
    named = [_named(item) for item in listed] if isinstance(listed, list) else listed
    found = read_plan(turn, answer | {"commands": named}, lenient=lenient)
    commands = [*own, *found.commands]
    if not (commands or draft or turn.record.replies or lenient):
        raise BadAnswerError("It has neither calls nor a draft. If you cannot help, say so in the draft.")
    return Plan(found.reasoning, commands, found.draft, found.source, None)


def _check_picked(call: dict[str, Any], number: int, given: list[c.Command]) -> None:
    """A bare yes from the model may have overlooked the customer's choice."""
    if "alternatives" in call and not any(getattr(each, "tool", None) == call["tool"] for each in given):
        raise BadAnswerError(f'Call {number} has a "$or". Give it in "calls" too, with the values picked.')


def _named(item: Any) -> Any:
    """One form serves every command, so `name` stands for its flow, slot or response."""
    if not (isinstance(item, dict) and item.get("name")):
        return item
    kind = str(item.get("command"))
    key = "response" if kind == "Reply" else "flow" if kind.startswith(("Start", "Resume")) else "slot"
    return {key: item["name"], **item}


def _read_calls(answer: dict[str, Any], tools: list[str], *, lenient: bool) -> list[c.CallTool]:
    listed = answer.get("calls") or []
    if not isinstance(listed, list) or not all(isinstance(item, dict) for item in listed):
        raise BadAnswerError('"calls" is a list of objects, each with "tool" and "args".')
    calls = list(map(read_call, listed))
    for call in () if lenient else calls:
        check_call(call, tools)
    return calls


def brief_sign_in(turn: LiveTurn) -> Brief:
    dialogue, names = turn.dialogue, turn.definition.sign_in.tools if turn.definition.sign_in else []
    messages = prompt(
        "sign_in",
        tools=[tool_line(name, dialogue.resources.tools[name]) for name in names],
        conversation=_conversation(turn),
        complaint=dialogue.complaints[-1] if dialogue.complaints else None,
    )
    return messages, record(calls=_calls_schema(names), other=_FLAG, stops=_FLAG)


def read_sign_in(turn: LiveTurn, answer: dict[str, Any], *, lenient: bool) -> Plan:
    names, frame = turn.definition.sign_in.tools if turn.definition.sign_in else [], signing_in(turn.dialogue)
    calls = [call for call in _read_calls(answer, names, lenient=lenient) if call.tool in names]
    # Before the question has been put, the message is the very request that waits.
    asked = bool(frame and frame.context.get("asked"))
    moves = [
        move for key, move in (("other", c.LookAgain()), ("stops", c.CancelFlow())) if answer.get(key) is True
    ]
    return Plan("", [*calls, *(moves if asked else ())] or [c.SignIn()], None, [], None)
