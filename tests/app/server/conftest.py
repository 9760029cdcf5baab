import json
import threading
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import pytest

pytest.importorskip("fastapi", reason="The HTTP API is not tested: the `server` extra is not installed.")

import httpx

from cuecard import Assistant
from cuecard.app.server import create_app, running

KEY = "a-key-of-some-length"


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


@dataclass
class Served:
    """A real server on a free loopback port."""

    desk: Any
    url: str
    http: httpx.Client
    key: str = KEY

    def call(self, method, path, secret=KEY, **options):
        return self.http.request(method, path, headers=bearer(secret), **options)

    def open(self, **identity):
        return Talk(self, **self.call("POST", "/operator/sessions", json=identity).json())


@dataclass
class Talk:
    served: Served
    id: str
    token: str
    expires: str = ""

    def call(self, method, path, **options):
        return self.served.call(method, f"/sessions/{self.id}{path}", self.token, **options)

    def operate(self, method, path, **options):
        return self.served.call(method, f"/operator/sessions/{self.id}{path}", **options)

    def send(self, text, **more):
        return self.call("POST", "/messages", json={"text": text, **more})

    def stream(self, text, **more):
        frames = self.call("POST", "/stream", json={"text": text, **more}).text.split("\n\n")[:-1]
        pairs = (frame.removeprefix("event: ").split("\ndata: ") for frame in frames)
        return [(kind, json.loads(data)) for kind, data in pairs]

    def history(self, **query):
        return self.call("GET", "/history", params=query).json()


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(assistant, model=None, db=None, *, clock=None, wrap=lambda app: app, **options):
            assistant = Assistant.load(assistant) if isinstance(assistant, str) else assistant
            desk = stack.enter_context(assistant.open(model, db, clock=clock, local_reader=model is None))
            listener = stack.enter_context(running.listen("127.0.0.1", 0))
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            server = running.server(wrap(create_app(desk, key=KEY, **options)), log_config=None)
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            stack.callback(thread.join, 10)
            stack.callback(setattr, server, "should_exit", True)
            client = httpx.Client(base_url=url, timeout=30, trust_env=False, verify=False)
            return Served(desk, url, stack.enter_context(client))

        yield start
