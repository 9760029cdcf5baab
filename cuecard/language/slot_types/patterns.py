"""Ids, postcodes and other codes that match an author's regular expression."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from cuecard.core.errors import UnreadableError
from cuecard.core.expressions import matches
from cuecard.definition.slots import Slot
from cuecard.language.display import display
from cuecard.language.numerals import MAX_VALUE_LENGTH
from cuecard.language.slot_types.contacts import plain_text


def read_code(slot: Slot, value: Any, locale: str) -> str:
    """The first spelling of the value that matches the whole pattern, beginning with the one typed."""
    assert slot.pattern
    value = display(value) if isinstance(value, float | Decimal) else value
    tidied = plain_text(value, MAX_VALUE_LENGTH)
    typed = str(value).strip() if slot.sensitive else unicodedata.normalize("NFKC", str(value)).strip()
    forms = [typed, tidied, re.sub(r"(?<=\d)[ -](?=\d)", "", tidied)]
    if not slot.sensitive:  # The case of a secret is part of it.
        forms += [case(form) for case in (str.upper, str.lower) for form in forms]
    try:
        for form in dict.fromkeys(filter(None, forms)):
            if matches(slot.pattern, form, whole=True):
                return form
    except TimeoutError:
        raise UnreadableError(f"The pattern `{slot.pattern}` took too long on it.") from None
    raise UnreadableError(f"It takes text that matches `{slot.pattern}`.")


def codes_in(slot: Slot, code: str, text: str, locale: str) -> Iterator[str]:
    """The code however it is spaced, but not as a part of a longer one."""
    if letters := [re.escape(c) for c in unicodedata.normalize("NFKC", code) if c not in " -"]:
        written = rf"(?<![0-9A-Za-z]){'[ -]{0,3}'.join(letters)}(?![0-9A-Za-z]|-[0-9])"
        yield from re.findall(written, unicodedata.normalize("NFKC", text), 0 if slot.sensitive else re.I)
