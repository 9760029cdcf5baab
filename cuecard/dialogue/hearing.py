"""The local reader, with the set phrases and the records' fields that the dialogue now calls for."""

from dataclasses import replace

from cuecard.core.commands import (
    AcceptCard,
    Clarify,
    Command,
    EditCard,
    Quote,
    SearchAndReply,
    SetSlot,
    StartFlow,
    UseLastChoices,
)
from cuecard.definition.flows import Collect, Review
from cuecard.dialogue.cards.review import is_no_guess, waiting_card
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.record_slots import for_reader, from_reader, rechosen
from cuecard.dialogue.guards.starts import with_another_run
from cuecard.dialogue.proposals.alternatives import picked_words
from cuecard.dialogue.proposals.confirmation import as_chosen, waiting_proposal
from cuecard.dialogue.situation import situation
from cuecard.language.reader import Reader, Reading
from cuecard.language.reader.turn import NOT_PLAIN
from cuecard.language.shortcuts import read_card, read_mode, says_only
from cuecard.language.situation import Situation
from cuecard.language.wording import has_grammar

_NOTICES = ("utter_need_clear_yes", "utter_not_done_yet", "utter_yes_too_early", "utter_values_changed")


def read_locally(dialogue: Dialogue, reader: Reader, message: str) -> Reading:
    now = _situation(dialogue)
    if command := _set_phrase(dialogue, reader, message, now):
        # With no colon, "change the title to ..." may give the new title or say what it should be like.
        if isinstance(command, EditCard) and not {":", "："} & set(message):
            return Reading([command], False, "it may be an instruction")
        return Reading([command], True, "a set phrase")
    if now.asked is None:
        # Naming a flow is not asking for last time's choices, though that button's title names it too.
        others = [o for o in now.offered if not any(isinstance(c, UseLastChoices) for c in o.commands)]
        now = replace(now, offered=others)
    reading = reader.read(message, for_reader(dialogue, now))
    commands = from_reader(dialogue, reading.commands)
    if not reading.sure:
        commands = rechosen(dialogue, now, commands, lambda s: reader.read(message, s).commands) or commands
        # What the caller gave with this message is the answer, whatever the words beside it.
        commands = [c for c in commands if getattr(c, "slot", None) not in (dialogue.context.slots or ())]
    commands = with_another_run(dialogue, commands)
    if reading.sure and dialogue.has_model and _may_mean_last_values(dialogue, commands):
        return Reading(commands, False, "it may mean the values of the last request")
    # A request that was read clearly stands, though the yes beside it does not count.
    if waiting_card(dialogue) and not reading.sure and reading.why != NOT_PLAIN:
        commands = list(filter(is_no_guess, commands))
    # A value that comes with the words that it was guessed from is read back.
    guessed = from_reader(dialogue, [*reading.guesses])
    commands = [each for c in commands for each in ((c, Quote(message)) if c in guessed else (c,))]
    return Reading(commands, reading.sure, reading.why)


def _may_mean_last_values(dialogue: Dialogue, commands: list[Command]) -> bool:
    """Whether a new flow would ask for what the last write was given, as in "book the afternoon too"."""
    ended = dialogue.session.ended
    if not (ended and ended.wrote) or dialogue.active:
        return False
    given = {command.slot for command in commands if isinstance(command, SetSlot)}
    return any(
        slot not in given and ended.slots.get(slot) is not None and dialogue.slot(slot) is None
        for command in commands
        if isinstance(command, StartFlow)
        for slot, step in dialogue.definition.collects(command.flow).items()
        if not step.always_asks
    )


def hears_yes(dialogue: Dialogue, reader: Reader, message: str) -> bool:
    """Whether a yes that was read in the message counts as consent to the question or card that waits."""
    words = pressed_payload(dialogue, message) or message
    verdict = reader.consent(words, for_reader(dialogue, _situation(dialogue)))
    was_understood = dialogue.turn.reader in ("model", "given")
    return verdict.plain or (was_understood and not verdict.veto and not _needs_plain_yes(dialogue))


def _needs_plain_yes(dialogue: Dialogue) -> bool:
    node = dialogue.node(dialogue.top) if dialogue.top else None
    own = node.step.consent if node and isinstance(node.step, Collect | Review) else None
    return (own or dialogue.definition.consent) == "plain"


def _situation(dialogue: Dialogue) -> Situation:
    """A confirmation shows all that its turn said, and a card shows its content."""
    now, card = situation(dialogue), waiting_card(dialogue)
    if not now.confirming:
        return now
    # A word of the question may be an order to do it, which the "have" of "I haven't done anything" is not.
    said = "\n".join(r.text for r in dialogue.session.last_replies if r.response not in _NOTICES)
    picked = picked_words(frame.context["calls"] if (frame := waiting_proposal(dialogue)) else [])
    return replace(
        now, said=as_chosen(dialogue, said), card=str(card.content) if card else None, picked=picked
    )


def _set_phrase(dialogue: Dialogue, reader: Reader, message: str, now: Situation) -> Command | None:
    if not has_grammar(dialogue.voice.language):
        return None  # An English phrase may be another word there, as "auto" is.
    if dialogue.definition.has_cards and (mode := read_mode(message, dialogue.locale)):
        return mode
    if card := waiting_card(dialogue):
        command = read_card(message, dialogue.locale, card.title)
        is_doubtful = isinstance(command, AcceptCard) and not (
            says_only(message, dialogue.locale, "onward") or reader.consent(message, now).plain
        )
        return None if is_doubtful else command
    offers = [c for option in now.offered for c in option.commands if isinstance(c, UseLastChoices)]
    if dialogue.preferences.flows and says_only(message, dialogue.locale, "same"):
        return offers[0] if offers else UseLastChoices(now.flow or list(dialogue.preferences.flows)[-1])
    yes_or_no = now.asked is not None and dialogue.definition.slots[now.asked].type == "bool"
    if offers and now.asked and not yes_or_no and reader.small_talk(message) in ("yes", "ok"):
        return offers[0]
    return None


def pressed_payload(dialogue: Dialogue, message: str) -> str | None:
    """The payload of the offered button whose title or payload the message is."""
    buttons = dialogue.session.buttons
    typed = message.strip().casefold()
    payloads = {b.payload for b in buttons if typed in (b.title.casefold(), b.payload.casefold())}
    return payloads.pop() if len(payloads) == 1 else None


def read_plain_payload(dialogue: Dialogue, reader: Reader, payload: str) -> list[Command]:
    """A payload in plain words was written by the author to be understood, so it needs no model."""
    commands = reader.read(payload, replace(_situation(dialogue), offered=())).commands
    return [] if any(isinstance(command, Clarify | SearchAndReply) for command in commands) else commands
