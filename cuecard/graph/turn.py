"""The whole graph."""

from typing import Any

from langgraph.graph import START, StateGraph

from cuecard.core.context import Context
from cuecard.graph.compiled import TurnGraph
from cuecard.graph.edges import EDGES
from cuecard.graph.stage import Router, StageNode
from cuecard.graph.state import Input, Output, State
from cuecard.graph.work import Rig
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


def build(rig: Rig, input_schema: Any = Input, **options: Any) -> TurnGraph:
    """Compile the turn graph. `options` are those of `StateGraph.compile`."""
    graph: Any = StateGraph(State, context_schema=Context, input_schema=input_schema, output_schema=Output)
    for logic in (*READING, *OBSERVING, *REPLYING):
        graph.add_node(logic.__name__, StageNode(logic, rig), input_schema=State)
    graph.add_edge(START, "listen")
    for node, exits in EDGES.items():
        if isinstance(exits, str):
            graph.add_edge(node, exits)
        else:
            graph.add_conditional_edges(node, Router(), exits)
    return TurnGraph.of(graph.compile(**options))
