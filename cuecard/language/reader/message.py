"""A message as marked words in clauses."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from cuecard.language.names import HAN, is_ordinary, opens_sentence, segment, word_set
from cuecard.language.numerals import fold, number_words
from cuecard.language.reader.lexicon import Lexicon, slips

_LETTER = rf"[^\W_{HAN}]"
_PIECES = re.compile(
    rf"(?P<han>[{HAN}]+)"
    rf"|(?P<code>@{_LETTER}\w*|[a-z0-9][a-z0-9._+-]{{0,63}}@[a-z0-9.-]*[a-z]|[ap]\.m\b\.?|[a-z]*\d+(?:[-.,:/]?[a-z]*\d+)*[a-z]*)"
    rf"|(?P<word>{_LETTER}+(?:'{_LETTER}+)?|[&👍👌👎🙏])"
    r"|(?P<stop>[,.;:!?\n，。、…]+| -+ |—)"
)
is_han = re.compile(f"[{HAN}]").match
STOP = frozenset({"stop"})
NEUTRAL = ("courtesy", "frame", "request", "preposition", "determiner", "joiner", "change", "stop")
"""Marks of words that present a value or a request and add nothing to it."""
TURNING = ("negator", "refusal", "qualifier", "contrast", "no", "cancel", "remove")
"""Marks of words beside which a value or a request may mean its opposite."""
SELECTING = ("all", "last", "extreme", "others")
"""Marks of words that say which or how many. That an example has one does not make it idle."""


@dataclass(slots=True, eq=False)
class Token:
    word: str
    start: int
    end: int
    name: bool = False
    """It is written or tagged as a name."""
    mended: bool = False
    """`word` is what was meant by a slip of the keyboard."""
    stem: str = ""
    base: str = ""
    """Its singular. That is stricter than a stem: "blocked" is no order to block."""
    marks: frozenset[str] = frozenset()
    phrase: str = ""
    """The phrase of the lexicon that it is part of."""
    opens: bool = True
    """It is the first word of that phrase."""
    before: "Token" = field(init=False, repr=False)
    after: "Token" = field(init=False, repr=False)
    """Its neighbours. Beyond each end of the text is a full stop."""

    def has(self, *marks: str) -> bool:
        return not self.marks.isdisjoint(marks)

    @property
    def carrier(self) -> bool:
        """It is a word of grammar, and so no name."""
        return self.has(*NEUTRAL, "small", "doubt")

    @property
    def code(self) -> bool:
        """It is an id or an email address."""
        return "@" in self.word or (any(map(str.isdigit, self.word)) and any(map(str.isalpha, self.word)))

    @property
    def cue(self) -> str:
        """The word before it, articles aside."""
        before = self.before
        while before.has("determiner", "your"):
            before = before.before
        return "" if before.name or before.has("stop") else before.word

    @property
    def is_ending(self) -> bool:
        """It is written as part of the word before it, as the 's of "Mia's" is."""
        return self.start == self.before.end and self.word.isascii() and not has((self.before, self), "stop")

    @property
    def numeral(self) -> bool:
        """It is a number word or, in Chinese, has one in it."""
        parts = self.word if is_han(self.word) else [self.base]
        return any(part in number_words(table) for part in parts for table in ("small", "digit", "scale"))

    @property
    def value(self) -> bool:
        return self.name or self.code or self.has("relation") or self.word[0].isdigit()


def tokenize(text: str, lexicon: Lexicon, known: Container[str] | None = None) -> list[Token]:
    """The words and stops of `text`. Slips of the keyboard are put right if `known` words are given."""
    tokens = list(_split(text, lexicon, known or ()))
    words = [token for token in tokens if token.word.isalpha() and not is_han(token.word)]
    cased = len(words) < 4 or not all(text[token.start].isupper() for token in words)
    for token in words:
        token.name = token.name and cased
        if known is not None and not token.name:
            meant = _respell(token.word, known, lexicon)
            token.word, token.mended = meant, meant != token.word
    _mark(tokens, lexicon)
    edge = Token(".", 0, 0, marks=STOP)
    for before, after in pairwise([edge, *tokens, edge]):
        before.after, after.before = after, before
    edge.before = edge.after = edge
    for token in tokens:
        token.stem, token.base = lexicon.stem(token.word), lexicon.singular(token.word)
        # "Will" and "He" are names in mid-sentence, while "I" and "OK" are not.
        is_titled = text[token.start : token.end].istitle() and token.phrase == token.word != "i"
        token.name = token.name and (is_titled or not token.marks)
    return tokens


def spaced(name: str) -> str:
    """`check_balance` or `CheckBalance` as words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]+", " ", name).lower()


def _split(text: str, lexicon: Lexicon, known: Container[str]) -> Iterator[Token]:
    last = ""
    for piece in _PIECES.finditer(fold(text)):
        word, (start, end) = piece[0], piece.span()
        if piece.lastgroup == "han":
            yield from _chinese(word, start, lexicon, known)
        elif piece.lastgroup == "stop":
            if not (word == "." and last != "no" and last in word_set("en", "abbreviations")):
                yield Token(word, start, end, marks=STOP)
        elif word in lexicon.spellings:
            yield from (Token(part, start, end) for part in lexicon.spellings[word].split())
        else:
            ending = next((e for e in lexicon.contractions if word.endswith(e) and word != e), "")
            cut = end - len(ending)
            is_capitals = text[start:cut].isupper() and cut - start > 1
            name = text[start].isupper() and (is_capitals or not opens_sentence(text, start))
            yield Token(word[: cut - start], start, cut, name and word not in word_set("en", "generic"))
            if ending:
                yield Token(lexicon.contractions[ending], cut, end)
        last = word


def _chinese(text: str, start: int, lexicon: Lexicon, known: Container[str]) -> Iterator[Token]:
    for at, end, tag in segment(text):
        word = text[at:end]
        is_name = tag[:2] in ("nr", "ns", "nt", "nz") and word not in word_set("zh", "generic")
        for part in _pry(word, lexicon, known):
            yield Token(part, start + at, start + at + len(part), is_name and part == word)
            at += len(part)


def _pry(word: str, lexicon: Lexicon, known: Container[str]) -> list[str]:
    """A Chinese word, or its parts if it is a known word with a small one stuck to it, like 别转了."""
    head = word[0] if word[0] in lexicon.prefixes else ""
    tail = word[-1] if word[-1] in lexicon.suffixes else ""
    for before, after in (("", ""), ("", tail), (head, ""), (head, tail)):
        core = word[len(before) : len(word) - len(after)]
        if core and (core in lexicon.words or core in known):
            return list(filter(None, (before, core, after)))
    return [word]


def _respell(word: str, known: Container[str], lexicon: Lexicon) -> str:
    if len(word) > 20 or word in known or word in lexicon.words:
        return word
    words = (w for w in slips(word) if w in known or w in lexicon.words)
    meant = {w for w in words if len(w) > 3 or word[-1] == word[-2]}
    if swapped := [w for w in meant if w in known and w not in lexicon.marks and sorted(w) == sorted(word)]:
        return min(swapped)
    return min(meant) if len({lexicon.stem(w) for w in meant}) == 1 and not is_ordinary(word) else word


def _mark(tokens: list[Token], lexicon: Lexicon) -> None:
    at = 0
    while at < len(tokens):
        phrase, end, joined = "", at + 1, ""
        for after in range(at, len(tokens)):
            joined += tokens[after].word
            if tokens[after].marks is STOP or len(joined) > lexicon.longest:
                break
            if joined in lexicon.marks:
                phrase, end = joined, after + 1
        for token in tokens[at:end]:
            token.phrase, token.opens = phrase or token.word, token is tokens[at]
            token.marks = lexicon.marks.get(phrase, token.marks)
        at = end


def clauses_of(tokens: Sequence[Token]) -> list[list[Token]]:
    """Cut after stops, and before "and" or "but". A run of names is not cut."""
    clauses: list[list[Token]] = []
    for token in tokens:
        last, links = token.before, ("joiner", "contrast")
        is_in_name = last.before.name and token.name if last.word == "," else last.name and token.after.name
        cuts = last.has("stop") or (token.has(*links) and not last.has(*links))
        if not clauses or (cuts and token.opens and not (is_in_name or token.has("stop"))):
            clauses.append([])
        clauses[-1].append(token)
    return clauses


def asks(tokens: Sequence[Token]) -> bool:
    """Whether a clause asks for information. "Can you send it?" asks for an action."""
    lead = next((t for t in tokens if not t.has("joiner", "contrast", "courtesy", "stop")), None)
    return bool(lead and lead.has("asking")) or has(tokens, "inquiry")


def is_queried(tokens: Sequence[Token]) -> bool:
    return any("?" in token.word for token in tokens)


def has(tokens: Sequence[Token], *marks: str) -> bool:
    return any(token.has(*marks) for token in tokens)
