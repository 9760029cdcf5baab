"""LangGraph's compiled graph, with the defaults that a customer-facing graph needs changed."""

from typing import Any, cast

from langchain_core.messages import RemoveMessage
from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.constants import CONFIG_KEY_CHECKPOINTER
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.graph.state import CompiledStateGraph

from cuecard.graph.edges import EDGES
from cuecard.graph.stage import MAX_STAGES


def _hosts_view(input: Any, config: RunnableConfig | None) -> Any:
    """As a subgraph, start from the host's messages alone, or those that it has trimmed would come back."""
    nested = ensure_config(config).get("configurable", {}).get("checkpoint_ns")
    if nested and isinstance(input, dict) and isinstance(input.get("messages"), list):
        return input | {"messages": [RemoveMessage(REMOVE_ALL_MESSAGES), *input["messages"]]}
    return input


class TurnGraph(CompiledStateGraph[Any, Any, Any, Any]):
    @classmethod
    def of(cls, graph: CompiledStateGraph[Any, Any, Any, Any]) -> "TurnGraph":
        graph.__class__ = cls
        # `values` and `updates` would otherwise stream the scratch, drafts and all.
        graph.stream_channels = ["messages", "turn", "session"]
        graph.config = {**(graph.config or {}), "recursion_limit": 2 * MAX_STAGES}
        return cast("TurnGraph", graph)

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().stream(_hosts_view(input, config), config, **self._options(config, options))

    def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().astream(_hosts_view(input, config), config, **self._options(config, options))

    def _options(self, config: RunnableConfig | None, options: dict[str, Any]) -> dict[str, Any]:
        """Scratch is never stored, so a checkpoint between two nodes could not resume anything."""
        lent = ensure_config(config).get("configurable", {}).get(CONFIG_KEY_CHECKPOINTER)
        saves = self.checkpointer is not False and (self.checkpointer or lent)
        return options | {"durability": options.get("durability") or "exit"} if saves else options

    def _own_checkpoint_config(self, config: RunnableConfig) -> RunnableConfig:
        """As a subgraph, keep one session for the host's thread instead of a new one each turn."""
        configurable = config.get("configurable", {})
        if not (namespace := configurable.get("checkpoint_ns")):
            return config
        lasting = "|".join(part.partition(":")[0] for part in namespace.split("|"))
        return {**config, "configurable": {**configurable, "checkpoint_ns": lasting}}

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """LangGraph's own picture is drawn by a remote service."""
        from cuecard.pictures.turns import graph_picture

        return graph_picture(EDGES)._repr_mimebundle_()
