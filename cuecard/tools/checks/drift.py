"""Fields told with another meaning: a status as a different one, or one field's value as another's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, time

from cuecard.core.observation import Field, Observation
from cuecard.language.evidence import Evidence
from cuecard.language.facts import Fact
from cuecard.tools.checks.finding import Finding, key_of, label_of, reason, shown_of
from cuecard.tools.checks.mentions import heard, mentions, names_of
from cuecard.tools.checks.reading import ParsedReply, Span, read
from cuecard.tools.checks.states import code_claims, denied, excluded_by, hedged, state_claims, state_of

_INDEX = re.compile(r"\[\d+\]")
_CLOCK = re.compile(r"\d\d?(?::\d\d){1,2}")
_NEXT_WORDS = re.compile(r"[ -]*(?:[a-z]+ ?){0,2}")

# How many words before a value can be its label.
_LABEL_REACH = 5

Holders = dict[Fact, list[Field]]
"""Each value that the reply states, with the fields that have it."""


def check_drift(reply: str, evidence: Evidence, observations: Sequence[Observation]) -> list[Finding]:
    """The places where the reply contradicts a field, in order. `evidence` gives the clock and the locale."""
    fields = [
        field for observation in observations for field in observation.fields if field.value is not None
    ]
    if not fields:
        return []
    reading = read(reply, evidence.now, evidence.locale)
    holders = _holders(fields, reading, evidence)
    # The "Approved" of a product called "Approved Tyres" is no status.
    quoted = [
        f for f, held in holders.items() if f.kind == "name" and not any(h.codes or state_of(h) for h in held)
    ]
    findings = [
        Finding("drift", reply[a:b], reason("meaning", evidence, field, text=reply[a:b]), field.path, a, b)
        for check in (_wrong_codes, _wrong_states, _wrong_flags)
        for field, (a, b) in check(fields, reading)
        if not any(fact.start <= a and b <= fact.end for fact in quoted)
    ]
    findings += [
        *_swapped(fields, holders, reading, evidence),
        *_misplaced(fields, holders, reading, evidence),
    ]
    distinct = {(finding.field, finding.end): finding for finding in reversed(findings)}
    return sorted(distinct.values(), key=lambda finding: finding.start or 0)


def _holders(fields: list[Field], reading: ParsedReply, evidence: Evidence) -> Holders:
    found: dict[tuple[type, object], list[Fact]] = {}
    holders: Holders = defaultdict(list)
    for field in fields:
        if (key := (type(field.value), field.value)) not in found:
            found[key] = list(mentions(field, reading, evidence))
        for fact in found[key]:
            holders[fact].append(field)
    # "Leeds" inside "Leeds Road" is not a mention of the city.
    outer: Holders = {}
    reached = 0
    for fact in sorted(holders, key=lambda fact: (fact.start, -fact.end)):
        if fact.end > reached:
            outer[fact], reached = holders[fact], fact.end
    return outer


def _columns(fields: list[Field]) -> dict[str, list[Field]]:
    """The fields by their path without positions, so that each list's records line up."""
    columns: dict[str, list[Field]] = defaultdict(list)
    for field in fields:
        columns[_INDEX.sub("", field.path)].append(field)
    return columns


def _clause_to(reading: ParsedReply, start: int, end: int, negated: bool) -> Span:
    """The words at fault: for a denial, from the start of the clause, so that they hold the negation."""
    first = reading.clause(start)[0] if negated else start
    return end - len(reading.text[first:end].lstrip()), end


def _wrong_codes(fields: list[Field], reading: ParsedReply) -> Iterator[tuple[Field, Span]]:
    columns = _columns([field for field in fields if field.codes])
    true_names = {f.codes.get(str(f.value), "").lower() for column in columns.values() for f in column}
    for column in columns.values():
        held = {str(field.value) for field in column}
        for claim in code_claims(reading, column[0].codes):
            if claim.denied:
                wrong = held == {claim.meaning}
            else:
                wrong = column[0].codes[claim.meaning].lower() not in true_names
                wrong = wrong and not _follows_from(column, reading.folded[claim.start : claim.end])
            if wrong:
                yield column[0], _clause_to(reading, claim.start, claim.end, claim.denied)


def _follows_from(column: list[Field], words: str) -> bool:
    """A delivered order was also shipped, so saying that is no contradiction."""
    told = state_of(Field("", words))
    return told is not None and any((state := state_of(f)) and told not in excluded_by(state) for f in column)


def _wrong_states(fields: list[Field], reading: ParsedReply) -> Iterator[tuple[Field, Span]]:
    if not (claims := state_claims(reading)):
        return
    held = {state: field for field in reversed(fields) if (state := state_of(field))}
    for claim in claims:
        if claim.denied:
            wrong = held.get(claim.meaning) if len(held) == 1 else None
        elif claim.meaning in held:
            continue
        else:
            wrong = next(
                (field for state, field in held.items() if claim.meaning in excluded_by(state)), None
            )
        if wrong:
            yield wrong, _clause_to(reading, claim.start, claim.end, claim.denied)


def _wrong_flags(fields: list[Field], reading: ParsedReply) -> Iterator[tuple[Field, Span]]:
    """A yes-or-no field whose name the reply affirms when it is false, or denies when it is true."""
    for column in _columns([f for f in fields if isinstance(f.value, bool) and not f.codes]).values():
        field = column[0]
        if len({other.value for other in column}) > 1:
            continue
        for words in names_of(field):
            pieces = "|".join(("(?<![a-z])" if word.isascii() else "") + re.escape(word) for word in words)
            last = {reading.clause(m.start()): m for m in re.finditer(f"(?:{pieces})[a-z]*", reading.folded)}
            for (start, end), match in last.items():
                named = heard(words, reading.folded[start:end]) == words
                if named and not hedged(reading, *match.span()) and denied(reading, end - 1) == field.value:
                    yield field, _clause_to(reading, match.start(), match.end(), True)


def _family(field: Field) -> str:
    if isinstance(field.value, date | time) or _CLOCK.fullmatch(str(field.value)):
        return "time"
    return "text" if isinstance(field.value, str) and any(c.isalpha() for c in field.value) else "number"


def _swapped(
    fields: list[Field], holders: Holders, reading: ParsedReply, evidence: Evidence
) -> Iterator[Finding]:
    """A value stated under the name of a field that does not have it, and not under its own."""
    named = [column[0] for column in _columns(fields).values() if not isinstance(column[0].value, bool)]
    # A word in the names of several texts is the record's own noun: "the event is..." names none of them.
    uses = Counter(w for f in named if _family(f) == "text" for w in frozenset().union(*names_of(f)))
    common = frozenset(word for word, count in uses.items() if count > 1)
    edges = [0, *(edge for fact in holders for edge in (fact.start, fact.end)), len(reading.text)]
    for index, (fact, held) in enumerate(holders.items()):
        start, end = reading.clause(fact.start)
        if (
            start < fact.start
            and not reading.folded[start : fact.start].strip(" *")
            and reading.folded[start - 1] == ":"
        ):
            start = reading.clause(start - 1)[0]
        lead = reading.folded[max(start, edges[2 * index]) : fact.start]
        if reading.has("asides", fact.start - len(lead), fact.start):
            continue
        tail = _NEXT_WORDS.match(reading.folded, fact.end, max(fact.end, min(end, edges[2 * index + 3])))
        own = frozenset(word for field in held for words in names_of(field) for word in words)
        keys, families = set(map(key_of, held)), set(map(_family, held))
        around = heard(own, f"{lead} {tail[0] if tail else ''}")
        lead = " ".join(lead.split()[-_LABEL_REACH:])
        for field in named:
            if key_of(field) in keys or _family(field) not in families:
                continue
            names = [
                words
                for words in names_of(field)
                if len(words) > 1 or not (words <= common and _family(field) == "text")
            ]
            if any(_names(words, own, around, lead, field) for words in names):
                why = reason("swapped", evidence, field, text=fact.text, other=label_of(held[0]))
                yield Finding("drift", fact.text, why, field.path, fact.start, fact.end)
                break


def _names(
    words: frozenset[str], own: frozenset[str], around: frozenset[str], lead: str, field: Field
) -> bool:
    """Whether the words before a value name this field better than the value's own."""
    telling = words - own
    if not telling or around - words or heard(telling, lead) != telling:
        return False
    # Names turn up after any word, so only "the carrier is X" gives one a role.
    return _family(field) != "text" or bool(re.search(r"(?:\bis|\bare|:|是|为)[\s*]*$", lead))


def _record(field: Field) -> str:
    return field.path[: field.path.rfind("].") + 1]


def _misplaced(
    fields: list[Field], holders: Holders, reading: ParsedReply, evidence: Evidence
) -> Iterator[Finding]:
    """A value of one record in a sentence that names only another record of the same list."""
    about: dict[Span, dict[str, Field]] = defaultdict(dict)
    for fact, held in holders.items():
        if len(held) == 1 and held[0].anchor and _record(held[0]):
            about[reading.sentence(fact.start)][_record(held[0])] = held[0]
    by_path = {field.path: field for field in fields} if about else {}
    for fact, held in holders.items():
        anchors = about.get(reading.sentence(fact.start), {})
        if len(anchors) != 1 or any(field.anchor for field in held):
            continue
        ((record, anchor),) = anchors.items()
        twins = [by_path.get(record + field.path.removeprefix(_record(field))) for field in held]
        siblings = all(
            _INDEX.sub("", _record(f)) == _INDEX.sub("", record) and _record(f) != record for f in held
        )
        if siblings and (twin := twins[0]) and not reading.has("others", *reading.sentence(fact.start)):
            why = reason("other_record", evidence, twin, text=fact.text, anchor=shown_of(anchor, evidence))
            yield Finding("drift", fact.text, why, twin.path, fact.start, fact.end)
