"""Reading a message about cards with no chat model: which card it names, and what each clause is like.

With a model, whatever is found here only sends the message to that model.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from cuecard.core import commands as c
from cuecard.dialogue.cards import ledger, wishes
from cuecard.dialogue.cards.cancelling import CONFIRM
from cuecard.dialogue.cards.review import waiting_card
from cuecard.dialogue.cards.style import CONTENT
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.situation import confirming, situation
from cuecard.language.embeddings import Embedder
from cuecard.language.facts import has_phrase, numbers_in, tokens
from cuecard.language.likeness import clauses, likenesses
from cuecard.language.negation import negations
from cuecard.language.reader import Reader, Reading
from cuecard.language.sentences import is_question
from cuecard.language.shortcuts import read_card
from cuecard.language.wording import wording

ALIKE = 0.7
"""The least cosine to an example of a move. No example of anything else may be nearer."""
MOST_CLAUSES = 8


def reread(dialogue: Dialogue, reader: Reader, embedder: Embedder, reading: Reading) -> Reading:
    """The local reader's reading, unless the message goes back to a card, names one, or has several parts."""
    frame = ledger.run_with_cards(dialogue)
    if frame is None or dialogue.interviewing or not (frame.cards or frame.review):
        return reading
    if reading.sure and not all(map(_may_mean_more, reading.commands)):
        return reading
    if frame is not dialogue.active and any(isinstance(command, c.StartFlow) for command in reading.commands):
        return reading
    message, titles = dialogue.turn.message or "", wishes.titles(dialogue, frame)
    found = _CardReading(dialogue, reader, embedder, titles, frame.review.card.title if frame.review else "")
    found.read(message)
    if found.is_more:
        if found.unread and not dialogue.has_model:
            dialogue.say(dialogue.render("utter_part_not_noted", None, words=" … ".join(found.unread)))
        return Reading(found.commands, False, "it may be about another card or version")
    if dialogue.top and dialogue.top.flow == CONFIRM:
        return _insisting(dialogue, reader, reading)
    if (card := waiting_card(dialogue)) and not reading.commands:
        if not confirming(dialogue) and read_card(message, dialogue.locale, card.title) == c.AcceptCard():
            # The guards tell the customer why a yes to a card that they may not have seen does not count.
            return Reading([c.AcceptCard()], True, "a set phrase")
        return Reading(_named_values(dialogue, reader, message), False, reading.why)
    return reading


def _insisting(dialogue: Dialogue, reader: Reader, reading: Reading) -> Reading:
    """To "stop anyway?", the same request again is a yes. Another "never mind" may mean either."""
    message = dialogue.turn.message or ""
    earlier = [said.text for said in dialogue.session.history if said.speaker == "customer"]
    if [tokens(text) for text in earlier[-1:]] == [tokens(message)] and not dialogue.session.misses:
        return Reading([c.CancelFlow()], True, "it is asked for again")
    first, *rest = clauses(message) or [message]
    if rest and reader.small_talk(first) == "yes":
        idle = replace(situation(dialogue), asked=None, confirming=False, offered=())
        if all(reader.read(clause, idle).commands == [c.CancelFlow()] for clause in rest):
            return Reading([c.CancelFlow()], True, "a yes, and the request again")
    if c.CancelFlow() in reading.commands:
        return Reading([x for x in reading.commands if x != c.CancelFlow()], False, "it may mean either")
    return reading


def _named_values(dialogue: Dialogue, reader: Reader, message: str) -> list[c.Command]:
    """A remark on a card may look like a slot's value. One that comes with the slot's name is no remark."""
    commands = reader.read(message, situation(dialogue)).commands
    values = [x for x in commands if isinstance(x, c.SetSlot) and x.slot in dialogue.definition.slots]
    return [x for x in values if has_phrase(message, [dialogue.definition.label(x.slot)])]


def _may_mean_more(command: c.Command) -> bool:
    """To a reader that knows nothing of versions, "the second one" is a button and "version 2" a number."""
    if isinstance(command, c.SetSlot):
        return not isinstance(command.value, bool)
    stops = c.CancelFlow | c.SkipQuestion | c.RepeatLastBotMessages | c.ChitChat
    return isinstance(command, stops | c.CardButton | c.RegenerateCard)


@dataclass
class _CardReading:
    dialogue: Dialogue
    reader: Reader
    embedder: Embedder
    titles: list[str]
    waits: str
    """The title of the card that waits."""
    commands: list[c.Command] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    is_more: bool = False
    """It found something that the local reader has no notion of."""

    def read(self, message: str) -> None:
        for title in self.named(message):
            edit = read_card(message, self.dialogue.locale, title)
            if isinstance(edit, c.EditCard):
                self.commands, self.is_more = [c.ReopenCard(title), edit], title != self.waits
                return
        parts = clauses(message)
        for part in parts if len(parts) <= MOST_CLAUSES else ():
            self.clause(part, is_alone=len(parts) == 1)
        has_cards_part = any(
            isinstance(x, c.AcceptCard | c.RegenerateCard | c.SkipQuestion) for x in self.commands
        )
        self.is_more |= has_cards_part and len(self.commands) > 1

    def named(self, text: str) -> list[str]:
        found = [title for title in self.titles if has_phrase(text, [title])]
        return [title for title in found if not any(title != other and title in other for other in found)]

    def clause(self, text: str, *, is_alone: bool) -> None:
        named, bare = self.named(text), text.strip(" .,;!。，；！、")
        for title in named:
            bare = re.sub(re.escape(title), self.words["it"], bare, flags=re.I)
        others = [title for title in named if title != self.waits]
        phrase, last = read_card(text, self.dialogue.locale, next(iter(named), "")), self.commands[-1:]
        if phrase and not (others and isinstance(phrase, c.AcceptCard)) and (named or self.waits):
            self.change(others, phrase, is_more=bool(others))
        elif move := self.move(bare, named):
            self.commands, self.is_more = [*self.commands, *move], True
        elif (named or self.waits) and self.is_wish(bare) and not (is_question(text) and not is_alone):
            self.change(others, c.RegenerateCard(self.without(text, named)), is_more=True)
        elif is_question(text):
            response = self.reader.answer(text)
            self.commands += [c.ApprovedReply(response)] if response else [c.SearchAndReply(), c.Quote(text)]
        elif not others and last and isinstance(last[0], c.RegenerateCard | c.ReopenCard):
            self.change([], c.RegenerateCard(self.without(text, named)), is_more=False)
        elif not self.aside(text):
            self.commands += map(c.ReopenCard, others)
            self.unread += [text.strip(" .,;!。，；！、")] if len(tokens(text)) > 2 and not others else []
            self.is_more |= bool(others)

    def change(self, titles: list[str], command: c.Command, *, is_more: bool) -> None:
        """Add a command for these cards. An instruction goes on from the one before it."""
        match self.commands[-1:], command:
            case [c.RegenerateCard(value=earlier)], c.RegenerateCard(value=wish) if not titles:
                self.commands[-1] = c.RegenerateCard(
                    self.words["comma"].join(filter(None, (earlier, wish))) or None
                )
            case _:
                self.is_more |= is_more
                self.commands += [x for title in titles for x in (c.ReopenCard(title), command)] or [command]

    def without(self, text: str, titles: list[str]) -> str:
        """An instruction holds for later cards too, so a title that it opens with is left out."""
        text = text.strip(" .,;!。，；！、")
        return next((text[len(t) :].strip() for t in titles if text.startswith(t) and text != t), text)

    @property
    def words(self) -> dict[str, Any]:
        return wording(self.dialogue.locale, "cards")

    def is_wish(self, text: str) -> bool:
        """A complaint such as "too long" is no request yet: the card is held, and the choices are offered."""
        return self.kind(text) == "wish"

    def kind(self, text: str) -> str | None:
        locale, moves = self.dialogue.locale, self.words["moves"]
        styles = [examples for aspect, examples in self.words["style"].items() if aspect != CONTENT]
        asked = [*moves["wish"], *(x for examples in styles for x in examples if x not in moves["other"])]
        nearest = likenesses(self.embedder, moves | {"wish": asked}, [text])[0][0]
        # Embeddings hardly tell "don't undo it" from "undo it".
        agree = all(has_phrase(text, [no]) == has_phrase(nearest.example, [no]) for no in negations(locale))
        # Nor "drop the title" from "drop the date from the title". So a write needs familiar words.
        known = set(tokens(" ".join([*moves[nearest.group], *wording(locale, "shortcuts")["filler"]])))
        says_more = nearest.group in ("drop", "undo") and len(set(tokens(text)) - known) > 1
        return nearest.group if nearest.score >= ALIKE and agree and not says_more else None

    def move(self, text: str, named: list[str]) -> list[c.Command]:
        kind, back = self.kind(text), [c.ReopenCard(title) for title in named if title != self.waits]
        if kind == "drop":
            return [c.DropCard(title) for title in named]
        if kind in ("undo", "reopen") and back:
            return [*back]
        if kind == "undo":
            return [c.UndoCard()]
        if kind not in ("previous", "first", "numbered") or not (back or self.waits):
            return []
        numbers = [int(n.readings[0]) for n in numbers_in(text, self.dialogue.locale) if self.counts(n.text)]
        version = numbers[0] if numbers else 1 if kind == "first" else None
        return [*back[:1], c.RestoreCard(version)]

    def counts(self, number: str) -> bool:
        """Whether a number names a version, unlike the "one" of "the last one"."""
        return number.casefold() not in self.words["articles"]

    def aside(self, text: str) -> bool:
        """Read a clause that is not about a card. True if it is understood."""
        talk = self.reader.small_talk(text)
        if talk == "yes" and waiting_card(self.dialogue) and not self.commands:
            self.commands.append(c.AcceptCard())
        reading = None if talk else self.reader.read(text, situation(self.dialogue))
        if reading and reading.sure:
            self.commands += reading.commands
        return bool(talk or (reading and reading.sure))
