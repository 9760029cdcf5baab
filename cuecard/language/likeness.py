"""Which group of examples a piece of a message is most like."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from cuecard.language.embeddings import Embedder
from cuecard.language.embeddings.cache import Vectors
from cuecard.language.sentences import CLAUSE_END


class Likeness(NamedTuple):
    group: str
    example: str
    """The group's nearest example."""
    score: float
    """The cosine between the two."""


def likenesses(
    embedder: Embedder, groups: Mapping[str, Sequence[str]], texts: Sequence[str]
) -> list[list[Likeness]]:
    """For each text, how like it is to each group that has examples, the nearest group first.

    Args:
        embedder: Makes the vectors.
        groups: Examples by their group's name.
        texts: The customer's words. They are not kept on disk.
    """
    found: list[list[Likeness]] = [[] for _ in texts]
    vectors = embedder.embed(texts)
    for group, examples in groups.items():
        scores = vectors @ _vectors(embedder, tuple(examples)).T if examples else ()
        for own, row in zip(found, scores, strict=False):
            own.append(Likeness(group, examples[int(row.argmax())], float(row.max())))
    return [sorted(own, key=lambda likeness: -likeness.score) for own in found]


@lru_cache(maxsize=256)
def _vectors(embedder: Embedder, examples: tuple[str, ...]) -> Vectors:
    return embedder.embed(examples, keep=True)


def clause_spans(text: str, whole: Iterable[tuple[int, int]] = ()) -> list[tuple[int, int]]:
    """The start and end of each clause, with its closing mark.

    Args:
        text: A message.
        whole: Stretches that are not to be cut, such as "July 9, 1970".
    """
    kept = {at for start, end in whole for at in range(start + 1, end)}
    ends = {mark.end() for mark in CLAUSE_END.finditer(text)} - kept
    spans = pairwise(sorted({0, *ends, len(text)}))
    return [(start, end) for start, end in spans if re.search(r"\w", text[start:end])]


def clauses(text: str) -> list[str]:
    """The clauses of a message, each with its closing mark."""
    return [text[start:end].strip() for start, end in clause_spans(text)]
