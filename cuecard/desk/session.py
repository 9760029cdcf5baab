"""One conversation. The object holds only the id, so it is never out of date."""

import asyncio
import queue
from collections.abc import AsyncIterator, Coroutine, Iterator, Mapping, Sequence
from dataclasses import fields
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Literal, TypeVar
from uuid import uuid4

from cuecard.core.bridge import run_io, run_sync
from cuecard.core.codec import well_formed
from cuecard.core.commands import Command
from cuecard.core.context import Context
from cuecard.core.errors import SessionError, suggest
from cuecard.core.masking import mask
from cuecard.core.record import Turn
from cuecard.core.session import Reminder, SessionState
from cuecard.desk import rewind
from cuecard.desk.archive import History
from cuecard.desk.attempt import Contact, Emit
from cuecard.desk.runner import Runner, Told
from cuecard.feedback import Feedback, FeedbackReport
from cuecard.stores.sessions import Row, checked_id, require, set_meta

T = TypeVar("T")
Commands = Sequence[Command | str] | None
Event = dict[str, Any]
Review = Literal["auto", "manual"]

_EVENT_KEYS = ("start", "values", "at", "name", "cancel_on_message")


class Session(History):
    """Every method that runs a turn returns only once it is stored.

    `**context` takes fields of `Context`. Each async method has the parameters of its blocking twin.
    """

    def __init__(self, runner: Runner, id: str, feedback: Feedback) -> None:
        super().__init__(runner.archive, id)
        self._runner, self._feedback = runner, feedback

    def set_meta(self, meta: Mapping[str, Any]) -> None:
        """Replace the host's own notes with `meta`, which is JSON."""
        with self._db.transaction() as db:
            set_meta(db, self.id, meta)

    def send(self, text: str, *, id: str | None = None, commands: Commands = None, **context: Any) -> Turn:
        """Answer a message.

        Args:
            text: What the customer wrote.
            id: The message's own id. One that has been answered gets that answer, and nothing runs.
            commands: Stand in for the model's reading, and meet the same guards.
            **context: Fields of `Context`, for this turn.
        """
        return run_sync(self._run(_message(text, id, commands, context)))

    async def asend(
        self, text: str, *, id: str | None = None, commands: Commands = None, **context: Any
    ) -> Turn:
        return await self._kept(self._run(_message(text, id, commands, context)))

    def stream(
        self, text: str, *, id: str | None = None, commands: Commands = None, **context: Any
    ) -> Iterator[Event]:
        """The graph's events as they happen, then each reply and last the turn, once that is stored.

        The turn starts with the first event that is asked for, and finishes whether or not the rest are.
        The arguments are those of `send`.
        """
        contact, events = _message(text, id, commands, context), queue.SimpleQueue[Event | Exception | None]()
        self._runner.on_thread(lambda: run_sync(self._narrate(contact, events.put)))
        while event := events.get():
            yield _raised(event)

    async def astream(
        self, text: str, *, id: str | None = None, commands: Commands = None, **context: Any
    ) -> AsyncIterator[Event]:
        contact, events = _message(text, id, commands, context), asyncio.Queue[Event | Exception | None]()
        self._runner.detach(self._narrate(contact, events.put_nowait))
        while event := await events.get():
            yield _raised(event)

    def start(self, **context: Any) -> Turn:
        """Let the assistant speak first. If the session has turns, nothing runs or is stored."""
        return run_sync(self._run(Contact(context=_checked(context), opening=True)))

    async def astart(self, **context: Any) -> Turn:
        return await self._kept(self._run(Contact(context=_checked(context), opening=True)))

    def take_over(self, **context: Any) -> Turn:
        """Silence the assistant. Messages are still stored."""
        return run_sync(self._event(context, event="take_over"))

    async def atake_over(self, **context: Any) -> Turn:
        return await self._kept(self._event(context, event="take_over"))

    def reply_as_human(self, text: str, *, id: str | None = None, **context: Any) -> Turn:
        """Say a person's words to the customer, once for each `id`. It takes the session over.

        Args:
            text: What the person says.
            id: The reply's own id.
            **context: Fields of `Context`, for this turn.
        """
        return run_sync(self._run(_human_reply(text, id, context)))

    async def areply_as_human(self, text: str, *, id: str | None = None, **context: Any) -> Turn:
        return await self._kept(self._run(_human_reply(text, id, context)))

    def hand_back(self, **context: Any) -> Turn:
        """Let the assistant carry on."""
        return run_sync(self._event(context, event="hand_back"))

    async def ahand_back(self, **context: Any) -> Turn:
        return await self._kept(self._event(context, event="hand_back"))

    def tick(self, **context: Any) -> Turn:
        """Let time pass. If nothing comes of it, the answer has no replies and is not stored."""
        return run_sync(self._event(context, event="tick"))

    async def atick(self, **context: Any) -> Turn:
        return await self._kept(self._event(context, event="tick"))

    def notify(
        self,
        say: str | None = None,
        *,
        start: str | None = None,
        values: Mapping[str, Any] | None = None,
        id: str | None = None,
        at: datetime | timedelta | None = None,
        name: str | None = None,
        cancel_on_message: bool = False,
        **context: Any,
    ) -> Turn:
        """Have the assistant speak by itself. While a person has the session, it waits for the hand-back.

        Args:
            say: The response to send.
            start: The flow to start, in place of `say`.
            values: The response's values, or the flow's slots.
            id: The event's own id. One that has been taken gets the same answer, and nothing runs.
            at: When, or how long from now. By default at once.
            name: For `cancel_reminder`. It replaces a waiting reminder of that name.
            cancel_on_message: Drop it if the customer writes first.
            **context: Fields of `Context`, for this turn.
        """
        what = {"say": say, "start": start, "values": values}
        when = {"at": at, "name": name, "cancel_on_message": cancel_on_message}
        return run_sync(self._run(_notification(what | when, id, context)))

    async def anotify(self, say: str | None = None, *, id: str | None = None, **rest: Any) -> Turn:
        event = {key: rest.pop(key) for key in _EVENT_KEYS if key in rest}
        return await self._kept(self._run(_notification({"say": say} | event, id, rest)))

    def cancel_reminder(self, name: str, **context: Any) -> Turn:
        """Drop the reminder with this `name`, if it has yet to fire."""
        return run_sync(self._run(_notification({"cancel": name}, None, context)))

    async def acancel_reminder(self, name: str, **context: Any) -> Turn:
        return await self._kept(self._run(_notification({"cancel": name}, None, context)))

    def reminders(self) -> list[Reminder]:
        """Those that have yet to fire, the earliest first, with sensitive values masked."""
        head = require(self._db, self.id).head
        waiting = SessionState.restore(head.state).reminders
        if not head.secrets:
            return waiting
        return [each.model_copy(update={"values": mask(each.values, head.secrets)}) for each in waiting]

    def set_review(self, mode: Review, **context: Any) -> Turn:
        """Have cards wait for the customer (`mode` is "manual") or be accepted after a countdown ("auto")."""
        return run_sync(self._event(context, review=mode))

    async def aset_review(self, mode: Review, **context: Any) -> Turn:
        return await self._kept(self._event(context, review=mode))

    def resume(self, value: Any = None, **context: Any) -> Turn:
        """Go on with the turn that is `waiting`, in any process. Its replies are for the customer.

        Args:
            value: What the waiting `interrupt()` returns.
            **context: A `clock` or `metadata`. The rest of the context is the turn's own.
        """
        return run_sync(self._runner.resume(self.id, value, _checked(context)))

    async def aresume(self, value: Any = None, **context: Any) -> Turn:
        return await self._kept(self._runner.resume(self.id, value, _checked(context)))

    def settle(self, write: str, happened: bool, text: str | None = None) -> Turn:
        """Say how a write of unknown outcome ended. The customer is told in a turn of its own.

        Args:
            write: Its `id`, from the desk's `unsettled()`.
            happened: Whether it took effect.
            text: What the customer is told, in place of the approved response.
        """
        return run_sync(self._settle(write, happened, text))

    async def asettle(self, write: str, happened: bool, text: str | None = None) -> Turn:
        return await self._kept(self._settle(write, happened, text))

    def rate(self, n: int, good: bool, comment: str | None = None) -> FeedbackReport:
        """The customer's verdict on turn `n`. The turn is checked, and the report filed and sent on.

        Args:
            n: The turn's number, from 1.
            good: Whether the customer was satisfied.
            comment: What they wrote about it.
        """
        return self._feedback.rate(self.id, n, good, comment)

    async def arate(self, n: int, good: bool, comment: str | None = None) -> FeedbackReport:
        return await self._feedback.arate(self.id, n, good, comment)

    def check(self, n: int) -> FeedbackReport:
        """Run the feedback check on turn `n`, against the evidence as it was then."""
        return self._feedback.check(self.id, n)

    def rewind(self, n: int) -> None:
        """Drop the turns after `n`. Writes stay made, and are not made again."""
        run_sync(self._rewind(n))

    async def arewind(self, n: int) -> None:
        await self._kept(self._rewind(n))

    def fork(self, n: int | None = None, id: str | None = None) -> "Session":
        """A new session of the same customer, with this one's turns up to `n`. It repeats no write.

        Args:
            n: The last turn to keep, by default the latest.
            id: The new session's id, by default a new one.
        """
        return run_sync(self._fork(n, id))

    async def afork(self, n: int | None = None, id: str | None = None) -> "Session":
        return await self._kept(self._fork(n, id))

    async def _run(self, contact: Contact, emit: Emit | None = None) -> Turn:
        return await self._runner.contact(self.id, contact, emit)

    async def _event(self, context: dict[str, Any], **event: str) -> Turn:
        if event.get("review", "auto") not in ("auto", "manual"):
            raise SessionError(f"The review mode is 'auto' or 'manual', not {event['review']!r}.")
        return await self._run(Contact(context=_checked(context | event)))

    async def _settle(self, write: str, happened: bool, text: str | None) -> Turn:
        if not isinstance(happened, bool):
            raise TypeError(f"`happened` is True or False, not {happened!r}.")
        words = None if text is None else _storable(text).strip()
        return await self._runner.settle(self.id, checked_id(write, "write"), happened, words)

    async def _kept(self, logic: Coroutine[Any, Any, T]) -> T:
        return await asyncio.shield(self._runner.detach(logic))

    async def _narrate(self, contact: Contact, put: Any) -> None:
        try:
            turn = await self._run(contact, put)
            for reply in turn.replies:
                put({"type": "reply", **reply.model_dump(mode="json")})
            put({"type": "turn", "turn": turn})
        except Exception as error:
            put(error)
        finally:
            put(None)

    async def _rewind(self, n: int) -> None:
        async def action(row: Row, _: Told) -> None:
            await run_io(partial(rewind.rewind, self._db, row, n))

        await self._runner.locked(self.id, Contact(), action)

    async def _fork(self, n: int | None, id: str | None) -> "Session":
        name = uuid4().hex if id is None else checked_id(id, "session")

        async def action(row: Row, _: Told) -> None:
            await run_io(partial(rewind.fork, self._db, row, n, name))

        await self._runner.locked(self.id, Contact(), action)
        return Session(self._runner, name, self._feedback)


def _message(text: str, id: str | None, commands: Commands, context: dict[str, Any]) -> Contact:
    message_id = None if id is None else checked_id(id, "message")
    return Contact(_storable(text), message_id, _checked(context | {"commands": commands}))


def _human_reply(text: str, id: str | None, context: dict[str, Any]) -> Contact:
    # No customer's id holds a tab, so the two sides cannot take each other's.
    reply_id = None if id is None else f"human\t{checked_id(id, 'message')}"
    return Contact(None, reply_id, _checked(context | {"human_reply": _storable(text)}))


def _notification(event: dict[str, Any], id: str | None, context: dict[str, Any]) -> Contact:
    event_id = None if id is None else f"event\t{checked_id(id, 'event')}"
    given = {key: value for key, value in event.items() if value is not None}
    return Contact(None, event_id, _checked(context | {"notify": given}))


def _storable(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"A message is text, not {type(text).__name__}.")
    return well_formed(text)


def _checked(context: dict[str, Any]) -> dict[str, Any]:
    known = [field.name for field in fields(Context)]
    for name in context.keys() - known:
        raise TypeError(f"'{name}' is not a field of Context. {suggest(name, known)}".strip())
    return {name: value for name, value in context.items() if value is not None}


def _raised(event: Event | Exception) -> Event:
    if isinstance(event, Exception):
        raise event
    return event
