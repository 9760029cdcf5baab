"""A reply as the three checks read it: its facts, and the phrases that stand around them."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import cache, cached_property, lru_cache

from cuecard.language.facts import MOMENTS, NUMBERS, Fact, blank, find_facts, numbers_in
from cuecard.language.grams import has_unspaced
from cuecard.language.names import HAN, segment
from cuecard.language.negation import negations
from cuecard.language.numerals import LANGUAGES, fold
from cuecard.language.sentences import SENTENCE_END, is_question
from cuecard.language.wording import wordings

Span = tuple[int, int]

# How far before a word its cue is looked for, in characters.
REACH = 60
_LIST_NUMBER = re.compile(
    r"(?:^[ \t*#]*|(?<=[:：;；。])\s*|(?<=[a-z]\. ))\(?(\d\d?)(?:[.)]\s|[、）]|\.(?=[^\d\s]))", re.M
)
_INLINE_NUMBER = re.compile(r"(?<![\w$.,:])\(?(\d\d?)(?:[.)]\s|[、）])")
_CLAUSE_END = re.compile(r"[,;:](?!\d)|[。，；（）()]")
_CHINESE = re.compile(f"[{HAN}]")


def pattern(phrases: Iterable[str]) -> str:
    """A pattern for the longest of `phrases`, as whole words where the script has spaces."""
    parts = []
    for phrase in sorted(set(phrases) - {""}, key=lambda phrase: (-len(phrase), phrase)):
        end = "(?![a-z0-9])" if not has_unspaced(phrase[-1]) and phrase[-1].isalnum() else ""
        parts.append(re.escape(phrase).replace(r"\ ", "[ _-]") + end)
    return f"(?:(?<![a-z0-9])|(?![a-z0-9]))(?:{'|'.join(parts) or '(?!)'})"


def split(phrases: str) -> list[str]:
    """The phrases of one list in `checks.toml`."""
    return [phrase.strip() for phrase in phrases.split("|") if phrase.strip()]


@cache
def phrases(key: str) -> frozenset[str]:
    """One list over all languages, as a reply may be in either."""
    own = frozenset(p for words in wordings("checks") for p in split(words.get(key, "")))
    return own.union(*map(negations, LANGUAGES)) if key == "negations" else own


@cache
def cue(key: str, tail: str = "") -> re.Pattern[str]:
    """The compiled pattern of one list."""
    return re.compile(pattern(phrases(key)) + tail)


class ParsedReply:
    """One reply. Offsets in `folded` are those of `text`."""

    def __init__(self, text: str, now: datetime, locale: str) -> None:
        self.text, self.folded = text, fold(text)
        self._sentences = [0, *(m.end() for m in SENTENCE_END.finditer(text)), len(text) + 1]
        breaks = (*_CLAUSE_END.finditer(self.folded), *cue("clause_breaks").finditer(self.folded))
        self._clauses = sorted({*self._sentences, *(m.end() for m in breaks)})
        idle = [m.span() for m in cue("courtesies").finditer(self.folded)]
        quiet = {at for start, end in idle for at in range(start, end)}
        self.facts = [
            fact
            for fact in find_facts(blank(text, self._numbering()), now, locale)
            if not quiet.issuperset(range(fact.start, fact.end)) and self._claims(fact)
        ]
        """The ids, times and numbers that the reply states."""
        self._locale = locale

    @cached_property
    def lengths(self) -> dict[Fact, Fact]:
        """Each length of time, such as "7 minutes" or "in 7 minutes", with its bare number."""
        moments = ((f, numbers_in(f.text, self._locale)) for f in self.facts if f.kind in MOMENTS - {"range"})
        return {
            replace(fact, kind="duration"): numbers[0]
            for fact, numbers in moments
            if len(numbers) == 1 and self.after("lengths", fact.start + numbers[0].end)
        }

    def before(self, key: str, at: int) -> bool:
        """Whether a phrase of this list ends just before `at`."""
        return bool(cue(key, r"[\s*]*$").search(self.folded, max(0, at - REACH), at))

    def after(self, key: str, at: int) -> bool:
        """Whether a phrase of this list starts just after `at`."""
        while self.folded[at : at + 1] in (" ", "-", "*"):
            at += 1
        # The "child" of "9 child-friendly rooms" is only half a word.
        return bool(cue(key, "(?!-[a-z])").match(self.folded, at))

    def has(self, key: str, start: int, end: int) -> bool:
        """Whether a phrase of this list stands between the offsets."""
        return any(self._is_word(*match.span()) for match in cue(key).finditer(self.folded, start, end))

    def trimmed(self, start: int, end: int) -> str:
        """The words up to the end of a clause, without the mark or the conjunction that ends it."""
        last = cue("clause_breaks", "$").search(self.folded, start, end)
        return self.text[start : last.start() if last else end].rstrip(" ,;:.!?\n(，；：。！？（")

    def _is_word(self, start: int, end: int) -> bool:
        """False for a Chinese character inside a noun or an adjective: the 不 of 不足, the 会 of 会员."""
        return end - start > 1 or start not in self._inside_words

    @cached_property
    def _inside_words(self) -> frozenset[int]:
        words = segment(self.text) if _CHINESE.search(self.text) else ()
        return frozenset(at for a, b, tag in words if b - a > 1 for at in range(a + (tag[0] in "vdcr"), b))

    def sentence(self, at: int) -> Span:
        """The sentence around an offset."""
        return _around(self._sentences, at)

    def clause(self, at: int) -> Span:
        """The clause around an offset."""
        return _around(self._clauses, at)

    def asks(self, at: int) -> bool:
        """Whether the clause around an offset ends in a question mark."""
        start, end = self.clause(at)
        return is_question(self.text[start:end])

    def _numbering(self) -> list[Fact]:
        """The markers of a numbered list: at the start of a line, or counting up from 1 within one."""
        marks = list(_LIST_NUMBER.finditer(self.text))
        inline: list[re.Match[str]] = []
        for mark in _INLINE_NUMBER.finditer(self.text):
            inline += [mark] if int(mark[1]) == len(inline) + 1 else []
        marks = [m for m in marks if m[1] == "1" or self.text[m.start() - 1 : m.start()] in ("", "\n")]
        return [Fact("ordinal", *m.span(1), m[1]) for m in marks + (inline if len(inline) > 1 else [])]

    def _claims(self, fact: Fact) -> bool:
        """False for spelled numbers that are grammar or small talk: "this one", "first", "two things"."""
        if fact.kind not in NUMBERS - {"money", "percent"} or any(c.isdigit() for c in fact.text):
            return True
        if fact.kind == "ordinal" or self.after("talk", fact.end):
            return False
        if self.after("measures", fact.end):
            return True
        if _CHINESE.search(fact.text) and len(fact.text) < 3 and not self.after("classifiers", fact.end):
            return False
        return bool(fact.readings[0] != 1)


def _around(bounds: list[int], at: int) -> Span:
    index = bisect_right(bounds, at)
    return max(bounds[index - 1], at - 5 * REACH), min(bounds[index], at + 5 * REACH)


@lru_cache(maxsize=64)
def _read(text: str, now: datetime, zone: object, locale: str) -> ParsedReply:
    return ParsedReply(text, now, locale)


def read(text: str, now: datetime, locale: str) -> ParsedReply:
    """The reading of a reply, shared by the checks that run on it one after another."""
    # Equal instants in two zones compare equal, yet have different todays.
    return _read(text, now, now.utcoffset(), locale)
