"""Codes that may be secrets, since one is spoken of nearby: "I typed 7391 as my PIN"."""

import re
from collections.abc import Iterator

from cuecard.language.secrets.cues import grammar, is_bare

REACH = 40
"""Characters between a word and the code that it may mean."""

_TOKEN = re.compile(r"\d(?:[ -]?\d){1,18}(?![!-~]{0,8}[0-9A-Za-z])|[0-9A-Za-z@#$][!#-&*+\--9?-Z^_a-z]{0,63}")
_SIX_DIGITS = r"(?:[A-Z]-)?\d{3}[ -]?\d{3}"
_MIXED = r"(?!.+@.+\.\w+$|https?:)(?=.*[a-z])(?=.*[\d@#$%^&*])[!-~]{6,}"
_FORMS = {
    "code": re.compile(rf"\d{{4}}|{_SIX_DIGITS}"),
    "password": re.compile(rf"\d{{4}}|{_SIX_DIGITS}|{_MIXED}"),
    "card": re.compile(r"\d(?:[ -]?\d){12,18}"),
    "id": re.compile(r"[A-Z]{0,2}\d{6,9}[A-Z]?|\d{15}|\d{17}[\dXx]"),
}
_LOOSE_FORMS = _FORMS | {"code": re.compile(_SIX_DIGITS), "password": re.compile(_MIXED)}
_YEAR_OR_ROUND = re.compile(r"(?:19|20)\d\d|\d+00")


def codes_near(text: str, cue: re.Match[str], *, is_loose: bool) -> Iterator[tuple[int, int]]:
    """A loose cue, such as "code", often means something else, so fewer forms count beside it."""
    for start, end in _fitting(text, str(cue.lastgroup), _LOOSE_FORMS if is_loose else _FORMS, cue):
        between = min(end, cue.end()), max(start, cue.start())
        if not (_YEAR_OR_ROUND.fullmatch(text, start, end) or grammar().public.search(text, *between)):
            yield start, end


def codes_of_kind(text: str, kind: str) -> Iterator[tuple[int, int]]:
    """For the answer to a question that asked for this kind."""
    return _fitting(text, kind, _FORMS)


def _fitting(
    text: str, kind: str, forms: dict[str, re.Pattern[str]], cue: re.Match[str] | None = None
) -> Iterator[tuple[int, int]]:
    first, last = (cue.start() - REACH, cue.end() + REACH) if cue else (0, len(text))
    # The margin lets a code that lies across either end be seen whole.
    for token in _TOKEN.finditer(text, max(first - REACH, 0), last + REACH):
        start, end = token.start(), token.start() + len(token[0].rstrip(".?"))
        fits = forms.get(kind, forms["password"]).fullmatch(text[start:end])
        if fits and end >= first and start <= last and is_bare(text, start, end):
            yield start, end
