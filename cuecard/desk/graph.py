"""A plain graph on the desk's database. Each call has the session's lock, journal and log of turns."""

import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, aclosing, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from langchain_core.messages import AnyMessage, BaseMessage, HumanMessage, convert_to_messages
from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.constants import CONFIG_KEY_CHECKPOINTER

from cuecard.core.bridge import run_io, run_sync
from cuecard.core.buttons import unmarked
from cuecard.core.context import Context
from cuecard.core.record import Reply
from cuecard.core.session import SessionState
from cuecard.desk.attempt import REPLAYED, Attempt, Contact
from cuecard.desk.checkpointer import RUNNING, Checkpointer
from cuecard.graph.builder import TurnBuilder
from cuecard.graph.compiled import TurnGraph
from cuecard.graph.sealing import unsealed
from cuecard.graph.state import Json
from cuecard.stores import checkpoints, sessions
from cuecard.stores.database import Connection
from cuecard.stores.sessions import Row

GraphCall = tuple[Any, RunnableConfig, dict[str, Any]]
"""The input, the config and the other options of one run."""


class Builder(TurnBuilder):
    """The turn graph before it is compiled: a `StateGraph` whose checkpointer may also be a path or a URL."""

    def compile(self, checkpointer: Any = None, **options: Any) -> TurnGraph:
        """Compile it.

        Args:
            checkpointer: Any of LangGraph's, or a SQLite file's path or a `postgresql://` URL as for `open`.
            **options: Those of `StateGraph.compile`, such as `store` and `interrupt_before`.
        """
        if isinstance(checkpointer, str | Path):
            checkpointer = Checkpointer(checkpointer)
        if isinstance(checkpointer, Checkpointer) and options.get("store") is None:
            options["store"] = checkpointer.store
        return super().compile(checkpointer, **options)

    def graph_class(self, checkpointer: Any) -> type[TurnGraph]:
        return DeskGraph if isinstance(checkpointer, Checkpointer) else TurnGraph


class DeskGraph(TurnGraph):
    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        visit = _ThreadVisit(self, input, config, options)
        try:
            while call := run_sync(visit.next_call()):
                with closing(super().stream(call[0], call[1], **call[2])) as chunks:
                    yield from (chunk for chunk in chunks if visit.is_heard)
        finally:
            run_sync(visit.leave())

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> AsyncIterator[Any]:
        visit = _ThreadVisit(self, input, config, options)
        try:
            while call := await visit.next_call():
                async with aclosing(super().astream(call[0], call[1], **call[2])) as chunks:
                    async for chunk in chunks:
                        if visit.is_heard:
                            yield chunk
        finally:
            await visit.leave()


class _GraphAttempt(Attempt):
    stored = False
    heard = True
    """False for a crashed turn that is finished before another message. It is told with that one."""

    def unheard_replies(self) -> list[Reply]:
        return [Reply(**reply) for reply in self.row.head.unheard] if self.heard else []

    async def load(self, messages: Sequence[AnyMessage]) -> Json:
        """The state has a session after every turn, so this is the first."""
        return {"session": SessionState(uid=self.row.head.state["uid"]).dump()}

    def ends_at(self, values: dict[str, Any]) -> Callable[[Connection], int] | None:
        ended = self.state is not None and values.get("turn", {}).get("number") == self.turn.number
        return self._store if ended and not self.stored else None

    def _store(self, db: Connection) -> int:
        # `send` has told what was unheard.
        self.row.head, self.stored = replace(self.row.head, unheard=[]) if self.heard else self.row.head, True
        return self.store(db, heard=self.heard).number


class _ThreadVisit:
    """One call of the graph. If a crash has left a turn unfinished, that runs first."""

    row: Row

    def __init__(
        self, graph: DeskGraph, input: Any, config: RunnableConfig | None, options: dict[str, Any]
    ) -> None:
        self.graph, self.given = graph, (input, config or {}, options)
        self.arrived = time.time()
        self.held = AsyncExitStack()
        self.calls: Iterator[GraphCall] | None = None
        self.attempt: _GraphAttempt | None = None

    async def next_call(self) -> GraphCall | None:
        if self.calls is None:
            input, config, options = self.given
            configurable = _configurable(self.graph.config or {}, config)
            # A subgraph runs on its host's checkpointer. With no thread, LangGraph says what is missing.
            if CONFIG_KEY_CHECKPOINTER in configurable or "thread_id" not in configurable:
                self.calls = iter([self.given])
            else:
                self.given = input, {**config, "configurable": configurable}, options
                await self._enter(sessions.checked_id(configurable["thread_id"], "thread"))
                self.calls = self._calls()
        elif self.attempt and not self.attempt.stored:
            await run_io(partial(self._note_pause, self.attempt))
        return next(self.calls, None)

    async def leave(self) -> None:
        await self.held.aclose()

    @property
    def is_heard(self) -> bool:
        return self.attempt is None or self.attempt.heard

    @property
    def saver(self) -> Checkpointer:
        assert isinstance(self.graph.checkpointer, Checkpointer)
        return self.graph.checkpointer

    async def _enter(self, thread: str) -> None:
        self.context = Context.of(self.given[2].get("context"))
        self.row = await self.held.enter_async_context(
            self.saver.locks.hold(thread, partial(self._open, thread))
        )

    def _open(self, thread: str, waited: bool) -> Row:
        db, customer = self.saver.db, self.context.customer
        given = {} if sessions.customer_id(customer) is None else {"customer": customer}
        if self.given[1].get("configurable", {}).get("checkpoint_id") and (
            saved := self.saver.get_tuple(self.given[1])
        ):
            # A checkpoint that has lost its secrets is refused before it can become the thread's latest.
            unsealed(saved.checkpoint["channel_values"])
        row = sessions.load(db, thread)
        if row is None or (given and row.customer != sessions.customer_id(customer)):
            with db.transaction() as connection:
                if not sessions.create(connection, thread, given):
                    sessions.configure(connection, thread, given)
            row = sessions.require(db, thread)
        row.overlapped = row.overlaps(self.arrived, waited=waited)
        if row.pending and not row.waiting:
            with db.transaction() as connection:
                checkpoints.delete_unsettled(connection, thread)
        self.is_answered = self._is_answered(row)
        return row

    def _calls(self) -> Iterator[GraphCall]:
        (input, config, options), row = self.given, self.row
        # The customer may not have seen the last question, so a yes is not to that.
        unseen = bool(row.head.unheard) or row.overlapped
        if row.pending and not (row.waiting and not isinstance(input, dict)):
            earlier = Contact.unfinished(row.pending, self.context.metadata)
            resent = _last_message(input)
            is_resent = resent is not None and unmarked(resent.text) == unmarked(earlier.text or "")
            said = [] if earlier.text is None else [resent if is_resent else HumanMessage(earlier.text)]
            latest: Any = {
                **config,
                "configurable": {**config.get("configurable", {}), "checkpoint_id": None},
            }
            context = Context.of(sessions.merged(row.id, row.settings, earlier.context))
            call = self._call(None if row.waiting else {"messages": said}, latest, options, context, earlier)
            assert self.attempt
            self.attempt.heard = heard = is_resent or resent is None
            yield call
            if heard:
                return
            unseen = True
        elif self.is_answered:
            input = None
        context = replace(self.context, customer=self.context.customer or row.settings.get("customer"))
        context = replace(context, last_shown="") if unseen else context
        contact = Contact.described(row.waiting, {}) if row.waiting and not isinstance(input, dict) else None
        yield self._call(input, config, options, context, contact or Contact(context=_stored(context)))

    def _is_answered(self, row: Row) -> bool:
        """Whether the input is the last message again, id and all, from a caller who missed its answer."""
        (input, config, _), resent = self.given, _last_message(self.given[0])
        if resent is None or resent.id is None or resent.id != row.head.state.get("seen"):
            return False
        has_event = any(name in _stored(self.context) for name in REPLAYED)
        if has_event or config.get("configurable", {}).get("checkpoint_id") or _messages(input)[-1] != resent:
            return False
        snapshot = self.graph.get_state({"configurable": {"thread_id": row.id}})
        return not snapshot.next and resent in snapshot.values.get("messages", ())

    def _call(
        self, input: Any, config: RunnableConfig, options: dict[str, Any], context: Context, contact: Contact
    ) -> GraphCall:
        self.attempt = _GraphAttempt(self.saver.db, self.row, contact, context.now())
        config = self.graph.kept_by(self.attempt, config)
        config["configurable"][RUNNING] = self.attempt
        return input, config, options | {"context": context}

    def _note_pause(self, attempt: _GraphAttempt) -> None:
        snapshot = self.graph.get_state({"configurable": {"thread_id": self.row.id}})
        input, config, _ = self.given
        was_new = isinstance(input, dict) or self.row.waiting
        with self.saver.db.transaction() as db:
            if snapshot.next:
                attempt.pause(db, [interrupt.value for interrupt in snapshot.interrupts], [])
            elif was_new and "record_so_far" not in snapshot.values:
                # A node before `listen` has ended the run. Its words stay, and nothing waits any more.
                db.execute("DELETE FROM waiting_turns WHERE session = ?", [self.row.id])
                if not config["configurable"].get("checkpoint_id"):
                    checkpoints.settle(db, checkpoints.Address.of(snapshot.config))


def _configurable(bound: RunnableConfig, given: RunnableConfig) -> dict[str, Any]:
    """As LangGraph merges them: `with_config`'s and the call's, over a caller's unless they name a thread."""
    own = bound.get("configurable", {}) | ensure_config({"configurable": {}, **given})["configurable"]
    return own if "thread_id" in own else ensure_config()["configurable"] | own


def _messages(input: Any) -> list[BaseMessage]:
    given = input.get("messages", []) if isinstance(input, dict) else []
    return convert_to_messages(given if isinstance(given, list) else [given])


def _last_message(input: Any) -> HumanMessage | None:
    return next(
        (message for message in reversed(_messages(input)) if isinstance(message, HumanMessage)), None
    )


def _stored(context: Context) -> dict[str, Any]:
    """What another worker needs to finish the turn. The metadata may hold the host's credentials."""
    return {
        name: value for name, value in vars(context).items() if name != "metadata" and value not in (None, {})
    }
