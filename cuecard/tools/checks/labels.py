"""What a field's name says that it holds, and what a reply's words say that a value is."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import lru_cache
from itertools import takewhile

from cuecard.core.observation import Field
from cuecard.tools.adapter.vocabulary import kind_of
from cuecard.tools.checks.finding import key_of
from cuecard.tools.checks.reading import ParsedReply, phrases
from cuecard.tools.checks.records import StatedValue, number_of
from cuecard.tools.checks.senses import senses, stem, words_of

_CLOCK = re.compile(r"\d\d?(?::\d\d){1,2}")
# How many words before and after a figure can be its label.
_BEFORE, _BEFORE_TEXT, _AFTER = 4, 2, 2
SIDES = frozenset({"origin", "destination"})
PLACES = SIDES | {"whereabouts"}
UNITS = {"money": "price", "duration": "duration"}

Senses = frozenset[str]


def form_of(field: Field) -> str:
    """Only values of one form can be taken for each other."""
    if isinstance(field.value, date | time | datetime) or _CLOCK.fullmatch(str(field.value)):
        return "time"
    if number_of(field) is not None:
        return "number"
    return "text" if any(map(str.isalpha, str(field.value))) else "digits"


def meaning_of(field: Field) -> Senses:
    """What the field's name says that it holds."""
    return _named(".".join(re.sub(r"\[\d+\]", "", field.path).split(".")[-2:]), field.label)


@lru_cache(maxsize=4096)
def _named(key: str, label: str) -> Senses:
    words = words_of(f"{key} {label}")
    vague = {stem(word) for word in words if word in phrases("vague_labels")}
    priced = {"price"} if kind_of(key.rpartition(".")[2]) == "money" else set()
    return frozenset(sense for word in words for sense in senses(word, "fields")) - vague | priced


@lru_cache(maxsize=4096)
def _head(key: str) -> Senses:
    """The senses of the last telling word of a key."""
    telling = [word for word in words_of(key) if word not in phrases("vague_labels")]
    telling = [word for word in telling if "name" not in senses(word, "fields")] or telling
    # `account_type` is named by "account" as well as by "type".
    last = telling[-2:] if telling and "kind" in senses(telling[-1], "fields") else telling[-1:]
    return frozenset(sense for word in last for sense in senses(word, "fields"))


@dataclass(frozen=True)
class Label:
    """What the words round a value say that it is."""

    named: Senses
    """The senses of its nouns and verbs: "the fare is", "leaves at", "3 stars"."""
    implied: Senses
    """Those of its place in the sentence, which count for less: "from", "by", or being the subject."""

    def fit(self, field: Field) -> "Label":
        """The part of the label that the field's name accounts for."""
        meaning = meaning_of(field)
        named = self.named & meaning
        # "Recommend" alone does not name `recommended_dishes`.
        headless = form_of(field) == "text" and not named & (_head(key_of(field)) | PLACES | {"name"})
        return Label(frozenset() if headless else named, self.implied & meaning)

    def beats(self, other: "Label") -> bool:
        """Whether this fit has all of the other and more, or a noun where the other has only a hint."""
        both = (self.named | self.implied, other.named | other.implied)
        return both[0] > both[1] or (bool(self.named) and not other.named and not other.implied & SIDES)


def label_at(mention: StatedValue, reading: ParsedReply, first: int, last: int, nouns: Senses) -> Label:
    """The label of a value between its neighbours at `first` and `last`. `nouns` are what a record is."""
    fact, start = mention.fact, reading.clause(mention.fact.start)[0]
    is_text = all(form_of(field) == "text" for field in mention.fields.values())
    if start and reading.folded[start - 1] == ":" and not reading.folded[start : fact.start].strip(" *"):
        start = reading.clause(start - 1)[0]
    lead = words_between(reading, max(start, first), fact.start)
    end = min(reading.clause(fact.end - 1)[1], last)
    tail = words_between(reading, fact.end, end)
    implied = set(senses(lead[-1], "beside") if lead else ())
    if is_text and not lead and start >= first and reading.after("predicates", fact.end):
        implied.add("subject")
    aside = reading.has("asides", max(start, first), fact.start)
    named = _senses([] if aside else _before(lead)[-(_BEFORE_TEXT if is_text else _BEFORE) :])
    if is_text and implied:
        # In "the album by X" and "the song is a ballad", the noun is not the value's label.
        named &= PLACES
    if fact.kind == "duration":
        named -= PLACES  # "Arrives in 5 minutes" says nothing of a destination.
    if not (is_text and mention.is_name):
        named |= _senses(_after(tail, is_last=end < last), "after")
    return Label(named - nouns | ({UNITS[fact.kind]} if fact.kind in UNITS else set()), frozenset(implied))


def _senses(words: list[str], place: str = "before") -> Senses:
    return frozenset(sense for word in words for sense in senses(word, place))


def words_between(reading: ParsedReply, start: int, end: int) -> list[str]:
    """The words between two offsets, less the articles."""
    return [word for word in words_of(reading.folded[start:end]) if word not in phrases("articles")]


def _before(lead: list[str]) -> list[str]:
    """The content words since the last subject pronoun: "with tax it is $12" names no tax."""
    since = list(takewhile(lambda word: word not in phrases("subjects"), reversed(lead)))
    return [word for word in reversed(since) if word not in phrases("linking_words")]


def _after(tail: list[str], *, is_last: bool) -> list[str]:
    """The noun that a value counts or describes, or what it is said to be: "X is the station"."""
    if tail and tail[0] in phrases("predicates"):
        tail = tail[1:] if is_last else []
    words = list(takewhile(lambda word: word not in phrases("linking_words"), tail[:_AFTER]))
    verbs = (
        word for word in words if _senses([word]) & SIDES and word.endswith(tuple(phrases("verb_endings")))
    )
    return words[: words.index(verb)] if (verb := next(verbs, None)) else words
