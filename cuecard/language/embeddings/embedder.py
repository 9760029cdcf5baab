"""The one way in which cuecard embeds a text, whichever model is behind it."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from cuecard.core.codec import well_formed
from cuecard.core.errors import ModelError
from cuecard.language.embeddings.cache import Vectors, cached
from cuecard.language.embeddings.identity import identify
from cuecard.language.embeddings.local import LocalModel
from cuecard.language.wording import language_of

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

MAX_CHARACTERS = 2000
RECENT = 512
PROBE = "cuecard 0123456789"

_given: dict[int, Embedder] = {}
_sharing = threading.Lock()


class Embedder:
    """Unit vectors for texts. Safe to share between threads.

    Args:
        model: A local model, or any LangChain `Embeddings`.
    """

    def __init__(self, model: LocalModel | Embeddings) -> None:
        self.name, self._named = (model.name, True) if isinstance(model, LocalModel) else identify(model)
        self._model = model
        self._recent: OrderedDict[tuple[str, bool], Vectors] = OrderedDict()
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str], *, keep: bool = False) -> Vectors:
        """The unit vectors of some texts, one row for each.

        Args:
            texts: The texts. Only the first 2,000 characters of each count.
            keep: Cache the vectors on disk. Use it for the author's texts, never a customer's.
        """
        if not texts:
            return np.empty((0, self.embed([PROBE], keep=True).shape[1]), np.float32)
        texts = [_clip(text) for text in texts]
        if keep:
            return cached(self._key, texts, self._documents)
        return self._remembered(texts, self._documents, as_query=False)

    def query(self, text: str) -> Vectors:
        """The vector of one message, which some models make differently from a document's.

        Args:
            text: The message.
        """
        differs = not isinstance(self._model, LocalModel)
        vector: Vectors = self._remembered([_clip(text)], self._queries, as_query=differs)[0]
        return vector

    @cached_property
    def _key(self) -> str:
        if isinstance(self._model, LocalModel):
            return self._model.key
        # A model that no setting names can be told from another only by what it returns.
        return self.name if self._named else f"{self.name} {self.query(PROBE).round(3).tolist()}"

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
    """The embedder for a model or a language. It is shared by the whole process.

    Args:
        language: A language or a locale, such as `en` or `zh_CN`.
        embeddings: A LangChain `Embeddings`, a hub name or a folder. The default is the language's model.
    """
    language = language_of(language)
    with _sharing:
        if embeddings is None:
            return _local(ENGLISH if language == "en" else MULTILINGUAL, None)
        if isinstance(embeddings, str):
            return _local(embeddings, None if language == "en" else language)
        # The embedder holds its model, so the id is never reused.
        if id(embeddings) not in _given:
            _given[id(embeddings)] = Embedder(embeddings)
        return _given[id(embeddings)]


@cache
def _local(name: str, must_read: str | None) -> Embedder:
    return Embedder(LocalModel(name, must_read))


def _clip(text: str) -> str:
    """Short enough for any model, and free of the lone surrogates that JSON can carry."""
    return well_formed(text[:MAX_CHARACTERS])
