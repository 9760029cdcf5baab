"""A classifier over a few examples of each class: kernel ridge on embeddings and character n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cuecard.language.embeddings.cache import Vectors
from cuecard.language.grams import Grams

SPELLING = 0.2
"""The share of n-grams in the likeness of two texts. The rest is meaning."""
SHARPNESS = 1.5
RIDGE = 0.1

ERRORS = 0.02
"""The share of sure verdicts that may be wrong."""
MISSING = 4
"""Customers are taken to ask about this many classes that the assistant lacks, however many it has."""
USUAL_MARGIN = 0.4
USUAL_WEIGHT = 100
"""With this many examples, an assistant's own margin counts as much as the usual one."""


@dataclass(frozen=True)
class Match:
    label: int
    score: float
    """Near 1 for an example of the class, and near 0 for an example of another."""
    likeness: float
    """To the class's nearest example."""


class RidgeClassifier:
    def __init__(self, texts: Sequence[str], vectors: Vectors, labels: NDArray[np.intp]) -> None:
        self._vectors = vectors
        self._grams = Grams(texts)
        self._labels, self._classes = np.unique(labels, return_inverse=True)
        kernel = _kernel(_likeness(vectors @ vectors.T, self._grams.pairwise()))
        self._inverse = np.linalg.inv(kernel + RIDGE * np.eye(len(texts), dtype=np.float32))
        self._targets = np.eye(len(self._labels), dtype=np.float32)[self._classes]
        self._weights = self._inverse @ self._targets

    def rank(self, text: str, vector: Vectors, limit: int) -> list[Match]:
        """The best classes for a text, best first."""
        likeness = _likeness(self._vectors @ vector, self._grams.similarity(text))
        scores = _kernel(likeness) @ self._weights
        return [
            Match(int(self._labels[at]), float(scores[at]), float(likeness[self._classes == at].max()))
            for at in np.argsort(-scores)[:limit]
        ]

    def sure_margin(self, judged: int) -> float:
        """The lead over the second class at which verdicts for labels below `judged` are rarely wrong.

        Each example is scored as if it had been left out, and again as if its whole class had been.
        Both have a closed form, so nothing is fitted twice.
        """
        own = self._labels[self._classes] < judged
        alone = self._targets - self._weights / np.diag(self._inverse)[:, None]
        strange = self._targets.copy()
        for at in np.unique(self._classes[own]):
            rows = self._classes == at
            strange[rows] -= np.linalg.solve(self._inverse[np.ix_(rows, rows)], self._weights[rows])
        scores = np.concatenate([alone[own], strange[own]])
        best = scores.argmax(1)
        margins = np.diff(np.sort(scores)[:, -2:])[:, 0] * (self._labels[best] < judged)
        weights = np.repeat([1, min(MISSING / judged, 0.5)], own.sum())
        wrong = weights * (best != np.tile(self._classes[own], 2))
        order = np.argsort(-margins)
        safe = np.cumsum(wrong[order]) <= ERRORS * np.cumsum(weights[order])
        if not safe.any():
            return USUAL_MARGIN
        # A few examples that never get confused say little about what customers will write.
        found = max(float(margins[order][safe][-1]), USUAL_MARGIN * 0.75)
        return float(np.average([found, USUAL_MARGIN], weights=[own.sum(), USUAL_WEIGHT]))


def _likeness(meaning: Vectors, spelling: Vectors) -> Vectors:
    return (1 - SPELLING) * meaning + SPELLING * spelling


def _kernel(likeness: Vectors) -> Vectors:
    kernel: Vectors = np.exp(SHARPNESS * (likeness - 1))
    return kernel
