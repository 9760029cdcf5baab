"""What backends' words mean: which text is no value, and what a key's name says that it holds."""

import re
from functools import cache, lru_cache

from cuecard.language.grams import has_unspaced
from cuecard.language.wording import wording, wordings
from cuecard.tools.paths import words

_LONGEST_MARKER = 12


@cache
def listed(*names: str) -> frozenset[str]:
    """One list of the adapter's wording, in all languages that have it."""
    found: set[str] = set()
    for entry in wordings("adapter"):
        for name in names:
            entry = entry.get(name, {})
        found.update(entry)
    return frozenset(found)


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile("|".join(w if has_unspaced(w) else rf"(?<![a-z]){w}(?![a-z])" for w in listed(name)))


def mentions(text: str, name: str) -> bool:
    """Whether the text has a word of the named list."""
    return _pattern(name).search(text.lower()) is not None


def is_time_ago(text: str) -> bool:
    """Whether the text is only a time before now, such as "2 hours ago", which is soon out of date."""
    return _time_ago().fullmatch(text) is not None


@cache
def _time_ago() -> re.Pattern[str]:
    return re.compile("|".join(listed("time_ago")), re.IGNORECASE)


def is_absent(text: str, kind: str = "") -> bool:
    """Whether text stands for no value in a field of this kind; `typed` is any declared type but text."""
    text = text.strip()
    if len(text) > _LONGEST_MARKER or (kind == "name" and text in listed("names")):
        return False
    folded = text.lower()
    if not folded or folded in listed("absent"):
        return True
    if kind == "name":
        return text == "None"
    return kind in ("typed", "time") and folded in listed("nothing")


@cache
def _kinds() -> dict[str, str]:
    return {word: kind for kind in wording("en", "adapter")["keys"] for word in listed("keys", kind)}


@lru_cache(maxsize=4096)
def kind_of(key: str) -> str:
    """What a key's name says that it holds: one of the `keys` lists, or nothing."""
    parts = list(words(key))
    links = [at for at, word in enumerate(parts) if at and word in listed("grammar", "links")]
    if links and links[0] < len(parts) - 1 and (kind := _by_ending(parts[: links[0]])):
        return kind
    return _by_ending(parts)


def _by_ending(parts: list[str]) -> str:
    if len(parts) > 1 and parts[-1] in listed("grammar", "units"):
        parts = parts[:-1]
    if not parts:
        return ""
    last = parts[-1]
    # Chinese has no spaces, so there a key's last word is its longest known ending.
    endings = (
        [last[-size:] for size in range(5, 0, -1)] if has_unspaced(last) else [" ".join(parts[-2:]), last]
    )
    return next((_kinds()[ending] for ending in endings if ending in _kinds()), "")
