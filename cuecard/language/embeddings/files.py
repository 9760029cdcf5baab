"""Finding a model's files, in a local folder or on the Hugging Face hub."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from cuecard.core.errors import ModelError
from cuecard.language.embeddings.cache import cache_dir, digest
from cuecard.language.embeddings.hub import Download, downloaded

# Best first: a quantised model is the smallest and the fastest.
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx", "model.safetensors")
REQUIRED = ("tokenizer.json", "config.json")
POOLING = "1_Pooling/config.json"
PIECES = "sentencepiece.bpe.model"

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISIONS = {
    ENGLISH: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
"""The reader's thresholds were fitted to these weights."""
_OPTIONAL = {ENGLISH: (), MULTILINGUAL: (POOLING, PIECES)}


def locate(name: str) -> tuple[Path, Path]:
    """A model's folder and its weights. Only the first call on a machine downloads them."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _from_hub(name)
    if weights := _weights(folder):
        return folder, weights
    raise ModelError(
        f"{folder} holds no embedding model. It needs {', '.join(REQUIRED)} and one of {', '.join(WEIGHTS)}."
    )


def _weights(folder: Path) -> Path | None:
    if not all((folder / file).is_file() for file in REQUIRED):
        return None
    return next((folder / file for file in WEIGHTS if (folder / file).is_file()), None)


def _from_hub(name: str) -> Path:
    repository, _, revision = name.partition("@")
    revision = revision or REVISIONS.get(repository, "main")
    # Noting where the hub's client put the files spares later starts its import and its requests.
    note = cache_dir() / "models" / digest(f"{repository}@{revision}")
    with suppress(OSError):
        if _weights(folder := Path(note.read_text("utf-8"))):
            return folder
    try:
        folder = downloaded(repository, revision, partial(_fetch_all, note, _OPTIONAL.get(name)))
    except Exception as error:  # The client raises its own errors, its HTTP library's and the system's.
        raise ModelError(
            f"The embedding model '{name}' is not a folder here and could not be downloaded from Hugging "
            f"Face ({error}). Check the name and the connection, set HF_ENDPOINT to a mirror, or copy the "
            "model to this machine and give its folder as `embeddings`."
        ) from error
    return folder


def _fetch_all(note: Path, listed: tuple[str, ...] | None, download: Download) -> Path:
    """`listed` are the optional files, where it is known which of them the model has."""
    folder = download.fetch(REQUIRED[0]).parent
    for file in (*REQUIRED[1:], *(listed or ())):
        download.fetch(file)
    for file in (POOLING, PIECES) if listed is None else ():
        download.fetch_if_any(file)
    if not (_weights(folder) or any(map(download.fetch_if_any, WEIGHTS[:-1]))):
        download.fetch(WEIGHTS[-1])
    if download.is_complete:
        with suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(str(folder), "utf-8")
    return folder
