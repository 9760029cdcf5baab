"""Grouping texts by meaning, in time that grows with their number and not with its square."""

import numpy as np
from numpy.typing import NDArray

from cuecard.language.embeddings.cache import Vectors

SAMPLE = 1500
"""How many vectors are compared with each other. The rest join the groups that those form."""
BATCH = 1000


def clusters(vectors: Vectors, least: float) -> NDArray[np.intp]:
    """A group's number for each unit vector. Groups merge while their mean cosine is at least `least`."""
    labels = np.arange(len(vectors))
    waiting = np.random.default_rng(0).permutation(len(vectors))
    # What the first sample missed, a second one of the leftovers finds.
    for _ in range(2):
        sample, rest = waiting[:SAMPLE], waiting[SAMPLE:]
        labels[sample] = sample[_average_linkage(vectors[sample], least)]
        if not len(rest):
            break
        groups = np.unique(labels[sample])
        means = np.stack([vectors[sample[labels[sample] == group]].mean(axis=0) for group in groups])
        for batch in np.array_split(rest, len(rest) // BATCH + 1):
            likeness = vectors[batch] @ means.T
            joins = likeness.max(axis=1) >= least
            labels[batch[joins]] = groups[likeness.argmax(axis=1)[joins]]
        waiting = rest[labels[rest] == rest]
    return labels


def _average_linkage(vectors: Vectors, least: float) -> NDArray[np.intp]:
    """For each vector, the position of one member of its group."""
    labels, sizes = np.arange(len(vectors)), np.ones(len(vectors))
    likeness = vectors @ vectors.T
    np.fill_diagonal(likeness, -np.inf)
    while len(vectors) and likeness.max() >= least:
        # Two groups that are each other's nearest merge sooner or later, so all such pairs can at once.
        nearest = likeness.argmax(axis=1)
        merges = [
            (one, other)
            for one, other in enumerate(nearest)
            if one < other and nearest[other] == one and likeness[one, other] >= least
        ]
        for one, other in merges or [divmod(int(likeness.argmax()), len(vectors))]:
            mean = np.average(likeness[[one, other]], axis=0, weights=sizes[[one, other]])
            likeness[one], likeness[:, one] = mean, mean
            likeness[other], likeness[:, other] = -np.inf, -np.inf
            sizes[one] += sizes[other]
            labels[labels == other] = one
    return labels
