"""A subgraph's session, kept in its host's checkpointer from one of the host's turns to the next.

LangGraph gives a subgraph a new state on each call. So each finished turn leaves a snapshot under the node's
own name, and the next turn starts from the snapshot that belongs to the host's present branch.
"""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from langchain_core.messages import AnyMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple, empty_checkpoint

from cuecard.core.bridge import run_io
from cuecard.core.errors import SessionError
from cuecard.core.record import Turn
from cuecard.graph.runtime import Keeper
from cuecard.graph.sealing import unsealed
from cuecard.graph.state import Json

HOST_STEP = "host_step"


class HostKeeper(Keeper):
    def __init__(self, saver: BaseCheckpointSaver[Any], config: RunnableConfig) -> None:
        self._saver, self._thread = saver, str(config["configurable"]["thread_id"])
        nodes = [part.partition(":")[0] for part in config["configurable"]["checkpoint_ns"].split("|")]
        self._namespace = "|".join(nodes)
        # A host that is itself a subgraph counts its steps anew on each call.
        self._step = config["metadata"].get("langgraph_step") if len(nodes) == 1 else None

    async def load(self, messages: Sequence[AnyMessage]) -> Json:
        """A host that lacks the last turn's last message has either trimmed it or gone back to before it."""
        shown = {message.id for message in messages}

        def is_shown(snapshot: CheckpointTuple) -> bool:
            return any(m.id in shown for m in snapshot.checkpoint["channel_values"].get("messages", ())[-1:])

        snapshot = await self._latest()
        if snapshot and not is_shown(snapshot) and await self._has_forked(snapshot):
            snapshot = next(filter(is_shown, await self._history(self._namespace)), None)
        values = snapshot.checkpoint["channel_values"] if snapshot else {}
        try:
            unsealed(values)
        except SessionError:
            # The host has forked already, so its branch goes on without the flow whose secret is gone.
            return {"session": {key: values["session"][key] for key in ("format", "uid", "turns", "runs")}}
        return values

    async def save(self, record: Turn, session: Json, state: Json) -> None:
        latest, checkpoint = await self._latest(), empty_checkpoint()
        values = {
            "session": state["session"],
            "sealed": state.get("sealed") and bytes(state["sealed"]),
            "messages": state["messages"][-1:],
        }
        last = max(latest.checkpoint["channel_versions"].values()) if latest else None
        checkpoint["channel_values"] = {key: value for key, value in values.items() if value is not None}
        versions = checkpoint["channel_versions"] = dict.fromkeys(
            checkpoint["channel_values"], self._saver.get_next_version(last, None)
        )
        metadata: Any = {"source": "update", "step": record.number, "parents": {}, HOST_STEP: self._step}
        put = (self._config(self._namespace), checkpoint, metadata, versions)
        await run_io(partial(self._saver.put, *put), partial(self._saver.aput, *put))

    async def _has_forked(self, snapshot: CheckpointTuple) -> bool:
        """Whether the host has come to this step again, or has branched since the snapshot was taken."""
        step: Any = snapshot.metadata.get(HOST_STEP)
        if None not in (step, self._step) and self._step <= step:
            return True
        limit = 8
        while len(recent := await self._history("", limit)) == limit and _id(recent[-1]) > _id(snapshot):
            limit *= 8
        return any(
            _id(later) > _id(snapshot) and _parent(later) != _id(earlier)
            for later, earlier in pairwise(recent)
        )

    async def _latest(self) -> CheckpointTuple | None:
        config = self._config(self._namespace)
        return await run_io(partial(self._saver.get_tuple, config), partial(self._saver.aget_tuple, config))

    async def _history(self, namespace: str, limit: int | None = None) -> list[CheckpointTuple]:
        config = self._config(namespace)

        async def waiting() -> list[CheckpointTuple]:
            return [found async for found in self._saver.alist(config, limit=limit)]

        return await run_io(lambda: list(self._saver.list(config, limit=limit)), waiting)

    def _config(self, namespace: str) -> RunnableConfig:
        return {"configurable": {"thread_id": self._thread, "checkpoint_ns": namespace}}


def _id(saved: CheckpointTuple) -> str:
    """Ids sort by time."""
    return saved.checkpoint["id"]


def _parent(saved: CheckpointTuple) -> str | None:
    return saved.parent_config["configurable"]["checkpoint_id"] if saved.parent_config else None
