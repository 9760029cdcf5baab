"""Which question a message answers: only one that the customer had been shown."""

from cuecard.core import commands as c
from cuecard.core.buttons import marked, marks_in, new_mark, unmarked
from cuecard.core.masking import mask
from cuecard.core.record import Button
from cuecard.dialogue.acknowledging import CHANGED
from cuecard.dialogue.dialogue import CARD, Dialogue
from cuecard.dialogue.guards.payloads import read_payload
from cuecard.dialogue.resources import HANDOFF

_ANSWER_NO_QUESTION = (
    *(c.StartFlow, c.ApprovedReply, c.HumanHandoff, c.Restart, c.SessionStart, c.ReviewMode),
    c.CardButton,  # It names its card.
)
_SAY_NOTHING_WAS_DONE = frozenset({"utter_need_clear_yes", "utter_yes_too_early"})


def mark_buttons(dialogue: Dialogue) -> None:
    """Give this turn's buttons its mark. One that means the same at any time needs none."""
    turn = dialogue.turn
    if not turn.buttons:
        return
    # A turn that runs again after a crash gets the same mark. One that replaces it after a rewind does not.
    mark = new_mark(dialogue.session.uid, turn.number, turn.at, mask(turn.text, turn.secrets))

    def with_mark(button: Button) -> Button:
        commands = read_payload(dialogue.resources, unmarked(button.payload))
        if commands and all(isinstance(command, _ANSWER_NO_QUESTION) for command in commands):
            return button
        return Button(title=button.title, payload=marked(button.payload, mark))

    turn.replies = [r.model_copy(update={"buttons": list(map(with_mark, r.buttons))}) for r in turn.replies]


def keep_buttons_apart(dialogue: Dialogue) -> None:
    """Messages that came together are read as one text, of which a payload cannot be a part.

    The last of them stands, and no yes: one of the others may have taken it back.
    """
    lines = (dialogue.turn.message or "").split("\n")
    pressed = [line for line in lines if marks_in(line) or _is_payload(dialogue, line)] if lines[1:] else []
    if pressed and not _is_payload(dialogue, "\n".join(lines)):
        kept = lines[-1:] if lines[-1] in pressed else [line for line in lines if line not in pressed]
        dialogue.turn.message = "\n".join(kept)
        if len(set(lines)) > 1:
            dialogue.passed_over, dialogue.session.asking = True, None


def _is_payload(dialogue: Dialogue, text: str) -> bool:
    return read_payload(dialogue.resources, text) not in (None, [c.CannotHandle()])


def take_mark(dialogue: Dialogue) -> bool:
    """Take the mark off a pressed button. False if the button belongs to an earlier question."""
    turn, session = dialogue.turn, dialogue.session
    if not (turn.message and (marks := marks_in(turn.message))):
        return True
    if marks - {mark for r in session.last_replies for b in r.buttons for mark in marks_in(b.payload)}:
        return False
    turn.message = unmarked(turn.message)
    return True


def note_question(dialogue: Dialogue) -> None:
    """As a message arrives: which confirmation it replies to, and whether the customer can have seen that."""
    session, top, step, shown = dialogue.session, dialogue.top, dialogue.waiting, dialogue.context.last_turn
    if shown is not None and shown < max(session.spoke, 1):
        session.asking = None
    if top and step and step.confirms and step is not CARD and dialogue.resources.leads_to_write(top):
        dialogue.replied_to = top.run, sum(top.visits.values())


def tell_if_not_done(dialogue: Dialogue) -> None:
    """A reply to a confirmation that leaves its write still to be made is told so."""
    run, attempts = dialogue.replied_to or (None, 0)
    frame, replies = dialogue.frame(run), dialogue.turn.replies
    if (
        frame is None
        or sum(frame.visits.values()) > attempts
        or (frame.consent and frame.consent.given is False)
    ):
        return
    if dialogue.declined or not replies or any(reply.response in _SAY_NOTHING_WAS_DONE for reply in replies):
        return
    wrote = any(call.write and call.name != HANDOFF for call in dialogue.turn.tool_calls)
    reply = dialogue.render("utter_not_done_yet", None, more=bool(frame.frozen or wrote))
    asked_again = dialogue.asking == frame.run and dialogue.waiting and dialogue.waiting.confirms
    changes = [after for after, told in enumerate(replies, 1) if told.response == CHANGED]
    at = len(replies) - 1 if asked_again else max(changes, default=0)
    replies.insert(at, reply)
    dialogue.outdated += at < dialogue.outdated
