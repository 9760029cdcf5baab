"""The mark at the end of a button's payload, which names the question that the button answers."""

import hashlib
import re

_MARK = re.compile(r" #q([a-z]{7})(?=\s*$)", re.M)


def new_mark(*about: object) -> str:
    """Letters only, so that a mark is never taken for a number."""
    return "".join(chr(ord("a") + byte % 26) for byte in hashlib.sha256(repr(about).encode()).digest()[:7])


def marked(payload: str, mark: str) -> str:
    return f"{unmarked(payload)} #q{mark}"


def unmarked(text: str) -> str:
    return _MARK.sub("", text)


def marks_in(text: str) -> set[str]:
    """Several messages that are read as one may have several."""
    return set(_MARK.findall(text))
