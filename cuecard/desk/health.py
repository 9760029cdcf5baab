"""Whether a desk can take a turn: store it, and read what the customer typed."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Literal

from langchain_core.messages import HumanMessage

from cuecard.core.bridge import run_io, run_sync
from cuecard.core.errors import ModelError
from cuecard.core.record import Turn
from cuecard.core.threads import on_thread
from cuecard.language.chat import Chat

REST_SECONDS = 10.0
"""How long a chat model that has failed a check is left alone."""
_QUESTION = 'Answer with this JSON: {"ok": true}'
_SCHEMA = {
    "type": "object",
    "properties": {"ok": {"type": "boolean"}},
    "required": ["ok"],
    "additionalProperties": False,
}


@dataclass(frozen=True)
class HealthReport:
    stores: bool
    embeds: bool
    model: Literal["ok", "failing", "none"]
    reads: bool
    """Some model can read a typed message."""

    @property
    def is_healthy(self) -> bool:
        return self.stores and self.reads


class HealthCheck:
    """Asks the chat model only while it is the last reader left and is not known to answer."""

    def __init__(
        self, stores: Callable[[], bool], embeds: Callable[[], bool], chat: Chat | None, local_reader: bool
    ) -> None:
        self._database, self._embedder, self._model = _Probe(stores), _Probe(embeds), _Probe(self._ask_model)
        self._chat, self._local_reader, self._rests_until = chat, local_reader, 0.0

    async def report(self, seconds: float | None = None) -> HealthReport:
        """A database or an embedding model that has not answered after `seconds` counts as failing."""
        deadline = None if seconds is None else time.monotonic() + seconds
        database, embedder = self._database.start(), self._embedder.start()
        stores, embeds = bool(await _result(database, deadline)), await _result(embedder, deadline)
        if not (chat := self._chat):
            return HealthReport(stores, bool(embeds), "none", bool(embeds))
        reads_locally = bool(embeds) and self._local_reader
        # An embedding model that is late may only be loading, which is no reason to pay for a call.
        is_loading = embeds is None and self._local_reader and chat.answered is None
        if not (reads_locally or is_loading or chat.answered) and time.monotonic() >= self._rests_until:
            await _result(self._model.start(), deadline)
        is_failing = chat.answered is False
        model: Literal["ok", "failing"] = "failing" if is_failing else "ok"
        return HealthReport(stores, bool(embeds), model, reads_locally or not is_failing)

    def _ask_model(self) -> bool:
        assert self._chat
        with suppress(ModelError):
            run_sync(self._chat.ask("health", [HumanMessage(_QUESTION)], _SCHEMA, Turn()))
        if not self._chat.answered:
            self._rests_until = time.monotonic() + REST_SECONDS
        return bool(self._chat.answered)


class _Probe:
    """One check at a time, on a thread of its own. On asyncio's it would queue behind the turns."""

    def __init__(self, check: Callable[[], bool]) -> None:
        self._check = check
        self._running: Future[bool] | None = None

    def start(self) -> Future[bool]:
        if self._running is None or self._running.done():
            self._running = on_thread(self._check)
        return self._running


async def _result(probe: Future[bool], deadline: float | None) -> bool | None:
    """None if it is still under way at the deadline."""
    left = None if deadline is None else deadline - time.monotonic()
    with suppress(TimeoutError):
        await run_io(
            partial(probe.result, left),
            lambda: asyncio.wait_for(asyncio.shield(asyncio.wrap_future(probe)), left),
        )
    return probe.result() if probe.done() else None
