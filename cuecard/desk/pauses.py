"""A desk's turn needs its checkpoints only if it pauses, so they are held back until it has ended."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, Checkpoint, CheckpointTuple
from langgraph.types import Interrupt

from cuecard.core.masking import mask
from cuecard.desk.attempt import Attempt
from cuecard.desk.checkpointer import Checkpointer
from cuecard.graph.sealing import unsealed
from cuecard.stores.checkpoints import Address


class HeldCheckpoints(BaseCheckpointSaver[int]):
    """For one run of the graph. Only a turn that is resumed reads what is stored."""

    def __init__(self, saver: Checkpointer, *, resuming: bool) -> None:
        super().__init__()
        self._saver, self._resuming = saver, resuming
        self._checkpoints: list[tuple[Address, Checkpoint, Any]] = []
        self._writes: list[tuple[Address, Sequence[tuple[str, Any]], str, str]] = []

    @property
    def interrupts(self) -> list[Any]:
        """The value of each `interrupt()` that stopped the run."""
        written = (value for at, writes, _, _ in self._writes if not at.namespace for _, value in writes)
        lists = (value for value in written if isinstance(value, list | tuple))
        return [each.value for values in lists for each in values if isinstance(each, Interrupt)]

    @property
    def last_words(self) -> list[str]:
        """What was said after the customer's message."""
        messages = self._checkpoints[-1][1]["channel_values"].get("messages", []) if self._checkpoints else []
        start = max(
            (at for at, message in enumerate(messages) if isinstance(message, HumanMessage)), default=-1
        )
        return [message.text for message in messages[start + 1 :] if isinstance(message, AIMessage)]

    def store_pause(self, attempt: Attempt) -> None:
        """Store the checkpoints as if a plain graph had made them, so that either may resume the turn."""
        saver, thread, secrets = self._saver, attempt.row.id, list[str]()
        saver.threads.catch_up(thread)
        last = None if self._resuming else saver.threads.last_settled(thread)
        with saver.db.transaction() as db:
            for parent, checkpoint, metadata in self._checkpoints:
                values = checkpoint["channel_values"]
                if not (parent.namespace or self._resuming):
                    secrets = unsealed(values)[1].secrets
                    earlier = last.checkpoint["channel_values"].get("messages", []) if last else []
                    said = [
                        m.model_copy(update={"content": mask(m.text, secrets)}) for m in values["messages"]
                    ]
                    values["messages"] = [*earlier, *said]
                    parent = Address.of(last.config) if last else parent.at(None)
                saver.checkpoints.add(db, parent, checkpoint, metadata, settled=False)
            for address, writes, task, path in self._writes:
                saver.checkpoints.add_writes(db, address, writes, task, path)
            attempt.pause(db, self.interrupts, secrets)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return self._saver.get_tuple(config) if self._resuming else None

    def put(
        self, config: RunnableConfig, checkpoint: Checkpoint, metadata: Any, new_versions: Any
    ) -> RunnableConfig:
        parent = Address.of(config)
        self._checkpoints.append((parent, checkpoint, metadata))
        return parent.at(checkpoint["id"]).config()

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        self._writes.append((Address.of(config), writes, task_id, task_path))

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await self._saver.aget_tuple(config) if self._resuming else None

    async def aput(self, *args: Any, **options: Any) -> RunnableConfig:
        return self.put(*args, **options)

    async def aput_writes(self, *args: Any, **options: Any) -> None:
        self.put_writes(*args, **options)
