"""The one wrapper that makes a node of a stage: sync and async, timed, sealed, and safe from faults."""

import logging
import time
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, cast

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.constants import TAG_NOSTREAM
from langgraph.errors import GraphBubbleUp
from langgraph.runtime import get_runtime
from langgraph.types import Command

from cuecard.core.bridge import is_blocking, run_aside, run_sync
from cuecard.core.commands import restore_command
from cuecard.core.context import Context
from cuecard.core.errors import CuecardError, OverloadError, StoreError
from cuecard.core.masking import where_raised
from cuecard.core.session import SessionState
from cuecard.core.validators import hung
from cuecard.dialogue.flows.frames import give_up
from cuecard.dialogue.turns import expire_old_fields
from cuecard.graph.edges import EDGES
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.opening import begin_turn, carry_on
from cuecard.graph.runtime import (
    GraphSettings,
    Keeper,
    TurnCache,
    TurnRuntime,
    packed_caller,
    resumed_context,
)
from cuecard.graph.sealing import unsealed
from cuecard.graph.state import EXCHANGE_KEYS, TURN_KEYS, TurnState, Update, cleared
from cuecard.graph.user_nodes import UserNode

Logic = Callable[[TurnState, TurnRuntime], Coroutine[Any, Any, Update]]

MAX_STAGES = 400
"""A turn that visits more nodes than this is going round in circles."""

log = logging.getLogger("cuecard")


class StageNode(Runnable[TurnState, Any]):
    """`logic` is one of cuecard's stages, which sees secrets, or a user's own node, which sees the state."""

    name: str

    def __init__(self, name: str, logic: Logic | UserNode, settings: GraphSettings) -> None:
        self.name, self.logic, self.settings = name, logic, settings

    def invoke(self, input: TurnState, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return run_sync(self.ainvoke(input, config))

    async def ainvoke(self, input: TurnState, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        config = config or {}
        # No model that runs inside a node, a tool's included, may write to the `messages` stream.
        if isinstance(callbacks := config.get("callbacks"), BaseCallbackManager):
            callbacks.add_tags([TAG_NOSTREAM])
        in_turn = self.name in EDGES or (isinstance(input, Mapping) and "record_so_far" in input)
        if isinstance(self.logic, UserNode) and not in_turn:
            return await self.logic.call(input, config)
        visit = _Visit(self, input, config).run()
        # Validators are called deep in sync logic, which must then not run on the caller's loop.
        may_block = not is_blocking() and self.settings.assistant.resources.has_validators
        return await (run_aside(visit) if may_block else visit)


class _Visit:
    """One run of one node. `state` is in clear, and holds what `update` has so far."""

    runtime: TurnRuntime

    def __init__(self, node: StageNode, state: TurnState, config: RunnableConfig) -> None:
        self.started = time.perf_counter()
        self.node, self.config, self.given = node, config, state
        self.state: TurnState
        self.state, self.seal = unsealed(state)
        self.update: Update = {}
        self.commands: list[Any] = []
        """What a user's node returned beside a plain update."""

    async def run(self) -> Any:
        name = self.node.name
        await self.prepare()
        if name == "send":
            return await self.call()
        if name == "execute":
            await self.execute()
        elif name == "listen" and (self.state.get("needs") != "listen" or "fault" in self.state):
            self.visited()
        elif "fault" not in self.state:
            await self.attempt(self.call)
            self.visited()
        update = self.sealed_update()
        return [Command(update=update), *self.commands] if self.commands else update

    def apply(self, update: Update) -> None:
        self.update |= update
        merged = {**self.state, **update}
        self.state = cast("TurnState", {key: value for key, value in merged.items() if value is not None})

    def sealed_update(self) -> Update:
        update = self.seal.close(self.state, self.update, self.runtime.secrets)
        # A node that runs beside this one may change the seal.
        unchanged = update.get("sealed") == self.given.get("sealed")
        return {key: value for key, value in update.items() if key != "sealed" or not unchanged}

    def visited(self) -> None:
        stage = {"node": self.node.name, "ms": round((time.perf_counter() - self.started) * 1000, 2)}
        self.apply({"path": [*self.state.get("path", ()), stage]})

    async def prepare(self) -> None:
        """Begin a turn, or take up the one that the state holds."""
        if "record_so_far" not in self.state:
            return await self.begin()
        self.start_runtime(self.state.get("cache") or self.resumed_cache())
        if "cache" in self.update:
            turn = LiveTurn(self.state, self.runtime)
            expire_old_fields(turn.dialogue)
            self.apply(turn.changes())
        if self.node.name == "listen":
            if (update := await carry_on(LiveTurn(self.state, self.runtime))) is not None:
                return self.apply(update)
            self.apply({"session": self.state["session_before"], **cleared(self.state, *TURN_KEYS)})
            await self.begin()
        return None

    def resumed_cache(self) -> TurnCache:
        context = resumed_context(self.state["caller"], Context.of(get_runtime().context))
        cache = TurnCache(self.node.settings.assistant.resources, context)
        cache.started -= sum(stage["ms"] for stage in self.state.get("path", ())) / 1000
        self.apply({"cache": cache})
        return cache

    def start_runtime(self, cache: TurnCache) -> None:
        settings, configurable, given = self.node.settings, self.config.get("configurable", {}), get_runtime()
        thread = configurable.get("thread_id")
        hung.set(cache.hung)
        self.runtime = TurnRuntime(
            settings,
            cache,
            configurable.get(settings.keeper_key) or Keeper(),
            given.store,
            given.stream_writer,
            None if thread is None else str(thread),
            list(self.seal.secrets),
        )

    async def begin(self) -> None:
        context = Context.of(get_runtime().context)
        if "commands" in self.state:
            # A node before `listen` has read the message. Its commands stand in for the model's.
            context = replace(context, commands=list(map(restore_command, self.state["commands"])))
            self.apply({"commands": None})
        cache = TurnCache(self.node.settings.assistant.resources, context)
        self.start_runtime(cache)
        if "session" not in self.state:
            kept, seal = unsealed(await self.runtime.keeper.load(self.state["messages"]))
            self.runtime.secrets += seal.secrets
            self.apply({"session": kept.get("session") or SessionState().dump()})
        self.apply({"cache": cache, "session_before": self.state["session"]})
        turn = LiveTurn(self.state, self.runtime)
        _ = turn.dialogue  # A session that cannot be restored is the caller's error, and no apology.
        await self.attempt(partial(begin_turn, turn))
        self.apply({"caller": packed_caller(cache.context)})

    async def call(self) -> Any:
        logic = self.node.logic
        if not isinstance(logic, UserNode):
            return await logic(self.state, self.runtime)
        seen = {**self.given, **self.sealed_update()}
        result = await logic.call(seen, self.config)
        if self.node.name == "send":
            return result
        if isinstance(result, Command) and result.graph is None and isinstance(result.update, dict):
            self.commands, result = [replace(result, update=None)], result.update
        elif result is not None and not isinstance(result, dict):
            self.commands = result if isinstance(result, list) else [result]
            return {}
        # A masked value that the node passes on still stands for its secret.
        clear, _ = unsealed({**(result or {}), "sealed": seen.get("sealed")})
        return {key: clear[key] for key in result or ()}

    async def execute(self) -> None:
        """A fault here is recovered from at once. A second one ends the turn with the last resort."""
        for _ in range(2):
            if await self.attempt(self.call):
                return self.visited()
            self.apply(cleared(self.state, *EXCHANGE_KEYS) | {"fault": self.state["fault"]})
        turn = LiveTurn(self.state, self.runtime)
        turn.record.errors.append(self.state["fault"])
        give_up(turn.dialogue)
        self.apply(turn.changes() | {"fault": None})
        return self.visited()

    async def attempt(self, logic: Callable[[], Coroutine[Any, Any, Update]]) -> bool:
        """Apply the update or, if the logic raises, what it had changed and the fault."""
        name = self.node.name
        try:
            if len(self.state.get("path", ())) > MAX_STAGES:
                raise CuecardError(f"The turn visited over {MAX_STAGES} nodes.")
            self.apply(await logic())
            return True
        except (GraphBubbleUp, OverloadError):
            raise
        except Exception as error:
            if isinstance(error, StoreError) and name == "tool_call":
                raise
            if isinstance(self.node.logic, UserNode) and self.node.logic.handles(error):
                raise
            if not isinstance(error, CuecardError):
                log.debug("The node %s raised %s", name, where_raised(error))
            fault = f"{name}: {error if isinstance(error, CuecardError) else repr(error)}"
            self.apply(self.runtime.salvage() | {"fault": fault})
            return False
        finally:
            self.runtime.salvage = dict


class Router(Runnable[TurnState, str]):
    """Calls a router directly. LangGraph would give it a traced run, and a thread when async."""

    def __init__(self, function: Callable[[TurnState], str]) -> None:
        self.name, self.function = function.__name__, function

    def invoke(self, input: TurnState, config: RunnableConfig | None = None, **kwargs: Any) -> str:
        # LangGraph lays the state over the node's update, in which a cleared key is None.
        return self.function(cast("TurnState", {k: v for k, v in input.items() if v is not None}))

    async def ainvoke(self, input: TurnState, config: RunnableConfig | None = None, **kwargs: Any) -> str:
        return self.invoke(input)
