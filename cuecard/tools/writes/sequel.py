"""What a flow does with a write's result before it says anything about it."""

import re
from dataclasses import dataclass, field

from cuecard.core.predicates import predicate
from cuecard.core.session import Place
from cuecard.definition.flows import END, Action, CallFlow, Collect, Link, Review, SetSlots
from cuecard.definition.model import Definition
from cuecard.definition.program import Node
from cuecard.definition.responses import Response

ValuePath = tuple[str, ...]

_TESTS = re.compile(r"\{%-?\s*(?:el)?if\s(.*?)%\}|\{\{[^}]*?\sif\s(.*?)\}\}", re.DOTALL)


@dataclass
class Sequel:
    """The steps from a write up to the first reply on each path."""

    definition: Definition
    tested: set[ValuePath] = field(default_factory=set)
    """The values that a branch, or a condition in that reply, depends on."""
    compared: set[ValuePath] = field(default_factory=set)
    """Those of them that are tested for more than being true."""
    shown: set[ValuePath] = field(default_factory=set)
    speaks: bool = False
    _copies: dict[str, ValuePath] = field(default_factory=dict)

    @classmethod
    def of(cls, definition: Definition, place: Place) -> "Sequel":
        sequel = cls(definition)
        waiting = sequel._following(place)
        for at in waiting:
            waiting += [other for other in sequel._visit(at) if other not in waiting]
        return sequel

    def _node(self, place: Place) -> Node | None:
        program = self.definition.programs.get(place[-1][0]) if place else None
        return program.nodes.get(place[-1][1]) if program else None

    def _visit(self, place: Place) -> list[Place]:
        if place[-1][1] == END:
            return self._following(place[:-1])
        responses, node = self.definition.responses, self._node(place)
        match node.step if node else None:
            case Action(action=name) if name in responses:
                self.speaks = True
                self._read(responses[name])
                return []
            case Collect(question=name) if name in responses:
                self._read(responses[name])
                return []
            case Collect() | Review():
                return []
            case CallFlow(call=flow) | Link(link=flow):
                program = self.definition.programs.get(flow)
                inside = any(flow == name for name, _ in place)
                return [(*place, (flow, program.start))] if program and not inside else []
            case SetSlots(copies=copies):
                self._copies |= copies
        return self._following(place)

    def _following(self, place: Place) -> list[Place]:
        edges = node.edges if (node := self._node(place)) else []
        for edge in edges:
            if isinstance(edge.condition, str):
                self._test(edge.condition, predicate(edge.condition).paths)
        return [(*place[:-1], (place[-1][0], edge.target)) for edge in edges]

    def _read(self, response: Response) -> None:
        self.shown |= {self._origin(path) for path in response.paths}
        for variation in response.variations:
            if isinstance(condition := variation.condition, str):
                self._test(condition, predicate(condition).paths)
            elif isinstance(condition, list):
                self._test("=", tuple((part.name,) for part in condition))
            for test in map("".join, _TESTS.findall(variation.source)):
                self._test(test, tuple(path for path in response.paths if all(key in test for key in path)))

    def _test(self, condition: str, paths: tuple[ValuePath, ...]) -> None:
        found = {self._origin(path) for path in paths}
        self.tested |= found
        if re.search(r"""['"=<>]""", condition):
            self.compared |= found

    def _origin(self, path: ValuePath) -> ValuePath:
        """A slot by its bare name, or the field that it was copied from."""
        root, *rest = path[1:] if path[0] == "slots" and path[1:] else path
        return (*self._copies.get(root, (root,)), *rest)
