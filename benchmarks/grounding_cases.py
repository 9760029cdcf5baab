"""Faithful replies with what their writers knew, and the product's verdict on any draft in their place."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.harness import records
from cuecard import Assistant, Context, Turn, tool
from cuecard.core.commands import SearchAndReply
from cuecard.core.session import Fetched, Said, SessionState
from cuecard.graph.runtime import GivenSession
from cuecard.testing import ScriptedModel
from cuecard.tools.adapter import Adapter

# "Today" in the Schema-Guided Dialogue data.
NOW = datetime(2019, 3, 1, 9, tzinfo=UTC)


def is_set_aside(group: str) -> bool:
    """A third of the domains, such as `Banks`, and of the Chinese dialogues. Do not read their errors."""
    return hashlib.sha1(group.partition("_")[0].encode()).digest()[0] % 3 == 0


@dataclass(frozen=True)
class Value:
    """An annotated value and its place in a reply."""

    slot: str
    start: int
    text: str
    canonical: str


@dataclass
class Case:
    """A reply and all that its writer knew."""

    group: str
    """The service or, in Chinese, the dialogue."""
    reply: str
    results: Any
    said: list[tuple[str, str]] = field(default_factory=list)
    """Each earlier message after its speaker."""
    values: list[Value] = field(default_factory=list)
    locale: str = "en"
    call: dict[str, Any] = field(default_factory=dict)
    """The `method` and `parameters` that gave the results, and whether it is a `write`."""

    @property
    def known(self) -> str:
        return json.dumps([self.said, self.call.get("parameters"), self.results], ensure_ascii=False).lower()

    def turn(self, draft: str) -> Turn:
        """The turn in which an assistant with default settings is given this draft to send."""
        write = bool(self.call.get("write"))
        name, graph = "book" if write else "search", _graph(self.locale)
        data = Adapter().adapt(self.results, now=NOW, locale=self.locale).data
        args = self.call.get("parameters", {})
        fetched = Fetched(name=name, tool=name, run=-1, args=args, data=data, at=NOW, write=write)
        *earlier, (_, message) = self.said or [("customer", "...")]
        history = [Said(speaker=speaker, text=text, at=NOW) for speaker, text in earlier]
        session = SessionState(turns=1, history=history, fetched=[fetched])
        return drafted(graph, session, message, draft)


def drafted(graph: Any, session: SessionState, message: str, draft: str) -> Turn:
    """The turn in which a graph is given this draft to send."""
    turn: Turn = graph.invoke(
        {"messages": [("user", message)]},
        graph.kept_by(GivenSession(session.dump())),
        context=Context(commands=[SearchAndReply()], draft=draft, clock=lambda: NOW),
        output_keys="record",
    )
    if not turn.compositions or turn.compositions[0].checked is None:
        raise RuntimeError(f"The draft {draft!r} never reached the check: {turn.errors}")
    return turn


@cache
def _graph(language: str) -> Any:
    """The model clears no doubt and writes no second draft, so the figures are the local check's."""

    def search() -> None: ...

    def book() -> None: ...

    tools = [tool(search, read_only=True), tool(book)]
    return Assistant(language=language, tools=tools).compile(ScriptedModel(lambda _: {}), checkpointer=False)


def _writes(data: Path) -> set[str]:
    schemas = records(data, "sgd_schemas*.jsonl")
    return {
        intent["name"] for schema in schemas for intent in schema["intents"] if intent["is_transactional"]
    }


def english_cases(data: Path) -> Iterator[Case]:
    """Replies to a service's results. The data has the customer's earlier messages, but no earlier reply."""
    writes = _writes(data)
    for row in records(data, "grounding_sgd*.jsonl"):
        call = row["service_call"] | {"write": row["service_call"].get("method") in writes}
        said = [("customer", text) for text in row["user_turns"]]
        yield Case(row["service"], row["reply"], row["records"], said, _values(row["reply"], row), call=call)


def dialogue_cases(data: Path) -> Iterator[Case]:
    """Later answers about a search's results, with both sides of the conversation that led to them."""
    writes = _writes(data)
    for row in records(data, "sgd_dialogues*.jsonl"):
        said: list[tuple[str, str]] = []
        last: dict[str, Any] = {}
        for turn in row["turns"]:
            text, frame = turn["utterance"], turn["frames"][0]
            is_customer = turn["speaker"].lower() == "user"
            last = frame if "service_call" in frame else last
            informs = not is_customer and {act["act"] for act in frame["acts"]} == {"INFORM"}
            if informs and last.get("service_results") and last["service_call"]["method"] not in writes:
                results, call = last["service_results"], last["service_call"]
                yield Case(frame["service"], text, results, list(said), _values(text, frame), call=call)
            said.append(("customer" if is_customer else "assistant", text))


def _values(reply: str, frame: dict[str, Any]) -> list[Value]:
    canonical = {
        text: form
        for act in frame["acts"]
        for text, form in zip(act.get("values", ()), act.get("canonical", ()), strict=False)
    }
    values = [
        Value(span["slot"], span["start"], text, canonical.get(text, text))
        for span in frame["spans"]
        if (text := reply[span["start"] : span["end"]])
    ]
    for act in frame["acts"]:
        # Counts and choices such as a kind of account are annotated without a span.
        for text in act.get("values", ()) if all(v.slot != act.get("slot") for v in values) else ():
            places = list(re.finditer(rf"(?<![\w$:.,-]){re.escape(text)}(?!\w|[:.,]\d)", reply, re.I))
            if len(places) == 1 and all(not 0 <= places[0].start() - v.start < len(v.text) for v in values):
                values.append(Value(act["slot"], places[0].start(), places[0][0], canonical.get(text, text)))
    return values


def chinese_cases(data: Path) -> Iterator[Case]:
    """Each system turn knows the customer's words and the rows that the operator has selected so far."""
    for row in records(data, "zh_dialogues*.jsonl"):
        said: list[tuple[str, str]] = []
        rows: dict[str, Any] = {}
        for turn in row["turns"]:
            text = turn["utterance"]
            if turn["speaker"] == "user":
                said.append(("customer", text))
                continue
            for names in turn.get("selected", {}).values():
                rows |= {name: row["records"][name] for name in names if name in row["records"]}
            values = [
                Value(f"{domain}.{slot}", text.index(value), value, _stored(slot, value))
                for _, domain, slot, value in turn["acts"]
                # 是 and 否 label a yes or a no, and 无 an empty field; they are not words of the reply.
                if value not in ("", "none", "是", "否", "无") and value in text
            ]
            yield Case(str(row["id"]), text, list(rows.values()), list(said), values, "zh")
            said.append(("assistant", text))


def _stored(slot: str, value: str) -> str:
    """A figure such as 4.5分 as a row holds it, without its unit."""
    figure = re.fullmatch(r"(\d+(?:\.\d+)?)\D", value)
    return f'"{slot}": {figure[1]}' if figure else value
