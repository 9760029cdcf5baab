import asyncio
import os
import re
import subprocess
import sys
import threading

import httpx
import pytest
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from cuecard import CuecardError, tool
from cuecard.app.serve import serve
from cuecard.app.server import running
from cuecard.app.server.tool_loop import keep_tools_apart
from cuecard.testing import ScriptedModel
from tests.transcript import define


def test_another_address_needs_a_key():
    with pytest.raises(CuecardError, match="needs --key"):
        serve("bank", host="0.0.0.0")


def test_a_port_in_use_is_named():
    with running.listen("127.0.0.1", 0) as taken, pytest.raises(CuecardError, match="Cannot listen"):
        serve("bank", port=taken.getsockname()[1])


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.delitem(sys.modules, "cuecard.app.server")
    monkeypatch.setitem(sys.modules, "fastapi", None)
    with pytest.raises(CuecardError, match=r"\[server\]"):
        serve("bank")


def test_an_async_tool_that_blocks_leaves_the_servers_loop_free_and_its_model_stays_there():
    began, release, threads = threading.Event(), threading.Event(), []

    class Model(ScriptedModel):
        async def _agenerate(self, messages, stop=None, run_manager=None, **named):
            threads.append(threading.current_thread())
            return ChatResult(generations=[ChatGeneration(message=AIMessage("Hello."))])

    @tool(read_only=True)
    async def blocks(context):
        began.set()
        assert release.wait(10) and (await context.model.ainvoke("Hi")).text == "Hello."

    async def converse(desk):
        keep_tools_apart(desk)
        blocked = asyncio.create_task(desk.session().asend("/StartFlow(go)"))
        await asyncio.to_thread(began.wait, 10)
        assert (await desk.session().asend("/StartFlow(hi)")).text.startswith("Hi.")
        release.set()
        return await blocked

    flows = """
    flows:
      go: {description: Go., steps: [{action: blocks}]}
      hi: {description: Greet., steps: [{action: utter_hi}]}
    responses: {utter_hi: Hi.}
    """
    with define(flows, blocks).open(Model([])) as desk:
        assert asyncio.run(converse(desk)).tool_calls[0].outcome == "done"
    assert threads == [threading.current_thread()]


@pytest.mark.processes
def test_two_workers_share_a_printed_key_sessions_and_metrics(tmp_path):
    command = [sys.executable, "-m", "cuecard", "serve", "bank", "--port", "0", "--workers", "2"]
    env = {name: value for name, value in os.environ.items() if name != "CUECARD_KEY"}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            url, key = re.search(
                r"(http\S+)/#key=(\S+)", next(process.stdout) + next(process.stdout)
            ).groups()
            fresh = {"Connection": "close"}
            with httpx.Client(base_url=url, headers=fresh, timeout=60, trust_env=False) as http:
                opened = http.post("/sessions").json()
                http.headers["Authorization"] = f"Bearer {opened['token']}"
                for _ in range(6):
                    http.post(
                        f"/sessions/{opened['id']}/messages", json={"text": "/StartFlow(check_balance)"}
                    )
                metrics = http.get("/metrics", headers={"Authorization": f"Bearer {key}"}).text
                assert 'cuecard_turns_total{reader="button"} 6.0' in metrics
                assert http.get("/health", headers={"Host": "rebound.example"}).status_code == 421
        finally:
            process.terminate()
    assert process.returncode == 0
    assert (tmp_path / "sessions.db").exists()
