"""Carrying out what the customer asked of cards, one move at a time, between the steps of a run."""

from datetime import date
from decimal import Decimal
from typing import Any

from cuecard.core import commands as c
from cuecard.core.calls import Request
from cuecard.core.codec import plain
from cuecard.core.errors import UnreadableError
from cuecard.core.session import Frame, Reviewing
from cuecard.dialogue.cards import ledger, wishes
from cuecard.dialogue.cards.review import hold
from cuecard.dialogue.cards.undoing import finish_taking_back, give_up_abandoned, take_back
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.records import unpacked
from cuecard.language.numbers import read_number


def tend_cards(dialogue: Dialogue, frame: Frame) -> Request | bool:
    """Run before each step. Returns an undo to call, or whether something was done instead of the step."""
    if not dialogue.definition.has_cards:
        return False
    ledger.upgrade(dialogue, frame)
    if finish_taking_back(dialogue, frame):
        return True
    if frame.review and frame.review.decision in ("accept", "skip", "regenerate"):
        return False
    if state := ledger.abandoned(dialogue, frame):
        return give_up_abandoned(dialogue, frame, state) or True
    for asked in wishes.waiting(frame):
        state = None if isinstance(asked.command, c.UndoCard) else wishes.find(frame, asked.title)
        is_behind = state is not frame.review and any(state is other for other in ledger.open_cards(frame))
        if isinstance(asked.command, c.UndoCard) or (state and not is_behind):
            wishes.remove(frame, asked)
            return (_move(dialogue, frame, state, asked.command) if state else _undo(dialogue, frame)) or True
    return False


def _move(dialogue: Dialogue, frame: Frame, state: Reviewing, command: c.Command) -> Request | None:
    if state is not frame.review and not _reopen(
        dialogue, frame, state, to_drop=isinstance(command, c.DropCard)
    ):
        return None
    match command:
        case c.RegenerateCard(value=wish):
            state.decision, state.instruction = "regenerate", wish and str(wish)
        case c.EditCard(value=value):
            _edit(dialogue, frame, state, value)
        case c.RestoreCard(version=version):
            _restore(dialogue, frame, state, version)
        case c.DropCard() | c.SkipQuestion():
            state.decision = "skip"
    return None


def _reopen(dialogue: Dialogue, frame: Frame, state: Reviewing, *, to_drop: bool = False) -> bool:
    if not ledger.may_reopen(dialogue, frame, state, to_drop=to_drop):
        _stop_countdown(frame)
        if not any(reply.response == "utter_already_done" for reply in dialogue.turn.replies):
            dialogue.say(dialogue.render("utter_already_done"))
        return False
    ledger.begin_detour(dialogue, frame, state)
    state.reopened = ledger.stamp(dialogue)
    _stop_countdown(frame)
    return True


def _stop_countdown(frame: Frame) -> None:
    """A card that the customer has gone back to waits for their word."""
    if frame.review:
        hold(frame)
        frame.review.decision = None


def _undo(dialogue: Dialogue, frame: Frame) -> Request | None:
    last = wishes.last_decision(frame)
    if last is None:
        dialogue.say(dialogue.render("utter_nothing_to_undo"))
        _stop_countdown(frame)
    elif isinstance(last, wishes.Asked):
        wishes.remove(frame, last)
        if frame.review:
            # With a new id, the same button pressed twice does not go on to undo an earlier decision.
            ledger.show(dialogue, frame.review, frame.review.card.version)
        dialogue.say(dialogue.render("utter_card_undone", None, title=last.title))
    elif last is not frame.review:
        return (
            take_back(dialogue, frame, last, "utter_card_undone") if _reopen(dialogue, frame, last) else None
        )
    elif frame.detours and last.outcome and not (last.history and last.history[-1][0] > last.reopened):
        ledger.leave_as_it_was(dialogue, frame)
    else:
        _go_to(dialogue, frame, last, last.history.pop()[1])
    return None


def _restore(dialogue: Dialogue, frame: Frame, state: Reviewing, version: Any) -> None:
    count, before = len(ledger.versions_of(state)), state.card.version
    number = before - 1 if version is None else int(version) if str(version)[:9].isdecimal() else 0
    if not 1 <= number <= count:
        dialogue.say(dialogue.render("utter_no_such_version", None, title=state.card.title, count=count))
        return _stop_countdown(frame)
    state.history += [(ledger.stamp(dialogue), before)] if number != before else []
    return _go_to(dialogue, frame, state, number)


def _go_to(dialogue: Dialogue, frame: Frame, state: Reviewing, number: int) -> None:
    ledger.show(dialogue, state, number)
    _stop_countdown(frame)
    dialogue.say(dialogue.render("utter_card_restored", None, card=dict(state.card)))


def _edit(dialogue: Dialogue, frame: Frame, state: Reviewing, value: Any) -> None:
    """The customer's version takes the card's place, in the same form, and still has to be accepted."""
    try:
        content = _like(dialogue, state.card.content, value)
    except UnreadableError:
        dialogue.say(dialogue.render("utter_slot_rejection", None, label=state.card.title, value=value))
        hold(frame)
    else:
        ledger.add_version(dialogue, state, content)
        state.is_own = True


def _retyped(dialogue: Dialogue, old: Any, new: Any) -> Any:
    """A client gets decimals and dates as text, and sends them back so. They keep their types."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: _retyped(dialogue, old.get(key), item) for key, item in new.items()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [_retyped(dialogue, *pair) for pair in zip(old, new, strict=True)]
    if not isinstance(new, str) or not isinstance(old, Decimal | date):
        return new
    if new == plain(old):
        return old
    if isinstance(old, Decimal):
        return read_number(new, dialogue.locale)
    try:
        return type(old).fromisoformat(new)
    except ValueError:
        raise UnreadableError("It has another form.") from None


def _like(dialogue: Dialogue, old: Any, value: Any) -> Any:
    new = unpacked(value)
    if isinstance(old, str):
        return value if isinstance(value, str) else dialogue.show(value)
    if isinstance(old, dict) and isinstance(new, dict) and new.keys() <= old.keys():
        return old | _retyped(dialogue, old, new)
    if isinstance(old, list) and isinstance(new, list):
        return _retyped(dialogue, old, new)
    if isinstance(old, list) and isinstance(new, str) and all(isinstance(item, str) for item in old):
        return [line.strip() for line in new.splitlines() if line.strip()]
    if isinstance(old, int | float | Decimal) and not isinstance(value, dict | list):
        return read_number(value, dialogue.locale)
    raise UnreadableError("It has another form.")
