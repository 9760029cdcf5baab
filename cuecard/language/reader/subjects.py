"""Which flow or answer some clauses ask for, going by their meaning and by their words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from cuecard.language.reader.filling import Filling, Setting, fill
from cuecard.language.reader.forms import Form
from cuecard.language.reader.knowledge import Knowledge
from cuecard.language.reader.mentions import Source
from cuecard.language.reader.message import Clause, Token, tokens_of
from cuecard.language.reader.topics import Topic, Verdict

CLOSE = 0.7
"""A likeness at which a text is a rewording of an example."""
POSSIBLE_SCORE = 0.1


@dataclass(frozen=True)
class Subject:
    topic: Topic
    sure: bool
    refused: bool = False
    """The flow is named only to say that it is not wanted."""


class Subjects:
    def __init__(self, knowledge: Knowledge, source: Source) -> None:
        self._knowledge, self._source = knowledge, source
        self._verdicts: dict[str, Verdict] = {}

    def verdict(self, clauses: Sequence[Clause]) -> Verdict:
        tokens = tokens_of(clauses)
        verdict = self._judge(" ".join(self._written(clause.tokens) for clause in clauses), tokens)
        if verdict.sure or verdict.topic.kind == "answer":
            return verdict
        # Names and figures pull a sentence away from examples that have other ones.
        bare = [token for token in tokens if not (token.name or token.word[0].isdigit())]
        if 1 < len(bare) < len(tokens):
            second = self._judge(self._written(bare), bare)
            if second.topic.kind == "flow" and second.margin > verdict.margin:
                return second
        return verdict

    def of(self, clauses: Sequence[Clause]) -> Subject | None:
        verdict = self.verdict(clauses)
        best = verdict.topic
        if verdict.likely and best.kind == "answer":
            return Subject(best, verdict.sure)
        tokens, asks = tokens_of(clauses), any(clause.asks for clause in clauses)
        flows = [
            topic for topic, match in verdict.ranked if topic.kind == "flow" and match.score >= POSSIBLE_SCORE
        ]
        fits = {topic: _Fit(self._knowledge, self._source, tokens, topic.name) for topic in flows}
        named = [topic for topic, fit in fits.items() if fit.verb]
        if asks:
            open_ = [
                t for t, fit in fits.items() if t == best or (fit.filling.commands and not verdict.likely)
            ]
            named = [topic for topic in open_ if fits[topic].inquired]
        covered = [topic for topic in named if not fits[topic].left]
        if len(covered) == 1 and (covered[0] == best or not verdict.sure):
            topic = covered[0]
            likely = verdict.likely and topic == best
            fit = fits[topic]
            sure = verdict.sure or (
                fit.specific and likely if asks else fit.leads and (fit.specific or likely)
            )
        elif (
            verdict.likely
            and best in fits
            and (fits[best].refused or self._plausible(fits[best], verdict, asks))
        ):
            topic, sure = best, verdict.sure
        elif (
            flows and not asks and not (verdict.sure and best.kind == "talk") and fits[flows[0]].evident
        ) or (
            len(wanted := [t for t, fit in fits.items() if fit.wanted]) == 1
            and not asks
            and wanted[0] == flows[0]
        ):
            topic, sure = flows[0], False
        else:
            return None
        fit = fits[topic]
        return None if fit.opposed else Subject(topic, sure and not fit.left, fit.refused)

    def _plausible(self, fit: "_Fit", verdict: Verdict, asks: bool) -> bool:
        """Whether a text that resembles a flow asks for it, and is not just about the same things."""
        close = verdict.ranked[0][1].likeness >= CLOSE
        if asks and fit.form.confirms:
            return not fit.left and (close or any(token.has("how_to") for token in fit.tokens))
        content = [token for token in fit.tokens if not token.carrier and not token.name]
        if fit.wanted and not asks:
            return True
        if fit.form.confirms and len(content) == 1 and not fit.verb:
            return False
        # In "activate my card" the one word that counts is the one that the flow does not know.
        strange = bool(content) and content[0] in fit.left and not asks and not fit.verb
        return not strange or (verdict.sure and close) or bool(fit.filling.commands and verdict.sure)

    def _judge(self, text: str, tokens: Sequence[Token]) -> Verdict:
        if text not in self._verdicts:
            self._verdicts[text] = self._knowledge.judge(text, tokens)
        return self._verdicts[text]

    def _written(self, tokens: Sequence[Token]) -> str:
        """The words as typed, but with slips put right."""
        text, pieces, done = self._source.text, [], tokens[0].start
        for token in tokens:
            if token.start >= done:
                gap = text[done : token.start]
                written = text[token.start : token.end]
                pieces += [gap if len(gap) < 2 else " ", token.word if token.mended else written]
                done = token.end
        return "".join(pieces)


class _Fit:
    """How well a flow's own words cover some tokens."""

    def __init__(self, knowledge: Knowledge, source: Source, tokens: list[Token], flow: str) -> None:
        self.tokens = tokens
        self.form: Form = knowledge.forms.of(flow)
        form = self.form
        self.filling: Filling = fill(source, tokens, Setting(form))
        verbs = [
            at for at, t in enumerate(tokens) if at not in self.filling.used and _is_verb(t, form, source)
        ]
        self.verb = bool(verbs)
        self.left = [t for t in self.filling.left if not (t.has("negator", "refusal") and t.stem in form.own)]
        self.specific = bool(self.filling.commands) or len({t.stem for t in tokens} & form.own) > 1
        """It says more than a verb that many things could follow."""
        nouns = form.purpose - form.verbs
        self.leads = bool(verbs) and not any(token.stem in nouns for token in tokens[: verbs[0]])
        """Its verb comes before its noun, as in an order and not as in "are my alarms set"."""
        others = [t for t in self.left if t.stem not in source.lexicon.obtaining]
        self.wanted = (
            form.obtains
            and len(others) < 2
            and any(token.stem in nouns and not before.has("owning") for before, token in pairwise(tokens))
        )
        """It asks for the thing that the flow gets."""
        self.refused = _refused(tokens, verbs, form)
        # "Mia sent me 50" runs the other way.
        to_person = any("person" in blank.roles for blank in form.blanks.values())
        inward = to_person and any(
            word.word in source.lexicon.inward for at in verbs for word in tokens[at + 1 : at + 2]
        )
        self.opposed = inward or any(
            token.word.startswith(prefix) and source.lexicon.stem(token.word[len(prefix) :]) in form.own
            for token in self.left
            for prefix in source.lexicon.opposites
        )

    @property
    def evident(self) -> bool:
        """Whether its values leave little doubt, as in "50 to Mia", though no example is close."""
        values = len(self.filling.commands)
        return (self.verb and bool(values or self.refused)) or (
            values > 1 and len(self.left) <= 2 and not self.filling.loose
        )

    @property
    def inquired(self) -> bool:
        """Whether a question may be answered by running the flow."""
        return not self.form.confirms or (self.verb and any(token.has("how_to") for token in self.tokens))


def _is_verb(token: Token, form: Form, source: Source) -> bool:
    if token.carrier and not token.has("wanted", "change"):
        return False
    if token.word.isascii() or token.name:
        return token.stem in form.verbs
    return token.stem in form.verbs or (
        source.lexicon.stem(token.word[0]) in form.verbs and form.knows(token, source.lexicon)
    )


def _refused(tokens: list[Token], verbs: list[int], form: Form) -> bool:
    for at, token in enumerate(tokens):
        if token.has("cancel") and token.stem not in form.own:
            return True
        if token.has("negator", "refusal"):
            after = next((n for n in range(at, len(tokens)) if not _passes(tokens[n])), len(tokens))
            if after in verbs or (token.has("refusal") and token.stem not in form.own and not verbs):
                return True
            if token.has("refusal") and after < len(tokens) and tokens[after].stem in form.own - form.purpose:
                return not {t.stem for t in tokens if t.has("refusal")} <= form.own
    return False


def _passes(token: Token) -> bool:
    return token.has("negator", "refusal") or (token.carrier and not token.has("stop"))
