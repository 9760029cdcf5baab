"""A no that finds fault with a confirmation: the customer wants it changed, not dropped."""

from cuecard.core.session import Frame
from cuecard.definition.flows import Collect, Link, is_pattern
from cuecard.dialogue.dialogue import CARD, Dialogue
from cuecard.dialogue.flows.ahead import holds_now, steps_from
from cuecard.dialogue.situation import settable


def asks_what_to_change(dialogue: Dialogue) -> bool:
    """Whether the waiting question stays open for such a no. Otherwise its own branch for a no runs."""
    frame, step = dialogue.top, dialogue.waiting
    if (
        frame is None
        or step is None
        or step is CARD
        or dialogue.definition.slots[step.collect].type != "bool"
    ):
        return False
    if is_pattern(frame.flow):
        return frame.flow == "pattern_tool_call" and bool(frame.context.get("args"))
    if not isinstance(step.next, list | tuple):
        return step.confirms
    given = [slot for slot in settable(dialogue, frame) if dialogue.slot(slot) is not None]
    return any(slot not in frame.frozen for slot in given) and not _no_leads_to_change(dialogue, frame, step)


def _no_leads_to_change(dialogue: Dialogue, frame: Frame, step: Collect) -> bool:
    """Whether the author's branch for a no asks for a value, comes back here or starts the flow again."""
    node, slots = dialogue.node(frame), dialogue.definition.slots
    assert node
    scope = dialogue.scope(frame, slots={step.collect: slots[step.collect].stored(False)}, stale=True)
    taken = (
        edge for edge in node.edges if edge.condition is None or holds_now(dialogue, edge.condition, scope)
    )
    if (edge := next(taken, None)) is None:
        return False
    return any(
        (isinstance(later, Collect) and (later is step or slots[later.collect].type != "bool"))
        or (isinstance(later, Link) and later.link in (frame.flow, *frame.context.get("linked_from", ())))
        for later in steps_from(dialogue, ((frame.place[-1][0], edge.target),))
    )
