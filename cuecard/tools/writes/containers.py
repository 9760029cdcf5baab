"""Signs of failure in what carries a write's result: an HTTP response, a cursor, a page, text in pairs."""

import re
from collections.abc import Mapping
from typing import Any

from cuecard.tools.writes.signs import Sign, affirms, http_sign, says

_COUNTERS = ("rowcount", "matched_count", "upserted_id", "deleted_count", "returncode")
_PAGE = re.compile(r"<!doctype html|<html|<body|<form", re.IGNORECASE)
_PAIRS = (
    re.compile(r"<(?:\w+:)?(\w+)>(?:<!\[CDATA\[)?([^<\]]*)(?:\]\]>)?</"),
    re.compile(r"'(\w+)': '?([^,'{}\[\]]*)"),
    re.compile(r"(?:^|&)(\w+)=([^&\s]*)(?=&|$)"),
)
_ERROR_LENGTH = 200


def container_signs(raw: Any) -> list[Sign]:
    """What the status of a response, or the form of its text, says before its content is read."""
    status, text = _status(raw), _text(raw)
    if status is not None and (kind := http_sign(status)):
        # After a redirect, the status is that of another request.
        unsure = kind == "failed" and (getattr(raw, "history", None) or says(text, "unsure", "doubts"))
        return [Sign("doubtful" if unsure else kind, (), f"HTTP {status}: {text[:_ERROR_LENGTH]}")]
    if _PAGE.search(text[:1000]) and text.startswith("<") and not _is_receipt(text):
        return [Sign("doubtful", (), "It returned a web page, such as one to sign in on.")]
    closing = {"{": "}", "<": ">"}.get(text[:1], "]" if re.match(r"\[\s*([\d'\[]|$)", text) else "")
    if closing and closing not in text[-1:] and (closing == "}" or closing not in text):
        return [Sign("doubtful", (), "Its result is cut short.")]
    return []


def fields_of(raw: Any, source: Any) -> Any:
    """What to look for signs in: a driver's counters, the pairs in XML or form text, or else `source`."""
    if counters := {name: value for name in _COUNTERS if (value := _attribute(raw, name)) is not None}:
        # A cursor counts the rows of a `RETURNING` only as they are fetched.
        made = counters.pop("upserted_id", None) or (isinstance(source, list) and source)
        return {} if made else counters
    text = _text(raw)
    if isinstance(source, str) and not _PAGE.search(text):
        if re.search(r"<(\w+:)?Fault\b", text):
            return {"fault": text}
        for pattern, opening in zip(_PAIRS, ("<", "{", ""), strict=True):
            if text.startswith(opening) and (pairs := pattern.findall(text)):
                return {key: _literal(value) for key, value in pairs}
    # A traceback's lines have commas, so it can pass for a table.
    return text if text.startswith("Traceback") else source


def _literal(text: str) -> Any:
    constants = {"true": True, "false": False, "none": None}
    return int(text) if re.fullmatch(r"-?\d{1,12}", text) else constants.get(text.lower(), text)


def _is_receipt(page: str) -> bool:
    shown = re.sub(r"<(script|style)\b.*?</\1>|<[^>]*>", " ", page[:100_000], flags=re.DOTALL | re.IGNORECASE)
    return "password" not in page.lower() and affirms(" ".join(shown.split()))


def _status(raw: Any) -> int | None:
    names = ("status_code", "status") if hasattr(raw, "headers") or _text(raw) else ()
    found = (None if isinstance(raw, Mapping) else _attribute(raw, name) for name in names)
    return next((status for status in found if isinstance(status, int)), None)


def _text(raw: Any) -> str:
    text = raw if isinstance(raw, str | bytes) else _attribute(raw, "text")
    text = text.decode(errors="replace") if isinstance(text, bytes) else text
    return text.strip() if isinstance(text, str) else ""


def _attribute(raw: Any, name: str) -> Any:
    """A property may raise, as a streamed response's text does."""
    try:
        return getattr(raw, name, None)
    except Exception:
        return None
