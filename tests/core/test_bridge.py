import asyncio
import threading
from functools import partial

import pytest

from cuecard.core.bridge import run_io, run_sync
from cuecard.core.lanes import Lanes


def within(seconds, function, *args):
    return Lanes().call("", seconds, partial(function, *args))


async def doubled(number):
    await asyncio.sleep(0)
    return 2 * number


async def logic():
    return await run_io(lambda: 1) + await within(5, doubled, 2) + await within(5, abs, -8)


def test_one_piece_of_logic_serves_both_kinds_of_caller():
    async def from_a_running_loop():
        return run_sync(logic())

    assert run_sync(logic()) == asyncio.run(logic()) == asyncio.run(from_a_running_loop()) == 13


@pytest.mark.parametrize("drive", [run_sync, asyncio.run])
def test_a_call_that_hangs_is_given_up_on(drive):
    never = threading.Event()
    for hang in (never.wait, asyncio.Event().wait):
        with pytest.raises(TimeoutError):
            drive(within(0.01, hang))
    never.set()
