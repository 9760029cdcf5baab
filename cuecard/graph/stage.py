"""The one wrapper that makes a node of a stage: sync and async, timed, and safe from faults."""

import logging
import time
from collections.abc import Callable, Coroutine
from typing import Any

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.constants import TAG_NOSTREAM
from langgraph.runtime import get_runtime

from cuecard.core.bridge import run_sync
from cuecard.core.context import Context
from cuecard.core.errors import CuecardError, OverloadError, StoreError
from cuecard.core.record import Stage
from cuecard.dialogue.flows.frames import give_up
from cuecard.graph.edges import EDGES
from cuecard.graph.state import State
from cuecard.graph.work import Rig, Work

MAX_STAGES = 400
"""A turn that visits more nodes than this is going round in circles."""

log = logging.getLogger("cuecard")


class StageNode(Runnable[State, dict[str, Any]]):
    def __init__(self, logic: Callable[[Work], Coroutine[Any, Any, Any]], rig: Rig) -> None:
        self.name, self._logic, self._rig = logic.__name__, logic, rig
        exits = EDGES[logic.__name__]
        self._onward = "" if isinstance(exits, str) else next(iter(exits))

    def invoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> dict[str, Any]:
        return run_sync(self.ainvoke(input, config))

    async def ainvoke(
        self, input: State, config: RunnableConfig | None = None, **kwargs: Any
    ) -> dict[str, Any]:
        started, config = time.perf_counter(), config or {}
        # No model that runs inside a node, a tool's included, may write to the `messages` stream.
        if isinstance(callbacks := config.get("callbacks"), BaseCallbackManager):
            callbacks.add_tags([TAG_NOSTREAM])
        work: Work = input.get("work") or self._begin(input, config)
        if self.name == "send":
            update: dict[str, Any] = await self._logic(work)
            return update
        work.exit = self._onward
        if self.name == "execute" or not work.crashed:
            await self._guarded(work)
            work.turn.path.append(
                Stage(node=str(self.name), ms=round((time.perf_counter() - started) * 1000, 2))
            )
        return {"work": work}

    def _begin(self, state: State, config: RunnableConfig) -> Work:
        runtime = get_runtime()
        thread = config.get("configurable", {}).get("thread_id")
        work = Work(
            self._rig, state, Context.of(runtime.context), None if thread is None else str(thread), runtime
        )
        # Scratch is not checkpointed, so a run resumed in mid-turn can only apologise.
        work.crashed = self.name != "listen"
        return work

    async def _guarded(self, work: Work) -> None:
        for attempt in range(2):
            try:
                if len(work.turn.path) > MAX_STAGES and self.name == "execute":
                    raise CuecardError(f"The turn visited over {MAX_STAGES} nodes.")
                work.exit = await self._logic(work)
                return
            except OverloadError:
                raise
            except Exception as error:
                if isinstance(error, StoreError) and self.name == "tool_call":
                    raise
                if not isinstance(error, CuecardError):
                    log.debug("The node %s raised", self.name, exc_info=True)
                work.turn.errors.append(
                    f"{self.name}: {error if isinstance(error, CuecardError) else repr(error)}"
                )
                work.crashed = True
                if self.name != "execute":
                    return
                if attempt:
                    give_up(work.dialogue)


class Router(Runnable[State, str]):
    """Takes the exit that a stage named. A plain function would cost a traced run, or a thread when async."""

    name = "exit"

    def invoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> str:
        work: Work = input["work"]
        return work.exit

    async def ainvoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> str:
        return self.invoke(input)
