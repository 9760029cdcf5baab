"""Words by their sense, so that "leaves" meets `departure_time` and 取消 meets `cancel_order`."""

import re
from collections import defaultdict
from functools import cache, lru_cache

from cuecard.language.evidence import key_words
from cuecard.language.grams import has_unspaced
from cuecard.language.names import HAN, lemma, segment
from cuecard.language.wording import wordings
from cuecard.tools.checks.reading import split

_RUNS = re.compile(f"([{HAN}]+)")
_STEM = 5


def words_of(text: str) -> list[str]:
    """The words of a text or a key, in lower case. Chinese is segmented."""
    words: list[str] = []
    for at, run in enumerate(_RUNS.split(text)):
        words += [run[a:b] for a, b, _ in segment(run)] if at % 2 else key_words(run)
    return words


def stem(word: str) -> str:
    """Enough of a word to match its other forms: "arrives" and "arrival", "fee" and "fees"."""
    return word.removesuffix("s")[:_STEM] if not has_unspaced(word) and word.isalpha() else word


@cache
def _roles(place: str) -> dict[str, frozenset[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for language in wordings("checks"):
        for role, lists in language["roles"].items():
            for word in (*split(lists.get("words", "")), *split(lists.get(place, ""))):
                found[word].add(role)
    return {word: frozenset(roles) for word, roles in found.items()}


def senses(word: str, place: str) -> frozenset[str]:
    """A word's roles in `fields`' names, or `before`, `beside` or `after` a value. It also means itself."""
    roles = _roles(place).get(word, frozenset())
    return roles if place == "beside" else roles | {stem(word)}


@cache
def _dealings() -> dict[str, str]:
    tables = (language["dealings"] for language in wordings("checks"))
    return {word: name for table in tables for name, words in table.items() for word in split(words)}


def dealing(word: str) -> str | None:
    """The kind of business that a verb or its noun is, such as `cancel` for "cancelled" and 撤销."""
    # The dictionary takes some participles for adjectives, and leaves them as they are.
    stems = (word[:-1], word[:-2], word[:-3]) if word.endswith("ed") else ()
    return next(filter(None, map(_dealings().get, (word, lemma(word), *stems))), None)


@lru_cache(maxsize=8192)
def gist(word: str) -> str:
    """One form for all the forms of a word and, if it is a dealing, for its synonyms."""
    return dealing(word) or stem(lemma(word))
