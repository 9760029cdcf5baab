"""A message as marked words in clauses."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from cuecard.language.names import HAN, is_ordinary, opens_sentence, segment, word_set
from cuecard.language.numerals import fold
from cuecard.language.reader.lexicon import Lexicon, slips

_LETTER = rf"[^\W_{HAN}]"
_PIECES = re.compile(
    rf"(?P<han>[{HAN}]+)"
    rf"|(?P<code>@{_LETTER}\w*|[a-z0-9][a-z0-9._+-]{{0,63}}@[a-z0-9.-]*[a-z]|[ap]\.m\b\.?|[a-z]*\d+(?:[-.,:/]?[a-z]*\d+)*[a-z]*)"
    rf"|(?P<word>{_LETTER}+(?:'{_LETTER}+)?|[&👍👌👎🙏])"
    r"|(?P<stop>[,.;:!?\n，。、…]+| -+ |—)"
)
LONGEST_TALK = 20
STOP = frozenset({"stop"})
CARRIERS = frozenset({"filler", "request", "quoting", "joiner", "change", "doubt", "stop", "determiner"})
"""Marks of words that carry a value or a request and add nothing to it."""


@dataclass(slots=True, eq=False)
class Token:
    word: str
    start: int
    end: int
    name: bool = False
    """It is written or tagged as a name."""
    capital: bool = False
    """It has a capital in mid-sentence, even if it is too small a word to be a name."""
    mended: bool = False
    """`word` is what was meant by a slip of the keyboard."""
    stem: str = ""
    marks: frozenset[str] = frozenset()
    phrase: str = ""
    """The phrase of the lexicon that it is part of."""
    opens: bool = True
    """It is the first word of that phrase."""

    def has(self, *marks: str) -> bool:
        return not self.marks.isdisjoint(marks)

    @property
    def carrier(self) -> bool:
        return not self.marks.isdisjoint(CARRIERS)


def tokenize(text: str, lexicon: Lexicon, known: Container[str] | None = None) -> list[Token]:
    """The words and stops of `text`. Slips of the keyboard are put right if `known` words are given."""
    tokens = list(_split(text, lexicon, known or ()))
    words = [token for token in tokens if token.word.isascii() and token.word.isalpha()]
    cased = len(words) < 4 or not all(text[token.start].isupper() for token in words)
    for token in words:
        token.name = token.capital = token.name and cased
    for token in words if known is not None else ():
        assert known is not None
        if not token.name and (meant := _respell(token.word, known, lexicon)) != token.word:
            token.word, token.mended = meant, True
    _mark(tokens, lexicon)
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        token.stem = lexicon.stem(token.word)
        cued = before is not None and before.phrase in lexicon.cues
        ends = after is None or after.word in lexicon.cues or after.has("stop") or not after.marks
        if token.has("namesake") and (token.name or (cued and ends) or len(words) == 1):
            token.marks, token.name = frozenset(), True
        elif token.carrier:
            token.name = False
        elif (
            cased
            and known is not None
            and not (token.name or token.marks - {"link"})
            and text[token.start].isupper()
        ):
            # The first word of a sentence has a capital whatever it is.
            leads = bool(after and after.name and not after.marks)
            token.name = token.word not in known and (leads or is_proper(token.word))
        if before and before.name and text[before.end : token.start] == "-":
            token.name = True
    return tokens


def is_proper(word: str) -> bool:
    """Whether the English dictionary lacks a word, or has it with a capital too, like "Bob"."""
    import simplemma

    return not (is_ordinary(word) and simplemma.lemmatize(word.title(), "en").islower())


def _split(text: str, lexicon: Lexicon, known: Container[str]) -> Iterator[Token]:
    last = ""
    for piece in _PIECES.finditer(fold(text)):
        word, (start, end) = piece[0], piece.span()
        if piece.lastgroup == "han":
            for a, b, tag in segment(word):
                name = tag[:2] in ("nr", "ns", "nt", "nz") and word[a:b] not in word_set("zh", "generic")
                for part in _pry(word[a:b], lexicon, known):
                    yield Token(
                        part,
                        start + a,
                        start + a + len(part),
                        name and part == word[a:b] and part not in lexicon.marks,
                    )
                    a += len(part)
        elif piece.lastgroup == "stop":
            if not (word == "." and last != "no" and last in word_set("en", "abbreviations")):
                yield Token(word, start, end, marks=STOP)
        elif word in lexicon.spellings:
            yield from (Token(part, start, end) for part in lexicon.spellings[word].split())
        else:
            ending = next((e for e in lexicon.contractions if word.endswith(e) and word != e), "")
            cut = end - len(ending)
            name = text[start].isupper() and (
                not opens_sentence(text, start) or (text[start:cut].isupper() and cut - start > 1)
            )
            yield Token(word[: cut - start], start, cut, name and word not in word_set("en", "generic"))
            if ending:
                yield Token(lexicon.contractions[ending], cut, end)
        last = word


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
    meant = {
        w for w in slips(word) if (w in known or w in lexicon.words) and (len(w) > 3 or word[-1] == word[-2])
    }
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


class Clause:
    """Words that belong together, with the stop that ends them."""

    def __init__(self, tokens: Sequence[Token], lexicon: Lexicon, *, goes_on_asking: bool = False) -> None:
        self.tokens = tokens
        self.words = [token for token in tokens if token.marks is not STOP]
        self.marks = frozenset[str]().union(*(token.marks for token in tokens))
        self._lexicon = lexicon
        self._goes_on_asking = goes_on_asking

    def has(self, *marks: str) -> bool:
        return not self.marks.isdisjoint(marks)

    @property
    def queried(self) -> bool:
        return self.tokens[-1].marks is STOP and "?" in self.tokens[-1].word

    @cached_property
    def asks(self) -> bool:
        """Whether it asks for information. "Can you send it?" asks for an action."""
        for token in self.words[:4]:
            if token.has("asking"):
                return True
            if not token.has("joiner", "contrast", "preface"):
                break
        fetches = self.has("fetching") and self.has("information")
        # A statement with a question mark, unless it is as short as a value.
        wonders = (
            self.queried
            and self.has("auxiliary")
            and len(self.words) > 3
            and not self.has("request", "change", "joiner", "contrast")
        )
        return self.has("inquiry") or fetches or wonders or self._goes_on_asking

    @cached_property
    def acts(self) -> frozenset[str] | None:
        """What it does if it is nothing but talk, such as yes and thanks. None if it says more."""
        acts = self.marks & self._lexicon.acts
        if self.asks and not acts & {"handoff", "repeat", "greeting", "skip"}:
            return None
        allowed = {"chatter", *acts} if acts else set()
        if acts & {"thanks", "goodbye"}:
            allowed |= {"parting", "relation"}
        if "handoff" in acts:
            allowed |= {"reaching", "someone"}
        if acts == {"ok"} and self.has("wanted"):
            return None
        rest = []
        for token in self.words:
            if token.has("thanks_for"):
                break
            if not token.carrier and not token.has(*allowed):
                rest.append(token)
        if (
            rest
            and all(token.has("negator", "refusal") for token in rest)
            and acts <= {"no", "thanks", "goodbye"}
        ):
            return acts | {"refusal" if self.has("refusal") else "no"}
        return None if rest else acts


def tokens_of(clauses: Sequence[Clause]) -> list[Token]:
    return [token for clause in clauses for token in clause.tokens]


def clauses_of(tokens: list[Token], lexicon: Lexicon) -> list[Clause]:
    """Cut at stops, before "and" or "but", and after an opening "yes" or "that is right"."""
    cuts, first = [0], 0
    for at, token in enumerate(tokens[1:], 1):
        before, after = tokens[at - 1], tokens[at + 1] if at + 1 < len(tokens) else None
        if token.marks is STOP or not token.opens:
            continue
        if before.marks is STOP:
            cut = not (
                before.word == "," and at > 1 and tokens[at - 2].name and token.name and not token.marks
            )
        elif token.has("joiner", "contrast"):
            cut = not (before.name and after and after.name) and not before.has("joiner", "contrast")
        else:
            cut = _opener(tokens[first:at]) and _sentence(tokens, first, lexicon).acts is None
        if cut:
            cuts.append(first := at)
    clauses: list[Clause] = []
    for start, end in zip(cuts, [*cuts[1:], len(tokens)], strict=True):
        if start < end:
            goes_on = bool(clauses) and clauses[-1].asks and _continues(clauses[-1], tokens[start:end])
            clauses.append(Clause(tokens[start:end], lexicon, goes_on_asking=goes_on))
    return clauses


def _sentence(tokens: list[Token], first: int, lexicon: Lexicon) -> Clause:
    """The words from `first` up to the next stop."""
    ahead = tokens[first : first + LONGEST_TALK]
    end = next(
        (at + 1 for at, token in enumerate(ahead) if token.has("stop", "joiner", "contrast") and at),
        len(ahead),
    )
    return Clause(ahead[:end], lexicon)


def _opener(tokens: list[Token]) -> bool:
    last = tokens[-1]
    if (
        len(tokens) > 8
        or last.has("thanks_for")
        or not all(t.carrier or t.phrase == last.phrase for t in tokens)
    ):
        return False
    if last.has("opener"):
        return len(tokens) == 1 or not last.opens or tokens[-2].has("preface") or last.has("yes", "ok")
    if last.has("cancel") and last.opens:
        return False
    return (
        last.has("yes", "ok", "thanks", "greeting", "cancel")
        and len(tokens) > 1
        and not tokens[0].has("asking")
    )


def _continues(question: Clause, tokens: list[Token]) -> bool:
    """Whether these words are the second half of a question, as in "what is the fee and the limit"."""
    acts = any(t.has("request", "change", "pronoun", "thanks") or t.word.isdigit() for t in tokens)
    first = next((token for token in tokens if not token.has("joiner")), tokens[0])
    acts |= sum(not token.has("joiner", "stop") for token in tokens) > 2 and not first.marks
    last = question.tokens[-1]
    return (last.marks is not STOP or last.word == ",") and tokens[0].has("joiner") and not acts
