"""CrossWOZ and NLU++ as assistants and cases."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

from benchmarks.listening import Case
from benchmarks.sgd import NOW, Record, assistant_of
from cuecard import Assistant
from cuecard.core.commands import CannotHandle, ChitChat, Command, SearchAndReply, SetSlot, StartFlow
from cuecard.language.situation import Situation

NAME = "名称"
FLOW = "give_details"
MANNERS = {"affirm", "deny", "acknowledge", "greet", "thank", "end_call"}


def crosswoz_assistant(schemas: list[Record]) -> Assistant:
    """A search flow for each domain. The schemas have names only, so each slot is a text."""
    slots, flows = Record(), Record()
    for schema in schemas:
        domain = schema["domain"]
        own = {f"{domain}_{name}": {"description": name} for name in schema["constraint_slots"]}
        steps = [{"collect": name, "optional": True} for name in own]
        flows[domain] = {"name": f"查找{domain}", "description": f"查找{domain}", "steps": steps}
        slots |= own
    return assistant_of(slots, flows, language="zh")


def crosswoz_cases(assistant: Assistant, dialogue: Record) -> Iterator[Case]:
    flow: str | None = None
    values, history = Record(), list[tuple[bool, str]]()
    for turn in dialogue["turns"]:
        if turn["speaker"] == "user":
            recent = {name: values.get(name) for name in assistant.definition.collects(flow or "")}
            state = Situation(
                NOW, "zh", said=history[-1][1] if history else "", recent_flow=flow, recent=recent
            )
            commands: list[Command] = []
            for act, domain, slot, value in (act for act in turn["acts"] if act[0] != "General"):
                if domain != flow:
                    commands.append(StartFlow(flow := domain))
                if act == "Inform":
                    commands.append(SetSlot(f"{domain}_{slot}", value))
                    values[f"{domain}_{slot}"] = value
                elif (act, slot) != ("Request", NAME):
                    commands.append(SearchAndReply() if act == "Request" else CannotHandle())
            yield Case(
                turn["utterance"], state, [*dict.fromkeys(commands)] or [ChitChat()], history=[*history]
            )
        history.append((turn["speaker"] == "user", turn["utterance"]))


def nlupp_assistant(records: list[Record]) -> Assistant:
    """One flow that collects every annotated slot, typed by the shape of its values."""
    kinds: dict[str, set[str]] = {}
    for record in records:
        for name, slot in record["slots"].items():
            kinds.setdefault(name, set()).add(_nlupp_value(slot)[0])
    slots = {name: {"type": min(found - {"text"}, default="text")} for name, found in kinds.items()}
    steps = [{"collect": name, "optional": True} for name in slots]
    return assistant_of(slots, {FLOW: {"description": "Take down details.", "steps": steps}})


def nlupp_case(assistant: Assistant, record: Record) -> Case:
    commands: list[Command] = [SetSlot(name, _nlupp_value(slot)[1]) for name, slot in record["slots"].items()]
    if set(record.get("intents", ())) - MANNERS:
        commands.append(CannotHandle())
    now = datetime.fromisoformat(record["reference"]).replace(tzinfo=UTC)
    slots = dict.fromkeys(assistant.definition.collects(FLOW))
    state = Situation(now, flow=FLOW, asked=next(iter([*record["slots"], *slots])), said="?", slots=slots)
    return Case(record["text"], state, commands or [ChitChat()])


def _nlupp_value(slot: Record) -> tuple[str, Any]:
    match slot.get("value"):
        case {"day": int(day), "month": int(month), "year": int(year)}:
            return "date", date(year, month, day)
        case {"hour": int(hour), "minute": int(minute)}:
            return "time", time(hour % 24, minute)
        case {"amount": int(number) | float(number)} | int(number) | float(number):
            return "float", Decimal(str(number))
    return "text", slot["text"]
