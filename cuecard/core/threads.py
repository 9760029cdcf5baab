"""Threads that end when they have nothing to do, and never keep the process from exiting."""

import asyncio
import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass
class _Job:
    function: Callable[[], Any]
    future: Future[Any]
    latest: float

    def run(self) -> None:
        try:
            self.future.set_result(self.function())
        except BaseException as error:
            # Neither kind can pass through an event loop.
            is_plain = isinstance(error, Exception) and not isinstance(error, StopIteration)
            self.future.set_exception(error if is_plain else RuntimeError(f"The function raised {error!r}."))


class ThreadPool:
    """Runs at most `most` functions at once, in order. A thread with no work ends after `idle_seconds`."""

    def __init__(self, name: str, most: int, idle_seconds: float = 0) -> None:
        self._name, self._most, self._idle_seconds = name, most, idle_seconds
        self.reset()

    def reset(self) -> None:
        """Forget all threads and work, as the child of a fork must."""
        self._waiting: deque[_Job] = deque()
        self._handed: deque[_Job] = deque()
        self._busy = self._idle = 0
        self._changed = threading.Condition()

    def submit(self, function: Callable[[], T], latest: float = math.inf) -> Future[T]:
        """A function that still waits at the monotonic time `latest`, or is cancelled, never starts."""
        job = _Job(function, Future(), latest)
        with self._changed:
            if self._busy < self._most and not self._waiting:
                job.future.set_running_or_notify_cancel()
                self._hand_out(job)
            else:
                # While every thread hangs, nothing else takes what has been given up.
                while self._waiting and self._waiting[0].future.cancelled():
                    self._waiting.popleft()
                self._waiting.append(job)
        return job.future

    @contextmanager
    def not_counting(self) -> Iterator[None]:
        """While one of these threads only waits, another may take its place."""
        with self._changed:
            self._busy -= 1
            if job := self._next():
                self._hand_out(job)
        try:
            yield
        finally:
            with self._changed:
                self._busy += 1

    def _hand_out(self, job: _Job) -> None:
        if self._idle <= len(self._handed):
            threading.Thread(target=self._work, name=self._name, daemon=True).start()
            self._idle += 1
        self._busy += 1
        self._handed.append(job)
        self._changed.notify()

    def _next(self) -> _Job | None:
        while self._waiting and self._busy < self._most:
            job = self._waiting.popleft()
            if time.monotonic() > job.latest:
                job.future.cancel()
            if job.future.set_running_or_notify_cancel():
                return job
        return None

    def _work(self) -> None:
        _this_thread.pool = self
        while job := self._take():
            job.run()
            del job  # An idle thread must not keep the last result alive.
            with self._changed:
                self._busy -= 1
                self._idle += 1
                if following := self._next():
                    self._hand_out(following)

    def _take(self) -> _Job | None:
        with self._changed:
            is_spare = self._busy + self._idle - len(self._handed) > self._most
            self._changed.wait_for(lambda: self._handed, 0 if is_spare else self._idle_seconds)
            self._idle -= 1
            return self._handed.popleft() if self._handed else None


_this_thread = threading.local()

OWN = ThreadPool("cuecard", min(32, (os.cpu_count() or 1) + 4), idle_seconds=5)
"""For cuecard's own work. It is as small as asyncio's default pool, which is left to everybody else."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=OWN.reset)

_BRIEF_SECONDS = 0.05


def wait_for(event: threading.Event, seconds: float) -> None:
    """Wait for other people's code. If it is slow, a thread of `OWN` gives up its place meanwhile."""
    if getattr(_this_thread, "pool", None) is not OWN:
        event.wait(seconds)
    elif not event.wait(min(seconds, _BRIEF_SECONDS)):
        with OWN.not_counting():
            event.wait(seconds - _BRIEF_SECONDS)


async def to_thread(function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    """As `asyncio.to_thread`, on `OWN`."""
    return await asyncio.wrap_future(OWN.submit(partial(copy_context().run, function, *args, **kwargs)))


def on_thread(function: Callable[[], T]) -> Future[T]:
    """Call it at once, on a thread of its own."""
    return ThreadPool("cuecard-call", 1).submit(partial(copy_context().run, function))


def started_loop(name: str) -> asyncio.AbstractEventLoop:
    """A new event loop, running on a thread of its own until it is stopped."""

    def run() -> None:
        with closing(loop):
            loop.run_forever()

    loop = asyncio.new_event_loop()
    threading.Thread(target=run, daemon=True, name=name).start()
    return loop
