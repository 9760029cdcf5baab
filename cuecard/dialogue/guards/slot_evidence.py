"""The slot guard: a name or a number that a model gives must be traceable to the evidence."""

import re
from collections.abc import Sequence
from datetime import date, time
from functools import cached_property
from typing import Any

from cuecard.core.errors import UnreadableError
from cuecard.core.masking import label_of, unlabelled
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.scope import approved_part
from cuecard.language.evidence import SHORT_VALUE, Evidence
from cuecard.language.facts import find_facts, padded, tokens
from cuecard.language.names import HAN, is_ordinary, segment
from cuecard.language.times import find_times, read_time

MAX_PARTS = 30
_FIGURES = re.compile(r"-?\d+(?:[-.,:/T ]\d+){0,6}")
_CHINESE = re.compile(f"[{HAN}]")
_PIECES = re.compile(r"\d+(?:[.,:]\d+)*|[A-Za-z]+|.", re.S)


def evidence(dialogue: Dialogue) -> Evidence:
    """Everything that a value may come from: the customer's words, tool results, slots and context.

    Earlier replies are left out: the fields in them may have expired, and those that have not are here.
    """
    session, found = dialogue.session, Evidence(dialogue.now, dialogue.locale)
    definition = dialogue.definition
    found.add([definition.name, definition.description, dialogue.std["variables"]], by="author")
    found.add(dialogue.profile)
    interview = dialogue.active and dialogue.active.interview
    for said in interview.transcript if interview else session.history:
        if said.speaker != "assistant":
            found.add(said.text, said.at, by="customer" if said.speaker == "customer" else "author")
    for call in session.fetched:
        if not call.expired:
            found.add(call.args, by="business" if call.write else "request")
            found.add(approved_part(call))
    found.add([[b.title, b.payload] for b in session.buttons])
    # A value that the customer has yet to see vouches for nothing.
    unseen = {slot for frame in session.stack for slot in frame.unseen}
    held = [dialogue.filled, *(frame.held for frame in session.stack)]
    values = [pair for slots in held for pair in slots.items() if pair[0] not in unseen]
    values += session.ended.slots.items() if session.ended else ()
    found.add([value for slot, value in values if slot not in dialogue.resources.collected])
    found.add([value for slot, value in values if slot in dialogue.resources.collected], by="request")
    # The history has only a mask for a secret from an earlier message.
    for secret in filter(label_of, dialogue.turn.secrets):
        found.add(unlabelled(secret), by="customer")
    found.add(dialogue.turn.message, by="customer")
    return found


def _words(text: str) -> list[str]:
    """Each word, padded. Chinese is cut into words, or its characters could be put together as new ones."""
    words = [text[start:end] for start, end, _ in segment(text)] if _CHINESE.search(text) else tokens(text)
    return [padded(word) for word in words if tokens(word)]


def _has_in_order(text: str, words: Sequence[str]) -> bool:
    at = 0
    for word in words:
        if (found := text.find(word, at)) < 0:
            return False
        at = found + len(word) - 1
    return True


class Tracer:
    def __init__(self, dialogue: Dialogue, *, trusted: bool = True) -> None:
        self.dialogue = dialogue
        self.trusted = trusted and dialogue.turn.reader in ("button", "local")
        """Values need no evidence, since buttons and the local reader only copy from the message."""

    @cached_property
    def evidence(self) -> Evidence:
        return evidence(self.dialogue)

    def traced(self, value: Any) -> bool:
        return self.trusted or (self.evidence.supports(value) and self.printable(value))

    def is_search(self, value: Any) -> bool:
        """Whether a read may look for these words, which the model has chosen: "glazed pot", "beech".

        Names and figures need evidence. So does every word in strict mode, since a result may repeat it.
        """
        if not isinstance(value, str) or len(words := value.replace(",", " ").split()) > MAX_PARTS:
            return False
        if self.dialogue.mode == "strict":
            return len(tokens(value)) <= SHORT_VALUE and self.evidence.supports(value)
        return all((word.islower() and is_ordinary(word)) or self.evidence.supports(word) for word in words)

    def printable(self, value: Any) -> bool:
        """Whether a template may print `value`. In strict mode its words may not be the model's own."""
        if isinstance(value, dict | list):
            return all(map(self.printable, value.values() if isinstance(value, dict) else value))
        return self.dialogue.mode != "strict" or bool(_FIGURES.fullmatch(str(value))) or self.quoted(value)

    def own_words(self, words: Any) -> str | None:
        """`words`, if the customer wrote just that."""
        words = "" if words is None else " ".join(str(words).split())
        if not words:
            return None
        earlier = [said.text for said in self.dialogue.session.history if said.speaker == "customer"]
        for text in (self.dialogue.turn.message or "", *earlier):
            is_whole = not tokens(words) or padded(words) in padded(text)
            if is_whole and words.casefold() in " ".join(text.split()).casefold():
                return str(words)
        return None

    def abridges(self, value: Any) -> bool:
        """Whether `value` is one message of the customer's with some words left out.

        One of those may be "not", so such a value is only for a confirmation that shows it.
        """
        if isinstance(value, dict | list):
            items = value.values() if isinstance(value, dict) else value
            return all(self.traced(item) or self.abridges(item) for item in items)
        words = _words(value) if isinstance(value, str) else []
        said = (text for source in self.evidence.only("customer").sources for text in source.texts)
        return bool(words) and any(_has_in_order(padded(text), words) for text in said)

    def has_source(self, value: Any) -> bool:
        """Whether the message has something that `value` may be a reading of, with no `Quote` to go by."""
        dialogue, message = self.dialogue, self.dialogue.turn.message or ""
        if isinstance(value, dict | list):
            return any(map(self.has_source, value.values() if isinstance(value, dict) else value))
        if isinstance(value, date | time):
            return bool(find_facts(message, dialogue.now, dialogue.locale))
        return isinstance(value, str) and not set(tokens(value)).isdisjoint(tokens(message))

    def names_time(self, value: Any, is_asked: bool) -> bool:
        """Whether the message names it as an end of a range, or as the bare hour that was asked for."""
        dialogue, message = self.dialogue, self.dialogue.turn.message or ""
        if type(value) not in (date, time):
            return False
        ranges = [
            m.text.split() for m in find_times(message, dialogue.now, dialogue.locale) if m.kind == "range"
        ]
        # An end in figures may take its month from the other end, so it is not read alone.
        named = [words for words in ranges if not any(map(str.isdigit, "".join(words)))]
        parts = [
            " ".join(end) for w in named for size in (1, 2, 3) for end in (w[:size], w[1:][:size], w[-size:])
        ]
        parts += _FIGURES.findall(message) if is_asked and isinstance(value, time) else []
        return any(value in self._readings(part, type(value).__name__) for part in parts[:MAX_PARTS])

    def _readings(self, text: str, kind: Any) -> Sequence[object]:
        try:
            return [read_time(text, kind, self.dialogue.now, self.dialogue.locale)]
        except UnreadableError as error:
            return error.readings

    def amends(self, old: Any, value: Any) -> bool:
        """Whether `value` is the text `old` with one stretch put in that can be traced: "2999 元/人"."""
        if not (isinstance(old, str) and isinstance(value, str)):
            return False
        before, after = _PIECES.findall(old), _PIECES.findall(value)
        for _ in ("start", "end"):
            while before and after and before[-1] == after[-1]:
                del before[-1], after[-1]
            before, after = before[::-1], after[::-1]
        new = "".join(after).strip()
        return bool(new) and (self.quoted(new) or (bool(_FIGURES.fullmatch(new)) and self.traced(new)))

    def quoted(self, value: Any) -> bool:
        """Whether each text in `value` stands in the evidence word for word."""
        if isinstance(value, dict | list):
            return all(map(self.quoted, value.values() if isinstance(value, dict) else value))
        words = isinstance(value, str) and not self.trusted
        if words and not tokens(value):
            # Signs and emoji have no words to compare.
            return any(value in text for source in self.evidence.sources for text in source.texts)
        return not words or self.evidence.says(value) or self.evidence.spells(value)
