"""Both styles of test, reduced to one thing: something that must, or must not, happen in a turn."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from cuecard.assistant import Assistant
from cuecard.core.buttons import unmarked
from cuecard.core.errors import suggest
from cuecard.core.masking import mask
from cuecard.core.record import Card, Event, Progress, Reply, ToolCall, Turn
from cuecard.core.templates import lookup
from cuecard.definition.program import Path
from cuecard.definition.yaml import Sources
from cuecard.dialogue.flows.actions import ACTIONS
from cuecard.rasa.conventions import custom_actions
from cuecard.testing.conversations.format import (
    Called,
    CardShown,
    FlowEnded,
    Relevant,
    SlotSet,
    Step,
    Uttered,
)
from cuecard.testing.conversations.timeline import Happening, same

Known = Mapping[str, Collection[str]]


@dataclass(frozen=True)
class Expectation:
    wanted: str
    """In words, for the report."""
    shows: str
    """The kind of happening to list when it fails: an event's kind, `reply`, `call`, `card` or `form`."""
    matches: Callable[[Any, Turn], bool] = lambda happening, turn: True
    names: list[tuple[str, str]] = field(default_factory=list)
    """The parts of the assistant that it speaks of, as (kind, name)."""
    absent: bool = False
    ended: FlowEnded | None = None
    judged: Relevant | None = None
    line: int | None = None

    def holds_of(self, happening: Happening, turn: Turn) -> bool:
        # To Rasa, sending a response is running an action, a question included.
        alike = kind_of(happening) == self.shows or (self.shows == "action" and isinstance(happening, Reply))
        return alike and self.matches(happening, turn)


def kind_of(happening: Happening) -> str:
    if isinstance(happening, Event):
        return happening.kind
    return {Reply: "reply", Card: "card", Progress: "form"}.get(type(happening), "call")


def written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def known_names(assistant: Assistant) -> Known:
    definition = assistant.definition
    tools = {*assistant.resources.tools, *custom_actions(definition), "action_session_start"}
    return {
        "flow": definition.flows,
        "slot": definition.slots,
        "response": definition.responses,
        "tool": tools,
        "action": {*tools, *definition.responses, *ACTIONS},
    }


def unknown_name(known: Known, names: Iterable[tuple[str, str]]) -> str:
    """What is wrong with the first name that the assistant lacks, if any."""
    for kind, name in names:
        if name not in known[kind]:
            return f"There is no {kind} '{name}'. {suggest(name, known[kind])}".strip()
    return ""


def expectations(step: Step, place: Path, sources: Sources) -> Iterator[tuple[Path, Expectation]]:
    written_here = [
        ((*place, "assertions", index), assertion.kind, getattr(assertion, assertion.kind))
        for index, assertion in enumerate(step.assertions)
    ]
    if not step.is_turn:
        (kind,) = step.model_fields_set
        value = getattr(step, kind)
        written_here.append((place, kind, list(_slots(value)) if kind.startswith("slot_") else value))
    for where, kind, value in written_here:
        for expectation in _read(kind, value):
            yield where, replace(expectation, line=sources.problem(where, "").line)


def _slots(entries: list[str | dict[str, Any]]) -> Iterator[SlotSet]:
    for entry in entries:
        if isinstance(entry, str):
            yield SlotSet(name=entry)
        elif entry.keys() == {"name", "value"}:
            yield SlotSet(name=str(entry["name"]), value=entry["value"])
        else:
            yield from (SlotSet(name=name, value=value) for name, value in entry.items())


def _read(kind: str, value: Any) -> list[Expectation]:
    match kind:
        case "flow_started":
            groups = [value.flow_ids] if value.operator == "any" else [[flow] for flow in value.flow_ids]
            return [_flow(kind, flows) for flows in groups]
        case "flow_completed" | "flow_cancelled":
            return [replace(_flow(kind, [value.flow_id]), ended=value)]
        case "pattern_clarification_contains":
            return [_clarified(value)]
        case "slot_was_set" | "slot_was_not_set":
            return [replace(_slot(slot), absent="not" in kind) for slot in value]
        case "card_shown":
            return [_card(value)]
        case "field_is":
            return [_field(path, wanted) for path, wanted in value.items()]
        case "action_executed":
            return [_action(value)]
        case "utter":
            return [_uttered(Uttered(utter_name=value))]
        case "bot":
            words = value.split()
            return [Expectation(f"the reply {written(value)}", "reply", lambda r, _: r.text.split() == words)]
        case "bot_uttered" | "bot_did_not_utter":
            return [replace(_uttered(value), absent="not" in kind)]
        case "tool_called" | "tool_not_called":
            return [replace(_called(value), absent="not" in kind)]
    quality = kind.rpartition("_")[2]
    return [Expectation(f"a {quality} reply (at least {value.threshold:g})", "reply", judged=value)]


def _flow(kind: str, flows: list[str]) -> Expectation:
    wanted = f"the flow {' or '.join(flows)} {kind.removeprefix('flow_')}"
    return Expectation(wanted, kind, lambda event, _: event.name in flows, [("flow", f) for f in flows])


def _clarified(names: list[str]) -> Expectation:
    def spelt(titles: list[str]) -> set[str]:
        return {title.replace("_", " ").casefold() for title in titles}

    wanted = f"a choice that offers {', '.join(names)}"
    return Expectation(wanted, "clarify", lambda event, _: spelt(names) <= spelt(event.value))


def _slot(slot: SlotSet) -> Expectation:
    exact = "value" in slot.model_fields_set

    def matches(event: Event, turn: Turn) -> bool:
        fits = _is(slot.value, event.value, turn) if exact else event.value is not None
        return event.name == slot.name and fits

    wanted = f"the slot {slot.name} set" + (f" to {written(slot.value)}" if exact else "")
    return Expectation(wanted, "slot_set", matches, [("slot", slot.name)])


def _card(shown: CardShown) -> Expectation:
    exact = "content" in shown.model_fields_set

    def matches(card: Card, turn: Turn) -> bool:
        is_it = (card.title, card.status) == (shown.title, shown.status)
        return is_it and (not exact or _is(shown.content, card.content, turn))

    wanted = f"the card {shown.title} {shown.status}" + (f" with {written(shown.content)}" if exact else "")
    return Expectation(wanted, "card", matches)


def _field(path: str, value: Any) -> Expectation:
    def matches(progress: Progress, turn: Turn) -> bool:
        if value is None and path in progress.missing:
            return True
        found = lookup(progress.values, path.split("."), ...)
        return found is not ... and _is(value, found, turn)

    return Expectation(f"the field {path} to be {written(value)}", "form", matches)


def _action(name: str) -> Expectation:
    def matches(happening: Event | Reply, turn: Turn) -> bool:
        return name == (happening.response if isinstance(happening, Reply) else happening.name)

    return Expectation(f"the action {name} run", "action", matches, [("action", name)])


def _uttered(said: Uttered) -> Expectation:
    buttons = [button.model_dump(exclude_none=True) for button in said.buttons]

    def matches(reply: Reply, turn: Turn) -> bool:
        shown = [{"title": each.title, "payload": unmarked(each.payload)}.items() for each in reply.buttons]
        return (
            said.utter_name in (None, reply.response)
            and re.search(said.text_matches or "", reply.text) is not None
            and all(any(button.items() <= other for other in shown) for button in buttons)
        )

    parts = [
        f"the reply {said.utter_name}" if said.utter_name else "a reply",
        said.text_matches and f"matching /{said.text_matches}/",
        f"with the buttons {written(buttons)}" if buttons else "",
    ]
    names = [("response", said.utter_name)] if said.utter_name else []
    return Expectation(" ".join(filter(None, parts)), "reply", matches, names)


def _called(called: Called) -> Expectation:
    def matches(call: ToolCall, turn: Turn) -> bool:
        return (
            call.name == called.name
            and called.outcome in (None, call.outcome)
            and all(_is(value, call.args.get(name), turn) for name, value in called.args.items())
        )

    wanted = f"the tool {called.name} called" + (f" with {written(called.args)}" if called.args else "")
    ending = f", ending {called.outcome}" if called.outcome else ""
    return Expectation(wanted + ending, "call", matches, [("tool", called.name)])


def _is(expected: Any, actual: Any, turn: Turn) -> bool:
    """The record hides sensitive values, so the expected one is hidden in the same way."""
    return same(mask(expected, turn.secrets), actual)
