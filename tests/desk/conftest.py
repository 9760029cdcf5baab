import threading
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import pytest

from benchmarks.databases import pooler
from cuecard import Assistant, ToolContext, tool


@pytest.fixture
def pooled(postgres):
    with pooler(postgres) as url:
        yield url or pytest.skip("The pooler is not tested: pgbouncer is not installed (see .ci/services).")


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path):
    """Every test that takes this is part of the contract of both databases."""
    return str(tmp_path / "sessions.db") if request.param == "sqlite" else request.getfixturevalue("postgres")


@dataclass
class Shop:
    """An assistant that pays invoices and changes a PIN, with a ledger of what really ran."""

    paid: list = field(default_factory=list)
    keys: list = field(default_factory=list)
    contexts: list = field(default_factory=list)
    entered: threading.Event = field(default_factory=threading.Event)
    gate: threading.Event | None = None
    after_paying: Any = None

    def assistant(self, idempotent=False, happened=None, **keys):
        @tool(idempotent=idempotent, happened=happened)
        def pay(invoice: int, context: ToolContext):
            self.entered.set()
            assert not self.gate or self.gate.wait(10)
            if context.idempotency_key not in self.keys or not idempotent:
                self.paid.append(invoice)
            self.keys.append(context.idempotency_key)
            if self.after_paying:
                self.after_paying()
            return {"reference": f"P-{invoice}"}

        @tool(read_only=True)
        def look(context: ToolContext):
            self.contexts.append(context)
            return {"count": len(self.contexts)}

        @tool
        def set_pin(pin: str):
            self.paid.append(pin)
            return {"pin": pin}

        def confirmed(slot, action):
            confirm = {"collect": "sure", "confirms": True, "utter": f"utter_sure_{slot}"}
            return [{"collect": slot}, confirm, {"action": action}, {"action": f"utter_{action}"}]

        definition = {
            "slots": {
                "invoice": {"type": "int"},
                "pin": {"type": "text", "sensitive": True},
                "sure": {"type": "bool"},
            },
            "flows": {
                "pay_invoice": {"description": "Pay an invoice.", "steps": confirmed("invoice", "pay")},
                "change_pin": {"description": "Change the PIN.", "steps": confirmed("pin", "set_pin")},
                "count": {"description": "Count.", "steps": [{"action": "look"}, {"action": "utter_count"}]},
            },
            "responses": {
                "utter_greet": {"text": "Hello."},
                "utter_ask_invoice": {"text": "Which invoice?"},
                "utter_ask_pin": {"text": "Which PIN?"},
                "utter_sure_invoice": {"text": "Pay {invoice}?"},
                "utter_sure_pin": {"text": "Use {pin}?"},
                "utter_pay": {"text": "Paid as {pay.reference}."},
                "utter_set_pin": {"text": "It is set."},
                "utter_count": {"text": "Count {look.count}."},
            },
        }
        return Assistant(definition | keys, tools=[pay, look, set_pin])

    @staticmethod
    def ask(session, invoice, **options):
        commands = ["StartFlow(pay_invoice)", f"SetSlot(invoice, {invoice})"]
        return session.send(f"pay {invoice}", commands=commands, **options)

    @staticmethod
    def yes(session, **options):
        return session.send("/SetSlot(sure, true)", **options)

    @staticmethod
    def count(session, **options):
        return session.send("count", commands=["StartFlow(count)"], **options)


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
def worker(shop, db):
    """Opens another desk on the same database."""
    with ExitStack() as stack:
        yield lambda assistant=None, **options: stack.enter_context(
            (assistant or shop.assistant()).open(db=db, **options)
        )


@pytest.fixture
def desk(worker):
    return worker()
