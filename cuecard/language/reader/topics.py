"""Which flow, answer or kind of talk a text is about."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from cuecard.definition.model import Definition
from cuecard.language.embeddings import Embedder
from cuecard.language.reader.head import USUAL_MARGIN, Match, RidgeClassifier
from cuecard.language.reader.message import spaced
from cuecard.language.wording import wording

MAX_FITTED = 2500
"""With more examples than this, a small head is fitted to the classes nearest to each text."""
SHORTLIST = 8
SHORTLIST_EXAMPLES = 48
TAKEN = 0.55
"""A shipped example this like one of the author's is left to the author."""
LIKELY_SCORE, LIKELY_MARGIN, LIKELY_LIKENESS = 0.35, 0.2, 0.4
SURE_LIKENESS, CLOSE_LIKENESS = 0.5, 0.7
LIKELY_SHARE = 0.72
PLEASANTRIES, PLEASANT_MARGIN = ("thanks", "goodbye", "ok", "no"), 0.45


@dataclass(frozen=True)
class Topic:
    kind: Literal["flow", "answer", "talk"]
    name: str


@dataclass(frozen=True)
class TopicMatch:
    ranked: list[tuple[Topic, Match]]
    likely: bool
    """Good enough to act on when there is no model to ask."""
    sure: bool

    @property
    def topic(self) -> Topic:
        return self.ranked[0][0]

    @property
    def close(self) -> bool:
        """It is a rewording of an example."""
        return self.sure and self.ranked[0][1].likeness >= CLOSE_LIKENESS

    @property
    def is_pleasantry(self) -> bool:
        """It is clearly thanks, praise or a leave-taking, though it may not be clear which."""
        own = [m for topic, m in self.ranked if topic.kind == "talk" and topic.name in PLEASANTRIES]
        rival = max((m.score for _, m in self.ranked if m not in own), default=0)
        is_near = any(match.likeness >= SURE_LIKENESS for match in own)
        return is_near and sum(match.score for match in own) - rival >= PLEASANT_MARGIN


class Topics:
    def __init__(self, definition: Definition, embedder: Embedder, languages: tuple[str, ...]) -> None:
        self._embedder = embedder
        own = _own_examples(definition)
        shipped: dict[Topic, list[str]] = {}
        for language in languages:
            for name, texts in wording(language, "reader_examples").items():
                shipped.setdefault(Topic("talk", name), []).extend(texts)
        self._topics = [*own, *shipped]
        groups = [*own.values(), *shipped.values()]
        texts = [text for group in groups for text in group]
        labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        vectors = embedder.embed(texts, keep=True)
        theirs = labels < len(own)
        kept = theirs.copy()
        kept[~theirs] = (vectors[~theirs] @ vectors[theirs].T).max(1, initial=0) < TAKEN
        self._texts = [text for text, keep in zip(texts, kept, strict=True) if keep]
        self._vectors, self._labels = vectors[kept], labels[kept]
        self._centres = np.zeros((len(groups), vectors.shape[1]), np.float32)
        np.add.at(self._centres, self._labels, self._vectors)
        self._centres /= np.linalg.norm(self._centres, axis=1, keepdims=True).clip(1e-9)
        self._starts = np.searchsorted(self._labels, np.arange(len(groups) + 1))
        self._head = (
            RidgeClassifier(self._texts, self._vectors, self._labels) if kept.sum() <= MAX_FITTED else None
        )
        self.sure_margin = self._head.sure_margin(len(own)) if self._head and own else USUAL_MARGIN

    def judge(self, text: str) -> TopicMatch:
        vector = self._embedder.query(text)
        head = self._head or self._head_near(vector)
        matches = head.rank(text, vector, 4)
        best = matches[0]
        margin = best.score - max((match.score for match in matches[1:]), default=0)
        least = LIKELY_MARGIN
        if self._topics[best.label].kind == "answer":
            # A flow goes on to ask and to confirm, while a wrong answer is simply sent.
            least = max(least, LIKELY_SHARE * self.sure_margin)
        likely = best.score >= LIKELY_SCORE and margin >= least and best.likeness >= LIKELY_LIKENESS
        sure = likely and margin >= self.sure_margin and best.likeness >= SURE_LIKENESS
        return TopicMatch([(self._topics[match.label], match) for match in matches], likely, sure)

    def _head_near(self, vector: np.ndarray) -> RidgeClassifier:
        near = self._centres @ vector
        labels = np.argpartition(-near, SHORTLIST)[:SHORTLIST]
        rows = np.concatenate([np.arange(self._starts[at], self._starts[at + 1]) for at in labels])
        rows = rows[np.argsort(-(self._vectors[rows] @ vector))[:SHORTLIST_EXAMPLES]]
        return RidgeClassifier([self._texts[row] for row in rows], self._vectors[rows], self._labels[rows])


def _own_examples(definition: Definition) -> dict[Topic, list[str]]:
    own: dict[Topic, list[str]] = {}
    frames = wording(definition.language, "reader")["frames"]
    for name, flow in definition.user_flows.items():
        titles = [flow.name or spaced(name), *(words.name for words in flow.translation.values())]
        wishes = [frame.format(text) for frame in frames for text in (titles[0], flow.description)]
        texts = [flow.description, *titles, *flow.examples, *(wishes if len(flow.examples) < 3 else ())]
        own[Topic("flow", name)] = list(dict.fromkeys(texts))
    for name, response in definition.responses.items():
        if response.examples:
            own[Topic("answer", name)] = list(dict.fromkeys(response.examples))
    return own
