"""A turn from lock to disk: settle what a crash left, answer a repeated id, run the graph and store it."""

import asyncio
import logging
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

from langchain_core.messages import HumanMessage
from langgraph.constants import CONFIG_KEY_CHECKPOINTER
from langgraph.types import Command

from cuecard.core.bridge import run_io
from cuecard.core.context import Context
from cuecard.core.errors import CuecardError, SessionError, StoreError, WaitingError
from cuecard.core.record import Reply, Turn
from cuecard.core.session import SessionState
from cuecard.desk.archive import Archive
from cuecard.desk.attempt import Attempt, Contact, Emit
from cuecard.desk.forgetting import forget_if_due
from cuecard.desk.pauses import HeldCheckpoints
from cuecard.desk.unknown_writes import tell_outcome
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.events.reminders import check_event
from cuecard.graph.compiled import TurnGraph
from cuecard.stores import checkpoints, sessions, timers, turns, writes
from cuecard.stores.sessions import Row
from cuecard.stores.turns import RETOLD

T = TypeVar("T")
Told = list[Turn]
"""The masked records that listeners are to hear of, once the lock is free."""

SWEEP_SECONDS = 3600

log = logging.getLogger("cuecard")


class Runner:
    def __init__(
        self, archive: Archive, graph: TurnGraph, tell: Callable[[str, Turn], Awaitable[None]]
    ) -> None:
        self.archive, self._db, self._graph, self._tell = archive, archive.db, graph, tell
        self._settings = graph.settings
        self._tasks: set[asyncio.Task[Any]] = set()
        self._threads: set[threading.Thread] = set()
        self._sweep_at = 0.0
        self._undelivered: list[str] = []
        """The sessions whose stored turn is still with the listeners, and so not yet with its caller."""

    async def contact(self, id: str, contact: Contact, emit: Emit | None = None) -> Turn:
        return await self.locked(id, contact, partial(self._answer, contact, emit))

    async def locked(
        self, id: str, contact: Contact, action: Callable[[Row, Told], Coroutine[Any, Any, T]]
    ) -> T:
        """Do `action` under the session's lock, with no turn left unfinished."""
        told: Told = []
        undelivered, listened = id in self._undelivered, False

        def load(waited: bool) -> Row:
            row = sessions.require(self._db, id, contact.id)
            # So that what the customer finds does not depend on when the last sweep ran.
            if row.head.forget_at is not None:
                forget_if_due(self._db, row, self.archive.now())
            row.overlapped = undelivered or row.overlaps(contact.arrived, waited=waited)
            return row

        try:
            async with self.archive.locks.hold(id, load) as row:
                sessions.merged(id, row.settings, contact.context)
                if row.customer is None and sessions.customer_id(contact.context.get("customer")):
                    await run_io(partial(self._adopt, id, contact.context["customer"]))
                if row.pending:
                    await self._settle(row, row.pending, contact, told)
                result = await action(row, told)
                if listened := bool(told):
                    self._undelivered.append(id)
                return result
        finally:
            try:
                for turn in told:
                    await self._tell(id, turn)
            finally:
                if listened:
                    self._undelivered.remove(id)

    def _adopt(self, id: str, customer: Any) -> None:
        """A guest's session is the customer's from the first call that names one."""
        with self._db.transaction() as db:
            sessions.configure(db, id, {"customer": customer})

    async def _settle(self, row: Row, pending: dict[str, Any], contact: Contact, told: Told) -> None:
        """Run the interrupted turn again. The journal answers for the writes that it had begun."""
        earlier = Contact.unfinished(pending, contact.context.get("metadata", {}))
        attempt = await self._run(row, earlier, None, None if row.waiting else _input(earlier))
        if attempt.state is not None:
            await run_io(partial(self._store, attempt, told, heard=False))
            row.answered = row.turns if contact.repeats(earlier) else row.answered

    async def _answer(self, contact: Contact, emit: Emit | None, row: Row, told: Told) -> Turn:
        if contact.text is None and (
            contact.context.get("event") == "reminders" or "notify" in contact.context
        ):
            return await self._speak_first(contact, row, told)
        if row.answered:
            return await run_io(partial(self._repeat, row, row.answered))
        ticking = contact.context.get("event") == "tick"
        if (contact.opening and (row.turns or row.waiting)) or (ticking and (row.waiting or not row.turns)):
            return await run_io(partial(self._nothing_new, row))
        if row.waiting:
            return self._while_waiting(row, row.waiting, contact)
        if contact.text is not None and (row.overlapped or contact.may_be_resent(row.head.state)):
            contact = contact.unseen()
        attempt = await self._run(row, contact, emit, _input(contact))
        if attempt.state is None:
            return self._waiting_answer(row, contact, "utter_waiting")
        if ticking and _idle(attempt):
            return await run_io(partial(self._nothing_new, row))
        # What an operator is handed may never reach the customer.
        await run_io(partial(self._store, attempt, told, heard=ticking or contact.text is not None))
        return attempt.turn

    async def _speak_first(self, contact: Contact, row: Row, told: Told) -> Turn:
        """An event or the reminders that are due. The caller is not the customer."""
        if row.answered:
            return (await run_io(partial(turns.one, self._db, row.id, row.answered))).turn
        if row.waiting:
            return self._while_waiting(row, row.waiting, contact)
        if (event := contact.context.get("notify")) is not None:
            check_event(self._dialogue(row, contact, Turn()), event)
        elif not timers.is_due(row.head.state, self.archive.now().timestamp()):
            return Turn(number=row.turns)
        attempt = await self._run(row, contact, None, _input(contact))
        if attempt.state is None:
            return self._waiting_answer(row, contact, "utter_waiting")
        await run_io(partial(self._store, attempt, told, heard=False))
        return attempt.turn

    async def resume(self, id: str, value: Any, context: dict[str, Any]) -> Turn:
        async def action(row: Row, told: Told) -> Turn:
            if row.waiting is None:
                # A worker that died while resuming the turn has left it for this call to finish.
                if told:
                    return await run_io(partial(self._repeat, row, row.turns))
                raise WaitingError(f"The session '{id}' is not waiting for anything.")
            if value is None and row.waiting["for"] != [None]:
                raise WaitingError(
                    "The turn waits for an answer, and None is none. Give one, such as True or False."
                )
            contact = Contact.described(row.waiting, context.get("metadata", {}))
            if "clock" in context:
                contact.context["clock"] = context["clock"]
            attempt = await self._run(row, contact, None, None if value is None else Command(resume=value))
            if attempt.state is None:
                return self._waiting_answer(row, contact, "utter_waiting")
            await run_io(partial(self._store, attempt, told, heard=False))
            return attempt.turn

        return await self.locked(id, Contact(context=context), action)

    async def settle(self, id: str, write: str, happened: bool, text: str | None) -> Turn:
        async def action(row: Row, told: Told) -> Turn:
            if row.waiting:
                raise WaitingError(f"A turn of the session '{id}' waits for an answer. Resume it first.")
            return await run_io(partial(store, row, told))

        def store(row: Row, told: Told) -> Turn:
            attempt = Attempt(self._db, row, Contact(), self.archive.now())
            dialogue = self._dialogue(row, attempt.contact, attempt.turn)
            tell_outcome(dialogue, row.head.secrets, happened, text)
            attempt.state, attempt.is_owed = dialogue.session.dump(), True
            with self._db.transaction() as db:
                if not writes.settle(db, row.family, write, happened=happened):
                    raise SessionError(f"The session '{id}' has no write '{write}' of unknown outcome.")
                told.append(attempt.store(db, heard=False))
            return attempt.turn

        return await self.locked(id, Contact(), action)

    def _dialogue(self, row: Row, contact: Contact, turn: Turn) -> Dialogue:
        resources, session = self._settings.assistant.resources, SessionState.restore(row.head.state)
        return Dialogue(resources.for_dialogue, session, self._context(row, contact), turn)

    async def _run(self, row: Row, contact: Contact, emit: Emit | None, input: Any) -> Attempt:
        """Run the graph to the turn's end, or else store where it has paused."""
        attempt = Attempt(self._db, row, contact, self.archive.now())
        held = HeldCheckpoints(self.archive.checkpointer, resuming=row.waiting is not None)
        config: Any = {"configurable": {"thread_id": row.id, CONFIG_KEY_CHECKPOINTER: held}}
        call: dict[str, Any] = {
            "config": self._graph.kept_by(attempt, config),
            "context": self._context(row, contact),
            "stream_mode": "custom" if emit else [],
        }

        def blocking() -> None:
            for event in self._graph.stream(input, **call):
                if emit:
                    emit(event)

        async def waiting() -> None:
            async for event in self._graph.astream(input, **call):
                if emit:
                    emit(event)

        await run_io(blocking, waiting)
        if attempt.state is not None and held.interrupts:
            raise CuecardError(
                "A desk cannot wait after `send`. Put the node that calls interrupt() before it."
            )
        if held.interrupts:
            await run_io(partial(held.store_pause, attempt))
        elif attempt.state is None:
            attempt.end_early(held.last_words, self._settings.assistant.resources.for_dialogue.secret_finder)
        return attempt

    def _context(self, row: Row, contact: Contact) -> Context:
        return Context.of(
            {"clock": self.archive.clock} | sessions.merged(row.id, row.settings, contact.context)
        )

    def _while_waiting(self, row: Row, waiting: dict[str, Any], contact: Contact) -> Turn:
        if contact.text is None:
            raise WaitingError(
                f"A turn of the session '{row.id}' waits for an answer. Give it with resume(), "
                f"or drop that turn with rewind({row.turns})."
            )
        resent = contact.repeats(Contact.described(waiting, {}))
        return self._waiting_answer(row, contact, "utter_waiting" if resent else "utter_still_waiting")

    def _waiting_answer(self, row: Row, contact: Contact, response: str) -> Turn:
        """An answer that is no turn, since the turn is not over."""
        assert row.waiting
        turn = Turn(number=row.turns, waiting=row.waiting["for"])
        dialogue = self._dialogue(row, contact, turn)
        turn.replies, turn.flow = (
            [dialogue.render(response)],
            dialogue.active.flow if dialogue.active else None,
        )
        return turn

    def _repeat(self, row: Row, number: int) -> Turn:
        turn, head = turns.one(self._db, row.id, number).turn, row.head
        if number == row.turns and head.answer:
            turn.replies = [Reply(**reply) for reply in head.answer]
        self._mark_heard(row, [reply for reply in head.unheard if reply["metadata"][RETOLD] != number])
        return turn

    def _nothing_new(self, row: Row) -> Turn:
        """An answer that is no turn. It says only what the customer has yet to hear."""
        last = turns.one(self._db, row.id, row.turns).turn if row.turns else Turn()
        replies = [Reply(**reply) for reply in row.head.unheard]
        self._mark_heard(row, [])
        return Turn(number=last.number, flow=last.flow, paused=last.paused, replies=replies)

    def _mark_heard(self, row: Row, left: list[dict[str, Any]]) -> None:
        if left != row.head.unheard:
            with self._db.transaction() as db:
                sessions.amend_head(db, row, replace(row.head, unheard=left))

    def _store(self, attempt: Attempt, told: Told, *, heard: bool) -> None:
        """The record and the session, in one transaction."""
        row = attempt.row
        with self._db.transaction() as db:
            if row.waiting or row.pending:
                checkpoints.delete_unsettled(db, row.id)
            record = attempt.store(db, heard=heard)
            if self.archive.raw_days > 0:
                turns.keep_raw(db, row.id, record, attempt.at.timestamp())
        told.append(record)
        self._sweep()

    def _sweep(self) -> None:
        if time.monotonic() >= self._sweep_at:
            self._sweep_at = time.monotonic() + SWEEP_SECONDS
            try:
                with self._db.transaction() as db:
                    if turns.forget_raw(db, self.archive.raw_since()):
                        self._sweep_at = 0.0
            except StoreError:
                log.exception("Old raw results could not be deleted")

    def detach(self, logic: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        """A task of its own, so that a caller who is cancelled does not stop a turn half way."""
        task = asyncio.create_task(logic)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def on_thread(self, function: Callable[[], None]) -> None:
        def run() -> None:
            try:
                function()
            finally:
                self._threads.discard(thread)

        thread = threading.Thread(target=copy_context().run, args=(run,), name="cuecard-turn")
        self._threads.add(thread)
        thread.start()

    def join(self) -> None:
        for thread in list(self._threads):
            thread.join()

    async def ajoin(self) -> None:
        loop = asyncio.get_running_loop()
        if tasks := [task for task in list(self._tasks) if task.get_loop() is loop]:
            await asyncio.wait(tasks)


def _input(contact: Contact) -> dict[str, Any]:
    return {"messages": [] if contact.text is None else [HumanMessage(contact.text, id=uuid4().hex)]}


def _idle(attempt: Attempt) -> bool:
    """A tick that said nothing and changed nothing. What has expired will be found to again."""
    turn, before, after = attempt.turn, attempt.row.head.state, attempt.state or {}
    changed = {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}
    busy = turn.replies or turn.tool_calls or turn.flags or turn.errors or attempt.row.head.unheard
    return not busy and changed <= {"turns", "fetched", "last_replies"}
