"""What the routes share: the desk, the limits, the metrics, and who may open what."""

import asyncio
import hmac
import secrets
import time
from collections.abc import Awaitable, Callable
from hashlib import sha256
from typing import Annotated, Any

from fastapi import Depends, Path, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from cuecard.app.server.bodies import Opened
from cuecard.app.server.capacity import Capacity, Gate, seat
from cuecard.app.server.failures import RequestError, explain, log
from cuecard.app.server.metrics import Metrics
from cuecard.core.errors import CuecardError
from cuecard.core.record import Turn
from cuecard.desk import Desk, Session

SHORTEST_KEY = 16
QUIET_SECONDS = 30
"""An outage fails every request alike, so its cause is logged once in this time."""
TOKEN = "token_sha256"
"""Its place in a session's meta. A token is 256 random bits, so a fast hash with no salt is enough."""


def checked_key(key: str) -> str:
    key = key.strip()
    if len(key) < SHORTEST_KEY or not (key.isascii() and key.isprintable()) or " " in key:
        raise CuecardError(
            f"The key must be {SHORTEST_KEY} or more ASCII characters with no space. "
            "`openssl rand -hex 32` makes one."
        )
    return key


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


class Service:
    def __init__(self, desk: Desk, key: str, guests: bool, capacity: Capacity) -> None:
        self.desk, self.guests, self._key = desk, guests, _digest(checked_key(key))
        self.gate, self.metrics = Gate(capacity), Metrics()
        self.tasks: set[asyncio.Task[None]] = set()
        """The event loop keeps only weak references."""
        self._logged: dict[str, float] = {}
        desk.quick_listeners.append(self.metrics.turn)
        if desk.chat:
            desk.chat.seat = seat

    def is_key(self, secret: str) -> bool:
        return hmac.compare_digest(_digest(secret), self._key)

    async def open(self, **settings: Any) -> Opened:
        token = new_secret()
        session = await self.desk.asession(meta={TOKEN: _digest(token)}, **settings)
        return Opened(id=session.id, token=token)

    def renew(self, session: Session) -> Opened:
        token = new_secret()
        session.set_meta(session.meta | {TOKEN: _digest(token)})
        return Opened(id=session.id, token=token)

    def unlock(self, id: str, secret: str) -> Session:
        """Without the key, a session that does not exist looks the same as a wrong token."""
        session = self.desk.find(id)
        if self.is_key(secret):
            if session:
                return session
            raise RequestError("not_found", "There is no such session.")
        if session and hmac.compare_digest(_digest(secret), session.meta.get(TOKEN, "")):
            return session
        raise RequestError("unauthorized", "The token does not open this session.")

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
    return await asyncio.to_thread(service.unlock, id, given.credentials)


async def _session_with_room(id: Id, service: Shared, given: Credentials) -> Session:
    """A full server says so before the token is looked up, which would queue behind its turns."""
    service.gate.check_room()
    return await _session(id, service, given)


Unlocked = Annotated[Session, Depends(_session)]
Admitted = Annotated[Session, Depends(_session_with_room)]
