"""Calling other people's functions with a time-out, so that one that hangs does not harm the rest."""

import asyncio
import gc
import inspect
import threading
import time
import weakref
from collections.abc import Callable, Coroutine, Hashable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context, ContextVar
from functools import partial
from typing import Any

from cuecard.core.bridge import callees_context, is_blocking, on_callers_loop, run_io
from cuecard.core.loop_time import FairTimeout
from cuecard.core.threads import ThreadPool, started_loop, wait_for

MOST_THREADS = 64
MOST_MODEL_THREADS = 256
MOST_OVERDUE = 32


class CallTimeoutError(TimeoutError):
    """The function's time ran out. A `TimeoutError` that it raises itself is not one of these."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"No answer in {seconds:g} s.")


class StuckError(TimeoutError):
    """The function was not called, and will not be, because earlier calls are in its way."""


class _Lane(ThreadPool):
    """One function's threads, and those of its calls that have timed out and not returned."""

    def __init__(self, most: int) -> None:
        super().__init__("cuecard-call", most)
        self.most, self.overdue = most, set[Future[Any]]()

    def note_if_overdue(self, future: Future[Any]) -> None:
        self.overdue.add(future)
        future.add_done_callback(lambda done: self.overdue.discard(done))


class Lanes:
    """Gives each function a lane: at most `most_threads` threads, which it shares with no other.

    Each assistant has its own. Its coroutines, when a blocking caller waits for them, share one event loop,
    because async clients are bound to the loop that first used them.
    """

    def __init__(self, most_threads: int | None = None) -> None:
        self.uses_callers_loop = True
        """False puts an async caller's coroutines on that loop too, so they cannot block the caller's."""
        self._most_threads = most_threads
        self._lanes = weakref.WeakValueDictionary[Hashable, _Lane]()
        self._lock = threading.RLock()
        self._loop: asyncio.AbstractEventLoop | None = None

    async def call(self, lane: Hashable, seconds: float, function: Callable[[], Any]) -> Any:
        """Call a function, sync or async, and raise `CallTimeoutError` after `seconds`.

        A coroutine is cancelled at the deadline. A thread cannot be, so it is left to finish unheard. While
        `MOST_OVERDUE` calls of this `lane` have not, the call is refused with a `StuckError`. So is one that
        cannot start in half its time: a write that started later would be cut short, with outcome unknown.
        """
        with self._lock:
            if (found := self._lanes.get(lane)) is None:
                found = self._lanes[lane] = _Lane(self._most_threads or MOST_THREADS)
        if len(found.overdue) >= MOST_OVERDUE:
            raise StuckError(f"It was not called: {MOST_OVERDUE} earlier calls are still hanging.")
        call = _Call(found, seconds)
        result = function() if inspect.iscoroutinefunction(function) else await call.on_thread(function)
        if not inspect.iscoroutine(result):
            return result
        if self.uses_callers_loop and not is_blocking():
            return await on_callers_loop(partial(call.on_this_loop, result))
        return await call.on_loop(self._own_loop(), result)

    def _own_loop(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._loop is None:
                self._loop = loop = started_loop("cuecard-loop")
                loop.set_default_executor(LaneExecutor())
                weakref.finalize(self, loop.call_soon_threadsafe, loop.stop).atexit = False
            return self._loop


_current: ContextVar["_Call | None"] = ContextVar("cuecard_call", default=None)


class _Call:
    """One call: first on a thread if the function is sync, then on a loop if it gives a coroutine."""

    def __init__(self, lane: _Lane, seconds: float) -> None:
        self._lane, self._seconds, self._left = lane, seconds, seconds
        self._unfinished: set[Future[Any]] = set()

    async def on_thread(self, function: Callable[[], Any]) -> Any:
        began, context = time.monotonic(), callees_context()

        def timed() -> Any:
            result = context.run(function)
            self._left -= time.monotonic() - began
            return result

        future = self._lane.submit(timed, latest=began + self._seconds / 2)
        try:
            return await self._result(future, future, f"{self._lane.most} earlier calls are still running")
        finally:
            future.cancel()
            self._lane.note_if_overdue(future)

    async def on_loop(self, loop: asyncio.AbstractEventLoop, call: Coroutine[Any, Any, Any]) -> Any:
        permit, reached, latest = Future[None](), Future[None](), time.monotonic() + self._left / 2

        async def if_still_wanted() -> Any:
            if time.monotonic() > latest:
                permit.cancel()
            is_wanted = permit.set_running_or_notify_cancel()
            reached.set_result(None)
            return await call if is_wanted else None

        task = self._context().run(asyncio.run_coroutine_threadsafe, if_still_wanted(), loop)
        try:
            return await self._result(permit, task, "an async function is blocking the event loop")
        finally:
            if permit.cancel():
                call.close()
                self._lane.note_if_overdue(reached)
            task.cancel()

    async def on_this_loop(self, call: Coroutine[Any, Any, Any]) -> Any:
        _share_out_threads(asyncio.get_running_loop())
        token = _current.set(self)
        try:
            async with asyncio.timeout(None) as timeout:
                return await FairTimeout(call, self._left, timeout)
        except TimeoutError:
            if timeout.expired():
                raise self._timed_out() from None
            raise
        finally:
            # A coroutine that is collected with its loop ends in another context.
            with suppress(ValueError):
                _current.reset(token)

    def submit(self, function: Callable[[], Any]) -> Future[Any]:
        """Run what the coroutine hands to a thread."""
        future = self._lane.submit(function)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    async def _result(self, permit: Future[Any], future: Future[Any], obstacle: str) -> Any:
        """The futures are asked, and not the clock, since the caller's loop may have been kept from them."""
        deadline, half = time.monotonic() + self._seconds, self._seconds / 2
        await _until_done(future, half)
        if permit.cancel():
            raise StuckError(f"It was not called: {obstacle}.")
        await _until_done(future, deadline - time.monotonic())
        if not future.done():
            raise self._timed_out()
        return future.result()

    def _timed_out(self) -> CallTimeoutError:
        for future in self._unfinished.copy():
            future.cancel()
            self._lane.note_if_overdue(future)
        return CallTimeoutError(self._seconds)

    def _context(self) -> Context:
        context = callees_context()
        context.run(_current.set, self)
        return context


async def _until_done(future: Future[Any], seconds: float) -> None:
    def blocking() -> None:
        done = threading.Event()
        future.add_done_callback(lambda _: done.set())
        wait_for(done, seconds)

    async def waiting() -> None:
        loop, done = asyncio.get_running_loop(), asyncio.Event()

        def wake(_: Future[Any]) -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(done.set)

        future.add_done_callback(wake)
        timer = loop.call_later(seconds, done.set)
        try:
            await done.wait()
        finally:
            timer.cancel()

    if not future.done():
        await run_io(blocking, waiting)


class LaneExecutor(ThreadPoolExecutor):
    """A loop's default executor, which runs on a lane's threads whatever a call of that lane hands to it.

    That is `asyncio.to_thread`, and LangChain's async form of anything sync. The rest goes to `others`,
    or else to a pool like asyncio's own.
    """

    def __init__(self, others: Executor | None = None) -> None:
        super().__init__(thread_name_prefix="asyncio")
        self._others = others

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        if call := _current.get():
            return call.submit(partial(function, *args, **kwargs))
        submit = self._others.submit if self._others else super().submit
        return submit(function, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        shutdown = self._others.shutdown if self._others else super().shutdown
        shutdown(wait, cancel_futures=cancel_futures)


def _share_out_threads(loop: asyncio.AbstractEventLoop) -> None:
    """Put a `LaneExecutor` in front of the loop's executor, which may be one that the host has chosen."""
    # No loop has a getter for it, and uvloop's has no attribute either.
    held = [loop._default_executor] if hasattr(loop, "_default_executor") else gc.get_referents(loop)
    others = next((each for each in held if isinstance(each, Executor)), None)
    if not isinstance(others, LaneExecutor):
        loop.set_default_executor(LaneExecutor(others))


_MODELS = Lanes(MOST_MODEL_THREADS)


async def ask_model(lane: Hashable, seconds: float, model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Invoke a chat model, which belongs to no one assistant."""
    invoke = model.invoke if is_blocking() else model.ainvoke
    return await _MODELS.call(lane, seconds, partial(invoke, *args, **kwargs))
