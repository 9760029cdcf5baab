"""A node that a user has added or put in a stage's place, with the options that `add_node` was given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.runtime import get_runtime
from langgraph.types import RetryPolicy
from pydantic import BaseModel

from cuecard.core.bridge import run_io
from cuecard.graph.state import HIDDEN, TurnState


@dataclass
class UserNode:
    function: Any
    """The user's code, as the runnable that LangGraph made of it."""
    schema: Any
    """The state that it asks for. Its wrapper is given the whole."""
    keys: frozenset[str]
    spec: Any = None
    """Its entry in the builder's `nodes`, to which compiling adds the builder's defaults."""

    async def call(self, state: Any, config: RunnableConfig) -> Any:
        # A `Send` may carry anything.
        given = self._asked_for(state) if isinstance(state, Mapping) else state
        return await run_io(
            partial(self.function.invoke, given, config), partial(self.function.ainvoke, given, config)
        )

    def _asked_for(self, state: Mapping[str, Any]) -> Any:
        shown = self.keys - (HIDDEN - {"result"})
        values = {
            key: value
            for key, value in state.items()
            if key not in TurnState.__annotations__ or (key in shown and value is not None)
        }
        is_class = isinstance(self.schema, type) and (
            issubclass(self.schema, BaseModel) or is_dataclass(self.schema)
        )
        return self.schema(**values) if is_class else values

    def handles(self, error: Exception) -> bool:
        """Whether LangGraph will try the node again, or call its `error_handler`, if this is raised."""
        given, run = self.spec.retry_policy, get_runtime().execution_info
        policies = [given] if isinstance(given, RetryPolicy) else given or ()
        policy = next((each for each in policies if _covers(each, error)), None)
        is_retried = bool(policy and run and run.node_attempt < policy.max_attempts)
        return is_retried or self.spec.error_handler_node is not None


def _covers(policy: RetryPolicy, error: Exception) -> bool:
    if isinstance(policy.retry_on, Sequence):
        return isinstance(error, tuple(policy.retry_on))
    return isinstance(error, policy.retry_on) if isinstance(policy.retry_on, type) else policy.retry_on(error)
