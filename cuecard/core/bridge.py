"""Write logic once, as `async def`, and serve blocking callers with it too.

The logic does its I/O through `either`, `pause` and `within`. Under `run_sync` those block instead of
suspending, so no event loop is needed, and it works inside one that is already running (Jupyter's).
"""

import asyncio
import inspect
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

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
    raise RuntimeError("Logic under run_sync may wait only through either(), pause() or within().")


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


async def within(seconds: float, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call someone else's function, sync or async, and raise `TimeoutError` after `seconds`.

    A coroutine is cancelled at the deadline. A thread cannot be, so it is left to finish unheard.
    """
    return await run_io(
        lambda: _wait(seconds, function, args, kwargs), lambda: _await(seconds, function, args, kwargs)
    )


def _wait(seconds: float, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    result = _on_thread(function, args, kwargs).result(seconds)
    if not inspect.iscoroutine(result):
        return result
    # One loop for all blocking callers, because async clients are bound to the loop that first used them.
    task = asyncio.run_coroutine_threadsafe(result, background_loop("cuecard-loop"))
    try:
        return task.result(seconds)
    finally:
        task.cancel()


async def _await(seconds: float, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    async with asyncio.timeout(seconds):
        if inspect.iscoroutinefunction(function):
            return await function(*args, **kwargs)
        result = await asyncio.wrap_future(_on_thread(function, args, kwargs))
        return await result if inspect.iscoroutine(result) else result


def _on_thread(function: Callable[..., Any], args: Any, kwargs: Any) -> Future[Any]:
    """A daemon thread for each call: a pool would fill with calls that hang, and block the exit."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def call() -> None:
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        except BaseException as error:
            future.set_exception(RuntimeError(f"The function raised {error!r}."))

    threading.Thread(target=copy_context().run, args=(call,), daemon=True).start()
    return future


@cache
def background_loop(name: str) -> asyncio.AbstractEventLoop:
    """The event loop of this name, on a thread of its own for the life of the process."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True, name=name).start()
    return loop
