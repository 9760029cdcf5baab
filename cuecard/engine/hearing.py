"""The local reader, with the set phrases and stand-ins that the dialogue's present state calls for."""

from dataclasses import replace

from cuecard.core.commands import Clarify, Command, SearchAndReply, UseLastChoices
from cuecard.dialogue.cards import is_no_guess, waiting_card
from cuecard.dialogue.interview.sitting import Sitting
from cuecard.dialogue.interview.unaided import hear
from cuecard.dialogue.situation import situation
from cuecard.dialogue.standins import for_reader, from_reader, rechosen
from cuecard.engine.work import Work
from cuecard.language.reader import Reading
from cuecard.language.shortcuts import read_card, read_mode, says_only
from cuecard.language.situation import Situation


def read_locally(work: Work) -> Reading:
    d, now = work.d, situation(work.d)
    if command := _set_phrase(work, now):
        return Reading([command], True, "a set phrase")
    if now.asked is None:
        # Naming a flow is not asking for last time's choices, though that button's title names it too.
        others = [o for o in now.offered if not any(isinstance(c, UseLastChoices) for c in o.commands)]
        now = replace(now, offered=others)
    reading = work.kit.reader.read(work.message, for_reader(d, now))
    commands = from_reader(d, reading.commands)
    if not reading.sure:
        commands = (
            rechosen(d, now, commands, lambda s: work.kit.reader.read(work.message, s).commands) or commands
        )
    if waiting_card(d) and not reading.sure:
        commands = list(filter(is_no_guess, commands))
    if d.interviewing:
        small_talk = work.kit.reader.small_talk(work.message)
        commands = hear(Sitting.of(d, d.interviewing), replace(reading, commands=commands), small_talk)
    return Reading(commands, reading.sure, reading.why)


def _set_phrase(work: Work, now: Situation) -> Command | None:
    d, message = work.d, work.message
    if d.definition.has_cards and (mode := read_mode(message, d.locale)):
        return mode
    if card := waiting_card(d):
        return read_card(message, d.locale, card.title)
    offers = [c for option in now.offered for c in option.commands if isinstance(c, UseLastChoices)]
    if d.preferences.flows and says_only(message, d.locale, "same"):
        return offers[0] if offers else UseLastChoices(now.flow or list(d.preferences.flows)[-1])
    yes_or_no = now.asked is not None and d.definition.slots[now.asked].type == "bool"
    if offers and now.asked and not yes_or_no and work.kit.reader.small_talk(message) in ("yes", "ok"):
        return offers[0]
    return None


def pressed_payload(work: Work) -> str | None:
    """The payload of the offered button whose title or payload the message is."""
    buttons = work.d.session.buttons
    typed = work.message.strip().casefold()
    payloads = {b.payload for b in buttons if typed in (b.title.casefold(), b.payload.casefold())}
    return payloads.pop() if len(payloads) == 1 else None


def read_plain_payload(work: Work, payload: str) -> list[Command]:
    """A payload in plain words was written by the author to be understood, so it needs no model."""
    commands = work.kit.reader.read(payload, replace(situation(work.d), offered=())).commands
    return [] if any(isinstance(command, Clarify | SearchAndReply) for command in commands) else commands
