"""Where sentences and clauses end, in English and in Chinese."""

import re
from itertools import pairwise

from cuecard.language.grams import UNSPACED

STOPS = ".!?。！？"
# Quotes, brackets and Markdown's emphasis may close after the stop, and belong to its sentence.
_CLOSERS = "\"'’”」)）*_"
# A point inside "4.5" or "example.com" ends nothing, and nor does the mark in "?id=3" or "a != b".
_STOP = (
    rf"\.[{_CLOSERS}]*+(?=\s|$)"
    rf"|[!?][{_CLOSERS}]*+(?=[\s,A-Z{UNSPACED}]|$)"
    r"|[。！？]+[’”」）]*"
)

SENTENCE_END = re.compile(rf"{_STOP}|\n")
CLAUSE_END = re.compile(r"(?<!\d)[.,]|[.,](?!\d)|[?!;\n。，？！；、]")
# In a document a line may be wrapped anywhere, and "1." numbers an item.
_END_IN_DOCUMENT = re.compile(rf"(?:(?<=[^\d\s])|(?=[。！？]))(?:{_STOP})\s?|\n(?=[-*|]|\d+[.)、])")


def sentence_spans(text: str, *, document: bool = False) -> list[tuple[int, int]]:
    """The start and end of each sentence. Together they cover the text.

    Every line break ends a sentence of a message. In a `document`, only one before a list's item does.
    """
    ends = (_END_IN_DOCUMENT if document else SENTENCE_END).finditer(text)
    return list(pairwise(sorted({0, *(end.end() for end in ends), len(text)})))


def is_question(text: str) -> bool:
    """Whether the text ends in a question mark, quotes and emphasis aside."""
    return text.rstrip(f"{_CLOSERS} ").endswith(("?", "？"))
