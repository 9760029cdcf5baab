"""Many turns at once, against a server that takes two calls."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from cuecard import ToolContext, tool
from cuecard.core.bridge import run_sync
from cuecard.language.chat import seats
from cuecard.language.chat.seats import Seats
from cuecard.testing import ScriptedModel, plan
from tests.transcript import define

POEMS = """
flows:
  poem: {description: Write a poem., steps: [{action: write}, {action: utter_done}]}
responses: {utter_done: Done.}
"""


class RateLimitError(Exception):
    status_code = 429


class Narrow:
    def __init__(self):
        self.room, self.refused = threading.Semaphore(2), 0

    def model(self):
        narrow = self

        class Model(ScriptedModel):
            async def _agenerate(self, *args, **kwargs):
                if not narrow.room.acquire(blocking=False):
                    narrow.refused += 1
                    raise RateLimitError
                try:
                    return await super()._agenerate(*args, **kwargs)
                finally:
                    narrow.room.release()

        return Model(lambda call: plan("StartFlow(poem)"), delay=0.01)


def twelve(desk, style):
    sessions = [desk.session() for _ in range(12)]
    if style == "threads":
        with ThreadPoolExecutor(12) as pool:
            return list(pool.map(lambda session: session.send("a poem, please"), sessions))

    async def gathered():
        return await asyncio.gather(*(session.asend("a poem, please") for session in sessions))

    return asyncio.run(gathered())


@pytest.mark.parametrize("style", ["threads", "async"])
def test_the_servers_limit_is_found_and_no_turn_fails(style):
    @tool(read_only=True)
    def write() -> str:
        return "Roses"

    with define(POEMS, write).open(Narrow().model(), local_reader=False) as desk:
        assert [(turn.errors, turn.model_calls) for turn in twelve(desk, style)] == [([], 1)] * 12


def blocking(context: ToolContext) -> str:
    return context.model.invoke("Write.").text


async def waiting(context: ToolContext) -> str:
    return (await context.model.ainvoke("Write.")).text


@pytest.mark.parametrize(
    ("style", "function"),
    [("threads", blocking), ("async", blocking), ("async", waiting), ("threads", waiting)],
)
def test_a_stated_limit_is_never_passed_by_a_tools_own_calls_either(style, function):
    server, write = Narrow(), tool(name="write", read_only=True)(function)
    with define(POEMS, write, limits={"concurrent_model_calls": 2}).open(
        server.model(), local_reader=False
    ) as desk:
        turns = twelve(desk, style)
    assert [(turn.text.startswith("Done."), turn.model_calls) for turn in turns] == [(True, 2)] * 12
    assert server.refused == 0


def test_a_wait_that_ends_gives_up_its_place():
    async def play(queue):
        await queue.take(1)
        with pytest.raises(TimeoutError):
            await queue.take(0.001)
        cancelled, served = (asyncio.create_task(queue.take(5)) for _ in range(2))
        await asyncio.sleep(0)
        queue.leave()
        cancelled.cancel()
        await served
        queue.leave()

    asyncio.run(play(queue := Seats(1)))
    run_sync(queue.take(0))


def test_a_limit_that_was_found_grows_again_while_calls_wait(monkeypatch):
    async def play(queue):
        for _ in range(2):
            await queue.take(0)
        assert queue.leave(refused=True) and queue.limit == 1
        monkeypatch.setattr(seats, "CALM_SECONDS", -1)
        others = [asyncio.create_task(queue.take(5)) for _ in range(2)]
        await asyncio.sleep(0)
        queue.leave()
        await asyncio.gather(*others)

    asyncio.run(play(Seats()))
