import json
import runpy
import shutil
import textwrap
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

LIBRARY = Path(__file__).with_name("library")


class Handler(BaseHTTPRequestHandler):
    """Rasa's webhook. An action returns its reply, or an HTTP status."""

    def do_GET(self):
        self.answer([{"name": name} for name in self.server.actions])

    def do_POST(self):
        server, call = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(call | {"path": self.path, "headers": dict(self.headers)})
        if "domain" in call:
            server.digest = call["domain_digest"]
        if call["domain_digest"] != server.digest:
            return self.answer(449)
        action = server.actions.get(call["next_action"])
        server.ran.append(call["next_action"])
        return self.answer(action(call["tracker"]["slots"]) if action else 404)

    def answer(self, reply):
        self.send_response(reply if isinstance(reply, int) else 200)
        self.end_headers()
        self.wfile.write(json.dumps({"error": "private"} if isinstance(reply, int) else reply).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        stock = runpy.run_path(LIBRARY / "actions" / "stock.py")
        server.actions = {name: stock[name] for name in stock if name.startswith(("action_", "validate_"))}
        server.requests, server.ran, server.digest = [], [], None
        monkeypatch.setenv("LIBRARY_ACTIONS", f"http://127.0.0.1:{server.server_port}/webhook")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def library(tmp_path):
    """Makes a copy of the project, with files added or replaced."""

    def copy(files=None, name="library"):
        folder = shutil.copytree(LIBRARY, tmp_path / name)
        for path, text in (files or {}).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(textwrap.dedent(text), "utf-8")
        return folder

    return copy
