"""The real values in a session's head have an hour. Then they go, whether or not the customer comes back."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from cuecard.core.bridge import run_sync
from cuecard.core.codec import plain
from cuecard.core.forgetting import Forgetter
from cuecard.core.record import Reply, Turn
from cuecard.core.session import SessionState
from cuecard.core.session_masks import lingering
from cuecard.desk.locks import Locks
from cuecard.stores import secret_timers, sessions
from cuecard.stores.database import Database
from cuecard.stores.sessions import Head, Row

KEPT_SECONDS = 3600
MOST_RELAYED = 50
BATCH = 200

log = logging.getLogger("cuecard")


def with_deadline(head: Head, before: Head, turn: Turn, relayed_as: Turn | None, now: float) -> Head:
    """The head after `turn`. `relayed_as` is its masked record, if the caller is not the customer."""
    relayed = head.relayed
    if turn.secrets and relayed_as and (words := _words(turn)) != _words(relayed_as):
        relayed = [*relayed, {"turn": words, "until": now + KEPT_SECONDS}][-MOST_RELAYED:]
    # Reminders alone would keep an abandoned flow's secrets for ever.
    is_reminder = turn.message is None and turn.delivered and _runs(head) <= _runs(before)
    return replace(
        head,
        relayed=relayed,
        active=head.active if is_reminder and head.active else now,
        forget_at=head.forget_at or (now + KEPT_SECONDS if turn.secrets else None),
    )


def relayed_turns(db: Database, session: str, now: datetime) -> dict[tuple[int, str], Turn]:
    """The real replies and cards that the customer may not have fetched yet, by turn number and time."""
    relayed = sessions.require(db, session).head.relayed
    turns = [Turn.model_validate(each["turn"]) for each in relayed if each["until"] > now.timestamp()]
    return {(turn.number, turn.at): turn for turn in turns}


def forget_if_due(db: Database, row: Row, now: datetime) -> None:
    """Under the session's lock. A turn that has paused or begun a write keeps what it began with."""
    due = row.head.forget_at
    if due is not None and due <= now.timestamp() and not (row.pending or row.waiting):
        head = _forgotten(row.head, now)
        with db.transaction() as connection:
            sessions.amend_head(connection, row, head)
        row.head = head


def _forgotten(head: Head, now: datetime) -> Head:
    session, seconds = SessionState.restore(head.state), now.timestamp()
    forgetter = Forgetter(session, head.secrets)
    forgetter.forget_finished(now - timedelta(seconds=KEPT_SECONDS))
    relayed = [each for each in head.relayed if each["until"] > seconds]
    deadlines = [each["until"] for each in relayed]
    if head.active + KEPT_SECONDS <= seconds:
        forgetter.forget_all()
        unheard = [plain(forgetter.masked_reply(Reply(**reply))) for reply in head.unheard]
        head = replace(head, answer=None, unheard=unheard)
    else:
        times = [head.active, *(at.timestamp() for at in forgetter.result_times())]
        deadlines += [at + KEPT_SECONDS for at in times if at + KEPT_SECONDS > seconds]
    state = session.dump()
    secrets = head.secrets if head.unheard and deadlines else lingering(state, head.secrets)
    return replace(
        head, state=state, secrets=secrets, relayed=relayed, forget_at=min(deadlines, default=None)
    )


def _words(turn: Turn) -> dict[str, Any]:
    return turn.model_dump(mode="json", include={"number", "at", "replies", "cards"})


def _runs(head: Head) -> set[int]:
    return {frame["run"] for frame in head.state.get("stack", ())}


class SecretSweep:
    """Reads only the sessions whose timer has run out."""

    def __init__(self, db: Database, locks: Locks, now: Callable[[], datetime]) -> None:
        self._db, self._locks, self._now = db, locks, now
        self._is_shredded = True

    def run(self) -> int:
        done = failed = 0
        if secret_timers.any_running(self._db):
            now, self._is_shredded = self._now(), False
            while ids := secret_timers.due(self._db, now.timestamp(), failed, BATCH):
                swept = sum(self._try(id, now) for id in ids)
                done, failed = done + swept, failed + len(ids) - swept
        if not self._is_shredded:
            # Also for the values that turns have let go of by themselves since the last sweep.
            self._is_shredded = self._db.shred(waits=False)
        return done

    def _try(self, id: str, now: datetime) -> bool:
        try:
            run_sync(self._visit(id, now))
        except Exception as error:
            if self._db.closed:
                raise
            log.warning("The secrets of the session '%s' stay until the next sweep: %s", id, type(error))
            return False
        return True

    async def _visit(self, id: str, now: datetime) -> None:
        def visit(_: bool) -> None:
            if row := sessions.load(self._db, id):
                forget_if_due(self._db, row, now)
                # An unfinished turn starts the timer again when it is stored.
                due = None if row.pending or row.waiting else row.head.forget_at
                with self._db.transaction() as db:
                    secret_timers.reset(db, id, due)

        async with self._locks.hold(id, visit):
            pass
