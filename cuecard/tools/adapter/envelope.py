"""Telling an error envelope from a record whose own status happens to be bad."""

from collections.abc import Container
from typing import Any

from cuecard.tools.adapter.vocabulary import is_absent, listed
from cuecard.tools.paths import words

# These are the field names of HTTP, JSON-RPC, GraphQL and RFC 9457 conventions, not wording.
_ERRORS = ("error", "errors", "err", "errormessage", "errormsg", "errordescription", "exception", "fault")
_MESSAGES = ("message", "msg", "errmsg", "detail", "description", "reason", "title")
_FLAGS = ("success", "ok", "succeeded")
_STATUSES = ("status", "statuscode", "httpstatus", "code")
_ERROR_CODES = ("errcode", "errorcode", "errno")
_PAYLOADS = ("data", "result", "results", "body", "payload")
_PLUMBING = {
    *_ERRORS, *_MESSAGES, *_FLAGS, *_STATUSES, *_ERROR_CODES, *_PAYLOADS,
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
    if _PLUMBING.isdisjoint(body):
        return None
    error, message = _first_text(body, _ERRORS), _first_text(body, _MESSAGES)
    refused = any(body.get(flag) in (False, "false") for flag in _FLAGS)
    if refused and error:
        return error
    has_record = any(body.get(key) for key in _PAYLOADS) or any(
        value is not None and (key in declared or "".join(words(key)) not in _PLUMBING)
        for key, value in data.items()
        if not (key == "id" and "jsonrpc" in data)
    )
    if has_record:
        return None
    statuses = [str(body[key]).lower() for key in _STATUSES if key in body]
    codes = [str(body[key]) for key in _ERROR_CODES if body.get(key) not in (None, "", 0, "0")]
    http = any(len(status) == 3 and status.isdecimal() and status[0] in "45" for status in statuses)
    # `{"code": 40001, "msg": ..., "data": null}`: codes of success are 0, 1 and those that start 20 or 10000.
    code = str(body.get("code", 0))
    coded = code.lstrip("-").isdecimal() and code not in ("0", "1", "10000") and not code.startswith("20")
    no_payload = any(key in body and body[key] is None for key in _PAYLOADS)
    if error or refused or codes or body.get("error") is True or "error" in statuses:
        return error or message or next(iter(codes), "The tool reported an error.")
    return message if message and (http or (coded and no_payload)) else None


def _first_text(body: dict[str, Any], keys: tuple[str, ...]) -> str:
    return next(filter(None, (_text(body[key]) for key in keys if key in body)), "")


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return _first_text(value, _MESSAGES) or "; ".join(
            f"{key}: {text}" for key, item in value.items() if item and (text := _text(item) or item)
        )
    if isinstance(value, list):
        return "; ".join(filter(None, map(_text, value)))
    said = (
        isinstance(value, str) and not is_absent(value, "typed") and value.lower() not in ("0", "false", "ok")
    )
    return value if said else ""
