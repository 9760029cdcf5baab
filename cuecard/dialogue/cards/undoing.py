"""Taking an accepted card's write back."""

from cuecard.core.calls import Request
from cuecard.core.session import Frame, Reviewing
from cuecard.dialogue.cards import ledger
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.calls import identified


def take_back(dialogue: Dialogue, frame: Frame, state: Reviewing, tell: str = "") -> Request | None:
    """Ask for the card's undo, if it needs one. `tell` is the response that says so once it is done."""
    state.taking_back = tell
    frame.context.pop("incomplete", None)
    if state.undo is None:
        return None
    if state.undo in frame.undos:
        frame.undos.remove(state.undo)
    # The outcome of an undo is booked against the last of the list.
    frame.undos.append(state.undo)
    return identified(dialogue, frame, state.undo.tool, state.undo.args, "undo")


def finish_taking_back(dialogue: Dialogue, frame: Frame) -> bool:
    """Book the undo that has just run. True if there was one.

    After one that failed, the card may still be in force, so it is never applied a second time.
    """
    state = next((s for s in (frame.review, *frame.cards) if s and s.taking_back is not None), None)
    if state is None:
        return False
    tell, state.taking_back, state.undo = state.taking_back, None, None
    if frame.context.pop("incomplete", False):
        state.fixed = True
        if state is frame.review and frame.detours:
            ledger.leave_as_it_was(dialogue, frame)
        return True
    step = ledger.step_at(dialogue, state)
    if step and step.into and (state.card.content is None or dialogue.slot(step.into) == state.kept):
        dialogue.reset_slot(step.into)
    state.outcome = None
    if tell:
        dialogue.say(dialogue.render(tell, None, title=title_of(dialogue, state)))
    return True


def give_up_abandoned(dialogue: Dialogue, frame: Frame, state: Reviewing) -> Request | None:
    """Undo a card on a branch that the run has left, and then forget it."""
    if state.outcome == "accepted" and not state.fixed:
        return take_back(dialogue, frame, state, "utter_card_abandoned")
    frame.cards = [other for other in frame.cards if other is not state]
    if state.card.status == "accepted" and state.outcome is None:
        dialogue.turn.cards.append(state.card.model_copy(update={"status": "discarded"}))
    return None


def title_of(dialogue: Dialogue, state: Reviewing) -> str:
    """A card that was stored before versions were kept may go by its step."""
    step = ledger.step_at(dialogue, state)
    if state.card.title or step is None:
        return state.card.title
    return dialogue.label(step.into or step.review)
