"""The turn graph, and the path that one turn took through it."""

from collections.abc import Mapping
from itertools import pairwise

from cuecard.core.record import Turn
from cuecard.pictures.diagram import Arrow, Box, Diagram
from cuecard.pictures.picture import Picture

Edges = Mapping[str, str | Mapping[str, str]]
"""Where each node leads, the first node first. A target that is not a node is the end."""

_START, _END = "message", "replies"


def graph_picture(edges: Edges, turn: Turn | None = None) -> Picture:
    """Draw the turn graph.

    Args:
        edges: Where each node leads, such as `cuecard.graph.edges.EDGES`.
        turn: A turn whose path to highlight. Each node then shows when it was visited and for how long.
    """
    exits: dict[tuple[str, str], list[str]] = {(_START, next(iter(edges))): []}
    for node, onward in edges.items():
        for label, target in ({"": onward} if isinstance(onward, str) else onward).items():
            exits.setdefault((node, target if target in edges else _END), []).append(label)
    taken = (
        set(pairwise([_START, *(stage.node for stage in turn.path), _END])) if turn and turn.path else None
    )
    diagram = Diagram(f"the path of turn {turn.number}" if turn else "the turn graph")
    boxes = {_START: diagram.add(Box(_START, "end"))}
    boxes |= {node: diagram.add(_node(node, turn)) for node in edges}
    boxes[_END] = diagram.add(Box(_END, "end"))
    # In the table's order, so that a node which is listed earlier is drawn higher.
    for (source, target), labels in sorted(exits.items(), key=lambda item: boxes[item[0][1]]):
        ends = boxes[source], boxes[target], ", ".join(labels)
        if taken is None:
            diagram.arrows.append(Arrow(*ends))
        else:
            diagram.arrows.append(Arrow(*ends, "bold" if (source, target) in taken else "faint"))
    return Picture(diagram)


def _node(name: str, turn: Turn | None) -> Box:
    if turn is None:
        return Box(name, "stage")
    visits = {place: stage.ms for place, stage in enumerate(turn.path, 1) if stage.node == name}
    if not visits:
        return Box(name, "unvisited")
    return Box(name, "stage", f"{', '.join(map(str, visits))} · {sum(visits.values()):.1f} ms")
