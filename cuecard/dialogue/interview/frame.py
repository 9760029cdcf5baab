"""The step that holds an interview: each turn it replies or ends, never both and never neither."""

from cuecard.core.commands import UpdateField
from cuecard.core.observation import MASK
from cuecard.core.record import Reply
from cuecard.core.session import Fetched, Frame, Interviewing
from cuecard.definition.flows import Conduct
from cuecard.dialogue.dialogue import Dialogue, Open, button
from cuecard.dialogue.flows.frames import give_way, step_of
from cuecard.dialogue.interview.coercion import bare
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.language.facts import has_question

MAX_PLANS = 2
"""In one turn: the first, and one more to repair an update."""


def conduct(dialogue: Dialogue, frame: Frame, step: Conduct) -> Open | None:
    if frame.phase == "enter" and step_of(frame) in frame.settled:
        frame.phase = "leave"
        return None
    if frame.interview is None or frame.interview.name != step.interview:
        # What was said before may already answer a field.
        frame.interview = Interviewing(
            name=step.interview, run=frame.run, transcript=list(dialogue.session.history)
        )
    state = frame.interview
    run = InterviewRun.of(dialogue, state)
    if frame.phase == "enter":
        frame.phase = "fill"
    state.ending = state.ending or _ending(dialogue, frame, run)
    if state.ending:
        return _close(dialogue, frame, run)
    if run.spoken_from is None and give_way(dialogue, frame):
        return None
    if dialogue.has_model and _needs_plan(dialogue, frame, run):
        return Open("interview plan")
    return _reply(dialogue, frame, run)


def _ending(dialogue: Dialogue, frame: Frame, run: InterviewRun) -> str | None:
    """Why code ends the interview now, whatever the model wants."""
    until, artifact = run.definition.until, run.artifact
    if until and dialogue.holds(until, dialogue.scope(frame, {run.state.name: run.data()})):
        return "rule"
    if not dialogue.has_model:
        for path in run.askable:
            if artifact.fields[path].item_kind == "record":
                artifact.give_up(path, "It takes a chat model to read this field.")
        if not run.askable:
            return "done"
    return "budget" if run.out_of_budget else None


def _needs_plan(dialogue: Dialogue, frame: Frame, run: InterviewRun) -> bool:
    if dialogue.turn.errors or run.spoken_from is not None:
        return False
    if run.plans:
        return bool(run.complaints) and run.plans < MAX_PLANS
    # After a button, or an answer given on the way into a digression, the model has yet to say what is next.
    return not run.state.question or (frame.phase == "fill" and dialogue.turn.reader != "given")


def _compose(dialogue: Dialogue, run: InterviewRun) -> Open | None:
    """The model's own words go through the composition modes, once."""
    if run.spoken_from is not None:
        return None
    run.spoken_from = len(dialogue.turn.replies)
    return Open("interview") if run.plans and run.draft and dialogue.mode != "strict" else None


def _reply(dialogue: Dialogue, frame: Frame, run: InterviewRun) -> Open | None:
    state = run.state
    if need := _compose(dialogue, run):
        return need
    start = run.spoken_from or 0
    unmoved = frame.phase == "asked" or (run.aside and len(dialogue.turn.replies) > 0)
    if len(dialogue.turn.replies) > start:
        # Whatever answers a sensitive question is masked, so it matters that one was put.
        state.asked = run.next_field if run.sensitive(run.next_field or "") else None
    elif unmoved and state.question:
        # Back from a digression, with no need for a model to say the same again.
        for reply in state.question:
            dialogue.say(reply.model_copy(deep=True))
    else:
        _ask(dialogue, frame, run)
        start = len(dialogue.turn.replies) - 1
    state.question = dialogue.turn.replies[start:]
    dialogue.wait(frame)
    return None


def _ask(dialogue: Dialogue, frame: Frame, run: InterviewRun) -> None:
    """Put a field's approved question: the one that the model named, or else the first that is open."""
    state = run.state
    if not state.question and len(frame.place) == 1:
        dialogue.say(dialogue.render("utter_interview_opening", frame))
    _acknowledge(dialogue, frame, run)
    state.asked = run.next_field or next(iter(run.askable), None)
    dialogue.say(
        _question(dialogue, frame, run) if state.asked else dialogue.render("utter_interview_more", frame)
    )


def _acknowledge(dialogue: Dialogue, frame: Frame, run: InterviewRun) -> None:
    """Say what became of the last answer, if it was not simply taken."""
    artifact = run.artifact
    changes = [
        {"label": view.label, "value": MASK if view.sensitive else dialogue.show(bare(artifact.get(path)))}
        for path, view in artifact.fields.items()
        if path in run.corrected and not (view.composed or view.kind in ("list", "any"))
    ]
    if changes:
        dialogue.say(dialogue.render("utter_corrected_previous_input", None, context={"changes": changes}))
    last = artifact.fields.get(run.state.asked or "")
    if last and last.path in artifact.set_aside and run.next_field != last.path:
        dialogue.say(dialogue.render("utter_question_skipped", frame))
    elif last and run.readings:
        dialogue.say(dialogue.render("utter_ambiguous_slot_rejection", frame, readings=run.readings))
    elif last and last.path in artifact.open and run.complaints:
        name = "utter_boolean_slot_rejection" if last.kind == "bool" else "utter_slot_rejection"
        dialogue.say(dialogue.render(name, frame, label=last.label, value=""))


def _question(dialogue: Dialogue, frame: Frame, run: InterviewRun) -> Reply:
    path = run.state.asked or ""
    view, key = run.artifact.fields[path], path.replace(".", "_")
    names = (f"utter_ask_{run.state.name}_{key}", f"utter_ask_{key}")
    own = next((name for name in names if name in dialogue.definition.responses), "utter_need_field")
    about = view.description or view.label
    asks = has_question(about)
    # A template is approved text, so what the model composed stays out of it.
    values = {
        run.state.name: run.data(composed=False),
        "field": about if asks else about.rstrip(".。"),
    }
    question = dialogue.render(own, frame, **values, is_question=asks)
    choices: dict[str, object] = {choice: choice for choice in view.choices if view.kind == "categorical"}
    if view.kind == "bool":
        choices = {dialogue.show(value).capitalize(): value for value in (True, False)}
    question.buttons = question.buttons or [
        button(title, UpdateField(path, v)) for title, v in choices.items()
    ]
    return question


def _close(dialogue: Dialogue, frame: Frame, run: InterviewRun) -> Open | None:
    state, artifact = run.state, run.artifact
    if dialogue.has_model and not state.reread:
        state.reread = True
        return Open("final update")
    # When code cuts the model short, its draft may be one more question, which must not be put.
    if run.draft != "asks" and (need := _compose(dialogue, run)):
        return need
    spoke = run.spoken_from is not None and len(dialogue.turn.replies) > run.spoken_from
    if not (spoke and run.draft == "closes") and len(frame.place) == 1:
        dialogue.say(dialogue.render("utter_interview_closing", frame))
    dialogue.turn.interview = progress = run.progress(state.ending)
    frame.context["interview"] = {
        "complete": progress.result is not None,
        "reason": state.ending,
        "missing": list(artifact.missing),
    }
    dialogue.session.fetched = [
        call for call in dialogue.session.fetched if call.name != state.name or call.run != frame.run
    ]
    dialogue.session.fetched.append(
        Fetched(
            name=state.name,
            tool="",
            run=frame.run,
            args={},
            data=run.data(),
            at=dialogue.now,
            lasting=True,
            composed=[path for path, view in artifact.fields.items() if view.composed],
        )
    )
    frame.settled[step_of(frame)], frame.interview, frame.phase = True, None, "leave"
    run.close()
    return None
