"""The learned file: weights in the safetensors format, which runs no code, with a JSON header."""

import json
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from cuecard.core.errors import CuecardError
from cuecard.language.embeddings import Embedder
from cuecard.language.embeddings.cache import Vectors
from cuecard.learning.catalogue import Prints
from cuecard.learning.model import Model
from cuecard.learning.network import Network, from_bytes, to_bytes

FORMAT = 3
SUFFIX = ".learned"
LARGEST = 50_000_000
"""In bytes."""
SAME_MODEL = 0.98

_PROBE = "Where is my order? I would like to change it to Friday."
_NETWORKS = ("tagger", "classifier")


class LearnedFileError(CuecardError):
    """A learned file is damaged, of another format, or no such file at all."""


@dataclass(frozen=True, eq=False)
class Learned:
    model: Model
    threshold: float
    agreement: float
    """On held-out customers."""
    prints: Prints
    """Of the definition that it was learned under."""
    embedder: str
    probe: Vectors
    """That embedder's vector for a fixed sentence."""

    @cached_property
    def tensors(self) -> dict[str, Any]:
        model = self.model
        tensors: dict[str, Any] = {
            "known": np.array(sorted(model.known), np.uint32),
            "usual": model.usual,
            "probe": self.probe,
        }
        networks: dict[str, Network] = {n: getattr(model, n) for n in _NETWORKS if getattr(model, n)}
        for name, network in networks.items():
            hidden, scales = to_bytes(network.hidden)
            parts = {
                "features": network.features,
                "hidden": hidden,
                "scales": scales,
                "output": network.output,
            }
            tensors |= {f"{name}.{part}": weights for part, weights in parts.items()}
        header = {
            "format": FORMAT,
            **{name: getattr(self, name) for name in ("threshold", "agreement", "prints", "embedder")},
            "pairs": sorted(model.pairs),
            "trust": model.trust,
            "labels": {name: network.labels for name, network in networks.items()},
        }
        return tensors | {"header": np.frombuffer(json.dumps(header, sort_keys=True).encode(), np.uint8)}

    @cached_property
    def id(self) -> str:
        return _checksum(self.tensors).hex()

    def fits(self, embedder: Embedder) -> bool:
        """Whether this is the embedding model that it was learned with, under whatever name."""
        vector = probe(embedder)
        return vector.shape == self.probe.shape and float(vector @ self.probe) >= SAME_MODEL

    def write(self, path: Path) -> None:
        """A reader sees the old file or the new one, never a part."""
        partial = path.with_name(f".{path.name}.{uuid4().hex}")
        try:
            partial.write_bytes(
                save(self.tensors | {"checksum": np.frombuffer(_checksum(self.tensors), np.uint8)})
            )
            partial.replace(path)
        except OSError as error:
            raise LearnedFileError(f"{path} cannot be written: {error.strerror}.") from error
        finally:
            partial.unlink(missing_ok=True)

    @classmethod
    def read(cls, path: Path) -> "Learned":
        try:
            if path.stat().st_size > LARGEST:
                raise ValueError(path)
            tensors = load(path.read_bytes())
            header = json.loads(tensors["header"].tobytes())
            if (found := header["format"]) != FORMAT:
                maker = "a newer" if found > FORMAT else "an older"
                raise LearnedFileError(f"{path.name} has format {found}, from {maker} cuecard.")
            if tensors.pop("checksum").tobytes() != _checksum(tensors):
                raise ValueError(path)
            networks = {name: _network(tensors, name, labels) for name, labels in header["labels"].items()}
            known, pairs = frozenset(tensors["known"].tolist()), frozenset(map(tuple, header["pairs"]))
            tagger, classifier = networks.get("tagger"), networks["classifier"]
            model = Model(known, pairs, tagger, classifier, tensors["usual"], header["trust"])
            settings = (header[name] for name in ("threshold", "agreement", "prints", "embedder"))
            return cls(model, *settings, probe=tensors["probe"])  # type: ignore[misc]
        except OSError as error:
            raise LearnedFileError(f"{path.name} cannot be read: {error.strerror}.") from error
        except (SafetensorError, ValueError, KeyError, TypeError) as error:
            raise LearnedFileError(
                f"{path.name} is damaged, or was not written by `cuecard learn`."
            ) from error


def beside(source: Path) -> Path:
    """Where the assistant in this folder or YAML file keeps what it has learned."""
    return source / f"assistant{SUFFIX}" if source.is_dir() else source.with_suffix(SUFFIX)


def check_writable(path: Path) -> None:
    """Raise if writing here would fail, or would destroy something else, such as the database."""
    if not path.parent.is_dir():
        raise LearnedFileError(f"{path} cannot be written: there is no folder {path.parent}.")
    if path.exists() and path.suffix != SUFFIX:
        try:
            Learned.read(path)
        except LearnedFileError:
            raise LearnedFileError(
                f"{path} exists and is no learned file. Name another, such as assistant{SUFFIX}."
            ) from None


def probe(embedder: Embedder) -> Vectors:
    return embedder.query(_PROBE)


def _network(tensors: dict[str, Any], name: str, labels: list[str]) -> Network:
    hidden = from_bytes(tensors[f"{name}.hidden"], tensors[f"{name}.scales"])
    return Network(labels, tensors[f"{name}.features"], hidden, tensors[f"{name}.output"])


def _checksum(tensors: dict[str, Any]) -> bytes:
    return blake2b(save(tensors), digest_size=12).digest()
