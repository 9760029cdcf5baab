"""One message in its situation: what every stage of reading it needs to know."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from cuecard.core.commands import Command
from cuecard.language.reader.confirmation import Confirmation
from cuecard.language.reader.consent import ConsentVerdict, judge
from cuecard.language.reader.filling import SlotFilling
from cuecard.language.reader.knowledge import Knowledge
from cuecard.language.reader.mentions import TIMES, MessageText
from cuecard.language.reader.message import TURNING, Token, asks, has, is_queried
from cuecard.language.reader.talk import sorted_clauses
from cuecard.language.situation import Situation

TYPED = ("bool", "categorical", "int", "float", *TIMES)
"""The types whose values the reader finds inside a sentence."""
AGREEING = frozenset({"yes", "ok", "enough"})


@dataclass
class Finding:
    """What some words come to."""

    commands: list[Command]
    doubts: list[str] = field(default_factory=list)
    """Why a model should read them, if there is one."""
    whole: bool = True
    """No word is left over."""

    def doubt(self, why: str, when: object = True) -> "Finding":
        self.doubts += [why] if when else []
        return self

    def put_first(self, commands: list[Command], *dropped: type) -> None:
        self.commands = [*commands, *(c for c in self.commands if not isinstance(c, dropped))]


class ParsedMessage:
    def __init__(self, knowledge: Knowledge, message: str, situation: Situation) -> None:
        self.knowledge, self.situation = knowledge, situation
        self.source = MessageText(message, situation, knowledge.definition, knowledge.lexicon)
        self.tokens = knowledge.tokens(message)
        self.values = situation.slots if situation.flow else situation.recent
        slots = [*self.values, *filter(None, [situation.asked])]
        self.form = knowledge.forms.of(situation.flow or situation.recent_flow, slots)
        """The form at hand: that of the open flow, or else of the one just ended."""
        self.asked = self.form.blanks.get(situation.asked or "")
        if self.asked and self.asked.step and self.asked.step.confirms and not situation.confirming:
            # Something else was said since the confirmation, so a yes is to that.
            self.asked = None
        kind = self.asked.type if self.asked else None
        self.wants_answer = kind == "bool"
        self.wants_typed = kind in TYPED and not self.wants_answer
        self.wants_text = kind not in (None, *TYPED)
        self.clauses: list[list[Token]] = []
        """The clauses that are more than talk."""
        self.acts: set[str] = set()
        """What the other clauses do."""
        self.takes_back = False
        """A no follows what was said, as in "Friday... no"."""
        self._sort_clauses()
        self.content = [token for clause in self.clauses for token in clause]
        self.corrects = has(self.tokens, "change") or "no" in self.acts or situation.confirming

    def _sort_clauses(self) -> None:
        for clause, acts in sorted_clauses(self.tokens, self.knowledge.lexicon):
            if acts is None and not self._is_remark(clause):
                self.clauses.append(clause)
                self.takes_back = False
            else:
                acts = acts or set()
                self.acts |= acts | ({"doubt"} if is_queried(clause) and acts & AGREEING else set())
                self.takes_back |= bool(self.clauses and acts & {"no", "refusal"})

    def _is_remark(self, clause: list[Token]) -> bool:
        """Whether a clause that is no plain act says nothing more all the same."""
        words = [token for token in clause if not token.has("small", "courtesy", "stop")]
        if "yes" in self.acts and not words and not asks(clause):
            return True  # "Yes, I do."
        if self.situation.flow or asks(clause) or has(clause, "request", "change", *TURNING):
            return False
        nouns = [self.source.lexicon.singular(t.word) for t in words if not (t.carrier or t.has("ok"))]
        if (
            has(clause, "ok")
            and clause[0].has("small")
            and self.form.purpose.issuperset(nouns)
            and self.form.verbs.isdisjoint(nouns)
        ):
            self.acts.add("ok")  # "That hotel looks good."
            return True
        return False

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

    def fill(self, tokens: Sequence[Token]) -> SlotFilling:
        """The values that some words give to the form at hand."""
        asked = self.situation.asked
        form = self.knowledge.forms.after(self.situation.said, self.form) if self.wants_typed else self.form
        return SlotFilling(self.source, tokens, form, self.values, asked, corrects=self.corrects)
