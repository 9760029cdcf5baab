"""The questions for a trial. They are the product's own, caught as a scripted conversation comes to them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from langchain_core.messages import HumanMessage
from langgraph.store.memory import InMemoryStore
from ruamel.yaml import YAML

from cuecard.assistant import Assistant
from cuecard.core.calls import Outcome, Request
from cuecard.core.context import Context
from cuecard.core.session import SessionState
from cuecard.graph.runtime import GivenSession
from cuecard.stores.journal import MemoryJournal
from cuecard.testing.model import Call, ScriptedModel

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Probe:
    name: str
    call: Call
    right: list[str]
    """Patterns that the JSON of a right answer has."""


class _NoWrites(MemoryJournal):
    def begin(self, request: Request) -> Outcome:
        return Outcome("done", args=request.args)


def _calls(assistant: Assistant, case: dict[str, Any]) -> list[Call]:
    model = ScriptedModel(lambda call: case.get("before", {}).get(call.task, {"commands": []}))
    graph: Any = assistant.compile(model, local_reader=False, store=InMemoryStore())
    config = graph.kept_by(GivenSession(SessionState().dump(), _NoWrites()))
    graph.invoke(
        {"messages": [HumanMessage(case["say"])]}, config, context=Context(commands=case.get("commands"))
    )
    return model.calls


@cache
def probes() -> list[Probe]:
    """One for each kind of call."""
    found = []
    for kind, case in YAML(typ="safe").load(_HERE / "probes.yml").items():
        calls = _calls(Assistant.load(_HERE / "cafe", **case.get("keys", {})), case)
        found.append(Probe(kind, next(call for call in calls if call.task == kind), case["right"]))
    return found


def own_probe(assistant: Assistant) -> list[Probe]:
    """The first question that `assistant` puts about a message, with its own prompt and schema, if any."""
    calls = _calls(assistant, {"say": f"{assistant.definition.name}?"})
    return [Probe(f"your {call.task}", call, []) for call in calls[:1]]
