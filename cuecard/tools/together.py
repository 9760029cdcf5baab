"""Several pieces of logic at once, for a blocking caller as for a waiting one."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from typing import Any, TypeVar

from langchain_core.runnables.config import ContextThreadPoolExecutor

from cuecard.core.bridge import is_aside, run_aside, run_io, run_sync

T = TypeVar("T")

MOST_AT_ONCE = 8


async def together(jobs: Sequence[Callable[[], Coroutine[Any, Any, T]]]) -> list[T]:
    """Their results, in their order."""
    if len(jobs) < 2:
        return [await job() for job in jobs]
    return await run_io(partial(_on_threads, jobs), partial(_on_the_loop, jobs, aside=is_aside()))


def _on_threads(jobs: Sequence[Callable[[], Coroutine[Any, Any, T]]]) -> list[T]:
    with ContextThreadPoolExecutor(MOST_AT_ONCE) as pool:
        return list(pool.map(lambda job: run_sync(job()), jobs))


async def _on_the_loop(jobs: Sequence[Callable[[], Coroutine[Any, Any, T]]], *, aside: bool) -> list[T]:
    seats = asyncio.Semaphore(MOST_AT_ONCE)

    async def seated(job: Callable[[], Coroutine[Any, Any, T]]) -> T:
        async with seats:
            return await (run_aside(job()) if aside else job())

    return await asyncio.gather(*map(seated, jobs))
