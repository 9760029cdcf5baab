import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from cuecard.desk import BusyError
from cuecard.testing.model import ScriptedModel, plan

YES = "/SetSlot(sure, true)"


def test_threads_and_workers_take_turns(shop, worker):
    sessions = [worker().session("s"), worker().session("s")]
    shop.ask(sessions[0], 7)
    with ThreadPoolExecutor(8) as pool:
        same = list(pool.map(lambda n: shop.yes(sessions[n % 2], id="m"), range(8)))
        numbers = list(pool.map(lambda n: shop.count(sessions[n % 2]).number, range(8)))
    assert {turn.number for turn in same} == {2} and shop.paid == [7]
    assert sorted(numbers) == list(range(3, 11))


def test_tasks_keep_their_order_with_few_threads(shop, db):
    async def talk():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        model = ScriptedModel(lambda call: plan("StartFlow(count)"), delay=0.01)
        async with shop.assistant().open(model, db, local_reader=False) as desk:
            sessions = [await desk.asession() for _ in range(12)]
            await asyncio.gather(*(s.asend(f"count {n}") for n in range(3) for s in sessions))
            return [[turn.message for turn in session.turns()] for session in sessions]

    assert asyncio.run(talk()) == [["count 0", "count 1", "count 2"]] * 12


def test_a_busy_session_times_out_and_holds_up_no_other(shop, desk, worker):
    shop.gate, session, other = threading.Event(), desk.session("s"), worker(lock_seconds=0.05)
    shop.ask(session, 7)
    with ThreadPoolExecutor() as pool:
        pool.submit(shop.yes, session)
        assert shop.entered.wait(10)
        with pytest.raises(BusyError, match="'s' was busy"):
            shop.count(other.session("s"))
        assert shop.count(other.session("t")).number == 1
        shop.gate.set()
    assert shop.count(other.session("s")).number == 3


def test_a_consumer_that_walks_away_loses_no_turn(shop, desk, worker):
    shop.gate, session = threading.Event(), desk.session("s")
    shop.ask(session, 7)
    events = session.stream(YES)
    assert next(events)["type"] == "progress"
    events.close()
    shop.gate.set()
    desk.close()
    assert worker().session("s").turn(2).replies[0].text == "Paid as P-7."


def test_a_cancelled_caller_loses_no_turn(shop, desk, worker):
    shop.gate, session = threading.Event(), desk.session("s")
    shop.ask(session, 7)

    async def give_up():
        async with desk:
            task = asyncio.create_task(session.asend(YES))
            await asyncio.to_thread(shop.entered.wait, 10)
            task.cancel()
            shop.gate.set()

    asyncio.run(give_up())
    assert worker().session("s").turn(2).replies[0].text == "Paid as P-7."


def test_a_loop_that_ends_in_mid_write_frees_the_session(shop, worker):
    shop.gate, session = threading.Event(), worker(lock_seconds=2).session("s")
    shop.ask(session, 7)

    async def leave():
        task = asyncio.create_task(session.asend(YES))
        await asyncio.to_thread(shop.entered.wait, 10)
        assert not task.done()

    asyncio.run(leave())
    shop.gate.set()
    assert shop.count(session).replies[0].response == "utter_outcome_unknown"
