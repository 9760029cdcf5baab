"""A BERT encoder in numpy, for models that are published only as safetensors."""

import json
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

from cuecard.core.errors import ModelError
from cuecard.language.embeddings.cache import Vectors

WORDS = "embeddings.word_embeddings.weight"

# The limit on threads holds for the whole process, so only one call may set and restore it at a time.
_running = threading.Lock()


class Bert:
    """Token ids to one vector a token."""

    def __init__(self, weights: Path) -> None:
        config = json.loads((weights.parent / "config.json").read_bytes())
        if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
            raise ModelError(
                f"{weights} is not a plain BERT model, the only kind that runs from safetensors. "
                "Use an ONNX export of it, or pass it as a LangChain `Embeddings`."
            )
        self._heads: int = config["num_attention_heads"]
        self._layers: int = config["num_hidden_layers"]
        self._epsilon: float = config["layer_norm_eps"]
        self._pools = ThreadpoolController()
        file: Any = safe_open(weights, "np")
        # The vocabulary is four fifths of a multilingual model, so its rows stay on disk until needed.
        self._words = file.get_slice(WORDS)
        # Transposed once here, a linear layer's weights multiply faster on every call.
        self._weights: dict[str, Vectors] = {
            key: np.ascontiguousarray(file.get_tensor(key).T, np.float32)
            for key in set(file.keys()) - {WORDS}
        }

    def __call__(self, ids: Sequence[int]) -> Vectors:
        # On a busy machine, BLAS threads that wait for each other make small products several times slower.
        with _running, self._pools.limit(limits=1, user_api="blas"):
            return self._encode(ids)

    def _encode(self, ids: Sequence[int]) -> Vectors:
        x = np.concatenate([self._words[token : token + 1] for token in ids], dtype=np.float32)
        x += self._weights["embeddings.position_embeddings.weight"].T[: len(ids)]
        x += self._weights["embeddings.token_type_embeddings.weight"].T[0]
        x = self._norm("embeddings", x)
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            x = self._output(f"{layer}.attention.output", self._attend(f"{layer}.attention.self", x), x)
            x = self._output(f"{layer}.output", _gelu(self._linear(f"{layer}.intermediate.dense", x)), x)
        return x

    def _attend(self, name: str, x: Vectors) -> Vectors:
        query, key, value = (
            self._linear(f"{name}.{part}", x).reshape(len(x), self._heads, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) * query.shape[2] ** -0.5
        scores = np.exp(scores - scores.max(2, keepdims=True))
        mixed: Vectors = scores / scores.sum(2, keepdims=True) @ value
        return mixed.swapaxes(0, 1).reshape(x.shape)

    def _output(self, name: str, x: Vectors, residual: Vectors) -> Vectors:
        return self._norm(name, self._linear(f"{name}.dense", x) + residual)

    def _linear(self, name: str, x: Vectors) -> Vectors:
        return x @ self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]

    def _norm(self, name: str, x: Vectors) -> Vectors:
        x -= x.mean(1, keepdims=True)
        x *= self._weights[f"{name}.LayerNorm.weight"] / np.sqrt(
            (x * x).mean(1, keepdims=True) + self._epsilon
        )
        x += self._weights[f"{name}.LayerNorm.bias"]
        return x


def _gelu(x: Vectors) -> Vectors:
    """The tanh form, since numpy has no `erf`."""
    return np.asarray(0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x))), np.float32)
