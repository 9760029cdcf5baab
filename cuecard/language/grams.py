"""TF-IDF over character n-grams: what two texts share in spelling, in any script."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

# Kana and Han characters: written without spaces, and each says about as much as a short word.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003134f"
RUNS = re.compile(f"([{UNSPACED}]+)|([^\\W_{UNSPACED}]+)")
_UNSPACED = re.compile(f"[{UNSPACED}\u3007]")
MAX_CHARACTERS = 2000
BLOCK = 2048


def has_unspaced(text: str) -> bool:
    """Whether the text has a Chinese or Japanese character. An accented letter is none."""
    return bool(_UNSPACED.search(text))


def grams_of(text: str) -> Counter[str]:
    """Two to four letters of each word, its edges included; one or two characters of unspaced script."""
    runs = RUNS.findall(unicodedata.normalize("NFKC", text[:MAX_CHARACTERS]).casefold())
    return Counter(
        chain.from_iterable(_cut(run, 1, 2) if run else _cut(f" {word} ", 2, 4) for run, word in runs)
    )


@lru_cache(maxsize=4096)
def _cut(run: str, shortest: int, longest: int) -> tuple[str, ...]:
    return tuple(run[at : at + n] for n in range(shortest, longest + 1) for at in range(len(run) - n + 1))


class Grams:
    """An inverted index of the given texts. It never changes, so threads can share it."""

    def __init__(self, texts: Sequence[str]) -> None:
        counts = [grams_of(text) for text in texts]
        self._size = len(texts)
        self._columns = {gram: at for at, gram in enumerate(dict.fromkeys(chain.from_iterable(counts)))}
        columns = np.fromiter(map(self._columns.__getitem__, chain.from_iterable(counts)), np.intp)
        rows = np.repeat(np.arange(self._size), [len(count) for count in counts])
        holders = np.bincount(columns, minlength=len(self._columns))
        # The last weight is that of a gram which no text has.
        self._idf = 1 + np.log((1 + self._size) / (1 + np.append(holders, 0)))
        frequency = np.fromiter(chain.from_iterable(count.values() for count in counts), float)
        weights = (1 + np.log(frequency)) * self._idf[columns]
        weights /= np.sqrt(np.bincount(rows, weights * weights))[rows]
        order = np.argsort(columns, kind="stable")
        self._rows, self._weights = rows[order], weights[order].astype(np.float32)
        self._starts: list[int] = [0, *np.cumsum(holders).tolist()]

    def similarity(self, text: str) -> NDArray[np.float32]:
        """The cosine to each fitted text. Grams that none of them has count against all."""
        count = grams_of(text)
        columns = [self._columns.get(gram, -1) for gram in count]
        weights = (1 + np.log(list(count.values()))) * self._idf[columns]
        weights /= np.linalg.norm(weights)
        scores = np.zeros(self._size, np.float32)
        for column, weight in zip(columns, weights.tolist(), strict=True):
            if column >= 0:
                span = slice(self._starts[column], self._starts[column + 1])
                np.add.at(scores, self._rows[span], self._weights[span] * weight)
        return scores

    def pairwise(self) -> NDArray[np.float32]:
        """The cosine of every fitted text to every other."""
        holders = np.diff(self._starts)
        # A gram of one text only adds to the diagonal, and most grams are such.
        shared = np.repeat(holders > 1, holders)
        rows, weights = self._rows[shared], self._weights[shared]
        columns = np.repeat(np.arange((holders > 1).sum()), holders[holders > 1])
        kernel = np.zeros((self._size, self._size), np.float32)
        for first in range(0, (holders > 1).sum(), BLOCK):
            span = slice(*np.searchsorted(columns, [first, first + BLOCK]))
            block = np.zeros((self._size, BLOCK), np.float32)
            block[rows[span], columns[span] - first] = weights[span]
            kernel += block @ block.T
        kernel[self._rows, self._rows] = 1
        return kernel
