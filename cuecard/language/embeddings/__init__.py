"""Texts as unit vectors, from a local model or from any LangChain `Embeddings`."""

from cuecard.language.embeddings.cache import cache_dir
from cuecard.language.embeddings.embedder import ENGLISH, MULTILINGUAL, Embedder, embedder_for

__all__ = ["ENGLISH", "MULTILINGUAL", "Embedder", "cache_dir", "embedder_for"]
