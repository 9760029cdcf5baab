"""A sentence model that runs in this process, without torch."""

import json
import logging
import os
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from cuecard.core.errors import ModelError
from cuecard.language.embeddings.bert import Vocabulary, converted
from cuecard.language.embeddings.cache import Vectors
from cuecard.language.embeddings.files import POOLING, locate
from cuecard.language.embeddings.tokens import MAX_TOKENS, can_read, tokenizer

log = logging.getLogger(__name__)


class LocalModel:
    """A hub model or a model's folder, loaded on first use. It warns if `must_read` is foreign to it."""

    def __init__(self, name: str, must_read: str | None = None) -> None:
        self.name = name
        self._must_read = must_read
        self._lock = threading.Lock()
        self._encode: Callable[[str], Vectors] | None = None

    @cached_property
    def _files(self) -> tuple[Path, Path]:
        return locate(self.name)

    @cached_property
    def key(self) -> str:
        """Changes with the weights, so that a retrained model never gets its predecessor's vectors."""
        weights = self._files[1]
        return f"{weights.resolve()} {weights.stat().st_mtime_ns} {MAX_TOKENS}"

    def embed_documents(self, texts: list[str]) -> list[Vectors]:
        # One at a time: a quantised model scales by the whole batch, so neighbours would change a vector.
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> Vectors:
        with self._lock:
            if self._encode is None:
                self._encode = _load(*self._files, self._must_read)
        return self._encode(text)


def _load(folder: Path, weights: Path, must_read: str | None) -> Callable[[str], Vectors]:
    tokenize = tokenizer(folder)
    if must_read and not can_read(tokenize, must_read):
        log.warning(
            "The embedding model in %s cannot read '%s'. Leave `embeddings` unset for one that can.",
            folder,
            must_read,
        )
    run = _onnx(weights)
    pooling = json.loads((folder / POOLING).read_bytes()) if (folder / POOLING).exists() else {}
    if pooling.get("pooling_mode_max_tokens") or pooling.get("pooling_mode_lasttoken"):
        raise ModelError(
            f"{folder} pools by neither the mean nor the first token. Pass it as a LangChain `Embeddings`."
        )
    pooled = slice(1) if pooling.get("pooling_mode_cls_token") else slice(None)

    def encode(text: str) -> Vectors:
        return np.asarray(run(tokenize(text))[pooled].mean(0), np.float32)

    return encode


def _onnx(weights: Path) -> Callable[[Sequence[int]], Vectors]:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Read on import.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # One sentence is too little work to share, and a pool's idle threads spin.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    words = None if weights.suffix == ".onnx" else Vocabulary(weights)
    model = converted(weights) if words else weights
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    names = [given.name for given in session.get_inputs()]

    def run(ids: Sequence[int]) -> Vectors:
        if words:
            return np.asarray(session.run(None, {"words": words(ids)})[0], np.float32)
        row = np.array([ids], np.int64)
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        return np.asarray(session.run(None, {name: feed[name] for name in names})[0][0], np.float32)

    return run
