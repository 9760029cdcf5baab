"""A network with one hidden layer, over named features and a vector. It holds weights and no example."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from cuecard.language.embeddings.cache import Vectors
from cuecard.learning.wording import SEVERAL

LEAST_STEPS = 200
MOST_FEATURES = 6000


Chances = Callable[[Vectors, NDArray[np.intp]], Vectors]
"""Turns the scores of several exercises into chances, given how many inputs each exercise has."""


class Recipe(NamedTuple):
    width: int
    epochs: int
    batch: int
    rate: float
    dropout: float


class Stimulus(NamedTuple):
    groups: Sequence[Sequence[str]]
    """Of features. Each group weighs the same, so that a long message does not drown its scene."""
    vector: Vectors


class Exercise(NamedTuple):
    inputs: Sequence[Stimulus]
    wanted: Vectors
    """For each input, the chance of each label. NaN where the exercise says nothing."""
    customer: str | None
    """None for the author's own example."""


class _Encoded(NamedTuple):
    """For each known feature of some inputs: its input, its row of `hidden` and its value."""

    inputs: NDArray[np.intp]
    rows: NDArray[np.intp]
    values: Vectors
    vectors: Vectors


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

    @property
    def dimensions(self) -> int:
        """Of an input's vector."""
        return len(self.hidden) - len(self.features) - 1

    def scores(self, inputs: Sequence[Stimulus]) -> Vectors:
        """Of each label, for each input."""
        rows, values = self._matrix(self._encoded(inputs))
        scores: Vectors = np.maximum(values @ self.hidden[rows], 0) @ self.output
        return scores

    def _encoded(self, inputs: Sequence[Stimulus]) -> _Encoded:
        groups = [
            (at, [row for row in map(self._rows.get, _hashes(group)) if row is not None])
            for at, input in enumerate(inputs)
            for group in input.groups
        ]
        counts = np.array([len(rows) for _, rows in groups])
        return _Encoded(
            np.repeat([at for at, _ in groups], counts),
            np.array([row for _, rows in groups for row in rows], np.intp),
            np.repeat(counts.clip(1) ** -0.5, counts).astype(np.float32),
            np.array([input.vector for input in inputs], np.float32),
        )

    def _matrix(self, encoded: _Encoded) -> tuple[NDArray[np.intp], Vectors]:
        """The rows of `hidden` that these inputs use, and each input's value for them."""
        rows, columns = np.unique(encoded.rows, return_inverse=True)
        values = np.zeros((len(encoded.vectors), len(rows) + encoded.vectors.shape[1] + 1), np.float32)
        values[encoded.inputs, columns] = encoded.values
        values[:, len(rows) : -1], values[:, -1] = encoded.vectors, 1
        return np.concatenate([rows, np.arange(len(self.features), len(self.hidden))]), values


def trained(exercises: Sequence[Exercise], labels: list[str], recipe: Recipe, chances: Chances) -> Network:
    """The same exercises give the same network."""
    width, epochs, size, rate, dropout = recipe
    random, features = np.random.default_rng(0), _shared_features(exercises)
    shapes = (len(features) + len(exercises[0].inputs[0].vector) + 1, width), (width, len(labels))
    network = Network(
        labels, features, *(random.standard_normal(shape, np.float32) * 0.05 for shape in shapes)
    )
    encoded = [network._encoded(exercise.inputs) for exercise in exercises]
    lengths = np.array([len(exercise.inputs) for exercise in exercises])
    batches = np.array_split(np.arange(len(exercises)), -(-len(exercises) // size))
    squares = np.zeros(len(network.hidden), np.float32), np.zeros(width, np.float32)

    def kept(shape: tuple[int, ...]) -> Vectors:
        return (random.random(shape, np.float32) > dropout).astype(np.float32) / np.float32(1 - dropout)

    for step in range(max(epochs * len(batches), LEAST_STEPS)):
        if not step % len(batches):
            order = random.permutation(len(exercises))
        batch = order[batches[step % len(batches)]]
        given = _joined([encoded[at] for at in batch])
        rows, values = network._matrix(given._replace(values=given.values * kept(given.values.shape)))
        before = values @ network.hidden[rows]
        gate = (before > 0) * kept(before.shape)
        wanted = np.concatenate([exercises[at].wanted for at in batch])
        errors = np.nan_to_num(chances((before * gate) @ network.output, lengths[batch]) - wanted)
        slope = values.T @ ((errors @ network.output.T) * gate)
        _descend(network.hidden, squares[0], rows, slope, rate)
        _descend(network.output, squares[1], np.arange(width), (before * gate).T @ errors, rate)
    return replace(network, hidden=from_bytes(*to_bytes(network.hidden)))


def _joined(parts: Sequence[_Encoded]) -> _Encoded:
    inputs, rows, values, vectors = map(np.concatenate, zip(*parts, strict=True))
    firsts = np.cumsum([0, *(len(part.vectors) for part in parts[:-1])])
    return _Encoded(inputs + np.repeat(firsts, [len(part.inputs) for part in parts]), rows, values, vectors)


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


def _shared_features(exercises: Sequence[Exercise]) -> NDArray[np.uint32]:
    """Those of several customers, or of the author. The commonest come first."""
    used = defaultdict[str | None, set[str]](set)
    for exercise in exercises:
        used[exercise.customer].update(*(group for each in exercise.inputs for group in each.groups))
    authors = used.pop(None, set())
    users = Counter(chain(*map(_hashes, [*used.values(), *[authors] * SEVERAL])))
    shared = sorted((-count, feature) for feature, count in users.items() if count >= SEVERAL)
    return np.array([feature for _, feature in shared[:MOST_FEATURES]], np.uint32)


def _hashes(features: Iterable[str]) -> list[int]:
    """Their fingerprints. Encoding all of them at once is several times as fast."""
    return [*map(crc32, "\n".join(dict.fromkeys(features)).encode("utf-8", "replace").splitlines())]
