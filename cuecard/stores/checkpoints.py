"""LangGraph's checkpoints as rows. Each holds only the messages that its parent lacks."""

import threading
import zlib
from collections import OrderedDict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import WRITES_IDX_MAP, Checkpoint, CheckpointTuple
from langgraph.checkpoint.serde.base import SerializerProtocol

from cuecard.stores.database import Connection, Database

SEALED = "sealed"
"""The channel that holds a session's secrets. Only the checkpoints since the last settled one keep it."""
ERASED = b""
"""What older ones give in its place."""
CACHED_THREADS = 128

_VOCABULARY = (
    b"branch:to:plan branch:to:tool_call branch:to:adapter branch:to:calibrator branch:to:listen "
    b"branch:to:execute branch:to:send __start__ __input__ session_before record_so_far notes needs caller "
    b"cache path commands planned outcome msgpack checkpoint channel_values channel_versions versions_seen "
    b"updated_channels parents sealed number replies flow paused cards checklist interview source template "
    b"response utter_ buttons title payload /SetSlot( image custom metadata content additional_kwargs "
    b"langchain_core.messages.human HumanMessage langchain_core.messages.ai AIMessage response_metadata "
    b"type name invalid_tool_calls usage_metadata model_validate_json"
)
"""zlib's preset dictionary: a row is too short to learn these from. To change it is to change the format."""


@dataclass(frozen=True)
class Address:
    thread: str
    namespace: str = ""
    id: str | None = None

    @classmethod
    def of(cls, config: RunnableConfig) -> "Address":
        given = config["configurable"]
        return cls(str(given["thread_id"]), given.get("checkpoint_ns") or "", given.get("checkpoint_id"))

    def at(self, id: str | None) -> "Address":
        return Address(self.thread, self.namespace, id)

    def config(self) -> RunnableConfig:
        return {
            "configurable": {
                "thread_id": self.thread,
                "checkpoint_ns": self.namespace,
                "checkpoint_id": self.id,
            }
        }

    @property
    def key(self) -> list[str | None]:
        return [self.thread, self.namespace, self.id]


class Checkpoints:
    def __init__(self, db: Database, serde: SerializerProtocol) -> None:
        self._db, self._serde = db, serde
        self._messages: OrderedDict[tuple[str, str], tuple[str | None, list[BaseMessage]]] = OrderedDict()
        """For recent threads, the messages of the checkpoint that was last read or written."""
        self._lock = threading.Lock()

    def add(
        self,
        db: Connection,
        parent: Address,
        checkpoint: Checkpoint,
        metadata: Any,
        *,
        settled: bool,
        turn: int | None = None,
    ) -> Address:
        """`settled` says that no turn is under way. With `turn`, the session is in that turn's row."""
        address, values = parent.at(checkpoint["id"]), dict(checkpoint["channel_values"])
        is_ours = "session" in values
        if turn is not None:
            values.pop("session", None)
            values.pop(SEALED, None)
        sealed = (
            bytes(values.pop(SEALED))
            if is_ours and isinstance(values.get(SEALED), bytes | memoryview)
            else None
        )
        messages = (
            self._new_messages(parent, address, values.pop("messages")) if _has_messages(values) else None
        )
        body = {"checkpoint": {**checkpoint, "channel_values": values}, "metadata": metadata}
        if settled and (is_ours or turn is not None):
            self._erase_sealed(db, address)
        db.execute(
            "INSERT INTO checkpoint_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL) "
            "ON CONFLICT (thread, namespace, id) DO UPDATE "
            "SET body = excluded.body, messages = excluded.messages, sealed = excluded.sealed",
            [
                *address.key,
                parent.id,
                int(settled),
                turn,
                self._pack(body | {SEALED: sealed is not None}),
                messages,
                sealed or None,
            ],
        )
        return address

    def add_writes(
        self, db: Connection, address: Address, writes: Sequence[tuple[str, Any]], task: str, path: str
    ) -> None:
        """As in LangGraph's own savers, only an error, an interrupt or the like replaces an earlier write."""
        special = all(channel in WRITES_IDX_MAP for channel, _ in writes)
        conflict = "UPDATE SET channel = excluded.channel, body = excluded.body" if special else "NOTHING"
        for index, (channel, value) in enumerate(writes):
            db.execute(
                "INSERT INTO checkpoint_writes VALUES (?, ?, ?, ?, ?, ?, ?, ?) "
                f"ON CONFLICT (thread, namespace, id, task, position) DO {conflict}",
                [*address.key, task, WRITES_IDX_MAP.get(channel, index), path, channel, self._pack(value)],
            )

    def find(self, wanted: dict[str, Any], limit: int | None = None) -> list[Address]:
        """The newest first. `wanted` maps SQL conditions to their values, and None leaves one out."""
        conditions = {condition: value for condition, value in wanted.items() if value is not None}
        rows = self._db.query(
            f"SELECT thread, namespace, id FROM checkpoint_rows WHERE {' AND '.join(conditions) or 'TRUE'} "
            "ORDER BY id DESC LIMIT ?",
            [*conditions.values(), 2**62 if limit is None else limit],
        )
        return [Address(*row) for row in rows]

    def read(self, address: Address) -> tuple[CheckpointTuple, int | None] | None:
        """The checkpoint, or with no id the latest, and the turn whose row holds its session."""
        which = "AND id = ?" if address.id else "ORDER BY id DESC LIMIT 1"
        rows = self._db.query(
            "SELECT id, parent, turn, body, messages IS NOT NULL, sealed FROM checkpoint_rows "
            f"WHERE thread = ? AND namespace = ? {which}",
            address.key[: 3 if address.id else 2],
        )
        if not rows:
            return None
        id, parent, turn, packed, has_messages, sealed = rows[0]
        address, body = address.at(id), self._unpack(packed)
        values = body["checkpoint"]["channel_values"]
        if has_messages:
            values["messages"] = list(map(copy, self._messages_at(address)))
        if body[SEALED]:
            values[SEALED] = sealed or ERASED
        writes = self._db.query(
            "SELECT task, channel, body FROM checkpoint_writes WHERE thread = ? AND namespace = ? AND id = ? "
            "ORDER BY path, task, position",
            address.key,
        )
        pending = [(task, channel, self._unpack(value)) for task, channel, value in writes]
        earlier = address.at(parent).config() if parent else None
        return CheckpointTuple(address.config(), body["checkpoint"], body["metadata"], earlier, pending), turn

    def _erase_sealed(self, db: Connection, address: Address) -> None:
        older = "WHERE thread = ? AND namespace = ? AND id < ?"
        db.execute(f"UPDATE checkpoint_rows SET sealed = NULL {older} AND sealed IS NOT NULL", address.key)
        db.execute(f"DELETE FROM checkpoint_writes {older} AND channel = '{SEALED}'", address.key)

    def _new_messages(self, parent: Address, address: Address, messages: list[BaseMessage]) -> bytes:
        """How many of the parent's messages stay, and those that follow them."""
        earlier = self._messages_at(parent) if parent.id else []
        pairs = enumerate(zip(earlier, messages, strict=False))
        kept = next(
            (at for at, (old, new) in pairs if vars(old) != vars(new)), min(len(earlier), len(messages))
        )
        self._remember(address, [*earlier[:kept], *(each.model_copy(deep=True) for each in messages[kept:])])
        return self._pack([kept, messages[kept:]])

    def _messages_at(self, address: Address) -> list[BaseMessage]:
        known, messages = self._messages.get((address.thread, address.namespace), (None, []))
        if known == address.id:
            return messages
        query = (
            "SELECT id, parent, messages FROM checkpoint_rows WHERE thread = ? AND namespace = ? AND id = ?"
        )
        steps, id = [], address.id
        while id and id != known and (rows := self._db.query(query, address.at(id).key)) and rows[0][2]:
            steps.append(self._unpack(rows[0][2]))
            id = rows[0][1] if steps[-1][0] else None
        messages = list(messages) if id and id == known else []
        for kept, added in reversed(steps):
            messages[kept:] = added
        self._remember(address, messages)
        return messages

    def _remember(self, address: Address, messages: list[BaseMessage]) -> None:
        with self._lock:
            self._messages[address.thread, address.namespace] = address.id, messages
            self._messages.move_to_end((address.thread, address.namespace))
            if len(self._messages) > CACHED_THREADS:
                self._messages.popitem(last=False)

    def _pack(self, value: Any) -> bytes:
        kind, data = self._serde.dumps_typed(value)
        compressor = zlib.compressobj(zdict=_VOCABULARY)
        return compressor.compress(kind.encode() + b"\0" + data) + compressor.flush()

    def _unpack(self, packed: bytes) -> Any:
        kind, _, data = decompressed(packed).partition(b"\0")
        return self._serde.loads_typed((kind.decode(), data))


def decompressed(packed: bytes) -> bytes:
    return zlib.decompressobj(zdict=_VOCABULARY).decompress(packed)


def _has_messages(values: dict[str, Any]) -> bool:
    messages = values.get("messages")
    return isinstance(messages, list) and all(isinstance(message, BaseMessage) for message in messages)


def delete_after(db: Connection, thread: str, kept: str = "FALSE", values: Sequence[Any] = ()) -> None:
    """Delete what the thread has gained since its latest checkpoint for which the SQL `kept` holds."""
    query = f"SELECT max(id) FROM checkpoint_rows WHERE thread = ? AND namespace = '' AND {kept}"
    last = db.execute(query, [thread, *values]).fetchone()[0] or ""
    db.execute("DELETE FROM checkpoint_rows WHERE thread = ? AND id > ?", [thread, last])
    db.execute("DELETE FROM checkpoint_writes WHERE thread = ? AND id >= ?", [thread, last])


def delete_unsettled(db: Connection, thread: str) -> None:
    """Delete the checkpoints of a turn that has been finished, or will be, without them."""
    delete_after(db, thread, "settled = 1")


def settle(db: Connection, address: Address) -> None:
    """Note that no turn is under way at this checkpoint."""
    db.execute(
        "UPDATE checkpoint_rows SET settled = 1 WHERE thread = ? AND namespace = ? AND id = ?", address.key
    )
