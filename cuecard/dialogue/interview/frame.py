"""The step that holds an interview: each turn it replies or ends, never both and never neither."""

from cuecard.core.session import Frame, Interviewing
from cuecard.definition.flows import Conduct
from cuecard.dialogue.dialogue import Dialogue, Open
from cuecard.dialogue.flows.frames import give_way, step_of
from cuecard.dialogue.interview.asking import acknowledge, ask
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.dialogue.interview.urgent import raise_alarm, urgent_by_field
from cuecard.dialogue.naming import answer_label
from cuecard.dialogue.unanswered import tell_unanswered

MAX_PLANS = 2
"""In one turn: the first, and one more to repair an update."""
REOPENED = "reopened"
"""In a run's context: the interviews that it holds again, since one of their answers was forgotten."""


def conduct(dialogue: Dialogue, frame: Frame, step: Conduct) -> Open | None:
    if frame.phase == "enter" and step_of(frame) in frame.settled:
        frame.phase = "leave"
        return None
    if frame.interview is None or frame.interview.name != step.interview:
        # What was said before may already answer a field.
        frame.interview = Interviewing(
            name=step.interview, run=frame.run, transcript=list(dialogue.session.history)
        )
        if step.interview in frame.context.get(REOPENED, ()):
            frame.context[REOPENED].remove(step.interview)
            InterviewRun.of(dialogue, frame.interview).take_published(frame)
    state = frame.interview
    run = InterviewRun.of(dialogue, state)
    state.doubts = {path: values for path, values in state.doubts.items() if path in run.artifact.fields}
    if frame.phase == "enter":
        frame.phase = "fill"
    if name := urgent_by_field(run):
        raise_alarm(dialogue, state.name, name)
        return None
    state.ending = state.ending or _ending(dialogue, frame, run)
    if state.ending == "done" and state.doubts and not run.out_of_budget:
        state.ending = None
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
        for path, view in artifact.fields.items():
            if not (view.composed or run.is_asked(view)):
                artifact.give_up(path, "It takes a chat model to read this field.")
        if not run.askable:
            return "done"
    return "budget" if run.out_of_budget else None


def _needs_plan(dialogue: Dialogue, frame: Frame, run: InterviewRun) -> bool:
    if dialogue.turn.errors or run.spoken_from is not None:
        return False
    if run.plans:
        must_only_answer = run.state.doubts and run.owes_answer is not None and run.draft != "tells"
        return bool(run.complaints or must_only_answer) and run.plans < MAX_PLANS
    if run.state.doubts:
        return False
    # After a button, or an answer given on the way into a digression, the model has yet to say what is next.
    return not run.state.question or (frame.phase == "fill" and dialogue.turn.reader != "given")


def _compose(dialogue: Dialogue, run: InterviewRun) -> Open | None:
    """The model's own words go through the composition modes, once."""
    if run.spoken_from is not None:
        return None
    run.spoken_from = len(dialogue.turn.replies)
    # While a value is in doubt, the question about it is code's, and the draft may take the value as settled.
    is_fit = not run.state.doubts or (run.owes_answer is not None and run.draft == "tells")
    if run.plans and run.draft and is_fit and dialogue.mode != "strict":
        return Open("interview")
    _admit_unanswered(dialogue, run)
    run.spoken_from = len(dialogue.turn.replies)
    return None


def _admit_unanswered(dialogue: Dialogue, run: InterviewRun) -> None:
    """The draft that answered the customer's question is not going to be sent."""
    if run.owes_answer is not None:
        dialogue.say(tell_unanswered(dialogue, run.owes_answer))
        run.owes_answer = None


def _reply(dialogue: Dialogue, frame: Frame, run: InterviewRun) -> Open | None:
    state = run.state
    if need := _compose(dialogue, run):
        return need
    start = run.spoken_from or 0
    unmoved = frame.phase == "asked" or (run.aside and len(dialogue.turn.replies) > 0)
    if len(dialogue.turn.replies) > start and not state.doubts:
        state.offered = []
        # Whatever answers a sensitive question is masked, so it matters that one was put.
        state.asked = run.next_field if run.sensitive(run.next_field or "") else None
    elif unmoved and state.question and not state.doubts:
        # Back from a digression, with no need for a model to say the same again.
        for reply in state.question:
            dialogue.say(reply.model_copy(deep=True))
    else:
        if len(dialogue.turn.replies) == start:
            _admit_unanswered(dialogue, run)
        ask(dialogue, frame, run)
        start = len(dialogue.turn.replies) - 1
    state.question = dialogue.turn.replies[start:]
    dialogue.wait(frame)
    return None


def _close(dialogue: Dialogue, frame: Frame, run: InterviewRun) -> Open | None:
    state, artifact = run.state, run.artifact
    if dialogue.has_model and not state.reread:
        state.reread = True
        return Open("final update")
    # When code cuts the model short, its draft may be one more question, which must not be put.
    if run.draft != "asks" and (need := _compose(dialogue, run)):
        return need
    if run.spoken_from is None:
        _admit_unanswered(dialogue, run)
    if not run.plans:
        acknowledge(dialogue, frame, run)
    for path in state.doubts:
        artifact.dropped[path] = "The customer did not confirm the value."
        dialogue.say(
            dialogue.render(
                "utter_value_not_caught", None, label=answer_label(dialogue, artifact.fields[path])
            )
        )
    spoke = run.spoken_from is not None and len(dialogue.turn.replies) > run.spoken_from
    if not (spoke and run.draft == "closes") and len(frame.place) == 1:
        dialogue.say(dialogue.render("utter_interview_closing", frame))
    dialogue.turn.interview = progress = run.progress(state.ending)
    frame.context["interview"] = {
        "complete": progress.result is not None,
        "reason": state.ending,
        "missing": list(artifact.missing),
    }
    run.publish()
    frame.settled[step_of(frame)], frame.interview, frame.phase = True, None, "leave"
    run.close()
    return None
