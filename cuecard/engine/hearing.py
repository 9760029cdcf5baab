"""The local reader, with the set phrases and stand-ins that the dialogue's present state calls for."""

from cuecard.core.commands import Clarify, Command, SearchAndReply, UpdateField, UseLastChoices
from cuecard.dialogue.dialogue import CARD
from cuecard.dialogue.interview.sitting import Sitting
from cuecard.dialogue.situation import situation
from cuecard.dialogue.standins import for_reader, from_reader
from cuecard.engine.work import Work
from cuecard.language.reader import Reading
from cuecard.language.shortcuts import read_card, read_mode, says_only
from cuecard.language.situation import Situation


def read_locally(work: Work) -> Reading:
    d, now = work.d, situation(work.d)
    if command := _set_phrase(work, now):
        return Reading([command], True, "a set phrase")
    reading = work.kit.reader.read(work.message, for_reader(d, now))
    commands = from_reader(d, reading.commands)
    if d.interviewing and (field := d.interviewing.asked):
        view = Sitting.of(d, d.interviewing).artifact.fields.get(field)
        unclear = not reading.sure and all(isinstance(c, Clarify | SearchAndReply) for c in commands)
        asks = work.message.rstrip().endswith(("?", "？"))
        # An interview's answers are prose, which is kept whole.
        prose = (
            view and view.kind in ("text", "any") and commands[:1] and isinstance(commands[0], UpdateField)
        )
        if (unclear and not asks) or (prose and len(work.message.split()) > WORDS_OF_A_NAME):
            commands = [UpdateField(field, work.message.strip())]
    return Reading(commands, reading.sure, reading.why)


WORDS_OF_A_NAME = 6
"""A longer answer is not a name with a few words round it."""


def _set_phrase(work: Work, now: Situation) -> Command | None:
    d, message = work.d, work.message
    if work.kit.has_cards and (mode := read_mode(message, d.locale)):
        return mode
    if d.waiting is CARD:
        return read_card(message, d.locale)
    offers = [c for option in now.offered for c in option.commands if isinstance(c, UseLastChoices)]
    if d.preferences.flows and says_only(message, d.locale, "same"):
        return offers[0] if offers else UseLastChoices(now.flow or list(d.preferences.flows)[-1])
    yes_or_no = now.asked is not None and d.definition.slots[now.asked].type == "bool"
    if offers and now.asked and not yes_or_no and work.kit.reader.small_talk(message) in ("yes", "ok"):
        return offers[0]
    return None
