"""LangGraph's store, kept in the sessions' database. It has no semantic search and no expiry."""

import json
import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any

from langgraph.store.base import BaseStore, GetOp, Item, ListNamespacesOp, Op, PutOp, Result, SearchItem
from langgraph.store.memory import InMemoryStore

from cuecard.core.codec import decode, encode
from cuecard.core.threads import to_thread
from cuecard.stores.database import Database

_SELECT = "SELECT namespace, key, value, created, updated FROM items"


class Items(BaseStore):
    def __init__(self, db: Database) -> None:
        self._db = db

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._do(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await to_thread(self.batch, list(ops))

    def change(
        self, namespace: tuple[str, ...], key: str, update: Callable[[dict[str, Any] | None], dict[str, Any]]
    ) -> None:
        """Replace an item by `update` of it. If another writer gets there first, `update` is called again."""
        place, changed = [_path(namespace), key], 0
        while not changed:
            rows = self._db.query("SELECT value FROM items WHERE namespace = ? AND key = ?", place)
            value = json.dumps(encode(update(decode(json.loads(rows[0][0])) if rows else None)))
            with self._db.transaction() as db:
                if rows:
                    query = "UPDATE items SET value = ?, updated = ? "
                    query += "WHERE namespace = ? AND key = ? AND value = ?"
                    changed = db.execute(query, [value, time.time(), *place, rows[0][0]]).rowcount
                else:
                    query = "INSERT INTO items VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
                    changed = db.execute(query, [*place, value, time.time(), time.time()]).rowcount

    def _do(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            rows = self._db.query(f"{_SELECT} WHERE namespace = ? AND key = ?", [_path(op.namespace), op.key])
            return Item(**_fields(rows[0])) if rows else None
        if isinstance(op, PutOp):
            self._put(op)
            return None
        prefix = "" if isinstance(op, ListNamespacesOp) else _path(op.namespace_prefix)
        query = f"{_SELECT} WHERE substr(namespace, 1, ?) = ? ORDER BY updated DESC"
        found = {row[:2]: _fields(row) for row in self._db.query(query, [len(prefix), prefix])}
        # Filters and wildcards then mean exactly what they do in LangGraph.
        memory = InMemoryStore()
        memory.batch(PutOp(item["namespace"], item["key"], item["value"]) for item in found.values())
        matches: Any = memory.batch([op])[0]
        if isinstance(op, ListNamespacesOp):
            return list(matches)
        return [SearchItem(**found[_path(item.namespace), item.key]) for item in matches]

    def _put(self, op: PutOp) -> None:
        place, now = [_path(op.namespace), op.key], time.time()
        with self._db.transaction() as db:
            if op.value is None:
                db.execute("DELETE FROM items WHERE namespace = ? AND key = ?", place)
                return
            db.execute(
                "INSERT INTO items VALUES (?, ?, ?, ?, ?) ON CONFLICT (namespace, key) "
                "DO UPDATE SET value = excluded.value, updated = excluded.updated",
                [*place, json.dumps(encode(op.value)), now, now],
            )


def _path(namespace: tuple[str, ...]) -> str:
    """LangGraph allows no full stop in a label."""
    return "".join(f"{label}." for label in namespace)


def _fields(row: Any) -> dict[str, Any]:
    namespace, key, value, created, updated = row
    return {
        "namespace": tuple(namespace.split(".")[:-1]),
        "key": key,
        "value": decode(json.loads(value)),
        "created_at": datetime.fromtimestamp(created, UTC),
        "updated_at": datetime.fromtimestamp(updated, UTC),
    }
