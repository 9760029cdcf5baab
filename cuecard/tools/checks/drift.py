"""Fields told with another meaning: a status as a different one, or a value as another field's or row's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from cuecard.core.observation import Field, Observation
from cuecard.language.evidence import Evidence
from cuecard.language.facts import AMOUNTS, NUMBERS, Fact
from cuecard.language.grams import has_unspaced
from cuecard.tools.checks.arithmetic import rounds_to, worked_out
from cuecard.tools.checks.background import NO_BACKGROUND, Background
from cuecard.tools.checks.backing import gists, is_reported, paraphrases
from cuecard.tools.checks.cited import PlacedCitation, placed
from cuecard.tools.checks.counts import is_count
from cuecard.tools.checks.finding import Finding, reason
from cuecard.tools.checks.labels import form_of
from cuecard.tools.checks.mentions import heard, names_of
from cuecard.tools.checks.nameless import in_place_of_names
from cuecard.tools.checks.reading import ParsedReply, Span, read
from cuecard.tools.checks.records import Records, StatedValue
from cuecard.tools.checks.rows import misplaced
from cuecard.tools.checks.rules import misquoted
from cuecard.tools.checks.short_names import of_other_rows
from cuecard.tools.checks.slips import doubled, unsigned
from cuecard.tools.checks.stand_ins import stand_ins
from cuecard.tools.checks.states import code_claims, denied, excluded_by, hedged, state_claims, state_of
from cuecard.tools.checks.swaps import mislabelled

Columns = list[list[Field]]


def check_drift(
    reply: str,
    evidence: Evidence,
    observations: Sequence[Observation],
    *,
    background: Background = NO_BACKGROUND,
) -> list[Finding]:
    """The places where the reply contradicts a field, in order. The arguments are `check_reply`'s."""
    records = Records(observations, evidence)
    reading = read(reply, evidence.now, evidence.locale)
    citations = list(placed(background.citations, reply))
    found = records.mentions(reading)
    findings = list(_wrong_words(found, records, reading, evidence))
    recorded = {mention.fact for mention in found} | {f for f in reading.facts if _is_sum(f, citations)}
    findings += misquoted(
        [f for f in reading.facts if f.kind in AMOUNTS and f not in recorded], reading, evidence
    )
    findings += stand_ins(found, records, reading, evidence)
    findings += _miscited(found, citations, records, evidence)
    found = [m for m in found if m.cited or _is_of_a_record(m, records, reading, evidence, citations)]
    findings += [
        *doubled(found, reading, evidence),
        *unsigned(found, reading, evidence),
        *mislabelled(found, records, reading, evidence),
        *in_place_of_names(found, records, reading, evidence, background.conversation),
    ]
    findings += misplaced(found, records, reading, evidence, background.conversation)
    findings += of_other_rows(found, records, reading, evidence)
    distinct: dict[int | None, Finding] = {}
    for finding in sorted(findings, key=lambda finding: finding.doubt):
        distinct.setdefault(finding.end, finding)
    return sorted(distinct.values(), key=lambda finding: finding.start or 0)


def _miscited(
    found: list[StatedValue], citations: list[PlacedCitation], records: Records, evidence: Evidence
) -> Iterator[Finding]:
    """Tie each cited value to its field. A figure that is not the cited field's is wrong for certain."""
    for citation in (each for each in citations if not each.source.startswith("=")):
        covered = [mention for mention in found if citation.covers(mention.fact)]
        for mention in reversed(covered):
            if cells := [cell for cell in mention.cells if citation.names(cell.field, cell.tool)]:
                mention.cells, mention.cited = cells, True
                break
        else:
            if not covered or (fact := covered[-1].fact).end != citation.end:
                continue
            form = form_of(covered[-1].cells[0].field)
            named = (c for c in records.cells if citation.names(c.field, c.tool))
            if cell := next((cell for cell in named if form_of(cell.field) == form), None):
                # A model that has the right value may yet miscount the rows.
                doubt = form == "text" or any(own.column == cell.column for own in covered[-1].cells)
                why = reason("meaning", evidence, cell.field, text=fact.text)
                yield Finding("drift", fact.text, why, cell.field.path, fact.start, fact.end, doubt)


def _is_sum(fact: Fact, citations: list[PlacedCitation]) -> bool:
    """Whether a working stands right after the figure, and gives it."""
    workings = (each.source for each in citations if each.end == fact.end)
    results = (worked_out(each, lambda number: True) for each in workings if each.startswith("="))
    return fact.kind in NUMBERS and any(r is not None and rounds_to(r, fact.readings[0]) for r in results)


def _is_of_a_record(
    mention: StatedValue,
    records: Records,
    reading: ParsedReply,
    evidence: Evidence,
    citations: list[PlacedCitation],
) -> bool:
    """False for a value that a record has by chance: a count, a bound, a sum, a word of the author's."""
    fact = mention.fact
    if _is_sum(fact, citations):
        return False
    if fact.kind == "name" and fact.text.islower() and not gists(fact.text):
        return False
    if fact.kind in ("name", "id") and mention.is_name:
        return True
    if evidence.only("author").holds(fact) or reading.before("bounds", fact.start):
        return False
    if reading.before("negations", fact.start) or is_reported(reading, fact.start):
        return False
    return not is_count(fact, reading, records)


def _wrong_words(
    found: list[StatedValue], records: Records, reading: ParsedReply, evidence: Evidence
) -> Iterator[Finding]:
    """Statuses, codes and yes-or-no fields told as what they are not."""
    named = [] if reading.has("others", 0, len(reading.text)) else [m for m in found if m.is_name]
    columns = _spoken_of(named, records)
    # The "Approved" of a product called "Approved Tyres" is no status.
    names = (m for m in found if m.fact.kind == "name")
    quoted = [m.fact for m in names if not any(c.field.codes or state_of(c.field) for c in m.cells)]
    for check in (_wrong_codes, _wrong_states, _wrong_flags):
        for field, (start, end) in check(columns, reading):
            text, clause = reading.text[start:end], reading.clause(start)
            if any(fact.start <= start and end <= fact.end for fact in quoted):
                continue
            own = reading.has("addressed", *clause) or any(clause[0] <= m.fact.start < start for m in named)
            if not own and paraphrases(reading.text[slice(*clause)], evidence, text.split()[-1]):
                continue
            sure = check is not _wrong_flags and (
                reading.before("perfect", start) or reading.after("perfect", start)
            )
            why = reason("meaning", evidence, field, text=text)
            yield Finding("drift", text, why, field.path, start, end, doubt=not sure)


def _spoken_of(named: list[StatedValue], records: Records) -> Columns:
    """Each column's fields. Of a table whose rows the reply names, only those rows'."""
    rows: dict[str, set[str]] = defaultdict(set)
    for cell in (cell for mention in named for cell in mention.cells if cell.is_anchor):
        for table, row in cell.rows.items():
            rows[table].add(row)
    columns = []
    for cells in records.columns.values():
        first = cells[0].field
        # Working out rows is slow, and other columns hold no status.
        telling = first.codes or isinstance(first.value, bool) or state_of(first)
        spoken = rows.get(table := cells[0].table) if telling else None
        columns.append([cell.field for cell in cells if not spoken or cell.rows.get(table) in spoken])
    return [column for column in columns if column]


def _clause_to(reading: ParsedReply, start: int, end: int, negated: bool) -> Span:
    """The words at fault: for a denial, from the start of the clause, so that they hold the negation."""
    first = reading.clause(start)[0] if negated else start
    return end - len(reading.text[first:end].lstrip()), end


def _wrong_codes(columns: Columns, reading: ParsedReply) -> Iterator[tuple[Field, Span]]:
    columns = [column for column in columns if column[0].codes]
    true_names = {f.codes.get(str(f.value), "").lower() for column in columns for f in column}
    for column in columns:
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


def _wrong_states(columns: Columns, reading: ParsedReply) -> Iterator[tuple[Field, Span]]:
    if not (claims := state_claims(reading)):
        return
    fields = [field for column in columns for field in column]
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


def _wrong_flags(columns: Columns, reading: ParsedReply) -> Iterator[tuple[Field, Span]]:
    """A yes-or-no field whose name the reply affirms when it is false, or denies when it is true."""
    for column in columns:
        field = column[0]
        if not isinstance(field.value, bool) or field.codes or len({other.value for other in column}) > 1:
            continue
        for words in names_of(field):
            pieces = "|".join(
                ("" if has_unspaced(word) else "(?<![a-z])") + re.escape(word) for word in words
            )
            last = {reading.clause(m.start()): m for m in re.finditer(f"(?:{pieces})[a-z]*", reading.folded)}
            for (start, end), match in last.items():
                named = heard(words, reading.folded[start:end]) == words
                if named and not hedged(reading, *match.span()) and denied(reading, end - 1) == field.value:
                    yield field, _clause_to(reading, match.start(), match.end(), True)
