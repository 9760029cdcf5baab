import json

import pytest

from cuecard import Assistant, tool
from cuecard.testing import plan, proposal
from tests.proposals.conftest import Chat, writes
from tests.transcript import said

ORDERS = {
    "A-1": {"order_id": "A-1", "customer_id": "c1", "sent": False},
    "A-2": {"order_id": "A-2", "customer_id": "c1", "sent": True},
    "B-9": {"order_id": "B-9", "customer_id": "c2", "sent": False},
}


@tool(read_only=True)
def orders(customer_id: str):
    return [order for order in ORDERS.values() if order["customer_id"] == customer_id]


@tool(read_only=True)
def get_order(order_id: str):
    return ORDERS[order_id]


@tool(requires=lambda order_id: not ORDERS[order_id]["sent"], preview=lambda order_id: {"refund": 12})
def cancel(order_id: str): ...


def shop(**keys):
    return Chat(
        Assistant(tools=[orders, get_order, cancel], sign_in={"reads": "orders"}, **keys), customer="c1"
    )


def guided():
    return shop(guidelines={"g": {"condition": "Orders.", "tools": ["get_order", "cancel"]}})


def calls(name, order):
    return plan(f"CallTool({name}, {json.dumps({'order_id': order})})", guidelines=["g"])


@pytest.mark.parametrize(
    ("name", "order", "check"),
    [("cancel", "A-2", "preconditions"), ("cancel", "B-9", "ids"), ("get_order", "B-9", "owner")],
)
def test_a_call_meets_the_same_checks_whichever_offers_the_tool(name, order, check):
    by_guideline = guided()(f"About {order}", calls(name, order))
    by_policy = shop(policy="Help.")(
        f"About {order}", proposal((name, {"order_id": order})), proposal(draft="I can't do that.")
    )
    [failed] = [each for each in by_guideline.checks if not each.passed]
    assert (failed.check, failed) == (check, by_policy.checks[-1])
    assert (said(by_guideline), by_guideline.stack) == (["utter_refused"], [])


def test_a_guidelines_write_shows_its_preview_and_runs_after_the_yes():
    chat = guided()
    turn = chat("Cancel A-1", calls("cancel", "A-1"))
    assert ("refund: 12" in turn.text, writes(turn)) == (True, [])
    turn = chat("yes", {"draft": None})
    assert (writes(turn), said(turn)) == ([("cancel", "A-1", "done")], ["utter_call_done"])
