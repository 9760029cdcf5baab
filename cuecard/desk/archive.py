"""Reading and erasing stored sessions. None of it needs the assistant."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from json import loads
from pathlib import Path
from typing import Any, Literal, Self

from langgraph.store.base import BaseStore

from cuecard.core.bridge import run_sync
from cuecard.core.codec import plain
from cuecard.core.context import Context
from cuecard.core.errors import StoreError
from cuecard.core.record import Turn
from cuecard.desk.locks import Locks
from cuecard.stores import preferences, sessions, turns
from cuecard.stores.backends import open_database
from cuecard.stores.database import FORMAT
from cuecard.stores.items import Items
from cuecard.stores.sessions import SessionError, SessionInfo

RETOLD = "retold"
"""The key in a reply's metadata that names the interrupted turn which it comes from."""


@dataclass(frozen=True)
class Line:
    turn: int
    speaker: Literal["customer", "assistant", "human"]
    text: str
    at: str


class Archive:
    def __init__(
        self,
        db: str | Path | None = None,
        *,
        create: bool = True,
        clock: Callable[[], datetime] | None = None,
        store: BaseStore | None = None,
        raw_days: float = 30,
        lock_seconds: float = 60,
    ) -> None:
        self.db = open_database(db, create=create)
        self.store = Items(self.db) if store is None else store
        self.clock, self.raw_days = clock, raw_days
        self.locks = Locks(self.db, lock_seconds)

    def now(self) -> datetime:
        return Context(clock=self.clock).now()

    def raw_since(self) -> float:
        """Raw results from before this time are past their retention."""
        return self.now().timestamp() - timedelta(days=1).total_seconds() * self.raw_days

    def sessions(
        self,
        flagged: bool = False,
        customer: str | None = None,
        limit: int | None = 100,
        before: datetime | str | None = None,
    ) -> list[SessionInfo]:
        """The latest first. For the next page, give the last one's `updated` as `before`."""
        moment = datetime.fromisoformat(before) if isinstance(before, str) else before
        return sessions.listing(self.db, flagged, customer, limit, moment)

    def exists(self, id: str) -> bool:
        id = str(id)
        return id.isprintable() and bool(self.db.query("SELECT 1 FROM sessions WHERE id = ?", [id]))

    def history(self, id: str) -> "History":
        if not self.exists(id):
            raise SessionError(f"There is no session {id!r}.")
        return History(self, id)

    def delete_session(self, id: str) -> bool:
        """Erase its turns, checkpoints, journal, raw results and feedback. False if there was none."""
        deleted = self.exists(id) and run_sync(self._delete(str(id)))
        self.db.shred()
        return deleted

    def delete_customer(self, id: str) -> int:
        """Erase the customer's preferences and sessions, and say how many sessions there were."""
        id = sessions.checked_id(id, "customer")
        deleted = sum(run_sync(self._delete(info.id)) for info in self.sessions(customer=id, limit=None))
        preferences.forget(self.store, id)
        self.db.shred()
        return deleted

    def preferences(self, customer: str) -> dict[str, Any]:
        """What each assistant has learned of the customer: `runs`, `slots` and each flow's last choices."""
        return preferences.remembered(self.store, sessions.checked_id(customer, "customer"))

    def forget(self, customer: str) -> bool:
        """Erase the customer's preferences and keep their sessions. False if there were none."""
        known = preferences.forget(self.store, sessions.checked_id(customer, "customer"))
        self.db.shred()
        return known

    async def _delete(self, id: str) -> bool:
        def erase() -> bool:
            with self.db.transaction() as db:
                return sessions.delete(db, id)

        async with self.locks.hold(id, erase) as deleted:
            return deleted

    def healthy(self) -> bool:
        """Whether the database answers."""
        try:
            self.db.query("SELECT 1 FROM sessions LIMIT 1")
        except StoreError:
            return False
        return True

    def close(self) -> None:
        """Turns that are under way finish first."""
        self.locks.wait_until_free()
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


class History:
    """What is stored of one session. Sensitive values are masked, except in the latest `state()`."""

    def __init__(self, archive: Archive, id: str) -> None:
        self.id, self._archive, self._db = str(id), archive, archive.db
        self._row = partial(sessions.require, archive.db, self.id)

    @property
    def customer(self) -> str | None:
        return self._row().customer

    @property
    def settings(self) -> dict[str, Any]:
        """The customer, locale, variables and channel, as far as they were given."""
        return self._row().settings

    @property
    def meta(self) -> dict[str, Any]:
        """The host's own notes. The assistant never sees them, and they are not forked or exported."""
        return self._row().meta

    def turns(self, after: int = 0) -> list[Turn]:
        return [stored.turn for stored in turns.read(self._db, self.id, after + 1)]

    def turn(self, n: int) -> Turn:
        """Turns count from 1."""
        return turns.one(self._db, self.id, n).turn

    def raw(self, n: int) -> list[Any]:
        """What each tool call of turn `n` returned. Empty if none returned anything, or after `raw_days`."""
        return turns.raw_of(self._db, self.id, self.turn(n).number, self._archive.raw_since())

    def state(self, n: int | None = None) -> dict[str, Any]:
        """The session's JSON now, or after turn `n`."""
        return self._row().head.state if n is None else turns.one(self._db, self.id, n).state

    def transcript(self) -> list[Line]:
        return [line for turn in self.turns() for line in lines(turn)]

    def export(self) -> dict[str, Any]:
        """The whole session as JSON values."""
        row, records = self._row(), self.turns()
        raw = turns.raw(self._db, self.id, self._archive.raw_since())
        feedback = self._db.query(
            "SELECT turn, at, kind, body FROM feedback WHERE session = ? ORDER BY at", [self.id]
        )
        return {
            "format": FORMAT,
            "id": self.id,
            "customer": row.customer,
            "settings": plain(row.settings),
            "transcript": [asdict(line) for turn in records for line in lines(turn)],
            "turns": [turn.model_dump(mode="json") | {"raw": raw.get(turn.number, [])} for turn in records],
            "state": self.state(records[-1].number) if records else None,
            "feedback": [
                {
                    "turn": n,
                    "at": datetime.fromtimestamp(at, UTC).isoformat(),
                    "kind": kind,
                    "body": loads(body),
                }
                for n, at, kind, body in feedback
            ],
        }

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id}>"


def lines(turn: Turn) -> list[Line]:
    said = [] if turn.message is None else [Line(turn.number, "customer", turn.message, turn.at)]
    return said + [
        Line(turn.number, "human" if reply.source == "human" else "assistant", reply.text, turn.at)
        for reply in turn.replies
        if RETOLD not in reply.metadata
    ]
