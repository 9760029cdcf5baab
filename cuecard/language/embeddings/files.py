"""Finding a model's files, in a local folder or on the Hugging Face hub."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from cuecard.core.errors import ModelError
from cuecard.language.embeddings.cache import cache_dir, digest

# Best first: a quantised model is the smallest and the fastest.
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx", "model.safetensors")
REQUIRED = ("tokenizer.json", "config.json")
POOLING = "1_Pooling/config.json"
PIECES = "sentencepiece.bpe.model"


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
    # Noting where the hub's client put the files spares later starts its import and its requests.
    note = cache_dir() / "models" / digest(name)
    with suppress(OSError):
        if _weights(folder := Path(note.read_text("utf-8"))):
            return folder
    try:
        folder = _download(name)
    except Exception as error:  # The client raises its own errors, its HTTP library's and the system's.
        raise ModelError(
            f"The embedding model '{name}' is not a folder here and could not be downloaded from Hugging "
            f"Face ({error}). Check the name and the connection, set HF_ENDPOINT to a mirror, or copy the "
            "model to this machine and give its folder as `embeddings`."
        ) from error
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(str(folder), "utf-8")
    return folder


def _download(name: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError
    from huggingface_hub.utils.tqdm import tqdm

    known = try_to_load_from_cache(name, REQUIRED[0])
    if isinstance(known, str) and _weights(Path(known).parent):
        return Path(known).parent

    class Progress(tqdm):
        def __init__(self, **options: object) -> None:
            shown = {"desc": f"Downloading {name}", "disable": not sys.stderr.isatty(), "leave": False}
            super().__init__(**(options | shown))  # type: ignore[no-untyped-call]

    def fetch(file: str) -> Path:
        return Path(hf_hub_download(name, file, tqdm_class=Progress))

    folder = fetch(REQUIRED[0]).parent
    for file in REQUIRED[1:]:
        fetch(file)
    for file in (POOLING, PIECES):
        with suppress(EntryNotFoundError):
            fetch(file)
    for file in WEIGHTS[:-1]:
        with suppress(EntryNotFoundError):
            fetch(file)
            return folder
    fetch(WEIGHTS[-1])
    return folder
