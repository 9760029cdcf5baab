"""The step that holds an interview: each turn it replies or ends, never both and never neither."""

from cuecard.core.commands import UpdateField
from cuecard.core.observation import MASK
from cuecard.core.record import Reply
from cuecard.core.session import Fetched, Frame, Interviewing
from cuecard.definition.flows import Conduct
from cuecard.dialogue.dialogue import Dialogue, Open, button
from cuecard.dialogue.frames import give_way, step_of
from cuecard.dialogue.interview.coercion import bare
from cuecard.dialogue.interview.sitting import Sitting
from cuecard.language.facts import has_question

MAX_PLANS = 2
"""In one turn: the first, and one more to repair an update."""


def conduct(d: Dialogue, frame: Frame, step: Conduct) -> Open | None:
    if frame.phase == "enter" and step_of(frame) in frame.settled:
        frame.phase = "leave"
        return None
    if frame.interview is None or frame.interview.name != step.interview:
        # What was said before may already answer a field.
        frame.interview = Interviewing(name=step.interview, transcript=list(d.session.history))
    state = frame.interview
    sitting = Sitting.of(d, state)
    if frame.phase == "enter":
        frame.phase = "fill"
    state.ending = state.ending or _ending(d, frame, sitting)
    if state.ending:
        return _close(d, frame, sitting)
    if sitting.spoken_from is None and give_way(d, frame):
        return None
    if d.has_model and _needs_plan(d, frame, sitting):
        return Open("interview plan")
    return _reply(d, frame, sitting)


def _ending(d: Dialogue, frame: Frame, sitting: Sitting) -> str | None:
    """Why code ends the interview now, whatever the model wants."""
    until, artifact = sitting.definition.until, sitting.artifact
    if until and d.holds(until, d.scope(frame, {sitting.state.name: sitting.data()})):
        return "rule"
    if not d.has_model:
        for path in sitting.askable:
            if artifact.fields[path].item_kind == "record":
                artifact.give_up(path, "It takes a chat model to read this field.")
        if not sitting.askable:
            return "done"
    return "budget" if sitting.out_of_budget else None


def _needs_plan(d: Dialogue, frame: Frame, sitting: Sitting) -> bool:
    if d.turn.errors or sitting.spoken_from is not None:
        return False
    if sitting.plans:
        return bool(sitting.complaints) and sitting.plans < MAX_PLANS
    # After a button, or an answer given on the way into a digression, the model has yet to say what is next.
    return not sitting.state.question or (frame.phase == "fill" and d.turn.reader != "given")


def _compose(d: Dialogue, sitting: Sitting) -> Open | None:
    """The model's own words go through the composition modes, once."""
    if sitting.spoken_from is not None:
        return None
    sitting.spoken_from = len(d.turn.replies)
    return Open("interview") if sitting.plans and sitting.draft and d.mode != "strict" else None


def _reply(d: Dialogue, frame: Frame, sitting: Sitting) -> Open | None:
    state = sitting.state
    if need := _compose(d, sitting):
        return need
    start = sitting.spoken_from or 0
    unmoved = frame.phase == "asked" or (sitting.aside and len(d.turn.replies) > 0)
    if len(d.turn.replies) > start:
        # Whatever answers a sensitive question is masked, so it matters that one was put.
        state.asked = sitting.next_field if sitting.sensitive(sitting.next_field or "") else None
    elif unmoved and state.question:
        # Back from a digression, with no need for a model to say the same again.
        for reply in state.question:
            d.say(reply.model_copy(deep=True))
    else:
        _ask(d, frame, sitting)
        start = len(d.turn.replies) - 1
    state.question = d.turn.replies[start:]
    d.wait(frame)
    return None


def _ask(d: Dialogue, frame: Frame, sitting: Sitting) -> None:
    """Put a field's approved question: the one that the model named, or else the first that is open."""
    state = sitting.state
    if not state.question and len(frame.place) == 1:
        d.say(d.render("utter_interview_opening", frame))
    _acknowledge(d, frame, sitting)
    state.asked = sitting.next_field or next(iter(sitting.askable), None)
    d.say(_question(d, frame, sitting) if state.asked else d.render("utter_interview_more", frame))


def _acknowledge(d: Dialogue, frame: Frame, sitting: Sitting) -> None:
    """Say what became of the last answer, if it was not simply taken."""
    artifact = sitting.artifact
    changes = [
        {"label": view.label, "value": MASK if view.sensitive else d.show(bare(artifact.get(path)))}
        for path, view in artifact.fields.items()
        if path in sitting.corrected and not (view.composed or view.kind in ("list", "any"))
    ]
    if changes:
        d.say(d.render("utter_corrected_previous_input", None, context={"changes": changes}))
    last = artifact.fields.get(sitting.state.asked or "")
    if last and last.path in artifact.set_aside and sitting.next_field != last.path:
        d.say(d.render("utter_question_skipped", frame))
    elif last and sitting.readings:
        d.say(d.render("utter_ambiguous_slot_rejection", frame, readings=sitting.readings))
    elif last and last.path in artifact.open and sitting.complaints:
        name = "utter_boolean_slot_rejection" if last.kind == "bool" else "utter_slot_rejection"
        d.say(d.render(name, frame, label=last.label, value=""))


def _question(d: Dialogue, frame: Frame, sitting: Sitting) -> Reply:
    path = sitting.state.asked or ""
    view, key = sitting.artifact.fields[path], path.replace(".", "_")
    names = (f"utter_ask_{sitting.state.name}_{key}", f"utter_ask_{key}")
    own = next((name for name in names if name in d.definition.responses), "utter_need_field")
    about = view.description or view.label
    asks = has_question(about)
    # A template is approved text, so what the model composed stays out of it.
    values = {
        sitting.state.name: sitting.data(composed=False),
        "field": about if asks else about.rstrip(".。"),
    }
    question = d.render(own, frame, **values, is_question=asks)
    choices: dict[str, object] = {choice: choice for choice in view.choices if view.kind == "categorical"}
    if view.kind == "bool":
        choices = {d.show(value).capitalize(): value for value in (True, False)}
    question.buttons = question.buttons or [
        button(title, UpdateField(path, v)) for title, v in choices.items()
    ]
    return question


def _close(d: Dialogue, frame: Frame, sitting: Sitting) -> Open | None:
    state, artifact = sitting.state, sitting.artifact
    if d.has_model and not state.reread:
        state.reread = True
        return Open("final update")
    # When code cuts the model short, its draft may be one more question, which must not be put.
    if sitting.draft != "asks" and (need := _compose(d, sitting)):
        return need
    spoke = sitting.spoken_from is not None and len(d.turn.replies) > sitting.spoken_from
    if not (spoke and sitting.draft == "closes") and len(frame.place) == 1:
        d.say(d.render("utter_interview_closing", frame))
    d.turn.interview = progress = sitting.progress(state.ending)
    frame.context["interview"] = {
        "complete": progress.result is not None,
        "reason": state.ending,
        "missing": list(artifact.missing),
    }
    d.session.fetched = [
        call for call in d.session.fetched if call.name != state.name or call.run != frame.run
    ]
    d.session.fetched.append(
        Fetched(
            name=state.name,
            tool="",
            run=frame.run,
            args={},
            data=sitting.data(),
            at=d.now,
            lasting=True,
            composed=[path for path, view in artifact.fields.items() if view.composed],
        )
    )
    frame.settled[step_of(frame)], frame.interview, frame.phase = True, None, "leave"
    return None
