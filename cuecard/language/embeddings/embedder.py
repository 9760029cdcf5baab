"""The one way in which cuecard embeds a text, whichever model is behind it."""

from __future__ import annotations

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from cuecard.core.bridge import run_sync
from cuecard.core.codec import well_formed
from cuecard.core.errors import ModelError
from cuecard.core.lanes import Lanes
from cuecard.language.embeddings.cache import Vectors, cached
from cuecard.language.embeddings.files import ENGLISH, MULTILINGUAL
from cuecard.language.embeddings.identity import identify
from cuecard.language.embeddings.local import LocalModel
from cuecard.language.secrets import SecretFinder
from cuecard.language.wording import language_of

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

MAX_CHARACTERS = 2000
RECENT = 512
SERVICE_SECONDS = 15.0
"""How long a model that is not cuecard's own may take over one request."""
SERVICE_BATCH = 64
REST_SECONDS = 30.0
"""After a time-out, calls fail at once for this long, so that a turn does not wait again and again."""
PROBE = "cuecard 0123456789"

_FINDER = SecretFinder()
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
        self._lanes, self._silent_until, self._worked = Lanes(), 0.0, False

    def works(self) -> bool:
        """Whether its last call was answered or, failing that, a new one is."""
        with suppress(ModelError):
            if not self._worked:
                self._queries([PROBE])
        return self._worked

    def embed(self, texts: Sequence[str], *, keep: bool = False) -> Vectors:
        """The unit vectors of some texts, one row for each.

        Args:
            texts: The texts. Only the first 2,000 characters of each count.
            keep: Cache the vectors on disk. Use it for the author's texts, never a customer's.
        """
        if not texts:
            return np.empty((0, self.embed([PROBE], keep=True).shape[1]), np.float32)
        texts = [_clip(text) if keep else self._private(text) for text in texts]
        if keep:
            return cached(self._key, texts, self._documents)
        return self._remembered(texts, self._documents, as_query=False)

    def query(self, text: str) -> Vectors:
        """The vector of one message, which some models make differently from a document's.

        Args:
            text: The message.
        """
        differs = not isinstance(self._model, LocalModel)
        vector: Vectors = self._remembered([self._private(text)], self._queries, as_query=differs)[0]
        return vector

    @cached_property
    def _key(self) -> str:
        if isinstance(self._model, LocalModel):
            return self._model.key
        # A model that no setting names can be told from another only by what it returns.
        return self.name if self._named else f"{self.name} {self.query(PROBE).round(3).tolist()}"

    def _private(self, text: str) -> str:
        """A model that is not cuecard's own may be a service, which is sent no card number or password."""
        return _clip(text) if isinstance(self._model, LocalModel) else _FINDER.masked(_clip(text))

    def _documents(self, texts: Sequence[str]) -> Vectors:
        batches = (list(texts[at : at + SERVICE_BATCH]) for at in range(0, len(texts), SERVICE_BATCH))
        return np.concatenate(
            [self._unit(self._ask(self._model.embed_documents, batch), len(batch)) for batch in batches]
        )

    def _queries(self, texts: Sequence[str]) -> Vectors:
        return self._unit([self._ask(self._model.embed_query, text) for text in texts], len(texts))

    def _ask(self, method: Callable[[Any], Any], given: Any) -> Any:
        call = partial(method, given)
        try:
            answer = self._checked(
                call if isinstance(self._model, LocalModel) else partial(self._in_time, call)
            )
        except ModelError:
            self._worked = False
            raise
        self._worked = True
        return answer

    def _in_time(self, call: Callable[[], Any]) -> Any:
        if time.monotonic() >= self._silent_until:
            try:
                return run_sync(self._lanes.call(self.name, SERVICE_SECONDS, call))
            except TimeoutError:
                self._silent_until = time.monotonic() + REST_SECONDS
        raise TimeoutError(f"it gave no answer in {SERVICE_SECONDS:g} s")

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
