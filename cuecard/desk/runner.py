"""A turn from lock to disk: settle what a crash left, answer a repeated id, run the graph and store it."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from cuecard.core.bridge import run_io, within
from cuecard.core.codec import plain
from cuecard.core.errors import StoreError
from cuecard.core.masking import mask
from cuecard.core.record import Reply, Turn
from cuecard.core.templates import RenderError
from cuecard.desk.archive import RETOLD, Archive
from cuecard.desk.attempt import Attempt, Contact, Emit
from cuecard.desk.checkpoints import lingering, masked_state
from cuecard.graph.compiled import TurnGraph
from cuecard.stores import sessions, turns
from cuecard.stores.sessions import Row

T = TypeVar("T")
Told = list[Turn]
"""The masked records that listeners are to hear of, once the lock is free."""

LISTENER_SECONDS = 10
SWEEP_SECONDS = 3600
REPLAYED = ("event", "human_reply", "review", "slots")
"""The fields of the context that are stored with a turn."""

log = logging.getLogger("cuecard")


class Runner:
    def __init__(self, archive: Archive, graph: TurnGraph, listeners: list[Callable[..., Any]]) -> None:
        self.archive, self._db, self._graph, self._listeners = archive, archive.db, graph, listeners
        self._tasks: set[asyncio.Task[Any]] = set()
        self._threads: set[threading.Thread] = set()
        self._sweep_at = 0.0

    async def contact(self, id: str, contact: Contact, emit: Emit | None = None) -> Turn:
        return await self.locked(id, contact, partial(self._answer, contact, emit))

    async def locked(
        self, id: str, contact: Contact, action: Callable[[Row, Told], Coroutine[Any, Any, T]]
    ) -> T:
        """Do `action` under the session's lock, with no turn left unfinished."""
        told: Told = []
        try:
            async with self.archive.locks.hold(
                id, partial(sessions.require, self._db, id, contact.id)
            ) as row:
                sessions.merged(id, row.settings, contact.context)
                if row.customer is None and sessions.customer_id(contact.context.get("customer")):
                    await run_io(partial(self._adopt, id, contact.context["customer"]))
                if row.pending:
                    await self._settle(row, row.pending, contact, told)
                return await action(row, told)
        finally:
            for turn in told:
                for listener in list(self._listeners):
                    try:
                        await within(LISTENER_SECONDS, listener, id, turn)
                    except Exception:
                        log.exception("A listener raised")

    def _adopt(self, id: str, customer: Any) -> None:
        """A guest's session is the customer's from the first call that names one."""
        with self._db.transaction() as db:
            sessions.configure(db, id, {"customer": customer})

    async def _settle(self, row: Row, pending: dict[str, Any], contact: Contact, told: Told) -> None:
        """Run the interrupted turn again. The journal answers for the writes that it had begun."""
        earlier = Contact.unfinished(pending, contact.context.get("metadata", {}))
        attempt = await self._run(row, earlier, None)
        if missed := attempt.writes.missed:
            # The definition or what a tool reads has changed, so no flow is there to tell the outcome.
            attempt.turn.flags += [f"{tool} was begun in an interrupted turn." for tool in missed.values()]
            with suppress(RenderError):
                attempt.turn.replies = [attempt.work.dialogue.render("utter_outcome_unknown")]
            attempt.state.pop("asking", None)
        await run_io(partial(self._store, attempt, told, heard=False))
        # With no id to go by, the same words again are the same message.
        if contact.id == earlier.id and (contact.id or (contact.text and contact.text == earlier.text)):
            row.answered = row.turns

    async def _answer(self, contact: Contact, emit: Emit | None, row: Row, told: Told) -> Turn:
        if row.answered:
            return await run_io(partial(self._repeat, row, row.answered))
        ticking = contact.context.get("event") == "tick"
        if (contact.opening and row.turns) or (ticking and not row.turns):
            return await run_io(partial(self._nothing_new, row))
        attempt = await self._run(row, contact, emit)
        if ticking and _idle(attempt):
            return await run_io(partial(self._nothing_new, row))
        # What an operator is handed may never reach the customer.
        await run_io(partial(self._store, attempt, told, heard=ticking or contact.text is not None))
        return attempt.turn

    async def _run(self, row: Row, contact: Contact, emit: Emit | None) -> Attempt:
        attempt = Attempt(self._db, row, contact, self.archive.now())
        await attempt.run(self._graph, self.archive.clock, emit)
        return attempt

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
        """The record and the checkpoint, in one transaction."""
        row, turn, contact, writes = attempt.row, attempt.turn, attempt.contact, attempt.writes
        unheard = row.head.unheard
        turn.secrets = list(dict.fromkeys([*turn.secrets, *row.head.secrets]))
        if heard and unheard:
            turn.replies, unheard = [*(Reply(**reply) for reply in unheard), *turn.replies], []
        elif row.pending:
            retold = [
                r.model_copy(update={"metadata": r.metadata | {RETOLD: turn.number}}) for r in turn.replies
            ]
            unheard = [*unheard, *plain(retold)]
        record, at = turn.masked(), self.archive.now().timestamp()
        head = replace(
            row.head,
            state=attempt.state,
            answer=None
            if record is turn or plain(record.replies) == plain(turn.replies)
            else plain(turn.replies),
            unheard=unheard,
            secrets=turn.secrets if unheard else lingering(attempt.state, turn.secrets),
            spent=[key for key in row.head.spent if key not in writes.met] + list(writes.missed),
        )
        context = plain({name: contact.context[name] for name in REPLAYED if name in contact.context})
        stored = turns.Stored(
            record, masked_state(attempt.state, turn.secrets), list(writes.met), mask(context, turn.secrets)
        )
        with self._db.transaction() as db:
            sessions.move_head(db, row, head, record, int(turns.is_flagged(record)))
            turns.append(db, row.id, stored, contact.id, at)
            if self.archive.raw_days > 0:
                turns.keep_raw(db, row.id, record, at)
            writes.hide(db, turn.secrets)
        told.append(record)
        self._sweep()

    def _sweep(self) -> None:
        if time.monotonic() >= self._sweep_at:
            self._sweep_at = time.monotonic() + SWEEP_SECONDS
            try:
                with self._db.transaction() as db:
                    turns.forget_raw(db, self.archive.raw_since())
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


def _idle(attempt: Attempt) -> bool:
    """A tick that said nothing and changed nothing. What has expired will be found to again."""
    turn, before, after = attempt.turn, attempt.row.head.state, attempt.state
    changed = {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}
    busy = turn.replies or turn.tool_calls or turn.flags or turn.errors or attempt.row.head.unheard
    return not busy and changed <= {"turns", "fetched", "last_replies"}
