"""Files that format 1's code left in mid-conversation open whole and carry on. See format1/make.py."""

import gzip
import json
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver

from tests.desk.format1.cafe import (
    CONVERSATIONS,
    PAY,
    PIN,
    YES,
    cafe,
    clock,
    history,
    host,
    say,
    send,
    stored,
    stranger,
    thread,
)
from tests.desk.format1.teller import teller

FIXTURES = Path(__file__).with_name("format1")
PAID = "Paid as P-7."
CLOSING = ("Is there anything else I can do for you?", "Anything else?", "Do you need anything more?")


def text_of(name):
    data = (FIXTURES / name).read_bytes()
    return (gzip.decompress(data) if name.endswith(".gz") else data).decode()


def released(name):
    """What format 1's code read from the fixture, and what it answered next."""
    return json.loads(text_of(f"{name}.json.gz"))


def load(name, db):
    if "://" in db:
        import psycopg

        with psycopg.connect(db) as connection:
            connection.execute(text_of(name))
    else:
        with closing(sqlite3.connect(db)) as connection:
            connection.execute("PRAGMA synchronous=OFF")
            connection.executescript(text_of(name))
    return db


def masked(session):
    return json.loads(json.dumps(session).replace(PIN, "***"))


def within(old, new):
    """`new` without the keys that `old` lacks, since records may gain fields."""
    if isinstance(old, dict) and isinstance(new, dict) and old:
        return {key: within(old[key], new[key]) for key in old.keys() & new.keys()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(within, old, new))
    return new


@pytest.fixture
def writes():
    return []


@pytest.fixture
def opened(writes):
    with ExitStack() as stack:
        yield lambda db: stack.enter_context(cafe(writes.append).open(db=db, clock=clock))


@pytest.fixture
def compiled(writes):
    with ExitStack() as stack:

        def compile(db):
            graph = cafe(writes.append).compile(checkpointer=db)
            stack.callback(graph.checkpointer.close)
            return graph

        yield compile


@pytest.fixture(params=["open", "compile"])
def talk(request, opened, compiled):
    """Sends one message by either way in, each time as a new worker."""
    if request.param == "open":
        return lambda db, id, text: send(opened(db).session(id), text)
    return lambda db, id, text: say(compiled(db), thread(id), text)


@pytest.fixture
def kind(db):
    return "postgres" if "://" in db else "sqlite"


@pytest.fixture
def sessions(db, kind):
    """A database that `open` wrote."""
    return load(f"{kind}.sql", db)


@pytest.fixture
def checkpoints(tmp_path):
    """A file that `compile(checkpointer=path)` wrote."""
    return load("checkpoints.sql.gz", str(tmp_path / "checkpoints.db"))


def assert_sessions_are_whole(desk, kind):
    old = released(kind)
    found = {info.id: stored(desk.session(info.id)) for info in desk.sessions()}
    assert found.keys() == old["read"].keys()
    assert within(old["read"], found) == old["read"]
    assert desk.preferences("kim") == old["preferences"]


def assert_threads_are_whole(graph):
    for id, old in released("checkpoints")["read"].items():
        for checkpoint in old:
            checkpoint["session"] = masked(checkpoint["session"])
        assert history(graph, id) == old, id


def gist(replies):
    """The closing line now varies, and a returning customer gets the offer in place of its question."""
    if replies[-1:] == ["Same as last time: tea?"]:
        return replies[-1:]
    return [CLOSING[0] if reply in CLOSING else reply for reply in replies]


def assert_all_carry_on(talk, name, writes):
    for id, (_, after, written) in CONVERSATIONS.items():
        writes.clear()
        expected = released(name)["replies"][id]
        assert [gist(talk(id, text)) for text in after] == list(map(gist, expected)), id
        assert writes == written, id


def test_sessions_open_whole(sessions, kind, opened):
    desk = opened(sessions)
    assert_sessions_are_whole(desk, kind)
    assert "Too slow." in json.dumps(desk.session("paid").export()["feedback"])


def test_sessions_read_as_threads_and_stay_whole(sessions, kind, opened, compiled):
    graph = compiled(sessions)
    for id, old in released(kind)["read"].items():
        found = history(graph, id)
        assert len(found) == len(old["export"]["turns"])
        said = [line["text"] for line in old["export"]["transcript"]]
        assert [message["content"] for message in found[0]["messages"]] == said
        assert history(compiled(sessions), id) == found
        assert PIN not in json.dumps(found)
        assert found[0]["session"] == masked(old["states"][-1])
    assert_sessions_are_whole(opened(sessions), kind)


def test_sessions_carry_on(sessions, kind, talk, writes):
    assert_all_carry_on(partial(talk, sessions), kind, writes)


def test_a_guidelines_call_carries_on_and_is_made_once(tmp_path, writes):
    with teller(writes, load("teller.sql.gz", str(tmp_path / "teller.db"))) as desk:
        desk.session("paid").rewind(1)
        assert desk.session("paid").send("yes").text == "That's done."
        assert not writes
        assert desk.session("waiting").send("yes").text == "That's done."
        assert writes == [("Li", 50)]


def test_a_fork_does_not_repeat_its_parents_write(sessions, talk, writes):
    assert PAID in talk(sessions, "fork", YES)[0]
    assert not writes


def test_a_rewind_does_not_repeat_a_write(sessions, opened, talk, writes):
    opened(sessions).session("paid").rewind(2)
    assert PAID in talk(sessions, "paid", YES)[0]
    assert not writes


def test_an_answered_message_id_gets_its_answer(sessions, opened, writes):
    assert send(opened(sessions).session("paid"), YES, id="m3")[0] == PAID
    assert not writes


@pytest.mark.parametrize(
    ("id", "response"), [("killed", "utter_pay_invoice"), ("unknown", "utter_outcome_unknown")]
)
@pytest.mark.parametrize("text", [YES, PAY[0]])
def test_a_killed_turn_is_finished_without_its_write(sessions, opened, talk, writes, id, response, text):
    talk(sessions, id, text)
    turn = opened(sessions).session(id).turn(3)
    assert (turn.message, turn.replies[0].response, writes) == (YES, response, [])


def test_an_export_is_restored_and_carries_on(db, opened, talk, writes):
    exported = json.loads(text_of("export.json"))
    assert within(exported, opened(db).restore(exported).export()) == exported
    assert talk(db, "confirming", YES)[0] == PAID
    assert writes == [7]


def test_threads_open_whole(checkpoints, compiled):
    assert_threads_are_whole(compiled(checkpoints))


def test_threads_read_as_sessions(checkpoints, opened):
    desk, threads = opened(checkpoints), released("checkpoints")["read"]
    assert {info.id for info in desk.sessions()} == threads.keys()
    for id, (latest, *_) in threads.items():
        session = desk.session(id)
        said = [entry["text"] for entry in latest["session"]["history"]]
        assert [line.text for line in session.transcript()] == said, id
        assert session.state() == latest["session"], id


@pytest.mark.parametrize("id", ["secret", "interview"])
def test_a_threads_secret_is_not_exported(checkpoints, opened, id):
    assert PIN not in json.dumps(opened(checkpoints).session(id).export())


def test_threads_carry_on(checkpoints, talk, writes):
    assert_all_carry_on(partial(talk, checkpoints), "checkpoints", writes)


@pytest.mark.parametrize(("id", "invoice"), [("forked", 9), ("sync", 7), ("edited", 7), ("cut", 7)])
def test_odd_threads_carry_on(checkpoints, opened, talk, writes, id, invoice):
    if id == "cut":
        # A graph takes the message that the kill left unanswered together with the next.
        talk(checkpoints, id, PAY[1])
    assert talk(checkpoints, id, YES)[0] == f"Paid as P-{invoice}."
    assert writes == [invoice]
    assert opened(checkpoints).session(id).turns()[-1].message == YES


def test_a_thread_keeps_its_messages_when_a_desk_carries_it_on(checkpoints, opened, compiled):
    send(opened(checkpoints).session("sync"), YES)
    latest, *earlier = history(compiled(checkpoints), "sync")
    assert earlier == released("checkpoints")["read"]["sync"]
    assert latest["messages"][:4] == earlier[0]["messages"]
    assert [message["content"] for message in latest["messages"][4:6]] == [YES, PAID]


def test_a_thread_goes_back_to_the_branch_that_it_had_left(checkpoints, opened, compiled, writes):
    graph = compiled(checkpoints)
    say(graph, list(graph.get_state_history(thread("forked")))[1].config, PAY[0])
    assert [turn.message for turn in opened(checkpoints).session("forked").turns()] == [*PAY, YES, PAY[0]]
    assert not writes


def test_a_turn_that_was_cut_between_nodes_is_answered_on_resuming(checkpoints, compiled, writes):
    state = compiled(checkpoints).invoke(None, thread("cut"), context={"clock": clock})
    assert (state["turn"]["number"], state["messages"][-1].text, writes) == (3, "Pay 7?", [])


def test_another_graphs_thread_stays_where_it_was(checkpoints, opened):
    assert not opened(checkpoints).exists("stranger")
    with SqliteSaver.from_conn_string(checkpoints) as saver:
        assert say(stranger(saver), thread("stranger"), "Again.") == ["Heard."]
        assert len(stranger(saver).get_state(thread("stranger")).values["messages"]) == 4


def test_a_thread_never_replaces_the_session_of_its_id(tmp_path, opened, caplog):
    # Format 1's `compile` could add its tables to a file that `open` had made.
    db = load("checkpoints.sql.gz", load("sqlite.sql", str(tmp_path / "both.db")))
    with closing(sqlite3.connect(db)) as file:
        file.executescript(f"PRAGMA application_id={int.from_bytes(b'cuec')}; PRAGMA user_version=1")
    old, desk = released("sqlite")["read"]["paid"], opened(db)
    assert within(old, stored(desk.session("paid"))) == old
    assert desk.exists("sync") and "'paid'" in caplog.text
    with SqliteSaver.from_conn_string(db) as saver:
        assert saver.get_tuple(thread("paid"))


def test_a_hosts_threads_open_whole_and_carry_on(tmp_path, writes):
    with SqliteSaver.from_conn_string(load("host.sql.gz", str(tmp_path / "host.db"))) as saver:
        graph = host(cafe(writes.append), saver)
        assert {id: history(graph, id) for id in CONVERSATIONS} == released("host")["read"]
        assert_all_carry_on(lambda id, text: say(graph, thread(id), text), "host", writes)


def open_in_processes(how, db):
    command = [sys.executable, "-m", "tests.desk.format1.openers", how, db]
    codes = list(map(int, subprocess.check_output(command, cwd=Path(__file__).parents[2]).split()))
    if how == "together":
        assert codes == [0, 0, 0]
    else:
        assert codes.pop() == 0 and set(codes) == {-signal.SIGKILL} and len(codes) > 10


@pytest.mark.parametrize("how", ["killed", "together"])
@pytest.mark.processes
def test_migrating_sessions_survives_kills_and_rivals(sessions, kind, opened, writes, how):
    open_in_processes(how, sessions)
    assert_sessions_are_whole(desk := opened(sessions), kind)
    assert (send(desk.session("killed"), YES, id="yes")[0], writes) == (PAID, [])


@pytest.mark.parametrize("how", ["killed", "together"])
@pytest.mark.processes
def test_migrating_threads_survives_kills_and_rivals(checkpoints, compiled, writes, how):
    open_in_processes(how, checkpoints)
    assert_threads_are_whole(graph := compiled(checkpoints))
    assert_all_carry_on(lambda id, text: say(graph, thread(id), text), "checkpoints", writes)
