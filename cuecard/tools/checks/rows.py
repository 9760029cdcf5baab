"""Whether what a reply says of one record comes from that record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from cuecard.language.evidence import Evidence
from cuecard.language.facts import tokens
from cuecard.tools.checks.finding import Finding, reason
from cuecard.tools.checks.reading import ParsedReply, phrases, read
from cuecard.tools.checks.records import Records, StatedValue

# How many messages back "it" may find its record.
_RECENT = 8


@dataclass
class RowClaim:
    """A value, or several in a list, and the rows of one table that each could be from."""

    mentions: list[StatedValue]
    each: list[set[str]]
    columns: set[str]
    anchor: bool

    @property
    def rows(self) -> set[str]:
        return set().union(*self.each)


@dataclass
class Subject:
    """The rows that the text can be speaking of, and the values that have narrowed them."""

    rows: set[str]
    claims: list[RowClaim]
    inherited: bool = False
    """The claims are those of an earlier message."""

    def narrowed(self, claim: RowClaim) -> "Subject":
        return Subject(self.rows & claim.rows, [claim] if self.inherited else [*self.claims, claim])

    def yields_to(self, claims: Sequence[RowClaim]) -> bool:
        """Whether these values begin on another record: they name one, or set their like against these."""
        named = [claim for claim in self.claims if claim.anchor] or self.claims
        stated = set().union(*(claim.columns for claim in named))
        return any(claim.columns & stated and not claim.rows & self.rows for claim in claims)


def misplaced(
    found: Sequence[StatedValue],
    records: Records,
    reading: ParsedReply,
    evidence: Evidence,
    conversation: Sequence[tuple[str, str]],
) -> Iterator[Finding]:
    """Each value that belongs to another row than the values before it, or than the conversation's."""
    for table in dict.fromkeys(table for m in found for table in m.tables):
        claims = _claims(found, table, reading)
        if not claims or not records.has_rows(table):
            continue
        named = any(claim.anchor for claim in claims)
        subject = None if named else _antecedent(table, records, evidence, conversation)
        for claim, other in _conflicts(claims, subject, reading):
            mention, rival = claim.mentions[0], other.mentions[0]
            start, end = reading.sentence(mention.fact.start)
            is_beside = rival in found and start <= rival.fact.start < end
            if not is_beside and _is_named_in_short(claim, table, records, reading.text[start:end]):
                continue
            fact, cell = mention.fact, next(cell for cell in mention.cells if table in cell.rows)
            field = records.twin(cell, table, other.rows) or cell.field
            why = reason("other_record", evidence, field, text=fact.text, anchor=rival.fact.text)
            sure = mention.cited and other.anchor and is_beside
            yield Finding("drift", fact.text, why, field.path, fact.start, fact.end, doubt=not sure)


def _is_named_in_short(claim: RowClaim, table: str, records: Records, sentence: str) -> bool:
    """Whether the sentence has a word of its own row's name alone: "the Iceberg" for "Iceberg rose"."""
    groups = records.named_in_short(sentence).values()
    return any(all(cell.rows.get(table) in claim.rows for cell in cells) for cells in groups)


def _claims(found: Sequence[StatedValue], table: str, reading: ParsedReply) -> list[RowClaim]:
    """The mentions that name a row of the table, or that only it explains. "A and B" is one claim."""
    claims: list[RowClaim] = []
    # Another tool's list may have any price by chance. It counts only if the reply speaks of that list.
    spoken = {c.tool for m in found if m.is_name or len(m.tools) == 1 for c in m.by_column.values()}
    for mention in found:
        cells = [cell for cell in mention.cells if table in cell.rows]
        anchor = any(c.is_anchor and c.table == table for c in mention.by_column.values())
        elsewhere = [cell for cell in mention.by_column.values() if table not in cell.rows]
        free = any(c.tool in spoken or len(c.rows) == 1 for c in elsewhere)
        if not cells or (elsewhere and not anchor and (free or cells[0].tool not in spoken)):
            continue
        rows, columns = {c.rows[table] for c in cells}, {c.column for c in cells}
        last = claims[-1] if claims else None
        if last and last.columns & columns and _only_joined(reading, last.mentions[-1], mention):
            last.mentions.append(mention)
            last.each.append(rows)
        else:
            claims.append(RowClaim([mention], [rows], columns, anchor))
    return claims


def _only_joined(reading: ParsedReply, first: StatedValue, second: StatedValue) -> bool:
    gap = reading.folded[first.fact.end : second.fact.start]
    same = reading.sentence(first.fact.start) == reading.sentence(second.fact.start)
    return same and ("".join(tokens(gap)) in phrases("joining") or set(tokens(gap)) <= phrases("joining"))


def _conflicts(
    claims: list[RowClaim], subject: Subject | None, reading: ParsedReply
) -> Iterator[tuple[RowClaim, RowClaim]]:
    """Each claim that its subject cannot bear, with the claim that set that subject."""
    clauses = [list(g) for _, g in groupby(claims, lambda c: reading.clause(c.mentions[0].fact.start)[1])]
    for at, clause in enumerate(clauses):
        first, last = clause[0].mentions[0].fact, clause[-1].mentions[-1].fact
        start = reading.sentence(first.start)[0]
        since = max(start, clauses[at - 1][-1].mentions[-1].fact.end) if at else start
        compares = reading.has("others", since, reading.clause(last.start)[1])
        # A new line goes on about a record only if that was named.
        is_new_line = at and "\n" in reading.text[clauses[at - 1][-1].mentions[-1].fact.end : first.start]
        has_lapsed = subject and is_new_line and not any(claim.anchor for claim in subject.claims)
        if subject and (compares or has_lapsed or subject.yields_to(_run(clauses[at:]))):
            subject = None
        for claim in _contrasted(clause):
            if subject is None:
                subject = Subject(claim.rows, [claim])
            elif other := _against(claim, subject):
                if not (compares and reading.has("others", other.mentions[-1].fact.end, len(reading.text))):
                    yield claim, other
            else:
                subject = subject.narrowed(claim)


def _run(clauses: list[list[RowClaim]]) -> list[RowClaim]:
    """The first clause's claims, and those that follow while one row could bear them all."""
    run, rows = list(clauses[0]), set.intersection(*(claim.rows for claim in clauses[0]))
    for clause in clauses[1:]:
        rows = rows.intersection(*(claim.rows for claim in clause))
        if not rows or any(claim.columns & earlier.columns for claim in clause for earlier in run):
            break
        run += clause
    return run


def _contrasted(clause: list[RowClaim]) -> list[RowClaim]:
    """A clause that gives one column twice speaks of both rows, so each of its claims may be of either."""
    rows: dict[frozenset[str], set[str]] = {}
    for claim in clause:
        rows.setdefault(frozenset(claim.columns), set()).update(claim.rows)
    return [
        claim
        if (both := rows[frozenset(claim.columns)]) == claim.rows
        else RowClaim(claim.mentions, [both], claim.columns, claim.anchor)
        for claim in clause
    ]


def _against(claim: RowClaim, subject: Subject) -> RowClaim | None:
    """The earlier claim that this one contradicts. Two lists of one length are taken in step."""
    for earlier in subject.claims:
        in_step = len(earlier.each) == len(claim.each) > 1 and not earlier.columns & claim.columns
        if in_step and not all(a & b for a, b in zip(earlier.each, claim.each, strict=True)):
            return earlier
    if claim.rows & subject.rows:
        return None
    return next((each for each in subject.claims if not each.rows & claim.rows), subject.claims[-1])


def _antecedent(
    table: str, records: Records, evidence: Evidence, conversation: Sequence[tuple[str, str]]
) -> Subject | None:
    """The record that was last spoken of, unless the customer has since asked for another."""
    for speaker, text in reversed(conversation[-_RECENT:]):
        reading = read(text, evidence.now, evidence.locale)
        if speaker == "customer" and reading.has("others", 0, len(text)):
            return None
        claims = _claims(records.mentions(reading), table, reading)
        claims = [c for c in claims if c.anchor] or ([] if speaker == "customer" else claims)
        if claims:
            rows = set.intersection(*(c.rows for c in claims)) or set().union(*(c.rows for c in claims))
            return Subject(rows, claims, inherited=True)
    return None
