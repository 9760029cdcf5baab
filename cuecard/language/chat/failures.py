"""What a client's exception means, whichever provider's it is."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

import httpx
from langchain_core.exceptions import ContextOverflowError, ModelConnectionError, ModelTimeoutError

from cuecard.core.errors import ModelError

Cause = Literal[
    "timeout", "quota", "filtered", "key", "overflow", "missing", "busy", "down", "rejected", "unknown"
]

# Providers give these the status of a passing fault or of a malformed request, so only the text tells.
_WORDED: dict[Cause, re.Pattern[str]] = {
    "quota": re.compile(
        r"insufficient[_ ](quota|balance|credits)|PerDay|per day|credit balance|usage limits|Arrearage"
        r"|ServiceQuotaExceeded|\A(?!.*retryDelay).*exceeded your current quota",
        re.I | re.S,
    ),
    "filtered": re.compile(r"content[_ ](filter|policy|management)|invalid_prompt|data_inspection", re.I),
    "key": re.compile(r"API_KEY_INVALID"),
    "overflow": re.compile(r"context[_ ](length|size|window|limit)|(prompt|input) is too long", re.I),
}
_STATUSES: dict[int, Cause] = {
    400: "rejected",
    401: "key",
    402: "quota",
    403: "key",
    404: "missing",
    408: "down",
    409: "down",
    413: "overflow",
    422: "rejected",
    429: "busy",
}
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")


class NoAnswerError(ModelError):
    """No answer came, or the provider withheld it."""

    def __init__(self, message: str, cause: Cause) -> None:
        super().__init__(message)
        self.cause = cause


@dataclass(frozen=True)
class CallFailure:
    cause: Cause
    complaint: str
    wait: float | None = None
    """The seconds after which the server asks to be tried again."""

    @classmethod
    def of(cls, error: BaseException) -> "CallFailure":
        # Some of LangChain's clients raise an error of their own from the one that has the response.
        status, headers = _response(error)
        if not status and error.__cause__:
            status, headers = _response(error.__cause__)
        complaint, code = str(error), getattr(error, "code", None)
        if isinstance(code, str) and code not in complaint:
            complaint = f"{complaint} ({code})"
        return cls(_cause(error, status, complaint), complaint, _wait(headers, complaint))


def _response(error: Any) -> tuple[int, Mapping[str, str]]:
    response = getattr(error, "response", None)
    if isinstance(response, dict):
        boto = response.get("ResponseMetadata", {})
        return boto.get("HTTPStatusCode", 0), boto.get("HTTPHeaders", {})
    codes = (getattr(error, "status_code", 0), getattr(response, "status_code", 0), getattr(error, "code", 0))
    status = next((code for code in codes if isinstance(code, int) and code >= 400), 0)
    return status, getattr(response, "headers", None) or {}


def _cause(error: BaseException, status: int, complaint: str) -> Cause:
    name = type(error).__name__
    if isinstance(error, ContextOverflowError):
        return "overflow"
    if not status and (isinstance(error, ModelTimeoutError) or "Timeout" in name):
        return "timeout"
    for cause, words in _WORDED.items():
        # Azure's client raises a bare `ValueError` for a filtered answer.
        if (status or cause == "filtered") and words.search(complaint):
            return cause
    if status:
        return _STATUSES.get(status, "down" if status >= 500 else "unknown")
    if "RateLimit" in name:
        return "busy"
    is_cut = isinstance(error, ModelConnectionError | httpx.TransportError) or "Connect" in name
    return "down" if is_cut or getattr(error, "is_retryable", False) else "unknown"


def _wait(headers: Mapping[str, str], complaint: str) -> float | None:
    for name, scale in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", asked := headers.get(name, "").strip()):
            return float(asked) / scale
    with suppress(ValueError):
        return max(parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time(), 0)
    return float(delay[1]) if (delay := _RETRY_DELAY.search(complaint)) else None
