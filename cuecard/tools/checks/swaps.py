"""Whether a value is told as what it is: the origin as the origin, the fee as the fee."""

from collections.abc import Iterator, Sequence

from cuecard.language.evidence import Evidence
from cuecard.tools.checks.finding import Finding, doubt_about, key_of, label_of
from cuecard.tools.checks.labels import PLACES, SIDES, UNITS, Label, form_of, label_at, meaning_of
from cuecard.tools.checks.mentions import heard, names_of
from cuecard.tools.checks.reading import ParsedReply
from cuecard.tools.checks.records import Cell, Records, StatedValue

_ROLES = PLACES | {"maker", "kind"}
_MEASURES = frozenset({"price", "duration", "rating", "people", "stops", "quantity"})


def mislabelled(
    found: Sequence[StatedValue], records: Records, reading: ParsedReply, evidence: Evidence
) -> Iterator[Finding]:
    """Each value whose words fit another field better than its own. The rest keep the cells that fit best."""
    columns = [cells[0] for cells in records.columns.values() if not isinstance(cells[0].field.value, bool)]
    edges = [0, *(edge for m in found for edge in (m.fact.start, m.fact.end)), len(reading.text) + 1]
    nouns = frozenset().union(*(meaning_of(cell.field) for cell in columns if cell.is_anchor))
    names = [mention for mention in found if mention.is_name]
    for at, mention in enumerate(found):
        label = label_at(
            mention, reading, edges[2 * at], edges[2 * at + 3], nouns - PLACES - {"name", "subject"}
        )
        fits = {column: label.fit(field) for column, field in mention.fields.items()}
        fitted = ((cell, label.fit(cell.field)) for cell in (columns if label.named or label.implied else ()))
        better = [(cell, fit) for cell, fit in fitted if all(map(fit.beats, fits.values()))]
        if _is_vouched_for(mention, reading):
            better = [(cell, fit) for cell, fit in better if fit.named != {UNITS.get(mention.fact.kind)}]
        if rivals := [(cell, fit) for cell, fit in better if _is_rival(cell, mention, fit, names, records)]:
            yield _swapped(mention, max(rivals, key=lambda rival: len(rival[1].named))[0], records, evidence)
        elif _has_other_unit(mention, reading):
            yield doubt_about(mention.fact, "unit", mention.cells[0].field, evidence)
        best = {column for column, fit in fits.items() if not any(f.beats(fit) for f in fits.values())}
        mention.cells = [cell for cell in mention.cells if cell.column in best] or mention.cells


def _is_vouched_for(mention: StatedValue, reading: ParsedReply) -> bool:
    """Whether its own field is cited or named in the sentence, so that a "$" alone casts no doubt."""
    sentence = reading.folded[slice(*reading.sentence(mention.fact.start))]
    names = (words for field in mention.fields.values() for words in names_of(field))
    return mention.fact.kind in UNITS and (mention.cited or any(heard(w, sentence) == w for w in names))


def _has_other_unit(mention: StatedValue, reading: ParsedReply) -> bool:
    """Whether an amount or a duration rests only on numbers that measure something else: "$2" on 2 seats."""
    measures = [meaning_of(field) & _MEASURES for field in mention.fields.values()]
    is_length = mention.fact.kind == "cardinal" and reading.after("lengths", mention.fact.end)
    unit = "duration" if is_length else UNITS.get(mention.fact.kind)
    return unit is not None and all(each and unit not in each for each in measures)


def _is_rival(
    cell: Cell, mention: StatedValue, fit: Label, names: list[StatedValue], records: Records
) -> bool:
    """Whether a value could be mistaken for this column's, which its label fits better."""
    own = mention.fields.values()
    if form_of(cell.field) not in map(form_of, own) or key_of(cell.field) in map(key_of, own):
        return False
    measures, unit = meaning_of(cell.field) & _MEASURES, UNITS.get(mention.fact.kind)
    if unit and measures and unit not in measures:
        return False
    if cell.is_anchor and {"name", "subject"} & (fit.named | fit.implied):
        return _wants_name(cell, mention, fit, names, records)
    meanings = frozenset().union(*map(meaning_of, own))
    if mention in names:
        is_second = sum(name.cells[0] is mention.cells[0] for name in names) > 1
        return is_second or _displaces_name(fit, meaning_of(cell.field), meanings)
    if fit.named or meanings & PLACES:
        return True
    # A preposition says little of a value whose own role is unknown: "in red" is no place.
    return not fit.implied & SIDES and bool(meanings & _ROLES) and records.has_rows(cell.table)


def _wants_name(
    cell: Cell, mention: StatedValue, fit: Label, names: list[StatedValue], records: Records
) -> bool:
    """Whether a value stands where its record's name is due. Beside one, "the Museum" describes it."""
    is_its_id = mention.fact.kind == "id" and mention.is_name
    if is_its_id or any(cell.column in name.fields for name in names):
        return False
    own = cell.table == mention.cells[0].table and "person" not in meaning_of(cell.field)
    return bool(fit.named) or (own and ("name" in fit.implied or records.has_rows(cell.table)))


def _displaces_name(fit: Label, rival: frozenset[str], own: frozenset[str]) -> bool:
    """Names turn up after any word, so only another field's whole name, or a place's, tells against one."""
    is_whole = bool(fit.named) and fit.named >= rival - _ROLES
    is_made = "maker" in fit.implied and "person" not in own
    return is_whole or is_made or bool(fit.named & PLACES or (fit.implied & SIDES and own & SIDES))


def _swapped(mention: StatedValue, rival: Cell, records: Records, evidence: Evidence) -> Finding:
    rows = {cell.rows.get(rival.table, "") for cell in mention.cells}
    field = records.twin(rival, rival.table, rows) or rival.field
    return doubt_about(mention.fact, "swapped", field, evidence, other=label_of(mention.cells[0].field))
