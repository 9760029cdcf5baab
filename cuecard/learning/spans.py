"""Values as runs of words: the chance of each way to mark a whole message, given scores for its words.

A word has three scores for each slot: for opening its value, for being part of it, and for closing it.
A marking's weight is the exponential of the scores that it uses (a semi-Markov conditional random field).
"""

from collections.abc import Sequence
from heapq import nlargest

import numpy as np
from numpy.typing import NDArray

from cuecard.language.embeddings.cache import Vectors

OPENS, WITHIN, CLOSES = ROLES = range(3)
BEAM = 8
IMPOSSIBLE = -1e4
NEGLIGIBLE = -12
"""The log weight below which a value is not worth trying."""

Span = tuple[int, int, int]
"""A slot's number, the first word of its value, and the word after its last."""


def used(spans: Sequence[Span], words: int, slots: int) -> Vectors:
    """1 for each score that this marking uses, by word, role and slot."""
    marks = np.zeros((words, len(ROLES), slots), np.float32)
    for slot, first, last in spans:
        marks[first, OPENS, slot] = marks[first:last, WITHIN, slot] = marks[last - 1, CLOSES, slot] = 1
    return marks


def expected(scores: Vectors, lengths: NDArray[np.intp]) -> Vectors:
    """The chance that each score is used. `scores` has the words of several messages in a row."""
    is_word = np.arange(lengths.max()) < lengths[:, None]
    padded = np.full((*is_word.shape, *scores.shape[1:]), IMPOSSIBLE)
    padded[is_word] = scores
    opens, within, closes = padded.transpose(2, 1, 0, 3)
    before, inside_before = _sums(opens, within, closes)
    after, inside_after = (each[::-1] for each in _sums(closes[::-1], within[::-1], opens[::-1]))
    roles = (
        before[:-1, :, None] + opens + inside_after,
        inside_before + inside_after - within,
        inside_before + closes + after[1:, :, None],
    )
    chances: Vectors = np.exp(np.array(roles) - before[-1, :, None]).astype(np.float32)
    return chances.transpose(2, 1, 0, 3)[is_word]


def _sums(opens: Vectors, within: Vectors, closes: Vectors) -> tuple[Vectors, Vectors]:
    """The log weight of all markings of the first words: with every value closed, and with one still open."""
    closed, inside = np.zeros((len(opens) + 1, opens.shape[1]), opens.dtype), np.empty_like(opens)
    for at in range(len(opens)):
        opened = closed[at, :, None] + opens[at]
        inside[at] = (np.logaddexp(inside[at - 1], opened) if at else opened) + within[at]
        closed[at + 1] = np.logaddexp(closed[at], np.logaddexp.reduce(inside[at] + closes[at], 1))
    return closed, inside


def likeliest(scores: Vectors, longest: int) -> list[tuple[float, tuple[Span, ...]]]:
    """The best markings in which no slot has two values, each after its log weight."""
    sums = np.cumsum(scores[:, WITHIN], 0)
    weights = (scores[:, OPENS] + scores[:, WITHIN] - sums)[:, None] + (sums + scores[:, CLOSES])[None]
    best: list[list[tuple[float, tuple[Span, ...]]]] = [[(0.0, ())]]
    for last in range(1, len(scores) + 1):
        start = max(last - longest, 0)
        ending = weights[start:last, last - 1]
        found = [*best[-1]]
        for flat in np.argsort(-ending, None)[: min(BEAM, int((ending > NEGLIGIBLE).sum()))].tolist():
            offset, slot = divmod(flat, ending.shape[1])
            found += [
                (weight + float(ending[offset, slot]), (*spans, (slot, start + offset, last)))
                for weight, spans in best[start + offset]
                if all(slot != other for other, *_ in spans)
            ]
        best.append(nlargest(BEAM, found))
    return best[-1]
