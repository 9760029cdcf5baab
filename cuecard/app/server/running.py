"""Running the application under uvicorn, in one process or in several."""

import os
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from uvicorn.supervisors import Multiprocess

from cuecard.app.server.application import create_app
from cuecard.app.server.capacity import Capacity
from cuecard.app.server.failures import log
from cuecard.app.server.metrics import SHARED_FOLDER
from cuecard.app.server.tool_loop import keep_tools_apart
from cuecard.assistant import Assistant
from cuecard.core.errors import CuecardError, ModelError
from cuecard.desk import Desk

SETTINGS = "CUECARD_WORKER_SETTINGS"
"""How settings reach a worker. Unlike its arguments, its environment is hidden from other users."""
IDLE_SECONDS = 75
"""Longer than a load balancer's usual minute, so that the balancer is the one to close a connection."""
OPEN_FILES = 10_240
"""The most that macOS allows a process."""


class ServerSettings(BaseModel):
    source: str
    overrides: dict[str, Any]
    model: str | None
    base_url: str | None
    db: str
    key: str
    guests: bool
    origins: list[str]
    hosts: list[str] | None
    capacity: Capacity
    token_seconds: float
    keep_days: float | None
    rasa_rest: bool = False

    def open(self) -> Desk:
        assistant = Assistant.load(self.source, **self.overrides)
        # A model that must be downloaded is fetched now, and not during a customer's first message.
        try:
            assistant.resources.embedder.query(assistant.definition.name)
        except ModelError as error:
            if not (self.model or self.base_url):
                raise
            log.warning("Until it is back, the chat model reads every message. %s", error)
        return assistant.open(self.model, self.db, base_url=self.base_url, keep_days=self.keep_days)

    def application(self, desk: Desk) -> FastAPI:
        options = {name: getattr(self, name) for name in ("key", "guests", "origins", "hosts", "capacity")}
        return own_app(desk, token_seconds=self.token_seconds, rasa_rest=self.rasa_rest, **options)


def own_app(desk: Desk, **options: Any) -> FastAPI:
    """`create_app` for a process that does nothing else. It closes the desk after the last turn."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        app.state.service.gate.memory.take_over()
        keep_tools_apart(desk)
        async with desk:
            desk.start_reminders()
            yield

    app = create_app(desk, **options)
    app.router.lifespan_context = lifespan
    return app


def allow_more_files() -> None:
    """Each open stream takes a descriptor, and the usual soft limit would leave the database none."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < OPEN_FILES else OPEN_FILES, hard))


def worker() -> FastAPI:
    settings = ServerSettings.model_validate_json(os.environ[SETTINGS])
    return settings.application(settings.open())


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise CuecardError(f"Cannot listen on {host}, port {port}: {error.strerror}") from None
    # Connections inherit this. Without it, an answer's body waits for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def server(app: FastAPI | str, **options: Any) -> uvicorn.Server:
    config = uvicorn.Config(
        app, log_level="warning", server_header=False, timeout_keep_alive=IDLE_SECONDS, ws="none", **options
    )
    return uvicorn.Server(config)


def run(settings: ServerSettings, desk: Desk, listener: socket.socket, workers: int) -> None:
    """Serve until a signal comes. A worker that dies is replaced."""
    allow_more_files()
    if workers == 1:
        return server(settings.application(desk)).run([listener])
    desk.close()
    with TemporaryDirectory(prefix="cuecard-metrics-") as folder:
        os.environ.setdefault(SHARED_FOLDER, folder)
        os.environ[SETTINGS] = settings.model_dump_json()
        # Loading an assistant can keep a worker from answering its supervisor for a while.
        each = server(f"{__name__}:worker", factory=True, workers=workers, timeout_worker_healthcheck=60)
        return Multiprocess(each.config, sockets=[listener]).run()
