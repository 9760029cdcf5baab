"""Customers' preferences in a LangGraph store: one item a customer, with a part for each assistant."""

from functools import partial
from typing import TYPE_CHECKING, Any

from cuecard.core.bridge import run_io, run_sync
from cuecard.core.codec import decode, encode

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore

NAMESPACE = ("cuecard", "preferences")


async def read(store: "BaseStore", customer: str) -> dict[str, Any]:
    """All that is kept of a customer, by assistant."""
    item = await run_io(partial(store.get, NAMESPACE, customer), partial(store.aget, NAMESPACE, customer))
    return decode(item.value["assistants"]) if item else {}


async def write(store: "BaseStore", customer: str, assistants: dict[str, Any]) -> None:
    arguments = (NAMESPACE, customer, {"format": 1, "assistants": encode(assistants)})
    await run_io(partial(store.put, *arguments, index=False), partial(store.aput, *arguments, index=False))


def remembered(store: "BaseStore", customer: str) -> dict[str, Any]:
    """All that is kept of a customer. For each assistant: `runs`, `slots` and each flow's last choices."""
    return run_sync(read(store, str(customer)))


def forget(store: "BaseStore", customer: str) -> bool:
    """Erase a customer's preferences, for every assistant. False if there were none."""
    known = store.get(NAMESPACE, str(customer)) is not None
    store.delete(NAMESPACE, str(customer))
    return known
