"""The step that holds an interview: each turn it replies or ends, never both and never neither."""

from cuecard.core.codec import decode, encode
from cuecard.core.commands import UpdateField
from cuecard.core.record import Reply
from cuecard.core.session import Fetched, Frame, Interviewing
from cuecard.definition.flows import Conduct
from cuecard.dialogue.dialogue import Dialogue, Open, button
from cuecard.dialogue.frames import give_way, pass_of
from cuecard.dialogue.interview.sitting import Sitting

MAX_PLANS = 2
"""In one turn: the first, and one more to repair an update."""


def conduct(d: Dialogue, frame: Frame, step: Conduct) -> Open | None:
    if frame.phase == "enter" and pass_of(frame) in frame.settled:
        frame.phase = "leave"
        return None
    if frame.interview is None or frame.interview.name != step.interview:
        frame.interview = Interviewing(name=step.interview)
    state = frame.interview
    sitting = Sitting.of(d, state)
    frame.phase = "fill" if frame.phase == "enter" else frame.phase
    if not d.has_model:
        _set_aside_unaskable(sitting)
    if sitting.out_of_budget:
        state.ending = state.ending or "budget"
    if state.ending:
        return _close(d, frame, sitting)
    if sitting.spoken_from is None and give_way(d, frame):
        return None
    if d.has_model and _needs_plan(sitting):
        return Open("interview plan")
    return _reply(d, frame, sitting)


def _needs_plan(sitting: Sitting) -> bool:
    opening = not sitting.state.question and not sitting.plans and not sitting.d.turn.errors
    return opening or (bool(sitting.complaints) and 0 < sitting.plans < MAX_PLANS)


def _set_aside_unaskable(sitting: Sitting) -> None:
    """With no model, only fields with plain values can be asked for. When those are done, so is it."""
    for path in sitting.askable:
        if sitting.artifact.fields[path].item_kind == "record":
            sitting.artifact.give_up(path, "It takes a chat model to read this field.")
    if not sitting.askable:
        sitting.state.ending = sitting.state.ending or "done"


def _compose(d: Dialogue, sitting: Sitting) -> Open | None:
    """The model's own words go through the composition modes, once."""
    if sitting.spoken_from is not None:
        return None
    sitting.spoken_from = len(d.turn.replies)
    return Open("interview") if sitting.plans and d.mode != "strict" else None


def _reply(d: Dialogue, frame: Frame, sitting: Sitting) -> Open | None:
    state = sitting.state
    if need := _compose(d, sitting):
        return need
    if len(d.turn.replies) > (sitting.spoken_from or 0):
        state.asked = None
    elif frame.phase == "asked" and state.question and state.asked is None:
        # Back from a digression, with no need for a model to say the same again.
        for reply in state.question:
            d.say(reply.model_copy(deep=True))
    else:
        _ask(d, frame, sitting)
    state.question = d.turn.replies[sitting.spoken_from :][-1 if state.asked else 0 :]
    d.wait(frame)
    return None


def _ask(d: Dialogue, frame: Frame, sitting: Sitting) -> None:
    """Put a field's approved question: the one that the model named, or else the first that is open."""
    state, artifact = sitting.state, sitting.artifact
    if not state.question and len(frame.place) == 1:
        d.say(d.render("utter_interview_opening", frame))
    if sitting.complaints and state.asked:
        d.say(d.render("utter_slot_rejection", frame, label=_label(state.asked), value=""))
    named = sitting.next_field in artifact.fields and not artifact.fields[sitting.next_field or ""].composed
    state.asked = sitting.next_field if named else next(iter(sitting.askable), None)
    d.say(_question(d, frame, sitting) if state.asked else d.render("utter_interview_more", frame))


def _question(d: Dialogue, frame: Frame, sitting: Sitting) -> Reply:
    path = sitting.state.asked or ""
    view, key = sitting.artifact.fields[path], path.replace(".", "_")
    names = (f"utter_ask_{sitting.state.name}_{key}", f"utter_ask_{key}")
    own = next((name for name in names if name in d.definition.responses), "utter_ask_field")
    about = view.description.strip() or _label(path)
    values = {sitting.state.name: sitting.artifact.values, "field": about.rstrip(".。")}
    question = d.render(own, frame, **values, is_question=about.endswith(("?", "？")))
    choices: dict[str, object] = {choice: choice for choice in view.choices if view.kind == "categorical"}
    if view.kind == "bool":
        choices = {d.show(value).capitalize(): value for value in (True, False)}
    question.buttons = question.buttons or [
        button(title, UpdateField(path, v)) for title, v in choices.items()
    ]
    return question


def _label(path: str) -> str:
    return path.rpartition(".")[2].replace("_", " ")


def _close(d: Dialogue, frame: Frame, sitting: Sitting) -> Open | None:
    state, artifact = sitting.state, sitting.artifact
    if d.has_model and not state.reread:
        state.reread = True
        return Open("final update")
    # When the budget cuts the model short, its draft is one more question, which must not be put.
    if sitting.ended_by_model and (need := _compose(d, sitting)):
        return need
    silent = sitting.spoken_from is None or len(d.turn.replies) == sitting.spoken_from
    if silent and len(frame.place) == 1:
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
            data=_with_nulls(decode(encode(artifact.values)), list(artifact.missing)),
            at=d.now,
            lasting=True,
            composed=[path for path, view in artifact.fields.items() if view.composed],
        )
    )
    frame.settled[pass_of(frame)], frame.interview, frame.phase = True, None, "leave"
    return None


def _with_nulls(values: dict[str, object], missing: list[str]) -> dict[str, object]:
    """To a flow, an unanswered field is null, like an empty slot."""
    for path in missing:
        *parents, leaf = path.split(".")
        holder: object = values
        for key in parents:
            holder = holder.setdefault(key, {}) if isinstance(holder, dict) else None
        if isinstance(holder, dict):
            holder.setdefault(leaf, None)
    return values
