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
_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
_PART_WORDS = 3
_MOST_PARTS = 4


def sentence_spans(text: str, *, document: bool = False) -> list[tuple[int, int]]:
    """The start and end of each sentence. Together they cover the text.

    A message's sentence ends at any stop or line break. A `document`'s ends only where it is safe to cut.
    """
    ends = (_END_IN_DOCUMENT if document else SENTENCE_END).finditer(text)
    return list(pairwise(sorted({0, *(end.end() for end in ends), len(text)})))


def sentences_of(text: str, *, document: bool = False) -> list[str]:
    """The text of each of `sentence_spans`, with its white space."""
    return [text[start:end] for start, end in sentence_spans(text, document=document)]


def is_question(text: str) -> bool:
    """Whether the text ends in a question mark, quotes and emphasis aside."""
    return text.rstrip(f"{_CLOSERS} ").endswith(("?", "？"))


def parts_of(text: str) -> list[str]:
    """Pieces of a text to search by, since one vector for a text on several subjects is near to none of them.

    They are its clauses, or its halves if it has no punctuation. A short text has none.
    """
    clauses = [
        clause.strip() for clause in CLAUSE_END.split(text) if len(_WORD.findall(clause)) >= _PART_WORDS
    ]
    words = [word.start() for word in _WORD.finditer(text)]
    if len(clauses) > 1 or len(words) < 4 * _PART_WORDS:
        return sorted(clauses, key=len)[-_MOST_PARTS:] if len(clauses) > 1 else []
    middle = words[len(words) // 2]
    return [text[:middle].strip(), text[middle:].strip()]
