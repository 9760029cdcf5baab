"""The review step: nothing that a tool generated lands anywhere until its card is accepted."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, Literal

from cuecard.core import commands as c
from cuecard.core.calls import Request
from cuecard.core.errors import UnreadableError
from cuecard.core.record import Card
from cuecard.core.session import Frame, Reviewing
from cuecard.core.templates import RenderError
from cuecard.definition.flows import Review
from cuecard.dialogue.calls import arguments, identified
from cuecard.dialogue.dialogue import CARD, Dialogue, button
from cuecard.dialogue.frames import give_way, pass_of
from cuecard.dialogue.records import unpacked
from cuecard.dialogue.verdict import Verdict
from cuecard.language.numbers import read_number

_OWN = ("instruction", "previous")


def review(d: Dialogue, frame: Frame, step: Review) -> Request | None:
    state = frame.review
    if state is None or state.decision == "regenerate":
        own = dict(zip(_OWN, (state.instruction, state.card.content) if state else (None, None), strict=True))
        args = arguments(d, frame, step, step.review, **own)
        # After a rewind, a card whose inputs have not changed stands as it was settled.
        if state is None and frame.settled.get(pass_of(frame)) == _inputs(args):
            frame.phase = "leave"
            return None
        frame.phase = "fill"
        return None if give_way(d, frame) else identified(d, frame, step.review, args, "generate")
    if state.decision == "accept" and step.apply:
        own = {"content": state.card.content, **({step.into: state.card.content} if step.into else {})}
        return identified(d, frame, step.apply, arguments(d, frame, step, step.apply, **own), "apply")
    if state.decision in ("accept", "skip"):
        settle(d, frame, "accepted" if state.decision == "accept" else "skipped")
    elif not give_way(d, frame):
        _present(d, frame, step, state)
    return None


def generated(d: Dialogue, frame: Frame, asked: Request, content: Any) -> None:
    step = _step(d, frame)
    if content is None:
        raise RenderError(f"{asked.tool} gave nothing to review")
    title = step.title or (d.definition.label(step.into) if step.into else step.review.replace("_", " "))
    card = Card(id=_new_id(d), title=title, content=content)
    frame.review = Reviewing(card=card, args=_inputs(asked.args))


def settle(d: Dialogue, frame: Frame, status: Literal["accepted", "skipped"]) -> None:
    state, step = frame.review, _step(d, frame)
    assert state
    if step.into and status == "accepted":
        d.set_slot(step.into, state.card.content)
    frame.settled[pass_of(frame)] = state.args
    frame.notes["/".join(frame.place[-1])] = d.render(f"utter_note_{status}").text
    d.turn.cards.append(state.card.model_copy(update={"status": status, "deadline": None}))
    frame.review, frame.phase = None, "leave"


def decide(d: Dialogue, verdict: Verdict, declines: Callable[[], bool]) -> bool:
    """What a message means for the card that waits. True if it meant anything."""
    state = d.top.review if d.top and d.waiting is CARD else None
    if state is None or verdict.has(c.CancelFlow, c.ReviewMode):
        return False
    for command in verdict.accepted:
        if isinstance(command, c.RegenerateCard):
            state.decision, state.instruction = "regenerate", command.value and str(command.value)
        elif isinstance(command, c.EditCard):
            _edit(d, state, command.value)
        elif isinstance(command, c.SkipQuestion):
            state.decision = "skip"
        else:
            continue
        return True
    if verdict.consent is not None:
        state.decision = "accept" if verdict.consent else "decline"
    elif state.card.deadline:
        # Whatever might be an objection stops the countdown: a change, a doubtful yes, a wish for a person.
        objects = verdict.unsettled or verdict.has(c.HumanHandoff, c.RepeatLastBotMessages) or declines()
        doubtful = verdict.reason == "cannot_handle_no_consent" or (
            verdict.reason is None and bool(verdict.refused)
        )
        state.decision = "decline" if objects or doubtful else "accept"
    return state.decision is not None


def tick(d: Dialogue) -> bool:
    """Accept the waiting card if its countdown has run out."""
    state = d.top.review if d.top and d.waiting is CARD else None
    if state and state.card.deadline and datetime.fromisoformat(state.card.deadline) <= d.now:
        state.decision = "accept"
    return bool(state and state.decision)


def set_mode(d: Dialogue, mode: str) -> None:
    d.session.auto_review = mode == "auto"
    for frame in d.session.stack:
        if frame.review:
            frame.review.card.deadline = _deadline(d, _step(d, frame)) if frame is d.top else None


def _present(d: Dialogue, frame: Frame, step: Review, state: Reviewing) -> None:
    declined, state.decision = state.decision == "decline", None
    card = state.card
    card.deadline = None if declined else _deadline(d, step)
    name = (
        "utter_card_declined"
        if declined
        else "utter_review_card_auto"
        if card.deadline
        else "utter_review_card"
    )
    question = d.render(name, frame, card=dict(card), seconds=d.definition.review_seconds)
    choices = {"accept": c.AcceptCard(card.id), "regenerate": c.RegenerateCard(), "skip": c.SkipQuestion()}
    question.buttons = [button(d.render(f"utter_button_{word}").text, does) for word, does in choices.items()]
    d.say(question)
    d.wait(frame)


def _deadline(d: Dialogue, step: Review) -> str | None:
    """Only what can be taken back is ever accepted without the customer's word."""
    counts = d.session.auto_review and (step.undo or not step.apply)
    return (d.now + timedelta(seconds=d.definition.review_seconds)).isoformat() if counts else None


def _edit(d: Dialogue, state: Reviewing, value: Any) -> None:
    """The customer's version takes the card's place, in the same form, and still has to be accepted."""
    old = state.card.content
    try:
        if isinstance(old, str):
            value = d.show(value)
        elif isinstance(old, dict) and isinstance(new := unpacked(value), dict) and new.keys() <= old.keys():
            value = old | new
        elif isinstance(old, list) and isinstance(new := unpacked(value), list):
            value = new
        elif isinstance(old, dict | list):
            raise UnreadableError("It has another form.")
        else:
            value = read_number(value, d.locale)
    except UnreadableError:
        d.say(d.render("utter_slot_rejection", None, label=state.card.title, value=value))
        state.decision = "decline"
    else:
        state.card = Card(id=_new_id(d), title=state.card.title, content=value)


def _new_id(d: Dialogue) -> str:
    d.session.runs += 1
    return f"card-{d.session.runs}"


def _inputs(args: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in args.items() if name not in _OWN}


def _step(d: Dialogue, frame: Frame) -> Review:
    node = d.node(frame)
    assert node and isinstance(node.step, Review)
    return node.step
