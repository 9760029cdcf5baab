"""An assistant that pays invoices, and a client for each way of talking to it."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from langchain_core.messages import HumanMessage

from cuecard import Assistant, tool
from cuecard.desk import Desk
from cuecard.testing import Call, ScriptedModel, plan

Message = dict[str, Any]
"""`text`, `id` and perhaps `commands`."""
Answer = dict[str, Any]
"""The number of the `turn`, and its `replies` as pairs of a response's name and its text."""
Client = Callable[[str, Message], Answer]


def note(path: Path, entry: Any) -> None:
    """One system call, so a kill leaves the line whole or absent."""
    with path.open("ab", buffering=0) as file:
        file.write(json.dumps(entry).encode() + b"\n")


def notes(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def cashier(ledger: Path, seconds: float) -> Assistant:
    @tool
    def pay(invoice: int) -> dict[str, str]:
        """Pay an invoice. A second call pays it again."""
        time.sleep(seconds)
        note(ledger, invoice)
        time.sleep(seconds)
        return {"reference": f"P-{invoice}"}

    confirm = {"collect": "sure", "confirms": True, "utter": "utter_sure"}
    steps = [{"collect": "invoice"}, confirm, {"action": "pay"}, {"action": "utter_paid"}]
    return Assistant(
        slots={"invoice": {"type": "int"}, "sure": {"type": "bool"}},
        flows={"pay_invoice": {"description": "Pay an invoice.", "steps": steps}},
        responses={
            "utter_ask_invoice": {"text": "Which invoice?"},
            "utter_sure": {"text": "Pay invoice {invoice}?"},
            "utter_paid": {"text": "I paid invoice {invoice}. The reference is {pay.reference}."},
        },
        tools=[pay],
    )


def reader(ledger: Path, seconds: float) -> ScriptedModel:
    """It misreads a yes whose payment has been made, as a model may if it is asked a second time."""

    def read(call: Call) -> dict[str, Any]:
        said = re.findall(r"settle (\d+)|(yes please)|(never mind)", call.prompt)
        invoice, agrees, _ = said[-1]
        if invoice:
            return plan("StartFlow(pay_invoice)", f"SetSlot(invoice, {invoice})")
        asked = [int(invoice) for invoice, _, _ in said if invoice]
        is_first_reading = not seconds or not set(asked[-1:]) & set(notes(ledger))
        return plan("SetSlot(sure, true)" if agrees and is_first_reading else "CancelFlow()")

    return ScriptedModel(read, delay=seconds)


@dataclass(frozen=True)
class Way:
    """How messages reach the assistant, and who reads them."""

    graph: bool = False
    """Through `compile(checkpointer=db)`, and not through `open`."""
    durability: str | None = None
    model: bool = False

    def payment(self, invoice: int) -> list[Message]:
        """The two messages of one payment."""
        ask, yes = {"id": f"ask-{invoice}"}, {"id": f"yes-{invoice}"}
        if self.model:
            return [ask | {"text": f"please settle {invoice}"}, yes | {"text": "yes please"}]
        start = ["StartFlow(pay_invoice)", f"SetSlot(invoice, {invoice})"]
        return [
            {**ask, "text": f"pay invoice {invoice}", "commands": start},
            {**yes, "text": "/SetSlot(sure, true)"},
        ]

    def giving_up(self) -> Message:
        return {"text": "never mind" if self.model else "/CancelFlow()", "id": uuid4().hex}

    @contextmanager
    def client(self, assistant: Assistant, model: ScriptedModel, db: str) -> Iterator[Client]:
        reading: dict[str, Any] = {"model": model, "local_reader": False} if self.model else {}
        if self.graph:
            graph: Any = assistant.compile(checkpointer=db, **reading)
            with closing(graph.checkpointer):
                yield partial(_invoke, graph, self.durability)
        else:
            with assistant.open(db=db, **reading) as desk:
                yield partial(_send, desk, {})


def _send(desk: Desk, sessions: dict[str, Any], id: str, message: Message) -> Answer:
    if id not in sessions:
        sessions[id] = desk.session(id)
    turn = sessions[id].send(**message)
    return {"turn": turn.number, "replies": [[reply.response, reply.text] for reply in turn.replies]}


def _invoke(graph: Any, durability: str | None, id: str, message: Message) -> Answer:
    turn = graph.invoke(
        {"messages": [HumanMessage(message["text"], id=message["id"])]},
        {"configurable": {"thread_id": id}},
        context={"commands": message.get("commands")},
        durability=durability,
    )["turn"]
    return {
        "turn": turn["number"],
        "replies": [[reply["response"], reply["text"]] for reply in turn["replies"]],
    }
