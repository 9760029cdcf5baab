"""Statuses in words: which one a value is, and which ones a reply claims or denies."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

from cuecard.core.observation import Field
from cuecard.language.evidence import key_words
from cuecard.language.grams import has_unspaced
from cuecard.language.numerals import LANGUAGES, fold
from cuecard.language.wording import wording
from cuecard.tools.checks.backing import is_reported
from cuecard.tools.checks.reading import ParsedReply, cue, pattern, split

_LONGEST_STATUS = 40


@dataclass(frozen=True)
class Claim:
    """A phrase that a reply affirms or denies."""

    meaning: str
    start: int
    end: int
    denied: bool


@cache
def state_words() -> dict[str, str]:
    """The status that each shipped phrase stands for."""
    tables = (wording(language, "checks")["states"] for language in LANGUAGES)
    return {word: state for table in tables for state in table for word in split(table[state]["words"])}


def excluded_by(state: str) -> list[str]:
    """The statuses that this one cannot be told as."""
    return split(wording("en", "checks")["states"][state]["excludes"])


def state_of(field: Field) -> str | None:
    """The shipped status that a field's value is, if any."""
    names = (field.codes.get(str(field.value)), field.shown, field.value)
    states = (_state(name) for name in names if isinstance(name, str) and 0 < len(name) <= _LONGEST_STATUS)
    return next(filter(None, states), None)


@lru_cache(maxsize=1024)
def _state(name: str) -> str | None:
    name = fold(name) if has_unspaced(name) else " ".join(key_words(name))
    # Only a value that begins with the status is one: "pending review", but not "not shipped".
    found = _state_pattern().match(name)
    return state_words().get(found[0]) if found else None


@cache
def _state_pattern() -> re.Pattern[str]:
    return re.compile(pattern(state_words()))


def state_claims(reading: ParsedReply) -> list[Claim]:
    """The shipped statuses that the reply affirms or denies."""
    return list(claims(reading, state_words(), _state_pattern()))


def code_claims(reading: ParsedReply, codes: Mapping[str, str]) -> list[Claim]:
    """The codes that the reply affirms or denies, by display name or in the code's own words."""
    names = {" ".join(key_words(code)): code for code in codes if len(code) > 3 and not has_unspaced(code)}
    names |= {fold(name).replace("-", " "): code for code, name in codes.items()}
    # A figure is the hallucination check's business, and a lone letter could be anything.
    names = {
        name: code
        for name, code in names.items()
        if name[:1].isalpha() and (has_unspaced(name) or len(name) >= 3)
    }
    present = [name for name in names if name.split()[0] in reading.folded]
    return list(claims(reading, names, re.compile(pattern(present)))) if present else []


def claims(reading: ParsedReply, meanings: Mapping[str, str], phrases: re.Pattern[str]) -> Iterator[Claim]:
    """Each phrase that is stated as true or false, rather than asked, hoped for or foreseen."""
    for match in phrases.finditer(reading.folded):
        meaning = meanings.get(match[0]) or meanings.get(re.sub("[_-]", " ", match[0]))
        if meaning and not hedged(reading, *match.span()):
            # A phrase such as 已取消 has its own auxiliary, so a negation further off is another verb's.
            whole = reading.after("perfect", match.start()) and not reading.before("negations", match.start())
            yield Claim(meaning, *match.span(), not whole and denied(reading, match.start()))


def hedged(reading: ParsedReply, start: int, end: int) -> bool:
    """Whether the words are in a question, a condition or a forecast, or given as the customer's."""
    return (
        reading.asks(start)
        or is_reported(reading, start)
        or reading.has("hedges", _lead(reading, start), start)
        or reading.after("hedges_after", end)
    )


def denied(reading: ParsedReply, start: int) -> bool:
    """Whether a negation comes before the words in their clause."""
    return reading.has("negations", _lead(reading, start), start)


def _lead(reading: ParsedReply, start: int) -> int:
    """Where the words that govern an offset begin: "I can confirm that" hedges nothing after it."""
    first = reading.clause(start)[0]
    return max((m.end() for m in cue("assurances").finditer(reading.folded, first, start)), default=first)
