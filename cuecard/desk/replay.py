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
from cuecard.desk.desk import Rigged
from cuecard.graph.resources import Resources
from cuecard.graph.state import Resumed
from cuecard.graph.turn import build
from cuecard.stores import sessions, turns, writes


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
    assistant: Rigged,
    model: Any = None,
    *,
    recorded: bool = False,
    **options: Any,
) -> Iterator[Replayed]:
    """Each turn beside its replay. `recorded` gives each message its stored commands instead of reading it.

    Reads run for real. A write gets the outcome that it had or, if it is new, succeeds with no data.
    """
    row, journal = sessions.require(archive.db, id), _Rehearsal()
    rig = assistant.rig(model, journal, **options)
    hooks = {name: hook for name, hook in assistant.resources.hooks.items() if name != "on_no_match"}
    quiet = _Holder(replace(assistant.resources, hooks=hooks))
    graph = build(replace(rig, assistant=quiet), input_schema=Resumed, store=InMemoryStore())
    state = SessionState(uid=row.head.state["uid"]).dump()
    for stored in turns.read(archive.db, id):
        turn = stored.turn
        journal.outcomes = writes.outcomes(archive.db, row.family, stored.writes)
        context = Context(
            **row.settings | stored.context,
            clock=partial(datetime.fromisoformat, turn.at),
            commands=turn.proposed if recorded and turn.reader else None,
        )
        said = [] if turn.message is None else [HumanMessage(turn.message)]
        output = graph.invoke(
            {"messages": said, "session": state},
            {"configurable": {"thread_id": id}},
            context=context,
            output_keys=["session", "record"],
        )
        state = output["session"]
        yield Replayed(turn, output["record"].masked())


@dataclass
class _Holder:
    resources: Resources


class _Rehearsal:
    """A journal that has an answer for every write, so that none is ever called."""

    def __init__(self) -> None:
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
