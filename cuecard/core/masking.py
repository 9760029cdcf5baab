"""Hiding sensitive values wherever they turn up in a record."""

import json
import math
import re
import traceback
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel

from cuecard.core.codec import plain
from cuecard.core.observation import MASK, Observation

Model = TypeVar("Model", bound=BaseModel)

# A secret of this many characters is hidden even inside a longer word: "pin4821".
_LONG = 4
_TELLING = 8
"""So many first characters rule out most places at which a secret might start."""
_GAP = re.compile(r"[\s,-]+")
_FOUR_DIGITS = re.compile(r"(?:\D*\d){4}")
_ESCAPED = re.compile(r"""[^ -~]|["'\\]""")
_LETTERS = re.compile(r"[^\s,-]")
_LETTER_OR_DIGIT = re.compile(r"[0-9a-z]")
_FULL_WIDTH = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFF01, 0xFF5F)}
# The one letter whose lower case is longer than itself.
_FOLDED = _FULL_WIDTH | {ord("İ"): "i", 0x3000: " ", 0xA0: " ", 0x2011: "-", 0x2013: "-"}

_LABEL = re.compile(r"\x1f([\w-]+)\x1f")
_PIECE = re.compile(r"\d{2,}|[^\W\d]{3,}|[\u3400-\u9fff]{2,}")

_NAMES = frozenset(
    {"at", "id", "name", "node", "flow", "step", "inside", "status", "mode", "response", "guidelines"}
    | {"chosen", "field", "deadline", "usage"}
)
"""A record's fields that hold the author's or the engine's names, never a value."""
_COMMANDS = frozenset({"command", "commands", "proposed"})
_BEFORE_VALUE = re.compile(
    r"(?:StartFlow|ResumeFlow|StartAnother|UseLastChoices)\(.*"
    r"|(?:Clarify|ForFlow|Courtesy|Reply|ApplyGuideline|ReviewMode|EndInterview)\(.*"
    r"|(?:SetSlot|AddItem|RemoveItem|InvalidAnswer|MatchOptions|UpdateField|CallTool)\([^,]*|\w+\(|"
)


def labelled(kind: str, secret: str) -> str:
    """A secret that the customer typed, marked with its kind. Unlike a tool's, it is kept from the model."""
    return f"\x1f{kind}\x1f{secret}"


def label_of(secret: str) -> str | None:
    return found[1] if (found := _LABEL.match(secret)) else None


def unlabelled(secret: str) -> str:
    return secret[found.end() :] if (found := _LABEL.match(secret)) else secret


def narrowed(text: str) -> str:
    """With full-width letters, digits and signs as ordinary ones. The length stays."""
    return text if text.isascii() else text.translate(_FOLDED)


def where_raised(error: BaseException) -> str:
    """An error's type and traceback for a log, without its message, which may quote a secret."""
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}"


def spellings(value: Any) -> Iterator[str]:
    """The texts by which a sensitive value could be recognised."""
    if not isinstance(value, str) and type(value) is not int:
        value = plain(value)
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from spellings(item)
    elif value not in (None, "", MASK) and not isinstance(value, bool):
        yield str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def secrets_of(observation: Observation) -> list[str]:
    """The texts of the fields that are declared sensitive, and the secrets that were found in any."""
    fields = [field for field in observation.fields if field.sensitive or field.secrets]
    declared = [[field.value, field.shown] for field in fields if field.sensitive and field.shown != MASK]
    return list(dict.fromkeys([*spellings(declared), *(each for field in fields for each in field.secrets)]))


def mask(data: Any, secrets: Iterable[str]) -> Any:
    """`data` as plain JSON with each secret hidden, whatever its case, width, spacing or dashes."""
    masker = Masker(secrets)
    return masker.hide(plain(data)) if masker.secrets else data


def mask_record(record: Model, secrets: Iterable[str]) -> Model:
    """A copy with each secret hidden. Its names, kinds and counts stay, whatever a secret spells."""
    return Masker(secrets).record(record)


class Masker:
    """Takes time in proportion to the text, however many secrets a long list of records holds."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._forms = {secret: _forms(secret) for secret in dict.fromkeys(secrets)}
        self.secrets = {form for forms in self._forms.values() for form in forms if form.strip("*")}
        self._met: set[str] = set()
        self._lengths = sorted(set(map(len, self.secrets)), reverse=True)
        self._shortest = min(self._lengths, default=0)
        self._hidden: dict[str, str] = {}
        self._names: set[str] = set()
        """The keys met so far that need no look, since the rows of a list all have the same."""

    @cached_property
    def _starts(self) -> re.Pattern[str]:
        """Where a secret may start: at a run, as long as the shortest, of characters that they start with."""
        size = min(self._shortest, _TELLING)
        letters = set("".join([secret[:size] for secret in self.secrets]))
        return re.compile(f"(?=[{re.escape(''.join(sorted(letters)))}]{{{size}}})" if letters else "(?!)")

    @cached_property
    def _owners(self) -> dict[str, str]:
        return {form: secret for secret, forms in reversed(self._forms.items()) for form in forms}

    @cached_property
    def _words(self) -> set[str]:
        return set(_PIECE.findall(_fold("\n".join(map(unlabelled, self._forms)))))

    def found(self) -> list[str]:
        """The secrets that it has had to hide so far."""
        return [secret for secret, forms in self._forms.items() if not self._met.isdisjoint(forms)]

    def holds(self, value: Any) -> bool:
        """Whether a secret stands anywhere in this JSON value."""
        return bool(self.hide(value) != value)

    def replace(self, text: str, name: Callable[[str], str]) -> str:
        """`text` with `name(secret)` for each secret that is not part of a longer number."""
        folded, parts, done = _fold(text), [], 0
        for start, end in self._spans(folded):
            edges = (text[max(start - 1, 0) : start + 1], text[end - 1 : end + 1])
            if start >= done and not any(len(edge) == 2 and edge.isdigit() for edge in edges):
                parts += [text[done:start], name(self._owners[_GAP.sub("", folded[start:end])])]
                done = end
        return "".join([*parts, text[done:]])

    def record(self, record: Model) -> Model:
        changes = {name: self._field(name, getattr(record, name)) for name in _open_fields(type(record))}
        return record.model_copy(update=changes)

    def _field(self, name: str, value: Any) -> Any:
        if value is None or name in ("secrets", "result"):
            return value if name == "secrets" else None
        if name in ("raw", "observation", "value", "content", "custom"):
            return self.hide(plain(value))
        if isinstance(value, list):
            return [self._field(name, item) for item in value]
        if isinstance(value, BaseModel):
            return self.record(value)
        if name in _COMMANDS:
            names = _BEFORE_VALUE.match(value)
            assert names
            return names[0] + self._text(value[names.end() :])
        if name == "reasoning":
            return self._pieces(value)
        if name == "decisions":
            return value | {"field": self._key(value["field"]), "value": self._text(value["value"])}
        return self.hide(plain(value))

    def hide(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, dict):
            if value.keys() <= self._names:
                return {key: self.hide(item) for key, item in value.items()}
            self._names.update(key for key in value if key != "reasoning" and not _FOUR_DIGITS.match(key))
            hidden: dict[str, Any] = {}
            for at, (key, item) in enumerate(value.items()):
                shown = self._key(key)
                masked = (
                    self._pieces(item) if key == "reasoning" and isinstance(item, str) else self.hide(item)
                )
                hidden[shown if shown == key or shown not in hidden else f"{shown}{at}"] = masked
            return hidden
        if isinstance(value, list):
            return [self.hide(item) for item in value]
        if value is None or isinstance(value, bool):
            return value
        if type(value) is int or (type(value) is float and math.isfinite(value)):
            return value if self._text(text := str(value).removesuffix(".0")) == text else MASK
        return MASK if any(self._text(text) != text for text in spellings(value)) else value

    def _pieces(self, text: str) -> str:
        """A reader's reasoning may quote a part of a secret: one of its words, or its last digits."""

        def hidden(piece: re.Match[str]) -> str:
            folded = _fold(piece[0])
            is_part = folded[0] > "z" or folded.isdigit()
            is_quoted = folded in self._words or (is_part and any(folded in s for s in self.secrets))
            return MASK if is_quoted else piece[0]

        return _PIECE.sub(hidden, self._text(text))

    def _key(self, key: str) -> str:
        """A key is a name, unless it has digits enough to be a card's or a phone's number."""
        return self._text(key) if _FOUR_DIGITS.match(key) else key

    def _text(self, text: str) -> str:
        if len(text) < self._shortest:
            return text
        if text in self.secrets and len(self._lengths) == 1:
            self._met.add(text)
            return MASK
        if text not in self._hidden:
            parts, done = [], 0
            for start, end in self._spans(_fold(text)):
                # Secrets that overlap share one mask.
                parts += [text[done:start], MASK] if start >= done else []
                done = max(done, end)
            self._hidden[text] = "".join([*parts, text[done:]])
        return self._hidden[text]

    def _spans(self, folded: str) -> Iterator[tuple[int, int]]:
        squeezed, places = _GAP.sub("", folded), None
        for found in self._starts.finditer(squeezed):
            at = found.start()
            for length in self._lengths:
                if at + length <= len(squeezed) and squeezed[at : at + length] in self.secrets:
                    places = places or [letter.start() for letter in _LETTERS.finditer(folded)]
                    start, end = places[at], places[at + length - 1] + 1
                    beside = folded[max(start - 1, 0) : start] + folded[end : end + 1]
                    if length >= _LONG or not (squeezed[at].isascii() and _LETTER_OR_DIGIT.search(beside)):
                        self._met.add(squeezed[at : at + length])
                        yield start, end
                        break


def _fold(text: str) -> str:
    """Of the same length as `text`."""
    return narrowed(text).lower().replace("ς", "σ")


def _forms(secret: str) -> tuple[str, ...]:
    """Commands, errors and calibrated text quote a value, which escapes some of its characters."""
    if secret.isascii() and secret.isalnum():
        return (secret.lower(),)
    secret = unlabelled(secret)
    forms = {secret}
    if _ESCAPED.search(secret):
        forms |= {t[1:-1] for t in (json.dumps(secret), json.dumps(secret, ensure_ascii=False), repr(secret))}
    return tuple({_GAP.sub("", _fold(form)) for form in forms})


@lru_cache
def _open_fields(kind: type[BaseModel]) -> list[str]:
    """The fields that can hold what a customer, a tool or a model said."""

    def closed(annotation: Any) -> bool:
        options = [option for option in get_args(annotation) if option is not type(None)]
        if get_origin(annotation) is Literal or annotation in (int, float, bool):
            return True
        return len(options) == 1 and closed(options[0])

    return [n for n, field in kind.model_fields.items() if n not in _NAMES and not closed(field.annotation)]
