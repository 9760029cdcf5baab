"""Cuts a message into words and stops, in any language."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from cuecard.language.grams import UNSPACED

if TYPE_CHECKING:
    from spacy.language import Language

_UNSPACED = f"{UNSPACED}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
"""With Thai, Lao, Burmese and Khmer. Their segmenters are large packages, so each character is a word."""
_MARKS = "\u0300-\u036f\u0590-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_LETTERS = rf"(?:[^\W\d_{_UNSPACED}]|[{_MARKS}])"
_PIECE = re.compile(
    rf"[{_UNSPACED}]|\d+(?:[.,:]\d+)*|(?P<run>{_LETTERS}+(?:['-]{_LETTERS}+)*'?)|(?P<dots>[.。・]{{2,}})|\n|\S"
)
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_DROPPED = re.compile("[\ufe0f\U0001f3fb-\U0001f3ff\u200b\ufeff]")
_ACCENTS = re.compile("(?<=[a-zα-ω])[\u0300-\u036f]+")
_LONGEST_RUN = 60
_using_spacy = threading.Lock()


def normalised(text: str) -> str:
    """`text` without case, width or an emoji's style."""
    return _DROPPED.sub("", unicodedata.normalize("NFKC", text)).casefold().replace("’", "'")


def without_accents(word: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))


def is_unspaced(word: str) -> bool:
    return bool(_IS_UNSPACED.match(word))


def words_of(text: str, language: str) -> Iterator[str]:
    """Each word, number and sign, normalised. The French "n'envoyez" is two words."""
    for piece in _PIECE.finditer(normalised(text)):
        if piece.lastgroup == "run" and not piece[0].rstrip("'").isalpha() and len(piece[0]) < _LONGEST_RUN:
            yield from _tokens(piece[0], language)
        else:
            yield "…" if piece.lastgroup == "dots" else piece[0]


def _tokens(run: str, language: str) -> list[str]:
    # Outside a memory zone, spaCy would keep every word that any customer has written.
    with _using_spacy, (pipeline := _blank(language)).memory_zone():
        return [token.text.strip("-") or "-" for token in pipeline.tokenizer(run)]


@cache
def _blank(language: str) -> "Language":
    import spacy

    try:
        return spacy.blank(language)
    except ImportError:  # spaCy lacks the language, or a segmenter for it.
        return spacy.blank("xx")


@cache
def stop_words(language: str) -> frozenset[str]:
    """The commonest words of a language, if spaCy knows it."""
    from spacy.util import get_lang_class

    is_known = find_spec(f"spacy.lang.{language}") is not None
    return frozenset(map(normalised, get_lang_class(language).Defaults.stop_words) if is_known else ())
