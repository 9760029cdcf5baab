"""Predicate syntax: Rasa's (pypred), parsed to a tree and interpreted. Nothing reaches `eval`."""

import operator
import re
from collections.abc import Callable, Container, Mapping, Sized
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from itertools import product
from typing import Any

from cuecard.core.expressions import matches
from cuecard.core.templates import Style, lookup, template

MAX_DEPTH = 40

UNDEFINED = type("Undefined", (), {"__bool__": lambda self: False})()
EMPTY = type("Empty", (), {"__bool__": lambda self: False})()

_TOKEN = re.compile(
    r"""\s+|\#[^\n]*|(?P<token>"[^"]*"|'[^']*'|(?:\{\{.*?\}\}|[\w.+-])+|[<>!=]=|[<>=(){}])|(?P<bad>.)""", re.S
)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)")
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": UNDEFINED, "empty": EMPTY}
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARISONS = {"=", "==", "!=", "is", "contains", "matches", *_ORDERINGS}
_RESERVED = {"and", "or", "not", ")", "}", *_COMPARISONS}

Value = Callable[[Mapping[str, Any], Style], Any]


@dataclass(frozen=True)
class Predicate:
    """A parsed condition. Build one with `predicate`."""

    value: Value
    paths: tuple[tuple[str, ...], ...]
    readings: tuple[str, str] | None
    """Set when `and` and `or` are mixed without brackets and it matters: the usual reading, then Rasa's."""

    def holds(self, scope: Mapping[str, Any], style: Style) -> bool:
        return bool(self.value(scope, style))


@lru_cache(maxsize=65536)
def predicate(source: str | bool) -> Predicate:
    """The predicate for `source`, or a `ValueError` that names the mistake in it."""
    parser = _Parser(str(source))
    value = parser.chain(0)
    if parser.peek():
        raise parser.unexpected("'and', 'or' or the end")
    return Predicate(value, tuple(parser.paths), parser.readings)


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens: list[re.Match[str]] = []
        for match in _TOKEN.finditer(source):
            if match["bad"]:
                hint = _HINTS.get(match["bad"], "Predicates have no arithmetic, functions or indexing.")
                raise ValueError(f"The predicate `{source}` cannot hold {match['bad']!r}. {hint}")
            if match["token"]:
                self.tokens.append(match)
        self.at = 0
        self.paths: list[tuple[str, ...]] = []
        self.readings: tuple[str, str] | None = None

    def peek(self) -> str:
        return self.tokens[self.at][0].lower() if self.at < len(self.tokens) else ""

    def take(self, *words: str) -> str:
        word = self.peek()
        self.at += word in words
        return word if word in words else ""

    def unexpected(self, wanted: str) -> ValueError:
        found = f"'{self.tokens[self.at][0]}'" if self.peek() else "nothing more"
        return ValueError(f"The predicate `{self.source}` needs {wanted}, but has {found}.")

    def chain(self, depth: int) -> Value:
        terms, texts, joins = [], [], []
        while True:
            first = self.at
            terms.append(self.term(depth))
            texts.append(self.source[self.tokens[first].start() : self.tokens[self.at - 1].end()])
            if not (join := self.take("and", "or")):
                break
            joins.append(join)
        if not joins:
            return terms[0]
        self.readings = self.readings or _readings(texts, joins)
        return lambda scope, style: _grouped_right(lambda i: bool(terms[i](scope, style)), joins)

    def term(self, depth: int) -> Value:
        if depth > MAX_DEPTH:
            raise ValueError(f"A predicate may nest {MAX_DEPTH} deep at most.")
        if self.take("not"):
            inner = self.term(depth + 1)
            return lambda scope, style: not inner(scope, style)
        left = self.operand(depth)
        if not (sign := self.take(*_COMPARISONS)):
            return left
        if sign == "is" and self.take("not"):
            sign = "!="
        if sign == "matches":
            self.check_pattern()
        right = self.operand(depth)
        return lambda scope, style: _compare(sign, left(scope, style), right(scope, style))

    def check_pattern(self) -> None:
        if self.peek()[:1] not in ("'", '"') or "{{" in self.peek():
            raise self.unexpected("a fixed regular expression in quotes after 'matches'")
        try:
            re.compile(self.tokens[self.at][0][1:-1])
        except re.error as error:
            raise ValueError(f"The regular expression in `{self.source}` is broken: {error}.") from None

    def operand(self, depth: int) -> Value:
        if self.take("("):
            inner = self.chain(depth + 1)
            if not self.take(")"):
                raise self.unexpected("a closing bracket")
            return inner
        if depth <= MAX_DEPTH and self.take("{"):
            members = []
            while not self.take("}"):
                members.append(self.operand(depth + 1))
            return lambda scope, style: [member(scope, style) for member in members]
        if not self.peek() or self.peek() in _RESERVED or self.peek() == "{":
            raise self.unexpected("a value")
        self.at += 1
        return self.atom(self.tokens[self.at - 1][0])

    def atom(self, word: str) -> Value:
        quoted = word[0] in "'\""
        if "{{" in word:
            # Jinja fills this one operand after parsing, so a customer's text cannot change the logic.
            inner = template(word[1:-1] if quoted else word)
            self.paths += inner.paths
            if quoted:
                return inner.render
            if word.startswith("{{"):
                return lambda scope, style: _literal(text := inner.render(scope, style), text)
            return lambda scope, style: lookup(scope, inner.render(scope, style).split("."), UNDEFINED)
        constant = word[1:-1] if quoted else _literal(word, ...)
        if constant is not ...:
            return lambda scope, style: constant
        path = tuple(word.split("."))
        self.paths.append(path)
        return lambda scope, style: lookup(scope, path, UNDEFINED)


_HINTS = {
    ",": "Separate the members of a set with spaces: {'a' 'b'}.",
    "'": "Close the quotes.",
    '"': "Close the quotes.",
    "&": "Write 'and'.",
    "|": "Write 'or'.",
    "!": "Write 'not'.",
    **dict.fromkeys("“”‘’", "Use straight quotes."),
}


def _literal(word: str, otherwise: Any) -> Any:
    return Decimal(word) if _NUMBER.fullmatch(word) else _CONSTANTS.get(word.lower(), otherwise)


def _grouped_right(truth: Callable[[int], bool], joins: list[str]) -> bool:
    for index, join in enumerate(joins):
        if truth(index) == (join == "or"):
            return join == "or"
    return truth(len(joins))


def _readings(texts: list[str], joins: list[str]) -> tuple[str, str] | None:
    if "and or" not in " ".join(joins):
        return None
    groups = [[texts[0]]]
    for join, text in zip(joins, texts[1:], strict=True):
        groups[-1].append(text) if join == "and" else groups.append([text])
    distinct = sorted(set(texts))

    def agree(truths: dict[str, bool]) -> bool:
        usual = any(all(truths[text] for text in group) for group in groups)
        return usual == _grouped_right(lambda i: truths[texts[i]], joins)

    cases = product((False, True), repeat=len(distinct))
    if len(distinct) <= 10 and all(agree(dict(zip(distinct, case, strict=True))) for case in cases):
        return None
    rasa = f"{texts[-2]} {joins[-1]} {texts[-1]}"
    for text, join in zip(texts[-3::-1], joins[-2::-1], strict=True):
        rasa = f"{text} {join} ({rasa})"
    return " or ".join(f"({' and '.join(g)})" if len(g) > 1 else g[0] for g in groups), rasa


def _compare(sign: str, left: Any, right: Any) -> bool:
    if sign == "matches":
        return isinstance(left, str) and matches(right, left, whole=False)
    try:
        if sign == "contains":
            if isinstance(left, list):
                return any(_compare("=", item, right) for item in left)
            return isinstance(left, Container) and right in left
        left, right = _like(left, right), _like(right, left)
        if sign in _ORDERINGS:
            return bool(_ORDERINGS[sign](left, right))
    except (TypeError, ArithmeticError):
        return False
    if EMPTY in (left, right):
        left, right = ((isinstance(v, Sized) and not len(v)) or v is EMPTY for v in (left, right))
    return bool(left == right) != (sign == "!=")


def _like(value: Any, other: Any) -> Any:
    """Floats compare as the decimals that people wrote, and quoted ISO text as the date it stands beside."""
    if isinstance(value, float):
        return Decimal(repr(value))
    if isinstance(value, str) and isinstance(other, date | time):
        try:
            value = type(other).fromisoformat(value)
        except ValueError:
            return value
    if isinstance(value, datetime) and isinstance(other, date):
        if not isinstance(other, datetime):
            return value.date()
        return value if value.tzinfo else value.replace(tzinfo=other.tzinfo)
    return value
