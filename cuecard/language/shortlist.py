"""The few of many things that a message is nearest to, so that a prompt need not show them all."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

from cuecard.core.errors import ModelError
from cuecard.language.embeddings import Embedder
from cuecard.language.embeddings.cache import Vectors
from cuecard.language.ranking import Ranker, meaning_vector, rows_of
from cuecard.language.sentences import parts_of


class Shortlist:
    def __init__(self, embedder: Embedder, entries: Mapping[str, Sequence[str]]) -> None:
        self._embedder, self._names = embedder, list(entries)
        self._rows = rows_of(entries)

    def nearest(
        self, message: str, limit: int, allowed: Callable[[str], bool] = lambda name: True
    ) -> list[str]:
        """At most `limit` allowed names. If there are no more than that, all of them, in their own order."""
        if len(self._names) <= limit:
            return list(filter(allowed, self._names))
        whole = list(islice(filter(allowed, self._ranked(message)), limit))
        parts = [
            name for part in parts_of(message) for name in islice(filter(allowed, self._ranked(part)), 1)
        ]
        return list(dict.fromkeys([*whole[:1], *parts, *whole]))[:limit]

    def _ranked(self, message: str) -> Iterator[str]:
        ranker = self._ranker
        scores = ranker.spelling(message)
        # While the embedding model is down, spelling alone still gives the chat model a list to choose from.
        with suppress(ModelError):
            scores = scores + self._vectors @ meaning_vector(self._embedder, message)
        return (ranker.ids[row] for row in ranker.best_rows(range(len(scores)), scores))

    @cached_property
    def _vectors(self) -> Vectors:
        return self._embedder.embed([text for _, text in self._rows], keep=True)

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self._rows)
