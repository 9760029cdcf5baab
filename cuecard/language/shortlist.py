"""The few of many things that a message is nearest to, so that a prompt need not show them all."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from cuecard.language.embeddings import Embedder
from cuecard.language.grams import Grams

SPELLING = 0.3


class Shortlist:
    def __init__(self, embedder: Embedder, entries: Mapping[str, Sequence[str]]) -> None:
        self._embedder, self._names = embedder, list(entries)
        self._rows = [(name, text) for name, texts in entries.items() for text in texts if text.strip()]

    def nearest(
        self, message: str, limit: int, allowed: Callable[[str], bool] = lambda name: True
    ) -> list[str]:
        """At most `limit` allowed names. If there are no more than that, all of them, in their own order."""
        names = self._names if len(self._names) <= limit else self._ranked(message)
        return list(islice(filter(allowed, names), limit))

    def _ranked(self, message: str) -> Iterator[str]:
        vectors, grams = self._fitted
        scores = (1 - SPELLING) * (vectors @ self._embedder.query(message)) + SPELLING * grams.similarity(
            message
        )
        seen = set()
        for row in np.argsort(-scores):
            if (name := self._rows[row][0]) not in seen:
                seen.add(name)
                yield name

    @cached_property
    def _fitted(self) -> tuple[np.ndarray, Grams]:
        texts = [text for _, text in self._rows]
        return self._embedder.embed(texts, keep=True), Grams(texts)
