"""One run of the graph, which can describe itself well enough for another worker to finish it."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import uuid4

from langchain_core.messages import HumanMessage

from cuecard.core.bridge import run_io
from cuecard.core.calls import Journal, Outcome, Request
from cuecard.core.codec import decode, encode
from cuecard.core.context import Context
from cuecard.core.errors import StoreError
from cuecard.core.record import Turn
from cuecard.graph.compiled import TurnGraph
from cuecard.graph.work import Work
from cuecard.stores.database import Database
from cuecard.stores.sessions import Row, merged
from cuecard.stores.writes import Writes

Emit = Callable[[dict[str, Any]], None]

_journal: ContextVar[Journal] = ContextVar("cuecard_journal")


@dataclass(frozen=True)
class Contact:
    """A message or an event, as the caller gave it."""

    text: str | None = None
    id: str | None = None
    context: dict[str, Any] = field(default_factory=dict)
    opening: bool = False
    """It counts only as a session's first turn."""

    @classmethod
    def unfinished(cls, pending: dict[str, Any], metadata: Any) -> "Contact":
        """The contact of an interrupted turn, at its own time, so that nothing it had read has expired."""
        context, at = decode(pending["context"]), datetime.fromisoformat(pending["at"])
        # Live objects in the metadata did not survive being stored. The present caller may have them.
        context |= {"clock": lambda: at, "metadata": {**context.get("metadata", {}), **metadata}}
        return cls(pending["text"], pending["id"], context)


class CurrentJournal:
    """One graph serves every session, so its journal is that of the turn which is calling."""

    def begin(self, request: Request) -> Outcome | None:
        if (journal := _journal.get(None)) is None:
            raise StoreError("A desk's graph makes writes only for its sessions. Use desk.session().send().")
        return journal.begin(request)

    def finish(self, request: Request, outcome: Outcome) -> None:
        _journal.get().finish(request, outcome)


class Attempt:
    work: Work
    turn: Turn
    state: dict[str, Any]

    def __init__(self, db: Database, row: Row, contact: Contact, at: datetime) -> None:
        self.row, self.contact = row, contact
        self.writes = Writes(db, row, at.timestamp(), self._describe, lambda: self.work.turn.secrets)

    async def run(self, graph: TurnGraph, clock: Callable[[], datetime] | None, emit: Emit | None) -> None:
        row, contact = self.row, self.contact
        state = row.head.state
        if row.head.unheard:
            # The customer has not seen the last question, so a yes is not to that.
            state = {key: value for key, value in state.items() if key != "asking"}
        said = [] if contact.text is None else [HumanMessage(contact.text, id=uuid4().hex)]
        call: dict[str, Any] = {
            "input": {"messages": said, "session": state},
            "config": {"configurable": {"thread_id": row.id}},
            "context": Context.of({"clock": clock} | merged(row.id, row.settings, contact.context)),
            "stream_mode": ["values", "custom"] if emit else ["values"],
            "output_keys": ["work", "session", "record"],
        }

        def take(part: Any) -> None:
            mode, data = part
            if mode == "custom" and emit:
                emit(data)
            elif data.get("record"):
                self.turn, self.state = data["record"], data["session"]
            elif data.get("work"):
                self.work = data["work"]

        def blocking() -> None:
            for part in graph.stream(**call):
                take(part)

        async def waiting() -> None:
            async for part in graph.astream(**call):
                take(part)

        token = _journal.set(self.writes)
        try:
            await run_io(blocking, waiting)
        finally:
            _journal.reset(token)

    def _describe(self) -> dict[str, Any]:
        turn = self.work.turn
        context = {name: value for name, value in self.contact.context.items() if name != "clock"}
        # A model might read the message another way the second time. Buttons and the local reader will not.
        if turn.reader == "model":
            context["commands"] = turn.proposed
        elif "commands" in context:
            context["commands"] = list(map(str, context["commands"]))
        return {"text": self.contact.text, "id": self.contact.id, "at": turn.at, "context": encode(context)}
