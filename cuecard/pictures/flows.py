"""A flow, step by step."""

from collections import Counter
from collections.abc import Mapping

from cuecard.core.errors import CuecardError, suggest
from cuecard.definition.flows import STEP_KEYS, Action, CallFlow, Collect, Link, Noop, Review, SetSlots, Step
from cuecard.definition.model import Definition
from cuecard.definition.tools import ToolSettings
from cuecard.pictures.diagram import Arrow, Box, Diagram, Kind
from cuecard.pictures.outline import outline
from cuecard.pictures.picture import Picture

FAR = 40
"""Steps. A longer jump is named instead of drawn, as nobody could follow its arrow."""


def flow_picture(
    definition: Definition, flow: str, tools: Mapping[str, ToolSettings] | None = None
) -> Picture:
    """Draw a flow's steps and branches.

    Args:
        definition: The definition that holds the flow, such as `assistant.definition`.
        flow: The flow's key.
        tools: Each tool's settings, by name. With them, tools are marked as reads or writes.
    """
    if flow not in definition.flows:
        fix = suggest(flow, definition.flows, f"The flows are {', '.join(definition.user_flows)}.")
        raise CuecardError(f"There is no flow '{flow}'. {fix}")
    program, guard = definition.programs[flow], definition.flows[flow].guard
    diagram = Diagram(f"the flow {flow}")
    start = diagram.add(Box(definition.title(flow), "end"))
    boxes = {node.id: diagram.add(_box(node.step, definition, tools or {})) for node in program.listed}
    diagram.arrows.append(Arrow(start, boxes[program.start], f"if {guard}" if isinstance(guard, str) else ""))
    entries = Counter(edge.target for node in program.listed for edge in node.edges)
    for node in program.listed:
        exits: dict[str, list[str]] = {}
        for edge in node.edges:
            otherwise = "else" if len(node.edges) > 1 else ""
            exits.setdefault(edge.target, []).append(
                otherwise if edge.condition is None else str(edge.condition)
            )
        for target, labels in exits.items():
            # Each way out has its own end, which spares long arrows across the picture.
            box = boxes[target] if target in boxes else diagram.add(Box("end", "end"))
            if target in boxes and entries[target] > 1 and abs(box - boxes[node.id]) > FAR:
                entries[target] -= 1
                box = diagram.add(Box(f"go to {target}", "branch", diagram.boxes[box].label))
            diagram.arrows.append(Arrow(boxes[node.id], box, "; ".join(labels)))
    return Picture(diagram)


def _box(step: Step, definition: Definition, tools: Mapping[str, ToolSettings]) -> Box:
    def words(response: str) -> str:
        if not (found := definition.responses.get(response)):
            return ""
        first = found.variations[0]
        is_jinja = first.template is not None or first.metadata.get("template") == "jinja"
        return outline(first.source) if is_jinja else first.source

    if isinstance(step, Collect):
        if step.confirms:
            return Box("confirm", "confirmation", words(step.question))
        return Box(f"ask {step.collect}" + " (optional)" * step.optional, "question", words(step.question))
    if isinstance(step, Action):
        if step.action in definition.responses and step.action not in tools:
            return Box(f"say {step.action}", "response", words(step.action))
        if step.action not in tools:
            return Box(outline(step.action), "tool")
        return Box(step.action, "tool", "tool: reads" if tools[step.action].read_only else "tool: writes")
    if isinstance(step, Review):
        return Box(f"review {step.review}", "confirmation", f"then {step.apply}" if step.apply else "")
    if isinstance(step, SetSlots):
        return Box("set", "branch", ", ".join(f"{slot} = {value}" for slot, value in step.values.items()))
    if isinstance(step, Noop):
        return Box(step.id or "branch", "branch")
    key = next(key for key, kind in STEP_KEYS.items() if isinstance(step, kind))
    value = getattr(step, key)
    kind: Kind = "flow" if isinstance(step, CallFlow | Link) else "stage"
    return Box(f"{key} {value}" if isinstance(value, str) else key, kind)
