"""What a key's words, with those of the record that holds it, say about whether its value is a secret."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any, NamedTuple

from cuecard.language.grams import has_unspaced
from cuecard.language.wording import wordings
from cuecard.tools.adapter.vocabulary import kind_of, listed
from cuecard.tools.paths import words

Words = tuple[str, ...]

_LONGEST_KEY = 80
_LONGEST_NAME = 3
"""In words."""
_LONGEST_CODE = 4096
_UNMISTAKABLE = 6
"""In letters. No word ends by chance with a known one of this length."""
# An id that says what it is of, such as `gift_card_123`, a date, or a number that the backend has masked.
_NO_SECRET = re.compile(r"(?:[a-z]+_)+\d+|\d{4}-\d\d-\d\d.*|(?:.*\W|\d*)(?:[*•●]{2}|[xX]{4}|\.{3}|…).*")
_THREE_DIGITS = re.compile(r"(?:\D*\d){3}")
_ID = re.compile(r"(?<![A-Za-z\d])[A-Za-z]?[A-Fa-f]*\d[A-Za-z\d-]*")
_FORMS = {
    "number": re.compile(r"(?=(?:\D*\d){4}).{6,}"),
    "card": re.compile(r"\d(?:[ -]?\d){7,}|[A-Z]{5}\d{4}[A-Z]"),
    "code": re.compile(
        r"(?=\w+[!#$%&])\S{6,}|(?=\D*\d)(?:[A-Za-z\d-]|(?<=\d) (?=\d)){4,}"
        r"|(?:[A-Za-z]{4,5}-)+[A-Za-z]{4,5}"
    ),
    "token": re.compile(r"(?:Bearer|Basic) \S+|(?=\D*\d)\S{6,}|\S{20,}"),
}
"""The values that are a secret under a name of each list. Under `any`, all are."""


class KeyMeaning(NamedTuple):
    words: Words = ()
    """Folded. A key such as `number` has its parent's before its own."""
    form: str = ""
    """The list of secret names that it ends with, if any."""
    public: bool = False
    """It names an id, an amount, a time, or a number such as an order's."""

    def hides(self, value: Any) -> bool:
        """Whether this single value, which is neither a flag nor None, is the secret that the key names."""
        text = str(value)
        if self.form == "any":
            # One digit is a count or a flag.
            return len(text) > 1 or not text.isdigit()
        text = unicodedata.normalize("NFKC", text[:_LONGEST_CODE]).strip()
        return bool(_FORMS[self.form].fullmatch(text)) and (text.isdigit() or not _NO_SECRET.fullmatch(text))


NO_KEY = KeyMeaning()


def without_id(key: str) -> str:
    """A key that is a row's id says what the row is at most: `gift_card_` for `gift_card_123`."""
    return _ID.sub("", key) if _THREE_DIGITS.match(key) else key


@lru_cache(maxsize=8192)
def meaning_of(key: str, parent: KeyMeaning = NO_KEY) -> KeyMeaning:
    """`cardNo`, `CARD_NUMBERS`, 卡号, and `number` inside `card`, all mean the same."""
    own = folded(key)
    if is_holder(key) or not own:
        named = parent.words[-_LONGEST_NAME:] + own
    elif len(own) == 1 and _form_of(joined := parent.words[-1:] + own, shortest=2):
        named = joined
    else:
        named = own
    form = _form_of(named)
    if form != "any" and _is_harmless(named):
        return KeyMeaning(named, public=True)
    if len(own) > 1 and _has("flags", own[:1]):
        return KeyMeaning(named)
    if form:
        is_set = _has("settings", parent.words) or (len(own) == 1 and form == "token")
        return in_setting(KeyMeaning(named, form), parent.words if is_set else ())
    head = _without_holders(named)[-1:]
    is_typed = kind_of(key) in ("id", "money", "total", "count", "time")
    describes = is_typed or kind_of(key) == "name" or _has("about", own) or _has("public", own)
    if parent.form in ("any", "number") and not describes:
        return KeyMeaning(named, parent.form)
    # A card's id may be its number.
    is_of_card = "card" in (named[-2:] if len(own) > 1 else parent.words[-1:])
    is_public = is_typed or _has("public", head)
    return KeyMeaning(named, public=is_public and not (is_of_card and head == ("id",)))


@lru_cache(maxsize=4096)
def is_holder(key: str) -> bool:
    """Whether the key, such as `value` or `number`, leaves it to another to say what it holds."""
    return bool(own := folded(key)) and not _without_holders(own)


@lru_cache(maxsize=4096)
def role_of(key: str) -> str:
    """`naming` for a key whose value names its neighbour's, `setting` for one that says what a record is."""
    own = folded(key)
    return "naming" if _has("naming", own[-1:]) else "setting" if _has("settings", own) else ""


def in_setting(meaning: KeyMeaning, keys: Iterable[str]) -> KeyMeaning:
    """A `pin_code` beside a `city` is postal, and a `token` beside `next_page` turns a page."""
    if any(_is_harmless((word, *meaning.words)) for key in keys for word in folded(key)):
        return KeyMeaning(meaning.words, public=True)
    return meaning


def _has(name: str, parts: Words) -> bool:
    return not _single_words(name).isdisjoint(parts)


def _without_holders(parts: Words) -> Words:
    while _has("holders", parts[-1:]):
        parts = parts[:-1]
    return parts


def _form_of(parts: Words, shortest: int = 1) -> str:
    """By the longest name that the words end with, before any holders: `pin` for `card_pin_hash`."""
    while parts:
        for size in range(min(len(parts), _LONGEST_NAME), shortest - 1, -1):
            if form := _names().get(parts[-size:]):
                return form
        parts = parts[:-1] if _has("holders", parts[-1:]) else ()
    return ""


def _is_harmless(parts: Words) -> bool:
    """Whether the word before the name says that this one is no secret, as in `loyalty_card_no`."""
    for name, owners in _harmless():
        for start in range(1, len(parts) - len(name) + 1):
            is_ending = parts[start : start + len(name)] == name
            if is_ending and not _without_holders(parts[start + len(name) :]):
                return parts[start - 1] in owners
    return False


@lru_cache(maxsize=4096)
def folded(key: str) -> Words:
    """The key's words in English, singular, spelled out, without digits, and with what it holds last."""
    spaced = f" {' '.join(words(unicodedata.normalize('NFKC', key[-_LONGEST_KEY:])))} "
    for phrase, meant in _phrases():
        spaced = spaced.replace(f" {phrase} ", f" {meant} ")
    parts = [each for word in spaced.split() if not word.isdigit() for each in _spelled_out(word)]
    links = listed("secrets", "links")
    if link := next((at for at, word in enumerate(parts) if at and word in links), 0):
        parts = parts[link + 1 :] + parts[:link]
    return tuple(parts)


def _spelled_out(word: str) -> list[str]:
    known = _vocabulary()
    singular = word if word in known or word.endswith("ss") else word.removesuffix("s") or word
    pieces = _cut(word) if has_unspaced(word) else _unglued(singular) or [singular]
    return [each for piece in pieces for each in known.get(piece, piece).split()]


def _unglued(word: str) -> list[str] | None:
    """`sms` and `code` for `smscode`. `japan` and `spin` are not wholly of known words, and stay whole."""
    known = _vocabulary()
    if word in known:
        return [word]
    last = next((word[at:] for at in range(2, len(word) - 1) if word[at:] in known), "")
    if not last:
        return None
    first = word.removesuffix(last)
    rest = _unglued(first) or ([first] if len(last) >= _UNMISTAKABLE else None)
    return [*rest, last] if rest else None


def _cut(word: str) -> list[str]:
    """Chinese and Japanese have no spaces. From the end, each piece is the longest that is known."""
    pieces: list[str] = []
    while word:
        pieces.insert(0, next((word[at:] for at in range(len(word)) if word[at:] in _vocabulary()), word[-1]))
        word = word.removesuffix(pieces[0])
    return pieces


@cache
def _vocabulary() -> dict[str, str]:
    """Each known word, with the English words that it stands for."""
    names = [
        *listed("keys", "secret"),
        *(name for form in ("any", *_FORMS) for name in listed("secrets", form)),
    ]
    names += [*listed("secrets", "holders"), *listed("secrets", "public"), *listed("secrets", "prefixes")]
    tables = [language.get("secrets", {}) for language in wordings("adapter")]
    names += [owner for table in tables for owners in table.get("harmless", {}).values() for owner in owners]
    same = {word: meant for table in tables for meant, all in table.get("same", {}).items() for word in all}
    return {word: word for name in names for word in name.split() if word.isascii()} | same


@cache
def _phrases() -> list[tuple[str, str]]:
    return [(phrase, meant) for phrase, meant in _vocabulary().items() if " " in phrase]


@cache
def _names() -> dict[Words, str]:
    sure = {folded(name): "any" for name in listed("keys", "secret")}
    return sure | {folded(name): form for form in ("any", *_FORMS) for name in listed("secrets", form)}


@cache
def _single_words(name: str) -> frozenset[str]:
    return frozenset(word for entry in listed("secrets", name) for word in folded(entry))


@cache
def _harmless() -> list[tuple[Words, frozenset[str]]]:
    tables = [language.get("secrets", {}).get("harmless", {}) for language in wordings("adapter")]
    return [(folded(name), frozenset(owners)) for table in tables for name, owners in table.items()]
