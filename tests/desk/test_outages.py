"""Whatever hangs or fails outside, a call ends, and nothing is done late."""

import asyncio
import gc
import os
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from langchain_core.embeddings import Embeddings
from langchain_core.tools import StructuredTool

from benchmarks.databases import frozen, local_cluster
from cuecard import Assistant, tool
from cuecard.core import bridge, lanes
from cuecard.core.errors import StoreError
from cuecard.language.embeddings import embedder
from cuecard.stores import sqlite
from cuecard.testing import ScriptedModel, plan
from tests.transcript import define


def eventually(condition):
    deadline = time.monotonic() + 10
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def test_a_frozen_server_fails_every_call_and_the_stuck_yes_never_pays(shop, postgres_database, monkeypatch):
    with local_cluster() as url:
        if not url:
            pytest.skip("A frozen PostgreSQL is not tested: initdb is not installed.")
        with shop.assistant().open(db=f"{url}?connect_timeout=2") as desk, ThreadPoolExecutor(12) as pool:
            sessions = [desk.session(n) for n in range(11)]
            shop.ask(sessions[0], 7)
            with frozen(url), monkeypatch.context() as patch:
                patch.setattr("cuecard.stores.postgres_links.ANSWER_SECONDS", 0.3)
                calls = [pool.submit(shop.yes, session, id="m") for session in sessions]
                assert pool.submit(desk.healthy).result(20) is False
                assert all(isinstance(call.exception(20), StoreError) for call in calls)
            assert eventually(desk.healthy) and shop.paid == []
            assert shop.yes(sessions[0], id="m").replies[0].text == "Paid as P-7." and shop.paid == [7]


def test_a_read_only_server_is_not_healthy(shop, postgres):
    with shop.assistant().open(db=postgres) as desk:
        assert desk.healthy() and not desk.sessions()
        for link in desk.db._idle:
            link.execute("SET default_transaction_read_only = on")
        assert not desk.healthy()


def test_a_locked_or_full_file_is_not_healthy(shop, tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 1)
    with shop.assistant().open(db=tmp_path / "s.db") as desk:
        with closing(sqlite3.connect(tmp_path / "s.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            assert not desk.healthy()
        assert desk.healthy()
        desk.db.query("PRAGMA query_only = ON")
        assert not desk.healthy()


def test_a_table_that_cannot_be_written_is_ill_health_until_it_can(shop, desk):
    def rename(old, new):
        with desk.db.transaction() as connection:
            connection.execute(f"ALTER TABLE {old} RENAME TO {new}")

    for table in ("turns", "journal", "timers"):
        rename(table, "away")
        assert not desk.healthy()
        rename("away", table)
        assert desk.healthy() and not desk.sessions()


def test_a_role_that_lacks_a_right_is_not_healthy(shop, postgres):
    with shop.assistant().open(db=postgres) as desk:
        [link] = desk.db._idle
        # The role may read every table and write none, except as granted here.
        link.execute("GRANT ALL ON ALL TABLES IN SCHEMA cuecard TO pg_read_all_data")
        for right in ("INSERT", "UPDATE", "DELETE"):
            link.execute("SET ROLE pg_read_all_data")
            assert desk.healthy()
            link.execute(f"RESET ROLE; REVOKE {right} ON cuecard.turns FROM pg_read_all_data")
            link.execute("SET ROLE pg_read_all_data")
            assert not desk.healthy()
            link.execute(f"RESET ROLE; GRANT {right} ON cuecard.turns TO pg_read_all_data")


class Service(Embeddings):
    def __init__(self):
        self.answers, self.seen = threading.Event(), []

    def embed_documents(self, texts):
        self.seen += texts
        self.answers.wait()
        return [[1, len(text)] for text in texts]

    def embed_query(self, text):
        return self.embed_documents([text])[0]


@pytest.fixture
def service(monkeypatch, tmp_path):
    monkeypatch.setenv("CUECARD_CACHE", str(tmp_path))
    monkeypatch.setattr(embedder, "SERVICE_SECONDS", 0.2)
    yield (made := Service())
    made.answers.set()


def test_a_silent_embedding_service_is_an_apology_and_ill_health_until_it_is_back(service, monkeypatch):
    monkeypatch.setattr(embedder, "REST_SECONDS", 0)
    with Assistant.load("bank", embeddings=service).open() as desk:
        assert "no answer in 0.2 s" in desk.session().send("I lost my debit card").errors[0]
        assert not desk.healthy()
        service.answers.set()
        assert desk.healthy() and not desk.session().send("why was 4111111111111111 declined").errors
    assert not any("4111" in text for text in service.seen)


@pytest.mark.parametrize("flows", [12, 1])
def test_the_chat_model_reads_while_the_embedding_model_is_down(service, flows):
    model = ScriptedModel(
        [plan("StartFlow(transfer_money)", "SetSlot(recipient, Mia)", "SetSlot(amount, 50)")]
    )
    with Assistant.load("bank", embeddings=service, limits={"flows_in_prompt": flows}).open(model) as desk:
        session = desk.session()
        assert session.send("send 50 to Mia").text.startswith("Send $50") and desk.healthy()
        assert "I sent $50" in session.send("yes").text


@pytest.mark.parametrize("back", ["chat", "embeddings"])
def test_two_failing_models_are_ill_health_until_one_is_back_with_no_traffic(service, monkeypatch, back):
    monkeypatch.setattr(embedder, "REST_SECONDS", 0)
    model = ScriptedModel([OSError("down")])
    with Assistant.load("bank", embeddings=service).open(model) as desk:
        assert [desk.healthy(), desk.healthy(), len(model.calls)] == [False, False, 1]
        desk.health._rests_until = 0
        model.add({"ok": True}) if back == "chat" else service.answers.set()
        assert desk.healthy() and desk.healthy() and len(model.calls) == 1 + (back == "chat")


def test_a_failing_chat_model_beside_the_local_reader_is_healthy_and_is_not_asked():
    with Assistant.load("bank").open(model := ScriptedModel([OSError("down")])) as desk:
        assert desk.healthy() and not model.calls
        assert desk.session().send("what do you make of the weather on Mars").errors
        assert desk.healthy() and len(model.calls) == 1


def test_a_message_that_the_provider_refuses_is_no_ill_health(shop):
    model = ScriptedModel([ValueError("The content filter was triggered.")])
    with shop.assistant().open(model, local_reader=False) as desk:
        assert desk.session().send("something rude").errors
        assert desk.healthy() and len(model.calls) == 1


def one_tool(function, **settings):
    flow = "flows: {go: {description: Go., steps: [{action: work}, {action: utter_ok}]}}\nresponses: {utter_ok: ok}"
    return define(flow, tool(function, name="work", **settings))


def test_a_tool_that_hangs_keeps_few_threads_and_works_again_when_they_end(monkeypatch):
    monkeypatch.setattr(lanes, "MOST_OVERDUE", 3)
    release, began = threading.Event(), []
    with one_tool(
        lambda: began.append(1) or (release.wait() and None), confirm=False, timeout=0.05
    ).open() as desk:
        outcomes = [desk.session().send("/StartFlow(go)").tool_calls[0].outcome for _ in range(6)]
        assert outcomes == ["unknown"] * 3 + ["failed"] * 3 and len(began) == 3
        release.set()
        assert eventually(lambda: not desk.session().send("/StartFlow(go)").errors)


def test_an_async_tool_that_blocks_holds_up_no_other_assistant_and_nothing_runs_late():
    release, began = threading.Event(), []

    async def blocks():
        began.append(1)
        release.wait()

    async def works():
        await asyncio.sleep(0)

    with (
        one_tool(blocks, confirm=False, timeout=0.1).open() as desk,
        one_tool(works, read_only=True).open() as other,
    ):
        outcomes = [desk.session().send("/StartFlow(go)").tool_calls[0].outcome for _ in range(2)]
        assert outcomes == ["unknown", "failed"]
        assert not other.session().send("/StartFlow(go)").errors
        release.set()
        assert not desk.session().send("/StartFlow(go)").errors and len(began) == 2


@pytest.mark.parametrize("is_async", [False, True])
def test_a_tools_own_time_out_is_told_from_running_out_of_time(is_async):
    async def gives_up():
        raise TimeoutError

    def error(function, timeout):
        with one_tool(function, read_only=True, timeout=timeout).open() as desk:
            session, go = desk.session(), "/StartFlow(go)"
            return (asyncio.run(session.asend(go)) if is_async else session.send(go)).tool_calls[0].error

    assert error(gives_up, 15) == error(lambda: asyncio.run(gives_up()), 15) == "TimeoutError"
    assert error(lambda: asyncio.Event().wait(), 0.1) == "No answer in 0.1 s."


def test_a_sync_langchain_tool_takes_none_of_the_threads_that_turns_need():
    look = StructuredTool.from_function(
        lambda: seen.append(threading.current_thread()), None, "look", "Look."
    )
    seen = []
    with one_tool(look, read_only=True).open() as desk:
        asyncio.run(desk.session().asend("/StartFlow(go)"))
    # Unlike those of the loop's pool.
    assert seen[0].daemon


def test_an_assistants_loop_ends_with_it():
    async def thread():
        return threading.current_thread()

    found = bridge.run_sync(lanes.Lanes().call("", 5, thread))
    gc.collect()
    found.join(5)
    assert not found.is_alive()


def test_loading_survives_imports_on_other_threads(tmp_path, monkeypatch):
    class Importing(str):
        def startswith(self, prefix):
            if prefix.startswith("cuecard_tools_"):
                monkeypatch.setitem(sys.modules, f"late_{len(sys.modules)}", os)
            return False

    monkeypatch.setitem(sys.modules, Importing("importing"), os)
    assert Assistant.load("bank").definition.flows


CHROMA_BESIDE_A_HOST = """
import numpy as np
from cuecard.stores import vectors

store, vector = vectors.VectorStore("x", None), np.ones(2, np.float32)
store.hold({"a": vector})
import chromadb

print(*store.nearest(vector, 1), vectors._embedded().get_settings().chroma_server_host)
print(chromadb.Settings(migrations="apply").chroma_server_host, chromadb.get_settings().chroma_server_host)
"""


@pytest.mark.parametrize(("line", "default"), [("", "127.0.0.1"), ("MIGRATIONS=true", "None")])
def test_the_hosts_env_file_reaches_its_own_chroma_and_not_ours(tmp_path, line, default):
    (tmp_path / ".env").write_text(
        f"{line}\nCHROMA_SERVER_HOST=127.0.0.1\nCHROMA_SERVER_AUTHN_PROVIDER=no.such.Class\n"
    )
    printed = subprocess.check_output([sys.executable, "-c", CHROMA_BESIDE_A_HOST], cwd=tmp_path, text=True)
    assert printed.split() == ["a", "None", "127.0.0.1", default]
