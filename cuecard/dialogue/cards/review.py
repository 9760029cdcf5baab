"""The review step: a tool's output is shown as a card, and is used only once the card is accepted."""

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
from cuecard.dialogue.dialogue import CARD, Dialogue, button
from cuecard.dialogue.flows import checklist
from cuecard.dialogue.flows.calls import arguments, identified, slots_used
from cuecard.dialogue.flows.frames import give_way, step_of
from cuecard.dialogue.flows.records import unpacked
from cuecard.dialogue.guards.screened import UNCLEAR, ScreenedCommands
from cuecard.language.numbers import read_number
from cuecard.language.shortcuts import may_object, says_only

_OWN = ("instruction", "previous")
_CHOICES = {"accept": c.AcceptCard(), "regenerate": c.RegenerateCard(), "skip": c.SkipQuestion()}
_HELD = "held_card"
"""In a frame's context, the id of a card that was objected to. Only a switch of mode lifts it."""


def review(dialogue: Dialogue, frame: Frame, step: Review) -> Request | None:
    state = frame.review
    if state is None or state.decision == "regenerate":
        return _generate(dialogue, frame, step)
    if state.decision == "accept" and step.apply:
        own = {"content": state.card.content, **({step.into: state.card.content} if step.into else {})}
        return identified(
            dialogue, frame, step.apply, arguments(dialogue, frame, step, step.apply, **own), "apply"
        )
    if state.decision in ("accept", "skip"):
        settle(dialogue, frame, "accepted" if state.decision == "accept" else "skipped")
    elif not give_way(dialogue, frame):
        _present(dialogue, frame, state)
    return None


def _generate(dialogue: Dialogue, frame: Frame, step: Review) -> Request | None:
    state, earlier = frame.review, frame.settled.get(step_of(frame))
    own = dict(zip(_OWN, (state.instruction, state.card.content) if state else (None, None), strict=True))
    args = arguments(dialogue, frame, step, step.review, **own)
    if earlier is not None:
        # After a rewind a card stands as it was settled, unless its inputs changed and it can be taken back.
        if earlier["inputs"] == _inputs(dialogue, step, args) or (earlier["applied"] and not step.undo):
            frame.phase = "leave"
            return None
        del frame.settled[step_of(frame)]
        if step.into:
            dialogue.reset_slot(step.into)
        if earlier["undo"] and (undo := Undo.model_validate(earlier["undo"])) in frame.undos:
            frame.undos.append(frame.undos.pop(frame.undos.index(undo)))
            return identified(dialogue, frame, undo.tool, undo.args, "undo")
    frame.phase = "fill"
    return None if give_way(dialogue, frame) else identified(dialogue, frame, step.review, args, "generate")


def generated(dialogue: Dialogue, frame: Frame, asked: Request, content: Any) -> None:
    step = _step(dialogue, frame)
    if content is None:
        raise RenderError(f"{asked.tool} gave nothing to review")
    card = Card(id=_new_id(dialogue), title=checklist.title(dialogue, frame, step), content=content)
    frame.review = Reviewing(card=card, args=_inputs(dialogue, step, asked.args))


def settle(dialogue: Dialogue, frame: Frame, status: Literal["accepted", "skipped"]) -> None:
    state, step = frame.review, _step(dialogue, frame)
    assert state
    if step.into and status == "accepted":
        dialogue.set_slot(step.into, state.card.content)
    applied = status == "accepted" and step.apply is not None
    undo = frame.undos[-1].model_dump() if applied and step.undo else None
    frame.settled[step_of(frame)] = {"inputs": state.args, "applied": applied, "undo": undo}
    checklist.note_card(dialogue, frame, step, status)
    dialogue.turn.cards.append(state.card.model_copy(update={"status": status, "deadline": None}))
    frame.review, frame.phase = None, "leave"


def waiting_card(dialogue: Dialogue) -> Card | None:
    top = dialogue.top
    return top.review.card if top and top.review and dialogue.waiting is CARD else None


def pressed(dialogue: Dialogue, commands: list[c.Command], screened: ScreenedCommands) -> list[c.Command]:
    """Replace each card button with the command that it means, or refuse it if its card is gone."""
    card, standing = waiting_card(dialogue), list[c.Command]()
    for command in commands:
        if not isinstance(command, c.CardButton):
            standing.append(command)
        elif card and command.card == card.id and command.choice in _CHOICES:
            standing.append(_CHOICES[command.choice])
        else:
            screened.refuse(command, "that card is no longer waiting", None)
            dialogue.say(dialogue.render("utter_button_out_of_date"))
    return standing


def is_no_guess(command: c.Command) -> bool:
    """Whether to keep a command from an unsure reading, where a remark on a card may look like a request."""
    if isinstance(command, c.SetSlot):
        return command.slot == CARD.collect
    return isinstance(command, c.CancelFlow | c.SkipQuestion | c.HumanHandoff | c.ChitChat | c.SearchAndReply)


def decide(dialogue: Dialogue, screened: ScreenedCommands, declines: Callable[[], bool]) -> bool:
    """Apply a message to the waiting card. True if the message was about the card."""
    frame, card, message = dialogue.top, waiting_card(dialogue), dialogue.turn.message or ""
    if not (frame and frame.review and card):
        return False
    if card.deadline and screened.has(c.CancelFlow) and says_only(message, dialogue.locale, "pause"):
        screened.withdraw(c.CancelFlow(), "it stops the countdown, not the flow")
    if screened.has(c.CancelFlow, c.ReviewMode):
        return False
    if dialogue.turn.reader == "button" and not (screened.accepted or screened.reason or screened.unsettled):
        return True  # A button of a card that is gone says nothing about this one.
    if _change_card(dialogue, frame, frame.review, screened):
        return True
    if _accepts(dialogue, card, screened, declines):
        frame.review.decision = "accept"
        return True
    return _hold_if_unsure(dialogue, frame, card, screened)


def _change_card(dialogue: Dialogue, frame: Frame, state: Reviewing, screened: ScreenedCommands) -> bool:
    """Carry out the first command to regenerate, edit or skip the card. True if there was one."""
    for command in screened.accepted:
        if isinstance(command, c.RegenerateCard):
            state.decision, state.instruction = "regenerate", command.value and str(command.value)
        elif isinstance(command, c.EditCard):
            _edit(dialogue, frame, state, command.value)
        elif isinstance(command, c.SkipQuestion):
            state.decision = "skip"
        else:
            continue
        return True
    return False


def _accepts(
    dialogue: Dialogue, card: Card, screened: ScreenedCommands, declines: Callable[[], bool]
) -> bool:
    """A clear yes accepts the card. So does changing the subject while its countdown runs."""
    if screened.consent is None:
        return bool(card.deadline) and _moves_on(dialogue, screened, declines)
    return screened.consent


def _hold_if_unsure(dialogue: Dialogue, frame: Frame, card: Card, screened: ScreenedCommands) -> bool:
    """Hold the card if the message may have been an objection to it. True if it was held."""
    # What cannot be placed is most likely a complaint, so the reply says what can be done about the card.
    unplaced = not (screened.accepted or screened.invalid) and screened.reason in (None, UNCLEAR)
    if unplaced:
        dialogue.miss()
    if held := bool(unplaced or card.deadline or screened.consent is not None):
        hold(frame)
    return held


def _moves_on(dialogue: Dialogue, screened: ScreenedCommands, declines: Callable[[], bool]) -> bool:
    """Whether the message is plainly about something else. What is not understood may be an objection."""
    card, message = waiting_card(dialogue), dialogue.turn.message or ""
    assert card
    if screened.unsettled or says_only(message, dialogue.locale, "another"):
        return False
    if any(says_only(message, dialogue.locale, key) for key in ("onward", "courtesy")):
        return True
    if screened.refused or screened.has(c.HumanHandoff, c.Restart, c.Clarify):
        return False
    if dialogue.turn.reader != "button" and (may_object(message, dialogue.locale, card.title) or declines()):
        return False
    # To the local reader, any question that it cannot place is one to search for.
    asks = (
        screened.has(c.SearchAndReply)
        and dialogue.turn.reader != "local"
        and message.rstrip().endswith(("?", "？"))
    )
    flows = (c.StartFlow, c.ResumeFlow, c.StartAnother, c.UseLastChoices)
    return asks or screened.has(*flows, c.ApprovedReply, c.CallTool)


def hold(frame: Frame) -> None:
    """Stop the card's countdown, so that only an explicit yes accepts it."""
    assert frame.review
    frame.review.decision, frame.review.card.deadline = "decline", None
    frame.context[_HELD] = frame.review.card.id


def tick(dialogue: Dialogue) -> bool:
    """Accept the waiting card if its countdown has run out."""
    card = waiting_card(dialogue)
    if not (dialogue.top and dialogue.top.review and card and card.deadline):
        return False
    if due := datetime.fromisoformat(card.deadline) <= dialogue.now:
        dialogue.top.review.decision = "accept"
    return due


def set_mode(dialogue: Dialogue, mode: str) -> None:
    # A host may name the mode on every call, which must not wind the countdown back.
    if dialogue.session.auto_review == (mode == "auto"):
        return
    dialogue.session.auto_review = mode == "auto"
    for frame in dialogue.session.stack:
        frame.context.pop(_HELD, None)
        if frame.review:
            shown = frame.review.card is waiting_card(dialogue) and not dialogue.session.paused
            frame.review.card.deadline = _deadline(dialogue, frame, frame.review.card) if shown else None


def _present(dialogue: Dialogue, frame: Frame, state: Reviewing) -> None:
    card = state.card
    if card.deadline and dialogue.missed:
        hold(frame)  # The message could not be read at all, so it may have been an objection.
    declined, state.decision = state.decision == "decline", None
    card.deadline = _deadline(dialogue, frame, card)
    name = "utter_review_card_auto" if card.deadline else "utter_review_card"
    values = {"card": dict(card), "seconds": dialogue.definition.review_seconds}
    question = dialogue.render("utter_card_declined" if declined else name, frame, **values)
    question.buttons = [
        button(dialogue.render(f"utter_button_{choice}").text, c.CardButton(card.id, choice))
        for choice in _CHOICES
    ]
    dialogue.say(question)
    dialogue.wait(frame)


def _deadline(dialogue: Dialogue, frame: Frame, card: Card) -> str | None:
    """When the card will be accepted automatically. Only a step with an `undo` has a countdown."""
    counts_down = dialogue.session.auto_review and _step(dialogue, frame).undo
    if not counts_down or frame.context.get(_HELD) == card.id:
        return None
    return (dialogue.now + timedelta(seconds=dialogue.definition.review_seconds)).isoformat()


def _edit(dialogue: Dialogue, frame: Frame, state: Reviewing, value: Any) -> None:
    """The customer's version takes the card's place, in the same form, and still has to be accepted."""
    try:
        content = _like(dialogue, state.card.content, value)
    except UnreadableError:
        dialogue.say(dialogue.render("utter_slot_rejection", None, label=state.card.title, value=value))
        hold(frame)
    else:
        state.card, state.decision = Card(id=_new_id(dialogue), title=state.card.title, content=content), None


def _like(dialogue: Dialogue, old: Any, value: Any) -> Any:
    new = unpacked(value)
    if isinstance(old, str):
        return value if isinstance(value, str) else dialogue.show(value)
    if isinstance(old, dict) and isinstance(new, dict) and new.keys() <= old.keys():
        return old | new
    if isinstance(old, list) and isinstance(new, list):
        return new
    if isinstance(old, list) and isinstance(new, str) and all(isinstance(item, str) for item in old):
        return [line.strip() for line in new.splitlines() if line.strip()]
    if isinstance(old, int | float | Decimal) and not isinstance(value, dict | list):
        return read_number(value, dialogue.locale)
    raise UnreadableError("It has another form.")


def _new_id(dialogue: Dialogue) -> str:
    dialogue.session.runs += 1
    return f"card-{dialogue.session.runs}"


def _inputs(dialogue: Dialogue, step: Review, args: dict[str, Any]) -> dict[str, Any]:
    """What a card was made from, and the slots that say where it lands."""
    where = (
        [slot for slot in slots_used(dialogue, step, step.apply) if slot != step.into] if step.apply else []
    )
    made_from = {name: value for name, value in args.items() if name not in (*_OWN, step.into)}
    return {slot: dialogue.slot(slot) for slot in where} | made_from


def _step(dialogue: Dialogue, frame: Frame) -> Review:
    node = dialogue.node(frame)
    assert node and isinstance(node.step, Review)
    return node.step
