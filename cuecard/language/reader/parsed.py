"""One message in its situation: what every stage of reading it needs to know."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from cuecard.core.commands import Command, StartFlow
from cuecard.language.reader.confirmation import Confirmation
from cuecard.language.reader.consent import ConsentVerdict, judge
from cuecard.language.reader.filling import SlotFilling
from cuecard.language.reader.forms import Knowledge
from cuecard.language.reader.mentions import TIMES, MessageText
from cuecard.language.reader.message import Token, has, is_queried
from cuecard.language.reader.talk import sorted_clauses
from cuecard.language.situation import Option, Situation

TYPED = ("bool", "categorical", "int", "float", *TIMES)
"""The types whose values the reader finds inside a sentence."""
AGREEING = frozenset({"yes", "ok", "enough"})


@dataclass
class PartReading:
    """What some words come to."""

    commands: list[Command]
    doubts: list[str] = field(default_factory=list)
    """Why a model should read them, if there is one."""
    left: Sequence[Token] = ()
    """The words that nothing explains."""
    guesses: Sequence[Command] = ()
    """The commands whose values must be read back."""

    def doubt(self, why: str, when: object = True) -> "PartReading":
        self.doubts += [why] if when else []
        return self


class ParsedMessage:
    def __init__(self, knowledge: Knowledge, message: str, situation: Situation) -> None:
        self.knowledge, self.situation = knowledge, situation
        self.source = MessageText(message, situation, knowledge.definition, knowledge.lexicon)
        self.tokens = knowledge.tokens(message)
        self.values = situation.slots if situation.flow else situation.recent
        slot = knowledge.definition.slots.get(situation.asked or "")
        self.form = knowledge.form(
            situation.flow or situation.recent_flow,
            [*self.values, situation.asked or ""],
            situation.said if slot and slot.type in TYPED and slot.type != "bool" else "",
        )
        """The form at hand: that of the open flow, or else of the one just ended."""
        self.asked = self.form.blanks.get(situation.asked or "")
        if self.asked and self.asked.step and self.asked.step.confirms and not situation.confirming:
            self.asked = None  # Something else was said since the confirmation, so a yes is to that.
        self.wants_answer = self.asked is not None and self.asked.type == "bool"
        self.wants_text = self.asked is not None and self.asked.type not in TYPED
        nouns = set() if situation.flow else self.form.purpose - self.form.verbs
        every = [*sorted_clauses(self.tokens, knowledge.lexicon, nouns)]
        self.clauses = [clause for clause, acts in every if acts is None]
        """The clauses that are more than talk."""
        self.content = [token for clause in self.clauses for token in clause]
        self.acts = {act for _, acts in every for act in acts or ()}
        """What the other clauses do."""
        self.acts |= {"doubt" for clause, acts in every if is_queried(clause) and AGREEING & (acts or set())}
        last = [a for clause, a in every if a and self.content and clause[0].start > self.content[-1].start]
        self.takes_back = any(acts & {"no", "refusal"} for acts in last)
        """A no follows what was said, as in "Friday... no"."""
        self.corrects = has(self.tokens, "change") or "no" in self.acts or situation.confirming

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

    @cached_property
    def consent(self) -> ConsentVerdict:
        """How the message stands as a reply to the confirmation in `situation.said`."""
        situation, knowledge = self.situation, self.knowledge
        shown = f"{situation.said}\n{situation.card or ''}"
        question = MessageText(shown, situation, knowledge.definition, knowledge.lexicon)
        return judge(self.source, self.tokens, Confirmation(question, self.form))

    @property
    def may_agree(self) -> bool:
        """Whether it answers a confirmation with a word for yes, and is not vetoed."""
        return self.situation.confirming and has(self.tokens, *AGREEING) and not self.consent.veto

    @property
    def accepted(self) -> str | None:
        """The flow that was the one thing offered, if the message says yes."""
        match self.situation.offered:
            case [Option(commands=[StartFlow(flow=flow)])] if self.answer and not self.asked:
                return flow
        return None

    def fill(self, tokens: Sequence[Token]) -> SlotFilling:
        """The values that some words give to the form at hand."""
        return SlotFilling(self.source, tokens, self.form, self.values, self.situation.asked, self.corrects)
