"""The calibrator: an observation and a question in, a short context and the reasons for it out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cuecard.core.observation import MASK, Field, Observation
from cuecard.language.embeddings import Embedder
from cuecard.language.wording import wording
from cuecard.tools.calibrator.choice import FieldDecision, choose, with_wanted
from cuecard.tools.calibrator.context import Fitter
from cuecard.tools.calibrator.labels import Labels
from cuecard.tools.calibrator.relevance import Relevance
from cuecard.tools.calibrator.topics import topics_of
from cuecard.tools.calibrator.wanted import Wanted

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

SMALLEST_BUDGET = 500
MOST_DECISIONS = 200
_SECOND_LOOK = 3
_LONGEST_VALUE = 200


@dataclass(frozen=True)
class Decision:
    """What became of one field."""

    field: str
    """The field's path, such as `items[0].price`."""
    value: str
    """The value as shown, or `***` if it is sensitive."""
    score: float
    """How well the field answers the question. Higher is better."""
    kept: bool
    """Whether the field is in the context for the question's sake."""
    why: str
    """The reason that it was kept or left out."""
    shown: bool = False
    """Whether it is in the context, if only because there was room."""


@dataclass(frozen=True)
class Focus:
    """An observation as a model should read it."""

    text: str
    """The context to give the model."""
    masked_text: str
    """The same with sensitive values hidden: the copy to store or log."""
    report: list[Decision]
    """Best first. It covers every field of a small result, and a sample of each list in a large one."""
    whole: bool = True
    """False if something that can be asked for was left out or cut."""


class Calibrator:
    """Shows a result with the fields that answer a question first, and leaves out what does not fit.

    Args:
        embedder: Compares the question with the fields' descriptions. See `embedder_for`.
        role: What the assistant is for. Fields that suit it score higher.
        locale: The language of the questions and of the context's own words.
        keep: The most fields to put first for their relevance.
        budget: The most characters in the context. It is at least 500.
        weights: Multipliers on scores, keyed as `price`, `items[].price` or `find_order.items[].price`.
    """

    def __init__(
        self,
        embedder: Embedder,
        *,
        role: str = "",
        locale: str = "en",
        keep: int = 5,
        budget: int = 4000,
        weights: Mapping[str, float] | None = None,
    ) -> None:
        if keep < 1 or budget < SMALLEST_BUDGET:
            raise ValueError(f"`keep` is at least 1 and `budget` at least {SMALLEST_BUDGET} characters.")
        self.keep = keep
        self.budget = budget
        self.weights = dict(weights or {})
        self._words = wording(locale, "calibrator")
        self._relevance = Relevance(embedder, role, locale)
        self._labels = Labels(locale)

    def focus(self, observation: Observation, question: str, wanted: Sequence[str] = ()) -> Focus:
        """The context for answering `question`. The observation itself stays whole.

        Args:
            observation: A tool's result, from an `Adapter`.
            question: What the customer asked.
            wanted: Fields or rows to show whatever their score, such as `carrier` or `items[20:40]`.
                With any, the budget is three times as large.
        """
        topics = topics_of(observation.fields)
        self._labels.recall(topics, observation.tool)
        verdicts = choose(topics, question, self._relevance, self.keep, self.weights, observation.tool)
        asked = Wanted(wanted)
        if wanted:
            verdicts = with_wanted(verdicts, asked)
        budget = self.budget * (_SECOND_LOOK if wanted else 1)
        fitter = Fitter(observation, self._labels, self._words, budget, asked)
        fitter.fill(verdicts, " ".join([question, *asked.names]), self._relevance.language)
        report = _report(observation.fields, verdicts, fitter.kept)
        return Focus(fitter.text(), fitter.text(masked=True), report, fitter.whole)

    async def learn_labels(self, observation: Observation, model: BaseChatModel) -> bool:
        """Have `model` write, once, the labels that the declaration lacks. True if it was called.

        Args:
            observation: A result whose fields may lack labels.
            model: The chat model that writes them.
        """
        return await self._labels.learn(topics_of(observation.fields), observation.tool, model)


def _report(fields: list[Field], verdicts: list[FieldDecision], kept: Mapping[int, str]) -> list[Decision]:
    verdicts = verdicts[:MOST_DECISIONS]
    each = MOST_DECISIONS if len(fields) <= MOST_DECISIONS else MOST_DECISIONS // len(verdicts)
    decisions = []
    for verdict in verdicts:
        for at in sorted(verdict.topic.members, key=lambda at: at not in kept)[:each]:
            field, why = fields[at], verdict.why
            if at in kept and not verdict.kept:
                why = "anchor" if verdict.topic.anchor else "fits the budget"
            elif verdict.kept and at not in kept:
                why = "over the budget"
            value = MASK if field.sensitive else field.shown[:_LONGEST_VALUE]
            path = field.path[:_LONGEST_VALUE]
            is_chosen = at in kept and (verdict.kept or verdict.topic.anchor)
            decisions.append(Decision(path, value, verdict.score, is_chosen, why, at in kept))
    return decisions
