"""A classifier with one hidden layer, over named features and a vector. It holds weights and no example."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuecard.language.embeddings.cache import Vectors
from cuecard.learning.wording import SEVERAL, fingerprint

BATCH = 128
LEAST_STEPS = 200
MOST_FEATURES = 6000


class Recipe(NamedTuple):
    width: int
    epochs: int
    rate: float
    dropout: float


class Stimulus(NamedTuple):
    features: Sequence[str]
    vector: Vectors


class Labelled(NamedTuple):
    input: Stimulus
    label: str
    customer: str | None
    """None for the author's own example."""


@dataclass(frozen=True, eq=False)
class Network:
    labels: list[str]
    features: NDArray[np.uint32]
    """The hash of each."""
    hidden: Vectors
    """A row for each feature, then one for each part of the vector, and the bias."""
    output: Vectors

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {feature: row for row, feature in enumerate(self.features.tolist())}

    def chances(self, inputs: Sequence[Stimulus]) -> Vectors:
        """Of each label, for each input."""
        rows, values = self._matrix([self._known(each) for each in inputs], inputs)
        return _softmax(np.maximum(values @ self.hidden[rows], 0) @ self.output)

    def _known(self, input: Stimulus) -> NDArray[np.intp]:
        return np.array([self._rows[h] for h in _hashes(input) if h in self._rows], np.intp)

    def _matrix(
        self, known: Sequence[NDArray[np.intp]], inputs: Sequence[Stimulus]
    ) -> tuple[NDArray[np.intp], Vectors]:
        """The rows of `hidden` that these inputs use, and each input's value for them."""
        counts = np.array([*map(len, known)])
        rows, columns = np.unique(np.concatenate(known), return_inverse=True)
        values = np.zeros((len(inputs), len(rows) + len(self.hidden) - len(self.features)), np.float32)
        values[np.repeat(np.arange(len(inputs)), counts), columns] = np.repeat(counts.clip(1) ** -0.5, counts)
        values[:, len(rows) : -1], values[:, -1] = [each.vector for each in inputs], 1
        return np.concatenate([rows, np.arange(len(self.features), len(self.hidden))]), values


def trained(lessons: Sequence[Labelled], recipe: Recipe) -> Network:
    """The same lessons give the same network."""
    width, epochs, rate, dropout = recipe
    random, inputs = np.random.default_rng(0), [lesson.input for lesson in lessons]
    labels, features = sorted({lesson.label for lesson in lessons}), _shared_features(lessons)
    shapes = (len(features) + len(inputs[0].vector) + 1, width), (width, len(labels))
    network = Network(
        labels, features, *(random.standard_normal(shape, np.float32) * 0.05 for shape in shapes)
    )
    known = [network._known(each) for each in inputs]
    wanted = np.searchsorted(labels, [lesson.label for lesson in lessons])
    batches = np.array_split(np.arange(len(lessons)), -(-len(lessons) // BATCH))
    steps = max(epochs * len(batches), LEAST_STEPS)
    squares = np.zeros(len(network.hidden), np.float32), np.zeros(width, np.float32)
    for step in range(steps):
        if not step % len(batches):
            order = random.permutation(len(lessons))
        batch = order[batches[step % len(batches)]]
        kept = [known[at][random.random(len(known[at])) > dropout] for at in batch]
        rows, values = network._matrix(kept, [inputs[at] for at in batch])
        before = values @ network.hidden[rows]
        gate = (before > 0) * (random.random(before.shape, np.float32) > dropout) / np.float32(1 - dropout)
        errors = _softmax((before * gate) @ network.output)
        errors[np.arange(len(batch)), wanted[batch]] -= 1
        slope = values.T @ ((errors @ network.output.T) * gate)
        _descend(network.hidden, squares[0], rows, slope, rate)
        _descend(network.output, squares[1], np.arange(width), (before * gate).T @ errors, rate)
    return replace(network, hidden=from_bytes(*to_bytes(network.hidden)))


def _descend(weights: Vectors, squares: Vectors, rows: NDArray[np.intp], slope: Vectors, rate: float) -> None:
    """AdaGrad, with one rate for each row."""
    squares[rows] += (slope * slope).mean(1)
    weights[rows] -= slope * (rate / np.sqrt(squares[rows] + 1e-4))[:, None]


def to_bytes(weights: Vectors) -> tuple[NDArray[np.int8], Vectors]:
    """One byte for each weight, and a power of two for each row, so that rounding again changes nothing."""
    scales = np.exp2(np.ceil(np.log2(np.abs(weights).max(1, keepdims=True).clip(1e-9) / 127)))
    return np.round(weights / scales).astype(np.int8), scales


def from_bytes(rounded: NDArray[np.int8], scales: Vectors) -> Vectors:
    return rounded.astype(np.float32) * scales


def _shared_features(lessons: Sequence[Labelled]) -> NDArray[np.uint32]:
    """Those of several customers, or of the author. The commonest come first."""
    users = defaultdict[int, set[object]](set)
    for lesson in lessons:
        for feature in _hashes(lesson.input):
            users[feature].update(range(SEVERAL) if lesson.customer is None else [lesson.customer])
    shared = sorted((-len(own), feature) for feature, own in users.items() if len(own) >= SEVERAL)
    return np.array([feature for _, feature in shared[:MOST_FEATURES]], np.uint32)


def _hashes(input: Stimulus) -> list[int]:
    return [*map(fingerprint, dict.fromkeys(input.features))]


def _softmax(scores: Vectors) -> Vectors:
    powers = np.exp(scores - scores.max(1, keepdims=True))
    chances: Vectors = powers / powers.sum(1, keepdims=True)
    return chances
