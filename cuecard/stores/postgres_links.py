"""Connections to PostgreSQL on which nothing waits for ever, even if the server is frozen."""

import selectors
import threading
import time
from typing import Any

import psycopg
from psycopg.errors import ConnectionTimeout
from psycopg.pq import TransactionStatus

ANSWER_SECONDS = 10.0
RETRY_SECONDS = 0.25
"""After a failure, callers get its error for this long instead of queueing to fail."""
SILENT_RETRY_SECONDS = 2.0
"""The same once the server has been silent, so that the later steps of one turn do not each wait anew."""
PROBE_SECONDS = 1.0
"""After that, one caller tries to connect. The others wait for it only until it has tried for this long.

It is also all that a statement gets on an older connection, until the silent server has been heard again.
"""


class TimedConnection(psycopg.Connection[Any]):
    """The kernel of a frozen server still acknowledges packets, so no TCP time-out ends a wait for it."""

    made: float
    dialer: "Dialer"

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        began, seconds = time.monotonic(), PROBE_SECONDS if self.dialer.is_silent else ANSWER_SECONDS
        try:
            return super().wait(gen, interval, seconds)
        except psycopg.OperationalError:
            if time.monotonic() < began + seconds:
                raise
        self.close()
        self.dialer.fell_silent(cause := f"it gave no answer in {seconds:g} s")
        raise psycopg.OperationalError(cause)


class Dialer:
    """Makes connections. While the server is down, it lets one caller at a time find that out."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options
        self._failed_at = self._silent_at = float("-inf")
        self.is_silent = False
        self._cause = ""
        """Of the last failure. It is empty once a connection has been made again."""
        self._probing, self._probe_began = threading.Lock(), 0.0

    def working(self, link: TimedConnection | None) -> TimedConnection:
        """`link` or, if the server has hung up on it or has been silent since it was made, a new one."""
        if link and not link.closed:
            # One that is in a transaction holds locks, which only its own failure may end.
            is_trusted = link.made > self._silent_at or link.info.transaction_status != TransactionStatus.IDLE
            if is_trusted and not _has_hung_up(link):
                return link
            link.close()
        if not self._cause:
            return self._connect()
        patience = max(self._probe_began + PROBE_SECONDS - time.monotonic(), 0)
        if not self._probing.acquire(timeout=patience):
            raise psycopg.OperationalError(self._cause)
        try:
            rest = SILENT_RETRY_SECONDS if self.is_silent else RETRY_SECONDS
            if self._cause and time.monotonic() < self._failed_at + rest:
                raise psycopg.OperationalError(self._cause)
            self._probe_began = time.monotonic()
            return self._connect()
        finally:
            self._probing.release()

    def _connect(self) -> TimedConnection:
        try:
            link = TimedConnection.connect(autocommit=True, prepare_threshold=None, **self._options)
        except psycopg.OperationalError as error:
            (self.fell_silent if isinstance(error, ConnectionTimeout) else self._fail)(str(error))
            raise
        link.made, link.dialer, self._cause, self.is_silent = time.monotonic(), self, "", False
        return link

    def fell_silent(self, cause: str) -> None:
        self._fail(cause)
        self._silent_at, self.is_silent = self._failed_at, True

    def _fail(self, cause: str) -> None:
        self._failed_at, self._cause = time.monotonic(), cause


def _has_hung_up(link: TimedConnection) -> bool:
    """An idle connection has something to read only when the server has hung up."""
    with selectors.DefaultSelector() as selector:
        selector.register(link.fileno(), selectors.EVENT_READ)
        return bool(selector.select(0))
