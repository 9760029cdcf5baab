"""A time-out that does not count against a coroutine the time for which others block its event loop."""

import asyncio
from collections.abc import Callable, Coroutine, Generator
from typing import Any

TICKS = 100
SHORTEST_TICK = 0.01


class FairTimeout:
    """Awaits `call`, and expires `timeout` once it has used `seconds`.

    The time is counted in ticks. A late one counts as two at most, beside what the call itself has blocked.
    """

    def __init__(self, call: Coroutine[Any, Any, Any], seconds: float, timeout: asyncio.Timeout) -> None:
        self._call, self._left, self._timeout = call, seconds, timeout
        self._loop = asyncio.get_running_loop()
        self._tick = max(seconds / TICKS, SHORTEST_TICK)

    def __await__(self) -> Generator[Any, Any, Any]:
        resume: Callable[[Any], Any] = self._call.send
        given: Any = None
        self._start_tick()
        try:
            while True:
                began = self._loop.time()
                try:
                    awaited = resume(given)
                except StopIteration as finished:
                    return finished.value
                self._own += self._loop.time() - began
                try:
                    resume, given = self._call.send, (yield awaited)
                except BaseException as error:
                    resume, given = self._call.throw, error
        finally:
            self._timer.cancel()

    def _start_tick(self) -> None:
        self._since, self._own = self._loop.time(), 0.0
        self._timer = self._loop.call_later(min(self._tick, self._left), self._end_tick)

    def _end_tick(self) -> None:
        self._left -= min(self._loop.time() - self._since, self._own + 2 * self._tick)
        if self._left > 0:
            self._start_tick()
        else:
            self._timeout.reschedule(self._loop.time())
