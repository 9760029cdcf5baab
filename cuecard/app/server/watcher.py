"""One task for each worker asks the database which sessions have changed, and wakes their streams."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import Context

from cuecard.core.errors import StoreError
from cuecard.core.threads import to_thread
from cuecard.stores import changes
from cuecard.stores.database import Database

POLL_SECONDS = 0.2
RECENT_SECONDS = 2
SWEEP_SECONDS = 3
"""A sweep looks up each watched session, to find deletions and the turns of a worker with a slow clock."""


class Watcher:
    def __init__(self, db: Database) -> None:
        self.streams = 0
        self._db = db
        self._bells: dict[str, set[asyncio.Event]] = {}
        self._versions: dict[str, str] = {}
        self._task: asyncio.Task[None] | None = None

    def count(self, session: str) -> int:
        return len(self._bells.get(session, ()))

    @contextmanager
    def watch(self, session: str) -> Iterator[asyncio.Event]:
        """An event that is set whenever the session may have changed."""
        bell = asyncio.Event()
        self._bells.setdefault(session, set()).add(bell)
        self.streams += 1
        if self._task is None or self._task.done():
            # It outlives the request that starts it, and must not keep that request's context.
            self._task = asyncio.create_task(self._poll(), context=Context())
        try:
            yield bell
        finally:
            self.streams -= 1
            self._bells[session].remove(bell)
            if not self._bells[session]:
                del self._bells[session]
                self._versions.pop(session, None)

    async def _poll(self) -> None:
        swept = time.monotonic()
        while self._bells:
            await asyncio.sleep(POLL_SECONDS)
            # After an outage, the next sweep finds all that was missed.
            with suppress(StoreError):
                if time.monotonic() - swept < SWEEP_SECONDS:
                    since = time.time() - RECENT_SECONDS
                    self._ring(await to_thread(changes.recent_versions, self._db, since))
                else:
                    self._ring(await to_thread(changes.versions, self._db, list(self._bells)))
                    swept = time.monotonic()

    def _ring(self, versions: dict[str, str]) -> None:
        for session, version in versions.items():
            if session in self._bells and self._versions.get(session) != version:
                self._versions[session] = version
                for bell in self._bells[session]:
                    bell.set()
