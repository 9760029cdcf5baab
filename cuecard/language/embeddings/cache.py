"""The vectors of the author's texts, kept on disk by model and text."""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

Vectors = NDArray[np.float32]

BATCH = 500
log = logging.getLogger(__name__)


def cache_dir() -> Path:
    """`$CUECARD_CACHE`, or the platform's cache folder for this user. It may not exist yet."""
    return Path(os.environ.get("CUECARD_CACHE") or user_cache_path("cuecard")).expanduser()


def digest(text: str) -> str:
    """A short name for a text, the same in every process."""
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).hexdigest()


def cached(model: str, texts: Sequence[str], embed: Callable[[Sequence[str]], Vectors]) -> Vectors:
    """The vector of each text. Only those that the cache lacks go to `embed`."""
    path = cache_dir() / "embeddings" / f"{digest(model)}.sqlite"
    keys = {text: digest(text) for text in texts}
    found: dict[str, bytes] = {}
    with _optional(path), closing(_connect(path)) as db:
        for wanted in _batches(list(keys.values())):
            marks = ",".join("?" * len(wanted))
            found.update(db.execute(f"SELECT key, vector FROM vectors WHERE key IN ({marks})", wanted))
    # Saved batch by batch, so that an interrupted first run keeps its work.
    for batch in _batches([text for text, key in keys.items() if key not in found]):
        new = {keys[text]: vector.tobytes() for text, vector in zip(batch, embed(batch), strict=True)}
        found.update(new)
        with _optional(path), closing(_connect(path)) as db, db:
            db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", new.items())
    joined = bytearray().join(found[keys[text]] for text in texts)
    return np.frombuffer(joined, np.float32).reshape(len(texts), -1)


def _batches(items: list[str]) -> Iterator[list[str]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path, timeout=30)
    db.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB NOT NULL)")
    return db


@contextmanager
def _optional(path: Path) -> Iterator[None]:
    """A read-only or damaged cache costs time, never an answer."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        log.warning("The cache %s is unusable (%s). Delete it or set CUECARD_CACHE.", path, error)
