import asyncio
import threading
from functools import partial

import pytest

from cuecard.core.bridge import on_callers_loop, pause, run_aside, run_io, run_sync
from cuecard.core.lanes import Lanes


async def doubled(number):
    await asyncio.sleep(0)
    return 2 * number


async def logic():
    lanes = Lanes()
    waited, blocked = partial(doubled, 2), partial(abs, -8)
    return await run_io(lambda: 1) + await lanes.call("", 5, waited) + await lanes.call("", 5, blocked)


def test_one_piece_of_logic_serves_every_kind_of_caller():
    async def from_a_running_loop():
        return run_sync(logic())

    assert run_sync(logic()) == asyncio.run(logic()) == asyncio.run(from_a_running_loop()) == 13
    assert asyncio.run(run_aside(logic())) == 13


@pytest.mark.parametrize("drive", [run_sync, asyncio.run, lambda logic: asyncio.run(run_aside(logic))])
def test_a_call_that_hangs_is_given_up_on(drive):
    never = threading.Event()
    for hang in (never.wait, asyncio.Event().wait):
        with pytest.raises(TimeoutError):
            drive(Lanes().call("", 0.01, hang))
    never.set()


def test_logic_run_aside_works_off_the_loop_waits_on_it_and_can_be_cancelled():
    threads, closed = [], threading.Event()

    async def main():
        reached = asyncio.Event()

        async def waiting():
            threads.append(threading.current_thread())
            reached.set()
            await pause(60)

        async def working():
            threads.append(threading.current_thread())
            try:
                await on_callers_loop(waiting)
            finally:
                closed.set()

        task = asyncio.create_task(run_aside(working()))
        await reached.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())
    assert closed.wait(10) and [each is threading.current_thread() for each in threads] == [False, True]
