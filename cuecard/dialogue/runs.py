"""Telling apart the open runs of one flow, for the model and for the customer."""

from cuecard.core.session import Frame
from cuecard.dialogue.dialogue import Dialogue

KNOWN_BY = "known_by"
"""In the context of a run that has had a twin: the slot that sets it apart, or else its number."""
LONGEST_NAME = 40


def twins(dialogue: Dialogue, frame: Frame) -> list[Frame]:
    """The other open runs of the same flow."""
    return [other for other in dialogue.flows if other.flow == frame.flow and other is not frame]


def run_id(dialogue: Dialogue, frame: Frame) -> str:
    """What a model calls a run: `book#2` is the second of the open runs of `book` to have been asked for."""
    return f"{frame.flow}#{_number(dialogue, frame)}"


def singles_out_run(dialogue: Dialogue, name: str) -> bool:
    """Whether a model's `flow` says whose a value is. The active flow's bare name says nothing."""
    runs = dialogue.flows
    is_run = any(twins(dialogue, frame) and run_id(dialogue, frame) == name for frame in runs)
    return is_run or any(frame.flow == name != runs[0].flow for frame in runs)


def tell_runs_apart(dialogue: Dialogue) -> None:
    """Note what sets each run apart from its twins, so that it keeps its name when they have ended."""
    for frame in dialogue.flows:
        if others := twins(dialogue, frame):
            own = (
                slot
                for slot in dialogue.definition.collects(frame.flow)
                if _as_name(dialogue, frame, slot)
                and all(dialogue.slot(slot, other) != dialogue.slot(slot, frame) for other in others)
            )
            frame.context[KNOWN_BY] = next(own, None) or _number(dialogue, frame)


def run_title(dialogue: Dialogue, frame: Frame) -> str:
    """What the customer hears a run called: "book a visit (Mia)", if it has had a twin."""
    title, known_by = dialogue.title(frame.flow), frame.context.get(KNOWN_BY)
    name = _as_name(dialogue, frame, known_by) if isinstance(known_by, str) else known_by
    return str(dialogue.words("proposals")["about"].format(title, name)) if name else title


def _number(dialogue: Dialogue, frame: Frame) -> int:
    return 1 + sum(other.run < frame.run for other in twins(dialogue, frame))


def _as_name(dialogue: Dialogue, frame: Frame, slot: str) -> str:
    """A run's value, if it is short, no secret, and the customer's own."""
    step, value = dialogue.definition.collects(frame.flow).get(slot), dialogue.slot(slot, frame)
    if step is None or value is None or isinstance(value, bool) or slot in frame.unseen:
        return ""
    if slot in dialogue.resources.sensitive or dialogue.definition.slots[slot].record:
        return ""
    shown = dialogue.shown(slot, value, frame)
    return shown if len(shown) <= LONGEST_NAME else ""
