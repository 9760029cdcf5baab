"""The database of one machine: a file that any number of processes share, or memory."""

import logging
import os
import sqlite3
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from cuecard.core.errors import StoreError
from cuecard.stores.database import FORMAT, Connection, Database, lock_number, migrate

APPLICATION_ID = int.from_bytes(b"cuec")
BUSY_SECONDS = 10
BRIEF_MILLISECONDS = 50
"""How long a routine checkpoint waits for other processes. Turns queue behind it meanwhile."""

log = logging.getLogger("cuecard")


class Sqlite(Database):
    failures = sqlite3.Error

    def __init__(self, path: str | Path | None) -> None:
        file = None if path in (None, ":memory:") else Path(str(path)).expanduser().resolve()
        self.name = str(path) if file else "in memory"
        self.lasts = file is not None
        self._mutex = threading.RLock()
        with self.explained():
            if file:
                _create_private(file)
            self._db = sqlite3.connect(
                file or ":memory:", BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            try:
                self._set_up(file)
            except BaseException:
                self._db.close()
                raise

    def _set_up(self, file: Path | None) -> None:
        self._format()
        self._locks = _lock_file(file) if file else None
        # Changing the journal mode does not wait for a busy file, so processes that start together queue.
        with self._locks.alone() if self._locks else self._mutex:
            for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
                self._db.execute(f"PRAGMA {pragma}")
            if (found := self._format()) < FORMAT:
                with self.transaction() as db:
                    migrate(db, found)
                    db.execute(f"PRAGMA application_id={APPLICATION_ID}")
                    db.execute(f"PRAGMA user_version={FORMAT}")

    def _format(self) -> int:
        """0 for a file that has none of our tables yet."""
        owner, version, tables = self._db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if owner == APPLICATION_ID:
            self.check_format(version)
        elif owner or version or (tables and not self.has_saver_tables()):
            raise StoreError(f"{self.name} is not a database of cuecard's sessions. Name another file.")
        return int(version)

    def has_saver_tables(self) -> bool:
        """Whether it has the tables of LangGraph's `SqliteSaver`, as format 1's checkpoint files do."""
        columns = "SELECT name FROM pragma_table_info(?)"
        return all(("checkpoint_ns",) in self.query(columns, [table]) for table in ("checkpoints", "writes"))

    @contextmanager
    def _connection(self, *, atomic: bool) -> Iterator[Connection]:
        # Behind a file that another program has locked, each thread in the queue would wait its own time.
        if not self._mutex.acquire(timeout=BUSY_SECONDS):
            raise TimeoutError(f"it stayed busy for {BUSY_SECONDS} s")
        try:
            if atomic:
                self._db.execute("BEGIN IMMEDIATE")
            with self._db if atomic else nullcontext():
                yield self._db
        finally:
            self._mutex.release()

    def try_lock(self, name: str) -> bool:
        with self.explained():
            return not self._locks or self._locks.take(lock_number(name))

    def unlock(self, name: str) -> None:
        if self._locks:
            self._locks.release(lock_number(name))

    def shred(self, *, waits: bool = True) -> bool:
        """`secure_delete` has zeroed the free space, which leaves the old pages in the write-ahead log."""
        with self.explained(), self._connection(atomic=False) as db:
            db.execute(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000 if waits else BRIEF_MILLISECONDS}")
            try:
                busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            finally:
                db.execute(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000}")
        if busy and waits:
            log.warning(
                "Another program is using %s, so deleted rows stay in its files until that ends and "
                "the next deletion is made.",
                self.name,
            )
        return not busy

    def close(self) -> None:
        with self._mutex:
            self.closed = True
            self._db.close()


class _LockFile:
    """One byte of an empty file for each lock. The system frees them when a process dies."""

    def __init__(self, path: str) -> None:
        self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        self._held: set[int] = set()
        self._mutex = threading.Lock()

    def take(self, offset: int) -> bool:
        with self._mutex:
            # The system would grant a process its own lock again.
            if offset in self._held:
                return False
            try:
                _set_lock(self._file, offset, held=True)
            except (BlockingIOError, PermissionError):
                return False
            self._held.add(offset)
            return True

    def release(self, offset: int) -> None:
        with self._mutex:
            self._held.remove(offset)
            _set_lock(self._file, offset, held=False)

    @contextmanager
    def alone(self) -> Iterator[None]:
        for _ in range(BUSY_SECONDS * 100):
            if self.take(0):
                break
            time.sleep(0.01)
        else:
            raise TimeoutError("another process is still setting it up")
        try:
            yield
        finally:
            self.release(0)


_opening = threading.Lock()
_open_files: dict[tuple[int, int], _LockFile] = {}


def _create_private(database: Path) -> None:
    """It will hold what customers said. SQLite gives its -wal and -shm files the same mode."""
    if database.is_dir():
        raise IsADirectoryError("it is a folder. Name a file.")
    # Closing a descriptor drops the process's locks on the file, so no thread may connect meanwhile.
    with _opening, suppress(FileExistsError):
        database.touch(0o600, exist_ok=False)


def _lock_file(database: Path) -> _LockFile:
    """A process opens it once and never closes it, because closing any descriptor drops all of its locks."""
    path = Path(f"{database}-locks")
    with _opening:
        if not path.exists() or _identity(path) not in _open_files:
            opened = _LockFile(str(path))
            _open_files[_identity(path)] = opened
        return _open_files[_identity(path)]


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


if sys.platform == "win32":
    import msvcrt

    def _set_lock(file: int, offset: int, *, held: bool) -> None:
        os.lseek(file, offset, os.SEEK_SET)
        msvcrt.locking(file, msvcrt.LK_NBLCK if held else msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _set_lock(file: int, offset: int, *, held: bool) -> None:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB if held else fcntl.LOCK_UN, 1, offset)
