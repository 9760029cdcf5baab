"""One message in its situation, and what a reading of it holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from cuecard.core.commands import Command, StartFlow
from cuecard.language.reader.confirmation import Confirmation
from cuecard.language.reader.consent import ConsentVerdict, judge
from cuecard.language.reader.forms import Knowledge
from cuecard.language.reader.mentions import TIMES, MessageText
from cuecard.language.reader.message import Token, has, is_queried
from cuecard.language.reader.talk import AGREEING, sorted_clauses
from cuecard.language.situation import Option, Situation

TYPED = ("bool", "categorical", "int", "float", *TIMES)
"""The types whose values the reader finds inside a sentence."""


@dataclass
class Reading:
    commands: list[Command]
    """What the message asks for."""
    sure: bool = True
    """The whole message is accounted for, so a chat model need not be asked."""
    why: str = "every word is accounted for"
    """What was first left in doubt, or that nothing was."""
    guesses: Sequence[Command] = ()
    """Those of the commands whose values must be read back to the customer."""
    left: str = ""
    """The words that nothing explains."""

    def doubt(self, why: str, when: object = True) -> "Reading":
        """Leave it to a model, `when` so."""
        if when and self.sure:
            self.sure, self.why = False, why
        return self

    def leave(self, left: Sequence[Token]) -> "Reading":
        """Note the words that are left over. Any one of them leaves it to a model."""
        self.left = " ".join(token.word for token in left)
        return self.doubt(f"nothing explains '{self.left}'", left)


class ParsedMessage(MessageText):
    def __init__(self, knowledge: Knowledge, message: str, situation: Situation) -> None:
        super().__init__(message, situation, knowledge.definition, knowledge.lexicon)
        self.knowledge, self.tokens = knowledge, knowledge.tokens(message)
        self.flow = situation.flow or situation.recent_flow
        """The flow at hand: the open one, or else the one just ended."""
        self.values = situation.slots if situation.flow else situation.recent
        self.form = knowledge.form(self.flow, [*self.values, situation.asked or ""])
        asked = self.form.blanks.get(situation.asked or "")
        # If something else was said since a confirmation, a yes is to that.
        is_past = asked and asked.step and asked.step.confirms and not situation.confirming
        self.asked = None if is_past else asked
        self.may_skip = bool(asked and asked.step and asked.step.optional)
        self.wants_answer = self.asked is not None and self.asked.type == "bool"
        self.wants_text = self.asked is not None and self.asked.type not in TYPED
        nouns = set() if situation.flow else self.form.purpose - self.form.verbs
        every = [*sorted_clauses(self.tokens, self.lexicon, nouns)]
        self.clauses = [clause for clause, acts in every if acts is None]
        """The clauses that are more than talk."""
        self.content = [token for clause in self.clauses for token in clause]
        self.acts = {act for _, acts in every for act in acts or ()}
        """What the other clauses do."""
        self.acts |= {"doubt" for clause, acts in every if is_queried(clause) and AGREEING & (acts or set())}
        self.corrects = has(self.tokens, "change") or "no" in self.acts or situation.confirming
        last = [a for clause, a in every if a and self.content and clause[0].start > self.content[-1].start]
        self.takes_back = any(acts & {"no", "refusal"} for acts in last)
        """A no follows what was said, as in "Friday... no"."""

    @cached_property
    def answer(self) -> bool | None:
        """The message's yes or no, if it has one and not both."""
        if self.situation.confirming and not self.consent.veto:
            return self.consent.plain or None
        if self.acts & {"no", "refusal"}:
            return None if "yes" in self.acts else False
        leaves = "goodbye" in self.acts and "yes" not in self.acts
        is_unclear = self.situation.confirming or leaves or "doubt" in self.acts
        return True if self.acts & AGREEING and not is_unclear else None

    @property
    def accepted(self) -> str | None:
        """The flow that was the one thing offered, if the message says yes."""
        match self.situation.offered:
            case [Option(commands=[StartFlow(flow=flow)])] if self.answer and not self.asked:
                return flow
        return None

    @cached_property
    def consent(self) -> ConsentVerdict:
        """How the message stands as a reply to the confirmation in `situation.said`."""
        shown = f"{self.situation.said}\n{self.situation.card or ''}"
        question = MessageText(shown, self.situation, self.knowledge.definition, self.lexicon)
        return judge(self, self.tokens, Confirmation(question, self.form))
