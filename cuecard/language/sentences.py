"""Where sentences and clauses end, in English and in Chinese."""

import re
from itertools import pairwise

from cuecard.language.grams import UNSPACED

STOPS = ".!?。！？"
# Quotes, brackets and Markdown's emphasis may close after the stop, and belong to its sentence.
_CLOSERS = "\"'’”」)）*_"
_CHINESE_STOP = "[。！？]+[’”」）]*"

# A point inside "4.5" or "example.com" ends nothing, and nor does the mark in "?id=3" or "a != b".
SENTENCE_END = re.compile(
    rf"\.[{_CLOSERS}]*+(?=\s|$)|[!?][{_CLOSERS}]*+(?=[\s,A-Z{UNSPACED}]|$)|{_CHINESE_STOP}|\n"
)
CLAUSE_END = re.compile(r"(?<!\d)[.,]|[.,](?!\d)|[?!;\n。，？！；、]")
# In a document a line may be wrapped anywhere, "1." numbers an item, and quotes may be in code or a table.
_END_IN_DOCUMENT = re.compile(rf"(?<=[^\d\s])[.!?]\s|{_CHINESE_STOP}\s?|\n(?=[-*|]|\d+[.)、])")


def sentence_spans(text: str, *, document: bool = False) -> list[tuple[int, int]]:
    """The start and end of each sentence. Together they cover the text.

    A message's sentence ends at any stop or line break. A `document`'s ends only where it is safe to cut.
    """
    ends = (_END_IN_DOCUMENT if document else SENTENCE_END).finditer(text)
    return list(pairwise(sorted({0, *(end.end() for end in ends), len(text)})))


def is_question(text: str) -> bool:
    """Whether the text ends in a question mark, quotes and emphasis aside."""
    return text.rstrip(f"{_CLOSERS} ").endswith(("?", "？"))
