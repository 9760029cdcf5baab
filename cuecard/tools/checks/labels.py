"""Whether a value is told as what it is: the origin as the origin, the fee as the fee, a debt as a debt."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import lru_cache
from itertools import groupby, takewhile

from cuecard.core.observation import Field
from cuecard.language.evidence import Evidence
from cuecard.language.facts import NUMBERS
from cuecard.language.names import word_set
from cuecard.tools.checks.finding import Finding, key_of, label_of, reason
from cuecard.tools.checks.reading import ParsedReply, pattern, phrases
from cuecard.tools.checks.records import Cell, Mention, Records, number_of
from cuecard.tools.checks.senses import senses, stem, words_of

_CLOCK = re.compile(r"\d\d?(?::\d\d){1,2}")
# How many words before and after a figure can be its label.
_BEFORE, _BEFORE_TEXT, _AFTER = 4, 2, 2
_SIDES = frozenset({"origin", "destination"})
_PLACES = _SIDES | {"whereabouts"}
_ROLES = _PLACES | {"maker", "kind"}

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
    return frozenset(sense for word in words for sense in senses(word, "fields")) - vague


@lru_cache(maxsize=4096)
def _head(key: str) -> Senses:
    """The senses of the last telling word of a key."""
    telling = [word for word in words_of(key) if word not in phrases("vague_labels")]
    telling = [word for word in telling if "name" not in senses(word, "fields")] or telling
    return frozenset(sense for word in telling[-1:] for sense in senses(word, "fields"))


@dataclass(frozen=True)
class Label:
    """What the words round a value say that it is."""

    named: Senses
    """The senses of its nouns and verbs: "the fare is", "leaves at", "3 stars"."""
    implied: Senses
    """Those of its place in the sentence, which count for less: "from", "by", or being the subject."""

    def fit(self, field: Field) -> "Label":
        meaning = meaning_of(field)
        named = self.named & meaning
        # "Recommend" alone does not name `recommended_dishes`.
        headless = form_of(field) == "text" and not named & (_head(key_of(field)) | _PLACES | {"name"})
        return Label(frozenset() if headless else named, self.implied & meaning)

    def beats(self, other: "Label") -> bool:
        both = (self.named | self.implied, other.named | other.implied)
        return both[0] > both[1] or (bool(self.named) and not other.named and not other.implied & _SIDES)


def mislabelled(
    found: Sequence[Mention], records: Records, reading: ParsedReply, evidence: Evidence
) -> Iterator[Finding]:
    """Each value whose words fit another field better than its own. The rest keep the cells that fit best."""
    columns = [cells[0] for cells in records.columns.values() if not isinstance(cells[0].field.value, bool)]
    edges = [0, *(edge for m in found for edge in (m.fact.start, m.fact.end)), len(reading.text) + 1]
    nouns = frozenset().union(*(meaning_of(cell.field) for cell in columns if cell.is_anchor))
    nouns -= _PLACES | {"name"}
    for at, mention in enumerate(found):
        held = {cell.column: cell.field for cell in mention.cells}
        label = _label(mention, reading, edges[2 * at], edges[2 * at + 3], nouns)
        fits = {column: label.fit(field) for column, field in held.items()}
        better = [cell for cell in columns if all(map(label.fit(cell.field).beats, fits.values()))]
        if rivals := [c for c in better if _is_rival(c, mention, label.fit(c.field), found, records)]:
            yield _swapped(
                mention, max(rivals, key=lambda c: len(label.fit(c.field).named)), records, evidence
            )
        best = {column for column, fit in fits.items() if not any(f.beats(fit) for f in fits.values())}
        mention.cells = [cell for cell in mention.cells if cell.column in best] or mention.cells


def _is_rival(cell: Cell, mention: Mention, fit: Label, found: Sequence[Mention], records: Records) -> bool:
    """Whether a value could be mistaken for this column's, which its label fits better."""
    own = [each.field for each in mention.cells]
    if form_of(cell.field) not in map(form_of, own) or key_of(cell.field) in map(key_of, own):
        return False
    names = [m for m in found if any(c.is_anchor for c in m.cells)]
    if cell.is_anchor and "name" in fit.named | fit.implied:
        # Once the record has its name, "the Museum" only describes it. A lone record needs none.
        is_named = any(cell.column == c.column for m in names for c in m.cells)
        listed = records.has_rows(cell.table) and cell.table == mention.cells[0].table
        return not is_named and (bool(fit.named) or listed)
    meanings = frozenset().union(*map(meaning_of, own))
    if mention in names:
        # Names turn up after any word, unless the reply has given this one already.
        is_whole = bool(fit.named) and fit.named >= meaning_of(cell.field) - _ROLES
        is_second = sum(m.cells[0] is mention.cells[0] for m in names) > 1
        return bool(
            is_second or is_whole or fit.named & _PLACES or (fit.implied & _SIDES and meanings & _SIDES)
        )
    # A preposition says little of a value whose own role is unknown: "in red" is no place.
    if fit.named or meanings & _PLACES:
        return True
    return not fit.implied & _SIDES and bool(meanings & _ROLES) and records.has_rows(cell.table)


def _swapped(mention: Mention, rival: Cell, records: Records, evidence: Evidence) -> Finding:
    rows, fact = {cell.rows.get(rival.table, "") for cell in mention.cells}, mention.fact
    field = records.twin(rival, rival.table, rows) or rival.field
    why = reason("swapped", evidence, field, text=fact.text, other=label_of(mention.cells[0].field))
    return Finding("drift", fact.text, why, field.path, fact.start, fact.end, doubt=True)


def _label(mention: Mention, reading: ParsedReply, first: int, last: int, nouns: Senses) -> Label:
    """The label of a value between its neighbours at `first` and `last`. `nouns` are what a record is."""
    fact, start = mention.fact, reading.clause(mention.fact.start)[0]
    is_text = all(form_of(cell.field) == "text" for cell in mention.cells)
    if start and reading.folded[start - 1] == ":" and not reading.folded[start : fact.start].strip(" *"):
        start = reading.clause(start - 1)[0]
    lead = _words(reading, max(start, first), fact.start)
    end = min(reading.clause(fact.end - 1)[1], last)
    tail = _words(reading, fact.end, end)
    implied = set(senses(lead[-1], "beside") if lead else ())
    if is_text and not lead and start >= first and reading.after("predicates", fact.end):
        implied.add("name")
    aside = reading.has("asides", max(start, first), fact.start)
    named = _senses([] if aside else _before(lead)[-(_BEFORE_TEXT if is_text else _BEFORE) :])
    if is_text and implied:
        # In "the album by X" and "the song is a ballad", the noun is not the value's label.
        named &= _PLACES
    if not (is_text and any(cell.is_anchor for cell in mention.cells)):
        named |= _senses(_after(tail, is_last=end < last), "after")
    return Label(named - nouns | ({"price"} if fact.kind == "money" else set()), frozenset(implied))


def _senses(words: list[str], place: str = "before") -> Senses:
    return frozenset(sense for word in words for sense in senses(word, place))


def _words(reading: ParsedReply, start: int, end: int) -> list[str]:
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
        word for word in words if _senses([word]) & _SIDES and word.endswith(tuple(phrases("verb_endings")))
    )
    return words[: words.index(verb)] if (verb := next(verbs, None)) else words


def doubled(found: Sequence[Mention], reading: ParsedReply, evidence: Evidence) -> Iterator[Finding]:
    """One field's value in two places of a sentence about one record, as in "from Paris to Paris"."""
    for _, group in groupby(found, lambda mention: reading.sentence(mention.fact.start)):
        alone = [m for m in group if len({cell.column for cell in m.cells}) == 1]
        values = Counter((m.cells[0].column, m.cells[0].field.value) for m in alone)
        if len(values) > len({column for column, _ in values}):
            continue
        for mention in reversed(alone):
            fact, field = mention.fact, mention.cells[0].field
            same = (m for m in alone if m is not mention and m.cells[0] is mention.cells[0])
            # Two records may share a value, and then each has its own clause.
            near = len(mention.cells) == 1 or any(m.fact.start >= reading.clause(fact.start)[0] for m in same)
            if fact.kind == "name" and values.pop((mention.cells[0].column, field.value), 0) > 1 and near:
                why = reason("doubled", evidence, field, text=fact.text)
                yield Finding("drift", fact.text, why, field.path, fact.start, fact.end, doubt=True)


def unlisted(
    found: Sequence[Mention], records: Records, reading: ParsedReply, evidence: Evidence
) -> Iterator[Finding]:
    """A word in the place of a category that no record has: "your savings account", "the plan is premium"."""
    known = evidence.only("author", "business", "request").including(*records.data)
    stated = {cell.column for mention in found for cell in mention.cells}
    for column, (cell, *_) in records.columns.items():
        if column in stated or not isinstance(cell.field.value, str) or "kind" not in meaning_of(cell.field):
            continue
        for match in _category_pattern(key_of(cell.field)).finditer(reading.folded):
            word, (start, end) = match[match.lastindex or 0], match.span(match.lastindex or 0)
            idle = word in word_set("en", "openers") | phrases("linking_words") | phrases("others")
            if not (idle or reading.asks(start) or known.says(word)):
                why = reason("meaning", evidence, cell.field, text=word)
                yield Finding("drift", reading.text[start:end], why, cell.field.path, start, end, doubt=True)


@lru_cache(maxsize=256)
def _category_pattern(key: str) -> re.Pattern[str]:
    """For `ride_type`, the word in "the ride type is X", "a X ride type" and "a X ride"."""
    words = words_of(key)
    whole = " ".join(map(re.escape, words))
    noun = " ".join(re.escape(word) for word in words if "kind" not in senses(word, "fields"))
    determiner, copula = pattern(phrases("articles") | phrases("indefinite")), pattern(phrases("predicates"))
    before = f"{determiner} ([a-z]+) (?:{whole}|{noun or whole})\\b"
    return re.compile(f"\\b{whole} {copula} (?:[a-z]+ly )?([a-z]+)|{before}")


def unsigned(found: Sequence[Mention], reading: ParsedReply, evidence: Evidence) -> Iterator[Finding]:
    """Each negative number told without its sign, and with no word such as "owe" in its place."""
    for mention in found:
        fact = mention.fact
        if fact.kind not in NUMBERS or fact.readings[0] <= 0:
            continue
        negative = all((number_of(cell.field) or 0) < 0 for cell in mention.cells)
        if negative and not reading.has("minus", *reading.sentence(fact.start)):
            field = mention.cells[0].field
            why = reason("sign", evidence, field, text=fact.text)
            yield Finding("drift", fact.text, why, field.path, fact.start, fact.end, doubt=True)
