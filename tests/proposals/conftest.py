import json
import sys

import pytest

from cuecard import Assistant
from cuecard.testing import ScriptedModel, proposal
from tests.transcript import Talk

SWAP = {"old_item_id": "LMP-11", "new_item_id": "LMP-12"}


def cancel(order):
    return "cancel_order", {"order_id": order, "reason": "no longer needed"}


def exchange(payment="PM-1", **swap):
    return "exchange_items", {"order_id": "L-1001", "swaps": [SWAP | swap], "payment_method_id": payment}


def move(order, street="5 Dock St"):
    return "change_address", {
        "order_id": order,
        "address": {"street": street, "city": "Salem", "zip": "97301"},
    }


def writes(turn):
    return [(call.name, call.args.get("order_id"), call.outcome) for call in turn.tool_calls if call.write]


def guess(tool, **args):
    return {"calls": [{"tool": tool, "args": json.dumps(args)}]}


class Chat:
    """Sends a message with the model's answers for it, all of which must be used."""

    def __init__(self, assistant, **context):
        self.assistant, self.model = assistant, ScriptedModel()
        self.talk = Talk(assistant, self.model, **context)

    def __call__(self, message, *answers, **options):
        self.model.add(*answers)
        turn = self.talk(message, **options)
        self.model.assert_done()
        return turn

    def asks(self, *calls, **keys):
        return self("Please change my lamp and my kettle.", proposal(*calls, **keys))

    @property
    def prompt(self):
        return self.model.calls[-1].prompt

    @property
    def shop(self):
        return shop_of(self.assistant)


def shop_of(assistant):
    """The example's records. Each load has its own."""
    return sys.modules[assistant.resources.tools["get_order"].target.__module__ + ".shop"]


@pytest.fixture
def ada():
    return Chat(Assistant.load("retail"), customer="C-100")


@pytest.fixture
def guest():
    return Chat(Assistant.load("retail"))
