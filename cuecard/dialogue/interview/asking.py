"""An interview's approved words: what became of the last answer, and the next question."""

from typing import Any

from cuecard.core.commands import AskField, SkipQuestion, UpdateField
from cuecard.core.observation import MASK
from cuecard.core.record import Reply
from cuecard.core.session import Frame
from cuecard.dialogue.dialogue import Dialogue, button
from cuecard.dialogue.interview.artifact import UNANSWERED
from cuecard.dialogue.interview.coercion import bare
from cuecard.dialogue.interview.form import FieldView
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.dialogue.naming import answer_label
from cuecard.language.facts import has_question
from cuecard.language.slot_types import READERS


def ask(dialogue: Dialogue, frame: Frame, run: InterviewRun) -> None:
    """Ask about a value in doubt, or else for the field that the model named, or the first that is open."""
    state = run.state
    if not state.question and len(frame.place) == 1:
        dialogue.say(dialogue.render("utter_interview_opening", frame))
    acknowledge(dialogue, frame, run)
    # A field whose new value was turned away is asked for again, even if it has an earlier one.
    again = [path for path in run.turned_away if path not in run.artifact.set_aside]
    state.asked = next(filter(None, [*state.doubts, run.next_field, *again, *run.askable]), None)
    state.offered = state.doubts.pop(state.asked or "", [])
    if state.asked is None:
        return dialogue.say(dialogue.render("utter_interview_more", frame))
    view = run.artifact.fields[state.asked]
    if state.asked in run.uncaught:
        dialogue.say(dialogue.render("utter_value_not_caught", None, label=answer_label(dialogue, view)))
    return dialogue.say(
        _check(dialogue, run, view) if state.offered else _question(dialogue, frame, run, view)
    )


def acknowledge(dialogue: Dialogue, frame: Frame, run: InterviewRun) -> None:
    """Say what became of the last message, if it was not simply taken as the answer."""
    artifact = run.artifact
    changes = [
        {"label": answer_label(dialogue, view), "value": _shown(dialogue, view, bare(artifact.get(path)))}
        for path, view in artifact.fields.items()
        if path in run.corrected and not view.composed and view.item_kind != "record"
    ]
    if changes:
        dialogue.say(dialogue.render("utter_corrected_previous_input", None, context={"changes": changes}))
    if run.unread:
        dialogue.say(dialogue.render("utter_part_not_noted", None, words=run.unread))
    for path in dict.fromkeys(run.turned_away):
        if path not in artifact.set_aside and not artifact.fields[path].composed:
            dialogue.say(_rejection(dialogue, frame, run, artifact.fields[path]))
    if run.state.asked in artifact.set_aside and run.next_field != run.state.asked:
        dialogue.say(dialogue.render("utter_question_skipped", frame))


def _rejection(dialogue: Dialogue, frame: Frame, run: InterviewRun, view: FieldView) -> Reply:
    slot, limits = run.artifact.slot(view.path), view.limits
    name, about = "utter_slot_rejection", dict(slot) if slot else {}
    if slot and slot.type in READERS:
        name = f"utter_{slot.type}_slot_rejection"
    elif view.kind == "bool":
        name = "utter_boolean_slot_rejection"
    elif view.kind == "categorical":
        name, about = "utter_categorical_slot_rejection", {"values": view.choices}
    elif view.kind in ("int", "float") and limits.keys() == {"ge", "le"} and not view.sensitive:
        name, about = "utter_field_range_rejection", {"min_value": limits["ge"], "max_value": limits["le"]}
    return dialogue.render(name, frame, label=answer_label(dialogue, view), value="", slot=about)


def _shown(dialogue: Dialogue, view: FieldView, value: Any) -> str:
    if view.sensitive:
        return MASK
    return dialogue.render("utter_no_items").text if value in ([], None) else dialogue.show(value)


def _check(dialogue: Dialogue, run: InterviewRun, view: FieldView) -> Reply:
    """Read one value back, or offer several. A button for a value stores that very value."""
    values, old = run.state.offered, run.artifact.get(view.path)
    shown = [_shown(dialogue, view, value) for value in values]
    if len(values) > 1:
        question = dialogue.render(
            "utter_which_reading", None, label=answer_label(dialogue, view), readings=shown
        )
        question.buttons = [button(t, UpdateField(view.path, v)) for t, v in zip(shown, values, strict=True)]
        return question
    context = {"label": answer_label(dialogue, view), "shown": shown[0], "value": values[0]}
    if old is UNANSWERED:
        question = dialogue.render("utter_ask_slot_is_right", None, context=context)
    else:
        context["old"] = _shown(dialogue, view, bare(old))
        question = dialogue.render("utter_ask_change_is_right", None, context=context)
    yes, no = (dialogue.show(answer).capitalize() for answer in (True, False))
    question.buttons = [button(yes, UpdateField(view.path, values[0])), button(no, AskField(view.path))]
    return question


def _question(dialogue: Dialogue, frame: Frame, run: InterviewRun, view: FieldView) -> Reply:
    key = view.path.replace(".", "_")
    names = (f"utter_ask_{run.state.name}_{key}", f"utter_ask_{key}")
    own = next((name for name in names if name in dialogue.definition.responses), "utter_need_field")
    about = view.description or answer_label(dialogue, view)
    asks = has_question(about)
    # A template is approved text, so what the model composed stays out of it.
    values = {run.state.name: run.data(composed=False), "field": about if asks else about.rstrip(".。")}
    question = dialogue.render(own, frame, **values, is_question=asks)
    choices: dict[str, object] = {choice: choice for choice in view.choices if view.kind == "categorical"}
    if view.kind == "bool":
        choices = {dialogue.show(value).capitalize(): value for value in (True, False)}
    question.buttons = question.buttons or [button(t, UpdateField(view.path, v)) for t, v in choices.items()]
    if run.artifact.is_stuck(view.path) and not run.rules_out_urgency(view.path):
        question.buttons.append(button(dialogue.render("utter_button_skip").text, SkipQuestion()))
    return question
