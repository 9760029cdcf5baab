"""Customers' preferences in a LangGraph store: one item a customer, with a part for each assistant."""

import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from cuecard.core.bridge import run_io, run_sync
from cuecard.core.codec import decode, encode

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore

NAMESPACE = ("cuecard", "preferences")

Json = dict[str, Any]

_LOCKS = [threading.Lock() for _ in range(64)]


async def read(store: "BaseStore", customer: str) -> dict[str, Any]:
    """All that is kept of a customer, by assistant."""
    item = await run_io(partial(store.get, NAMESPACE, customer), partial(store.aget, NAMESPACE, customer))
    return decode(item.value["assistants"]) if item else {}


def change(store: "BaseStore", customer: str, assistant: str, update: Callable[[Json], Json]) -> None:
    """Replace one assistant's part by `update` of it, losing no other session's change.

    cuecard's own store checks that the item is unchanged as it writes. Other stores have no way to, so for
    those it holds only among the sessions of one process.
    """
    from cuecard.stores.items import Items

    def changed(value: Json | None) -> Json:
        parts = decode(value["assistants"]) if value else {}
        return {"format": 1, "assistants": encode(parts | {assistant: update(parts.get(assistant, {}))})}

    with _LOCKS[hash(customer) % len(_LOCKS)]:
        if isinstance(store, Items):
            store.change(NAMESPACE, customer, changed)
        else:
            item = store.get(NAMESPACE, customer)
            store.put(NAMESPACE, customer, changed(item.value if item else None), index=False)


def remembered(store: "BaseStore", customer: str) -> dict[str, Any]:
    """All that is kept of a customer. For each assistant: `runs`, `slots`, `style` and `flows`."""
    return run_sync(read(store, str(customer)))


def forget(store: "BaseStore", customer: str) -> bool:
    """Erase a customer's preferences, for every assistant. False if there were none."""
    known = store.get(NAMESPACE, str(customer)) is not None
    store.delete(NAMESPACE, str(customer))
    return known
