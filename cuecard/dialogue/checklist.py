"""A flow's titled steps, as to do, doing and done."""

from contextlib import suppress

from cuecard.core.observation import MASK
from cuecard.core.record import Task
from cuecard.core.session import Frame
from cuecard.core.templates import RenderError, template
from cuecard.definition.flows import Collect, Review
from cuecard.definition.program import Node
from cuecard.dialogue.dialogue import Dialogue


def note(d: Dialogue, frame: Frame, node: Node) -> None:
    """Write the note of a step that is done: the author's, or else the value that it collected."""
    step, key = node.step, "/".join(frame.place[-1])
    if step.note:
        with suppress(RenderError):
            frame.notes[key] = template(step.note).render(d.scope(frame), d.voice.style)
    elif step.title and isinstance(step, Collect) and (value := d.slot(step.collect)) is not None:
        frame.notes[key] = (
            MASK if step.collect in d.playbook.sensitive else d.shown(step.collect, value, frame)
        )


def update(d: Dialogue, frame: Frame, *, finished: bool = False) -> None:
    """Put the frame's checklist in the record, and stream it if it has changed."""
    steps = d.definition.tasks(frame.flow)
    if not steps:
        return
    passed = {step for place, _ in frame.trail for step in place}
    tasks = []
    for flow, node in steps:
        step, here = node.step, (flow, node.id)
        title = step.title or (
            d.definition.label(step.into or step.review) if isinstance(step, Review) else ""
        )
        if here in frame.place:
            tasks.append(Task(title=title, status="doing"))
        elif here in passed:
            tasks.append(Task(title=title, status="done", note=frame.notes.get("/".join(here), "")))
        elif not finished:
            tasks.append(Task(title=title, status="todo"))
    if tasks != d.turn.checklist:
        d.turn.checklist = tasks
        d.emit({"type": "checklist", "flow": frame.flow, "tasks": [task.model_dump() for task in tasks]})
