"""Putting a stored session's messages to another model or definition. No write runs and nothing is stored."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any

from langchain_core.messages import HumanMessage
from langgraph.store.memory import InMemoryStore

from cuecard.core.calls import Outcome, Request
from cuecard.core.context import Context
from cuecard.core.observation import MASK
from cuecard.core.record import Turn
from cuecard.core.session import SessionState
from cuecard.desk.archive import Archive
from cuecard.desk.desk import LoadedAssistant
from cuecard.graph.builder import TurnBuilder
from cuecard.graph.resources import Resources
from cuecard.graph.runtime import GivenSession
from cuecard.stores import sessions, turns, writes
from cuecard.stores.journal import MemoryJournal


@dataclass(frozen=True)
class Replayed:
    before: Turn
    after: Turn

    @property
    def same(self) -> bool:
        """Whether the same commands were carried out."""
        return self.before.commands == self.after.commands

    @property
    def masked(self) -> bool:
        """The stored message hides a sensitive value, so the replay read other words than the customer's."""
        return MASK in (self.before.message or "")


def replay(
    archive: Archive,
    id: str,
    assistant: LoadedAssistant,
    model: Any = None,
    *,
    recorded: bool = False,
    **options: Any,
) -> Iterator[Replayed]:
    """Each turn beside its replay. `recorded` gives each message its stored commands instead of reading it.

    Reads run for real. A write gets the outcome that it had or, if it is new, succeeds with no data.
    """
    row, settings = sessions.require(archive.db, id), assistant.builder(model, **options).settings
    hooks = {name: hook for name, hook in assistant.resources.hooks.items() if name != "on_no_match"}
    quiet = _Holder(replace(assistant.resources, hooks=hooks), assistant.journal)
    graph = TurnBuilder(replace(settings, assistant=quiet)).compile(store=InMemoryStore())
    journal = _Rehearsal()
    keeper = GivenSession(SessionState(uid=row.head.state["uid"]).dump(), journal)
    for stored in turns.read(archive.db, id):
        turn = stored.turn
        journal.outcomes = writes.outcomes(archive.db, row.family, stored.writes)
        context = Context(
            **row.settings | stored.context,
            clock=partial(datetime.fromisoformat, turn.at),
            commands=turn.proposed if recorded and turn.reader else None,
        )
        said = [] if turn.message is None else [HumanMessage(turn.message)]
        config = graph.kept_by(keeper, {"configurable": {"thread_id": id}})
        record: Any = graph.invoke({"messages": said}, config, context=context, output_keys="record")
        yield Replayed(turn, record.masked())


@dataclass
class _Holder:
    resources: Resources
    journal: MemoryJournal


class _Rehearsal(MemoryJournal):
    """A journal that has an answer for every write, so that none is ever called."""

    def __init__(self) -> None:
        super().__init__()
        self.outcomes: list[tuple[str, Outcome]] = []

    def begin(self, request: Request) -> Outcome:
        found = next((entry for entry in self.outcomes if entry[0] == request.tool), None)
        if found is None:
            return Outcome("done", args=request.args)
        self.outcomes.remove(found)
        # With the same arguments, an idempotent write whose outcome is unknown would be tried again.
        return replace(found[1], args=None if found[1].status == "unknown" else request.args)

    def finish(self, request: Request, outcome: Outcome) -> None:
        raise AssertionError(f"{request.tool} ran in a replay.")
