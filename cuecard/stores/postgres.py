"""The database of many machines. Everything lies in a schema named `cuecard`."""

import selectors
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from cuecard.core.errors import StoreError
from cuecard.stores.database import FORMAT, Connection, Cursor, Database, lock_number, migrate

CONNECTIONS = 8
"""For each desk, besides the one that holds its locks."""
WAIT_SECONDS = 10
RETRY_SECONDS = 0.25
"""After a failed connection, callers get its error for this long instead of queueing to fail."""
DEFAULTS = {
    "connect_timeout": "5",
    "application_name": "cuecard",
    "tcp_user_timeout": "15000",
    "keepalives_idle": "10",
}
SETTINGS = (
    "SET search_path = cuecard; SET lock_timeout = '10s'; SET idle_in_transaction_session_timeout = '30s';"
    # A machine that loses power closes no socket, and its locks must not outlive it by hours.
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
)

Link = psycopg.Connection[Any]


class Postgres(Database):
    """Connections are made by the caller that needs one, so an outage gives its real cause at once.

    psycopg's own pool connects in the background, backs off for minutes and reports only a time-out.
    """

    failures = psycopg.Error
    is_remote = True

    def __init__(self, url: str, *, create: bool = True) -> None:
        self._options = _options(url)
        host, port, database = (self._options.get(key) for key in ("host", "port", "dbname"))
        self.name = f"postgresql://{host or ''}{f':{port}' if port else ''}/{database or ''}"
        self._idle: list[Link] = []
        self._free = threading.BoundedSemaphore(CONNECTIONS)
        self._down: tuple[float, str] = (0, "")
        self._locker: Link | None = None
        self._locking = threading.Lock()
        try:
            self._set_up(create)
        except BaseException:
            self.close()
            raise

    def _set_up(self, create: bool) -> None:
        with self.transaction() as db:
            db.execute("SELECT pg_advisory_xact_lock(0, ?)", [lock_number("cuecard") % 2**31])
            found = db.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'cuecard'").fetchall()
            if ("cuecard_format",) in found:
                self.check_format(version := db.execute("SELECT version FROM cuecard_format").fetchone()[0])
                if version < FORMAT:
                    migrate(db, version)
                    db.execute(f"UPDATE cuecard_format SET version = {FORMAT}")
                return
            if found:
                raise StoreError(f"The schema 'cuecard' of {self.name} holds tables that are not cuecard's.")
            if not create:
                raise StoreError(f"There is no database of cuecard's sessions at {self.name}.")
            # IF NOT EXISTS would need the right to create schemas even where one has been made for us.
            if not db.execute("SELECT 1 FROM pg_namespace WHERE nspname = 'cuecard'").fetchone():
                db.execute("CREATE SCHEMA cuecard")
            migrate(db, 0)
            db.execute(f"CREATE TABLE cuecard_format AS SELECT {FORMAT} AS version")

    def _connect(self) -> Link:
        until, cause = self._down
        if time.monotonic() < until:
            raise psycopg.OperationalError(cause)
        try:
            link = psycopg.connect(autocommit=True, **self._options)
        except psycopg.OperationalError as error:
            self._down = time.monotonic() + RETRY_SECONDS, str(error)
            raise
        link.execute(SETTINGS)
        return link

    def _working(self, link: Link | None) -> Link:
        """An idle connection has something to read only when the server has hung up."""
        if link and not link.closed:
            with selectors.DefaultSelector() as selector:
                selector.register(link.fileno(), selectors.EVENT_READ)
                if not selector.select(0):
                    return link
            link.close()
        return self._connect()

    @contextmanager
    def _connection(self, *, atomic: bool) -> Iterator[Connection]:
        if not self._free.acquire(timeout=WAIT_SECONDS):
            raise TimeoutError(f"all {CONNECTIONS} connections stayed busy for {WAIT_SECONDS} s")
        link = None
        try:
            with suppress(IndexError):
                link = self._idle.pop()
            link = self._working(link)
            with link.transaction() if atomic else nullcontext():
                yield _Dialect(link)
        finally:
            if link and not self.closed and link.info.transaction_status == TransactionStatus.IDLE:
                self._idle.append(link)
            elif link:
                link.close()
            self._free.release()

    def try_lock(self, name: str) -> bool:
        with self.explained(), self._locking:
            self._locker = self._working(self._locker)
            cursor = self._locker.execute("SELECT pg_try_advisory_lock(%s)", [lock_number(name)])
            return bool(cursor.fetchall()[0][0])

    def unlock(self, name: str) -> None:
        # A connection that has failed has lost its locks already.
        with self._locking, suppress(psycopg.OperationalError):
            if self._locker:
                self._locker.execute("SELECT pg_advisory_unlock(%s)", [lock_number(name)])

    def shred(self) -> None:
        """Dead rows are autovacuum's to remove."""

    def close(self) -> None:
        self.closed = True
        with self._locking:
            for link in filter(None, [self._locker, *self._idle]):
                link.close()


class _Dialect:
    def __init__(self, link: Link) -> None:
        self._link = link

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Cursor:
        return self._link.execute(sql.replace("%", "%%").replace("?", "%s"), parameters)


def _options(url: str) -> dict[str, Any]:
    """libpq quotes what it cannot parse, and takes the rest of a password with a bare @ or / for the host."""
    address = url.partition("://")[2].partition("?")[0]
    user, _, place = address.partition("@")
    with suppress(psycopg.Error):
        if "@" not in place and not (place and "/" in user):
            options = conninfo_to_dict(url)
            if str(options.get("port", "")).replace(",", "").isdigit() or "port" not in options:
                return DEFAULTS | options
    raise StoreError(
        "The database URL cannot be read. Write postgresql://user:password@host:5432/name, "
        "with special characters percent-encoded."
    )
