"""A flow laid flat: each step with an id and the ids that may follow it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from cuecard.definition.flows import END, STEP_KEYS, Branch, Flow, Link, Step

Path = tuple[str | int, ...]


@dataclass(frozen=True)
class Edge:
    condition: str | bool | None
    target: str
    path: Path


@dataclass(frozen=True)
class Node:
    id: str
    step: Step
    path: Path
    """Where the step stands in the definition."""
    edges: list[Edge] = field(default_factory=list)

    @cached_property
    def digest(self) -> str:
        """Changes when what the step does, or where it leads, does."""
        does = self.step.model_dump_json(exclude={"next", "description", "metadata"}, exclude_defaults=True)
        leads = [(edge.condition, edge.target) for edge in self.edges]
        return hashlib.sha256(f"{does}{leads}".encode()).hexdigest()[:8]


class Program:
    def __init__(self, name: str, flow: Flow) -> None:
        self.name = name
        self.flow = flow
        self.listed: list[Node] = []
        """In written order, with any duplicate ids, which the checks report."""
        self._counts: dict[str, int] = {}
        self.start = self._lay(flow.steps, ("flows", name, "steps"), END)
        self.nodes = {node.id: node for node in self.listed}

    def reachable(self, start: str | None = None) -> Iterator[Node]:
        waiting, seen = [start or self.start], set()
        while waiting:
            if (node := self.nodes.get(waiting.pop())) and node.id not in seen:
                seen.add(node.id)
                yield node
                waiting += [edge.target for edge in reversed(node.edges)]

    def _lay(self, steps: list[Step], path: Path, after: str) -> str:
        """Lay out a sequence whose last step leads to `after`, and return the first step's id."""
        ids = [step.id or self._name(step) for step in steps]
        for index, (step, following) in enumerate(zip(steps, [*ids[1:], after], strict=True)):
            node = Node(ids[index], step, (*path, index))
            self.listed.append(node)
            if not isinstance(step, Link):
                node.edges.extend(self._edges(node, following))
        return ids[0]

    def _edges(self, node: Node, following: str) -> Iterator[Edge]:
        target, path = node.step.next or following, (*node.path, "next")
        if isinstance(target, str):
            yield Edge(None, target, path)
        elif steps := [item for item in target if not isinstance(item, Branch)]:
            yield Edge(None, self._lay(steps, path, following), path)
        else:
            for index, branch in enumerate(target):
                assert isinstance(branch, Branch)
                then = branch.then or branch.otherwise or following
                where = (*path, index, "then" if branch.then else "else")
                first = then if isinstance(then, str) else self._lay(then, where, following)
                yield Edge(branch.condition, first, where)

    def _name(self, step: Step) -> str:
        """Named after what it does, not its position, so that adding a step renames no other."""
        key = next(key for key, kind in STEP_KEYS.items() if isinstance(step, kind))
        value = getattr(step, key)
        name = f"{key}_{value}" if isinstance(value, str) else key
        count = self._counts[name] = self._counts.get(name, 0) + 1
        return name if count == 1 else f"{name}_{count}"
