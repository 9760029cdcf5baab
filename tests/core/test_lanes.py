"""Other people's code that hangs or blocks harms only its own callers."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from cuecard.core.bridge import run_io, run_sync
from cuecard.core.lanes import CallTimeoutError, Lanes, StuckError
from cuecard.core.threads import ThreadPool

MORE_THAN_A_POOL = 33


@pytest.fixture
def release():
    event = threading.Event()
    yield event
    event.set()


async def kinds_of(*calls):
    return [type(each) for each in await asyncio.gather(*calls, return_exceptions=True)]


@pytest.mark.parametrize("loop", ["asyncio", "uvloop"])
@pytest.mark.parametrize("uses_callers_loop", [True, False])
def test_what_a_coroutine_hands_to_a_thread_fills_nobody_elses_pool(release, loop, uses_callers_loop):
    lanes = Lanes()
    lanes.uses_callers_loop = uses_callers_loop

    async def main():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1, "host"))
        hang = partial(lanes.call, "hung", 0.5, partial(asyncio.to_thread, release.wait, 20))
        assert await kinds_of(*(hang() for _ in range(MORE_THAN_A_POOL))) == [CallTimeoutError] * 33
        assert await kinds_of(hang()) == [StuckError]
        other = await lanes.call("other", 10, partial(asyncio.to_thread, threading.current_thread))
        ours, hosts = (
            await run_io(threading.current_thread),
            await asyncio.to_thread(threading.current_thread),
        )
        return other.name, ours.name, hosts.name

    with asyncio.Runner(loop_factory=pytest.importorskip(loop).new_event_loop) as runner:
        assert runner.run(main()) == ("cuecard-call", "cuecard", "host_0")


def test_calls_beyond_a_lanes_threads_wait_and_never_start_late(release):
    lanes, threads = Lanes(3), []

    def work():
        threads.append(threading.current_thread())
        release.wait()

    async def burst(seconds):
        return await kinds_of(*(lanes.call("", seconds, work) for _ in range(10)))

    assert asyncio.run(burst(0.1)) == [CallTimeoutError] * 3 + [StuckError] * 7
    release.set()
    assert asyncio.run(burst(20)) == [type(None)] * 10 and len(threads) == 13
    for thread in threads:
        thread.join(10)
        assert not thread.is_alive()


def test_work_whose_time_has_passed_is_not_started_even_if_its_caller_is_held_up(release):
    threads, began = ThreadPool("test", 1), []
    threads.submit(release.wait)
    late, last = threads.submit(partial(began.append, 1), latest=time.monotonic()), threads.submit(int)
    time.sleep(0.02)
    release.set()
    assert last.result(10) == 0 and late.cancelled() and not began


def test_our_threads_that_wait_for_others_leave_room_for_our_work(release):
    async def main():
        lanes = Lanes()
        waits = [run_io(lambda: run_sync(lanes.call("", 20, release.wait))) for _ in range(MORE_THAN_A_POOL)]
        return await asyncio.gather(*waits, run_io(release.set))

    assert asyncio.run(main()) == [True] * MORE_THAN_A_POOL + [None]


def test_a_blocked_loop_counts_only_against_the_call_that_blocks_it():
    async def healthy():
        for _ in range(5):
            await asyncio.sleep(0.001)

    async def blocks():
        time.sleep(0.5)
        await asyncio.sleep(0.2)

    async def main():
        calls = (healthy, partial(time.sleep, 0.01), lambda: healthy(), blocks)
        return await kinds_of(*(Lanes().call("", 0.4, each) for each in calls))

    assert asyncio.run(main()) == [type(None)] * 3 + [CallTimeoutError]
