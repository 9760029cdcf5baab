"""A Chroma collection of vectors under opaque keys, in this process or on a server."""

from __future__ import annotations

import atexit
import shutil
import sys
import tempfile
import threading
import uuid
import weakref
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

import numpy as np

from cuecard.core.bridge import run_sync
from cuecard.core.errors import StoreError
from cuecard.core.lanes import Lanes
from cuecard.language.embeddings.cache import Vectors, digest

if TYPE_CHECKING:
    from chromadb import Collection
    from chromadb.api import ClientAPI

T = TypeVar("T")

BATCH = 2000
TIMEOUT_SECONDS = 20.0

_SERVERS = Lanes()
_starting = threading.Lock()


class VectorStore:
    """Holds no texts. The caller serialises its calls and gives one key always the same vector."""

    def __init__(self, name: str, url: str | None) -> None:
        if url is not None and not url.startswith(("http://", "https://")):
            raise StoreError("A Chroma server's URL starts with http:// or https://.")
        self._name, self._url = name, url
        self._collection: Collection | None = None
        self._held: set[str] = set()
        self._wanted: Mapping[str, Vectors] = {}

    def hold(self, vectors: Mapping[str, Vectors]) -> None:
        """Make these the store's vectors, writing only what differs."""
        self._guarded(lambda: self._write(vectors))
        self._wanted = vectors

    def nearest(self, vector: Vectors, count: int, keys: list[str] | None = None) -> dict[str, float]:
        """The highest dot products by key. Unless `keys` are given, a server may add other workers' keys."""

        def query() -> dict[str, float]:
            collection = self._collection or self._write(self._wanted)
            assert collection is not None
            found = collection.query(vector, ids=keys, n_results=count, include=["distances"])
            return dict(zip(found["ids"][0], 1 - np.ravel(found["distances"] or []), strict=True))

        return self._guarded(query)

    def _write(self, vectors: Mapping[str, Vectors]) -> Collection | None:
        if self._collection is None:
            if not vectors:
                return None
            self._collection, self._held = self._open(len(next(iter(vectors.values())))), set()
        new = (key for key in vectors if key not in self._held)
        while batch := list(islice(new, BATCH)):
            # Chroma ignores a key that it has, so workers that start together do not clash.
            self._collection.add(batch, np.stack([vectors[key] for key in batch]))
        # On a server, what this worker no longer needs may be in use by one with an older definition.
        gone = iter(() if self._url else self._held - vectors.keys())
        while batch := list(islice(gone, BATCH)):
            self._collection.delete(batch)
        self._held = set(vectors)
        return self._collection

    def _open(self, dimensions: int) -> Collection:
        with _starting:
            chroma = _chroma()
            client = None if self._url else _embedded()
        if client is None:
            # The environment may hold the server's credentials. A `.env` file is the host application's.
            settings = chroma.Settings(_env_file=None, anonymized_telemetry=False)
            client = chroma.HttpClient(str(self._url), settings=settings)
            name = f"cuecard-{digest(self._name)}-{dimensions}"
        else:
            name = uuid.uuid4().hex
            weakref.finalize(self, client.delete_collection, name).atexit = False
        return client.get_or_create_collection(
            name, configuration={"hnsw": {"space": "ip"}}, embedding_function=None
        )

    def _guarded(self, call: Callable[[], T]) -> T:
        try:
            # Chroma's HTTP client has no time-out to set, so it waits in a thread that can be left behind.
            result: T = run_sync(_SERVERS.call(self._url, TIMEOUT_SECONDS, call)) if self._url else call()
            return result
        except Exception as error:  # Chroma raises its own errors, httpx's and plain ValueErrors.
            # The next call starts afresh, which also refills a server that came back empty.
            self._collection = None
            place = f"at {urlsplit(self._url).netloc.rpartition('@')[2]}" if self._url else "in this process"
            raise StoreError(f"Chroma {place} failed: {str(error) or repr(error)}") from error


@cache
def _embedded() -> ClientAPI:
    """A client in a folder of this process's own.

    Processes cannot share a folder safely. Nor will Chroma's in-memory client do: a process has only one,
    and it refuses a second set of settings, which would break a host that uses Chroma too.
    """
    chroma = _chroma()
    folder = tempfile.mkdtemp(prefix="cuecard-chroma-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    # Unlike the constructor, this reads neither the environment nor a `.env` file.
    client: ClientAPI = chroma.PersistentClient(
        folder, chroma.Settings.model_construct(anonymized_telemetry=False)
    )
    return client


def _chroma() -> Any:
    """Importing Chroma reads `./.env` for the defaults of the host's own clients, which ours do not use.

    A line such as `MIGRATIONS=true` fails that import, so it is made again with the file out of sight.
    """
    try:
        return import_module("chromadb")
    except (ValueError, OSError):
        if not (config := sys.modules.get("chromadb.config")):
            raise
    for name in [name for name in sys.modules.copy() if name.startswith("chromadb.")]:
        if sys.modules[name] is not config:
            del sys.modules[name]
    options = config.Settings.model_config
    file, options["env_file"] = options["env_file"], None
    try:
        chroma = import_module("chromadb")
    finally:
        options["env_file"] = file
    vars(chroma)["config"] = config
    return chroma
