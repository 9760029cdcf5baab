"""LangGraph's compiled graph, with the defaults that a customer-facing graph needs changed."""

from typing import Any, Self

from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.constants import CONFIG_KEY_CHECKPOINTER, START
from langgraph.graph.state import CompiledStateGraph

from cuecard.graph.edges import EDGES
from cuecard.graph.runtime import GraphSettings, Keeper
from cuecard.graph.stage import MAX_STAGES
from cuecard.graph.state import HIDDEN, UNCHECKED
from cuecard.graph.subgraph import HostKeeper


class TurnGraph(CompiledStateGraph[Any, Any, Any, Any]):
    builder: Any

    @classmethod
    def of(cls, graph: CompiledStateGraph[Any, Any, Any, Any]) -> Self:
        changed: dict[str, Any] = {
            "stream_channels": [key for key in graph.stream_channels_list if key not in HIDDEN],
            "config": {**(graph.config or {}), "recursion_limit": 2 * MAX_STAGES},
        }
        return cls(**vars(graph) | changed)

    @property
    def settings(self) -> GraphSettings:
        settings: GraphSettings = self.builder.settings
        return settings

    def kept_by(self, keeper: Keeper, config: RunnableConfig | None = None) -> RunnableConfig:
        """The config of a call whose session `keeper` holds."""
        config = config or {}
        return {
            **config,
            "configurable": {**config.get("configurable", {}), self.settings.keeper_key: keeper},
        }

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().stream(input, **self._call(config, options))

    def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().astream(input, **self._call(config, options))

    def _call(self, config: RunnableConfig | None, options: dict[str, Any]) -> dict[str, Any]:
        """Unless a caller asks for more, a turn is checkpointed where it ends or pauses."""
        if options.get("output_keys") is None:
            options = options | {
                "output_keys": [key for key in self.stream_channels_list if key not in UNCHECKED]
            }
        inherited = ensure_config(config)
        configurable = inherited["configurable"]
        saver = self.checkpointer is not False and configurable.get(
            CONFIG_KEY_CHECKPOINTER, self.checkpointer
        )
        if not saver:
            return {"config": config, **options}
        if is_subgraph(inherited) and self.settings.keeper_key not in configurable:
            config = self.kept_by(HostKeeper(saver, inherited), config)
        return {"config": config, **options, "durability": options.get("durability") or "exit"}

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """LangGraph's own picture is drawn by a remote service."""
        from cuecard.pictures.turns import graph_picture

        return graph_picture(self.edges())._repr_mimebundle_()

    def edges(self) -> dict[str, str | dict[str, str]]:
        """Where each node leads, in the form of `EDGES`, with the nodes that a user has added."""
        if self.builder.nodes.keys() == EDGES.keys():
            return EDGES
        found: dict[str, dict[str, str]] = {}
        for edge in self.get_graph().edges:
            found.setdefault(edge.source, {})[str(edge.data or edge.target) if edge.conditional else ""] = (
                edge.target
            )
        order = dict.fromkeys([*found[START].values(), *self.builder.nodes])
        return {node: found.get(node, {}) for node in order}


def is_subgraph(config: RunnableConfig) -> bool:
    configurable = config.get("configurable", {})
    return bool(configurable.get("checkpoint_ns")) and CONFIG_KEY_CHECKPOINTER in configurable
