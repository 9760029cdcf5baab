"""The review step: a tool's output is shown as a card, and is used only once the card is accepted."""

from datetime import datetime, timedelta
from typing import Any, Literal

from cuecard.core import commands as c
from cuecard.core.calls import Request
from cuecard.core.record import Button, Card
from cuecard.core.session import Frame, Reviewing
from cuecard.core.templates import ExpiredError, RenderError
from cuecard.definition.flows import Review
from cuecard.dialogue.cards import ledger, wishes
from cuecard.dialogue.cards.undoing import take_back
from cuecard.dialogue.dialogue import CARD, Dialogue, button
from cuecard.dialogue.flows import checklist
from cuecard.dialogue.flows.calls import arguments, identified, slots_used
from cuecard.dialogue.flows.frames import give_way, rewind

MOST_REOPEN_BUTTONS = 3
DROPPED = "dropped_cards"
"""In a frame's context, the titles of the cards that are not wanted at all, whatever is corrected."""

_OWN = ("instruction", "previous", "changes")
_HELD = "held_card"
"""In a frame's context, the id of a card that was objected to. Only a switch of mode lifts it."""


def review(dialogue: Dialogue, frame: Frame, step: Review) -> Request | None:
    state = frame.review
    if state is None:
        return _arrive(dialogue, frame, step)
    if state.decision == "regenerate":
        return _generate(dialogue, frame, step, state)
    if state.decision in ("accept", "skip"):
        return _carry_out(dialogue, frame, step, state)
    if not give_way(dialogue, frame):
        _present(dialogue, frame, state)
    return None


def _arrive(dialogue: Dialogue, frame: Frame, step: Review) -> Request | None:
    """After a correction a card stands as it was, unless its inputs changed and it can be taken back."""
    title, args = checklist.title(dialogue, frame, step), _sources(dialogue, frame, step)
    inputs, state = _inputs(dialogue, step, args), ledger.earlier_card(dialogue, frame, title)
    if state and (state.fixed or (state.outcome and state.args == inputs)):
        state.stale, frame.phase = False, "leave"
        return None
    if state and state.outcome == "accepted":
        return take_back(dialogue, frame, state)
    frame.phase = "fill"
    if give_way(dialogue, frame):
        return None
    frame.cards = [other for other in frame.cards if other is not state]
    stays_out = state and state.outcome and title in frame.context.get(DROPPED, ()) and not state.is_own
    if state and state.card.content is not None and not stays_out:
        frame.review, state.stale, state.outcome, state.card.title = state, False, None, title
        state.instruction = None
        ledger.show(dialogue, state, state.card.version)
        state.decision = None if state.args == inputs else "regenerate"
        return None
    if wishes.take(frame, title, c.DropCard) or stays_out:
        frame.review = _new(dialogue, frame, step, args)
        frame.review.decision = "skip"
        return None
    return _generate(dialogue, frame, step, None)


def _sources(dialogue: Dialogue, frame: Frame, step: Review) -> dict[str, Any]:
    """The arguments of the step's tool. A reopened card has those that it was made with."""
    if frame.detours and frame.review:
        return frame.review.made_with
    # A slot may be called `changes`.
    own = dict.fromkeys(name for name in _OWN if name != "changes" or not _takes_own_changes(dialogue, step))
    return {k: v for k, v in arguments(dialogue, frame, step, step.review, **own).items() if k not in own}


def _takes_own_changes(dialogue: Dialogue, step: Review) -> bool:
    return "changes" in step.args or "changes" in dialogue.definition.slots


def _generate(dialogue: Dialogue, frame: Frame, step: Review, state: Reviewing | None) -> Request | None:
    args, title = _sources(dialogue, frame, step), checklist.title(dialogue, frame, step)
    frame.phase = "fill"
    if state and give_way(dialogue, frame):
        return None
    title = state.card.title if state else title
    before = (state.made_with or state.args) if state else args
    changes = {name: [before[name], new] for name, new in args.items() if before.get(name, new) != new}
    wish = state.instruction if state else None
    if (state is None or changes) and (asked := wishes.take(frame, title, c.RegenerateCard)):
        wish = asked.value and str(asked.value)
    frame.context["wish"] = wish
    # A card that is made again for a correction keeps its wording, so no style is asked of it.
    usual = None if changes else dialogue.preferences.style_for(title)
    own = {"instruction": wish or usual, "previous": state and state.card.content, "changes": changes or None}
    parameters = dialogue.resources.tools[step.review].parameters
    own = {name: value for name, value in own.items() if name in parameters}
    return identified(dialogue, frame, step.review, own | args, "generate")


def _new(dialogue: Dialogue, frame: Frame, step: Review, args: dict[str, Any]) -> Reviewing:
    made = ledger.stamp(dialogue)
    card = Card(id=f"card-{made}", title=checklist.title(dialogue, frame, step), content=None)
    return Reviewing(
        card=card, args=_inputs(dialogue, step, args), place=frame.place, made_with=args, made=made
    )


def generated(dialogue: Dialogue, frame: Frame, asked: Request, content: Any) -> None:
    step = _step(dialogue, frame)
    if content is None and frame.review is None:
        raise RenderError(f"{asked.tool} gave nothing to review")
    if content is None:
        dialogue.turn.errors.append(f"{asked.tool} gave nothing to review.")
        dialogue.say(dialogue.render("utter_internal_error_rasa"))
        return hold(frame)
    own = _OWN[:2] if _takes_own_changes(dialogue, step) else _OWN
    args = {name: value for name, value in asked.args.items() if name not in own}
    state = frame.review = frame.review or _new(dialogue, frame, step, args)
    is_remade = not frame.detours and state.args != _inputs(dialogue, step, args)
    if not frame.detours:
        state.made_with, state.args = args, _inputs(dialogue, step, args)
    wish = frame.context.pop("wish", None)
    if is_remade and content == state.card.content:
        ledger.show(dialogue, state, state.card.version)
    else:
        ledger.add_version(dialogue, state, content, wish)
    # The correction is not the card's to undo.
    state.history = [] if is_remade else state.history
    return None


def _carry_out(dialogue: Dialogue, frame: Frame, step: Review, state: Reviewing) -> Request | None:
    accepts, content = state.decision == "accept", state.card.content
    if state.outcome == "accepted" and accepts and content == state.kept:
        ledger.leave_as_it_was(dialogue, frame)
        return None
    if state.outcome == "accepted":
        return take_back(dialogue, frame, state, "" if accepts else "utter_card_dropped")
    if not frame.detours:
        _note_where_it_lands(dialogue, frame, step, state)
    if not (accepts and step.apply):
        settle(dialogue, frame, "accepted" if accepts else "skipped")
        return None
    parameters = dialogue.resources.tools[step.apply].parameters
    own = {name: content for name in ("content", step.into) if name and name in parameters}
    return identified(dialogue, frame, step.apply, (state.lands_with or {}) | own, "apply")


def _note_where_it_lands(dialogue: Dialogue, frame: Frame, step: Review, state: Reviewing) -> None:
    """Keep the arguments of `apply`, for which the slots may hold other values when the card is reopened."""
    state.made_with = state.made_with or _sources(dialogue, frame, step)
    own = dict.fromkeys(filter(None, ("content", step.into)))
    try:
        state.lands_with = arguments(dialogue, frame, step, step.apply, **own) if step.apply else {}
    except RenderError as error:
        if state.decision == "accept" or isinstance(error, ExpiredError):
            raise


def settle(dialogue: Dialogue, frame: Frame, status: Literal["accepted", "skipped"]) -> None:
    state, step = frame.review, _step(dialogue, frame)
    assert state
    fills = step.into if ledger.is_latest(frame, state) else None
    if fills and status == "accepted":
        dialogue.set_slot(fills, state.card.content)
    applied = status == "accepted" and step.apply is not None
    state.undo, state.fixed = frame.undos[-1] if applied and step.undo else None, applied and not step.undo
    state.outcome, state.decision, state.decided = status, None, ledger.stamp(dialogue)
    state.kept = state.card.content if status == "accepted" else None
    state.card = state.card.model_copy(update={"status": status, "deadline": None})
    checklist.note_card(dialogue, frame, step, status)
    dialogue.turn.cards.append(state.card)
    frame.cards.append(state)
    frame.review, frame.phase = None, "leave"
    if frame.detours:
        ledger.end_detour(dialogue, frame)
        if fills and ledger.REVISIT not in frame.context:
            # Later steps may have read the slot.
            rewind(dialogue, frame, state.place)


def waiting_card(dialogue: Dialogue) -> Card | None:
    top = dialogue.top
    return top.review.card if top and top.review and dialogue.waiting is CARD else None


def is_no_guess(command: c.Command) -> bool:
    """Whether to keep a command from an unsure reading, where a remark on a card may look like a request."""
    if isinstance(command, c.SetSlot):
        return command.slot == CARD.collect
    return isinstance(command, c.CancelFlow | c.SkipQuestion | c.HumanHandoff | c.ChitChat | c.SearchAndReply)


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
    if card.content is None:
        # It was dropped before it was made, and is wanted after all.
        is_lost = state.decision == "decline"
        state.decision = "skip" if is_lost else "regenerate"
        return
    if card.deadline and dialogue.missed:
        hold(frame)  # The message could not be read at all, so it may have been an objection.
    declined, state.decision = state.decision == "decline", None
    card.deadline = _deadline(dialogue, frame, card)
    name = "utter_review_card_auto" if card.deadline else "utter_review_card"
    if state.outcome == "accepted" and card.content == state.kept:
        name = "utter_card_reopened"
    values = {"card": dict(card), "seconds": dialogue.definition.review_seconds}
    question = dialogue.render("utter_card_declined" if declined else name, frame, **values)
    question.buttons = _buttons(dialogue, frame, card)
    dialogue.say(question)
    dialogue.wait(frame)


def _buttons(dialogue: Dialogue, frame: Frame, card: Card) -> list[Button]:
    choices = [(choice, card) for choice in ("accept", "regenerate", "skip")]
    choices += [("previous", card)] if card.version > 1 else []
    earlier = [state for state in wishes.settled(frame) if ledger.may_reopen(dialogue, frame, state)]
    last = wishes.last_decision(frame)
    if last and (last is frame.review or isinstance(last, wishes.Asked) or any(last is s for s in earlier)):
        choices.append(("undo", card))
    by_title = {state.card.title: state.card for state in reversed(earlier) if state.card.title != card.title}
    choices += [("reopen", other) for other in by_title.values()][-MOST_REOPEN_BUTTONS:]
    return [
        button(
            dialogue.render(f"utter_button_{choice}", None, title=on.title).text, c.CardButton(on.id, choice)
        )
        for choice, on in choices
    ]


def _deadline(dialogue: Dialogue, frame: Frame, card: Card) -> str | None:
    """When the card will be accepted automatically. Only a step with an `undo` has a countdown."""
    counts_down = dialogue.session.auto_review and _step(dialogue, frame).undo and not frame.detours
    if not counts_down or frame.context.get(_HELD) == card.id:
        return None
    return (dialogue.now + timedelta(seconds=dialogue.definition.review_seconds)).isoformat()


def _inputs(dialogue: Dialogue, step: Review, args: dict[str, Any]) -> dict[str, Any]:
    """What a card was made from, and the slots that say where it lands."""
    where = (
        [slot for slot in slots_used(dialogue, step, step.apply) if slot != step.into] if step.apply else []
    )
    made_from = {name: value for name, value in args.items() if name != step.into}
    return {slot: dialogue.slot(slot) for slot in where} | made_from


def _step(dialogue: Dialogue, frame: Frame) -> Review:
    node = dialogue.node(frame)
    assert node and isinstance(node.step, Review)
    return node.step
