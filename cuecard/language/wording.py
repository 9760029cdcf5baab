"""Wording in a human language is data: `data/<language>/<topic>.toml`, or else the language's one file."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from cuecard.definition.languages import LanguageFile, has_grammar, language_of, shipped

__all__ = ["has_grammar", "language_of", "with_words", "wording", "wordings"]

DATA = Path(__file__).parent / "data"
SHOWN = ("display", "engine", "proposals")
"""The topics whose words a customer sees, and which a language file therefore holds."""


@cache
def wording(locale: str, topic: str) -> dict[str, Any]:
    """A topic's words in the locale's language, or in English where none ship. Do not change the result."""
    path = DATA / language_of(locale) / f"{topic}.toml"
    words = tomllib.loads((path if path.exists() else DATA / "en" / path.name).read_text("utf-8"))
    return with_words(words, shipped(language_of(locale))) if topic in SHOWN and not path.exists() else words


@cache
def wordings(topic: str) -> tuple[dict[str, Any], ...]:
    """A topic's words in every language that ships them."""
    return tuple(wording(path.parent.name, topic) for path in sorted(DATA.glob(f"*/{topic}.toml")))


def with_words(words: dict[str, Any], file: LanguageFile) -> dict[str, Any]:
    """One of the `SHOWN` topics, with a language file's words in place of its own."""
    return words | file.words.model_dump(exclude_none=True)
