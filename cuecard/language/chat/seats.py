"""A queue for a server that takes only so many calls at once. Threads and event loops share it."""

import asyncio
import math
import threading
import time
from collections import deque
from concurrent.futures import Future
from functools import partial

from cuecard.core.bridge import run_io

CALM_SECONDS = 5
"""How long after a refusal the limit starts to grow again."""


class Seats:
    """Lets in at most `most` calls, first come first served, and fewer while the server turns some away."""

    def __init__(self, most: int | None = None) -> None:
        self.most = self.limit = most or math.inf
        self._taken, self._refused_at = 0, -math.inf
        self._waiting: deque[Future[None]] = deque()
        self._lock = threading.Lock()

    async def take(self, seconds: float, *, again: bool = False) -> None:
        """Wait for a seat, or raise `TimeoutError`. A call that is made `again` keeps its place in front."""
        with self._lock:
            if self._taken < self.limit and not self._waiting:
                self._taken += 1
                return
            ticket: Future[None] = Future()
            (self._waiting.appendleft if again else self._waiting.append)(ticket)
        try:
            await run_io(
                partial(ticket.result, seconds),
                lambda: asyncio.wait_for(asyncio.shield(asyncio.wrap_future(ticket)), seconds),
            )
        except BaseException:
            with self._lock:
                if ticket.done():
                    self._free()
                else:
                    self._waiting.remove(ticket)
            raise

    def leave(self, *, refused: bool = False) -> bool:
        """Give a seat back. Returns whether the server `refused` the call while it had others of ours."""
        with self._lock:
            others = self._taken - 1
            if refused:
                self._refused_at = time.monotonic()
                self.limit = min(self.limit, others or self.limit)
            elif self._waiting and time.monotonic() - self._refused_at > CALM_SECONDS:
                self.limit = min(self.limit + 1, self.most)
            self._free()
        return refused and others > 0

    def _free(self) -> None:
        self._taken -= 1
        while self._waiting and self._taken < self.limit:
            self._taken += 1
            self._waiting.popleft().set_result(None)
