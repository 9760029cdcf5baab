"""Reads one message in its situation: clause by clause, then as a whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from cuecard.core.commands import (
    CancelFlow,
    Clarify,
    Command,
    Reply,
    SearchAndReply,
    SetSlot,
    SkipQuestion,
    StartFlow,
)
from cuecard.language.reader import choices
from cuecard.language.reader.consent import AGREEING, consents
from cuecard.language.reader.filling import Filling, Setting, fill, same
from cuecard.language.reader.knowledge import Knowledge
from cuecard.language.reader.mentions import Source
from cuecard.language.reader.message import Clause, Token
from cuecard.language.reader.subjects import Subject, Subjects, tokens_of
from cuecard.language.reader.talk import CHAT, ORDERS
from cuecard.language.situation import Option, Situation

MAX_CLAUSES = 8
"""A longer message is judged only as a whole."""
SYNONYM, SYNONYM_LEAD = 0.6, 0.2
NEAR_SCORE, NEAR_LIKENESS, VERY_NEAR_LIKENESS = 0.2, 0.35, 0.55


@dataclass(frozen=True)
class Reading:
    commands: list[Command]
    sure: bool
    """The whole message is accounted for, so a chat model need not be asked."""
    why: str


@dataclass
class _Part:
    """Clauses about one subject, or with none about the flow at hand."""

    subject: Subject | None
    clauses: list[Clause] = field(default_factory=list)


class Turn:
    def __init__(self, knowledge: Knowledge, message: str, situation: Situation) -> None:
        self.knowledge, self.situation = knowledge, situation
        self.source = Source(message, situation, knowledge.lexicon, knowledge.definition.spacy_pipeline)
        self.subjects = Subjects(knowledge, self.source)
        self.clauses = knowledge.parse(message)
        self.values = situation.slots if situation.flow else situation.recent
        slots = [*self.values, *filter(None, [situation.asked])]
        self.form = knowledge.forms.of(situation.flow or situation.recent_flow, slots)
        self.asked = self.form.blanks.get(situation.asked or "")
        self.content = [clause for clause in self.clauses if self._says_more(clause)]
        talk = (
            {"ok"} if clause.acts is None else clause.acts
            for clause in self.clauses
            if clause not in self.content
        )
        self.acts = {act for acts in talk for act in acts}
        self.doubts: list[str] = []

    def read(self) -> Reading:
        commands = self._commands()
        if not commands:
            self.doubts.append("nothing was understood")
        why = "; ".join(dict.fromkeys(self.doubts)) or "every word is accounted for"
        return Reading(commands, not self.doubts, why)

    def consents(self, shown: Mapping[str, Any]) -> bool:
        form = self.knowledge.forms.of(self.situation.flow, [*self.values, *shown])
        return consents(self.source, self.clauses, form, shown, self._elsewhere)

    def _elsewhere(self, clause: Clause) -> bool:
        subject = clause.words[0].has("joiner") and self.subjects.of([clause])
        return bool(
            subject and subject.sure and not subject.refused and subject.topic.name != self.situation.flow
        )

    def _commands(self) -> list[Command]:
        asked, text = self.asked, self.source.text.strip()
        forced = bool(asked and asked.step and asked.step.force_slot_filling)
        if asked and text and (asked.slot.verbatim or (forced and asked.slot.type in ("text", "any"))):
            return [SetSlot(asked.name, text)]
        if not self.situation.confirming and (
            option := choices.by_label(self.source, tokens_of(self.clauses))
        ):
            return self._chosen(option)
        if not self.content:
            return self._talk()
        if chosen := self._choice():
            return chosen
        parts = [_Part(None, self.content)] if forced else self._parts()
        if prose := self._prose(parts):
            return prose
        commands = [command for part in parts for command in self._part(part)]
        return self._around(commands) or self._nearest()

    def _says_more(self, clause: Clause) -> bool:
        if clause.acts is None:
            return not self._praises(clause)
        if not self.form.blanks:
            return False
        # A declared value may be a word like "none", "one" or "good".
        declared = self.asked and self.asked.type in (
            "categorical",
            "int",
            "float",
            "date",
            "time",
            "datetime",
        )
        return bool((declared or not clause.acts) and self._fill([clause]).commands)

    def _praises(self, clause: Clause) -> bool:
        """Whether it only approves of what the last flow found, as in "that hotel looks good"."""
        if self.situation.flow or clause.asks or not clause.has("ok") or clause.has("wanted"):
            return False
        nouns = self.form.purpose - self.form.verbs
        return all(t.carrier or t.has("ok", "chatter") or t.stem in nouns for t in clause.words)

    def _fill(self, clauses: Sequence[Clause]) -> Filling:
        correcting = any(clause.has("change", "no") for clause in self.clauses)
        setting = Setting(self.form, self.values, self.situation.asked, correcting)
        return fill(self.source, tokens_of(clauses), setting, self.knowledge.definition.currency)

    @cached_property
    def _answer(self) -> bool | None:
        """The message's yes or no, if it has one and not both."""
        if self.situation.confirming and self.consents(self.values):
            return True
        yes, no = self.acts & AGREEING, self.acts & {"no", "refusal"}
        if no:
            return None if "yes" in yes else False
        weak = any(
            clause.has("hedge", "doubt") or (clause.acts and clause.queried) for clause in self.clauses
        )
        leaving = "goodbye" in self.acts and "yes" not in yes
        return True if yes and not (self.situation.confirming or weak or leaving) else None

    def _talk(self) -> list[Command]:
        asked, acts, offered = self.asked, self.acts, self.situation.offered
        if asked and asked.type == "bool" and self._answer is not None and not acts & {"handoff", "repeat"}:
            return [SetSlot(asked.name, self._answer)]
        if order := next((act for act in ORDERS if act in acts), None):
            return self._order(order)
        if not acts:
            return self._choice() or self._nearest()
        if len(offered) == 1 and self._answer and not self.situation.confirming:
            if not acts & {"yes"} and "thanks" in acts:
                self.doubts.append("thanks may not accept the offer")
            return self._chosen(offered[0])
        if self.situation.flow and "refusal" in acts:
            self.doubts.append("it is not said what is refused")
            return [CancelFlow()]
        if asked and "no" in acts and asked.step and asked.step.optional:
            return [SkipQuestion()]
        if asked and acts - {"greeting", "thanks"}:
            self.doubts.append("it does not answer the question")
        elif offered and acts & AGREEING and not acts & {"no", "goodbye"}:
            self.doubts.append("it may accept an offer")
        return [CHAT]

    def _order(self, order: str) -> list[Command]:
        words = [token for token in tokens_of(self.clauses) if token.has(order)]
        if order == "cancel" and self.situation.confirming and all(t.stem in self.form.verbs for t in words):
            self.doubts.append("'cancel' may be a yes or a no")
            return []
        if order == "handoff" or not self.situation.flow:
            # The author's own flow or answer for these words comes before the built-in one.
            subject = self.subjects.of(self.clauses)
            if subject and subject.sure and not subject.refused:
                return self._part(_Part(subject, self.clauses))
        if order == "cancel" and not self.situation.flow and self.acts & {"no", "thanks", "goodbye"}:
            return [CHAT]
        if (order == "skip" and not self.situation.asked) or len(self.acts & ORDERS.keys()) > 1:
            self.doubts.append(f"'{order}' may not be meant")
        return [] if order == "skip" and not self.situation.asked else [ORDERS[order]]

    def _chosen(self, option: Option) -> list[Command]:
        blocked = self.situation.blocked
        if not option.commands:
            # A button with no payload stands for its own words.
            reading = Turn(self.knowledge, option.label, replace(self.situation, offered=())).read()
            self.doubts += [] if reading.sure else [reading.why]
            return reading.commands
        barred = any(
            isinstance(command, StartFlow) and command.flow in blocked for command in option.commands
        )
        return [] if barred else [*option.commands]

    def _choice(self) -> list[Command]:
        """An offered option, named by its words, its position or its details."""
        asked, clauses = self.asked, self.content or self.clauses
        if self.situation.confirming or not clauses or any(clause.asks for clause in clauses):
            return []
        tokens = tokens_of(clauses)
        if asked and self.situation.flow and _only(tokens, "all", self):
            offered = [c for o in self.situation.offered for c in o.commands if isinstance(c, SetSlot)]
            values = [c.value for c in offered if c.slot == asked.name] or [
                *dict.fromkeys(asked.choices.values())
            ]
            if values and asked.slot.type == "list":
                return [SetSlot(asked.name, values)]
            runs = [(StartFlow(self.situation.flow), SetSlot(asked.name, value)) for value in values]
            return [command for run in runs for command in run][1:]
        if not self.situation.offered or (asked and asked.type == "bool"):
            return []
        numeric = bool(
            asked and (asked.type in ("int", "float") or any(s[0].isdigit() for s in asked.choices))
        )
        found = choices.choose(self.source, tokens, self.form, numeric=numeric)
        if not found or self.acts & {"no", "cancel", "refusal"} and len(self.situation.offered) == 1:
            return []
        option, whole = found
        # A flow that is named with values, or a declared value, is read in the usual way.
        if not whole and (self._fill(clauses).commands or self.subjects.of(clauses)):
            return []
        if not whole:
            self.doubts.append("there is more than a choice")
        return self._chosen(option)

    def _subject(self, clauses: Sequence[Clause]) -> Subject | None:
        """What some clauses ask for. None if they only give values for the flow at hand, or are unclear."""
        asks = any(clause.asks for clause in clauses)
        filling = self._fill(clauses) if self.form.blanks and not asks else Filling()
        if filling.commands and not filling.left and not filling.loose and not self._asks_again(clauses):
            return None
        subject = self.subjects.of(clauses)
        if subject and filling.commands and subject.topic.name != self.situation.flow and not subject.sure:
            strange = [*filling.left, *filling.loose]
            own = self.knowledge.forms.of(subject.topic.name).own
            close = self.subjects.verdict(clauses).sure and len(strange) > (subject.topic.kind == "answer")
            if strange and not close and not any(token.stem in own for token in strange):
                return None
        return subject

    def _asks_again(self, clauses: Sequence[Clause]) -> bool:
        """Whether the flow at hand is asked for anew. A search that is named again keeps its other values."""
        tokens = tokens_of(clauses)
        named = any(token.stem in self.form.verbs for token in tokens)
        anew = _has(tokens, "another") if self.situation.flow else self.form.confirms
        return named and anew and not _has(tokens, "change")

    def _parts(self) -> list[_Part]:
        content = self.content
        if not 1 < len(content) <= MAX_CLAUSES:
            return [_Part(self._subject(content), content)]
        subjects = [self._subject([clause]) for clause in content]
        fills = [
            not s and not c.asks and bool(self._fill([c]).commands)
            for s, c in zip(subjects, content, strict=True)
        ]
        topics = {subject.topic for subject in subjects if subject}
        if not (self.situation.flow and any(fills)) and not any(s and s.refused for s in subjects):
            whole = self._subject(content)
            if whole and all(s.topic == whole.topic or (whole.sure and not s.sure) for s in subjects if s):
                return [_Part(whole, content)]
            if topics:
                self.doubts += ["the parts and the whole differ"] * any(t.kind == "answer" for t in topics)
        parts: list[_Part] = []
        for clause, subject, fills_slots in zip(content, subjects, fills, strict=True):
            last = parts[-1] if parts else None
            after_answer = (
                last and last.subject and (last.subject.topic.kind == "answer" or last.subject.refused)
            )
            if (
                last
                and last.subject
                and subject
                and (subject.topic, subject.refused) == (last.subject.topic, last.subject.refused)
            ):
                last.clauses.append(clause)
            elif last and not subject and not clause.asks and not (after_answer and fills_slots):
                last.clauses.append(clause)
            elif (
                last
                and subject
                and not last.subject
                and not (self.situation.flow and any(fills))
                and not last.clauses[0].asks
            ):
                parts[-1] = _Part(subject, [*last.clauses, clause])
            else:
                parts.append(_Part(subject, [clause]))
        return parts

    def _prose(self, parts: list[_Part]) -> list[Command]:
        """The answer to a question for a note or an address: all of it but the words that lead up to it."""
        asked = self.asked
        if not asked or asked.slot.type not in ("text", "any") or "prose" not in asked.roles:
            return []
        if any(clause.asks for clause in self.content) or self.acts & {"cancel", "handoff"}:
            return []
        for subject in (part.subject for part in parts if part.subject):
            if subject.refused or (subject.sure and subject.topic.name != self.situation.flow):
                return []
        tokens = tokens_of(self.clauses[self.clauses.index(self.content[0]) :])
        lead = next(at for at, token in enumerate([*tokens, None]) if not token or not self._leads(token))
        quoted = [
            at for at, token in enumerate(tokens[:lead]) if token.has("quoting") or token.phrase == "to"
        ]
        tokens = tokens[quoted[-1] + 1 :] if quoted else tokens
        while tokens and (tokens[-1].has("stop", "thanks") or tokens[-1].word == "please"):
            tokens = tokens[:-1]
        while tokens and tokens[0].has("stop"):
            tokens = tokens[1:]
        self.doubts.append("any words could be the text")
        return [SetSlot(asked.name, self.source.written(tokens))] if tokens else []

    def _leads(self, token: Token) -> bool:
        return token.carrier or token.stem in self.form.verbs

    def _part(self, part: _Part) -> list[Command]:
        subject, tokens = part.subject, tokens_of(part.clauses)
        if not subject:
            return (
                self._question(part.clauses)
                if any(c.asks for c in part.clauses)
                else self._at_hand(part.clauses)
            )
        name = subject.topic.name
        if subject.refused:
            self.doubts.append(f"{name} is refused")
            return [CancelFlow()] if name == self.situation.flow and self._answer is None else []
        if name in self.situation.blocked and subject.topic.kind == "flow":
            self.doubts.append(f"{name} is not open to the customer")
            return []
        if subject.topic.kind == "flow" and name == self.situation.flow and not _has(tokens, "another"):
            if self._answer or self._fill(part.clauses).commands:
                return self._at_hand(part.clauses)
            self.doubts.append(f"{name} is already open")
        if not subject.sure:
            self.doubts.append(f"{name} is only likely")
        if subject.topic.kind == "flow" and name == self.situation.recent_flow and not self.form.confirms:
            filling = self._fill(part.clauses)
            if filling.commands and filling.clean:
                return filling.commands
        if subject.topic.kind == "answer":
            return [SearchAndReply(), Reply(name)]
        return self._start(name, tokens)

    def _start(self, flow: str, tokens: list[Token]) -> list[Command]:
        setting = Setting(self.knowledge.forms.of(flow))
        filling = fill(self.source, tokens, setting, self.knowledge.definition.currency)
        self._note(filling, setting.form.own)
        return [command for run in (filling.commands, *filling.again) for command in (StartFlow(flow), *run)]

    def _note(self, filling: Filling, known: set[str]) -> None:
        self.doubts += filling.doubts
        if left := [token.word for token in filling.left if filling.commands or token.stem not in known]:
            self.doubts.append(f"nothing explains '{' '.join(left[:5])}'")

    def _at_hand(self, clauses: list[Clause]) -> list[Command]:
        """Values for the open flow, the one just ended, or the one on offer."""
        tokens, situation = tokens_of(clauses), self.situation
        if len(situation.offered) == 1 and self._answer and not self.asked:
            match situation.offered[0].commands:
                case (StartFlow(flow),) if flow not in situation.blocked:
                    return self._start(flow, tokens)
        filling = self._fill(clauses)
        if self._answer and situation.confirming:
            return []
        self._note(filling, set())
        filling.commands += self._by_meaning(filling)
        if not filling.commands:
            return self._without_values(tokens, filling)
        if not situation.flow and (filling.left or filling.loose):
            return []
        flow = situation.flow or situation.recent_flow or ""
        marked = _has(tokens_of(self.clauses), "change", "no")
        if not situation.flow and self.acts & AGREEING and not marked:
            self.doubts.append("it may go on to another flow")
        if not situation.flow and self.form.confirms and not marked:
            self.doubts.append(f"it may be another run of {flow}")
            return (
                self._start(flow, tokens)
                if _has(tokens, "joiner", "another") and flow not in situation.blocked
                else []
            )
        if (
            self.asked
            and self.asked.type != "bool"
            and not any(_sets(c, self.asked.name) for c in filling.commands)
        ):
            self.doubts += ["the question is not answered"] * (
                not _has(tokens_of(self.clauses), "change", "no")
            )
        news = [c for c in filling.commands if not (situation.flow and self._holds(c))]
        return [
            *(news or filling.commands),
            *(command for run in filling.again for command in (StartFlow(flow), *run)),
        ]

    def _holds(self, command: Command) -> bool:
        return (
            isinstance(command, SetSlot)
            and command.slot != self.situation.asked
            and same(command.value, self.values.get(command.slot))
        )

    def _question(self, clauses: list[Clause]) -> list[Command]:
        """A question that no answer fits. On its own it is left to `_nearest`."""
        self.doubts.append("no answer fits the question")
        plain = all(token.carrier or token.has("asking", "inquiry", "how_to") for token in tokens_of(clauses))
        answered = self.asked and self.asked.type == "bool" and self._answer is not None
        return [SearchAndReply()] if answered or (len(clauses) < len(self.content) and not plain) else []

    def _by_meaning(self, filling: Filling) -> list[Command]:
        """The asked slot's value that the unexplained words plainly mean, as "songs" means music."""
        asked, words = self.asked, [token for token in filling.left if not token.marks]
        if not asked or asked.slot.type != "categorical" or not 0 < len(words) == len(filling.left) <= 3:
            return []
        if filling.stray or len(asked.slot.values) < 2 or any(_sets(c, asked.name) for c in filling.commands):
            return []
        embedder = self.knowledge.embedder
        near = embedder.embed(asked.slot.values, keep=True) @ embedder.query(" ".join(t.word for t in words))
        second, best = near.argsort()[-2:]
        plain = near[best] >= SYNONYM and near[best] - near[second] >= SYNONYM_LEAD
        return [SetSlot(asked.name, asked.slot.values[best])] if plain else []

    def _without_values(self, tokens: list[Token], filling: Filling) -> list[Command]:
        if not self.situation.flow or filling.stray:
            return []
        if _has(tokens, "cancel", "refusal", "negator") and all(
            t.has("cancel", "refusal", "negator") for t in filling.left
        ):
            stops = _has(tokens, "cancel") or any(token.stem in self.form.verbs for token in tokens)
            return [CancelFlow()] if stops and self._answer is None else []
        if _has(tokens, "change", "no") and all(token.has("no", "vague") for token in filling.left):
            stems = {token.stem for token in tokens if not token.carrier}
            named = [
                b.name
                for b in self.form.blanks.values()
                if b.hints & stems - self.form.verbs and self.values.get(b.name) is not None
            ]
            if len(named) == 1:
                self.doubts.append(f"no new value is given for {named[0]}")
                return [SetSlot(named[0], None)]
        return []

    def _around(self, commands: list[Command]) -> list[Command]:
        """Put the message's yes, no or cancel in front of what its other clauses ask for."""
        asked, situation = self.asked, self.situation
        first = next(
            (at for at, command in enumerate(commands) if isinstance(command, StartFlow)), len(commands)
        )
        own = [command for command in commands[:first] if not isinstance(command, SearchAndReply | Reply)]
        changes = [command for command in own if not self._holds(command)]
        acts = self.acts - (
            {"cancel"} if any(c.acts and c.has("change") and c.has("cancel") for c in self.clauses) else set()
        )
        for order in ("handoff", "cancel"):
            if order in acts and not (situation.confirming and self._answer) and not changes:
                self.doubts.append(f"'{order}' comes with more")
                if order == "handoff":
                    return [ORDERS[order]]
                return (
                    [CancelFlow(), *commands[len(own) :]]
                    if situation.flow and CancelFlow() not in own
                    else commands
                )
        if acts & ORDERS.keys():
            self.doubts.append("it asks for several things")
        if asked and asked.type == "bool" and not (situation.confirming and changes):
            if self._answer is not None:
                return [
                    SetSlot(asked.name, self._answer),
                    *(c for c in commands if c in changes or c not in own),
                ]
            self.doubts += ["it is neither a yes nor a no"] * bool(own or self.acts & {"yes", "no"})
        elif len(situation.offered) == 1 and "yes" in self.acts:
            offer = self._chosen(situation.offered[0]) if self._answer else []
            if not offer or offer[0] not in commands:
                self.doubts.append("the yes may be to the offer")
                return [*offer, *commands]
        return commands

    def _nearest(self) -> list[Command]:
        """With nothing understood: the kind of talk that it resembles, a choice of topics, or a search."""
        self.doubts.append("no example is close")
        clauses = self.content or self.clauses
        if not clauses:
            return []
        verdict, asks = self.subjects.verdict(clauses), any(clause.asks for clause in clauses)
        best = verdict.topic
        refuses = any(clause.has("refusal", "cancel") for clause in clauses)
        if best.kind == "talk" and best.name != "other" and verdict.likely:
            if best.name not in ORDERS:
                return [] if self.asked else [CHAT]
            if verdict.sure and not (refuses and best.name != "cancel"):
                return [ORDERS[best.name]]
        least = VERY_NEAR_LIKENESS if self.asked or best.kind == "talk" else NEAR_LIKENESS
        near = [
            topic.name
            for topic, match in verdict.ranked[:3]
            if topic.kind != "talk" and match.score >= NEAR_SCORE and match.likeness >= least
            if topic.kind == "answer"
            or not (refuses or topic.name in (*self.situation.blocked, self.situation.flow))
        ]
        if near and not (self.asked and not asks and len(tokens_of(clauses)) < 3):
            return [Clarify(tuple(near))]
        return [SearchAndReply()] if asks or (clauses[-1].queried and not self.asked) else []


def _has(tokens: Sequence[Token], *marks: str) -> bool:
    return any(token.has(*marks) for token in tokens)


def _only(tokens: Sequence[Token], mark: str, turn: Turn) -> bool:
    known = (t.has(mark) or t.carrier or turn.form.knows(t, turn.source.lexicon) for t in tokens)
    return _has(tokens, mark) and all(known)


def _sets(command: Command, slot: str) -> bool:
    return getattr(command, "slot", None) == slot
