"""The few of many things that a message is nearest to, so that a prompt need not show them all."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np

from cuecard.core.errors import ModelError
from cuecard.language.embeddings import Embedder
from cuecard.language.embeddings.cache import Vectors
from cuecard.language.ranking import Ranker, meaning_vector, rows_of
from cuecard.language.sentences import parts_of

FIRST_ROWS = 200
RECENT_QUERIES = 32


class Shortlist:
    def __init__(self, embedder: Embedder, entries: Mapping[str, Sequence[str]]) -> None:
        self._embedder, self._names = embedder, list(entries)
        self._rows = rows_of(entries)
        # Several nodes of a turn ask about the same message.
        self._scores = lru_cache(RECENT_QUERIES)(self._score)

    def nearest(
        self, message: str, limit: int, allowed: Callable[[str], bool] = lambda name: True
    ) -> list[str]:
        """At most `limit` allowed names. If there are no more than that, all of them, in their own order."""
        if len(self._names) <= limit:
            return list(filter(allowed, self._names))
        return self.best(message, limit, allowed)

    def best(self, message: str, limit: int, allowed: Callable[[str], bool] = lambda name: True) -> list[str]:
        """At most `limit` allowed names, the nearest first."""
        if not self._names:
            return []
        whole = list(islice(filter(allowed, self._ranked(message)), limit))
        parts = [
            name for part in parts_of(message) for name in islice(filter(allowed, self._ranked(part)), 1)
        ]
        return list(dict.fromkeys([*whole[:1], *parts, *whole]))[:limit]

    def _ranked(self, message: str) -> Iterator[str]:
        ranker = self._ranker
        try:
            scores = self._scores(message)
        except ModelError:
            # While the embedding model is down, spelling still gives the chat model a list to choose from.
            scores = ranker.spelling(message)
        # Sorting them all takes longer than scoring them, and the first few are nearly always enough.
        least = np.partition(scores, -FIRST_ROWS)[-FIRST_ROWS] if len(scores) > FIRST_ROWS else -np.inf
        seen = set()
        for is_best in (True, False):
            rows = np.flatnonzero((scores >= least) == is_best)
            for row in ranker.best_rows(rows.tolist(), scores[rows]):
                if (name := ranker.ids[row]) not in seen:
                    seen.add(name)
                    yield name

    def _score(self, message: str) -> Vectors:
        return self._ranker.spelling(message) + self._vectors @ meaning_vector(self._embedder, message)

    @cached_property
    def _vectors(self) -> Vectors:
        return self._embedder.embed([text for _, text in self._rows], keep=True)

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self._rows)
