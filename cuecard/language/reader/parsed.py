"""One message in its situation: what every stage of reading it needs to know."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from itertools import pairwise

from cuecard.core.commands import Command, SetSlot, StartFlow
from cuecard.language.reader.confirmation import Confirmation
from cuecard.language.reader.consent import ConsentVerdict, judge
from cuecard.language.reader.filling import SlotFilling, fill, same
from cuecard.language.reader.forms import FlowForm
from cuecard.language.reader.knowledge import Knowledge
from cuecard.language.reader.mentions import MessageText
from cuecard.language.reader.message import Clause, Token, tokens_of
from cuecard.language.reader.placing import Setting
from cuecard.language.reader.subjects import Subjects
from cuecard.language.situation import Situation

AGREEING = frozenset({"yes", "ok", "enough"})
DECLARED = ("categorical", "int", "float", "date", "time", "datetime")


def runs(flow: str, values: Sequence[Sequence[Command]]) -> list[Command]:
    return [command for run in values for command in (StartFlow(flow), *run)]


def _for_each(form: FlowForm, tokens: Sequence[Token], filling: SlotFilling) -> list[list[Command]]:
    """For "block both cards": a run for each declared value of the slot that is named."""
    words = [token for token in tokens if not token.carrier]
    nouns = {noun.stem for word, noun in pairwise(words) if word.has("all")}
    unset = form.blanks.keys() - {getattr(command, "slot", "") for command in filling.commands}
    named = [
        blank for name, blank in form.blanks.items() if name in unset and nouns.intersection(blank.title)
    ]
    return [
        [*filling.commands, SetSlot(blank.name, value)] for blank in named[:1] for value in blank.slot.values
    ]


class ParsedMessage:
    def __init__(self, knowledge: Knowledge, message: str, situation: Situation) -> None:
        self.knowledge, self.situation = knowledge, situation
        self.source = MessageText(message, situation, knowledge.definition, knowledge.lexicon)
        self.subjects = Subjects(knowledge, self.source)
        self.clauses = knowledge.parse(message)
        self.marks = frozenset[str]().union(*(clause.marks for clause in self.clauses))
        self.values = situation.slots if situation.flow else situation.recent
        slots = [*self.values, *filter(None, [situation.asked])]
        self.form = knowledge.forms.of(situation.flow or situation.recent_flow, slots)
        """The form at hand: that of the open flow, or else of the one just ended."""
        self.asked = self.form.blanks.get(situation.asked or "")
        if self.asked and self.asked.step and self.asked.step.confirms and not situation.confirming:
            # Something else was said since the confirmation, so a yes is to that.
            self.asked = None
        self.doubts: list[str] = []
        """Why the reading is not sure."""

    def doubt(self, why: str, when: object = True) -> None:
        if when:
            self.doubts.append(why)

    @cached_property
    def content(self) -> list[Clause]:
        """The clauses that are more than talk."""
        return [clause for clause in self.clauses if self._says_more(clause)]

    @cached_property
    def acts(self) -> set[str]:
        """What the other clauses do."""
        talk = [clause for clause in self.clauses if clause not in self.content]
        return {act for clause in talk for act in ({"ok"} if clause.acts is None else clause.acts)}

    @cached_property
    def answer(self) -> bool | None:
        """The message's yes or no, if it has one and not both."""
        if self.situation.confirming and not self.consent.veto:
            return self.consent.plain or None
        if self.acts & {"no", "refusal"}:
            return None if "yes" in self.acts else False
        if self.situation.confirming or self.marks & {"hedge", "doubt"}:
            return None
        queried = any(clause.acts and clause.queried and not clause.has("request") for clause in self.clauses)
        leaving = "goodbye" in self.acts and "yes" not in self.acts
        return True if self.acts & AGREEING and not (queried or leaving) else None

    @property
    def wants_answer(self) -> bool:
        return self.asked is not None and self.asked.slot.type == "bool"

    @cached_property
    def consent(self) -> ConsentVerdict:
        """How the message stands as a reply to the confirmation in `situation.said`."""
        situation, knowledge = self.situation, self.knowledge
        shown = f"{situation.said}\n{situation.card or ''}"
        question = MessageText(shown, situation, knowledge.definition, knowledge.lexicon)
        return judge(self.source, tokens_of(self.clauses), Confirmation(question, self.form))

    @property
    def may_agree(self) -> bool:
        """Whether it answers a confirmation with a word for yes, and is not vetoed."""
        return self.situation.confirming and bool(self.marks & AGREEING) and not self.consent.veto

    def fill(self, clauses: Sequence[Clause]) -> SlotFilling:
        """The values that some clauses give to the form at hand."""
        setting = Setting(self.form, self.values, self.situation.asked, bool(self.marks & {"change", "no"}))
        return fill(self.source, tokens_of(clauses), setting)

    def holds(self, command: Command) -> bool:
        """Whether a command only repeats a value that the open flow already has."""
        if (
            not isinstance(command, SetSlot)
            or not self.situation.flow
            or command.slot == self.situation.asked
        ):
            return False
        return same(command.value, self.values.get(command.slot))

    def start(self, flow: str, tokens: Sequence[Token]) -> list[Command]:
        """A flow with the values that `tokens` give it, once for each set of them."""
        if flow in self.situation.blocked:
            self.doubt(f"{flow} is not open to the customer")
            return []
        form = self.knowledge.forms.of(flow)
        filling = fill(self.source, tokens, Setting(form))
        self.note(filling, set() if filling.commands else form.own)
        if self._puts_off(form, tokens, filling):
            return []
        return runs(flow, _for_each(form, tokens, filling) or [filling.commands, *filling.again])

    def _puts_off(self, form: FlowForm, tokens: Sequence[Token], filling: SlotFilling) -> bool:
        """Whether a payment is wanted later or regularly, from a flow that would make it once and now."""
        blanks = form.blanks.values()
        if not (filling.left and form.confirms and any("money" in blank.roles for blank in blanks)):
            return False
        if any(blank.type in ("date", "time", "datetime") for blank in blanks):
            return False
        today = self.situation.now.date()
        later = {
            moment.start
            for moment in self.source.moments()
            for reading in moment.readings
            for day in [reading[0] if isinstance(reading, tuple) else reading]
            if isinstance(day, date) and day.toordinal() > today.toordinal()
        }
        starts = later | {token.start for token in filling.left if token.has("recurring") and token.opens}
        # "For Friday" and "for the monthly rent" give the reason.
        reason = next((token.start for token in tokens if token.has("purpose")), tokens[-1].end)
        return any(tokens[0].start <= start < reason for start in starts)

    def note(self, filling: SlotFilling, known: set[str]) -> None:
        self.doubts += filling.doubts
        left = [token.word for token in filling.left if token.stem not in known]
        self.doubt(f"nothing explains '{' '.join(left[:5])}'", left)

    def _says_more(self, clause: Clause) -> bool:
        if clause.acts is None:
            return not self._praises(clause)
        # A value may be a word like "none", "one" or "good".
        declared = self.asked is not None and self.asked.type in DECLARED
        return bool(self.form.blanks and (declared or not clause.acts) and self.fill([clause]).commands)

    def _praises(self, clause: Clause) -> bool:
        """Whether it only approves of what the last flow found, as in "that hotel looks good"."""
        if self.situation.flow or clause.asks or not clause.has("ok") or clause.has("wanted"):
            return False
        nouns = self.form.purpose - self.form.verbs
        return all(word.carrier or word.has("ok", "chatter") or word.stem in nouns for word in clause.words)
