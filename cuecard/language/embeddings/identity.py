"""A name for a LangChain `Embeddings` that changes whenever its vectors would."""

from collections.abc import Iterator, Mapping

from cuecard.language.embeddings.cache import digest

DEPTH = 4


def identify(model: object) -> tuple[str, bool]:
    """A name made of the class and its settings, and whether they say which model it is."""
    settings = dict(_settings("", model, DEPTH))
    plain = {key: value for key, value in settings.items() if isinstance(value, str | int | float | None)}
    names_model = any(
        isinstance(value, str) and "model" in key.rpartition(".")[2] for key, value in plain.items()
    )
    name = f"{type(model).__name__}-{digest(repr(sorted(plain.items())))}"
    return name, names_model or len(plain) == len(settings)


def _settings(path: str, value: object, depth: int) -> Iterator[tuple[str, object]]:
    """Every leaf by its path, through dictionaries, lists and wrapped embeddings but not into clients."""
    if depth and hasattr(value, "embed_documents"):
        yield f"{path}.class", f"{type(value).__module__}.{type(value).__qualname__}"
        value = getattr(value, "__dict__", {}) | (getattr(value, "__pydantic_private__", None) or {})
    elif isinstance(value, list | tuple):
        value = dict(enumerate(value))
    if depth and isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _settings(f"{path}.{key}", inner, depth - 1)
    else:
        yield path, value
