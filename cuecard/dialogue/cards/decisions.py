"""What one message means for the cards: its buttons, its yes, and the moves that it asks for."""

from collections.abc import Callable, Sequence
from itertools import takewhile

from cuecard.core import commands as c
from cuecard.core.record import Card
from cuecard.core.session import Frame, Reviewing
from cuecard.definition.flows import is_pattern
from cuecard.dialogue.cards import ledger, wishes
from cuecard.dialogue.cards.review import DROPPED, hold, waiting_card
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.frames import end
from cuecard.dialogue.guards.screened import UNCLEAR, ScreenedCommands
from cuecard.language.shortcuts import may_object, says_only
from cuecard.language.wording import has_grammar

CardChange = c.RegenerateCard | c.EditCard | c.RestoreCard
"""These are for the card that the last `ReopenCard` before them names, or else for the one that waits."""
CardMove = CardChange | c.UndoCard | c.ReopenCard | c.DropCard

_CHOICES = {
    "accept": c.AcceptCard(),
    "regenerate": c.RegenerateCard(),
    "skip": c.SkipQuestion(),
    "previous": c.RestoreCard(),
    "undo": c.UndoCard(),
}


def pressed(dialogue: Dialogue, commands: list[c.Command], screened: ScreenedCommands) -> list[c.Command]:
    """Replace each card button with the command that it means, or refuse it if its card is gone."""
    standing = list[c.Command]()
    for command in commands:
        if meant := _meant(dialogue, command) if isinstance(command, c.CardButton) else command:
            standing.append(meant)
        else:
            screened.refuse(command, "that card is no longer waiting", None)
            dialogue.say(dialogue.render("utter_button_out_of_date"))
    return standing


def _meant(dialogue: Dialogue, press: c.CardButton) -> c.Command | None:
    card, frame = waiting_card(dialogue), ledger.run_with_cards(dialogue)
    if card and press.card == card.id:
        return _CHOICES.get(press.choice)
    state = next((s for s in wishes.settled(frame) if s.card.id == press.card), None) if frame else None
    if not (frame and state and state is wishes.find(frame, state.card.title)):
        return None
    if press.choice == "undo" and state is wishes.last_decision(frame):
        return c.UndoCard()
    return c.ReopenCard(state.card.title) if press.choice == "reopen" else None


def addressed(dialogue: Dialogue, earlier: Sequence[c.Command]) -> Card | None:
    """The card that a change is for, given the commands before it. One still to be made has no content."""
    frame = ledger.run_with_cards(dialogue)
    names = [command.card for command in earlier if isinstance(command, c.ReopenCard)]
    if not (frame and names):
        return frame.review.card if frame and frame.review else None
    state = wishes.find(frame, wishes.resolve(dialogue, frame, names[-1]) or "")
    return state.card if state else Card(id="", title=names[-1], content=None)


def takes_back_yes(dialogue: Dialogue, commands: Sequence[c.Command]) -> bool:
    """Whether the message changes the very thing that its yes is to. At a confirmation, any card is that."""
    card, frame = waiting_card(dialogue), dialogue.active
    moves = [command for command in commands if isinstance(command, CardMove)]
    if not (card and frame):
        return bool(moves) and dialogue.top is frame
    named = [move.card for move in moves if isinstance(move, c.ReopenCard | c.DropCard)]
    own = takewhile(lambda move: not isinstance(move, c.ReopenCard), moves)
    is_changed = c.UndoCard() in moves or any(isinstance(move, CardChange) for move in own)
    return is_changed or any(wishes.resolve(dialogue, frame, name) == card.title for name in named)


def decide(dialogue: Dialogue, screened: ScreenedCommands, declines: Callable[[], bool]) -> bool:
    """Apply a message to the cards. True if it was about them."""
    frame, card, message = dialogue.top, waiting_card(dialogue), dialogue.turn.message or ""
    if card and card.deadline and screened.has(c.CancelFlow) and says_only(message, dialogue.locale, "pause"):
        screened.withdraw(c.CancelFlow(), "it stops the countdown, not the flow")
    if not dialogue.definition.has_cards or screened.has(c.CancelFlow):
        return False
    if card and screened.reason == "cannot_handle_no_consent" and screened.accepted:
        # The rest of the message is answered, which must not pass for the card's being used.
        dialogue.say(dialogue.render("utter_card_not_used", None, title=card.title))
    has_moves = _queue_moves(dialogue, screened)
    if not (frame and frame.review and card) or (screened.has(c.ReviewMode) and not screened.consent):
        return has_moves
    if screened.consent or (not has_moves and _lets_it_pass(dialogue, card, screened, declines)):
        frame.review.decision, dialogue.agreed = "accept", True
        return True
    # A button of a card that is gone says nothing about this one, and nor does a yes that was sent twice.
    is_stale = dialogue.turn.reader == "button" and not (
        screened.accepted or screened.reason or screened.unsettled
    )
    return has_moves or is_stale or screened.early_yes or _hold_if_unsure(dialogue, frame, card, screened)


def _queue_moves(dialogue: Dialogue, screened: ScreenedCommands) -> bool:
    """Note what the message asks of cards, in its order. True if it asks anything."""
    skips = waiting_card(dialogue) is not None
    moves = [x for x in screened.accepted if isinstance(x, CardMove) or (skips and x == c.SkipQuestion())]
    frame = ledger.run_with_cards(dialogue) if moves else None
    if frame is None:
        if moves:
            undoes = c.UndoCard() in moves
            dialogue.say(
                dialogue.render("utter_nothing_to_undo" if undoes else "utter_no_such_card", titles=[])
            )
        return bool(moves)
    ledger.upgrade(dialogue, frame)
    if frame not in dialogue.session.stack:
        ledger.revive(dialogue, frame)
    _leave_questions(dialogue, screened)
    waits = title = frame.review.card.title if frame.review else None
    for move in moves:
        if isinstance(move, c.ReopenCard | c.DropCard):
            title = _named(dialogue, frame, move, is_bare=len(moves) == 1)
        target = "" if isinstance(move, c.UndoCard) else waits if isinstance(move, c.SkipQuestion) else title
        if target is not None:
            wishes.add(dialogue, frame, target, move)
    return True


def _leave_questions(dialogue: Dialogue, screened: ScreenedCommands) -> None:
    """A repair's question that the customer has passed over for a card is not put again."""
    top = dialogue.top
    is_open = top and top.phase == "asked" and screened.consent is None and top.run not in screened.changes
    if top and is_open and is_pattern(top.flow):
        end(dialogue, top, "cancelled")


def _named(dialogue: Dialogue, frame: Frame, move: c.ReopenCard | c.DropCard, *, is_bare: bool) -> str | None:
    """The title that a move names. The customer is told if there is none, or if that card has to wait."""
    title = wishes.resolve(dialogue, frame, move.card)
    if title is None:
        dialogue.say(dialogue.render("utter_no_such_card", None, titles=wishes.titles(dialogue, frame)))
        if frame.review:
            hold(frame)
        return None
    state, behind = wishes.find(frame, title), ledger.open_cards(frame)[1:]
    is_later = state is None or any(state is other for other in behind)
    if isinstance(move, c.DropCard):
        frame.context[DROPPED] = sorted({*frame.context.get(DROPPED, ()), title})
        if is_later or (state and state.outcome != "accepted"):
            dialogue.say(dialogue.render("utter_card_dropped", None, title=title))
    elif is_bare and behind and state is behind[0] and _is_untouched(frame.review):
        ledger.leave_as_it_was(dialogue, frame)
    elif is_later:
        wishes.take(frame, title, c.DropCard)
        dialogue.say(dialogue.render("utter_card_later", None, title=title))
    return title


def _is_untouched(state: Reviewing | None) -> bool:
    return state is not None and state.outcome == "accepted" and state.card.content == state.kept


def _hold_if_unsure(dialogue: Dialogue, frame: Frame, card: Card, screened: ScreenedCommands) -> bool:
    """Hold the card if the message may have been an objection to it. True if it was held."""
    # What cannot be placed is most likely a complaint, so the reply says what can be done about the card.
    unplaced = not (screened.accepted or screened.invalid) and screened.reason in (None, UNCLEAR)
    if unplaced:
        dialogue.miss()
    is_refused = any(refused.command.startswith(c.EditCard.keyword) for refused in screened.refused)
    if held := bool(unplaced or card.deadline or screened.consent is not None or is_refused):
        hold(frame)
    return held


def _lets_it_pass(
    dialogue: Dialogue, card: Card, screened: ScreenedCommands, declines: Callable[[], bool]
) -> bool:
    """Whether, during a countdown, the message is plainly about something else."""
    message = dialogue.turn.message or ""
    if not card.deadline or screened.consent is not None or screened.early_yes:
        return False
    if screened.unsettled or says_only(message, dialogue.locale, "another"):
        return False
    if any(says_only(message, dialogue.locale, key) for key in ("onward", "courtesy")):
        return True
    if screened.refused or screened.has(c.HumanHandoff, c.Restart, c.Clarify):
        return False
    # In a language with no list of objections, any message may be one.
    objects = not has_grammar(dialogue.voice.language) or may_object(message, dialogue.locale, card.title)
    if dialogue.turn.reader != "button" and (objects or declines()):
        return False
    # To the local reader, any question that it cannot place is one to search for.
    asks = (
        screened.has(c.SearchAndReply)
        and dialogue.turn.reader != "local"
        and message.rstrip().endswith(("?", "？"))
    )
    flows = (c.StartFlow, c.ResumeFlow, c.StartAnother, c.UseLastChoices)
    return asks or screened.has(*flows, c.ApprovedReply, c.CallTool)
