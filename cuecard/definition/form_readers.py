"""Which fields of a finished interview an assistant may read after the flow that held it."""

import re
from collections.abc import Iterable, Iterator

from cuecard.definition.flows import Action, CallFlow, Collect, Conduct, Link
from cuecard.definition.model import Definition
from cuecard.definition.program import Node, Program
from cuecard.definition.tools import ToolSettings


def fields_read_later(definition: Definition, tools: Iterable[ToolSettings], interview: str) -> set[str]:
    """Dotted paths, each beginning with the interview's name. In doubt, a field counts as read."""
    programs, texts = definition.programs.values(), list[str]()
    apart = [node for program in programs for node in _reached_without(program, interview)]
    for node in apart:
        if not isinstance(node.step, CallFlow | Link):
            texts.append(
                node.step.model_dump_json(exclude={"next", "id", "description"}, exclude_defaults=True)
            )
        texts += [str(edge.condition) for edge in node.edges]
    texts += [str(flow.guard) for flow in definition.flows.values()]
    texts += [str(rule.condition) for settings in tools for rule in settings.requires]
    texts += [
        str(rule.condition) for slot in definition.slots.values() for rule in slot.validation.rejections
    ]
    texts += [str(form.until) for name, form in definition.interviews.items() if name != interview]
    only_after = _responses([node for program in programs for node in program.listed]) - _responses(apart)
    for name, response in definition.responses.items():
        texts += [] if name in only_after else map(".".join, response.paths)
    return set(re.findall(rf"(?<![\w.]){re.escape(interview)}\b(?:\.\w+)*", "\n".join(texts)))


def _reached_without(program: Program, interview: str) -> Iterator[Node]:
    """The steps that a run can come to without holding the interview itself."""
    waiting, seen = [program.start], set[str]()
    while waiting:
        if (node := program.nodes.get(waiting.pop())) is None or node.id in seen:
            continue
        seen.add(node.id)
        match node.step:
            case CallFlow(call=name) | Conduct(interview=name) if name == interview:
                continue
        yield node
        waiting += [edge.target for edge in node.edges]


def _responses(nodes: list[Node]) -> set[str]:
    steps = [node.step for node in nodes]
    return {
        s.action if isinstance(s, Action) else s.question for s in steps if isinstance(s, Action | Collect)
    }
