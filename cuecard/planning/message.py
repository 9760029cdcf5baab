"""The one question put to the model about a message: its prompt and its schema."""

from typing import Any

from langchain_core.messages import BaseMessage

from cuecard.core.codec import quoted
from cuecard.core.commands import UseLastChoices
from cuecard.definition.base import strictest
from cuecard.definition.flows import Collect
from cuecard.definition.slots import Slot
from cuecard.dialogue.dialogue import CARD
from cuecard.dialogue.guards.guidelines import may_apply
from cuecard.dialogue.interview.artifact import Artifact
from cuecard.dialogue.interview.urgent import urgent_conditions
from cuecard.dialogue.situation import settable, situation
from cuecard.graph.live_turn import LiveTurn
from cuecard.language.situation import Situation
from cuecard.language.slot_types import hint
from cuecard.planning.cards import card_forms, card_lines
from cuecard.planning.prompts import SCALARS, TEXT, many, one_of, or_null, prompt, record
from cuecard.planning.urgent import urgent_forms
from cuecard.replies.knowledge import approved_replies, knowledge

MOST_TIGHTENING = 40
MOST_NOT_YET = 5
CARD_CHARACTERS = 1000
_ALWAYS = ("ChitChat", "HumanHandoff", "RepeatLastBotMessages")


class Steering:
    """The guidelines, their tools and the approved replies that this turn's prompt shows."""

    def __init__(self, turn: LiveTurn) -> None:
        self.turn, self.guidelines = turn, turn.definition.guidelines
        self.shown, self.tightening = _guidelines(turn)
        self.tools = list(dict.fromkeys(tool for name in self.shown for tool in self.guidelines[name].tools))
        self.replies = approved_replies(turn, self.shown)

    def values(self) -> dict[str, Any]:
        return {
            "has_guidelines": bool(self.guidelines),
            "replies": self.replies,
            "guidelines": [(n, self.guidelines[n], n in self.shown) for n in (*self.shown, *self.tightening)],
            "tools": [_tool_line(self.turn, name) for name in self.tools],
        }

    def schema(self) -> dict[str, Any]:
        names = [*self.shown, *self.tightening]
        return {"guidelines": many(one_of(*names))} if names else {}

    def forms(self) -> list[dict[str, Any]]:
        forms = (
            [record(command=one_of("Reply"), response=one_of(*dict(self.replies)))] if self.replies else []
        )
        for name in self.tools:
            forms.append(
                record(command=one_of("CallTool"), tool=one_of(name), args=_arguments(self.turn, name))
            )
        return forms


def brief(turn: LiveTurn) -> tuple[list[BaseMessage], dict[str, Any]]:
    """The prompt, and a schema that lists only what is legal now."""
    definition, now, steering = turn.definition, situation(turn.dialogue), Steering(turn)
    flows, later = shortlisted_flows(turn, now), _not_yet(turn, now)
    messages = prompt(
        "plan",
        **knowledge(turn) | steering.values(),
        has_flows=bool(definition.user_flows or definition.guidelines),
        has_lists="list" in turn.resources.slot_types,
        has_records="record" in turn.resources.slot_types,
        has_cards=turn.definition.has_cards,
        urgent=urgent_conditions(definition),
        all_flows=len(definition.user_flows) <= definition.limits.flows_in_prompt and not now.blocked,
        flows=listed_flows(turn, flows),
        later=listed_flows(turn, later),
        **open_flows(turn, flows),
        state=state_lines(turn, now),
        again=turn.dialogue.rounds > 0,
        complaint=turn.dialogue.complaints[-1] if turn.dialogue.complaints else None,
    )
    forms = (
        [record(command=one_of("SearchAndReply"))]
        if turn.dialogue.rounds
        else _moves(turn, now, [*flows, *later])
    )
    commands = many({"anyOf": [*forms, *steering.forms()]})
    answer = {"reasoning": TEXT, **steering.schema(), "commands": commands, "draft": or_null(TEXT)}
    if turn.passages:
        answer["source"] = many(one_of(*dict.fromkeys(passage.source for passage in turn.passages)))
    return messages, record(**answer)


def listed_flows(turn: LiveTurn, flows: list[str]) -> list[dict[str, Any]]:
    descriptions = turn.definition.flows
    return [
        {"id": name, "description": descriptions[name].description, "slots": _slots(turn, name)}
        for name in flows
    ]


def open_flows(turn: LiveTurn, flows: list[str]) -> dict[str, list[str]]:
    """The flows that can be gone back to, and those of `flows` that have a run already."""
    names = [frame.flow for frame in turn.dialogue.flows]
    return {"resumable": [*dict.fromkeys(names[1:])], "repeatable": [name for name in flows if name in names]}


def shortlisted_flows(turn: LiveTurn, now: Situation) -> list[str]:
    definition, limit = turn.definition, turn.definition.limits.flows_in_prompt
    names = list(definition.user_flows) if len(definition.user_flows) <= limit else None
    if names is None:
        in_play = [
            *(frame.flow for frame in turn.dialogue.flows),
            now.recent_flow or "",
            *turn.resources.pinned_flows,
        ]
        near = turn.resources.reader.nearest_flows(turn.message, limit + len(now.blocked))
        names = [*in_play, *[name for name in near if name not in now.blocked][:limit]]
    return [
        name for name in dict.fromkeys(names) if name in definition.user_flows and name not in now.blocked
    ]


def _not_yet(turn: LiveTurn, now: Situation) -> list[str]:
    """Flows whose guard the waiting answer may make true, as a sign-in does."""
    if not (now.asked and now.blocked):
        return []
    names = turn.resources.reader.nearest_flows(turn.message, turn.definition.limits.flows_in_prompt)
    return [name for name in names if name in now.blocked and name in turn.definition.user_flows][
        :MOST_NOT_YET
    ]


def _guidelines(turn: LiveTurn) -> tuple[list[str], list[str]]:
    """The shortlist, and every other guideline that tightens the mode."""
    dialogue, resources = turn.dialogue, turn.resources
    near = resources.guidelines.nearest(
        turn.message, dialogue.definition.retrieval.guidelines, lambda name: may_apply(dialogue, name)
    )
    # An answer such as "A-1043" resembles no condition, but goes on from the last message's guidelines.
    earlier = [
        name
        for name in (*dialogue.turn.guidelines, *dialogue.session.guidelines)
        if may_apply(dialogue, name)
    ]
    shown = list(dict.fromkeys([*earlier, *near]))
    rest = {name for name in resources.tightening if name not in shown and may_apply(dialogue, name)}
    listed = resources.guidelines.nearest(turn.message, MOST_TIGHTENING, rest.__contains__) if rest else []
    # One that does not fit in the prompt might apply, so its mode does.
    unseen = [dialogue.definition.guidelines[name].mode for name in rest.difference(listed)]
    dialogue.least_mode = strictest(dialogue.least_mode, *unseen)
    return shown, listed


def describe(slot: Slot, step: Collect | None = None) -> str:
    """A slot's type and meaning in a few words."""
    kind = "|".join(slot.values) if slot.values else slot.type + hint(slot)
    if slot.type == "list":
        kind = f"list of {describe(slot.item)}"
    elif slot.model:
        kind = "record {" + "; ".join(Artifact(slot.model).describe().splitlines()) + "}"
    if step and step.options:
        kind += '; a choice: an offered value, or else their words for it, or "both" or "all"'
    about = (step and step.description) or slot.description
    return f"({kind}) {about}".strip()


def _slots(turn: LiveTurn, flow: str) -> list[tuple[str, str]]:
    definition = turn.definition
    return [
        (name, describe(definition.slots[name], step))
        for name, step in definition.collects(flow).items()
        if not (step.always_asks or definition.slots[name].controlled)
    ]


def state_lines(turn: LiveTurn, now: Situation) -> list[str]:
    dialogue = turn.dialogue

    def masked(slots: Any) -> str:
        hidden = {
            k: "***" if v is not None and k in dialogue.resources.sensitive else v for k, v in slots.items()
        }
        return quoted(hidden)

    lines = [f"Active flow: {now.flow or 'none'}"]
    for frame in dialogue.flows[1:]:
        given = {slot: frame.held[slot] for slot in settable(dialogue, frame) if slot in frame.held}
        lines.append(f"Also open: {frame.flow}" + (f" with {masked(given)}" if given else ""))
    lines += [f"Slots: {masked(now.slots)}"] if now.slots else []
    lines += [f"Just ended: {now.recent_flow} with {masked(now.recent)}"] if now.recent_flow else []
    if dialogue.top and dialogue.top.review and dialogue.waiting is CARD:
        card = dialogue.top.review.card
        lines.append(f"Card under review: {masked({card.title: card.content})[:CARD_CHARACTERS]}")
    elif now.asked and dialogue.waiting and dialogue.top:
        kind = "the confirmation" if dialogue.waiting.confirms else "slot"
        about = describe(dialogue.definition.slots[now.asked], dialogue.waiting)
        lines.append(f"Waiting for {kind} {dialogue.top.part or now.asked} {about}")
    lines += card_lines(dialogue)
    for option in [] if now.confirming else now.offered:
        means = ", ".join(map(str, option.commands))
        lines.append(f"Offered: {quoted(option.label)} = {means}")
    for slot, options in (dialogue.active.options if dialogue.active else {}).items():
        if slot != now.asked or len(now.offered) < len(options):
            lines.append(f"Choices for {slot}: {masked({option.label: option.value for option in options})}")
    return lines


def flow_forms(turn: LiveTurn, now: Situation, flows: list[str]) -> list[dict[str, Any]]:
    """The forms of the commands that start flows and fill their slots."""
    names = [*now.slots, *now.recent, *(slot for flow in flows for slot, _ in _slots(turn, flow))]
    slots = {name: turn.definition.slots[name] for name in names}
    lists = [name for name, slot in slots.items() if slot.type == "list"]
    opened = open_flows(turn, flows)
    legal = {
        "StartFlow": [flow for flow in flows if flow not in opened["repeatable"]],
        "ResumeFlow": opened["resumable"],
        "StartAnother": opened["repeatable"],
    }
    forms = [record(command=one_of(command), flow=one_of(*ids)) for command, ids in legal.items() if ids]
    if slots:
        # A path into a record cannot be listed.
        slot = TEXT if any(slot.record for slot in slots.values()) else one_of(*slots)
        value = or_null(*SCALARS, *([many({"anyOf": SCALARS})] if lists else []))
        elsewhere = {"flow": or_null(one_of(*opened["resumable"]))} if opened["resumable"] else {}
        forms.append(
            record(command=one_of("SetSlot"), slot=slot, value=value, words=or_null(TEXT), **elsewhere)
        )
        forms.append(record(command=one_of("InvalidAnswer"), slot=slot, value=TEXT))
    if lists:
        forms.append(
            record(
                command=one_of("AddItem", "RemoveItem"),
                slot=one_of(*lists),
                value={"anyOf": SCALARS},
                words=or_null(TEXT),
            )
        )
    return forms


def _moves(turn: LiveTurn, now: Situation, flows: list[str]) -> list[dict[str, Any]]:
    forms, bare = flow_forms(turn, now, flows), list(_ALWAYS)
    bare += ["CancelFlow"] if now.flow or now.asked or now.recent_flow else []
    bare += ["SkipQuestion"] if now.asked else []
    if turn.dialogue.waiting is CARD:
        bare.append("AcceptCard")
    forms += [*card_forms(turn.dialogue), *urgent_forms(turn)]
    again = [c.flow for option in now.offered for c in option.commands if isinstance(c, UseLastChoices)]
    if again and now.asked:
        forms.append(record(command=one_of("UseLastChoices"), flow=one_of(*again)))
    if len(flows) > 1:
        forms.append(record(command=one_of("Clarify"), options=many(one_of(*flows))))
    return [
        *forms,
        record(command=one_of("SearchAndReply"), words=or_null(TEXT)),
        record(command=one_of(*bare)),
    ]


def _tool_line(turn: LiveTurn, name: str) -> str:
    signature = turn.dialogue.resources.tools[name]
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


def _arguments(turn: LiveTurn, name: str) -> dict[str, Any]:
    def form(schema: dict[str, Any]) -> dict[str, Any]:
        if schema.get("type") == "array":
            return many(form(schema.get("items", {})))
        if schema.get("type") == "object" and "properties" in schema:
            return record(**{key: or_null(form(inner)) for key, inner in schema["properties"].items()})
        simple = schema.get("type") in ("string", "number", "integer", "boolean")
        return {key: schema[key] for key in ("type", "enum") if key in schema} if simple else TEXT

    return record(
        **{argument: or_null(form(s)) for argument, s in turn.dialogue.resources.tools[name].schema().items()}
    )
