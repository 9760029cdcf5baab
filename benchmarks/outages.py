"""What `benchmarks.load --outage` does to the database, the model and the tools, and what it checks after."""

import asyncio
import gc
import signal
import sqlite3
import subprocess
import sys
import time
import zlib
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from functools import wraps
from pathlib import Path
from typing import Any

import psutil
import psycopg

from benchmarks.databases import frozen
from cuecard.core.record import Turn
from cuecard.stores.shelf import Shelf
from cuecard.testing.model import ScriptedModel

MODEL_LIMIT = 10
"""`limits.model_seconds` in this run, so that a freeze can outlast it."""
STATED_SECONDS = 30
"""Within this, the manual says, a request is answered or refused during any of these outages."""
SECONDS = {"database": 10, "model": 10, "frozen_database": 35, "frozen_model": 15, "frozen_tool": 25}
"""Each lasts longer than the engine goes on waiting or retrying."""
REST_SECONDS = 13
MODEL_FAILS, MODEL_FROZEN, TOOLS_FROZEN = 1, 2, 3


class StallingModel(ScriptedModel):
    trouble: Any

    async def _agenerate(self, *args: Any, **kwargs: Any) -> Any:
        # Its list of calls would pass for a leak.
        self.calls.clear()
        while self.trouble.value == MODEL_FROZEN:
            await asyncio.sleep(0.1)
        return await super()._agenerate(*args, **kwargs)


def stalling(function: Callable[..., Any], trouble: Any) -> Callable[..., Any]:
    """A tool that hangs before its work, and does that work when it is thawed, long after its time-out."""

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        while trouble.value == TOOLS_FROZEN:
            time.sleep(0.1)
        return function(*args, **kwargs)

    return call


@asynccontextmanager
async def _crashed(db: str) -> AsyncIterator[None]:
    with psycopg.connect(db) as admin:
        query = "SELECT setting, current_setting('data_directory') FROM pg_config WHERE name = 'BINDIR'"
        programs, data = admin.execute(query).fetchone()

    async def control(*arguments: str) -> None:
        command = [f"{programs}/pg_ctl", "-w", "-D", data, "-l", f"{data}/log", *arguments]
        options = {"user": Path(data).stat().st_uid, "cwd": data, "check": True, "capture_output": True}
        await asyncio.to_thread(subprocess.run, command, **options)

    await control("-m", "immediate", "stop")
    try:
        yield
    finally:
        await control("restart")


async def cause_outages(db: str, trouble: Any, calm: float) -> dict[str, tuple[float, float]]:
    """One after another, with `calm` seconds around each. Returns when each began and ended."""
    spans = {}
    for name, seconds in SECONDS.items():
        await asyncio.sleep(calm)
        began = time.monotonic()
        if name == "database":
            async with _crashed(db):
                await asyncio.sleep(seconds)
        elif name == "frozen_database":
            with frozen(db):
                await asyncio.sleep(seconds)
        else:
            trouble.value = {"model": MODEL_FAILS, "frozen_model": MODEL_FROZEN}.get(name, TOOLS_FROZEN)
            await asyncio.sleep(seconds)
            trouble.value = 0
        spans[name] = began, time.monotonic()
    await asyncio.sleep(calm)
    return spans


def count_blocks_when_asked(blocks: Any) -> None:
    """Resident memory keeps the allocator's peak. Python's live blocks show whether anything has leaked."""

    def count(*_: Any) -> None:
        gc.collect()
        blocks.value = sys.getallocatedblocks()

    signal.signal(signal.SIGUSR1, count)


async def at_rest(workers: list[Any]) -> dict[str, int]:
    """The workers' threads and memory together, a while after the last client has hung up."""
    await asyncio.sleep(REST_SECONDS)
    processes = [psutil.Process(worker.pid) for worker in workers]
    for worker, process in zip(workers, processes, strict=True):
        # Under PYTHONMALLOC=malloc, Python counts no blocks and the answer is 0.
        worker.blocks.value = -1
        process.send_signal(signal.SIGUSR1)
        async with asyncio.timeout(STATED_SECONDS):
            while worker.blocks.value < 0:
                await asyncio.sleep(0.1)
    return {
        "live_blocks": sum(worker.blocks.value for worker in workers),
        "threads": sum(process.num_threads() for process in processes),
        "memory_mb": sum(process.memory_info().rss for process in processes) >> 20,
    }


def transfers(shelf: Shelf, customer: str, turns: list[Turn]) -> Counter[str]:
    """The ledger against the record. A write of unknown outcome may have happened, but only once."""
    told = Counter(call.outcome for turn in turns for call in turn.tool_calls if call.name == "transfer")
    made = 0
    if kept := shelf.read(f"examples/bank/{customer}"):
        with closing(sqlite3.connect(":memory:")) as ledger:
            ledger.deserialize(zlib.decompress(kept))
            made = ledger.execute("SELECT count(*) FROM transfers").fetchone()[0]
    return Counter(
        transfers=made,
        transfers_told_as_unknown=told["unknown"],
        transfers_lost=max(told["done"] - made, 0),
        transfers_doubled_or_untold=max(made - told["done"] - told["unknown"], 0),
    )
