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
from cuecard.core.errors import CuecardError, SessionError, StoreError
from cuecard.core.record import Turn
from cuecard.core.session import FORMAT
from cuecard.desk.checkpointer import Checkpointer
from cuecard.desk.forgetting import SecretSweep
from cuecard.desk.unknown_writes import UnknownWrite, unknown_writes
from cuecard.stores import preferences, sessions, turns, writes
from cuecard.stores.sessions import SessionInfo
from cuecard.stores.turns import RETOLD
from cuecard.tools.adapter.secrets import without_secrets


@dataclass(frozen=True)
class Line:
    turn: int
    speaker: Literal["customer", "assistant", "human"]
    text: str
    at: str


class Archive:
    """Lists, reads and deletes the sessions in a database.

    Args:
        db: The path of a SQLite file, a `postgresql://` URL or, for memory, None.
        create: False refuses a database that does not exist yet.
        clock: Gives the time, with a zone.
        store: A LangGraph store for preferences, in place of the one in the same database.
        raw_days: How long tools' raw results are kept.
        lock_seconds: How long to wait for a busy session before a `BusyError`.
    """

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
        self.checkpointer = Checkpointer(db, create=create, lock_seconds=lock_seconds)
        """The same database, for `compile` or for any other graph."""
        self.db, self.locks = self.checkpointer.db, self.checkpointer.locks
        self.store = self.checkpointer.store if store is None else store
        self.clock, self.raw_days = clock, raw_days
        self._sweep = SecretSweep(self.db, self.locks, self.now)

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
        *,
        waiting: bool = False,
    ) -> list[SessionInfo]:
        """The sessions, the latest first.

        Args:
            flagged: Only those with a turn that a person should look at.
            customer: Only this customer's.
            limit: At most this many. None gives all.
            before: For the next page, the last one's `updated`.
            waiting: Only those with a turn that waits to be resumed.
        """
        moment = datetime.fromisoformat(before) if isinstance(before, str) else before
        return sessions.listing(self.db, flagged, waiting, customer, limit, moment)

    def unsettled(self, limit: int = 100) -> list[UnknownWrite]:
        """The writes of unknown outcome, oldest first, at most `limit`. A session's `settle` closes one."""
        return unknown_writes(self.db, self.now(), limit)

    def exists(self, id: str) -> bool:
        id = str(id)
        return id.isprintable() and bool(self.db.query("SELECT 1 FROM sessions WHERE id = ?", [id]))

    def history(self, id: str) -> "History":
        """What is stored of the session with this `id`."""
        if not self.exists(id):
            raise SessionError(f"There is no session {id!r}.")
        return History(self, id)

    def delete_session(self, id: str) -> bool:
        """Erase all that is stored of the session with this `id`. False if there was none."""
        deleted = self.exists(id) and run_sync(self._delete(str(id)))
        self.db.shred()
        return deleted

    def delete_customer(self, id: str) -> int:
        """Erase the preferences and sessions of the customer with this `id`, and count the sessions."""
        id = sessions.checked_id(id, "customer")
        deleted = sum(run_sync(self._delete(info.id)) for info in self.sessions(customer=id, limit=None))
        preferences.forget(self.store, id)
        self.db.shred()
        return deleted

    def delete_idle(self, days: float) -> int:
        """Erase the sessions whose last turn is over `days` old, and count them.

        Preferences stay, and so does a session with a write that is not settled.
        """
        oldest, deleted = datetime.now(UTC) - timedelta(days=checked_days(days)), 0
        kept: set[str] = set()
        while idle := {info.id for info in self.sessions(before=oldest, limit=len(kept) + 100)} - kept:
            kept |= {id for id in idle if not run_sync(self._delete(id, oldest.timestamp()))}
            deleted += len(idle - kept)
        if deleted:
            self.db.shred()
        return deleted

    def forget_secrets(self) -> int:
        """Remove the real values that have had their hour, and count the sessions that were due."""
        return self._sweep.run()

    def preferences(self, customer: str) -> dict[str, Any]:
        """What each assistant has learned of the customer: `runs`, `slots` and each flow's last choices."""
        return preferences.remembered(self.store, sessions.checked_id(customer, "customer"))

    def forget(self, customer: str) -> bool:
        """Erase the customer's preferences and keep their sessions. False if there were none."""
        known = preferences.forget(self.store, sessions.checked_id(customer, "customer"))
        self.db.shred()
        return known

    async def _delete(self, id: str, idle_since: float | None = None) -> bool:
        def erase(_: bool) -> bool:
            row = sessions.load(self.db, id) if idle_since else None
            if row and idle_since and (row.updated >= idle_since or writes.has_unknown(self.db, row)):
                return False
            with self.db.transaction() as db:
                return sessions.delete(db, id)

        async with self.locks.hold(id, erase) as deleted:
            return deleted

    def healthy(self) -> bool:
        """Whether the database can be read and written."""
        try:
            sessions.probe(self.db)
        except StoreError:
            return False
        return True

    def close(self) -> None:
        """Turns that are under way finish first."""
        self.checkpointer.close()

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
        return sessions.read_meta(self._db, self.id)

    @property
    def waiting(self) -> list[Any]:
        """The value of each `interrupt()` that an unfinished turn waits on. Empty if no turn waits."""
        return list((self._row().waiting or {}).get("for", ()))

    def turns(self, after: int = 0) -> list[Turn]:
        """The masked records of the turns that follow turn number `after`."""
        return [stored.turn for stored in turns.read(self._db, self.id, after + 1)]

    def turn(self, n: int) -> Turn:
        """The masked record of turn `n`, counting from 1."""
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
            "settings": without_secrets(plain(row.settings)),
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


def checked_days(days: float) -> float:
    if isinstance(days, bool) or not (isinstance(days, int | float) and 0 < days < 100_000):
        raise CuecardError(f"Sessions are kept for a number of days above 0, not {days!r}.")
    return days


def lines(turn: Turn) -> list[Line]:
    said = [] if turn.message is None else [Line(turn.number, "customer", turn.message, turn.at)]
    return said + [
        Line(turn.number, "human" if reply.source == "human" else "assistant", reply.text, turn.at)
        for reply in turn.replies
        if RETOLD not in reply.metadata
    ]
