"""A BERT encoder that is published only as safetensors, converted once to quantised ONNX."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import numpy as np
from safetensors import safe_open

from cuecard.core.errors import ModelError
from cuecard.language.embeddings.cache import Vectors, cache_dir, digest

WORDS = "embeddings.word_embeddings.weight"


class Vocabulary:
    """Token ids to their first vectors. The table is most of a multilingual model, so it stays on disk."""

    def __init__(self, weights: Path) -> None:
        file: Any = safe_open(weights, "np")
        self._rows = file.get_slice(WORDS)

    def __call__(self, ids: Sequence[int]) -> Vectors:
        return np.concatenate([self._rows[token : token + 1] for token in ids], dtype=np.float32)


def converted(weights: Path) -> Path | bytes:
    """The encoder as ONNX, from `words` (what `Vocabulary` gives) to one vector a token."""
    path = cache_dir() / f"{digest(f'{weights.resolve()} {weights.stat().st_mtime_ns}')}.onnx"
    if path.exists():
        return path
    model = _OnnxBuilder(weights).model()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, delete=False) as partial:
            partial.write(model)
        Path(partial.name).replace(path)
    except OSError:
        return model  # With a cache that cannot be written, each start converts again.
    return path


class _OnnxBuilder:
    def __init__(self, weights: Path) -> None:
        self.config = json.loads((weights.parent / "config.json").read_bytes())
        if (self.config.get("model_type"), self.config.get("hidden_act")) != ("bert", "gelu"):
            raise ModelError(
                f"{weights} is not a plain BERT model, the only kind that runs from safetensors. "
                "Use an ONNX export of it, or pass it as a LangChain `Embeddings`."
            )
        self.file: Any = safe_open(weights, "np")
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def model(self) -> bytes:
        from onnx import TensorProto, helper

        first_type = self.tensor("embeddings.token_type_embeddings.weight")[0]
        places = self.tensor("embeddings.position_embeddings.weight") + first_type
        length = self.op("Shape", "words", end=1)
        x = self.norm("embeddings", "words", self.op("Slice", places, np.array([0]), length))
        for number in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self.linear(
                f"{layer}.attention.output.dense", self.attend(f"{layer}.attention.self", x)
            )
            x = self.norm(f"{layer}.attention.output", attended, x)
            widened = self.op("Gelu", self.linear(f"{layer}.intermediate.dense", x))
            x = self.norm(f"{layer}.output", self.linear(f"{layer}.output.dense", widened), x)
        ends = [
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["tokens", "width"])]
            for name in ("words", x)
        ]
        graph = helper.make_graph(self.nodes, "bert", ends[0], ends[1], self.constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
        return bytes(model.SerializeToString())

    def tensor(self, name: str) -> Vectors:
        return np.asarray(self.file.get_tensor(name), np.float32)

    def op(self, kind: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        """Add a node, with any array among its inputs as a constant, and name its output."""
        from onnx import helper, numpy_helper

        names = []
        for given in inputs:
            if not isinstance(given, str):
                self.constants.append(numpy_helper.from_array(given, f"constant{len(self.constants)}"))
            names.append(given if isinstance(given, str) else self.constants[-1].name)
        results = [f"node{len(self.nodes)}.{index}" for index in range(outputs)]
        self.nodes.append(helper.make_node(kind, names, results, **attributes))
        return results if outputs > 1 else results[0]

    def attend(self, name: str, x: str) -> Any:
        heads, width = self.config["num_attention_heads"], self.config["hidden_size"]
        split = np.array([0, heads, width // heads])
        query, key, value = (
            self.op("Transpose", self.op("Reshape", self.linear(f"{name}.{part}", x), split), perm=order)
            for part, order in (("query", [1, 0, 2]), ("key", [1, 2, 0]), ("value", [1, 0, 2]))
        )
        scores = self.op("Mul", self.op("MatMul", query, key), np.array((width // heads) ** -0.5, np.float32))
        mixed = self.op("MatMul", self.op("Softmax", scores), value)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[1, 0, 2]), np.array([0, width]))

    def linear(self, name: str, x: str) -> Any:
        """Weights in one byte each, scaled by column: reading them is most of a short sentence's time."""
        weights = self.tensor(f"{name}.weight").T
        # Signed weights are the fast kind, and with seven bits their sums cannot overflow on any processor.
        scales = np.abs(weights).max(0).clip(1e-12) / 63
        quantised, scale, zero = self.op("DynamicQuantizeLinear", x, outputs=3)
        product = self.op("MatMulInteger", quantised, np.round(weights / scales).astype(np.int8), zero)
        scaled = self.op("Mul", self.op("Cast", product, to=1), self.op("Mul", scale, scales))
        return self.op("Add", scaled, self.tensor(f"{name}.bias"))

    def norm(self, name: str, x: str, residual: str) -> Any:
        weight, bias = (self.tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.op(
            "LayerNormalization",
            self.op("Add", x, residual),
            weight,
            bias,
            epsilon=self.config["layer_norm_eps"],
        )
