"""A draft's citations, placed in the reply and resolved to fields."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cuecard.core.observation import Field
from cuecard.core.record import Citation
from cuecard.language.evidence import key_words
from cuecard.language.facts import Fact

# A model may run a list's first bracket into the mark's own: `[[0] price]]`.
_INDEX = re.compile(r"(?:^|\[)(\d+)\]")


@dataclass(frozen=True)
class PlacedCitation:
    """A source, and the stretch of the reply that it vouches for. The mark stood at `end`."""

    source: str
    start: int
    end: int

    def covers(self, fact: Fact) -> bool:
        return self.start < fact.end and fact.start < self.end

    def names(self, field: Field, tool: str) -> bool:
        """Whether the source is this field's path or label, as far as it goes: `items[1] price`."""
        rows = _INDEX.findall(self.source)
        if rows != _INDEX.findall(field.path)[: len(rows)]:
            return False
        words = set(key_words(_INDEX.sub(" ", self.source)))
        known = key_words(" ".join((tool, field.path, field.label, field.description)))
        return bool(words or rows) and words <= set(known)


def placed(citations: Sequence[Citation], reply: str) -> Iterator[PlacedCitation]:
    """Each citation whose words are still in the reply."""
    # A redraft may cite the same words anew.
    for words, source in {each.words: each.source for each in citations}.items():
        if words and reply.count(words) == 1:
            yield PlacedCitation(source, start := reply.index(words), start + len(words))
