"""Secrets that have no form of their own, and are known by the words beside them: "my PIN is 4821"."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from cuecard.language.wording import wordings

SHORTEST_CODE = 4
_SHORTEST = {"code": 3, "card": 9, "id": 6}
_MOST_CODE_DIGITS = 8
"""More are a phone's: "send the OTP to 9876543210"."""
_REACH = 60
"""Characters before a value in which the word that names it is looked for."""

_DIGITS = r"\d(?:[ -]?\d){2,63}(?![!-~]*[0-9A-Za-z])"
_WORD = r"[!#-&(-+\--~À-ɏ][!-+\--~À-ɏ]{0,199}"
_VALUE = rf"""["“'‘「](?P<quoted>[^"”'’」\n]{{3,100}})["”'’」]|{_DIGITS}|{_WORD}"""
_DATE_OR_ADDRESS = re.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d+|\d+(?:st|nd|rd|th)|https?://.*|.+@.+\.\w+")
_IN_NUMBER_BEFORE = re.compile(r"(?:\+|[0-9)][ .,:/-]|\+\d{1,3} ?)$")
_IN_NUMBER_AFTER = re.compile(r"[ .:/-]\d\d")
_CLAUSE_END = re.compile(r"\s*(?:$|[\n.,;!，。；])")


def listed(table: str, name: str) -> list[str]:
    """One list of the wording, in all languages together."""
    return [word for language in wordings("secrets") for word in language.get(table, {}).get(name, ())]


def any_of(words: Iterable[str]) -> str:
    """An expression for any of the words. Those in Latin letters must not be part of a longer word."""
    options = (
        ("(?<![a-z])" if "a" <= word[0] <= "z" else "")
        + re.escape(word).replace(r"\ ", "[ _-]")
        + ("(?![a-z])" if "a" <= word[-1] <= "z" else "")
        for word in sorted(set(words), key=len, reverse=True)
    )
    return f"(?:{'|'.join(options) or '(?!)'})"


class Cues:
    """Words that name a secret. A match's group is named after its kind."""

    def __init__(self, words: dict[str, list[str]]) -> None:
        self._words = words
        self._hints = {max(re.split("[ -]", cue), key=len) for cues in words.values() for cue in cues}
        """Most messages have none of these, which is quicker to see than to search for the cues."""

    @cached_property
    def _any(self) -> re.Pattern[str]:
        return re.compile("|".join(f"(?P<{kind}>{any_of(cues)})" for kind, cues in self._words.items()), re.I)

    def among(self, text: str) -> Iterable[re.Match[str]]:
        lower = text.lower()
        return self._any.finditer(text) if any(hint in lower for hint in self._hints) else ()


class Grammar:
    """Compiled when a message first has a cue or a long number."""

    def __init__(self) -> None:
        numberings, copulas, qualifiers, owners = (
            any_of(listed("grammar", name)) for name in ("numberings", "copulas", "qualifiers", "owners")
        )
        links = any_of([*listed("grammar", "numberings"), *listed("grammar", "links")])
        labels = any_of(listed("public", "labels"))
        qualifier = rf"\s+{qualifiers}(?:\s+(?!{copulas}|{labels})[\w'’]+){{1,5}}?(?=\s*(?:{copulas}|:|to\b))"
        self.to_value = re.compile(
            rf"(?:{qualifier})?(?:\s*(?:(?P<says>{copulas}|[:=])|{links}\.?|[#(>–—-](?=[\s\d]))){{0,8}}\s*",
            re.I,
        )
        self.to_cue = re.compile(rf" ?{copulas}(?:\s*{owners}){{1,3}}\s*$", re.I)
        self.value = re.compile(_VALUE)
        self.public = re.compile(labels, re.I)
        self.label = re.compile(rf"{labels}(?:[\s_:#.-]|{copulas}|{numberings}){{0,8}}$", re.I)
        units = any_of(listed("public", "units"))
        self.unit = re.compile(rf"(?:[.,]\d\d?)?\s?{units}|[.,]\d\d?(?!\w)|%", re.I)
        self.states, self.endings = (
            set(listed("grammar", "states")),
            tuple(listed("grammar", "state_endings")),
        )


@cache
def grammar() -> Grammar:
    return Grammar()


def has_public_label(text: str, start: int) -> bool:
    """Whether what starts here is called an order's number, a phone's or the like."""
    return grammar().label.search(text, max(start - _REACH, 0), start) is not None


def is_amount(text: str, start: int, end: int) -> bool:
    return text[start - 1 : start] in tuple("$€£¥￥₹") or grammar().unit.match(text, end) is not None


def is_bare(text: str, start: int, end: int) -> bool:
    """Whether this code is written as no amount or order, and as no part of a date or a phone number."""
    is_part = text[start:end].isdigit() and (
        _IN_NUMBER_BEFORE.search(text, max(start - 5, 0), start) or _IN_NUMBER_AFTER.match(text, end)
    )
    return not (is_part or has_public_label(text, start) or is_amount(text, start, end))


def values_beside(text: str, cue: re.Match[str], kind: str) -> Iterator[tuple[int, int]]:
    """Where the values stand that this cue names. "From 4821 to 9034" has two."""
    at = cue.end()
    for is_first in (True, False, False):
        lead = grammar().to_value.match(text, at)
        if not (lead and (value := grammar().value.match(text, lead.end()))):
            break
        start, end = value.span("quoted") if value["quoted"] else _trimmed(text, *value.span())
        stated = is_first and kind == "password" and bool(lead["says"])
        if not (
            _is_code(text, start, end, kind)
            or (kind == "password" and value["quoted"])
            or (stated and _is_last_word(text, start, end))
        ):
            break
        yield start, end
        at = value.end()
    reach = max(cue.start() - _REACH, 0)
    if link := grammar().to_cue.search(text, reach, cue.start()):
        words = list(grammar().value.finditer(text, reach, link.start()))
        if words and words[-1].end() == link.start() and _is_code(text, *words[-1].span(), kind):
            yield words[-1].span()


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Without the sentence's punctuation. An exclamation mark ends many a password, so it stays."""
    return start, start + len(text[start:end].rstrip(".?;:)'\""))


def _is_code(text: str, start: int, end: int, kind: str) -> bool:
    value = text[start:end]
    if len(value) < _SHORTEST.get(kind, SHORTEST_CODE) or _DATE_OR_ADDRESS.fullmatch(value):
        return False
    if digits := sum(map(str.isdigit, value)):
        is_phone = kind == "code" and digits > _MOST_CODE_DIGITS and not any(map(str.isalpha, value))
        return not (is_phone or is_amount(text, start, end))
    return kind == "password" and re.search(r"[a-z][A-Z]|\w[@#$%^&*_+!]+\w|\w[@#$%^&*]", value) is not None


def _is_last_word(text: str, start: int, end: int) -> bool:
    """ "My password is sunshine." gives one. "My password is not working" and "... is locked" do not."""
    word = text[start:end].lower().rstrip("!")
    is_state = word in grammar().states or word.endswith(grammar().endings)
    return len(word) >= SHORTEST_CODE and not is_state and _CLAUSE_END.match(text, end) is not None
