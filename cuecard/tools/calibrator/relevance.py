"""How well each topic answers a question."""

import re
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from cuecard.language.embeddings import Embedder
from cuecard.language.grams import RUNS, has_unspaced
from cuecard.language.sentences import CLAUSE_END
from cuecard.language.wording import wording

QUESTION, ROLE = 0.7, 0.3
# Added to a request's similarity: the kind of value that its question word asks for, and shared words.
_ASKED_KIND, _SHARED_WORDS = 0.8, 0.15
_STEM = 5
_MOST_REQUESTS = 6
_LONGEST_QUESTION = 1000
_REMEMBERED_RESULTS = 64

Scores = NDArray[np.float32]


def phrase_pattern(phrases: list[str]) -> str:
    """A pattern for whole phrases, in scripts with and without spaces."""
    return "|".join(phrase if has_unspaced(phrase) else rf"\b{phrase}\b" for phrase in phrases)


class Language:
    """Splits questions, in one language, into requests and their telling words."""

    def __init__(self, locale: str) -> None:
        known = wording(locale, "calibrator")
        self._filler = frozenset(known["filler"])
        self._asks = {kind: re.compile(phrase_pattern(phrases)) for kind, phrases in known["asks"].items()}
        joiners, openers = phrase_pattern(known["joiners"]), phrase_pattern(known["openers"])
        self._breaks = re.compile(rf"{CLAUSE_END.pattern}|{joiners}|(?={openers})")
        self.terms = lru_cache(maxsize=4096)(self._terms)

    def _terms(self, text: str) -> frozenset[str]:
        found: set[str] = set()
        for unspaced, word in RUNS.findall(text.lower()):
            if word and word not in self._filler:
                found.add(word if any(map(str.isdigit, word)) else word.removesuffix("s")[:_STEM])
            letters = "".join(letter for letter in unspaced if letter not in self._filler)
            found.update(letters[at : at + 2] for at in range(len(letters) - 1))
        return frozenset(found)

    def requests(self, question: str) -> list[str]:
        """The things asked. In "Fine. How much is it, and when?" there are two."""
        original = question[-_LONGEST_QUESTION:]
        question = original.lower()
        parts = [part.strip() for part in self._breaks.split(question)]
        found = list(dict.fromkeys(part for part in parts if self.terms(part) or self.kinds(part)))
        if len(found) == 1 and self.terms(found[0]) == self.terms(question) and has_unspaced(original):
            # The turn has already embedded the message as written, which in a multilingual model is slow.
            return [original]
        if len(found) > _MOST_REQUESTS:
            found[: 1 - _MOST_REQUESTS] = [" ".join(found[: 1 - _MOST_REQUESTS])]
        return found

    def kinds(self, request: str) -> list[str]:
        """The kinds of value that a request's question words ask for."""
        return [kind for kind, pattern in self._asks.items() if pattern.search(request.lower())]


language_for = cache(Language)


class Relevance:
    """Scores descriptions against each request in a question, and against the assistant's role."""

    def __init__(self, embedder: Embedder, role: str, locale: str) -> None:
        self.language = language_for(locale)
        self._embedder = embedder
        self._role = role
        self._vectors = lru_cache(maxsize=_REMEMBERED_RESULTS)(self._embed)

    def _embed(self, texts: tuple[str, ...], authored: bool) -> Scores:
        # Undeclared keys can hold customers' data, so only the author's texts are kept on disk.
        return self._embedder.embed(texts, keep=authored)

    def scores(self, texts: tuple[str, ...], requests: list[str], *, authored: bool) -> Scores:
        """One row for each request, or a single row for the role when nothing is asked."""
        vectors = self._vectors(texts, authored)
        asked = np.zeros((len(requests) or 1, len(texts)), np.float32)
        for row, request in zip(asked, requests, strict=False):
            row += vectors @ self._embedder.query(request)
            if kinds := self.language.kinds(request):
                row += _ASKED_KIND * (vectors @ self._vectors(tuple(kinds), True).T).max(axis=1)
            row += _SHARED_WORDS * self.shared(texts, " ".join([request, *kinds]))
        suits = vectors @ self._vectors((self._role,), True)[0] if self._role else 0
        scores: Scores = QUESTION * asked + ROLE * suits
        return scores

    def shared(self, texts: tuple[str, ...], question: str) -> Scores:
        """From 0 to 1, the words that each text shares with the question; a rare word counts for more."""
        terms = [self.language.terms(text) for text in texts]
        total = np.zeros(len(texts), np.float32)
        for term in self.language.terms(question):
            if holders := [at for at, own in enumerate(terms) if term in own]:
                total[holders] += len(holders) ** -0.5
        return np.minimum(total, 1)
