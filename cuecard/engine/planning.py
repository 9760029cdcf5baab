"""The one question put to the model about a message: its prompt, its schema, and reading its answer."""

import json
from dataclasses import dataclass, fields
from typing import Any

from langchain_core.messages import BaseMessage

from cuecard.core import commands as c
from cuecard.core.codec import plain
from cuecard.core.errors import UnreadableError, suggest
from cuecard.definition.base import MODES
from cuecard.definition.flows import Collect
from cuecard.definition.slots import Slot
from cuecard.dialogue.guided import may_apply
from cuecard.dialogue.situation import situation
from cuecard.engine.knowledge import approved_replies, knowledge
from cuecard.engine.work import Work
from cuecard.language.chat import BadAnswerError
from cuecard.language.prompts import SCALARS, TEXT, many, one_of, or_null, prompt, record
from cuecard.language.situation import Situation

MOST_TIGHTENING = 40
_ALWAYS = ("SearchAndReply", "ChitChat", "HumanHandoff", "RepeatLastBotMessages")


@dataclass(frozen=True)
class Plan:
    reasoning: str
    commands: list[c.Command]
    draft: str | None
    source: str | None


def brief(work: Work) -> tuple[list[BaseMessage], dict[str, Any]]:
    """The prompt, and a schema that lists only what is legal now."""
    definition, now = work.d.definition, situation(work.d)
    flows = _flows(work, now)
    shown, tightening = _guidelines(work)
    tools = list(dict.fromkeys(tool for name in shown for tool in definition.guidelines[name].tools))
    replies = approved_replies(work, shown)
    kinds = work.kit.slot_types
    messages = prompt(
        "plan",
        **knowledge(work),
        has_flows=bool(definition.user_flows or definition.guidelines),
        has_lists="list" in kinds,
        has_records="record" in kinds,
        has_cards=False,
        has_guidelines=bool(definition.guidelines),
        all_flows=len(definition.user_flows) <= definition.limits.flows_in_prompt and not now.blocked,
        flows=[
            {"id": name, "description": definition.flows[name].description, "slots": _slots(work, name)}
            for name in flows
        ],
        replies=replies,
        guidelines=[(name, definition.guidelines[name], name in shown) for name in (*shown, *tightening)],
        tools=[_tool_line(work, name) for name in tools],
        state=_state(work, now),
        again=work.rounds > 0,
        complaint=work.complaints[-1] if work.complaints else None,
    )
    forms = [record(command=one_of("Reply"), response=one_of(*dict(replies)))] if replies else []
    forms += [
        record(command=one_of("CallTool"), tool=one_of(name), args=_arguments(work, name)) for name in tools
    ]
    forms = (
        [*forms, record(command=one_of("SearchAndReply"))]
        if work.rounds
        else [*_moves(work, now, flows), *forms]
    )
    answer = {"reasoning": TEXT}
    if shown or tightening:
        answer["guidelines"] = many(one_of(*shown, *tightening))
    answer |= {"commands": many({"anyOf": forms}), "draft": or_null(TEXT)}
    if work.passages:
        answer["source"] = or_null(one_of(*(passage.source for passage in work.passages)))
    return messages, record(**answer)


def _flows(work: Work, now: Situation) -> list[str]:
    definition, limit = work.d.definition, work.d.definition.limits.flows_in_prompt
    names = list(definition.user_flows) if len(definition.user_flows) <= limit else None
    if names is None:
        in_play = [*(frame.flow for frame in work.d.flows), now.recent_flow or "", *work.kit.pinned_flows]
        near = work.kit.reader.nearest_flows(work.message, limit + len(now.blocked))
        names = [*in_play, *[name for name in near if name not in now.blocked][:limit]]
    return [
        name for name in dict.fromkeys(names) if name in definition.user_flows and name not in now.blocked
    ]


def _guidelines(work: Work) -> tuple[list[str], list[str]]:
    """The shortlist, and every other guideline that tightens the mode."""
    d, kit = work.d, work.kit
    near = kit.guidelines.nearest(
        work.message, d.definition.retrieval.guidelines, lambda name: may_apply(d, name)
    )
    # An answer such as "A-1043" resembles no condition, but goes on from the last message's guidelines.
    earlier = [name for name in (*d.turn.guidelines, *d.session.guidelines) if may_apply(d, name)]
    shown = list(dict.fromkeys([*earlier, *near]))
    rest = {name for name in kit.tightening if name not in shown and may_apply(d, name)}
    listed = kit.guidelines.nearest(work.message, MOST_TIGHTENING, rest.__contains__) if rest else []
    # One that does not fit in the prompt might apply, so its mode does.
    unseen = [d.definition.guidelines[name].mode or "fluid" for name in rest.difference(listed)]
    d.least_mode = max([d.least_mode, *unseen], key=MODES.index)
    return shown, listed


def describe(slot: Slot, step: Collect | None = None) -> str:
    """A slot's type and meaning in a few words."""
    kind = "|".join(slot.values) if slot.values else slot.type
    if slot.type == "list":
        kind = f"list of {describe(slot.item)}"
    about = (step and step.description) or slot.description
    return f"({kind}) {about}".strip()


def _slots(work: Work, flow: str) -> list[tuple[str, str]]:
    definition = work.d.definition
    return [
        (name, describe(definition.slots[name], step))
        for name, step in definition.collects(flow).items()
        if not (step.always_asks or definition.slots[name].controlled)
    ]


def _state(work: Work, now: Situation) -> list[str]:
    d = work.d

    def quoted(slots: Any) -> str:
        hidden = {k: "***" if v is not None and k in d.playbook.sensitive else v for k, v in slots.items()}
        return json.dumps(plain(hidden), ensure_ascii=False)

    lines = [f"Active flow: {now.flow or 'none'}"]
    lines += [f"Also open: {frame.flow}" for frame in d.flows[1:]]
    lines += [f"Slots: {quoted(now.slots)}"] if now.slots else []
    lines += [f"Just ended: {now.recent_flow} with {quoted(now.recent)}"] if now.recent_flow else []
    if now.asked and d.waiting:
        kind = "the confirmation" if d.waiting.confirms else "slot"
        lines.append(f"Waiting for {kind} {now.asked} {describe(d.definition.slots[now.asked], d.waiting)}")
    for option in [] if now.confirming else now.offered:
        lines.append(
            f"Offered: {json.dumps(option.label, ensure_ascii=False)} = {', '.join(map(str, option.commands))}"
        )
    return lines


def _moves(work: Work, now: Situation, flows: list[str]) -> list[dict[str, Any]]:
    """The forms of the commands that move the stack."""
    definition = work.d.definition
    slots = list(
        dict.fromkeys([*now.slots, *now.recent, *(s for flow in flows for s, _ in _slots(work, flow))])
    )
    lists = [slot for slot in slots if definition.slots[slot].type == "list"]
    value = or_null(*SCALARS, *([many({"anyOf": SCALARS})] if lists else []))
    bare = [
        *_ALWAYS,
        *["CancelFlow"] * bool(now.flow or now.asked or now.recent_flow),
        *["SkipQuestion"] * bool(now.asked),
    ]
    forms = [record(command=one_of("StartFlow"), flow=one_of(*flows))] if flows else []
    if slots:
        forms.append(record(command=one_of("SetSlot"), slot=one_of(*slots), value=value))
    if lists:
        forms.append(
            record(command=one_of("AddItem", "RemoveItem"), slot=one_of(*lists), value={"anyOf": SCALARS})
        )
    if len(flows) > 1:
        forms.append(record(command=one_of("Clarify"), options=many(one_of(*flows))))
    return [*forms, record(command=one_of(*bare))]


def _tool_line(work: Work, name: str) -> str:
    signature = work.d.playbook.tools[name]
    arguments = [
        f"{argument}{'' if signature.parameters[argument] else '?'}: "
        + (
            "|".join(map(str, schema["enum"]))
            if "enum" in schema
            else schema.get("format") or schema.get("type", "any")
        )
        + (f" ({schema['description']})" if "description" in schema else "")
        for argument, schema in signature.schema().items()
    ]
    return f"{name}({', '.join(arguments)}) {' '.join(signature.description.split())}".strip()


def _arguments(work: Work, name: str) -> dict[str, Any]:
    def form(schema: dict[str, Any]) -> dict[str, Any]:
        if schema.get("type") == "array":
            return many(form(schema.get("items", {})))
        if schema.get("type") == "object" and "properties" in schema:
            return record(**{key: or_null(form(inner)) for key, inner in schema["properties"].items()})
        simple = schema.get("type") in ("string", "number", "integer", "boolean")
        return {key: schema[key] for key in ("type", "enum") if key in schema} if simple else TEXT

    return record(
        **{argument: or_null(form(s)) for argument, s in work.d.playbook.tools[name].schema().items()}
    )


def read_plan(work: Work, answer: dict[str, Any], *, lenient: bool) -> Plan:
    """The answer as commands. Unless `lenient`, a name that does not exist is worth asking again."""
    listed, guidelines = answer.get("commands"), answer.get("guidelines") or []
    if not isinstance(listed, list) or not isinstance(guidelines, list):
        raise BadAnswerError('It needs "commands", a list.')
    commands: list[c.Command] = [c.ApplyGuideline(str(name)) for name in guidelines]
    for item in listed:
        try:
            command = read_command(item)
            if not lenient:
                _check_names(work, command)
            commands.append(command)
        except UnreadableError as error:
            if not lenient or len(listed) == 1:
                raise BadAnswerError(str(error)) from None
    draft, source = text_of(answer, "draft"), text_of(answer, "source")
    speaks = any(isinstance(x, c.SearchAndReply | c.Reply | c.ChitChat | c.CallTool) for x in commands)
    if not speaks and ((draft and (guidelines or not listed)) or (guidelines and not listed)):
        commands.append(c.SearchAndReply())
    return Plan(text_of(answer, "reasoning") or "", commands, draft, source)


def text_of(answer: dict[str, Any], key: str) -> str | None:
    value = answer.get(key)
    text = value.encode("utf-8", "replace").decode().strip() if isinstance(value, str) else ""
    return text if text.lower() not in ("", "null", "none") else None


def read_command(item: Any) -> c.Command:
    """A command from its JSON object or its text form."""
    if isinstance(item, str):
        return c.parse_command(item)
    if not isinstance(item, dict):
        raise UnreadableError('Each command is an object with a "command" key.')
    name = str(item.get("command"))
    if "(" in name:
        return c.parse_command(name)
    if name == "Clarify":
        options = item.get("options")
        return c.build_command(name, options if isinstance(options, list) else [])
    item = {"value": item["args"], **item} if "args" in item else item
    keys = [field.name for field in fields(c.Command.kinds[name])] if name in c.Command.kinds else []
    return c.build_command(name, [item[key] for key in keys if key in item])


def _check_names(work: Work, command: c.Command) -> None:
    definition = work.d.definition
    for kind, known in (("flow", definition.flows), ("slot", definition.slots), ("tool", work.kit.tools)):
        if (name := getattr(command, kind, None)) is not None and name.partition(".")[0] not in known:
            raise UnreadableError(f"There is no {kind} '{name[:60]}'. {suggest(name[:60], known)}".strip())
