import os
import re
import subprocess
import sys

import httpx
import pytest

from cuecard import CuecardError
from cuecard.app.serve import serve
from cuecard.app.server import running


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
