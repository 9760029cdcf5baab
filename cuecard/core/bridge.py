"""Write logic once, as `async def`, and serve blocking callers with it too.

The logic does its I/O through `run_io`, `pause` and `within`. Under `run_sync` those block instead of
suspending, so no event loop is needed, and it works inside one that is already running (Jupyter's).
"""

import asyncio
import inspect
import threading
import time
import weakref
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache, partial
from typing import Any, TypeVar

T = TypeVar("T")

MOST_OVERDUE = 32

_blocking: ContextVar[bool] = ContextVar("cuecard_blocking", default=False)


def run_sync(logic: Coroutine[Any, Any, T]) -> T:
    """Run `logic` to its end on this thread."""
    token = _blocking.set(True)
    try:
        logic.send(None)
    except StopIteration as finished:
        result: T = finished.value
        return result
    finally:
        _blocking.reset(token)
        logic.close()
    raise RuntimeError("Logic under run_sync may wait only through run_io(), pause() or within().")


def is_blocking() -> bool:
    """Whether the current logic serves a blocking caller."""
    return _blocking.get()


async def run_io(blocking: Callable[[], T], waiting: Callable[[], Awaitable[T]] | None = None) -> T:
    """Do one piece of I/O in the caller's style. With no async form, an async caller uses a thread."""
    if not _blocking.get():
        return await (waiting() if waiting else asyncio.to_thread(blocking))
    # The callee may start an event loop of its own and come back into async logic.
    token = _blocking.set(False)
    try:
        return blocking()
    finally:
        _blocking.reset(token)


async def pause(seconds: float) -> None:
    await run_io(lambda: time.sleep(seconds), lambda: asyncio.sleep(seconds))


class CallTimeoutError(TimeoutError):
    """The function's time ran out. A `TimeoutError` that it raises itself is not one of these."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"No answer in {seconds:g} s.")


class StuckError(TimeoutError):
    """The function was not called, because earlier calls have never returned."""


class Lanes:
    """Calls other people's functions with a time-out, and keeps one that hangs from harming the rest.

    Each assistant has its own. Its coroutines, when a blocking caller waits for them, share one event loop,
    because async clients are bound to the loop that first used them.
    """

    def __init__(self) -> None:
        self.uses_callers_loop = True
        """False puts an async caller's coroutines on that loop too, so they cannot block the caller's."""
        self._overdue: dict[Hashable, set[Future[Any]]] = {}
        self._lock = threading.RLock()
        self._loop: asyncio.AbstractEventLoop | None = None

    async def call(self, lane: Hashable, seconds: float, function: Callable[[], Any]) -> Any:
        """Call a function, sync or async, and raise `CallTimeoutError` after `seconds`.

        A coroutine is cancelled at the deadline. A thread cannot be, so it is left to finish unheard. While
        `MOST_OVERDUE` calls of this `lane` have not, the call is refused with a `StuckError`.
        """
        if len(self._overdue.get(lane, ())) >= MOST_OVERDUE:
            raise StuckError(f"It was not called: {MOST_OVERDUE} earlier calls are still hanging.")
        return await run_io(
            lambda: self._wait(lane, seconds, function), lambda: self._await(lane, seconds, function)
        )

    def _wait(self, lane: Hashable, seconds: float, function: Callable[[], Any]) -> Any:
        deadline = time.monotonic() + seconds

        def result_of(future: Future[Any]) -> Any:
            try:
                future.exception(deadline - time.monotonic())
            except TimeoutError:
                raise CallTimeoutError(seconds) from None
            return future.result()

        with self._on_thread(lane, function) as future:
            result = result_of(future)
        if not inspect.iscoroutine(result):
            return result
        with self._on_own_loop(lane, result) as future:
            return result_of(future)

    async def _await(self, lane: Hashable, seconds: float, function: Callable[[], Any]) -> Any:
        deadline = asyncio.get_running_loop().time() + seconds

        async def result_of(call: Awaitable[Any]) -> Any:
            try:
                async with asyncio.timeout_at(deadline) as timeout:
                    return await call
            except TimeoutError:
                if timeout.expired():
                    raise CallTimeoutError(seconds) from None
                raise

        if inspect.iscoroutinefunction(function):
            result = function()
        else:
            with self._on_thread(lane, function) as future:
                result = await result_of(asyncio.wrap_future(future))
        if not inspect.iscoroutine(result):
            return result
        if self.uses_callers_loop:
            return await result_of(result)
        with self._on_own_loop(lane, result) as future:
            return await result_of(asyncio.wrap_future(future))

    @contextmanager
    def _on_thread(self, lane: Hashable, function: Callable[[], Any]) -> Iterator[Future[Any]]:
        future = on_thread(function)
        try:
            yield future
        finally:
            self._note_if_overdue(lane, future)

    @contextmanager
    def _on_own_loop(self, lane: Hashable, call: Coroutine[Any, Any, Any]) -> Iterator[Future[Any]]:
        """A call that has waited behind a blocked loop never starts once its caller has given up."""
        permit, reached = Future[None](), Future[None]()

        async def if_still_wanted() -> Any:
            is_wanted = permit.set_running_or_notify_cancel()
            reached.set_result(None)
            return await call if is_wanted else None

        task = asyncio.run_coroutine_threadsafe(if_still_wanted(), self._own_loop())
        try:
            yield task
        except CallTimeoutError:
            if permit.cancel():
                raise StuckError("It was not called: an async function is blocking the event loop.") from None
            raise
        finally:
            if permit.cancel():
                call.close()
                self._note_if_overdue(lane, reached)
            task.cancel()

    def _note_if_overdue(self, lane: Hashable, future: Future[Any]) -> None:
        if not future.done():
            with self._lock:
                self._overdue.setdefault(lane, set()).add(future)
            future.add_done_callback(partial(self._returned, lane))

    def _returned(self, lane: Hashable, future: Future[Any]) -> None:
        with self._lock:
            self._overdue[lane].remove(future)
            if not self._overdue[lane]:
                del self._overdue[lane]

    def _own_loop(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._loop is None:
                self._loop = loop = _started_loop("cuecard-loop")
                weakref.finalize(self, loop.call_soon_threadsafe, loop.stop).atexit = False
            return self._loop


_SHARED = Lanes()


async def within(seconds: float, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """`Lanes.call` for what belongs to no one assistant. A method's lane is its object."""
    lane = id(getattr(function, "__self__", function))
    return await _SHARED.call(lane, seconds, partial(function, *args, **kwargs))


def on_thread(function: Callable[[], T]) -> Future[T]:
    """A daemon thread for each call: a pool would fill with calls that hang, and block the exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def call() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)
        except BaseException as error:
            future.set_exception(RuntimeError(f"The function raised {error!r}."))

    threading.Thread(target=copy_context().run, args=(call,), daemon=True).start()
    return future


@cache
def background_loop(name: str) -> asyncio.AbstractEventLoop:
    """The event loop of this name, on a thread of its own for the life of the process."""
    return _started_loop(name)


def _started_loop(name: str) -> asyncio.AbstractEventLoop:
    def run() -> None:
        with closing(loop):
            loop.run_forever()

    loop = asyncio.new_event_loop()
    threading.Thread(target=run, daemon=True, name=name).start()
    return loop
