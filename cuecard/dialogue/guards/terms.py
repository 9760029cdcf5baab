"""What a confirmation or a card agrees to, as the definition has it. A redeploy may change that."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from cuecard.definition.checks import Signature
from cuecard.definition.flows import Action, CallFlow, Collect, Link, Review
from cuecard.definition.model import Definition
from cuecard.definition.program import Node

_ONLY_FOR_READING = {"description", "label", "synonyms", "examples", "mappings", "remember"}


def nodes_from(definition: Definition, flow: str, step: str | None = None) -> list[Node]:
    """The steps that can follow this one, with those of the flows that they call or link to."""
    nodes: list[Node] = []
    waiting, seen = [(flow, step)], {flow}
    while waiting:
        name, start = waiting.pop()
        for node in definition.programs[name].reachable(start) if name in definition.programs else ():
            nodes.append(node)
            onward = node.step.call if isinstance(node.step, CallFlow) else None
            onward = node.step.link if isinstance(node.step, Link) else onward
            if onward and onward not in seen:
                seen.add(onward)
                waiting.append((onward, None))
    return nodes


def tools_of(nodes: list[Node]) -> list[str]:
    """The names of their actions, of which some are responses."""
    steps = [node.step for node in nodes]
    actions = [step.action for step in steps if isinstance(step, Action)]
    return [*actions, *(step.apply for step in steps if isinstance(step, Review) and step.apply)]


def terms(definition: Definition, tools: Mapping[str, Signature], flow: str, call: str | None) -> str:
    """A digest of the flow's steps, slots, confirmations and tools. `call` is a guideline's tool."""
    nodes = nodes_from(definition, flow)
    collects = [node.step for node in nodes if isinstance(node.step, Collect)]
    questions = [*(step.question for step in collects if step.confirms), f"utter_confirm_{call}"]
    used = {name: tools[name] for name in [*tools_of(nodes), call or ""] if name in tools}
    names = {step.collect for step in collects}.union(*(tool.parameters for tool in used.values()))
    return digest(
        [definition.currency, definition.timezone],
        [[node.id, node.digest] for node in nodes if not _only_speaks(definition, node)],
        {name: _dump(definition.slots[name], _ONLY_FOR_READING) for name in names & definition.slots.keys()},
        {name: _dump(definition.responses[name]) for name in questions if name in definition.responses},
        {name: [tool.parameters, tool.settings.bind, tool.settings.read_only] for name, tool in used.items()},
    )


def digest(*values: Any) -> str:
    """The same in every process, so a class or a function counts by its name."""
    text = json.dumps(values, sort_keys=True, default=lambda value: getattr(value, "__name__", str(value)))
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _only_speaks(definition: Definition, node: Node) -> bool:
    return isinstance(node.step, Action) and node.step.action in definition.responses and len(node.edges) < 2


def _dump(part: Any, exclude: set[str] | None = None) -> Any:
    return part.model_dump(exclude=exclude, exclude_defaults=True)
