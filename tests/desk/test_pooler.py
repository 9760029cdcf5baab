"""Behind a real PgBouncer in transaction mode, with fewer connections than its clients have."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.desk.test_concurrency import (  # noqa: F401
    test_a_busy_session_times_out_and_holds_up_no_other,
    test_threads_and_workers_take_turns,
)


@pytest.fixture
def db(pooled):
    return pooled


def test_concurrent_conversations_all_succeed(shop, worker):
    desks = [worker(), worker()]

    def pay(number):
        shop.ask(desks[0].session(number), number)
        return shop.yes(desks[1].session(number)).replies[0].text

    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(pay, range(1, 37))) == [f"Paid as P-{n}." for n in range(1, 37)]
    assert sorted(shop.paid) == list(range(1, 37)) and desks[0].healthy()


def test_nothing_is_left_on_the_pools_connections(shop, desk, db):
    import psycopg

    shop.count(desk.session())
    held = "SELECT count(*), current_setting('search_path') FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"
    with psycopg.connect(db, autocommit=True, prepare_threshold=None) as other:
        assert {other.execute(held).fetchone() for _ in range(10)} == {(0, '"$user", public')}


def test_a_lock_dies_with_its_process(shop, worker, db):
    script = "import os, sys; from cuecard.stores.backends import open_database as o; d = o(sys.argv[1]); os._exit(d.try_lock('s'))"
    assert subprocess.run([sys.executable, "-c", script, db]).returncode == 1
    assert shop.count(worker(lock_seconds=5).session("s")).number == 1


def test_a_plain_graph_works(shop, db):
    graph = shop.assistant().compile(checkpointer=db)
    for text in ("/StartFlow(pay_invoice)", "/SetSlot(invoice, 7)", "/SetSlot(sure, true)"):
        graph.invoke({"messages": [("user", text)]}, {"configurable": {"thread_id": "1"}})
    graph.checkpointer.close()
    assert shop.paid == [7]
