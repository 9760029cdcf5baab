"""Write logic once, as `async def`, and serve blocking callers with it too.

The logic does its I/O through `run_io`, `pause` and `Lanes`. Under `run_sync` those block instead of
suspending, so no event loop is needed, and it works inside one that is already running (Jupyter's).
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Generator
from contextvars import Context, ContextVar, copy_context
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar

from cuecard.core.threads import OWN, to_thread

T = TypeVar("T")

_style: ContextVar[Literal["waiting", "blocking", "aside"]] = ContextVar("cuecard_style", default="waiting")


def run_sync(logic: Coroutine[Any, Any, T]) -> T:
    """Run `logic` to its end on this thread."""
    token = _style.set("blocking")
    try:
        logic.send(None)
    except StopIteration as finished:
        result: T = finished.value
        return result
    finally:
        _style.reset(token)
        logic.close()
    raise RuntimeError("Logic under run_sync may wait only through run_io(), pause() or Lanes.")


@dataclass
class _ForTheLoop:
    """What logic under `run_aside` asks its caller's loop to wait for."""

    waiting: Callable[[], Awaitable[Any]]

    def __await__(self) -> Generator["_ForTheLoop", Any, Any]:
        return (yield self)

    async def result(self) -> Any:
        return await self.waiting()


async def run_aside(logic: Coroutine[Any, Any, T]) -> T:
    """Run `logic`, which may block, for an async caller: its work on threads, and its waits on this loop."""
    context = copy_context()
    context.run(_style.set, "aside")

    def advance(resume: Callable[[Any], Any], given: Any) -> Any:
        try:
            return context.run(resume, given)
        except StopIteration as finished:
            return finished.value

    step = OWN.submit(partial(advance, logic.send, None))
    try:
        while isinstance(reached := await asyncio.wrap_future(step), _ForTheLoop):
            try:
                answer = await asyncio.create_task(reached.result(), context=context.run(callees_context))
            except Exception as error:
                step = OWN.submit(partial(advance, logic.throw, error))
            else:
                step = OWN.submit(partial(advance, logic.send, answer))
    except asyncio.CancelledError:
        step.add_done_callback(lambda _: context.run(logic.close))
        raise
    result: T = reached
    return result


def is_blocking() -> bool:
    """Whether the current logic serves a blocking caller."""
    return _style.get() == "blocking"


def is_aside() -> bool:
    """Whether the current logic is under `run_aside`."""
    return _style.get() == "aside"


def callees_context() -> Context:
    """A copy of the context, for code that runs elsewhere and may come back into async logic."""
    context = copy_context()
    context.run(_style.set, "waiting")
    return context


async def run_io(blocking: Callable[[], T], waiting: Callable[[], Awaitable[T]] | None = None) -> T:
    """Do one piece of I/O in the caller's style. With no async form, an async caller uses a thread."""
    if waiting and not is_blocking():
        return await on_callers_loop(waiting)
    if _style.get() == "waiting":
        return await to_thread(blocking)
    # The callee may start an event loop of its own and come back into async logic.
    token = _style.set("waiting")
    try:
        return blocking()
    finally:
        _style.reset(token)


async def on_callers_loop(waiting: Callable[[], Awaitable[T]]) -> T:
    """Do I/O that has only an async form, for a caller that is not blocking."""
    result: T = await (_ForTheLoop(waiting) if is_aside() else waiting())
    return result


async def pause(seconds: float) -> None:
    await run_io(lambda: time.sleep(seconds), lambda: asyncio.sleep(seconds))
