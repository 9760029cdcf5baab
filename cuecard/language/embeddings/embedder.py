"""The one way in which cuecard embeds a text, whichever model is behind it."""

from __future__ import annotations

import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np

from cuecard.core.errors import ModelError
from cuecard.language.embeddings.cache import Vectors, cached, digest
from cuecard.language.embeddings.local import LocalModel
from cuecard.language.wording import language_of

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

MAX_CHARACTERS = 2000
RECENT = 512
PROBE = "cuecard 0123456789"

log = logging.getLogger(__name__)


class Embedder:
    """Unit vectors for texts. Safe to share between threads."""

    def __init__(self, model: LocalModel | Embeddings) -> None:
        self.name = model.name if isinstance(model, LocalModel) else _describe(model)
        self._model = model
        self._recent: OrderedDict[tuple[str, bool], Vectors] = OrderedDict()
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str], *, keep: bool = False) -> Vectors:
        """One row a text. `keep` caches them on disk: it is for the author's texts, never a customer's."""
        if not texts:
            return np.empty((0, self.embed([PROBE], keep=True).shape[1]), np.float32)
        texts = [_clip(text) for text in texts]
        if keep:
            return cached(self._key, texts, self._documents)
        return self._remembered(texts, self._documents, as_query=False)

    def query(self, text: str) -> Vectors:
        """The vector of one message, which some models make differently from a document's."""
        differs = not isinstance(self._model, LocalModel)
        vector: Vectors = self._remembered([_clip(text)], self._queries, as_query=differs)[0]
        return vector

    @cached_property
    def _key(self) -> str:
        return self._checked(lambda: self._model.key) if isinstance(self._model, LocalModel) else self.name

    def _documents(self, texts: Sequence[str]) -> Vectors:
        return self._unit(self._checked(lambda: self._model.embed_documents(list(texts))), len(texts))

    def _queries(self, texts: Sequence[str]) -> Vectors:
        return self._unit(
            self._checked(lambda: [self._model.embed_query(text) for text in texts]), len(texts)
        )

    def _remembered(
        self, texts: Sequence[str], embed: Callable[[Sequence[str]], Vectors], *, as_query: bool
    ) -> Vectors:
        with self._lock:
            found = {text: self._recent[text, as_query] for text in texts if (text, as_query) in self._recent}
        if missing := [text for text in dict.fromkeys(texts) if text not in found]:
            found.update(zip(missing, embed(missing), strict=True))
        with self._lock:
            for text, vector in found.items():
                self._recent[text, as_query] = vector
                self._recent.move_to_end((text, as_query))
            while len(self._recent) > RECENT:
                self._recent.popitem(last=False)
        return np.stack([found[text] for text in texts])

    def _checked(self, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except ModelError:
            raise
        except Exception as error:  # Each provider and runtime has errors of its own.
            raise ModelError(f"The embedding model '{self.name}' failed: {error}") from error

    def _unit(self, rows: Sequence[Sequence[float]], count: int) -> Vectors:
        vectors: Vectors = self._checked(lambda: np.array(rows, np.float32))
        if vectors.ndim != 2 or len(vectors) != count or not np.isfinite(vectors).all():
            raise ModelError(f"The embedding model '{self.name}' did not give one vector for each text.")
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return vectors


def embedder_for(language: str, embeddings: Embeddings | str | None = None) -> Embedder:
    """The process's embedder for a LangChain `Embeddings`, a hub name or a folder, or else the language's."""
    english = language_of(language) == "en"
    if embeddings is None:
        return _local(ENGLISH if english else MULTILINGUAL)
    if isinstance(embeddings, str):
        if not english:
            _warn_if_english(embeddings, language)
        return _local(embeddings)
    # An embedder holds its model, so the id cannot be reused while the entry lasts.
    return _given.get(id(embeddings)) or _given.setdefault(id(embeddings), Embedder(embeddings))


_given: WeakValueDictionary[int, Embedder] = WeakValueDictionary()


@cache
def _local(name: str) -> Embedder:
    return Embedder(LocalModel(name))


@cache
def _warn_if_english(name: str, language: str) -> None:
    if name == ENGLISH:
        log.warning("'%s' reads only English, but the assistant's language is '%s'.", name, language)


def _clip(text: str) -> str:
    """Short enough for any model, and free of the lone surrogates that JSON can carry."""
    return text[:MAX_CHARACTERS].encode("utf-8", "replace").decode()


def _describe(model: Embeddings) -> str:
    kind = type(model)
    settings = {k: v for k, v in vars(model).items() if isinstance(v, str | int | float) and k[0] != "_"}
    return f"{kind.__name__}-{digest(f'{kind.__module__} {sorted(settings.items())}')}"
