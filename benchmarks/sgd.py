"""Schema-Guided Dialogue as assistants, and its customer turns as cases with a true state."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

from benchmarks.listening import Case
from cuecard import Assistant
from cuecard.core.commands import CannotHandle, ChitChat, Command, SearchAndReply, SetSlot, StartFlow
from cuecard.definition.model import Definition
from cuecard.language.situation import Option, Situation

NOW = datetime(2019, 3, 1, 9, tzinfo=UTC)
CONFIRM = "confirm"
ANY = "dontcare"
FORMS = {"date": r"\d{4}-\d\d-\d\d", "time": r"\d\d:\d\d", "float": r"\d+(\.\d+)?"}
READ = {"date": date.fromisoformat, "time": time.fromisoformat, "float": Decimal, "int": int}

Record = dict[str, Any]


def acts_of(turn: Record) -> list[Record]:
    return [act for frame in turn["frames"] for act in frame["acts"]]


def assistant_of(slots: Record, flows: Record, **keys: Any) -> Assistant:
    """The questions have no words, so the reader learns nothing from them."""
    return Assistant(slots=slots, flows=flows, responses={f"utter_ask_{name}": "?" for name in slots}, **keys)


def assistant_for(schema: Record, dialogues: list[Record]) -> Assistant:
    """A flow for each intent, with the schema's descriptions and no examples."""
    seen: dict[str, set[str]] = defaultdict(set)
    for act in (act for dialogue in dialogues for turn in dialogue["turns"] for act in acts_of(turn)):
        seen[act.get("slot", "")].update(set(act.get("canonical", ())) - {ANY})
    slots = {slot["name"]: _slot(slot, seen[slot["name"]]) for slot in schema["slots"]}
    flows = {}
    for intent in schema["intents"]:
        steps: list[Record] = [{"collect": name} for name in intent["required_slots"]]
        steps += [{"collect": name, "optional": True} for name in intent["optional_slots"]]
        steps += [{"collect": CONFIRM, "confirms": True}] * intent["is_transactional"]
        flows[intent["name"]] = {
            "description": intent["description"],
            "steps": steps or [{"action": "action_listen"}],
        }
    return assistant_of(slots | {CONFIRM: {"type": "bool"}}, flows, description=schema["description"])


def _slot(slot: Record, seen: set[str]) -> Record:
    """The schemas have no types, so a slot has the one that all of its annotated values have."""
    values, about = slot["possible_values"], {"description": slot["description"]}
    if not slot["is_categorical"]:
        kinds = (kind for kind, form in FORMS.items() if seen and all(re.fullmatch(form, v) for v in seen))
        return about | {"type": next(kinds, "text")}
    if set(values) == {"True", "False"}:
        return about | {"type": "bool"}
    return about | (
        {"type": "int"} if all(map(str.isdigit, values)) else {"type": "categorical", "values": values}
    )


def typed(definition: Definition, act: Record) -> Any:
    """An act's value as its slot's type. A text is kept as the customer wrote it."""
    kind, value = definition.slots[act["slot"]].type, act["canonical"][0]
    if value == ANY:
        return None
    if kind == "text":
        return act["values"][0]
    return value == "True" if kind == "bool" else READ.get(kind, str)(value)


def cases_of(definition: Definition, dialogue: Record) -> Iterator[Case]:
    values: dict[str, Any] = {}
    history: list[tuple[bool, str]] = []
    flow, before = None, list[Record]()
    for turn in dialogue["turns"]:
        acts = acts_of(turn)
        if turn["speaker"] == "user":
            situation = _situation(definition, flow, values, before, history[-1][1] if history else "")
            aliases = {act["slot"]: act["canonical"] for act in acts if act.get("canonical")}
            yield Case(
                turn["utterance"], situation, _expected(definition, acts, situation), aliases, [*history]
            )
            intent = turn["frames"][0]["state"]["active_intent"]
            flow = intent if intent in definition.flows else flow
        telling = ("INFORM",) if turn["speaker"] == "user" else ("CONFIRM", "OFFER")
        values |= {act["slot"]: typed(definition, act) for act in acts if act["act"] in telling}
        history.append((turn["speaker"] == "user", turn["utterance"]))
        before = acts


def _situation(
    definition: Definition, flow: str | None, values: dict[str, Any], before: list[Record], said: str
) -> Situation:
    slots = {name: values.get(name) for name in definition.collects(flow)} if flow else {}
    first = {act["act"]: act for act in reversed(before)}
    # After a failure, an offer of other values is confirmed like the first ones.
    if "CONFIRM" in first or {"NOTIFY_FAILURE", "OFFER"} <= first.keys():
        return Situation(NOW, flow=flow, asked=CONFIRM, said=said, confirming=True, slots=slots)
    if "REQUEST" in first:
        return Situation(NOW, flow=flow, asked=first["REQUEST"]["slot"], said=said, slots=slots)
    offers = first["OFFER_INTENT"]["values"] if "OFFER_INTENT" in first else []
    offered = [Option(definition.title(name), (StartFlow(name),)) for name in offers]
    return Situation(NOW, said=said, recent_flow=flow, recent=slots, offered=offered)


def _expected(definition: Definition, acts: list[Record], situation: Situation) -> list[Command]:
    kinds = {act["act"] for act in acts}
    commands: list[Command] = [StartFlow(act["values"][0]) for act in acts if act["act"] == "INFORM_INTENT"]
    if "AFFIRM_INTENT" in kinds:
        commands += situation.offered[0].commands
    given = [act for act in acts if act["act"] in ("INFORM", "SELECT") and act.get("canonical")]
    commands += [SetSlot(act["slot"], typed(definition, act)) for act in given]
    if situation.confirming and ("AFFIRM" in kinds or ("NEGATE" in kinds and not given)):
        commands.append(SetSlot(CONFIRM, "AFFIRM" in kinds))
    if "REQUEST" in kinds:
        commands.append(SearchAndReply())
    if "REQUEST_ALTS" in kinds and not given:
        commands.append(CannotHandle())
    return commands or [ChitChat()]
