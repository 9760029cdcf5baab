"""What a Rasa project leaves unsaid: which actions write, which questions are consent, and its defaults."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from cuecard.core.predicates import predicate
from cuecard.core.templates import Style
from cuecard.definition.builtin import ships
from cuecard.definition.flows import Action, CallFlow, Collect, Flow, Noop, SetSlots, Step
from cuecard.definition.model import Definition
from cuecard.definition.program import Node, Program
from cuecard.definition.slots import Slot
from cuecard.definition.yaml import read_yaml

HERE = Path(__file__).parent
SECONDS = 60


@dataclass
class Usage:
    """How a project uses one custom action."""

    settings: dict[str, Any]
    slots: list[str] = field(default_factory=list)
    """For a write, the answers that it acts on: they are its arguments in the journal and the record."""
    assumed: bool = False
    """Nothing says whether it writes, and a flow runs it after a question that can be corrected."""


def custom_actions(definition: Definition) -> list[str]:
    names = (next(iter(entry), "") if isinstance(entry, dict) else str(entry) for entry in definition.actions)
    return [name for name in dict.fromkeys(names) if name and not name.startswith("utter_")]


def with_defaults(definition: Definition, *, extended: bool) -> Definition:
    """Add what Rasa has built in and we do not, or do otherwise."""
    language = definition.language.partition("_")[0]
    defaults = _defaults(language if ships(language) else "en")
    flows = dict(defaults.flows)
    if definition.documents or extended:
        del flows["pattern_search"]
    asked = {slot for flow in definition.flows for slot in definition.collects(flow)}

    def loose(name: str, slot: Slot) -> Slot:
        """Rasa converts only what a customer says: flows and actions store what they like."""
        if slot.type == "text" and name not in asked:
            return slot.model_copy(update={"type": "any"})
        if slot.type == "list" and name not in asked and not slot.items:
            return slot.model_copy(update={"items": Slot(type="any")})
        return slot

    return definition.changed(
        flows=definition.flows | {name: flow for name, flow in flows.items() if name not in definition.flows},
        slots=defaults.slots | {name: loose(name, slot) for name, slot in definition.slots.items()},
        responses=defaults.responses | definition.responses,
    )


@cache
def _defaults(language: str) -> Definition:
    words = read_yaml(HERE / f"{language}.yml")[0]
    return Definition.model_validate(read_yaml(HERE / "defaults.yml")[0] | {"responses": words})


def with_consent(definition: Definition, style: Style) -> tuple[Definition, dict[str, Usage]]:
    """Mark the confirmations, and say how each custom action may be used."""
    actions = custom_actions(definition)
    declared = {n: t.read_only for n, t in definition.tools.items() if "read_only" in t.model_fields_set}
    flows, sites = dict(definition.flows), {name: list[bool]() for name in actions}
    writes = {name for name, read_only in declared.items() if not read_only}
    places: dict[str, list[tuple[_Paths, Node]]] = {name: [] for name in actions}
    asking = [flow for flow in flows if definition.collects(flow)]
    steps = [node.step for flow in asking for _, node in definition.walk(flow)]
    after_question = {step.action for step in steps if isinstance(step, Action)}
    for program in definition.programs.values():
        paths = _Paths(definition, program, style)
        questions = [node for node in program.listed if paths.is_yes_or_no(node)]
        for node in program.listed:
            if not (isinstance(node.step, Action) and (name := node.step.action) in sites):
                continue
            # Only for an action that is known to write is a question taken as consent across a few words.
            passes = paths.is_inert if name in writes else lambda step: isinstance(step, Noop)
            leading = [q for q in questions if not declared.get(name) and paths.leads(q, node, passes)]
            for question in leading:
                flows[program.name] = _confirming(flows[program.name], question)
            sites[name] += [bool(leading) and paths.guarded(node, leading)]
            places[name].append((paths, node))
            writes |= {name} if leading else set()
    definition = definition.changed(flows=flows)
    usages = {}
    for name in actions:
        settings = {"read_only": name not in writes, "expires": name in declared, "timeout": SECONDS}
        # Where the author lets a no reach the action, or asks nothing, it still runs at most once.
        settings["confirm"] = name in declared or all(sites[name])
        before = (slot for paths, node in places[name] for slot in paths.collected_before(node))
        given = list(dict.fromkeys(before)) if name in writes else []
        usages[name] = Usage(settings, given, name in after_question and name not in {*writes, *declared})
    return definition, usages


@dataclass
class _Paths:
    definition: Definition
    program: Program
    style: Style

    def is_yes_or_no(self, node: Node) -> bool:
        step = node.step
        slot = self.definition.slots.get(step.collect) if isinstance(step, Collect) else None
        return bool(slot and slot.type == "bool" and isinstance(step, Collect) and step.always_asks)

    def is_inert(self, step: Step) -> bool:
        said = isinstance(step, Action) and step.action in self.definition.responses
        return said or isinstance(step, Noop | SetSlots)

    def collected_before(self, action: Node) -> Iterator[str]:
        """The answers that may lead up to the action, a yes or no that is always asked for aside."""
        earlier, waiting = set[str](), [action.id]
        for step in waiting:
            waiting += self._sources.get(step, set()) - earlier
            earlier |= self._sources.get(step, set())
        for node in self.program.listed:
            if isinstance(node.step, Collect | CallFlow) and node.id in earlier:
                inside = self.definition.walk(node.step.call) if isinstance(node.step, CallFlow) else ()
                for other in (node, *(other for _, other in inside)):
                    if isinstance(other.step, Collect) and not self.is_yes_or_no(other):
                        yield other.step.collect

    @cached_property
    def _sources(self) -> dict[str, set[str]]:
        """The steps that lead directly to each."""
        sources: dict[str, set[str]] = {}
        for node in self.program.listed:
            for edge in node.edges:
                sources.setdefault(edge.target, set()).add(node.id)
        return sources

    def leads(self, question: Node, action: Node, passes: Callable[[Step], bool]) -> bool:
        """Whether a yes goes to the action with only steps that it `passes` in between."""
        return action.id in self._reach(question, True, lambda node: passes(node.step))

    def guarded(self, action: Node, questions: list[Node]) -> bool:
        """Whether the only way to the action, and back to it, is a yes to one of the questions."""
        ids = {question.id for question in questions}

        def goes_on(node: Node) -> bool:
            return node.id not in ids

        start = self.program.nodes[self.program.start]
        others = [self._reach(question, False, goes_on) for question in questions]
        others += [self._reach(node, None, goes_on) for node in (start, action) if goes_on(node)]
        return action is not start and not any(action.id in reached for reached in others)

    def _reach(self, origin: Node, answer: bool | None, goes_on: Callable[[Node], bool]) -> set[str]:
        slot = origin.step.collect if isinstance(origin.step, Collect) and answer is not None else None
        waiting, seen = [origin], set()
        for node in waiting:
            for target in self._targets(node, slot, answer):
                if target not in seen and (following := self.program.nodes.get(target)):
                    seen.add(target)
                    waiting += [following] if goes_on(following) else []
        return seen

    def _targets(self, node: Node, slot: str | None, answer: bool | None) -> Iterator[str]:
        """Where a step may lead, when nothing is known but that `slot` holds `answer`."""
        for edge in node.edges:
            test = predicate(True if edge.condition is None else edge.condition)
            known = set(test.paths) <= {("slots", slot)} and "{{" not in str(edge.condition)
            if not known or test.holds({"slots": {slot: answer}}, self.style):
                yield edge.target
                if known:
                    return


def _confirming(flow: Flow, question: Node) -> Flow:
    data = step = flow.model_dump(by_alias=True, exclude_unset=True)
    for key in question.path[2:]:
        step = step[key]  # type: ignore[index]
    step["confirms"] = True
    return Flow.model_validate(data)
