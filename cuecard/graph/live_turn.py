"""The state as objects to work with, and the way back to an update of JSON values."""

from copy import deepcopy
from functools import cached_property, partial
from typing import Any

from langgraph.errors import GraphBubbleUp

from cuecard.core.codec import decode, encode
from cuecard.core.observation import Observation
from cuecard.core.record import Turn
from cuecard.core.session import SessionState
from cuecard.core.templates import RenderError
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.situation import positions
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import Json, TurnState, Update
from cuecard.stores.documents import Passage
from cuecard.tools.api import ToolContext
from cuecard.tools.preconditions import Caller

HOOK_SECONDS = 10


class LiveTurn:
    """One node's own copy of the record and the dialogue. Each is restored when it is first used."""

    def __init__(self, state: TurnState, runtime: TurnRuntime) -> None:
        self.state, self.runtime = state, runtime
        self.resources, self.chat = runtime.cache.resources, runtime.settings.chat
        self.definition = self.resources.definition
        runtime.salvage = self.changes

    @cached_property
    def record(self) -> Turn:
        record = Turn.restore(self.state.get("record_so_far", {}))
        record.secrets = self.runtime.secrets
        for index, call in enumerate(record.tool_calls):
            call.raw = self.runtime.cache.raw.get(index)
        return record

    @cached_property
    def dialogue(self) -> Dialogue:
        dialogue = self.new_dialogue(self.state.get("session"))
        dialogue.restore_notes(self.state.get("notes", {}))
        return dialogue

    def new_dialogue(self, session: Json | None) -> Dialogue:
        runtime = self.runtime
        # It is taken out of the cache, so that a node which fails half way leaves no changed copy there.
        (dumped, live), runtime.cache.session = runtime.cache.session, (None, None)
        dialogue = Dialogue(
            self.resources.for_dialogue,
            live if live and dumped == session else SessionState.restore(session),
            runtime.cache.context,
            self.record,
            runtime.cache.now,
        )
        dialogue.thread, dialogue.has_model, dialogue.emit = runtime.thread, bool(self.chat), runtime.emit
        dialogue.recovers = runtime.keeper.recovers()
        return dialogue

    @cached_property
    def passages(self) -> list[Passage]:
        return [Passage(found["source"], found["text"], 0) for found in self.state.get("passages", ())]

    def changes(self, *, session: bool = True) -> Update:
        """The update for what has changed. A node that only reads the session says `session=False`."""
        update: Update = {}
        if "dialogue" in vars(self):
            update["notes"] = self.dialogue.dump_notes()
            if session:
                update["session"] = self.dialogue.session.dump()
            self.runtime.cache.session = (
                update.get("session", self.state.get("session")),
                self.dialogue.session,
            )
        if "record" in vars(self):
            update["record_so_far"] = self.record.dump()
            self.runtime.cache.raw = {index: call.raw for index, call in enumerate(self.record.tool_calls)}
        return {key: value for key, value in update.items() if value != self.state.get(key)}

    @property
    def message(self) -> str:
        return self.record.message or ""

    def observation(self, tool: str, data: Any) -> Observation:
        """A tool's typed data with its fields. Listing those is slow, so it is done once a turn."""
        known = self.runtime.cache.observations
        found = next((seen for seen in known if seen.tool == tool and seen.data == data), None)
        if found is None:
            dialogue, copy = self.dialogue, decode(encode(data))
            found = self.resources.adapter(tool).restore(
                copy, now=dialogue.now, locale=dialogue.locale, tool=tool
            )
            known.append(found)
        return found

    def preamble(self) -> None:
        """Before slow work, stream one approved holding line, if the author wrote any."""
        names = self.definition.preambles
        for offset in range(len(names) if names and self.record.preamble is None and self.message else 0):
            dialogue = self.dialogue
            name = names[(dialogue.session.turns + offset) % len(names)]
            flows = self.definition.responses[name].flows
            try:
                if not flows or (dialogue.active and dialogue.active.flow in flows):
                    self.record.preamble = dialogue.render(name).text
                    return dialogue.emit({"type": "preamble", "text": self.record.preamble})
            except RenderError:
                continue
        return None

    async def hook(self, name: str, *args: Any) -> Any:
        """What the author's function of this name returns. None if there is none, or if it raises."""
        if name not in self.resources.hooks:
            return None
        try:
            call = partial(self.resources.hooks[name], self.tool_context(), *args)
            return await self.resources.lanes.call(name, HOOK_SECONDS, call)
        except GraphBubbleUp:
            raise
        except Exception as error:
            self.record.errors.append(f"{name} raised {error!r}")
            return None

    def caller(self) -> Caller:
        journal, known = self.runtime.journal(self.record), self.runtime.cache.observations
        return Caller(self.dialogue, self.resources.tools, journal, self.tool_context, known)

    def tool_context(self) -> ToolContext:
        dialogue, context = self.dialogue, self.dialogue.context
        names = (*dialogue.resources.initial, *dialogue.session.slots)
        return ToolContext(
            customer=dialogue.profile["id"],
            profile=dialogue.profile,
            slots=deepcopy({name: dialogue.slot(name) for name in names}),
            variables=dialogue.std["variables"],
            now=dialogue.now,
            locale=dialogue.locale,
            session=dialogue.thread,
            message=self.record.message,
            model=self.chat.model if self.chat else None,
            metadata=context.metadata,
            preferences=deepcopy(dialogue.preferences.slots),
            history=[(said.speaker, said.text) for said in dialogue.session.history],
            stack=positions(dialogue),
            channel=context.channel,
            shelf=self.runtime.keeper.shelf,
        )
