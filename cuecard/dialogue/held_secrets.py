"""Which of a customer's secrets a later turn may still put in a slot."""

from datetime import timedelta

from cuecard.core.masking import Masker, label_of, mask, unlabelled
from cuecard.dialogue.dialogue import Dialogue
from cuecard.language.secrets.held import HELD, HELD_SECONDS, HeldSecret

_QUOTED = 60
"""Characters on either side of a secret."""
_PLACE = "\x1f"


def held_secrets(dialogue: Dialogue) -> list[HeldSecret]:
    """Each lasts only while its message is in the history, so a restart or a rewind ends it."""
    session = dialogue.session
    return [
        held
        for held in HELD.of(session.uid)
        if held.turn < session.turns and dialogue.now - held.at < timedelta(seconds=HELD_SECONDS)
        if any((said.at, said.text) == (held.at, held.message) for said in session.history)
    ]


def hold_secrets(dialogue: Dialogue, spent: list[str]) -> None:
    """Hold those of this message. The `spent` ones went to a sensitive slot, and end with its flow."""
    turn, message = dialogue.turn, dialogue.turn.message or ""
    if not (turn.secrets or HELD.of(dialogue.session.uid)):
        return
    held = {unlabelled(each.secret): each for each in held_secrets(dialogue)}
    # The whole message is a secret if it answers a sensitive question.
    for secret in filter(label_of, turn.secrets if message not in turn.secrets else ()):
        marked = Masker([secret]).replace(message.replace(_PLACE, " "), lambda _: _PLACE)
        before, place, after = mask(marked, turn.secrets).partition(_PLACE)
        if place:
            quote = before[-_QUOTED:], after.partition(_PLACE)[0][:_QUOTED]
            held[unlabelled(secret)] = HeldSecret(
                secret, *quote, turn.number, dialogue.now, mask(message, turn.secrets)
            )
    is_spent = Masker(spent).holds
    HELD.put(dialogue.session.uid, [each for each in held.values() if not is_spent(each.secret)])
