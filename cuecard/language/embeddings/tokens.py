"""Texts as a model's token ids."""

from collections.abc import Callable
from pathlib import Path

from cuecard.language.embeddings.files import PIECES

MAX_TOKENS = 128
MAX_UNKNOWN = 0.2

# XLM-R's vocabulary, which most multilingual models share. Its ids are SentencePiece's plus one.
XLMR_PIECES = 250_000
XLMR_START, XLMR_END, XLMR_UNKNOWN = 0, 2, 3

Tokenize = Callable[[str], list[int]]


def tokenizer(folder: Path) -> Tokenize:
    """The ids of a text, cut to `MAX_TOKENS`."""
    return _xlmr(folder / PIECES) or _general(folder / "tokenizer.json")


def can_read(tokenize: Tokenize, language: str) -> bool:
    """Whether the vocabulary covers the language, judged by its names for the world's countries."""
    from babel import Locale

    unknown = set(tokenize("\N{EGYPTIAN HIEROGLYPH A001}")[-2:-1])
    ids = [token for name in Locale(language).territories.values() for token in tokenize(name)[1:-1]]
    return sum(token in unknown for token in ids) <= MAX_UNKNOWN * len(ids)


def _general(file: Path) -> Tokenize:
    from tokenizers import Tokenizer, Truncation

    compiled, truncation = Tokenizer.from_file(str(file)).compile(), Truncation(max_length=MAX_TOKENS)
    return lambda text: compiled.encode(text, padding=None, truncation=truncation).ids


def _xlmr(file: Path) -> Tokenize | None:
    """The same ids as `_general` gives, in a fifth of the memory that it needs for so large a vocabulary."""
    if not file.exists():
        return None
    from sentencepiece import SentencePieceProcessor

    pieces = SentencePieceProcessor(str(file))

    def tokenize(text: str) -> list[int]:
        ids = [piece + 1 if piece else XLMR_UNKNOWN for piece in pieces.encode(text)]
        return [XLMR_START, *ids[: MAX_TOKENS - 2], XLMR_END]

    return tokenize if len(pieces) == XLMR_PIECES else None
