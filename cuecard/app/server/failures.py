"""How a request fails. A cause that could name a host, a tool or a prompt goes only to the log."""

import logging

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from cuecard.core.codec import well_formed
from cuecard.core.errors import OverloadError, StoreError, WaitingError
from cuecard.desk import BusyError, SessionError

RETRY_SECONDS = 1
STATUSES = {
    "bad_request": 400,
    "unauthorized": 401,
    "token_expired": 401,
    "forbidden": 403,
    "not_found": 404,
    "wrong_method": 405,
    "too_slow": 408,
    "conflict": 409,
    "too_large": 413,
    "not_json": 415,
    "wrong_host": 421,
    "invalid": 422,
    "session_busy": 429,
    "internal": 500,
    "overloaded": 503,
    "database_unavailable": 503,
}
AGAIN = "Send the same request again shortly."

log = logging.getLogger("cuecard")


class Failure(BaseModel):
    error: str = Field(description=f"One of {', '.join(STATUSES)}.")
    message: str
    retry_after: int | None = Field(default=None, description="Seconds, if the request is worth repeating.")


class RequestError(Exception):
    """Its message is fit for any caller to read."""

    def __init__(self, error: str, message: str) -> None:
        super().__init__(message)
        self.status = STATUSES[error]
        wait = RETRY_SECONDS if self.status in (429, 503) else None
        self.failure = Failure(error=error, message=message, retry_after=wait)

    def response(self) -> JSONResponse:
        headers = {"WWW-Authenticate": "Bearer"} if self.status == 401 else {}
        if self.failure.retry_after:
            headers["Retry-After"] = str(self.failure.retry_after)
        return JSONResponse(self.failure.model_dump(), self.status, headers)


def explain(error: Exception) -> RequestError:
    match error:
        case RequestError():
            return error
        case RequestValidationError():
            causes = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            return RequestError("invalid", well_formed("; ".join(causes)))
        case HTTPException():
            names = (name for name, status in STATUSES.items() if status == error.status_code)
            return RequestError(next(names, "bad_request"), error.detail)
        case OverloadError():
            return RequestError("overloaded", f"{error} {AGAIN}")
        case BusyError():
            return RequestError("session_busy", f"The session is busy with another turn. {AGAIN}")
        case WaitingError():
            return RequestError("conflict", str(error))
        case SessionError():
            return RequestError("not_found", str(error))
        case StoreError():
            return RequestError("database_unavailable", f"The database is unavailable. {AGAIN}")
    log.error("A request failed", exc_info=error)
    return RequestError("internal", "The request failed. The server's log has the cause.")
