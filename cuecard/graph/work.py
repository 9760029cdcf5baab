"""One turn's scratch, which the nodes pass along and nobody else sees."""

import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from langchain_core.messages import AnyMessage, BaseMessage, HumanMessage

from cuecard.core.bridge import within
from cuecard.core.calls import Journal, Outcome, Request
from cuecard.core.codec import well_formed
from cuecard.core.commands import Command
from cuecard.core.context import Context
from cuecard.core.errors import ModelError
from cuecard.core.observation import Observation
from cuecard.core.record import Composition, Reply, Turn
from cuecard.core.session import SessionState
from cuecard.core.templates import RenderError
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.situation import positions
from cuecard.dialogue.turns import open_turn
from cuecard.graph.preferences import load_preferences
from cuecard.graph.resources import Resources
from cuecard.language.chat import BadAnswerError, Chat
from cuecard.tools.api import ToolContext

if TYPE_CHECKING:
    from langgraph.runtime import Runtime

    from cuecard.stores.documents import Passage


HOOK_SECONDS = 10


class HasResources(Protocol):
    resources: Resources


@dataclass(frozen=True)
class Rig:
    """What one compiled graph runs with."""

    assistant: HasResources
    chat: Chat | None
    journal: Journal
    on_turn: Callable[[Turn], Any] | None = None
    local_reader: bool = True
    """False sends every message but a button to the model."""


@dataclass
class FilledReply:
    """A candidate that could be filled."""

    id: str
    reply: Reply
    about: str = ""
    """Which call of a tool filled it."""
    values: dict[str, Any] = field(default_factory=dict)
    generative: tuple[str, ...] = ()


@dataclass
class Composing:
    """An open reply on its way from `draft` to the outbox."""

    kind: str
    log: Composition
    draft: str | None = None
    source: str | None = None
    hits: list[tuple[str, float | None]] = field(default_factory=list)
    choices: list[FilledReply] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    rejected: str | None = None
    reasons: list[str] = field(default_factory=list)
    failed: bool = False
    """The model could not be reached."""
    position: int | None = None
    """For a named reply that is being reworded, where it stands in the outbox."""


class Work:
    def __init__(
        self,
        rig: Rig,
        state: Any,
        context: Context,
        thread: str | None = None,
        runtime: "Runtime[Any] | None" = None,
    ) -> None:
        self.started = time.perf_counter()
        self.rig, self.resources, self.context, self.thread = rig, rig.assistant.resources, context, thread
        self.runtime = runtime
        self.store = runtime.store if runtime else None
        self._stored = state.get("session")
        self._messages: list[AnyMessage] = state.get("messages", [])
        self.turn = Turn()
        self.dialogue = self._dialogue()
        self.exit = ""
        """The label of the edge to take."""
        self.crashed = False
        self.commands: list[Command] | None = None
        self.complaints: list[str] = []
        self.rounds = 0
        self.planned: tuple[str | None, str | None] | None = (context.draft, None) if context.draft else None
        """The draft, and its source, that `plan` wrote."""
        self.request: Request | None = None
        self.outcome: Outcome | None = None
        self.observations: dict[int, Observation] = {}
        """This turn's, by the identity of their data."""
        self.composing: Composing | None = None
        self.passages: list[Passage] | None = None
        self.to_read = False

    def __repr__(self) -> str:
        return "<the turn's scratch>"

    def _dialogue(self) -> Dialogue:
        session = SessionState.restore(self._stored)
        self.turn.message = _take_message(self._messages, session, self.context.last_shown)
        dialogue = Dialogue(self.resources.for_dialogue, session, self.context, self.turn)
        dialogue.thread, dialogue.has_model = self.thread, self.rig.chat is not None
        if self.runtime:
            dialogue.emit = self.runtime.stream_writer
        return dialogue

    async def open(self) -> None:
        try:
            await load_preferences(self.dialogue, self.store)
        except Exception as error:
            self.turn.errors.append(f"The customer's preferences could not be read: {error!r}")
        self.to_read = open_turn(self.dialogue)
        if hook := self.resources.hooks.get("on_variables"):
            try:
                found = await within(HOOK_SECONDS, hook, self.tool_context())
                self.dialogue.std["variables"] |= {**found, **self.context.variables}
            except Exception as error:
                self.turn.errors.append(f"on_variables raised {error!r}")

    async def ask(self, task: str, messages: list[BaseMessage], schema: dict[str, Any]) -> dict[str, Any]:
        """The model's answer while composing. A failure is an empty answer, which each stage can use."""
        assert self.rig.chat and self.composing
        try:
            return await self.rig.chat.ask(task, messages, schema, self.turn)
        except ModelError as error:
            self.turn.errors.append(f"{task}: {error}")
            self.composing.failed = not isinstance(error, BadAnswerError)
            return {}

    async def start_over(self) -> None:
        """Back to the session as it was stored, as if the message had said nothing."""
        self.turn.replies, self.turn.commands, self.turn.events, self.turn.guidelines = [], [], [], []
        self.turn.cards, self.turn.checklist, self.turn.interview = [], [], None
        self.dialogue = self._dialogue()
        await self.open()

    @property
    def message(self) -> str:
        return self.turn.message or ""

    def preamble(self) -> None:
        """Before slow work, stream one approved holding line, if the author wrote any."""
        dialogue = self.dialogue
        names = dialogue.definition.preambles if self.turn.preamble is None and self.message else []
        for offset in range(len(names)):
            name = names[(dialogue.session.turns + offset) % len(names)]
            flows = dialogue.definition.responses[name].flows
            try:
                if not flows or (dialogue.active and dialogue.active.flow in flows):
                    self.turn.preamble = dialogue.render(name).text
                    return dialogue.emit({"type": "preamble", "text": self.turn.preamble})
            except RenderError:
                continue
        return None

    def tool_context(self) -> ToolContext:
        dialogue = self.dialogue
        return ToolContext(
            customer=self.context.profile["id"],
            profile=self.context.profile,
            slots=deepcopy(
                {name: dialogue.slot(name) for name in (*dialogue.resources.initial, *dialogue.session.slots)}
            ),
            variables=dialogue.std["variables"],
            now=dialogue.now,
            locale=dialogue.locale,
            session=self.thread,
            message=self.turn.message,
            model=self.rig.chat.model if self.rig.chat else None,
            metadata=self.context.metadata,
            preferences=deepcopy(dialogue.preferences.slots),
            history=[(said.speaker, said.text) for said in dialogue.session.history],
            stack=positions(dialogue),
            channel=self.context.channel,
        )


def _take_message(messages: list[AnyMessage], session: SessionState, shown: str | None) -> str | None:
    """The customer's last words that have not been answered. Several in a row are one message."""
    end = next((i for i in reversed(range(len(messages))) if isinstance(messages[i], HumanMessage)), -1)
    start = end + 1
    while start and isinstance(messages[start - 1], HumanMessage) and messages[start - 1].id != session.seen:
        start -= 1
    if start > end:
        return None
    # If a host's other agent spoke last, a yes is to its question and not to ours.
    if shown is None:
        shown = next((m.text for m in reversed(messages[:start]) if m.type == "ai" and m.text), None)
    if shown is not None and session.last_replies and session.last_replies[-1].text not in shown:
        session.asking = None
    session.seen = messages[end].id
    return well_formed("\n".join(message.text for message in messages[start : end + 1]))
