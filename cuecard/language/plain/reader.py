"""The local reader of an assistant that speaks a language with no grammar."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

from cuecard.core.commands import (
    ApprovedReply,
    ChitChat,
    Clarify,
    Command,
    ReviewMode,
    SearchAndReply,
    SetSlot,
    SkipQuestion,
    StartFlow,
)
from cuecard.core.errors import UnreadableError
from cuecard.definition.model import Definition
from cuecard.definition.slots import Slot
from cuecard.language.embeddings import Embedder
from cuecard.language.facts import has_question, tokens
from cuecard.language.numbers import find_numbers
from cuecard.language.plain.consent import NO_ASSENT, Question, is_plain_yes, judge
from cuecard.language.plain.phrasebook import Phrasebook, clauses_of
from cuecard.language.reader import Reader, Reading
from cuecard.language.reader.consent import ConsentVerdict
from cuecard.language.reader.talk import ORDERS, SmallTalk, small_talk
from cuecard.language.reader.turn import NOT_PLAIN
from cuecard.language.situation import Situation
from cuecard.language.values import coerce
from cuecard.language.wording import has_grammar, language_of

_ACTS = ("yes", "no", "cancel", "skip", "repeat", "person", "thanks", "greeting", "goodbye", "auto", "manual")
_TYPED = ("int", "float", "money", "date", "time", "datetime", "categorical", "email", "phone", "pattern")
_BY_MEANING = (StartFlow, Clarify, SearchAndReply, ApprovedReply)
_FOR_THE_MODEL = "it is neither a plain act nor a bare value"
_EDGES = " \n.,。、!！¡"


class PlainReader(Reader):
    """Sure only of an option's label, a plain act, and a message that is nothing but the value asked for."""

    def __init__(self, definition: Definition, embedder: Embedder) -> None:
        super().__init__(definition, embedder)
        self._definition = definition
        self._book = cache(lambda language: Phrasebook(language, definition.language_file(language)))
        self._plain = [language for language in definition.spoken if not has_grammar(language)]
        self._reads_sentences = len(self._plain) < len(definition.spoken)

    def read(self, message: str, situation: Situation) -> Reading:
        language = self._language(situation)
        if has_grammar(language):
            return super().read(message, situation)
        book, slot = self._book(language), self._definition.slots.get(situation.asked or "")
        acts = _acts_of(book, message)
        if not situation.confirming and (commands := self._chosen(message, situation)):
            return Reading(commands, True, "it is an option's label")
        value = _bare_value(slot, _without_courtesy(book, message), situation, self._definition.currency)
        if situation.asked and (value := value or self._verbatim(message, situation, acts)):
            return Reading([SetSlot(situation.asked, value)], True, "it is only the value")
        return self._act(acts, message, situation) if acts else self._guess(message, situation)

    def consent(self, message: str, situation: Situation) -> ConsentVerdict:
        """A yes in another of the assistant's languages, or in English, is left for the model to read."""
        language = self._language(situation)
        verdict = self._verdict(language, message, situation)
        if verdict.veto != NO_ASSENT:
            return verdict
        others = (self._verdict(other, message, situation) for other in self._definition.spoken)
        is_heard = any(not other.veto for other in others) or super().consent(message, situation).plain
        return ConsentVerdict() if is_heard else verdict

    def declines(self, message: str) -> bool:
        for language in self._plain:
            clauses = clauses_of(self._book(language).phrases(message))
            if clauses and clauses[0].phrases[0].has("no", "cancel") and not clauses[0].asks:
                return True
        return self._reads_sentences and super().declines(message)

    def finds_fault(self, message: str) -> bool:
        return self._reads_sentences and super().finds_fault(message)

    def small_talk(self, message: str) -> SmallTalk | None:
        for language in self._plain:
            if acts := _acts_of(self._book(language), message):
                return small_talk(acts)
        return super().small_talk(message) if self._reads_sentences else None

    def _language(self, situation: Situation) -> str:
        language = language_of(situation.locale)
        return language if language in self._definition.spoken else language_of(self._definition.language)

    def _verdict(self, language: str, message: str, situation: Situation) -> ConsentVerdict:
        if has_grammar(language):
            return super().consent(message, situation)
        book = self._book(language)
        values = [value for value in situation.slots.values() if not isinstance(value, bool | None)]
        return judge(
            book,
            message,
            Question(book, f"{situation.said}\n{situation.card or ''}", values, situation.flow or ""),
        )

    def _chosen(self, message: str, situation: Situation) -> list[Command]:
        said = tokens(message)
        found = [option for option in situation.offered if said and tokens(option.label) == said]
        commands = list(found[0].commands) if len(found) == 1 and not has_question(message) else []
        is_blocked = any(isinstance(c, StartFlow) and c.flow in situation.blocked for c in commands)
        return [] if is_blocked else commands

    def _verbatim(self, message: str, situation: Situation, acts: set[str]) -> str | None:
        """The whole message, for a slot that takes any, or for a secret that no model need see."""
        slot, text = self._definition.slots[situation.asked or ""], message.strip()
        step = self._definition.collects(situation.flow or "").get(situation.asked or "")
        if step and step.force_slot_filling and (slot.verbatim or slot.type == "text"):
            return text
        is_code = slot.sensitive and slot.type == "text" and len(tokens(text)) == 1 and not text.isalpha()
        return text if is_code or (slot.verbatim and acts != {"cancel"}) else None

    def _act(self, acts: set[str], message: str, situation: Situation) -> Reading:
        slot = self._definition.slots.get(situation.asked or "")
        deeds = acts - {"thanks", "greeting"}
        if len(deeds) > 1 and deeds != {"no", "goodbye"}:
            return Reading([], False, NOT_PLAIN if "yes" in deeds else "it does several things")
        if order := next((act for act in ORDERS if act in acts), None):
            return self._order(order, message, situation)
        if mode := next((act for act in ("auto", "manual") if act in acts), None):
            return Reading([ReviewMode(mode)], self._definition.has_cards, "a plain act")
        if situation.asked and slot and slot.type == "bool" and deeds & {"yes", "no"}:
            return Reading([SetSlot(situation.asked, "yes" in deeds)], True, "a plain act")
        if "yes" in deeds and len(situation.offered) == 1:
            return Reading([*situation.offered[0].commands], False, "it may accept the offer")
        step = self._definition.collects(situation.flow or "").get(situation.asked or "")
        if "no" in deeds and step and step.optional:
            return Reading([SkipQuestion()], False, "it may pass over the question")
        is_open = bool(situation.asked and (deeds or situation.confirming)) or "yes" in deeds
        return Reading([ChitChat()], not is_open, "it may answer something" if is_open else "a plain act")

    def _order(self, order: str, message: str, situation: Situation) -> Reading:
        # "Cancel" may name a flow, or answer a question about cancelling. One word may be a job's title.
        is_echo = any(word in tokens(situation.said) for word in tokens(message) if len(word) > 1)
        is_sure = {
            "cancel": bool(situation.flow) and not (situation.confirming or is_echo),
            "skip": bool(situation.asked) and not situation.confirming,
            "handoff": not situation.asked or len(tokens(message)) > 1,
        }.get(order, True)
        return Reading([ORDERS[order]], is_sure, "a plain act" if is_sure else f"'{order}' may not be meant")

    def _guess(self, message: str, situation: Situation) -> Reading:
        """For when there is no model: a text to be read back, or the nearest topic."""
        if situation.confirming:
            return Reading([], False, _FOR_THE_MODEL if self.consent(message, situation).veto else NOT_PLAIN)
        slot = self._definition.slots.get(situation.asked or "")
        if situation.asked and slot and slot.type in ("text", "any", "name") and not has_question(message):
            commands: list[Command] = [SetSlot(situation.asked, message.strip(_EDGES))] * (
                not situation.offered
            )
            return Reading(commands, False, _FOR_THE_MODEL, commands)
        # The multilingual embedding model knows what the message is about, and nothing of its values.
        found = super().read(message, replace(situation, asked=None, offered=())).commands
        return Reading([c for c in found if isinstance(c, _BY_MEANING)], False, _FOR_THE_MODEL)


def _acts_of(book: Phrasebook, message: str) -> set[str]:
    """The acts of a message that has nothing else in it."""
    phrases = book.phrases(message)
    words = [phrase for phrase in phrases if not phrase.has("stop", "courtesy")]
    if is_plain_yes(phrases):
        return {"yes"}
    acts = {act for word in words for act in _ACTS if word.has(act)}
    is_asked = any(phrase.has("query", "unsure") for phrase in phrases) and not acts & {"repeat", "person"}
    # With no stop between them, "no cancele" is one act and not two.
    is_denied = any(c.phrases[0].has("negator") and c.has(*_ACTS[2:6]) for c in clauses_of(phrases))
    if "yes" in acts or is_asked or is_denied or not all(word.has(*_ACTS) for word in words):
        return set()
    return {"handoff" if act == "person" else act for act in acts}


def _without_courtesy(book: Phrasebook, message: str) -> str:
    """ "50 euros" for "50 euros, por favor"."""
    value, comma, rest = message.replace("、", ", ").rpartition(", ")
    is_courtesy = comma and all(phrase.has("courtesy", "thanks", "stop") for phrase in book.phrases(rest))
    return value if is_courtesy and not has_question(rest) else message


def _bare_value(slot: Slot | None, message: str, situation: Situation, currency: str | None) -> str | None:
    """The message, if the slot's type reads all of it in one way."""
    text = message.strip(_EDGES.replace(".", ""))
    if slot is None or slot.type not in _TYPED or not text or has_question(text):
        return None
    # Beside options, a "2" may be the second of them.
    if situation.offered and slot.type != "categorical":
        return None
    numbers = find_numbers(text, situation.locale) if slot.type in ("int", "float") else []
    if any(number.kind == "percent" or number.currency not in (None, currency) for number in numbers):
        return None
    text = text if slot.type == "date" else text.rstrip(".")
    with suppress(UnreadableError):
        coerce(slot, text, situation.now, situation.locale)
        return text
    return None
