"""What the routes share: the desk, the limits, the metrics, and who may open what."""

import asyncio
import hmac
import time
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import Annotated

from fastapi import Depends, Path, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from cuecard.app.server.capacity import Capacity, Gate, entrance, seat
from cuecard.app.server.failures import RequestError, explain, log
from cuecard.app.server.metrics import Metrics
from cuecard.app.server.tokens import Tokens, digest
from cuecard.app.server.watcher import Watcher
from cuecard.core.errors import CuecardError
from cuecard.core.record import Turn
from cuecard.core.threads import to_thread
from cuecard.desk import Desk, Session
from cuecard.testing.conversations.suite import own_tests, read_suite

SHORTEST_KEY = 16
QUIET_SECONDS = 30
"""An outage fails every request alike, so its cause is logged once in this time."""


def checked_key(key: str) -> str:
    key = key.strip()
    if len(key) < SHORTEST_KEY or not (key.isascii() and key.isprintable()) or " " in key:
        raise CuecardError(
            f"The key must be {SHORTEST_KEY} or more ASCII characters with no space. "
            "`openssl rand -hex 32` makes one."
        )
    return key


class Service:
    def __init__(self, desk: Desk, key: str, guests: bool, capacity: Capacity, token_seconds: float) -> None:
        self.desk, self.guests, self._key = desk, guests, digest(checked_key(key))
        self.tokens = Tokens(desk, token_seconds)
        self.gate, self.metrics = Gate(capacity), Metrics()
        self.watcher = Watcher(desk.db)
        self.tasks: set[asyncio.Task[None]] = set()
        """The event loop keeps only weak references."""
        self._logged: dict[str, float] = {}
        desk.quick_listeners.append(self.metrics.turn)
        desk.locks.entrance = entrance
        if desk.chat:
            desk.chat.seat = seat

    @cached_property
    def test_customers(self) -> list[str]:
        """The customers in the assistant's own conversation tests, whom the inspector offers to play."""
        path = self.desk.assistant.path
        cases = read_suite(own_tests(path)).conversations if path else []
        customers = (case.context["customer"] for case in cases)
        return list(dict.fromkeys(each for each in customers if isinstance(each, str)))

    def is_key(self, secret: str) -> bool:
        return hmac.compare_digest(digest(secret), self._key)

    def unlock(self, id: str, secret: str) -> Session:
        session = self.desk.find(id)
        if not self.is_key(secret):
            return self.tokens.check(session, secret)
        if session:
            return session
        raise RequestError("not_found", "There is no such session.")

    async def run(self, session: Session, turn: Callable[[], Awaitable[Turn]]) -> Turn:
        with self.gate.turn(session.id):
            return await turn()

    def failed(self, error: Exception) -> RequestError:
        explained = explain(error)
        self.metrics.failure(explained.failure.error)
        if explained.failure.error == "database_unavailable":
            self._log_once(str(error))
        return explained

    def _log_once(self, cause: str) -> None:
        now = time.monotonic()
        self._logged = {said: at for said, at in self._logged.items() if now - at < QUIET_SECONDS}
        if cause not in self._logged:
            self._logged[cause] = now
            log.error("%s", cause)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Id = Annotated[str, Path(description="The session.")]
Shared = Annotated[Service, Depends(_service)]
Credentials = Annotated[
    HTTPAuthorizationCredentials | None,
    Depends(HTTPBearer(auto_error=False, description="A session's token, or the operator's key.")),
]


async def operator(service: Shared, given: Credentials) -> None:
    if not (given and service.is_key(given.credentials)):
        raise RequestError("unauthorized", "Send the operator's key, as Authorization: Bearer KEY.")


async def _session(id: Id, service: Shared, given: Credentials) -> Session:
    if not given:
        raise RequestError("unauthorized", "Send the session's token, as Authorization: Bearer TOKEN.")
    return await to_thread(service.unlock, id, given.credentials)


async def _session_with_room(id: Id, service: Shared, given: Credentials) -> Session:
    """A full server says so before the token is looked up, which would queue behind its turns."""
    service.gate.check_room()
    return await _session(id, service, given)


Unlocked = Annotated[Session, Depends(_session)]
Admitted = Annotated[Session, Depends(_session_with_room)]
