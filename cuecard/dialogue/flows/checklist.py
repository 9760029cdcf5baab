"""A flow's titled steps, as to do, doing and done."""

from contextlib import suppress
from typing import Literal

from cuecard.core.masking import mask
from cuecard.core.observation import MASK
from cuecard.core.record import Task
from cuecard.core.session import Frame
from cuecard.core.templates import RenderError, template
from cuecard.definition.flows import BaseStep, CallFlow, Collect, Review
from cuecard.definition.program import Node
from cuecard.dialogue.dialogue import Dialogue


def title(dialogue: Dialogue, frame: Frame, step: BaseStep) -> str:
    """A step's title on the checklist or a card, or a default if its template cannot be filled yet."""
    written = step.title and (_filled(dialogue, frame, step.title) if "{{" in step.title else step.title)
    if written or step.title or not isinstance(step, Review):
        return written or step.description
    return dialogue.label(step.into or step.review)


def note(dialogue: Dialogue, frame: Frame, node: Node) -> None:
    """Write the note of a step that is done: the author's, or else the value that it collected."""
    step = node.step
    if isinstance(step, Review) or not step.title:
        return
    text = _filled(dialogue, frame, step.note)
    if not text and isinstance(step, Collect):
        if (value := dialogue.slot(step.collect)) is None:
            text = dialogue.render("utter_note_skipped").text
        elif step.collect in dialogue.resources.sensitive:
            text = MASK
        else:
            text = dialogue.shown(step.collect, value, frame)
    _write(dialogue, frame, text)


def note_card(dialogue: Dialogue, frame: Frame, step: Review, status: Literal["accepted", "skipped"]) -> None:
    own = _filled(dialogue, frame, step.note) if status == "accepted" else ""
    _write(dialogue, frame, own or dialogue.render(f"utter_note_{status}").text)


def update(dialogue: Dialogue, frame: Frame, *, finished: bool = False) -> None:
    """Put the frame's checklist in the record, and stream it if it has changed."""
    steps = dialogue.definition.tasks(frame.flow)
    if not steps:
        return
    passed = {step for place, _ in frame.trail for step in place}
    ahead = set() if finished else _ahead(dialogue, frame)
    # A card that waits behind a reopened one is still to do, even if it had been accepted once.
    passed -= {back.place[-1] for back in frame.detours if back.review and not back.review.outcome}
    tasks = []
    for flow, node in steps:
        here, name, about = (flow, node.id), title(dialogue, frame, node.step), node.step.description
        if here in frame.place:
            tasks.append(Task(title=name, status="doing", note=about))
        elif here in passed:
            tasks.append(Task(title=name, status="done", note=frame.notes.get("/".join(here)) or about))
        elif here in ahead and name:
            tasks.append(Task(title=name, status="todo", note=about))
    if tasks != dialogue.turn.checklist:
        _publish(dialogue, frame, tasks)


def clear(dialogue: Dialogue, frame: Frame) -> None:
    """Tell the client to remove the checklist of a flow that ended early."""
    if dialogue.definition.tasks(frame.flow):
        _publish(dialogue, frame, [])


def _publish(dialogue: Dialogue, frame: Frame, tasks: list[Task]) -> None:
    dialogue.turn.checklist = tasks
    dialogue.emit({"type": "checklist", "flow": frame.flow, "tasks": [task.model_dump() for task in tasks]})


def _ahead(dialogue: Dialogue, frame: Frame) -> set[tuple[str, str]]:
    """The steps that the run can still reach, so that a branch not taken drops off the list."""
    programs = dialogue.definition.programs
    waiting = list(frame.place or [(frame.flow, programs[frame.flow].start)])
    reached = set(waiting)
    for flow, name in waiting:
        node = programs[flow].nodes.get(name) if flow in programs else None
        onward = {(flow, edge.target) for edge in node.edges} if node else set()
        entered = (flow, name) in frame.place[:-1]
        if node and isinstance(node.step, CallFlow) and node.step.call in programs and not entered:
            onward.add((node.step.call, programs[node.step.call].start))
        waiting += onward - reached
        reached |= onward
    return reached


def _filled(dialogue: Dialogue, frame: Frame, text: str | None) -> str:
    with suppress(RenderError):
        if text:
            written = template(text).render(dialogue.scope(frame, stale=True), dialogue.voice.style)
            return str(mask(written, dialogue.turn.secrets))
    return ""


def _write(dialogue: Dialogue, frame: Frame, text: str) -> None:
    frame.notes["/".join(frame.place[-1])] = mask(text, dialogue.turn.secrets)
