"""The durable journal of one turn's writes."""

from collections.abc import Callable
from typing import Any

from cuecard.core.calls import WAITING, Outcome, Request
from cuecard.core.codec import decode, plain
from cuecard.core.masking import mask
from cuecard.core.record import Status
from cuecard.stores.database import Connection, Database, pack, unpack
from cuecard.stores.journal import UNKNOWN_ARGS, entry_of, without_secrets
from cuecard.stores.sessions import Row, change

_SELECT = "SELECT uid, tool, status, body FROM journal WHERE family = ? AND key = ?"


class Writes:
    """Implements `Journal`. A write's claim and the message that led to it reach the disk together."""

    def __init__(
        self,
        db: Database,
        row: Row,
        at: float,
        describe: Callable[[], dict[str, Any]],
        secrets: Callable[[], list[str]],
    ) -> None:
        self._db, self._row, self._at, self._describe, self._secrets = db, row, at, describe, secrets
        self._uid = row.head.state["uid"]
        self._begun: dict[str, str] = dict(row.pending["writes"]) if row.pending else {}
        self.recovers = row.pending is not None
        """An earlier attempt at this turn was interrupted."""
        self.met: dict[str, str] = dict(row.waiting["writes"]) if row.waiting else {}
        """The tool of each key that this turn has claimed or found."""

    @property
    def missed(self) -> dict[str, str]:
        """What an interrupted attempt at this turn began, and this one has not come to."""
        return {key: tool for key, tool in self._begun.items() if key not in self.met}

    def begin(self, request: Request) -> Outcome | None:
        key, row = self._key(request), self._row
        with self._db.transaction() as db:
            key = self._made_before(db, key, request) or key
            pending = self._describe() | {"writes": self._begun | self.met | {key: request.tool}}
            change(db, row, "pending = ?", [pack(pending)])
            claimed = db.execute(
                "INSERT INTO journal VALUES (?, ?, ?, ?, 'unknown', ?, ?) ON CONFLICT (family, key) "
                "DO UPDATE SET uid = excluded.uid, status = 'unknown', body = excluded.body "
                f"WHERE journal.status = '{WAITING}'",
                [row.family, key, self._uid, request.tool, self._at, _body(request, None)],
            ).rowcount
            found = None if claimed else db.execute(_SELECT, [row.family, key]).fetchone()
        self.met[key] = request.tool
        if found is None:
            return None
        uid, _, status, body = found
        earlier = _outcome(status, body)
        # A retry is safe only under the idempotency key of the first attempt.
        if status == "unknown" and (uid != self._uid or key != self._key(request)):
            earlier.args = UNKNOWN_ARGS
        return earlier

    def finish(self, request: Request, outcome: Outcome) -> None:
        with self._db.transaction() as db:
            db.execute(
                "UPDATE journal SET status = ?, body = ? WHERE family = ? AND key = ?",
                [outcome.status, _body(request, outcome), self._row.family, self._key(request)],
            )

    def suspend(self, request: Request) -> None:
        with self._db.transaction() as db:
            query = "UPDATE journal SET status = ?, body = NULL WHERE family = ? AND key = ?"
            db.execute(query, [WAITING, self._row.family, self._key(request)])
        self.met.pop(self._key(request), None)
        self._begun.pop(self._key(request), None)

    def knows(self, request: Request) -> bool:
        return bool(self._db.query(_SELECT, [self._row.family, self._key(request)]))

    def hide(self, session: str, secrets: list[str]) -> None:
        """Until the turn is stored, another attempt at it needs the entries whole. See `hide_in`."""

    def hide_in(self, db: Connection, secrets: list[str]) -> None:
        """Once the turn is stored, an entry with a sensitive value need only bar a repeat."""
        for key in (self._begun | self.met) if secrets else ():
            body = db.execute(_SELECT, [self._row.family, key]).fetchone()[3]
            if body and (kept := without_secrets(unpack(body), secrets)):
                query = "UPDATE journal SET body = ? WHERE family = ? AND key = ?"
                db.execute(query, [pack(kept), self._row.family, key])

    def _key(self, request: Request) -> str:
        """A flow run that began before a fork is one run in both sessions, and writes once."""
        assert request.key
        uid = next((uid for runs, uid in self._row.head.origins if request.run <= runs), self._uid)
        return request.key.replace(self._uid, uid, 1)

    def _made_before(self, db: Connection, key: str, request: Request) -> str | None:
        """The key under which a turn that was rewound, or left out of a fork, made this very call."""
        spent = [other for other in self._row.head.spent if other not in self.met]
        if not spent or db.execute(_SELECT, [self._row.family, key]).fetchone():
            return None
        for other in spent:
            _, tool, status, body = db.execute(_SELECT, [self._row.family, other]).fetchone()
            if tool == request.tool and status in ("done", "unknown") and body:
                args = {name: value for name, value in decode(unpack(body))["args"].items() if name}
                if plain(args) in (plain(request.args), mask(request.args, self._secrets())):
                    return other
        return None


def unknown(db: Database) -> list[tuple[str, str, str, str, float, Outcome]]:
    """The family, key, uid, tool, time and entry of the writes that nobody knows the end of, oldest first."""
    rows = db.query(
        "SELECT family, key, uid, tool, at, body FROM journal WHERE status = 'unknown' ORDER BY at"
    )
    return [
        (family, key, uid, tool, at, _outcome("unknown", body)) for family, key, uid, tool, at, body in rows
    ]


def has_unknown(db: Database, row: Row) -> bool:
    """Whether one of them is this session's."""
    query = "SELECT 1 FROM journal WHERE family = ? AND uid = ? AND status = 'unknown'"
    return bool(db.query(query, [row.family, row.head.state["uid"]]))


def settle(db: Connection, family: str, key: str, *, happened: bool) -> bool:
    """Enter what a person has found out. False if the write's outcome is not unknown."""
    found = db.execute(_SELECT, [family, key]).fetchone()
    body = found and found[3] and pack({"args": unpack(found[3]).get("args", {})})
    query = "UPDATE journal SET status = ?, body = ? WHERE family = ? AND key = ? AND status = 'unknown'"
    return bool(db.execute(query, ["done" if happened else "failed", body, family, key]).rowcount)


def outcomes(db: Database, family: str, keys: list[str]) -> list[tuple[str, Outcome]]:
    """The tool and the outcome of each of these writes."""
    rows = (row for key in keys for row in db.query(_SELECT, [family, key]))
    return [(tool, _outcome(status, body)) for _, tool, status, body in rows]


def _outcome(status: Status, body: bytes | None) -> Outcome:
    if not body:
        return Outcome(status, args=UNKNOWN_ARGS)
    return Outcome.restore(unpack(body) | {"status": status})


def _body(request: Request, outcome: Outcome | None) -> bytes:
    return pack({name: value for name, value in entry_of(request, outcome).items() if name != "status"})
