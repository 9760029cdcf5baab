"""Sessions' tokens. Each is 256 random bits, so a fast hash with no salt is enough to keep of it."""

import hmac
import secrets
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from cuecard.app.server.bodies import Opened
from cuecard.app.server.failures import RequestError
from cuecard.desk import Desk, Session
from cuecard.stores.sessions import swap_meta

TOKEN_SECONDS = 86_400

# Their places in a session's meta.
_HASH, _EXPIRES, _EARLIER = "token_sha256", "token_expires", "token_earlier"


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


class Tokens:
    def __init__(self, desk: Desk, seconds: float) -> None:
        self._desk, self._seconds = desk, seconds

    async def open(self, **settings: Any) -> Opened:
        token, meta = self._new()
        return _opened(await self._desk.asession(meta=meta, **settings), token, meta)

    def replace(self, session: Session) -> Opened:
        """A new token, and an end to all earlier ones."""
        token, meta = self._new()
        session.set_meta(session.meta | meta)
        return _opened(session, token, meta)

    def renew(self, session: Session, secret: str) -> Opened:
        """A new token for a valid one. That lasts out its time, since the answer may be lost on its way."""
        while True:
            stored, (token, meta) = session.meta, self._new()
            meta[_EARLIER] = [digest(secret), self._expiry(stored, secret)]
            if swap_meta(self._desk.db, session.id, stored, stored | meta):
                return _opened(session, token, meta)

    def check(self, session: Session | None, secret: str) -> Session:
        """A session that does not exist looks the same as a wrong token."""
        stored = session.meta if session else {}
        expires = self._expiry(stored, secret)
        assert session
        if _EXPIRES not in stored:
            # A token from before tokens had a lifetime begins it with its next use.
            swap_meta(self._desk.db, session.id, stored, stored | {_EXPIRES: expires})
        return session

    def _expiry(self, meta: dict[str, Any], secret: str) -> float:
        """When the token expires, if it is valid now."""
        now = self._desk.now().timestamp()
        current = meta.get(_HASH, ""), meta.get(_EXPIRES, now + self._seconds)
        for known, expires in filter(None, (current, meta.get(_EARLIER))):
            if hmac.compare_digest(digest(secret), known):
                if expires <= now:
                    raise RequestError(
                        "token_expired", "The token has expired. The operator gives a new one."
                    )
                return float(expires)
        raise RequestError("unauthorized", "The token does not open this session.")

    def _new(self) -> tuple[str, dict[str, Any]]:
        token, expires = new_secret(), int(self._desk.now().timestamp()) + self._seconds
        return token, {_HASH: digest(token), _EXPIRES: expires, _EARLIER: None}


def _opened(session: Session, token: str, meta: dict[str, Any]) -> Opened:
    return Opened(id=session.id, token=token, expires=datetime.fromtimestamp(meta[_EXPIRES], UTC))
