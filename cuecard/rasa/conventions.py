"""What a Rasa project leaves unsaid: which actions write, which questions are consent, and its defaults."""

from collections.abc import Callable, Collection, Iterator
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
    """Add Rasa's built-in flows, slots and responses, where ours are missing or differ."""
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
    declared = {n: t.read_only for n, t in definition.tools.items() if "read_only" in t.model_fields_set}
    writes = {name for name, read_only in declared.items() if not read_only}
    flows = dict(definition.flows)
    sites: dict[str, list[_CallSite]] = {name: [] for name in custom_actions(definition)}
    for paths, node, name in _action_steps(definition, style, sites):
        questions = [] if declared.get(name) else paths.confirmations(node, known_write=name in writes)
        for question in questions:
            flows[paths.program.name] = _confirming(flows[paths.program.name], question)
            writes.add(name)
        sites[name].append(_CallSite(paths, node, bool(questions) and paths.guarded(node, questions)))
    asking = _actions_of_asking_flows(definition)
    usages = {
        name: _usage(
            sites[name], writes=name in writes, declared=name in declared, in_asking_flow=name in asking
        )
        for name in sites
    }
    return definition.changed(flows=flows), usages


@dataclass
class _CallSite:
    """A step that runs a custom action."""

    paths: "_Paths"
    node: Node
    guarded: bool
    """Only a yes to a confirmation leads here."""


def _action_steps(
    definition: Definition, style: Style, actions: Collection[str]
) -> Iterator[tuple["_Paths", Node, str]]:
    """Each step that runs one of `actions`, with its flow's paths and the action's name."""
    for program in definition.programs.values():
        paths = _Paths(definition, program, style)
        for node in program.listed:
            if isinstance(node.step, Action) and node.step.action in actions:
                yield paths, node, node.step.action


def _actions_of_asking_flows(definition: Definition) -> set[str]:
    """The actions in flows that collect a slot. A correction may run these again."""
    asking = [flow for flow in definition.flows if definition.collects(flow)]
    steps = [node.step for flow in asking for _, node in definition.walk(flow)]
    return {step.action for step in steps if isinstance(step, Action)}


def _usage(sites: list[_CallSite], *, writes: bool, declared: bool, in_asking_flow: bool) -> Usage:
    # Where the author lets a no reach the action, or asks nothing, it still runs at most once.
    confirm = declared or all(site.guarded for site in sites)
    settings = {"read_only": not writes, "expires": declared, "timeout": SECONDS, "confirm": confirm}
    if not writes:
        return Usage(settings, assumed=in_asking_flow and not declared)
    answers = (slot for site in sites for slot in site.paths.collected_before(site.node))
    return Usage(settings, list(dict.fromkeys(answers)))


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

    def confirmations(self, action: Node, *, known_write: bool) -> list[Node]:
        """The yes-or-no questions whose yes leads straight to the action."""
        # Only for a known write may responses and `set_slots` stand between the question and the action.
        passes = self.is_inert if known_write else lambda step: isinstance(step, Noop)
        return [question for question in self._questions if self.leads(question, action, passes)]

    @cached_property
    def _questions(self) -> list[Node]:
        return [node for node in self.program.listed if self.is_yes_or_no(node)]

    def collected_before(self, action: Node) -> Iterator[str]:
        """The slots that may be collected before the action, except yes-or-no ones that are always asked."""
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
