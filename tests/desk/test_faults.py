import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from benchmarks.faults import WAYS, connector
from cuecard.core.errors import SessionError, StoreError
from cuecard.desk import Archive
from cuecard.stores import turns
from cuecard.stores.writes import Writes
from cuecard.testing.model import ScriptedModel, plan


@pytest.fixture
def crash(monkeypatch):
    """The turn in the block makes its write and is never stored. Nor is the outcome, unless `journalled`."""

    def fail(*args):
        raise StoreError("gone")

    @contextmanager
    def crashing(journalled=True):
        with monkeypatch.context() as patch, pytest.raises(StoreError, match="gone"):
            patch.setattr(turns, "append", fail)
            if not journalled:
                patch.setattr(Writes, "finish", fail)
            yield

    return crashing


@pytest.mark.parametrize("id", ["m", None])
def test_the_same_message_again_finishes_the_interrupted_turn(shop, desk, worker, crash, id):
    shop.ask(desk.session("s"), 7)
    with crash():
        shop.yes(desk.session("s"), id=id)
    session = worker().session("s")
    turn = shop.yes(session, id=id)
    assert (turn.number, turn.replies[0].text, shop.paid) == (2, "Paid as P-7.", [7])
    assert shop.count(session).replies[0].text == "Count 1."


def test_any_other_message_hears_the_outcome_first(shop, desk, crash):
    session = desk.session()
    shop.ask(session, 7)
    with crash():
        shop.yes(session)
    session.take_over(), session.hand_back()
    turn = shop.count(session)
    assert turn.replies[0].text == "Paid as P-7." and "Count 1." in turn.text
    assert [line.text for line in session.transcript()].count("Paid as P-7.") == 1
    assert "Paid" not in shop.count(session).text
    assert shop.paid == [7]


def test_an_unknown_outcome_is_told_and_flagged_and_never_retried(shop, desk, crash):
    session = desk.session()
    shop.ask(session, 7)
    with crash(journalled=False):
        shop.yes(session)
    assert session.tick().replies[0].response == "utter_outcome_unknown"
    assert session.turn(2).flags and desk.sessions(flagged=True)
    shop.yes(session.fork(1))
    assert shop.paid == [7]


@pytest.mark.parametrize(
    ("answer", "response"),
    [
        ({"reference": "P-7"}, "utter_pay"),
        (False, "utter_not_done"),
        (None, "utter_outcome_unknown"),
        ([], "utter_outcome_unknown"),
        (ConnectionError(), "utter_outcome_unknown"),
    ],
)
def test_a_tool_is_asked_whether_an_interrupted_write_happened(shop, worker, crash, answer, response):
    def happened(invoice, context):
        assert (invoice, context.idempotency_key) == (7, shop.keys[0])
        if isinstance(answer, Exception):
            raise answer
        return answer

    desk = worker(shop.assistant(happened=happened))
    shop.ask(session := desk.session(), 7)
    with crash(journalled=False):
        shop.yes(session, id="m")
    assert shop.yes(session, id="m").replies[0].response == response and shop.paid == [7]
    assert len(desk.unsettled()) == (response == "utter_outcome_unknown")


@pytest.mark.parametrize(
    ("answer", "response"), [({"reference": "P-7"}, "utter_pay"), (False, "utter_outcome_unknown")]
)
def test_right_after_a_write_has_raised_only_a_yes_counts(shop, worker, answer, response):
    shop.after_paying, session = lambda: 1 / 0, worker(shop.assistant(happened=lambda: answer)).session()
    shop.ask(session, 7)
    assert shop.yes(session).replies[0].response == response


@pytest.mark.parametrize(
    ("happened", "response"), [(True, "utter_settled_done"), (False, "utter_settled_not_done")]
)
def test_an_operator_settles_a_write_and_the_customer_is_told_once(shop, desk, worker, happened, response):
    shop.after_paying, session = lambda: 1 / 0, desk.session("s", customer="ann")
    shop.ask(session, 7), shop.yes(session), shop.ask(session, 8)
    [write] = desk.unsettled()
    assert (write.session, write.customer, write.tool, write.args) == ("s", "ann", "pay", {"invoice": 7})
    with pytest.raises(SessionError, match="no write"):
        desk.session("other").settle(write.id, happened)
    assert worker().session("s").settle(write.id, happened).replies[0].response == response
    with pytest.raises(SessionError, match="no write"):
        session.settle(write.id, not happened)
    # The customer had not seen that, so their yes confirms nothing yet.
    assert [reply.response for reply in session.send("yes").replies][::2] == [response, "utter_sure_invoice"]
    assert response not in [reply.response for reply in shop.count(session).replies]
    assert desk.unsettled() == [] and shop.paid == [7]


def test_retention_passes_over_a_session_until_its_write_is_settled(shop, desk):
    def age():
        with desk.db.transaction() as connection:
            connection.execute("UPDATE sessions SET updated = updated - ?", [31 * 86_400 * 10**6])

    def time_out():
        raise TimeoutError

    shop.after_paying = time_out
    shop.count(desk.session("other"))
    shop.ask(session := desk.session("s"), 7)
    shop.yes(session)
    age()
    assert desk.delete_idle(30) == 1 and [info.id for info in desk.sessions()] == ["s"]
    session.settle(desk.unsettled()[0].id, True)
    age()
    assert desk.delete_idle(30) == 1 and not desk.sessions()


def test_a_write_whose_customer_never_came_back_is_listed_and_settled(shop, worker, crash, monkeypatch):
    desk = worker()
    shop.ask(session := desk.session(), 7)
    with crash(journalled=False):
        shop.yes(session)
    assert desk.unsettled() == []
    monkeypatch.setattr("cuecard.desk.unknown_writes.RUNNING_SECONDS", 0)
    session.settle(desk.unsettled()[0].id, True, "Invoice 7 is paid.")
    assert session.tick().replies[-1].text == "Invoice 7 is paid."


def test_an_idempotent_write_is_retried_with_its_key(shop, worker, crash):
    session = worker(shop.assistant(idempotent=True)).session()
    shop.ask(session, 7)
    fork = session.fork()
    with crash(journalled=False):
        shop.yes(session, id="m")
    # The fork would pass another key, so it may not try.
    assert shop.yes(fork).replies[0].response == "utter_outcome_unknown"
    assert shop.yes(session, id="m").replies[0].text == "Paid as P-7."
    assert shop.paid == [7] and shop.keys[0] == shop.keys[1]


def test_the_model_is_not_asked_to_read_an_interrupted_message_again(shop, worker, crash):
    with ScriptedModel([plan("SetSlot(sure, true)")]) as model:
        session = worker(model=model, local_reader=False).session()
        shop.ask(session, 7)
        with crash():
            session.send("yes please")
        assert session.start().replies[0].text == "Paid as P-7."


def test_a_write_whose_flow_is_gone_is_still_told_and_flagged(shop, desk, worker, crash):
    shop.ask(desk.session("s"), 7)
    with crash():
        shop.yes(desk.session("s"))
    flows = {"count": {"description": "Count.", "steps": [{"action": "look"}, {"action": "utter_count"}]}}
    session = worker(shop.assistant(flows=flows, responses={"utter_count": {"text": "One."}})).session("s")
    assert shop.count(session).replies[0].response == "utter_outcome_unknown"
    assert "pay was begun in an interrupted turn." in session.turn(2).flags


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.processes
def test_killed_processes_lose_no_turn_and_double_no_write(db, tmp_path, way):
    # In a process of its own, because forking a test runner's threads is not safe.
    script = (
        "import json, pathlib, sys; from benchmarks.faults import kill_workers;"
        "print(json.dumps(kill_workers(sys.argv[1], pathlib.Path(sys.argv[2]), 6, way=sys.argv[3])))"
    )
    command = [sys.executable, "-c", script, db, str(tmp_path), way]
    figures = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2]))
    wanted = {"kills": 6, "lost_turns": 0, "double_turns": 0, "double_actions": 0, "untold_actions": 0}
    assert {key: figures[key] for key in wanted} == wanted


@contextmanager
def outage(url):
    import psycopg

    name = urlsplit(url).path[1:]
    with psycopg.connect(os.environ["CUECARD_TEST_POSTGRES"], autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [name]
        )
        try:
            yield
        finally:
            admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


def test_an_outage_is_a_clear_error_and_service_resumes(shop, postgres, monkeypatch):
    monkeypatch.setattr("cuecard.stores.postgres_links.RETRY_SECONDS", 0)
    with shop.assistant().open(db=postgres) as desk:
        session = desk.session()
        shop.ask(session, 7)
        with outage(postgres):
            assert not desk.healthy()
            with pytest.raises(StoreError, match="not currently accepting connections"):
                shop.yes(session)
        assert desk.healthy() and shop.yes(session).number == 2


def test_a_worker_whose_lock_was_lost_cannot_overwrite_a_newer_turn(shop, postgres):
    with shop.assistant().open(db=postgres) as first, shop.assistant().open(db=postgres) as second:

        def overtake():
            with outage(postgres):
                pass
            shop.count(second.session("s"))

        shop.after_paying = overtake
        shop.ask(first.session("s"), 7)
        with pytest.raises(StoreError, match="lock was lost"):
            shop.yes(first.session("s"))
        assert [bool(turn.flags) for turn in first.session("s").turns()] == [False, True, False]
    assert shop.paid == [7]


@pytest.mark.parametrize("password", ["hunter2", "hun@ter2", "hun/ter2", "hun%ter2"])
def test_no_error_shows_the_password(postgres, password):
    place = urlsplit(postgres).netloc.rpartition("@")[2]
    with pytest.raises(StoreError) as raised:
        Archive(f"postgresql://nobody:{password}@{place}/absent")
    assert "ter2" not in f"{raised.value} {raised.value.__cause__}"


def test_a_newer_format_is_refused(db):
    with Archive(db) as archive, archive.db.transaction() as connection:
        connection.execute(
            "UPDATE cuecard_format SET version = 99" if "://" in db else "PRAGMA user_version=99"
        )
    with pytest.raises(StoreError, match="format 99, from a newer cuecard"):
        Archive(db)


def test_a_file_that_is_not_ours_is_not_touched(tmp_path):
    (tmp_path / "notes").write_text("Dear diary, " * 100)
    with closing(sqlite3.connect(tmp_path / "other")) as other:
        other.execute("CREATE TABLE sessions (id)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in before:
        with pytest.raises(StoreError, match="not a database"):
            Archive(path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_missing_driver_or_an_unknown_scheme_is_explained(monkeypatch):
    monkeypatch.delitem(sys.modules, "cuecard.stores.postgres", raising=False)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(StoreError, match=r"pip install '\.\[postgres\]'"):
        Archive("postgresql:///cuecard")
    with pytest.raises(StoreError, match="'mysql://' is not supported"):
        Archive("mysql:///cuecard")


def test_a_graphs_checkpoint_adds_under_800_bytes_to_a_model_read_turn(tmp_path):
    way, db = WAYS["graph_model"], str(tmp_path / "sessions.db")
    with connector(way, db, tmp_path / "ledger", 0)() as client:
        for message in way.payment(1) + way.payment(2):
            client("s", message)
    with Archive(db) as archive:
        [(size,)] = archive.db.query("SELECT avg(length(body) + length(messages)) FROM checkpoint_rows")
    assert size < 800
