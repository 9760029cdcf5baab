"""Sessions as an operator looks for them: by who has them, by what went wrong, and by what was said."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from cuecard.stores.database import Database, unpack
from cuecard.stores.triage import ConcernKind, folded

Shelf = Literal["all", "waiting", "person", "review"]

SEARCHED_AT_ONCE = 200
"""Sessions. SQLite runs one statement at a time, so a longer one would hold up the turns."""
PREVIEW = 120

_EPOCH, _TICK = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
_HANDLER = (
    "coalesce((SELECT handler FROM turns WHERE session = sessions.id AND handler IS NOT NULL "
    "ORDER BY number DESC LIMIT 1), 'assistant')"
)
_WITH_PERSON = f"SELECT id FROM sessions WHERE paused = 1 AND {_HANDLER} = 'person'"
_WAITING = (
    f"SELECT id FROM sessions WHERE paused = 1 AND {_HANDLER} <> 'person' "
    "UNION SELECT session FROM waiting_turns"
)
_MATCHES = (
    "(lower(customer) LIKE ? ESCAPE '!' OR lower(id) LIKE ? ESCAPE '!' OR customer = ? "
    "OR EXISTS (SELECT 1 FROM turns WHERE session = page.id AND words LIKE ? ESCAPE '!'))"
)


@dataclass(frozen=True)
class InboxItem:
    id: str
    customer: str | None
    turns: int
    flow: str | None
    updated: datetime
    state: Literal["assistant", "waiting", "person"]
    """`waiting` is for a person: after a handoff, or for an approval."""
    concerns: list[ConcernKind | Literal["unknown_write"]]
    said: str
    """The start of the last thing that was said."""


class Inbox:
    """One look at the inbox. `unsettled` names the sessions that have a write of unknown outcome."""

    def __init__(self, db: Database, unsettled: Collection[str]) -> None:
        self._db, self._unsettled = db, set(unsettled)
        self.waiting = {id for (id,) in db.query(_WAITING)}
        self.with_person = {id for (id,) in db.query(_WITH_PERSON)} - self.waiting

    def counts(self) -> dict[Shelf, int]:
        review, values = self._shelf("review")
        [(to_review,)] = self._db.query(f"SELECT count(*) FROM ({review}) AS shelf", values)
        return {"waiting": len(self.waiting), "person": len(self.with_person), "review": to_review}

    def find(self, shelf: Shelf, text: str, limit: int) -> list[InboxItem]:
        """The latest first. `text` is a part of a customer's id or of a message, or a session id's start."""
        ids, chosen = self._shelf(shelf)
        matches, sought = _search(text)
        size = SEARCHED_AT_ONCE if sought else limit
        query = (
            f"SELECT updated, id, {matches} FROM (SELECT id, customer, updated FROM sessions "
            f"WHERE {f'id IN ({ids}) AND' if ids else ''} updated <= ? AND (updated < ? OR id < ?) "
            f"ORDER BY updated DESC, id DESC LIMIT {size}) AS page ORDER BY updated DESC, id DESC"
        )
        found: list[str] = []
        updated, id = 2**62, ""
        while len(found) < limit and (
            rows := self._db.query(query, [*sought, *chosen, updated, updated, id])
        ):
            found += [name for _, name, is_match in rows if is_match]
            updated, id, _ = rows[-1]
        return self.items(found[:limit])

    def items(self, ids: list[str]) -> list[InboxItem]:
        if not ids:
            return []
        concerns: dict[str, list[Any]] = {id: ["unknown_write"] * (id in self._unsettled) for id in ids}
        query = f"SELECT DISTINCT session, kind FROM concerns WHERE session IN ({_marks(ids)}) ORDER BY kind"
        for id, kind in self._db.query(query, ids):
            concerns[id].append(kind)
        rows = self._db.query(
            "SELECT id, customer, turns, flow, updated, (SELECT body FROM turns WHERE session = sessions.id "
            f"AND words <> '' ORDER BY number DESC LIMIT 1) FROM sessions WHERE id IN ({_marks(ids)}) "
            "ORDER BY updated DESC",
            ids,
        )
        return [
            InboxItem(id, owner, turns, flow, _EPOCH + at * _TICK, self._state(id), concerns[id], _said(body))
            for id, owner, turns, flow, at, body in rows
        ]

    def _state(self, id: str) -> Literal["assistant", "waiting", "person"]:
        return "waiting" if id in self.waiting else "person" if id in self.with_person else "assistant"

    def _shelf(self, shelf: Shelf) -> tuple[str, list[str]]:
        """A query for the ids on a shelf, and its values."""
        if shelf != "review":
            return {"all": "", "waiting": _WAITING, "person": _WITH_PERSON}[shelf], []
        ids = list(self._unsettled)
        more = f" UNION SELECT id FROM sessions WHERE id IN ({_marks(ids)})" if ids else ""
        return f"SELECT DISTINCT session FROM concerns{more}", ids


def concerns_of(db: Database, session: str) -> list[tuple[int, ConcernKind]]:
    """The turn and kind of each concern that has not been cleared."""
    return db.query("SELECT turn, kind FROM concerns WHERE session = ? ORDER BY turn, kind", [session])


def _search(text: str) -> tuple[str, list[str]]:
    if not (sought := folded(text)):
        return "TRUE", []
    part = sought.replace("!", "!!").replace("%", "!%").replace("_", "!_")
    return _MATCHES, [f"%{part}%", f"{part}%", text.replace("\0", "").strip(), f"%{part}%"]


def _said(body: bytes | None) -> str:
    record = unpack(body)["turn"] if body else {}
    message, replies = record.get("message") or "", record.get("replies", ())
    # A button's payload would mean nothing to the reader.
    text: str = replies[-1]["text"] if replies and message[:1] in ("", "/") else message
    return text[:PREVIEW]


def _marks(values: Collection[str]) -> str:
    return ", ".join("?" * len(values))
