"""An assistant at work on a database of sessions."""

import logging
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self
from uuid import uuid4

from langgraph.store.base import BaseStore

from cuecard.core.bridge import run_sync
from cuecard.core.chores import Chore
from cuecard.core.errors import Problem
from cuecard.core.record import Turn
from cuecard.core.threads import to_thread
from cuecard.definition.model import Definition
from cuecard.desk import rewind
from cuecard.desk.archive import Archive, checked_days
from cuecard.desk.clock import ReminderClock
from cuecard.desk.graph import Builder
from cuecard.desk.health import HealthCheck
from cuecard.desk.runner import SWEEP_SECONDS, Runner
from cuecard.desk.session import Session
from cuecard.feedback import Feedback, Sinks
from cuecard.graph.runtime import HasResources
from cuecard.learning.ledger import LearningLedger
from cuecard.stores import secret_timers, sessions

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

LISTENER_SECONDS = 10
FORGET_SECONDS = 60


class LoadedAssistant(HasResources, Protocol):
    """What a desk needs of an assistant."""

    path: Path | None
    warnings: list[Problem]

    @property
    def definition(self) -> Definition: ...

    def builder(
        self,
        model: Any = None,
        *,
        base_url: str | None = None,
        on_turn: Any = None,
        local_reader: bool = True,
    ) -> Builder: ...


class Desk(Archive):
    """Safe to share between threads and tasks. Desks in any number of processes may share a database.

    Args:
        assistant: Whose sessions these are.
        model: A LangChain chat model, or a name such as `openai:gpt-4.1-mini`. None runs without one.
        db: The path of a SQLite file, a `postgresql://` URL or, for memory, None.
        base_url: The address of an OpenAI-compatible server.
        builder: A changed graph from `Assistant.builder`, which brings its own model.
        clock: Gives the time, with a zone.
        local_reader: False sends every message but a button to the model.
        on_turn: Given each masked record after it is stored.
        on_report: Functions and webhook URLs that are given each feedback report.
        store: A LangGraph store for preferences, in place of the one in the same database.
        raw_days: How long tools' raw results are kept.
        keep_days: Erase a session this long after its last turn. None keeps all.
        lock_seconds: How long a turn waits for its session before a `BusyError`.
    """

    def __init__(
        self,
        assistant: LoadedAssistant,
        model: "BaseChatModel | str | None" = None,
        db: str | Path | None = None,
        *,
        base_url: str | None = None,
        builder: Builder | None = None,
        clock: Callable[[], datetime] | None = None,
        local_reader: bool = True,
        on_turn: Callable[[Turn], Any] | None = None,
        on_report: Sinks = None,
        store: BaseStore | None = None,
        raw_days: float = 30,
        keep_days: float | None = None,
        lock_seconds: float = 60,
    ) -> None:
        self.assistant = assistant
        days = None if keep_days is None else checked_days(keep_days)
        if builder and (model or base_url or not local_reader):
            raise TypeError("A builder has its own model, base_url and local_reader. Give them to builder().")
        builder = builder or assistant.builder(model, base_url=base_url, local_reader=local_reader)
        super().__init__(db, clock=clock, store=store, raw_days=raw_days, lock_seconds=lock_seconds)
        self.graph = builder.compile(store=self.store)
        self.chat = builder.settings.chat
        self.health = HealthCheck(
            super().healthy,
            lambda: assistant.resources.embedder.works(),
            self.chat,
            builder.settings.local_reader,
        )
        self.listeners: list[Callable[[str, Turn], Any]] = []
        """Each is given the session's id and the masked record after a turn is stored."""
        self.quick_listeners: list[Callable[[str, Turn], Any]] = []
        """The same, for cuecard's own. They never wait, so they need no thread and no time-out."""
        if on_turn:
            self.listeners.append(lambda _, turn: on_turn(turn))
        self.feedback = Feedback(self, on_report)
        self._runner = Runner(self, self.graph, self._tell)
        self._reminders = ReminderClock(self._runner)
        self._forgetting = Chore("Forgetting secrets", FORGET_SECONDS, self.forget_secrets)
        if self.db.lasts:
            self._forgetting.start(at_once=secret_timers.any_running(self.db))
        self._retention = None
        if days:
            self._retention = Chore("Erasing idle sessions", SWEEP_SECONDS, partial(self.delete_idle, days))
            self._retention.start()

    async def _tell(self, session: str, turn: Turn) -> None:
        lanes = self.assistant.resources.lanes
        for listener in [*self.quick_listeners, *self.listeners]:
            try:
                if listener in self.quick_listeners:
                    listener(session, turn)
                else:
                    await lanes.call(id(listener), LISTENER_SECONDS, partial(listener, session, turn))
            except Exception:
                logging.getLogger("cuecard").exception("A listener raised")

    def session(
        self,
        id: str | None = None,
        *,
        customer: str | Mapping[str, Any] | None = None,
        locale: str | None = None,
        variables: Mapping[str, Any] | None = None,
        channel: str | None = None,
        meta: Mapping[str, Any] | None = None,
    ) -> Session:
        """Resume the session or create it. What is given is stored, so later the id alone is enough.

        Args:
            id: 1 to 200 printable characters. None makes a new one.
            customer: The customer's id, or a mapping with `id`, `name` and more.
            locale: Such as `en_GB`.
            variables: Values for `std.variables`.
            channel: Chooses among a response's variations.
            meta: JSON for the host alone.
        """
        id = uuid4().hex if id is None else sessions.checked_id(id, "session")
        settings = {"customer": customer, "locale": locale, "variables": variables, "channel": channel}
        given = {name: value for name, value in settings.items() if value is not None}
        with self.db.transaction() as db:
            if not sessions.create(db, id, given) and given:
                sessions.configure(db, id, given)
            if meta is not None:
                sessions.set_meta(db, id, meta)
        return Session(self._runner, id, self.feedback)

    def restore(
        self, exported: Mapping[str, Any], id: str | None = None, *, state: dict[str, Any] | None = None
    ) -> Session:
        """Go on with an exported session.

        Args:
            exported: What a session's `export()` gave.
            id: The new session's id, by default the exported one.
            state: The session's `state()`, which one that holds a sensitive value needs as well.
        """
        id = sessions.checked_id(id or exported.get("id") or uuid4().hex, "session")
        rewind.restore(self.db, exported, id, state, self.now())
        return Session(self._runner, id, self.feedback)

    def find(self, id: str) -> Session | None:
        """The session with this `id`, if there is one."""
        return Session(self._runner, id, self.feedback) if self.exists(id) else None

    async def asession(self, id: str | None = None, **settings: Any) -> Session:
        return await to_thread(partial(self.session, id, **settings))

    async def afind(self, id: str) -> Session | None:
        return await to_thread(self.find, id)

    def run_reminders(self) -> list[tuple[str, Turn]]:
        """Fire every reminder that is due, and give each session's id with its turn."""
        return self._reminders.run()

    async def arun_reminders(self) -> list[tuple[str, Turn]]:
        return await to_thread(self.run_reminders)

    def start_reminders(self, seconds: float = 1) -> None:
        """Call `run_reminders` on a thread, every `seconds`, until the desk is closed."""
        self._reminders.start(seconds)

    def healthy(self) -> bool:
        """Whether the database can be read and written, and there is a model to read customers' messages."""
        return run_sync(self.health.report()).is_healthy

    def close(self) -> None:
        """Turns that are under way finish first."""
        self._forgetting.stop()
        if self._retention:
            self._retention.stop()
        self._reminders.stop()
        self._runner.join()
        self.locks.wait_until_free()
        self.feedback.close()
        LearningLedger(self.db).close()
        super().close()

    async def aclose(self) -> None:
        await self._runner.ajoin()
        await to_thread(self.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *details: object) -> None:
        await self.aclose()

    def __repr__(self) -> str:
        return f"<Desk of {self.assistant.definition.name}, {self.db.name}>"
