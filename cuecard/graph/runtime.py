"""What a node runs with, beside the state."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Protocol
from uuid import uuid4

from langchain_core.messages import AnyMessage

from cuecard.core.calls import Journal
from cuecard.core.codec import decode, encode
from cuecard.core.context import Context
from cuecard.core.observation import Observation
from cuecard.core.record import Reply, Turn
from cuecard.core.session import SessionState
from cuecard.graph.resources import Resources
from cuecard.graph.state import Json, Update, opaque, revealed
from cuecard.language.chat import Chat
from cuecard.stores.journal import MemoryJournal, StoreJournal
from cuecard.stores.shelf import Shelf

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore


class HasResources(Protocol):
    resources: Resources
    journal: MemoryJournal


@dataclass(frozen=True)
class GraphSettings:
    """What all the turns of one graph share."""

    assistant: HasResources
    chat: Chat | None = None
    on_turn: Callable[[Turn], Any] | None = None
    local_reader: bool = True
    """False sends every message but a button to the model."""
    keeper_key: str = field(default_factory=lambda: f"__cuecard_{uuid4().hex}")
    """Where a call's `configurable` holds its keeper. A graph that a tool calls must not find this one's."""


class Keeper:
    """Keeps a session, or its journal, somewhere other than the graph's state. This one keeps nothing."""

    shelf: Shelf | None = None

    async def load(self, messages: Sequence[AnyMessage]) -> Json:
        """`session` and `sealed`, for a turn whose state has no session."""
        return {}

    def journal(self, record: Turn) -> Journal | None:
        """The journal for the turn with this record."""
        return None

    def recovers(self) -> bool:
        """Whether an interrupted attempt at this turn had begun a write."""
        return False

    def missed_writes(self) -> list[str]:
        """The tools that an interrupted attempt at this turn began, and this attempt has not come to."""
        return []

    def unheard_replies(self) -> list[Reply]:
        """Those of an earlier turn that was finished after its caller had gone."""
        return []

    async def save(self, record: Turn, session: Json, state: Json) -> None:
        """Take the finished turn: its record and session in clear, and the state as `send` leaves it."""


class GivenSession(Keeper):
    """A session that the caller holds. After a turn, `session` is the new one."""

    def __init__(self, session: Json, journal: Journal | None = None) -> None:
        self.session, self._journal = session, journal

    async def load(self, messages: Sequence[AnyMessage]) -> Json:
        return {"session": self.session}

    def journal(self, record: Turn) -> Journal | None:
        return self._journal

    async def save(self, record: Turn, session: Json, state: Json) -> None:
        self.session = session


class TurnCache:
    """What saves a turn's nodes from doing work again. It is made anew when a turn is resumed."""

    __slots__ = ("context", "hung", "now", "observations", "raw", "resources", "session", "started")

    def __init__(self, resources: Resources, context: Context) -> None:
        self.started = time.perf_counter()
        self.resources, self.context = resources, context
        self.now = context.now()
        self.session: tuple[Json | None, SessionState | None] = None, None
        """The state's session as the last node left it, and the object that it was dumped from."""
        self.observations: list[Observation] = []
        self.hung: list[Any] = []
        """The validations that have run out of time."""
        self.raw: dict[int, Any] = {}
        """What a desk may keep of each call's raw result, by the call's place in the record."""

    def __repr__(self) -> str:
        return "<the turn's cache>"


@dataclass
class TurnRuntime:
    """Made for each visit of a node."""

    settings: GraphSettings
    cache: TurnCache
    keeper: Keeper = field(default_factory=Keeper)
    store: "BaseStore | None" = None
    emit: Callable[[Any], None] = lambda event: None
    """Writes to the `custom` stream, which a customer may see."""
    thread: str | None = None
    secrets: list[str] = field(default_factory=list)
    """The sensitive values in play, as text. What the node adds is masked in its update."""
    salvage: Callable[[], Update] = dict
    """What the node has changed so far, which is kept if it raises."""

    def journal(self, record: Turn) -> Journal:
        """The keeper's, or else one in the graph's store, or else the assistant's own."""
        memory = self.settings.assistant.journal
        return self.keeper.journal(record) or (StoreJournal(self.store, memory) if self.store else memory)


_LIVE = ("clock", "metadata")


def packed_caller(context: Context) -> memoryview:
    """The context, but for its clock and metadata, which may be live objects."""
    values = {f.name: getattr(context, f.name) for f in fields(context) if f.name not in _LIVE}
    if context.commands is not None:
        values["commands"] = list(map(str, context.commands))
    return opaque(encode({name: value for name, value in values.items() if value is not None}))


def resumed_context(caller: memoryview, given: Context) -> Context:
    """The context that the turn began with. Whoever resumes it gives the clock and the metadata."""
    context = Context.of(decode(revealed(caller)))
    same = str(context.profile["id"]) == str(given.profile["id"])
    variables = {**context.variables, **given.variables} if same else context.variables
    return replace(context, clock=given.clock, metadata=given.metadata, variables=variables)
