"""The marks by which a draft names its sources, such as `$45[[total]]`. No customer ever sees one."""

import re
from collections.abc import Iterable
from typing import Any

from cuecard.core.record import Citation
from cuecard.language.sentences import sentence_spans

MOST_CITATIONS = 60
_LONGEST_LEAD = 160
# A model may close a mark with too few brackets, or be cut off inside one. `[[1, 2], [3, 4]]` is no mark.
_MARK = re.compile(
    r"[ \t]?\[\[(?![\d\s,.\[\]-]{0,200}\]\])"
    r"((?:(?!\[\[).){0,200}?(?=\]\](?!\]))|[^\[\]\n]{0,200}+(?=\]|$))\]{0,2}",
    re.MULTILINE,
)
# What a model copies from the customer stands under these keys of an answer, and is never changed.
_COPIED = frozenset({"value", "args", "words", "updates", "commands"})
_SHOW = re.compile(r"show\s*[:：]\s*(.+)", re.IGNORECASE)
_STOPS = " .,;:!?。，；：！？"


def split_marks(text: str) -> tuple[str, list[Citation]]:
    """The text without its marks, and each mark with the words of its sentence that led up to it."""
    if "[[" not in text:
        return text, []
    pieces = _MARK.split(text)
    citations, lead = [], ""
    for before, source in zip(pieces[: 2 * MOST_CITATIONS : 2], pieces[1::2], strict=False):
        if words := before.rstrip(_STOPS)[-_LONGEST_LEAD:]:
            lead = words[sentence_spans(words)[-1][0] :].lstrip(_STOPS)
        citations.append(Citation(words=lead, source=source.strip()))
    return "".join(pieces[::2]).strip(), citations


def without_marks(answer: Any, citations: list[Citation], *, copied: bool = False) -> Any:
    """A model's JSON answer with no marks in its own words. They are added to `citations`."""
    if isinstance(answer, dict):
        return {key: without_marks(item, citations, copied=key in _COPIED) for key, item in answer.items()}
    if isinstance(answer, list):
        return [without_marks(item, citations, copied=copied) for item in answer]
    if copied or not isinstance(answer, str):
        return answer
    text, found = split_marks(answer)
    citations += found
    return text


def wanted_fields(citations: Iterable[Citation]) -> list[str]:
    """What the model has asked to see, with a mark such as `[[show: carrier, orders[40:]]]`."""
    asked = (match[1] for each in citations if (match := _SHOW.fullmatch(each.source)))
    return [name.strip() for names in asked for name in re.split("[,，、]", names) if name.strip()]
