"""Which flow or answer some clauses ask for, going by their meaning and by their words."""

from collections.abc import Sequence
from dataclasses import dataclass

from cuecard.language.reader.fit import Fit
from cuecard.language.reader.knowledge import Knowledge
from cuecard.language.reader.mentions import MessageText
from cuecard.language.reader.message import Clause, Token, tokens_of
from cuecard.language.reader.topics import Topic, TopicMatch

CLOSE = 0.7
"""A likeness at which a text is a rewording of an example."""
SAME = 0.99
POSSIBLE_SCORE = 0.1


@dataclass(frozen=True)
class Subject:
    topic: Topic
    sure: bool
    refused: bool = False
    """The flow is named only to say that it is not wanted."""


class Subjects:
    def __init__(self, knowledge: Knowledge, source: MessageText) -> None:
        self._knowledge, self._source = knowledge, source
        self._verdicts: dict[str, TopicMatch] = {}

    def verdict(self, clauses: Sequence[Clause]) -> TopicMatch:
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
        flows = [t for t, match in verdict.ranked if t.kind == "flow" and match.score >= POSSIBLE_SCORE]
        fits = {topic: Fit(self._source, tokens, self._knowledge.forms.of(topic.name)) for topic in flows}
        found = (
            _by_words(verdict, fits, asks)
            or _by_meaning(verdict, fits, asks)
            or _by_values(verdict, fits, asks)
        )
        if not found or fits[found.topic].opposed:
            return None
        fit = fits[found.topic]
        return Subject(found.topic, found.sure and not fit.left, fit.refused)

    def _judge(self, text: str, tokens: Sequence[Token]) -> TopicMatch:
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


def _by_words(verdict: TopicMatch, fits: dict[Topic, Fit], asks: bool) -> Subject | None:
    """The one flow that is named and that explains every word."""

    def named(topic: Topic, fit: Fit) -> bool:
        if not asks:
            return bool(fit.verbs)
        return fit.answers and (topic == verdict.topic or (bool(fit.filling.commands) and not verdict.likely))

    covered = [topic for topic, fit in fits.items() if named(topic, fit) and not fit.left]
    if len(covered) != 1 or (verdict.sure and covered[0] != verdict.topic):
        return None
    fit, likely = fits[covered[0]], verdict.likely and covered[0] == verdict.topic
    plain = fit.specific and likely if asks else fit.orders and (fit.specific or likely)
    return Subject(covered[0], verdict.sure or plain)


def _by_meaning(verdict: TopicMatch, fits: dict[Topic, Fit], asks: bool) -> Subject | None:
    """The flow that the text resembles, unless the text is only about the same things."""
    fit = fits.get(verdict.topic)
    if not (fit and verdict.likely):
        return None
    close = verdict.ranked[0][1].likeness >= CLOSE
    content = [token for token in fit.tokens if not token.carrier and not token.name]
    if asks:
        meant = not fit.form.confirms or (not fit.left and (close or fit.answers))
    elif fit.verbs or fit.wants:
        meant = True
    elif fit.form.confirms and len(content) == 1:
        meant = verdict.ranked[0][1].likeness >= SAME
    else:
        # In "activate my card" the one word that counts is the one that the flow does not know.
        strange = bool(content) and content[0] in fit.left
        meant = not strange or (
            verdict.sure and (close or bool(fit.filling.commands) or not fit.form.confirms)
        )
    return Subject(verdict.topic, verdict.sure) if meant or fit.refused else None


def _by_values(verdict: TopicMatch, fits: dict[Topic, Fit], asks: bool) -> Subject | None:
    """The nearest flow, if its values or the thing that it gets are there."""
    if asks or not fits:
        return None
    topic, fit = next(iter(fits.items()))
    evident = fit.evident and not (verdict.sure and verdict.topic.kind == "talk")
    wanted = [other for other in fits if fits[other].wants]
    return Subject(topic, False) if evident or wanted == [topic] else None
