"""A flow's titled steps, as to do, doing and done."""

from contextlib import suppress
from typing import Literal

from cuecard.core.masking import mask
from cuecard.core.observation import MASK
from cuecard.core.record import Task
from cuecard.core.session import Frame
from cuecard.core.templates import RenderError, template
from cuecard.definition.flows import BaseStep, Call, Collect, Review
from cuecard.definition.program import Node
from cuecard.dialogue.dialogue import Dialogue


def title(d: Dialogue, frame: Frame, step: BaseStep) -> str:
    """What the checklist, and a card, call a step. A template that cannot be filled yet gives way."""
    written = step.title and (_filled(d, frame, step.title) if "{{" in step.title else step.title)
    if written or step.title or not isinstance(step, Review):
        return written or step.description
    return d.definition.label(step.into or step.review)


def note(d: Dialogue, frame: Frame, node: Node) -> None:
    """Write the note of a step that is done: the author's, or else the value that it collected."""
    step = node.step
    if isinstance(step, Review) or not step.title:
        return
    text = _filled(d, frame, step.note)
    if not text and isinstance(step, Collect):
        if (value := d.slot(step.collect)) is None:
            text = d.render("utter_note_skipped").text
        else:
            text = MASK if step.collect in d.playbook.sensitive else d.shown(step.collect, value, frame)
    _write(d, frame, text)


def note_card(d: Dialogue, frame: Frame, step: Review, status: Literal["accepted", "skipped"]) -> None:
    own = _filled(d, frame, step.note) if status == "accepted" else ""
    _write(d, frame, own or d.render(f"utter_note_{status}").text)


def update(d: Dialogue, frame: Frame, *, finished: bool = False) -> None:
    """Put the frame's checklist in the record, and stream it if it has changed."""
    steps = d.definition.tasks(frame.flow)
    if not steps:
        return
    passed = {step for place, _ in frame.trail for step in place}
    ahead = set() if finished else _ahead(d, frame)
    tasks = []
    for flow, node in steps:
        here, name, about = (flow, node.id), title(d, frame, node.step), node.step.description
        if here in frame.place:
            tasks.append(Task(title=name, status="doing", note=about))
        elif here in passed:
            tasks.append(Task(title=name, status="done", note=frame.notes.get("/".join(here)) or about))
        elif here in ahead and name:
            tasks.append(Task(title=name, status="todo", note=about))
    if tasks != d.turn.checklist:
        _publish(d, frame, tasks)


def clear(d: Dialogue, frame: Frame) -> None:
    """The flow has stopped short, so a client takes its checklist down."""
    if d.definition.tasks(frame.flow):
        _publish(d, frame, [])


def _publish(d: Dialogue, frame: Frame, tasks: list[Task]) -> None:
    d.turn.checklist = tasks
    d.emit({"type": "checklist", "flow": frame.flow, "tasks": [task.model_dump() for task in tasks]})


def _ahead(d: Dialogue, frame: Frame) -> set[tuple[str, str]]:
    """The steps that the run can still reach, so that a branch not taken drops off the list."""
    programs = d.definition.programs
    waiting = list(frame.place or [(frame.flow, programs[frame.flow].start)])
    reached = set(waiting)
    for flow, name in waiting:
        node = programs[flow].nodes.get(name) if flow in programs else None
        onward = {(flow, edge.target) for edge in node.edges} if node else set()
        entered = (flow, name) in frame.place[:-1]
        if node and isinstance(node.step, Call) and node.step.call in programs and not entered:
            onward.add((node.step.call, programs[node.step.call].start))
        waiting += onward - reached
        reached |= onward
    return reached


def _filled(d: Dialogue, frame: Frame, text: str | None) -> str:
    with suppress(RenderError):
        if text:
            written = template(text).render(d.scope(frame, stale=True), d.voice.style)
            return str(mask(written, d.turn.secrets))
    return ""


def _write(d: Dialogue, frame: Frame, text: str) -> None:
    frame.notes["/".join(frame.place[-1])] = mask(text, d.turn.secrets)
