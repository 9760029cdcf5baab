"""The database of many machines. Everything lies in a schema named `cuecard`.

Nothing outlasts a transaction on the server, neither a setting nor a prepared statement nor a lock, so a
pooler may give each transaction another connection.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from cuecard.core.errors import StoreError
from cuecard.stores.database import FORMAT, Connection, Cursor, Database, lock_number, migrate
from cuecard.stores.postgres_links import Dialer, TimedConnection

CONNECTIONS = 8
"""For each desk, besides the one that holds its locks."""
WAIT_SECONDS = 10
DEFAULTS = {
    "connect_timeout": "5",
    "application_name": "cuecard",
    "tcp_user_timeout": "15000",
    "keepalives_idle": "10",
}
# The server gives up on a statement before the client does, so a client's time-out means a silent server.
_LIMITS = "SET LOCAL search_path = cuecard; SET LOCAL statement_timeout = '8s';"
_BEGIN = f"BEGIN; {_LIMITS} SET LOCAL idle_in_transaction_session_timeout = '30s'"
_BEGIN_LOCKING = (
    # At this level an open transaction keeps no snapshot, so it does not hold vacuum back.
    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 0;"
    # A machine that loses power closes no socket, and its locks must not outlive it by hours.
    "SET LOCAL tcp_keepalives_idle = 10; SET LOCAL tcp_keepalives_interval = 5;"
    "SET LOCAL tcp_keepalives_count = 3;"
)


class Postgres(Database):
    """Connections are made by the caller that needs one, so an outage gives its real cause at once.

    psycopg's own pool connects in the background, backs off for minutes and reports only a time-out.
    """

    failures = psycopg.Error
    is_remote = True

    def __init__(self, url: str, *, create: bool = True) -> None:
        options = _options(url)
        host, port, database = (options.get(key) for key in ("host", "port", "dbname"))
        self.name = f"postgresql://{host or ''}{f':{port}' if port else ''}/{database or ''}"
        self._idle: list[TimedConnection] = []
        self._free = threading.BoundedSemaphore(CONNECTIONS)
        self._dialer = Dialer(options)
        self._locks = _AdvisoryLocks(self._dialer)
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

    @contextmanager
    def _connection(self, *, atomic: bool) -> Iterator[Connection]:
        if not self._free.acquire(timeout=WAIT_SECONDS):
            raise TimeoutError(f"all {CONNECTIONS} connections stayed busy for {WAIT_SECONDS} s")
        link = None
        try:
            with suppress(IndexError):
                link = self._idle.pop()
            link = self._dialer.working(link)
            if not atomic:
                yield _Statement(link)
                return
            link.execute(_BEGIN)
            try:
                yield _Transaction(link)
            except Exception:
                with suppress(psycopg.Error):
                    link.rollback()
                raise
            link.commit()
        finally:
            if link and not self.closed and link.info.transaction_status == TransactionStatus.IDLE:
                self._idle.append(link)
            elif link:
                link.close()
            self._free.release()

    def try_lock(self, name: str) -> bool:
        with self.explained():
            return self._locks.take(lock_number(name))

    def unlock(self, name: str) -> None:
        # A connection that has failed has lost its locks already.
        with suppress(psycopg.Error):
            self._locks.release(lock_number(name))

    def shred(self, *, waits: bool = True) -> bool:
        """Dead rows are autovacuum's to remove."""
        return True

    def close(self) -> None:
        self.closed = True
        self._locks.close()
        for link in self._idle:
            link.close()


class _AdvisoryLocks:
    """All on one connection, which stays in a transaction for as long as it holds any.

    That keeps it on one connection behind a pooler, and the pooler closes that if this process dies.
    """

    def __init__(self, dialer: Dialer) -> None:
        self._dialer, self._mutex = dialer, threading.Lock()
        self._link: TimedConnection | None = None
        self._held: set[int] = set()

    def take(self, number: int) -> bool:
        with self._using():
            link = self._dialer.working(self._link)
            if link is not self._link:
                self._link, self._held = link, set()
            begin = "" if self._held else _BEGIN_LOCKING
            taken = bool(_last(link.execute(f"{begin} SELECT pg_try_advisory_lock({number})")).fetchone()[0])
            if taken:
                self._held.add(number)
            elif not self._held:
                link.commit()
            return taken

    def release(self, number: int) -> None:
        with self._using():
            if self._link and number in self._held:
                self._held.remove(number)
                self._link.execute(f"SELECT pg_advisory_unlock({number}); {'' if self._held else 'COMMIT'}")

    def close(self) -> None:
        with self._mutex:
            if self._link:
                self._link.close()

    @contextmanager
    def _using(self) -> Iterator[None]:
        """After a failure it is not known which locks are held, so all are given up."""
        with self._mutex:
            try:
                yield
            except BaseException:
                if self._link:
                    self._link.close()
                self._held = set()
                raise


class _Transaction:
    def __init__(self, link: TimedConnection) -> None:
        self._link = link

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Cursor:
        return self._link.execute(_placeholders(sql), parameters)


class _Statement(_Transaction):
    """A statement and its settings go in one message, which the server runs as one transaction."""

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Cursor:
        return _last(psycopg.ClientCursor(self._link).execute(_LIMITS + _placeholders(sql), parameters))


def _placeholders(sql: str) -> str:
    return sql.replace("%", "%%").replace("?", "%s")


def _last(cursor: psycopg.Cursor[Any]) -> Cursor:
    return cursor.set_result(-1)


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
