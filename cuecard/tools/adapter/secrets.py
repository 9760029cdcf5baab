"""Finding the secrets in data that a tool or the host has given, with nothing declared about it."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cache, lru_cache, partial
from operator import is_
from typing import Any, NamedTuple

from cuecard.core.masking import Masker, mask, narrowed, spellings
from cuecard.core.observation import MASK
from cuecard.language.secrets import SecretFinder
from cuecard.language.secrets.finder import MAYBE
from cuecard.language.wording import wordings
from cuecard.tools.adapter.limits import MAX_DEPTH
from cuecard.tools.adapter.secret_keys import (
    NO_KEY,
    KeyMeaning,
    folded,
    in_setting,
    is_holder,
    meaning_of,
    role_of,
    without_id,
)
from cuecard.tools.adapter.vocabulary import is_absent
from cuecard.tools.paths import steps

_FINDER = SecretFinder()
_SHORTEST_TEXT = len("PIN 4821")
_SMALLEST_CARD = 10**12
_SHORTEST_REPEAT = 4
_LONGEST_NAME = 40
_MOST_KEYS = 200
_NAME = re.compile(r"[^\W\d](?:[^\W\d]|[ .-]){0,39}\d?")
_CONTAINERS = (dict, list, tuple, Mapping)
_NO_NUMBER = frozenset({float, bool, Decimal, date, datetime, type(None)})
"""Values that are no card or id by themselves."""
_THREE_DIGITS = re.compile(r"\d\D{0,3}\d\D{0,3}\d")
_NINE_DIGITS = re.compile(r"\d(?:\D{0,3}\d){8}|[A-Z]{6}\d\d[A-Z]\d")
_PROSE = re.compile(r"[a-z]{2}[ :=>]|[ :][a-z]{2}|(?:PIN|OTP|CV[VC]|SSN)[ :=]|[\u3040-\u9fff]")


class _Layout(NamedTuple):
    """What a record's keys say, which is the same for each row of a list."""

    meanings: tuple[KeyMeaning, ...]
    naming: tuple[str, ...]
    """The keys whose value may say what a holder holds, as `name` does for `value`."""
    holders: tuple[int, ...]


@lru_cache(maxsize=1024)
def _layout(keys: tuple[Any, ...], parent: KeyMeaning) -> _Layout:
    names = [without_id(str(key)) for key in keys]
    setting = [name for name in names if role_of(name) == "setting"]
    meanings = (meaning_of(name, parent) for name in names)
    naming = [name for name in names if role_of(name) == "naming"]
    # `id_type` names `id_value`, as `type` does `value`.
    stems = {(), *(folded(name)[:-1] for name in naming)}
    holders = tuple(
        at
        for at, name in enumerate(names)
        if folded(name)[:-1] in stems and is_holder(" ".join(folded(name)[-1:]))
    )
    return _Layout(
        tuple(in_setting(each, setting) if each.form else each for each in meanings),
        tuple(naming if holders else ()),
        holders,
    )


class Sweep:
    """Judges each value by its key with its parent's, by the name beside it, and by its own checksum."""

    def __init__(self) -> None:
        self.found: list[str] = []
        self._searched: dict[str, tuple[str, tuple[str, ...]]] = {}
        self._sentences: set[str] = set()

    def hide(self, data: Any, key: KeyMeaning = NO_KEY) -> Any:
        """The data with `***` for each secret. Any part that holds none is the same object as before."""
        hidden = self._hide(data, key, 0)
        return self._hide(data, key, 0) if self.found and self._sentences and self._note_repeats() else hidden

    def _note_repeats(self) -> bool:
        """Whether a sentence repeats a secret, as "Use 550918 to sign in" may beside `otp`."""
        masker = Masker(each for each in self.found if len(each) >= _SHORTEST_REPEAT and not each.isalpha())
        repeats = [text for text in self._sentences if masker.holds(text)]
        for text in repeats:
            met: list[str] = []
            self._searched[text] = (masker.replace(text, partial(_noted, met)), tuple(met))
        return bool(repeats)

    def _hide(self, value: Any, key: KeyMeaning, depth: int) -> Any:
        if isinstance(value, str):
            if key.form and key.hides(value) and not is_absent(value):
                return self._whole(value)
            return self._text(value, key, depth) if len(value) >= _SHORTEST_TEXT else value
        if type(value) is int or not isinstance(value, _CONTAINERS):
            return self._whole(value) if _is_secret_number(value, key) else value
        if depth > MAX_DEPTH:
            return value
        if isinstance(value, (list, tuple)):
            return self._list(value, key, depth + 1)
        return self._record(value, key, depth + 1)

    def within(self, value: Any, hidden: Any) -> tuple[str, ...]:
        """The secrets of a single value, for which `hide` has given `hidden`."""
        return tuple(spellings(value)) if hidden == MASK else self._searched[value][1]

    def _whole(self, value: Any) -> Any:
        if value == MASK:
            return value
        self.found += spellings(value)
        return MASK

    def _record(self, record: Mapping[Any, Any], key: KeyMeaning, depth: int) -> Any:
        # A record of very many keys is a table by id, which will not be seen again.
        layout = (_layout if len(record) <= _MOST_KEYS else _layout.__wrapped__)(tuple(record), key)
        meanings = _paired(record, layout) if layout.naming else layout.meanings
        changes = {}
        for (name, item), meaning in zip(record.items(), meanings, strict=True):
            kind = type(item)
            if not meaning.form and (kind in _NO_NUMBER or (kind is str and len(item) < _SHORTEST_TEXT)):
                continue
            if kind is list and item and type(item[0]) is list and (header := _header(record, item[0])):
                hidden = self._list(item, meaning, depth + 1, header)
            else:
                hidden = self._hide(item, meaning, depth)
            if hidden is not item:
                changes[name] = hidden
        return {**record, **changes} if changes else record

    def _list(self, items: Any, key: KeyMeaning, depth: int, header: list[str] | None = None) -> Any:
        if header is None and items and type(items[0]) is list and _are_names(items[0]):
            header = items[0]
        hidden = []
        for item in items:
            if (
                isinstance(item, (list, tuple))
                and item is not header
                and (cells := _cells(item, header, key))
            ):
                row = [self._hide(cell, meaning, depth) for cell, meaning in zip(item, cells, strict=True)]
                hidden.append(_unless_same(row, item))
            else:
                hidden.append(self._hide(item, key, depth))
        return _unless_same(hidden, items)

    def _text(self, text: str, key: KeyMeaning, depth: int) -> str:
        if text not in self._searched:
            if text[0] in "{[":
                secrets = self._in_json(text, depth)
            elif (key.public and text.isalnum() and text.isascii()) or not _THREE_DIGITS.search(text):
                return text
            else:
                secrets = _in_prose(text) if _is_worth_searching(text, key) else ()
            if not secrets:
                if " " in text or not text.isascii():
                    self._sentences.add(text)
                return text
            self._searched[text] = (mask(text, secrets), secrets)
            self.found += secrets
        hidden, secrets = self._searched[text]
        return hidden if secrets else text

    def _in_json(self, text: str, depth: int) -> tuple[str, ...]:
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            return _in_prose(text)
        inner = Sweep()
        inner._hide(data, NO_KEY, depth + 1)
        return tuple(inner.found)


def secrets_in(data: Any) -> list[str]:
    """The texts of the secrets in any data."""
    sweep = Sweep()
    sweep.hide(data)
    return list(dict.fromkeys(sweep.found))


def without_secrets(data: Any, path: str = "") -> Any:
    """The data with `***` for each secret. `path` is where it stands in a result."""
    key = NO_KEY
    for step in steps(path):
        key = meaning_of(step, key) if isinstance(step, str) else key
    return Sweep().hide(data, key)


def _is_secret_number(value: Any, key: KeyMeaning) -> bool:
    if key.form and value is not None and not isinstance(value, bool) and key.hides(value):
        return True
    return (
        type(value) is int and value >= _SMALLEST_CARD and not key.public and bool(_FINDER.find(str(value)))
    )


def _is_worth_searching(text: str, key: KeyMeaning) -> bool:
    """An order's number is left alone, but not a sentence that stands under the same key."""
    if _NINE_DIGITS.search(text):
        return not key.public or _PROSE.search(text) is not None
    return _cues().search(narrowed(text).lower()) is not None


@cache
def _cues() -> re.Pattern[str]:
    """Wherever the finder might see a cue. It takes far longer to say that a text has none."""
    cues = {cue for language in wordings("secrets") for kind in language["cues"].values() for cue in kind}
    return re.compile("|".join(re.escape(cue).replace(r"\ ", ".?") for cue in sorted(cues)))


def _in_prose(text: str) -> tuple[str, ...]:
    """Only what is sure, and has a digit: "error code 4001" and "the password is mandatory" give none."""
    sure = (found.text for found in _FINDER.find(text) if found.kind != MAYBE)
    return tuple(secret for secret in sure if any(map(str.isdigit, secret)))


def _noted(met: list[str], secret: str) -> str:
    met.append(secret)
    return MASK


def _unless_same(hidden: list[Any], items: Any) -> Any:
    return items if all(map(is_, hidden, items)) else hidden


def _paired(record: Mapping[Any, Any], layout: _Layout) -> tuple[KeyMeaning, ...]:
    """In `{"name": "otp", "value": "550918"}`, the value is judged as if its key were `otp`."""
    meanings, members = list(layout.meanings), list(record.items())
    names = [
        name
        for key in layout.naming
        if isinstance(name := record.get(key), str) and len(name) <= _LONGEST_NAME
    ]
    for at in layout.holders:
        key, value = members[at]
        holder = folded(str(key))[-1]
        if meanings[at].form or isinstance(value, dict | list):
            continue
        for name in names:
            paired = meaning_of(holder, meaning_of(name))
            # `{"field": "password", "code": "too_short"}` holds no password.
            if paired.form == "any" and holder != "value":
                paired = paired._replace(form="code")
            if paired.form or (paired.public and not meanings[at].form):
                meanings[at] = paired
    return tuple(meanings)


def _header(record: Mapping[Any, Any], row: list[Any]) -> list[str] | None:
    """The names of the columns, where they stand beside the rows as texts or as `{"name": ...}`."""
    for item in record.values():
        if isinstance(item, list) and len(item) == len(row):
            names: list[Any] = [each.get("name") if isinstance(each, dict) else each for each in item]
            if all(isinstance(name, str) for name in names):
                return names
    return None


def _are_names(row: Sequence[Any]) -> bool:
    return all(isinstance(cell, str) and _NAME.fullmatch(cell) for cell in row)


def _cells(row: Sequence[Any], header: list[str] | None, key: KeyMeaning) -> Sequence[KeyMeaning]:
    """What a row's cells are: a name and its value, or what the header says."""
    if len(row) == 2 and _are_names(row[:1]) and not _are_names(row[1:]) and meaning_of(row[0]).form:
        return key, meaning_of(row[0])
    return _layout(tuple(header), key).meanings if header and len(header) == len(row) else ()
