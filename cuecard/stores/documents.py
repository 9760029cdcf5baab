"""A folder of documents, searched by passage."""

import threading
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cuecard.core.errors import DefinitionError, Problem
from cuecard.language.embeddings import ENGLISH, MULTILINGUAL, Embedder
from cuecard.language.embeddings.cache import digest
from cuecard.language.facts import tokens
from cuecard.language.grams import Grams, has_unspaced
from cuecard.language.names import lemma, word_set
from cuecard.stores.index import Index
from cuecard.stores.passages import passages, title_of

SUFFIXES = (".txt", ".md")
MAX_BYTES = 1_000_000

# The score from which a passage is quoted with no model to judge it. The multilingual model scores
# near misses higher than the English one does.
QUOTE_SCORE = {ENGLISH: 0.6, MULTILINGUAL: 0.7}
# Other models' scores have scales of their own, so there the wording itself must be close.
QUOTE_SPELLING = 0.7
# A lower score will do for the only near passage that has all of the question's own words.
COVERED_SCORE = 0.35
# Short of a near repeat of the question, a tie between passages is a guess.
QUOTE_LEAD = 0.02
NEAR_REPEAT = 0.8


@dataclass(frozen=True)
class Passage:
    """A part of a document, in its own words."""

    source: str
    """The file's path within the folder."""
    text: str
    """The passage, under its heading if it has one."""
    score: float
    """How near it is to the question, at most 1."""


class Documents:
    """A folder of documents, searched by passage.

    It reads the files at once, so that a bad one is found at load, and indexes them on first use.

    Args:
        folder: Holds `.txt` and `.md` files in UTF-8, at any depth.
        embedder: Makes the vectors. See `embedder_for`.
        url: A Chroma server's address. Without one, Chroma runs in this process.
    """

    def __init__(self, folder: str | Path, embedder: Embedder, url: str | None = None) -> None:
        self._files = _read(Path(folder))
        self._model = embedder.name
        self._index = Index(embedder, "documents", url, literal=True)
        self._passages: dict[str, tuple[str, str]] | None = None
        self._lock = threading.Lock()

    def search(self, question: str, limit: int = 3) -> list[Passage]:
        """The nearest passages, best first. They may not answer the question.

        Args:
            question: What the customer asked.
            limit: The most passages to return.
        """
        known = self._indexed()
        return [Passage(*known[hit.id], hit.score) for hit in self._index.search(question, limit=limit)]

    def search_by_spelling(self, question: str, limit: int = 3) -> list[Passage]:
        """The passages that share most letters with the question. It needs no embedding model.

        Args:
            question: What the customer asked.
            limit: The most passages to return.
        """
        scores = self._spelling.similarity(question)
        best: list[int] = (-scores).argsort(kind="stable")[:limit].tolist()
        return [Passage(*self._texts[at], float(scores[at])) for at in best]

    def whole(self, characters: int) -> list[Passage]:
        """Every passage if the documents are short, and otherwise none.

        Args:
            characters: The most that the files may hold together.
        """
        is_short = sum(map(len, self._files.values())) <= characters
        return [Passage(*each, 0) for each in self._texts] if is_short else []

    def title(self, source: str) -> str | None:
        """The title that a document gives itself, if it has one.

        Args:
            source: The file's path within the folder.
        """
        return title_of(self._files.get(source, ""))

    @cached_property
    def _texts(self) -> list[tuple[str, str]]:
        return [(source, text) for source, document in self._files.items() for text, _ in passages(document)]

    @cached_property
    def _spelling(self) -> Grams:
        return Grams([text for _, text in self._texts])

    def quote(self, question: str) -> Passage | None:
        """The nearest passage, if it is near and clear enough to send with no model to read it.

        Args:
            question: What the customer asked.
        """
        known = self._indexed()
        hits = self._index.search(question, limit=3)
        if not hits:
            return None
        passage = Passage(*known[hits[0].id], hits[0].score)
        rival = max((hit.score for hit in hits if known[hit.id][1] != passage.text), default=0)
        clear = passage.score - rival >= QUOTE_LEAD or passage.score >= NEAR_REPEAT
        if self._model in QUOTE_SCORE:
            near = passage.score >= QUOTE_SCORE[self._model] or (
                passage.score >= COVERED_SCORE
                and [_covers(hit.text, question) for hit in hits] == [True, False, False][: len(hits)]
            )
        else:
            near = Grams([hits[0].text]).similarity(question)[0] >= QUOTE_SPELLING
        return passage if near and clear else None

    def _indexed(self) -> dict[str, tuple[str, str]]:
        """The source and text of each passage by its id."""
        with self._lock:
            if self._passages is None:
                known, entries = {}, {}
                for source, document in self._files.items():
                    for text, texts in passages(document):
                        id = f"{source} {digest(text)}"
                        known[id], entries[id] = (source, text), texts
                self._index.sync(entries)
                self._passages = known
            return self._passages


def _covers(text: str, question: str) -> bool:
    small = word_set("en", "filler") | word_set("en", "openers")
    asked = [lemma(word) for word in tokens(question) if not has_unspaced(word) and word not in small]
    # One word alone says what a passage is about only in its heading.
    said = {lemma(word) for word in tokens(text if len(asked) > 1 else text.rpartition("\n")[0])}
    return bool(asked) and not has_unspaced(question) and all(w in said or f"{w}ing" in said for w in asked)


def _read(folder: Path) -> dict[str, str]:
    if not folder.is_dir():
        raise DefinitionError([Problem("The documents folder does not exist.", file=str(folder))])
    files, problems = {}, []
    for path in sorted(folder.rglob("*")):
        source = path.relative_to(folder)
        # Editors and archivers leave hidden copies beside the real files.
        hidden = any(part.startswith(".") for part in source.parts)
        if path.suffix.lower() in SUFFIXES and path.is_file() and not hidden:
            text = _text(path)
            if isinstance(text, Problem):
                problems.append(text)
            else:
                files[source.as_posix()] = text
    if problems:
        raise DefinitionError(problems)
    return files


def _text(path: Path) -> str | Problem:
    try:
        if path.stat().st_size > MAX_BYTES:
            return Problem(f"The document is larger than {MAX_BYTES:,} bytes.", "Split it.", str(path))
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        return Problem("The document is not UTF-8.", "Save it as UTF-8.", str(path))
    except OSError as error:
        return Problem(f"The document cannot be read: {error.strerror}.", file=str(path))
    if "\0" in text:
        return Problem("The document holds NUL bytes.", "Save it as plain UTF-8 text.", str(path))
    return text
