"""The rows that a reply names together, as "the lamps" does a desk lamp and a floor lamp."""

from cuecard.language.facts import tokens
from cuecard.language.names import lemma
from cuecard.tools.checks.records import Cell, Records

# A longer text describes its row, and may speak of anything.
_NAME_WORDS = 6


def named_in_plural(records: Records, text: str) -> list[list[Cell]]:
    """For each plural in the text, the cells whose name has that word."""
    plurals = {lemma(word) for word in tokens(text) if word.endswith("s") and lemma(word) != word}
    groups: dict[str, list[Cell]] = {}
    for cell in records.cells if plurals else ():
        if isinstance(value := cell.field.value, str) and len(words := tokens(value)) <= _NAME_WORDS:
            for word in plurals.intersection(map(lemma, words)):
                groups.setdefault(word, []).append(cell)
    return list(groups.values())
