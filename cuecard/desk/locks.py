"""One holder of a session at a time. A waiting task holds neither a thread nor a connection."""

import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from typing import TypeVar

from cuecard.core.bridge import pause, run_io
from cuecard.core.errors import StoreError
from cuecard.stores.database import Database

T = TypeVar("T")

FIRST_PAUSE, LONGEST_PAUSE = 0.002, 0.05


class BusyError(StoreError):
    """Another turn kept the session's lock for too long."""


class Locks:
    def __init__(self, db: Database, seconds: float) -> None:
        self._db, self._seconds = db, seconds
        self._queues: dict[str, deque[_Ticket]] = {}
        self._changed = threading.Condition()
        self.entrance: Callable[[], AbstractAsyncContextManager[None]] = nullcontext
        """Held while a turn tries for its lock. A server sets it, to begin only a few turns at a time."""

    @asynccontextmanager
    async def hold(self, id: str, first: Callable[[bool], T]) -> AsyncIterator[T]:
        """Wait for the lock, in order of arrival within this desk, and give the result of `first`.

        `first` runs in the same trip to a thread as the lock is taken, and is told whether it had to wait.
        """
        ticket, delay = _Ticket(self._db, id), FIRST_PAUSE
        deadline = time.monotonic() + self._seconds
        with self._changed:
            queue = self._queues.setdefault(id, deque())
            queue.append(ticket)

        def attempt() -> list[T]:
            return [first(delay > FIRST_PAUSE)] if ticket.take() else []

        async def enter() -> list[T]:
            async with self.entrance():
                return await run_io(attempt)

        def leave() -> None:
            try:
                ticket.give_up()
            finally:
                with self._changed:
                    if ticket in queue:
                        queue.remove(ticket)
                        if not queue:
                            del self._queues[id]
                            self._changed.notify_all()

        try:
            while not (result := await enter() if queue[0] is ticket else []):
                if time.monotonic() > deadline:
                    raise BusyError(
                        f"The session '{id}' was busy with another turn for {self._seconds:g} s. Try again."
                    )
                await pause(delay)
                delay = min(delay * 1.5, LONGEST_PAUSE)
            yield result[0]
        finally:
            try:
                if self._db.is_remote:
                    await run_io(leave)
                else:
                    leave()
            except BaseException:
                # A cancelled task's trip to a thread may never start.
                leave()
                raise

    def wait_until_free(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._queues, self._seconds)


class _Ticket:
    """A cancelled task may give up while its thread is still taking the lock."""

    def __init__(self, db: Database, id: str) -> None:
        self._db, self._id = db, id
        self._mutex = threading.Lock()
        self._held = self._over = False

    def take(self) -> bool:
        with self._mutex:
            self._held = not self._over and self._db.try_lock(self._id)
            return self._held

    def give_up(self) -> None:
        with self._mutex:
            held, self._held, self._over = self._held, False, True
            if held:
                self._db.unlock(self._id)
