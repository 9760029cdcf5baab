import json
from functools import wraps

import pytest
from typer.testing import CliRunner

from cuecard import Assistant, CuecardError
from cuecard.app.sessions import app
from cuecard.testing.conversations.runner import run_tests

ODD = "send 50 to Mia [bold]\x1b[2J\x9b\nTurn 9"


@pytest.fixture
def db(tmp_path):
    path = str(tmp_path / "sessions.db")
    with Assistant.load("bank").open(db=path) as desk:
        session = desk.session("first", customer="ann")
        session.send(
            ODD, commands=["StartFlow(transfer_money)", "SetSlot(amount, 50)", "SetSlot(recipient, Mia)"]
        )
        session.send("/SetSlot(confirm, true)")
        desk.session("second", customer="bob").send("I lost my card", commands=["ChitChat()"])
    return path


def run(*arguments, status=0):
    result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout


def objects(output):
    return [json.loads(line) for line in output.splitlines()]


def test_sessions_are_listed_by_default(db):
    assert run("--db", db) == run("list", "--db", db) == run("--db", db, "list")
    assert [info["id"] for info in objects(run("--db", db, "--json", "--customer", "ann"))] == ["first"]
    assert run("list", "--db", db, "--flagged") == "No sessions.\n"


def test_a_customers_text_stays_text(db):
    shown = run("show", "first", "--db", db)
    assert r"[bold]\u001b[2J\u009b\nTurn 9" in shown and "I sent $50.00 to Mia." in shown
    exported = run("export", "first", "--db", db)
    assert "\x9b" not in exported and json.loads(exported)["transcript"][0]["text"] == ODD


def test_a_replay_shows_how_the_commands_differ(db):
    assert "differ in 0 of 2" in run("replay", "first", "bank", "--db", db, "--recorded")
    shown = run("replay", "second", "bank", "--db", db, status=1)
    assert "- ChitChat()" in shown and "+ StartFlow(block_card)" in shown
    assert not objects(run("replay", "second", "bank", "--db", db, "--json", status=1))[0]["same"]


def test_a_saved_session_passes_as_a_test(db, tmp_path):
    file = tmp_path / "test_first.yml"
    run("to-test", "first", "--db", db, "-o", str(file))
    results = []
    run_tests("bank", [file], on_result=results.append)
    assert [result.status for result in results] == ["passed"]
    assert "tool_called" in file.read_text()
    with pytest.raises(CuecardError, match="exists"):
        run("to-test", "first", "--db", db, "-o", str(file))


def test_a_session_or_a_customer_is_deleted(db):
    run("delete", "--db", db, status=2)
    assert run("delete", "first", "--db", db) == "Deleted 1 session.\n"
    assert objects(run("delete", "--customer", "bob", "--db", db, "--json")) == [{"deleted": 1}]
    with pytest.raises(CuecardError, match="no session 'first'"):
        run("show", "first", "--db", db)


def test_a_missing_database_is_not_created(tmp_path):
    with pytest.raises(CuecardError, match="no database"):
        run("--db", str(tmp_path / "typo.db"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("example", ["intake", "lesson", "bank"])
def test_a_session_that_the_assistant_opened_passes_as_a_test(example, tmp_path):
    db, file = str(tmp_path / "s.db"), tmp_path / "test_opened.yml"
    with Assistant.load(example).open(db=db) as desk:
        desk.session("s").start()
        desk.session("s").send("hi", commands=["ChitChat()"])
    run("to-test", "s", "--db", db, "-o", str(file))
    assert [result.status for result in run_tests(example, [file]).results] == ["passed"]


def test_the_list_lines_up_wide_characters(db):
    with Assistant.load("bank").open(db=db) as desk:
        desk.session("第一个会话", customer="cy")
    header, latest, *_ = run("--db", db).splitlines()
    assert header.startswith("SESSION     CUSTOMER") and latest.startswith("第一个会话  cy")


def test_a_write_of_unknown_outcome_is_listed_and_settled(tmp_path):
    db, bank = str(tmp_path / "sessions.db"), Assistant.load("bank")
    transfer = bank.resources.tools["transfer"]
    transfer.target = wraps(transfer.target)(lambda **_: 1 / 0)
    with bank.open(db=db) as desk:
        session = desk.session("first", customer="ann")
        session.send(
            "send 50 to Mia",
            commands=["StartFlow(transfer_money)", "SetSlot(amount, 50)", "SetSlot(recipient, Mia)"],
        )
        assert session.send("/SetSlot(confirm, true)").tool_calls[-1].outcome == "unknown"
    [write] = objects(run("unsettled", "--db", db, "--json"))
    assert write["id"] in run("unsettled", "--db", db)
    command = ("settle", "first", write["id"], "bank", "--db", db)
    run(*command, status=2)
    [turn] = objects(run(*command, "--not-happened", "--json"))
    assert turn["replies"][0]["response"] == "utter_settled_not_done"
    assert run("unsettled", "--db", db) == "No write has an unknown outcome.\n"
    with pytest.raises(CuecardError, match="no write"):
        run(*command, "--happened")
