"""Telling an error envelope from a record whose own status happens to be bad."""

from collections.abc import Container
from typing import Any

from cuecard.tools.adapter.vocabulary import is_absent, listed
from cuecard.tools.paths import words

# These are the field names of HTTP, JSON-RPC, GraphQL and RFC 9457 conventions, not wording.
ERRORS = ("error", "errors", "err", "errormessage", "errormsg", "errordescription", "exception", "fault")
MESSAGES = ("message", "msg", "errmsg", "detail", "description", "reason", "title")
FLAGS = ("success", "ok", "succeeded")
_STATUSES = ("status", "statuscode", "httpstatus", "code")
ERROR_CODES = ("errcode", "errorcode", "errno")
_PAYLOADS = ("data", "result", "results", "body", "payload")
PLUMBING = {
    *ERRORS, *MESSAGES, *FLAGS, *_STATUSES, *ERROR_CODES, *_PAYLOADS,
    "details", "type", "instance", "path", "timestamp", "requestid", "traceid", "jsonrpc", "meta",
    "extensions", "retryafter", "errortype", "stacktrace", "documentationurl",
}  # fmt: skip


def error_in(data: Any, declared: Container[str] = ()) -> str | None:
    """The message of an error envelope. A key that the author `declared` is the record's own."""
    if isinstance(data, str):
        return data if data[:20].lstrip().lower().startswith(tuple(listed("error_prefixes"))) else None
    if not isinstance(data, dict):
        return None
    body = {"".join(words(key)): value for key, value in data.items() if key not in declared}
    if PLUMBING.isdisjoint(body):
        return None
    error = _first_text(body, ERRORS)
    if error and _is_refused(body):
        return error
    return None if _has_record(data, body, declared) else error or _signalled(body)


def _is_refused(body: dict[str, Any]) -> bool:
    return any(body.get(flag) in (False, "false") for flag in FLAGS)


def _has_record(data: dict[str, Any], body: dict[str, Any], declared: Container[str]) -> bool:
    """Whether there is a payload, or any value beside the envelope's own."""
    return any(body.get(key) for key in _PAYLOADS) or any(
        value is not None and (key in declared or "".join(words(key)) not in PLUMBING)
        for key, value in data.items()
        if not (key == "id" and "jsonrpc" in data)
    )


def _signalled(body: dict[str, Any]) -> str | None:
    """The message of an envelope that shows its failure by a flag, a code or a status."""
    message = _first_text(body, MESSAGES)
    statuses = [str(body[key]).lower() for key in _STATUSES if key in body]
    codes = [str(body[key]) for key in ERROR_CODES if body.get(key) not in (None, "", 0, "0")]
    if _is_refused(body) or codes or body.get("error") is True or "error" in statuses:
        return message or next(iter(codes), "The tool reported an error.")
    return message if message and (any(map(_is_http_error, statuses)) or _has_failing_code(body)) else None


def _is_http_error(status: str) -> bool:
    return len(status) == 3 and status.isdecimal() and status[0] in "45"


def _has_failing_code(body: dict[str, Any]) -> bool:
    """As in `{"code": 40001, "data": null}`. Codes of success are 0, 1, 10000 and those that start 20."""
    code = str(body.get("code", 0))
    failing = code.lstrip("-").isdecimal() and code not in ("0", "1", "10000") and not code.startswith("20")
    return failing and any(key in body and body[key] is None for key in _PAYLOADS)


def _first_text(body: dict[str, Any], keys: tuple[str, ...]) -> str:
    return next(filter(None, (text_in(body[key]) for key in keys if key in body)), "")


def text_in(value: Any) -> str:
    """What an error or a message says, however it is nested. Nothing if it stands for no error."""
    if isinstance(value, dict):
        return _first_text(value, MESSAGES) or "; ".join(
            f"{key}: {text}" for key, item in value.items() if item and (text := text_in(item) or item)
        )
    if isinstance(value, list):
        return "; ".join(filter(None, map(text_in, value)))
    said = (
        isinstance(value, str) and not is_absent(value, "typed") and value.lower() not in ("0", "false", "ok")
    )
    return value if said else ""
