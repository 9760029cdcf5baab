"""Wording in a human language is data: `data/<language>/<topic>.toml`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent / "data"


def language_of(locale: str) -> str:
    """`zh` for `zh_CN`, `zh-Hans` or `zh`."""
    return locale.replace("-", "_").partition("_")[0].lower()


@cache
def wording(locale: str, topic: str) -> dict[str, Any]:
    """A topic's words in the locale's language, or in English where none ship. Do not change the result."""
    path = DATA / language_of(locale) / f"{topic}.toml"
    return tomllib.loads((path if path.exists() else DATA / "en" / path.name).read_text("utf-8"))


@cache
def wordings(topic: str) -> tuple[dict[str, Any], ...]:
    """A topic's words in every language that ships them."""
    return tuple(wording(path.parent.name, topic) for path in sorted(DATA.glob(f"*/{topic}.toml")))
