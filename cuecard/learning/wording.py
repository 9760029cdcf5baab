"""A message as words, in any script, with its values found or replaced."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any
from zlib import crc32

import regex

from cuecard.core.errors import UnreadableError
from cuecard.definition.slots import Slot
from cuecard.language.grams import UNSPACED
from cuecard.language.numbers import find_numbers
from cuecard.language.times import find_times
from cuecard.language.values import coerce

SEVERAL = 3
"""This many customers must have used a word, or a wording, before it counts."""
LONGEST_VALUE = 8
"""In words."""
LONGEST_MESSAGE = 400
"""In characters. A longer message is likely to have several parts."""
RARE = "_"
NO_VALUE = ""
NUMBER = "<cardinal>"

_UNSPACED = rf"{UNSPACED}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}"
_SPACED = rf"[^\W{_UNSPACED}]+"
_WORD = regex.compile(rf"{_SPACED}(?:['’]{_SPACED})*|\X")
_JOINED = regex.compile(rf"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])| (?=[,.?!])")


@dataclass(frozen=True)
class Word:
    """A word, a sign, or all the words of a number or a time."""

    start: int
    end: int
    text: str
    """In lower case. For a number or a time it is only the kind, such as `<date>`."""
    shape: str

    @property
    def is_kind(self) -> bool:
        return self.shape == "kind"


def words_of(message: str, now: datetime, locale: str) -> list[Word]:
    taken, words = set[int](), []
    # The number in "six nights" may be a value by itself.
    times = (found for found in find_times(message, now, locale) if found.kind != "duration")
    for found in (*times, *find_numbers(message, locale)):
        start, end, kind = (getattr(found, name) for name in ("start", "end", "kind"))
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            words.append(Word(start, end, f"<{kind}>", "kind"))
    rest = "".join(" " if at in taken else letter for at, letter in enumerate(message))
    for match in _WORD.finditer(rest):
        if any(map(str.isdigit, match[0])):
            words.append(Word(match.start(), match.end(), "<code>", "kind"))
        elif match[0].strip():
            words.append(Word(match.start(), match.end(), _folded(match[0]), _shape(match[0])))
    return sorted(words, key=lambda word: word.start)


def plain_words(text: str) -> list[str]:
    return [_folded(word) for word in _WORD.findall(text) if word.strip() and not any(map(str.isdigit, word))]


def fingerprint(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))


def _folded(word: str) -> str:
    return word.casefold().replace("’", "'")


def _shape(word: str) -> str:
    if not word[0].isalnum():
        return "sign"
    return "lower" if not word[0].isupper() else "upper" if word.isupper() else "title"


def common_words(used: Iterable[tuple[str, str, bool]]) -> set[str]:
    """The words that several customers use outside values. Each use is a customer, a word and if in one."""
    customers, lead = defaultdict[str, set[str]](set), Counter[str]()
    for customer, word, is_value in used:
        lead[word] += -1 if is_value else 1
        if not is_value:
            customers[word].add(customer)
    return {word for word, own in customers.items() if len(own) >= SEVERAL and lead[word] > 0}


def values_in(tags: Sequence[str]) -> list[tuple[str, int, int]]:
    """Each run of words with one tag: the tag, its first word and the one after its last."""
    runs = [(tag, [at for at, _ in run]) for tag, run in groupby(enumerate(tags), lambda pair: pair[1])]
    return [(tag, run[0], run[-1] + 1) for tag, run in runs if tag != NO_VALUE]


def without_values(words: Sequence[Word], tags: Sequence[str], known: Collection[int] | None) -> list[str]:
    """The wording: each value is its slot's name, and each word that is not `known` is `RARE`."""
    said = [
        word.text if word.is_kind or known is None or fingerprint(word.text) in known else RARE
        for word in words
    ]
    for tag, first, last in reversed(values_in(tags)):
        said[first:last] = [f"<{tag}>"]
    return said


def as_text(wording: Iterable[str]) -> str:
    """For the embedding model."""
    return str(_JOINED.sub("", " ".join(w.strip("<>").replace("_", " ") for w in wording if w != RARE)))


def place_of(
    slot: Slot, value: Any, message: str, words: Sequence[Word], now: datetime, locale: str
) -> range | None:
    """The words that the slot's type reads as this value, if they stand in one place."""
    is_read = slot.type not in ("text", "any", "name")

    def says(text: str) -> bool:
        if not is_read:
            return text.casefold() == str(value).casefold()
        try:
            return bool(coerce(slot, text, now, locale) == value)
        except UnreadableError as error:
            return value in error.readings

    is_kind = slot.type in ("int", "float", "date", "time", "datetime")
    for size in range(1, 2 if is_kind else LONGEST_VALUE + 1):
        places = [
            range(at, at + size) for at in range(len(words) - size + 1) if words[at].is_kind or not is_kind
        ]
        if found := [p for p in places if says(message[words[p[0]].start : words[p[-1]].end])]:
            return found[0] if len(found) == 1 else None
    return None
