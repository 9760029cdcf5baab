"""The review step: nothing that a tool generated lands anywhere until its card is accepted."""

from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, Literal

from cuecard.core import commands as c
from cuecard.core.calls import Request
from cuecard.core.errors import UnreadableError
from cuecard.core.record import Card
from cuecard.core.session import Frame, Reviewing, Undo
from cuecard.core.templates import RenderError
from cuecard.definition.flows import Review
from cuecard.dialogue import checklist
from cuecard.dialogue.calls import arguments, identified, slots_used
from cuecard.dialogue.dialogue import CARD, Dialogue, button
from cuecard.dialogue.frames import give_way, step_of
from cuecard.dialogue.records import unpacked
from cuecard.dialogue.verdict import UNCLEAR, Verdict
from cuecard.language.numbers import read_number
from cuecard.language.shortcuts import may_object, says_only, wavers

_OWN = ("instruction", "previous")
_CHOICES = {"accept": c.AcceptCard(), "regenerate": c.RegenerateCard(), "skip": c.SkipQuestion()}
_HELD = "held_card"
"""In a frame's context, the id of a card that was objected to. Only a switch of mode lifts it."""


def review(d: Dialogue, frame: Frame, step: Review) -> Request | None:
    state = frame.review
    if state is None or state.decision == "regenerate":
        return _generate(d, frame, step)
    if state.decision == "accept" and step.apply:
        own = {"content": state.card.content, **({step.into: state.card.content} if step.into else {})}
        return identified(d, frame, step.apply, arguments(d, frame, step, step.apply, **own), "apply")
    if state.decision in ("accept", "skip"):
        settle(d, frame, "accepted" if state.decision == "accept" else "skipped")
    elif not give_way(d, frame):
        _present(d, frame, state)
    return None


def _generate(d: Dialogue, frame: Frame, step: Review) -> Request | None:
    state, earlier = frame.review, frame.settled.get(step_of(frame))
    own = dict(zip(_OWN, (state.instruction, state.card.content) if state else (None, None), strict=True))
    args = arguments(d, frame, step, step.review, **own)
    if earlier is not None:
        # After a rewind a card stands as it was settled, unless its inputs changed and it can be taken back.
        if earlier["inputs"] == _inputs(d, step, args) or (earlier["applied"] and not step.undo):
            frame.phase = "leave"
            return None
        del frame.settled[step_of(frame)]
        if step.into:
            d.reset_slot(step.into)
        if earlier["undo"] and (undo := Undo.model_validate(earlier["undo"])) in frame.undos:
            frame.undos.append(frame.undos.pop(frame.undos.index(undo)))
            return identified(d, frame, undo.tool, undo.args, "undo")
    frame.phase = "fill"
    return None if give_way(d, frame) else identified(d, frame, step.review, args, "generate")


def generated(d: Dialogue, frame: Frame, asked: Request, content: Any) -> None:
    step = _step(d, frame)
    if content is None:
        raise RenderError(f"{asked.tool} gave nothing to review")
    card = Card(id=_new_id(d), title=checklist.title(d, frame, step), content=content)
    frame.review = Reviewing(card=card, args=_inputs(d, step, asked.args))


def settle(d: Dialogue, frame: Frame, status: Literal["accepted", "skipped"]) -> None:
    state, step = frame.review, _step(d, frame)
    assert state
    if step.into and status == "accepted":
        d.set_slot(step.into, state.card.content)
    applied = status == "accepted" and step.apply is not None
    undo = frame.undos[-1].model_dump() if applied and step.undo else None
    frame.settled[step_of(frame)] = {"inputs": state.args, "applied": applied, "undo": undo}
    checklist.note_card(d, frame, step, status)
    d.turn.cards.append(state.card.model_copy(update={"status": status, "deadline": None}))
    frame.review, frame.phase = None, "leave"


def waiting_card(d: Dialogue) -> Card | None:
    return d.top.review.card if d.top and d.top.review and d.waiting is CARD else None


def pressed(d: Dialogue, commands: list[c.Command], verdict: Verdict) -> list[c.Command]:
    """The commands, with each card's button as what it stands for, or refused if its card is gone."""
    card, standing = waiting_card(d), list[c.Command]()
    for command in commands:
        if not isinstance(command, c.CardButton):
            standing.append(command)
        elif card and command.card == card.id and command.choice in _CHOICES:
            standing.append(_CHOICES[command.choice])
        else:
            verdict.refuse(command, "that card is no longer waiting", None)
    return standing


def is_no_guess(command: c.Command) -> bool:
    """Whether an unsure reading may keep it. A remark on a card easily looks like a value or a request."""
    if isinstance(command, c.SetSlot):
        return command.slot == CARD.collect
    return isinstance(command, c.CancelFlow | c.SkipQuestion | c.HumanHandoff | c.ChitChat | c.SearchAndReply)


def decide(d: Dialogue, verdict: Verdict, declines: Callable[[], bool]) -> bool:
    """What a message means for the card that waits. True if it meant anything."""
    frame, card, message = d.top, waiting_card(d), d.turn.message or ""
    if not (frame and frame.review and card):
        return False
    state = frame.review
    if card.deadline and verdict.has(c.CancelFlow) and says_only(message, d.locale, "pause"):
        verdict.withdraw(c.CancelFlow(), "it stops the countdown, not the flow")
    if verdict.has(c.CancelFlow, c.ReviewMode):
        return False
    if d.turn.reader == "button" and not (verdict.accepted or verdict.reason or verdict.unsettled):
        return True  # A button of a card that is gone says nothing about this one.
    for command in verdict.accepted:
        if isinstance(command, c.RegenerateCard):
            state.decision, state.instruction = "regenerate", command.value and str(command.value)
        elif isinstance(command, c.EditCard):
            _edit(d, frame, state, command.value)
        elif isinstance(command, c.SkipQuestion):
            state.decision = "skip"
        else:
            continue
        return True
    agreed = verdict.consent and (d.turn.reader == "button" or not wavers(message, d.locale))
    if agreed or (verdict.consent is None and card.deadline and _moves_on(d, verdict, declines)):
        state.decision = "accept"
        return True
    # What cannot be placed is most likely a complaint, so the reply says what can be done about the card.
    unplaced = not (verdict.accepted or verdict.invalid) and verdict.reason in (None, UNCLEAR)
    if unplaced:
        d.miss()
    if held := bool(unplaced or card.deadline or verdict.consent is not None):
        hold(frame)
    return held


def _moves_on(d: Dialogue, verdict: Verdict, declines: Callable[[], bool]) -> bool:
    """Whether the message is plainly about something else. What is not understood may be an objection."""
    card, message = waiting_card(d), d.turn.message or ""
    assert card
    if verdict.unsettled or says_only(message, d.locale, "another"):
        return False
    if any(says_only(message, d.locale, key) for key in ("onward", "courtesy")):
        return True
    if verdict.refused or verdict.has(c.HumanHandoff, c.Restart, c.Clarify):
        return False
    if d.turn.reader != "button" and (may_object(message, d.locale, card.title) or declines()):
        return False
    # To the local reader, any question that it cannot place is one to search for.
    asks = (
        verdict.has(c.SearchAndReply) and d.turn.reader != "local" and message.rstrip().endswith(("?", "？"))
    )
    return asks or verdict.has(c.StartFlow, c.UseLastChoices, c.Reply, c.CallTool)


def hold(frame: Frame) -> None:
    """From now on only the customer's own word accepts this card."""
    assert frame.review
    frame.review.decision, frame.review.card.deadline = "decline", None
    frame.context[_HELD] = frame.review.card.id


def tick(d: Dialogue) -> bool:
    """Accept the waiting card if its countdown has run out."""
    card = waiting_card(d)
    if not (d.top and d.top.review and card and card.deadline):
        return False
    if due := datetime.fromisoformat(card.deadline) <= d.now:
        d.top.review.decision = "accept"
    return due


def set_mode(d: Dialogue, mode: str) -> None:
    # A host may name the mode on every call, which must not wind the countdown back.
    if d.session.auto_review == (mode == "auto"):
        return
    d.session.auto_review = mode == "auto"
    for frame in d.session.stack:
        frame.context.pop(_HELD, None)
        if frame.review:
            shown = frame.review.card is waiting_card(d) and not d.session.paused
            frame.review.card.deadline = _deadline(d, frame, frame.review.card) if shown else None


def _present(d: Dialogue, frame: Frame, state: Reviewing) -> None:
    card = state.card
    if card.deadline and d.missed:
        hold(frame)  # The message could not be read at all, so it may have been an objection.
    declined, state.decision = state.decision == "decline", None
    card.deadline = _deadline(d, frame, card)
    name = "utter_review_card_auto" if card.deadline else "utter_review_card"
    values = {"card": dict(card), "seconds": d.definition.review_seconds}
    question = d.render("utter_card_declined" if declined else name, frame, **values)
    question.buttons = [
        button(d.render(f"utter_button_{choice}").text, c.CardButton(card.id, choice)) for choice in _CHOICES
    ]
    d.say(question)
    d.wait(frame)


def _deadline(d: Dialogue, frame: Frame, card: Card) -> str | None:
    """Only what can be taken back is ever accepted without the customer's word."""
    if not (d.session.auto_review and _step(d, frame).undo) or frame.context.get(_HELD) == card.id:
        return None
    return (d.now + timedelta(seconds=d.definition.review_seconds)).isoformat()


def _edit(d: Dialogue, frame: Frame, state: Reviewing, value: Any) -> None:
    """The customer's version takes the card's place, in the same form, and still has to be accepted."""
    try:
        content = _like(d, state.card.content, value)
    except UnreadableError:
        d.say(d.render("utter_slot_rejection", None, label=state.card.title, value=value))
        hold(frame)
    else:
        state.card, state.decision = Card(id=_new_id(d), title=state.card.title, content=content), None


def _like(d: Dialogue, old: Any, value: Any) -> Any:
    new = unpacked(value)
    if isinstance(old, str):
        return value if isinstance(value, str) else d.show(value)
    if isinstance(old, dict) and isinstance(new, dict) and new.keys() <= old.keys():
        return old | new
    if isinstance(old, list) and isinstance(new, list):
        return new
    if isinstance(old, list) and isinstance(new, str) and all(isinstance(item, str) for item in old):
        return [line.strip() for line in new.splitlines() if line.strip()]
    if isinstance(old, int | float | Decimal) and not isinstance(value, dict | list):
        return read_number(value, d.locale)
    raise UnreadableError("It has another form.")


def _new_id(d: Dialogue) -> str:
    d.session.runs += 1
    return f"card-{d.session.runs}"


def _inputs(d: Dialogue, step: Review, args: dict[str, Any]) -> dict[str, Any]:
    """What a card was made from, and the slots that say where it lands."""
    where = [slot for slot in slots_used(d, step, step.apply) if slot != step.into] if step.apply else []
    made_from = {name: value for name, value in args.items() if name not in (*_OWN, step.into)}
    return {slot: d.slot(slot) for slot in where} | made_from


def _step(d: Dialogue, frame: Frame) -> Review:
    node = d.node(frame)
    assert node and isinstance(node.step, Review)
    return node.step
