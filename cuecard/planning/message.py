"""The one question put to the model about a message: its prompt and its schema."""

from typing import Any

from langchain_core.messages import BaseMessage

from cuecard.core.codec import quoted
from cuecard.core.session import Frame
from cuecard.definition.base import strictest
from cuecard.definition.flows import Collect
from cuecard.definition.slots import Slot
from cuecard.dialogue.dialogue import CARD
from cuecard.dialogue.guards.guidelines import may_apply, may_choose, shows_a_result
from cuecard.dialogue.interview.artifact import Artifact
from cuecard.dialogue.interview.urgent import urgent_conditions
from cuecard.dialogue.runs import run_id, twins
from cuecard.dialogue.situation import settable, situation
from cuecard.graph.live_turn import LiveTurn
from cuecard.language.situation import Situation
from cuecard.language.slot_types import hint
from cuecard.planning.cards import card_lines
from cuecard.planning.compact import tool_line
from cuecard.planning.forms import plan_schema
from cuecard.planning.prompts import prompt
from cuecard.replies.knowledge import approved_replies, knowledge, passages_apart

MOST_TIGHTENING = 40
MOST_NOT_YET = 5
CARD_CHARACTERS = 1000


class Steering:
    """The guidelines, their tools and the approved replies that this turn's prompt shows."""

    def __init__(self, turn: LiveTurn) -> None:
        self.turn, self.guidelines = turn, turn.definition.guidelines
        self.shown, self.tightening = _guidelines(turn)
        self.tools = list(dict.fromkeys(tool for name in self.shown for tool in self.guidelines[name].tools))
        self.replies = approved_replies(turn, self.shown)

    def values(self, *, apart: bool = False) -> dict[str, Any]:
        """If `apart`, the guidelines and tools that every turn shows are under `fixed`."""
        fixed = self._always_shown() if apart else []
        tools = list(dict.fromkeys(tool for name in fixed for tool in self.guidelines[name].tools))
        others = [name for name in (*self.shown, *self.tightening) if name not in fixed]
        return {
            "has_guidelines": bool(self.guidelines),
            "replies": [(self._with_condition(name), text) for name, text in self.replies],
            "fixed": self._listed(fixed, tools),
            **self._listed(others, [name for name in self.tools if name not in tools]),
        }

    def _with_condition(self, name: str) -> str:
        """Only its guideline makes a response true that shows no result, so it is offered with that."""
        dialogue = self.turn.dialogue
        if may_choose(dialogue, name) or shows_a_result(dialogue, name):
            return name
        return f"{name} (only with guideline {' or '.join(sorted(dialogue.definition.guided[name]))})"

    def _always_shown(self) -> list[str]:
        if len(self.guidelines) > self.turn.definition.retrieval.guidelines:
            return []
        return [
            name for name, guideline in self.guidelines.items() if not (guideline.once or guideline.flows)
        ]

    def _listed(self, guidelines: list[str], tools: list[str]) -> dict[str, Any]:
        return {
            "guidelines": [(name, self.guidelines[name], name in self.shown) for name in guidelines],
            "tools": [tool_line(name, self.turn.dialogue.resources.tools[name]) for name in tools],
        }


def brief(turn: LiveTurn) -> tuple[list[BaseMessage], dict[str, Any]]:
    """The prompt and the schema. Only the prompt's second part differs from turn to turn."""
    definition, now, steering = turn.definition, situation(turn.dialogue), Steering(turn)
    flows, later = shortlisted_flows(turn, now), _not_yet(turn, now)
    is_small = len(definition.user_flows) <= definition.limits.flows_in_prompt
    fixed = [name for name in flows if is_small and name not in definition.guarded_flows]
    messages = prompt(
        "plan",
        **knowledge(turn) | steering.values(apart=True) | passages_apart(turn),
        has_flows=bool(definition.user_flows or definition.guidelines),
        has_rivals=len(definition.user_flows) > 1,
        has_lists="list" in turn.resources.slot_types,
        has_records="record" in turn.resources.slot_types,
        has_cards=turn.definition.has_cards,
        urgent=urgent_conditions(definition),
        fixed_flows=listed_flows(turn, fixed),
        flows=listed_flows(turn, [name for name in flows if name not in fixed]),
        later=listed_flows(turn, later),
        **open_flows(turn, flows),
        state=state_lines(turn, now),
        again=turn.dialogue.rounds > 0,
        complaint=turn.dialogue.complaints[-1] if turn.dialogue.complaints else None,
    )
    return messages, plan_schema(turn.resources)


def listed_flows(turn: LiveTurn, flows: list[str]) -> list[dict[str, Any]]:
    descriptions = turn.definition.flows
    return [
        {"id": name, "description": descriptions[name].description, "slots": _slots(turn, name)}
        for name in flows
    ]


def open_flows(turn: LiveTurn, flows: list[str]) -> dict[str, list[str]]:
    """The flows that can be gone back to, the runs to tell apart, and those of `flows` with a past."""
    dialogue = turn.dialogue
    names = [frame.flow for frame in dialogue.flows]
    return {
        "resumable": [*dict.fromkeys(names[1:])],
        "repeatable": [name for name in flows if name in names],
        "runs": [run_id(dialogue, frame) for frame in dialogue.flows if twins(dialogue, frame)],
        "remembered": [name for name in flows if dialogue.preferences.choices(turn.definition, name)],
    }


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

    def named(frame: Frame) -> str:
        return f"{frame.flow} (run {run_id(dialogue, frame)})" if twins(dialogue, frame) else frame.flow

    lines = [f"Active flow: {named(dialogue.active) if dialogue.active else 'none'}"]
    for frame in dialogue.flows[1:]:
        given = {slot: frame.held[slot] for slot in settable(dialogue, frame) if slot in frame.held}
        lines.append(f"Also open: {named(frame)}" + (f" with {masked(given)}" if given else ""))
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
