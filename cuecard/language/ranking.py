"""Entries ranked by the nearest of their texts, in meaning and in spelling."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from cuecard.language.embeddings import Embedder
from cuecard.language.embeddings.cache import Vectors
from cuecard.language.grams import Grams

# Fitted on the tuning half of `benchmarks.retrieval` and rounded.
SPELLING = 0.3  # N-grams' share of a score.
MEANING = 1 - SPELLING  # The embedding's share.


def rows_of(entries: Mapping[str, Sequence[str]]) -> list[tuple[str, str]]:
    """Each text that is not blank, after its entry's id."""
    return [(id, text) for id, texts in entries.items() for text in texts if text.strip()]


def meaning_vector(embedder: Embedder, query: str) -> Vectors:
    """Its product with a row's vector is the embedding's part of that row's score."""
    return MEANING * embedder.query(query)


class Ranker:
    """Rows of text, each of one entry. The caller holds their vectors, in memory or in a database."""

    def __init__(self, rows: Sequence[tuple[str, str]]) -> None:
        self.ids = [id for id, _ in rows]
        self._grams = Grams([text for _, text in rows])

    def spelling(self, query: str) -> Vectors:
        """The n-grams' part of each row's score."""
        return SPELLING * self._grams.similarity(query)

    def best_rows(self, rows: Sequence[int], scores: ArrayLike) -> Iterator[int]:
        """The best of `rows` for each entry, best first. Of two with one score, the earlier row wins."""
        seen = set()
        for at in np.lexsort((np.asarray(rows), -np.asarray(scores))):
            if (id := self.ids[rows[at]]) not in seen:
                seen.add(id)
                yield rows[at]
