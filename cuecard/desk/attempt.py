"""One run of the graph on a stored session. It describes itself, so that another worker can finish it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from langchain_core.messages import AnyMessage

from cuecard.core.codec import decode, encode, plain
from cuecard.core.masking import Masker, mask
from cuecard.core.record import Reply, Turn
from cuecard.core.session import SessionState
from cuecard.core.session_masks import lingering, masked_state
from cuecard.desk.forgetting import with_deadline
from cuecard.dialogue.secrets import known_secrets
from cuecard.graph.runtime import Keeper
from cuecard.graph.sealing import Seal
from cuecard.graph.state import Json
from cuecard.language.secrets import SecretFinder
from cuecard.stores import sessions, turns
from cuecard.stores.database import Connection, Database
from cuecard.stores.late_secrets import mask_earlier_turns
from cuecard.stores.sessions import Row
from cuecard.stores.shelf import Shelf
from cuecard.stores.turns import RETOLD
from cuecard.stores.writes import Writes

Emit = Callable[[dict[str, Any]], None]

REPLAYED = ("event", "human_reply", "review", "slots", "last_turn", "notify")
"""The fields of the context that are stored with a turn."""


@dataclass(frozen=True)
class Contact:
    """A message or an event, as the caller gave it."""

    text: str | None = None
    id: str | None = None
    context: dict[str, Any] = field(default_factory=dict)
    arrived: float = field(default_factory=time.time)
    opening: bool = False
    """It counts only as a session's first turn."""

    @classmethod
    def described(cls, description: dict[str, Any], metadata: Any) -> "Contact":
        """Live objects in the metadata did not survive being stored. The present caller may have them."""
        context = decode(description["context"])
        context["metadata"] = {**context.get("metadata", {}), **metadata}
        return cls(description["text"], description["id"], context)

    @classmethod
    def unfinished(cls, pending: dict[str, Any], metadata: Any) -> "Contact":
        """The contact of an interrupted turn, at its own time, so that nothing it had read has expired."""
        contact, at = cls.described(pending, metadata), datetime.fromisoformat(pending["at"])
        return replace(contact, context=contact.context | {"clock": lambda: at})

    def unseen(self) -> "Contact":
        """The same, from a customer who may not have been shown the last replies."""
        return replace(self, context=self.context | {"last_turn": 0})

    def may_be_resent(self, state: dict[str, Any]) -> bool:
        """Whether it is the yes that the last turn took, with nothing to show that it is a new one."""
        if self.id or "last_turn" in self.context or not state.get("agreed"):
            return False
        said = [entry["text"] for entry in state.get("history", ()) if entry["speaker"] == "customer"]
        return said[-1:] == [self.text]

    def repeats(self, earlier: "Contact") -> bool:
        """With no id to go by, the same words again are the same message."""
        return self.id == earlier.id and bool(self.id or (self.text and self.text == earlier.text))


class Attempt(Keeper):
    """Gives a turn its session and its journal, and stores how it ends."""

    def __init__(self, db: Database, row: Row, contact: Contact, at: datetime) -> None:
        self.row, self.contact, self.at = row, contact, at
        self.shelf = Shelf(db) if db.lasts else None
        self.writes = Writes(db, row, at.timestamp(), self._describe, lambda: self.turn.secrets)
        self.turn = Turn(message=contact.text, at=at.isoformat())
        """The record so far, or once `state` is set, the whole."""
        self.state: dict[str, Any] | None = None
        self.is_owed = self.writes.recovers
        """Its replies tell how a write ended, so the customer must hear them whoever the caller is."""

    async def load(self, messages: Sequence[AnyMessage]) -> Json:
        state, head = self.row.head.state, self.row.head
        if head.unheard:
            # The customer has not seen the last question, so a yes is not to that.
            state = {key: value for key, value in state.items() if key != "asking"}
        return {"session": state, "sealed": Seal(head.secrets).packed()}

    def journal(self, record: Turn) -> Writes:
        self.turn = record
        return self.writes

    def recovers(self) -> bool:
        return self.writes.recovers

    def missed_writes(self) -> list[str]:
        return list(self.writes.missed.values())

    async def save(self, record: Turn, session: Json, state: Json) -> None:
        self.turn, self.state = record, session

    def end_early(self, said: list[str], finder: SecretFinder) -> None:
        """A user's node has ended the run without `send`. The session stays, but no question waits."""
        session = SessionState.restore(self.row.head.state)
        session.turns, session.asking = session.turns + 1, None
        replies = [Reply(text=text, source="tool") for text in said]
        self.turn = Turn(
            number=session.turns, at=self.at.isoformat(), message=self.contact.text, replies=replies
        )
        typed = finder.find(self.contact.text or "", session.secret_shapes)
        self.turn.secrets = [*self.row.head.secrets, *(secret.text for secret in typed)]
        self.turn.paused, self.state = session.paused, session.dump()

    def store(self, db: Connection, *, heard: bool) -> Turn:
        """Store the finished turn, and give its masked record. `heard`: the caller is the customer."""
        row, turn, contact, writes, state = self.row, self.turn, self.contact, self.writes, self.state
        assert state is not None
        unheard = row.head.unheard
        if heard and unheard:
            turn.replies, unheard = [*(Reply(**reply) for reply in unheard), *turn.replies], []
        elif self.is_owed and not heard:
            retold = [
                r.model_copy(update={"metadata": r.metadata | {RETOLD: turn.number}}) for r in turn.replies
            ]
            unheard = [*unheard, *plain(retold)]
        if new := [secret for secret in known_secrets(turn.secrets) if secret not in row.head.secrets]:
            mask_earlier_turns(db, row.id, new, state)
        record = turn.masked()
        is_clear = record is turn or plain(record.replies) == plain(turn.replies)
        head = replace(
            row.head,
            state=state,
            answer=None if is_clear else plain(turn.replies),
            unheard=unheard,
            secrets=list(dict.fromkeys(turn.secrets)) if unheard else lingering(state, turn.secrets),
            spent=[key for key in row.head.spent if key not in writes.met] + list(writes.missed),
        )
        head = with_deadline(head, row.head, turn, None if heard else record, self.at.timestamp())
        context = plain({name: contact.context[name] for name in REPLAYED if name in contact.context})
        masked = masked_state(state, Masker(turn.secrets))
        stored = turns.Stored(record, masked, list(writes.met), mask(context, turn.secrets))
        sessions.move_head(db, row, head, record, int(turns.is_flagged(record)))
        turns.append(db, row.id, stored, contact.id, self.at.timestamp())
        writes.hide_in(db, turn.secrets)
        return record

    def pause(self, db: Connection, interrupts: list[Any], secrets: list[str]) -> None:
        """Note what the turn waits for. Its checkpoint now holds all that a crash would have lost."""
        values = mask(plain(interrupts), [*secrets, *self.turn.secrets]) or [None]
        sessions.set_waiting(db, self.row, self._describe() | {"for": values, "writes": self.writes.met})

    def _describe(self) -> dict[str, Any]:
        turn = self.turn
        context = {name: value for name, value in self.contact.context.items() if name != "clock"}
        # A model might read the message another way the second time. Buttons and the local reader will not.
        if turn.reader in ("model", "learned", "given"):
            context["commands"] = turn.proposed
        elif "commands" in context:
            context["commands"] = list(map(str, context["commands"]))
        text = turn.message if self.contact.text is None else self.contact.text
        return {"text": text, "id": self.contact.id, "at": turn.at, "context": encode(context)}
