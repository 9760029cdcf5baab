"""The shortlist of approved responses for a draft. Similarity is blind to negation, so it never chooses."""

import re
import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from cuecard.language.embeddings import Embedder
from cuecard.language.embeddings.cache import Vectors, digest
from cuecard.language.ranking import MEANING, Ranker, meaning_vector, rows_of
from cuecard.stores.vectors import VectorStore

# Low, because a terse draft ("available") is far from its response, and `select` judges the shortlist anyway.
DEFAULT_FLOOR = 0.1

# Weights, fitted on the tuning half of `benchmarks.retrieval` and rounded.
NAME = 0.45  # The share of a response's name in its vectors.
CONTEXT = 0.8  # The conversation, against 1 for the draft.
NUMBERS = 0.3  # The bonus of a template with fields, for a draft that is all numbers.

CONTEXT_MESSAGES = 6
CONTEXT_CHARACTERS = 600
POOL = 4  # Texts that Chroma fetches for each hit asked for.

PLACEHOLDER = re.compile(r"\{\{[^{}]*\}\}|\{%[^{}]*%\}|\{#[^{}]*#\}|\{[^\W\d][^{}]*\}")
FILTER_OR_FORMAT = re.compile(r"[|:!]\s*[\w.,]+(\([^()]*\))?")
JINJA = {"if", "elif", "else", "endif", "for", "in", "endfor", "set", "is", "not", "and", "or"}
SYNTAX = JINJA | {"std", "generative", "utter"}


@dataclass(frozen=True)
class Hit:
    """An entry, with the one of its texts that came nearest."""

    id: str
    """The entry's id."""
    score: float
    """How near it is, at most 1."""
    text: str
    """Its nearest text, as it was given."""


def plain_words(template: str) -> str:
    """`Sent {{ transfer.total_due | money }}` as `Sent transfer total due`."""

    def words(found: re.Match[str]) -> str:
        return "" if found[0].startswith("{#") else f" {_words(FILTER_OR_FORMAT.sub(' ', found[0]))} "

    return " ".join(PLACEHOLDER.sub(words, template).split())


def _words(code: str) -> str:
    return " ".join(word for word in re.findall(r"[^\W\d_]+", code) if word not in SYNTAX)


@dataclass(frozen=True)
class _Row:
    """One text of an entry. Its key changes with its vector, so workers can share a server's records."""

    key: str
    vector: Vectors
    spelling: str
    has_fields: bool


class _Table(Ranker):
    """The entries at one moment, with their rows numbered."""

    def __init__(self, entries: dict[str, tuple[str, ...]], rows: dict[tuple[str, str], _Row]) -> None:
        super().__init__([(id, row.spelling) for (id, _), row in rows.items()])
        self.entries, self.rows = entries, rows
        self.pairs = list(rows)
        self.keys = [row.key for row in rows.values()]
        self.vectors = [row.vector for row in rows.values()]
        self.numbers = {key: number for number, key in enumerate(self.keys)}
        self.has_fields = np.array([row.has_fields for row in rows.values()], np.float32)


class Index:
    """Entries ranked by their nearest text, kept in Chroma. It is safe to share between threads.

    Args:
        embedder: Makes the vectors. See `embedder_for`.
        name: Tells this index from others in the same Chroma.
        url: A Chroma server's address. Without one, Chroma runs in this process.
        literal: Take ids and texts as they are, and not as responses' names and templates.
    """

    def __init__(
        self, embedder: Embedder, name: str, url: str | None = None, *, literal: bool = False
    ) -> None:
        self._embedder, self._literal = embedder, literal
        self._store = VectorStore(f"{name} {embedder.name}", url)
        self._table = _Table({}, {})
        # Two locks, so that searches go on while a sync embeds.
        self._syncing, self._using = threading.Lock(), threading.Lock()

    def sync(self, entries: Mapping[str, Sequence[str]]) -> None:
        """Replace the entries. Only new texts are embedded.

        Args:
            entries: Each id with the texts that it is found by.
        """
        wanted = {id: tuple(texts) for id, texts in entries.items()}
        with self._syncing:
            if wanted == self._table.entries:
                return
            pairs = rows_of(wanted)
            known = self._table.rows | self._rows([pair for pair in pairs if pair not in self._table.rows])
            table = _Table(wanted, {pair: known[pair] for pair in pairs})
            with self._using:
                self._store.hold(dict(zip(table.keys, table.vectors, strict=True)))
                self._table = table

    def search(
        self,
        query: str,
        *,
        limit: int = 30,
        floor: float | None = None,
        among: Collection[str] | None = None,
        context: Sequence[str] = (),
    ) -> list[Hit]:
        """The entries nearest to a query, best first.

        Args:
            query: The text to match, such as a draft reply.
            limit: The most entries to return.
            floor: The lowest score to return. The default is `DEFAULT_FLOOR`.
            among: The only ids allowed. The default is all of them.
            context: The conversation's messages, oldest first, to tell apart entries that fit equally well.
        """
        if not (query.strip() and self._table.rows and limit > 0):
            return []
        vector = meaning_vector(self._embedder, query)
        total = 1.0
        if recent := " ".join(context[-CONTEXT_MESSAGES:])[-CONTEXT_CHARACTERS:].strip():
            vector += CONTEXT * meaning_vector(self._embedder, recent)
            total += CONTEXT * MEANING
        with self._using:
            table = self._table
            local = table.spelling(query) + NUMBERS * _numeric(query) * table.has_fields
            ranked = self._rank(table, vector, local, limit, among)
        hits = [Hit(table.ids[row], min(score / total, 1.0), table.pairs[row][1]) for row, score in ranked]
        return [hit for hit in hits if hit.score >= (DEFAULT_FLOOR if floor is None else floor)]

    def _rows(self, pairs: list[tuple[str, str]]) -> dict[tuple[str, str], _Row]:
        if not pairs:
            return {}
        names = ["" if self._literal else _words(id) for id, _ in pairs]
        texts = [text if self._literal else plain_words(text) or text for _, text in pairs]
        vectors = self._embedder.embed(texts, keep=True)
        if named := [number for number, name in enumerate(names) if name]:
            by_name = self._embedder.embed([names[number] for number in named], keep=True)
            vectors[named] += NAME * (by_name - vectors[named])
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return {
            pair: _Row(
                key=digest(f"{pair} {vector.tobytes().hex()}"),
                vector=vector,
                spelling=f"{name} {text}",
                has_fields=not self._literal and bool(PLACEHOLDER.search(pair[1])),
            )
            for pair, name, text, vector in zip(pairs, names, texts, vectors, strict=True)
        }

    def _rank(
        self, table: _Table, vector: Vectors, local: Vectors, limit: int, among: Collection[str] | None
    ) -> list[tuple[int, float]]:
        """The best row of each of the best entries. A score is Chroma's part plus the `local` part."""
        allowed = np.ones(len(table.ids), bool)
        if among is not None:
            allowed = np.fromiter(map(set(among).__contains__, table.ids), bool, len(table.ids))
        rows = np.flatnonzero(allowed)
        size = len(rows)
        # A row that the embedding misses (a product code, a typo) may still win by its spelling.
        spelt = rows[np.argpartition(-local[rows], limit)[:limit]] if size > limit else rows
        found = {row: float(table.vectors[row] @ vector) for row in spelt.tolist()}

        def fetch(count: int, keys: list[str] | None) -> bool:
            """Add Chroma's nearest to `found`, and say whether they were of enough entries."""
            nearest = self._store.nearest(vector, count, keys)
            numbers = {table.numbers[key]: score for key, score in nearest.items() if key in table.numbers}
            usable = {row: score for row, score in numbers.items() if allowed[row]}
            found.update(usable)
            return len(usable) == size or len({table.ids[row] for row in usable}) >= limit

        # Naming the rows makes Chroma several times slower, so it is first asked without.
        count = POOL * max(limit, 30)
        enough = size <= limit or (2 * size > len(allowed) and fetch(count, None))
        while not enough:
            enough = fetch(count, [table.keys[row] for row in rows.tolist()]) or count >= size
            count *= POOL
        scores = {row: float(score + local[row]) for row, score in found.items()}
        best = table.best_rows(list(scores), list(scores.values()))
        return [(row, scores[row]) for row in islice(best, limit)]


def _numeric(draft: str) -> float:
    """The share of a draft's characters that are digits: values, which only a field can say."""
    return sum(map(str.isdigit, draft)) / max(sum(map(str.isalnum, draft)), 1)
