"""The desk's database as a LangGraph checkpointer."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_metadata,
)

from cuecard.core.threads import to_thread
from cuecard.desk.checkpoint_files import import_checkpoint_file
from cuecard.desk.locks import Locks
from cuecard.desk.threads import Threads
from cuecard.stores import checkpoints, sessions
from cuecard.stores.backends import open_database
from cuecard.stores.checkpoints import Address, Checkpoints
from cuecard.stores.database import Connection
from cuecard.stores.items import Items
from cuecard.stores.sessions import Row

RUNNING = "__cuecard_running"
"""The key in a call's `configurable` for the turn that is to be stored with its checkpoint."""


class RunningTurn(Protocol):
    row: Row

    def ends_at(self, values: dict[str, Any]) -> Callable[[Connection], int] | None:
        """If this state is the end of the turn, a function that stores the turn and gives its number."""


class Checkpointer(BaseCheckpointSaver[int]):
    """Keeps any graph's checkpoints, with each message stored once. A thread is the session of the same id.

    Args:
        db: The path of a SQLite file, a `postgresql://` URL or, for memory, None.
        create: False refuses a database that does not exist yet.
        lock_seconds: How long a turn waits for its session before a `BusyError`.
    """

    def __init__(
        self, db: str | Path | None = None, *, create: bool = True, lock_seconds: float = 60
    ) -> None:
        super().__init__()
        self.db = open_database(db, create=create)
        self.store = Items(self.db)
        """A LangGraph store in the same database."""
        self.locks = Locks(self.db, lock_seconds)
        self.checkpoints = Checkpoints(self.db, self.serde)
        self.threads = Threads(self.db, self.checkpoints)
        try:
            import_checkpoint_file(self.db, self.checkpoints, self.threads, self.serde)
        except BaseException:
            self.db.close()
            raise

    def close(self) -> None:
        """Turns that are under way finish first."""
        self.locks.wait_until_free()
        self.db.close()

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        address = Address.of(config)
        if not (address.namespace or address.id):
            self.threads.catch_up(address.thread)
        return self.threads.read(address)

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        given = (config or {}).get("configurable", {})
        thread = str(given["thread_id"]) if "thread_id" in given else None
        if thread is not None:
            self.threads.catch_up(thread)
        wanted = {
            "thread = ?": thread,
            "namespace = ?": given.get("checkpoint_ns"),
            "id = ?": given.get("checkpoint_id"),
            "id < ?": before and before["configurable"].get("checkpoint_id"),
        }
        found = map(self.threads.read, self.checkpoints.find(wanted, None if filter else limit))
        fits = (
            saved
            for saved in found
            if saved and all(saved.metadata.get(key) == value for key, value in (filter or {}).items())
        )
        return islice(fits, limit)

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        """The checkpoint that ends a turn is stored in one transaction with that turn's record."""
        parent, values = Address.of(config), checkpoint["channel_values"]
        running: RunningTurn | None = None if parent.namespace else config["configurable"].get(RUNNING)
        between_turns = "record_so_far" not in values
        store_turn = running.ends_at(values) if running and between_turns else None
        row = self._changed_session(parent, running, values, metadata) if between_turns else None
        with self.db.transaction() as db:
            turn = None
            if running and store_turn:
                self.threads.follow(db, running.row, parent)
                turn = store_turn(db)
            elif row:
                turn = self.threads.settle(db, row, parent, checkpoint)
            settled = turn is not None or (between_turns and metadata.get("source") == "update")
            stored = get_checkpoint_metadata(config, metadata)
            return self.checkpoints.add(db, parent, checkpoint, stored, settled=settled, turn=turn).config()

    def _changed_session(
        self,
        parent: Address,
        running: RunningTurn | None,
        values: dict[str, Any],
        metadata: CheckpointMetadata,
    ) -> Row | None:
        """The session, if this checkpoint changes it other than through `send` in this call."""
        if running:
            return running.row if values.get("session", {}).get("turns", 0) == running.row.turns + 1 else None
        is_update = not parent.namespace and metadata.get("source") == "update"
        return sessions.load(self.db, parent.thread) if is_update else None

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        with self.db.transaction() as db:
            self.checkpoints.add_writes(db, Address.of(config), writes, task_id, task_path)

    def delete_thread(self, thread_id: str) -> None:
        """Erase the thread's checkpoints and, if it is a session, all that is stored of that."""
        with self.db.transaction() as db:
            sessions.delete(db, str(thread_id))
            checkpoints.delete_after(db, str(thread_id))
        self.db.shred()

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await to_thread(self.get_tuple, config)

    async def alist(self, config: RunnableConfig | None, **options: Any) -> AsyncIterator[CheckpointTuple]:
        found = await to_thread(self.list, config, **options)
        while saved := await to_thread(next, found, None):
            yield saved

    async def aput(self, *args: Any, **options: Any) -> RunnableConfig:
        return await to_thread(self.put, *args, **options)

    async def aput_writes(self, *args: Any, **options: Any) -> None:
        await to_thread(self.put_writes, *args, **options)

    async def adelete_thread(self, thread_id: str) -> None:
        await to_thread(self.delete_thread, thread_id)
