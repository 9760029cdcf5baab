"""The whole graph."""

from copy import copy
from dataclasses import replace
from typing import Any, get_type_hints

from langgraph.graph import START, StateGraph
from langgraph.pregel import Pregel

from cuecard.core.context import Context
from cuecard.graph.compiled import TurnGraph
from cuecard.graph.edges import EDGES, ROUTERS
from cuecard.graph.runtime import GraphSettings
from cuecard.graph.stage import Router, StageNode
from cuecard.graph.state import Input, Output, TurnState
from cuecard.graph.user_nodes import UserNode
from cuecard.nodes.adapter import adapter
from cuecard.nodes.calibrator import calibrator
from cuecard.nodes.draft import draft
from cuecard.nodes.execute import execute
from cuecard.nodes.feedback_check import feedback_check
from cuecard.nodes.final_update import final_update
from cuecard.nodes.listen import listen
from cuecard.nodes.no_match import no_match
from cuecard.nodes.plan import plan
from cuecard.nodes.recompose import recompose
from cuecard.nodes.render import render
from cuecard.nodes.retrieve import retrieve
from cuecard.nodes.select import select
from cuecard.nodes.send import send
from cuecard.nodes.tool_call import tool_call

READING = (listen, plan, execute, final_update)
OBSERVING = (tool_call, adapter, calibrator)
REPLYING = (draft, retrieve, render, select, recompose, feedback_check, no_match, send)


class TurnBuilder(StateGraph[Any, Any, Any, Any]):
    """The turn graph before it is compiled. Change it as you would any `StateGraph`."""

    def __init__(self, settings: GraphSettings) -> None:
        super().__init__(TurnState, context_schema=Context, input_schema=Input, output_schema=Output)
        self.settings = settings
        for logic in (*READING, *OBSERVING, *REPLYING):
            self.add_node(logic.__name__, StageNode(logic.__name__, logic, settings))
        self.add_edge(START, "listen")
        for node, exits in EDGES.items():
            if isinstance(exits, str):
                self.add_edge(node, exits)
            else:
                self.add_conditional_edges(node, Router(ROUTERS[node]), dict[Any, str](exits))

    def compile(self, checkpointer: Any = None, **options: Any) -> TurnGraph:
        """Takes the options of `StateGraph.compile`."""
        guarded = copy(self)
        guarded.schemas = dict(self.schemas)
        guarded.nodes = {name: guarded._guarded(name, node) for name, node in self.nodes.items()}
        # As a subgraph it keeps its session anyway, which is all that True asks for.
        saver = None if checkpointer is True else checkpointer
        compiled = StateGraph.compile(guarded, saver, **{"name": "cuecard", **options})
        for name, node in self.nodes.items():
            if guarded.nodes[name].cache_policy:
                raise ValueError(
                    f"The node '{name}' has a cache_policy, which would give one turn's state to another. "
                    "Remove it, and cache inside the node."
                )
            if isinstance(node.runnable, Pregel) and node.runnable.checkpointer is not False:
                compiled.nodes[name].subgraphs = [node.runnable]
        return self.graph_class(saver).of(compiled)

    def graph_class(self, checkpointer: Any) -> type[TurnGraph]:
        return TurnGraph

    def _guarded(self, name: str, node: Any) -> Any:
        """A user's node is timed, kept off the `messages` stream and forgiven its faults like any other."""
        if isinstance(node.runnable, StageNode):
            return replace(node)
        own = self.schemas[node.input_schema]
        # LangGraph looks in a node's schema for the types that a strict checkpointer may load.
        whole = type("WholeState", (), {"__annotations__": get_type_hints(node.input_schema)})
        self.schemas[whole] = self.schemas[TurnState] | own
        user = UserNode(node.runnable, node.input_schema, frozenset(own))
        user.spec = replace(node, runnable=StageNode(name, user, self.settings), input_schema=whole)
        return user.spec
