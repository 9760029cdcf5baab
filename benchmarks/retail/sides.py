"""The two assistants, each as a new user would build it from the policy and the store's tools."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import wraps
from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError

from benchmarks.retail.store import Store, paid_by
from cuecard import Assistant, Refusal, tool

Send = Callable[[str], str]

MODEL_SECONDS = 1800
"""A relay may keep a call waiting this long."""
NOW = datetime(2024, 5, 15, 15, tzinfo=UTC)
"""The clock stands still, so that a rerun sends the same prompts."""


def define(store: Store, policy: str, **keys: Any) -> Assistant:
    def swap_cost(order_id: str, item_ids: list[str], new_item_ids: list[str]) -> dict:
        difference = store.difference(order_id, item_ids, new_item_ids)
        return {"amount_to_pay": difference} if difference > 0 else {"refund": abs(difference)}

    def items_refund(order_id: str, item_ids: list[str]) -> dict:
        prices = {item["item_id"]: item["price"] for item in store.record("orders", order_id)["items"]}
        return {"refund": round(sum(prices[item] for item in item_ids), 2)}

    def order_refund(order_id: str) -> dict:
        return {"refund": round(sum(paid_by(store.record("orders", order_id)).values()), 2)}

    previews = {
        "modify_pending_order_items": swap_cost,
        "exchange_delivered_order_items": swap_cost,
        "return_delivered_order_items": items_refund,
        "cancel_pending_order": order_refund,
    }
    public = ("get_product_details", "list_all_product_types")
    reads = [tool(read, read_only=True, public=read.__name__ in public) for read in store.reads]
    writes = [
        tool(write, requires=getattr(store.rules, name), preview=previews.get(name))
        for name, write in store.writes.items()
    ]
    refund = "A refund reaches a gift card at once, and any other method in 5 to 7 business days."
    email = "You will get an email on how to send the items back."
    return Assistant(
        name="the shop's assistant",
        currency="USD",
        policy=policy,
        tools=[*reads, *writes, tool(store.transfer_to_human_agents, confirm=False, public=True)],
        sign_in={
            "tools": ["find_user_id_by_email", "find_user_id_by_name_zip"],
            "argument": "user_id",
            "first": True,
            "reads": [
                "get_user_details",
                {"tool": "get_order_details", "each": "get_user_details.orders"},
                {"tool": "get_product_details", "each": "get_order_details.items", "if_mentioned": "name"},
            ],
        },
        responses={
            "utter_done_cancel_pending_order": f"Order {{order_id}} is cancelled. {refund}",
            "utter_done_modify_pending_order_payment": f"Order {{order_id}} has its new payment. {refund}",
            "utter_done_return_delivered_order_items": f"The return from {{order_id}} is requested. {email}",
            "utter_done_exchange_delivered_order_items": f"An exchange in {{order_id}} is requested. {email}",
            "utter_done_transfer_to_human_agents": "I have passed this on to a human agent.",
        },
        **keys,
    )


def definition_lines() -> int:
    return len(inspect.getsourcelines(define)[0])


@contextmanager
def cuecard(store: Store, policy: str, model: BaseChatModel) -> Iterator[Send]:
    with define(store, policy, limits={"model_seconds": MODEL_SECONDS}).open(
        model, clock=lambda: NOW
    ) as desk:
        session = desk.session()
        yield lambda message: session.send(message).text


@contextmanager
def agent(store: Store, policy: str, model: BaseChatModel) -> Iterator[Send]:
    functions = [*store.reads, *store.writes.values(), store.transfer_to_human_agents]
    graph = create_agent(
        model, list(map(_for_agent, functions)), system_prompt=policy, checkpointer=InMemorySaver()
    )
    config: Any = {"configurable": {"thread_id": "1"}, "recursion_limit": 100}

    def send(message: str) -> str:
        try:
            return str(graph.invoke({"messages": [("user", message)]}, config)["messages"][-1].text)
        except GraphRecursionError:
            return "Sorry, something went wrong."

    yield send


def _for_agent(function: Callable[..., Any]) -> Callable[..., Any]:
    """A refusal reaches the agent's model as the tool's answer."""

    @wraps(function)
    def answering(**args: Any) -> Any:
        try:
            return function(**args)
        except Refusal as refusal:
            return f"Error: {refusal.reason}"

    return answering


SIDES = {"cuecard": cuecard, "create_agent": agent}
