"""Texts as unit vectors, from a local model or from any LangChain `Embeddings`."""

from cuecard.language.embeddings.cache import cache_dir
from cuecard.language.embeddings.embedder import Embedder, embedder_for
from cuecard.language.embeddings.files import ENGLISH, MULTILINGUAL

__all__ = ["ENGLISH", "MULTILINGUAL", "Embedder", "cache_dir", "embedder_for"]
