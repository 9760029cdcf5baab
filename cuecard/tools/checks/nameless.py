"""Another field's value where a record's name is due, with no label to give it away."""

from collections.abc import Iterator, Sequence

from cuecard.language.evidence import Evidence
from cuecard.language.numerals import fold
from cuecard.tools.checks.finding import Finding, doubt_about, label_of
from cuecard.tools.checks.labels import form_of, label_at, meaning_of, words_between
from cuecard.tools.checks.reading import ParsedReply, phrases
from cuecard.tools.checks.records import Cell, Records, StatedValue


def in_place_of_names(
    found: Sequence[StatedValue],
    records: Records,
    reading: ParsedReply,
    evidence: Evidence,
    conversation: Sequence[tuple[str, str]],
) -> Iterator[Finding]:
    """As in "I found Dumbo, Fantasy and Up", or "Would you like Fantasy?" before any film is named."""
    said = fold("\n".join(text for _, text in conversation))
    listed = {id(mention) for run in _lists(found, reading) if any(m.is_name for m in run) for mention in run}
    for mention in found:
        is_text = all(form_of(field) == "text" for field in mention.fields.values())
        names = _names_beside(mention, records) if is_text and not (mention.is_name or mention.cited) else []
        if not names:
            continue
        is_known = any(
            fold(str(cell.field.value)) in text for cell in names for text in (said, reading.folded)
        )
        if id(mention) in listed or (not is_known and _stands_alone(mention, reading)):
            other = label_of(mention.cells[0].field)
            yield doubt_about(mention.fact, "swapped", names[0].field, evidence, other=other)


def _names_beside(mention: StatedValue, records: Records) -> list[Cell]:
    """The names of the records in the value's table."""
    table = mention.cells[0].table
    columns = (cells for cells in records.columns.values() if cells[0].is_anchor and cells[0].table == table)
    senses = ((cells, meaning_of(cells[0].field)) for cells in columns)
    return [
        cell for cells, meaning in senses if "name" in meaning and "person" not in meaning for cell in cells
    ]


def _lists(found: Sequence[StatedValue], reading: ParsedReply) -> Iterator[list[StatedValue]]:
    """The values that follow each other in a sentence, up to the one after "and" or "or"."""
    run: list[StatedValue] = []
    for mention in found:
        joint = words_between(reading, run[-1].fact.end, mention.fact.start) if run else []
        closes = len(joint) == 1 and joint[0] in phrases("list_ends")
        is_near = run and reading.sentence(run[-1].fact.start) == reading.sentence(mention.fact.start)
        run = [*run, mention] if is_near and (closes or not joint) else [mention]
        if closes and run[1:]:
            yield run
            run = []


def _stands_alone(mention: StatedValue, reading: ParsedReply) -> bool:
    """Whether no word says what the value is, and it describes nothing: "3 drama films", "it is Drama"."""
    label = label_at(mention, reading, 0, len(reading.text) + 1, frozenset())
    fits = (label.fit(field) for field in mention.fields.values())
    after = words_between(reading, mention.fact.end, reading.clause(mention.fact.end - 1)[1])[:1]
    describes = after and after[0] not in phrases("linking_words") | phrases("predicates")
    is_kind = any("kind" in meaning_of(field) for field in mention.fields.values())
    describes = describes or (is_kind and reading.before("predicates", mention.fact.start))
    # An address or a code shows by its digits what it is.
    is_name_like = not (mention.fact.text.islower() or any(map(str.isdigit, mention.fact.text)))
    return is_name_like and not (describes or any(fit.named or fit.implied for fit in fits))
