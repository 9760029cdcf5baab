"""Going back to an earlier turn by a rewind or a fork, and going on from an export."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import uuid4

from cuecard.core.errors import SessionError
from cuecard.core.record import Turn
from cuecard.core.session import SessionState
from cuecard.core.session_masks import hidden_values, holds_masked_values, unmasked_part, without_masks
from cuecard.desk.forgetting import KEPT_SECONDS
from cuecard.stores import checkpoints, sessions, triage, turns
from cuecard.stores.database import Database
from cuecard.stores.sessions import Head, Row


def rewind(db: Database, row: Row, n: int) -> None:
    if n == row.turns and not row.waiting:
        return
    head, last, flagged = _back_at(db, row, n)
    if row.waiting:
        head = replace(head, spent=list(dict.fromkeys([*head.spent, *row.waiting["writes"]])))
    with db.transaction() as connection:
        sessions.move_head(connection, row, head, last, -flagged)
        checkpoints.delete_after(connection, row.id, "turn <= ? AND dropped IS NULL", [n])
        connection.execute("DELETE FROM turns WHERE session = ? AND number > ?", [row.id, n])


def fork(db: Database, row: Row, n: int | None, id: str) -> None:
    head, last, _ = _back_at(db, row, row.turns if n is None else n)
    origins = [*head.origins, (head.state.get("runs", 0), head.state["uid"])]
    # The customer is reminded once, in the session that the reminder was set in.
    head = replace(head, state=head.state | {"uid": uuid4().hex, "reminders": []}, origins=origins)
    with db.transaction() as connection:
        if not (version := sessions.create(connection, id, row.settings, row.family)):
            raise SessionError(f"There is already a session '{id}'. Give the fork another id.")
        copied = [id, row.id, last.number]
        connection.execute(
            f"INSERT INTO turns SELECT ?, number, message_id, at, flagged, body, {triage.COLUMNS} FROM turns "
            "WHERE session = ? AND number <= ?",
            copied,
        )
        connection.execute(
            "INSERT INTO raw_results SELECT ?, turn, at, body FROM raw_results "
            "WHERE session = ? AND turn <= ?",
            copied,
        )
        count = "SELECT count(*) FROM turns WHERE session = ? AND flagged = 1"
        flagged = connection.execute(count, [id]).fetchone()[0]
        sessions.move_head(connection, replace(row, id=id, version=version), head, last, flagged)


def restore(
    db: Database, exported: Mapping[str, Any], id: str, state: dict[str, Any] | None, now: datetime
) -> None:
    try:
        records = [Turn.model_validate(turn) for turn in exported["turns"]]
        kept = exported["state"] or SessionState().dump()
        if state and holds_masked_values(state):
            raise SessionError("This state is masked. Give the one from a desk's `session.state()`.")
        head = Head(state or without_masks(kept))
        SessionState.restore(head.state)
        if state and (secrets := list(hidden_values(kept, state))):
            head = replace(
                head, secrets=secrets, active=now.timestamp(), forget_at=now.timestamp() + KEPT_SECONDS
            )
        settings = unmasked_part(dict(exported["settings"]))
    except (KeyError, TypeError, ValueError) as error:
        raise SessionError(f"This is not what a session's export() gives: {error!r}") from None
    with db.transaction() as connection:
        if not sessions.create(connection, id, settings):
            raise SessionError(f"There is already a session '{id}'. Restore it under another id.")
    if records:
        row = sessions.require(db, id)
        with db.transaction() as connection:
            for turn in records:
                # An export holds only the last checkpoint.
                stored = turns.Stored(turn, kept if turn is records[-1] else {}, [], {})
                turns.append(connection, id, stored, None, datetime.fromisoformat(turn.at).timestamp())
            sessions.move_head(connection, row, head, records[-1], sum(map(turns.is_flagged, records)))


def _back_at(db: Database, row: Row, n: int) -> tuple[Head, Turn, int]:
    """The head after turn `n`, that turn's record, and how many of the later turns are flagged."""
    now = row.head.state
    stored = turns.one(db, row.id, n) if n else turns.Stored(Turn(), SessionState().dump(), [], {})
    if n == row.turns:
        return row.head, stored.turn, 0
    if not stored.state:
        raise SessionError(f"Turn {n} was restored from an export, which has no checkpoint for it.")
    later = turns.read(db, row.id, n + 1)
    # A flow run's number is part of its writes' keys, so none is ever used twice.
    state = without_masks(stored.state) | {"uid": now["uid"], "runs": now.get("runs", 0)}
    if "reminders" in state:
        # One that has fired or been cancelled since stays gone.
        state["reminders"] = [each for each in state["reminders"] if each in now.get("reminders", ())]
    spent = dict.fromkeys([*row.head.spent, *(key for entry in later for key in entry.writes)])
    head = Head(state, origins=row.head.origins, spent=list(spent))
    return head, stored.turn, sum(turns.is_flagged(entry.turn) for entry in later)
