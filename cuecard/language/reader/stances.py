"""Which side a clause takes on a confirmation, going by the examples in `reader_stances.toml`."""

import re
from typing import NamedTuple

import numpy as np

from cuecard.language.embeddings import Embedder
from cuecard.language.reader.head import RidgeClassifier
from cuecard.language.wording import wording

FAVOURABLE = frozenset({"affirming", "pleased", "urging"})


class Stance(NamedTuple):
    kind: str
    lead: float
    """How far the favourable kinds together are ahead of the others, from about -1 to 1."""


class Stances:
    def __init__(self, embedder: Embedder, languages: tuple[str, ...]) -> None:
        examples = [
            (kind, text.strip())
            for language in languages
            for kind, texts in wording(language, "reader_stances").items()
            for text in re.split("[|\n]", texts.strip())
        ]
        texts = [text for _, text in examples]
        self._embedder = embedder
        self._kinds, labels = np.unique([kind for kind, _ in examples], return_inverse=True)
        self._head = RidgeClassifier(texts, embedder.embed(texts, keep=True), labels)

    def of(self, text: str) -> Stance:
        matches = self._head.rank(text, self._embedder.query(text), len(self._kinds))
        scores = {str(self._kinds[match.label]): match.score for match in matches}
        lead = sum(score if kind in FAVOURABLE else -score for kind, score in scores.items())
        return Stance(next(iter(scores)), lead)
