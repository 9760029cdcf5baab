"""The ways through a flow and the flows that it calls."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cuecard.core.predicates import predicate
from cuecard.core.session import Place
from cuecard.core.templates import Style
from cuecard.definition.flows import END, Action, CallFlow, Collect, Link, Noop, SetSlots, Step
from cuecard.definition.model import Definition
from cuecard.definition.program import Node


def entries(definition: Definition, style: Style) -> Iterator["Paths"]:
    """The paths from each flow, except one that runs only when another calls it."""
    called = {step.call for step in definition.steps if isinstance(step, CallFlow)}
    linked = {step.link for step in definition.steps if isinstance(step, Link)}
    for name, flow in definition.flows.items():
        if flow.guard is not False or flow.nlu_trigger or name in linked or name not in called:
            yield Paths(definition, name, style)


@dataclass
class Paths:
    definition: Definition
    flow: str
    style: Style

    def step(self, place: Place) -> Step | None:
        return node.step if (node := self._node(place)) else None

    def actions(self, names: Collection[str]) -> Iterator[tuple[Place, str]]:
        """Each step that runs one of these actions, with its name."""
        for place in self._places:
            if isinstance(step := self.step(place), Action) and step.action in names:
                yield place, step.action

    def after(self, place: Place) -> list[Place]:
        return self._reach(place, {}, lambda _: True)

    def branches(self, action: Place) -> bool:
        """Whether the flow at once tests a value that the customer did not give."""
        asked = self.definition.collects(self.flow)
        places = [action, *self._reach(action, {}, self._is_silent)]
        nodes = [self._node(self._caller(at)) for at in places if at == action or self._is_silent(at)]
        conditions = [edge.condition for node in nodes if node for edge in node.edges if edge.condition]
        return any(path[-1] not in asked for test in conditions for path in predicate(test).paths)

    def next_replies(self, action: Place) -> list[str]:
        """The responses that may be sent straight after the action."""
        steps = map(self.step, filter(self._is_reply, self._reach(action, {}, self._is_silent)))
        return [step.action for step in steps if isinstance(step, Action)]

    def confirmations(self, action: Place, *, known_write: bool) -> list[Place]:
        """The yes-or-no questions whose yes leads to the action, with nothing but replies in between."""
        found = []
        for question, step in self._questions.items():
            if action not in self._answered(question, True, self._is_inert):
                continue
            straight = known_write or action in self._answered(question, True, self._is_silent)
            only_by_yes = action not in self._answered(question, False, self._is_no_question)
            optional = self.definition.slots[step.collect].initial_value is not None
            if (step.always_asks and (straight or only_by_yes)) or (only_by_yes and not optional):
                found.append(question)
        return found

    def guarded(self, action: Place, questions: list[Place]) -> bool:
        """Whether the only way to the action, and back to it, is a yes to one of the questions."""

        def goes_on(place: Place) -> bool:
            return place not in questions

        others = [self._answered(question, False, goes_on) for question in questions]
        others += [self._reach(place, {}, goes_on) for place in (self._places[0], action) if goes_on(place)]
        return action != self._places[0] and not any(action in reached for reached in others)

    def collected_before(self, action: Place) -> Iterator[str]:
        """The slots that may be collected before the action, except yes-or-no ones that are always asked."""
        for place, later in self._after_questions.items():
            step = self.step(place)
            assert isinstance(step, Collect)
            if action in later and not (place in self._questions and step.always_asks):
                yield step.collect

    @cached_property
    def _places(self) -> list[Place]:
        start = ((self.flow, self.definition.programs[self.flow].start),)
        return list(dict.fromkeys([start, *self.after(start)]))

    @cached_property
    def _after_questions(self) -> dict[Place, set[Place]]:
        return {at: set(self.after(at)) for at in self._places if isinstance(self.step(at), Collect)}

    @cached_property
    def _questions(self) -> dict[Place, Collect]:
        """The yes-or-no questions."""
        bools = {name for name, slot in self.definition.slots.items() if slot.type == "bool"}
        steps = ((place, self.step(place)) for place in self._places)
        return {at: step for at, step in steps if isinstance(step, Collect) and step.collect in bools}

    def _node(self, place: Place) -> Node | None:
        program = self.definition.programs.get(place[-1][0])
        return program.nodes.get(place[-1][1]) if program else None

    def _caller(self, place: Place) -> Place:
        """The step whose edges lead on from here: at the end of a called flow, the call."""
        return place[:-1] if place[-1][1] == END and place[:-1] else place

    def _is_silent(self, place: Place) -> bool:
        return isinstance(self.step(place), Noop | SetSlots | CallFlow | None)

    def _is_reply(self, place: Place) -> bool:
        return isinstance(step := self.step(place), Action) and step.action in self.definition.responses

    def _is_inert(self, place: Place) -> bool:
        return self._is_silent(place) or self._is_reply(place)

    def _is_no_question(self, place: Place) -> bool:
        return place not in self._questions

    def _answered(self, question: Place, answer: bool, goes_on: Callable[[Place], bool]) -> list[Place]:
        slot = self._questions[question].collect
        return self._reach(question, {slot: self.definition.slots[slot].stored(answer)}, goes_on)

    def _reach(self, origin: Place, known: dict[str, Any], goes_on: Callable[[Place], bool]) -> list[Place]:
        waiting, seen = [origin], dict[Place, None]()
        for place in waiting:
            for target in self._targets(place, known):
                if target not in seen:
                    seen[target] = None
                    waiting += [target] if goes_on(target) else []
        return list(seen)

    def _targets(self, place: Place, known: dict[str, Any]) -> Iterator[Place]:
        """Where a step may lead, when nothing is known but these slots' values."""
        step = self.step(place)
        callee = self.definition.programs.get(step.call) if isinstance(step, CallFlow) else None
        if callee and all(flow != callee.name for flow, _ in place):
            yield (*place, (callee.name, callee.start))
            return
        place = self._caller(place)
        for edge in node.edges if (node := self._node(place)) else ():
            test = predicate(True if edge.condition is None else edge.condition)
            decided = set(test.paths) <= {("slots", s) for s in known} and "{{" not in str(edge.condition)
            if not decided or test.holds({"slots": known}, self.style):
                yield (*place[:-1], (place[-1][0], edge.target))
                if decided:
                    return
