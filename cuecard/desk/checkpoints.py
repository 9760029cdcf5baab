"""Older checkpoints, which keep no sensitive value, and going back to one by a rewind or a fork."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import uuid4

from cuecard.core.codec import TAG, decode, plain
from cuecard.core.masking import mask
from cuecard.core.observation import MASK
from cuecard.core.record import Turn
from cuecard.core.session import SessionState
from cuecard.stores import sessions, turns
from cuecard.stores.database import Database
from cuecard.stores.sessions import Head, Row, SessionError

_BOOKKEEPING = frozenset(
    {"format", "uid", "turns", "runs", "run", "asking", "misses", "seen", "at", "speaker", "source"}
    | {"flow", "status", "phase", "place", "trail", "visits", "written", "name", "tool", "response"}
)
"""The session's own fields, which stay as they are whatever a secret happens to spell."""
_RECORDS = frozenset({"stack", "consent", "fetched", "ended", "history", "last_replies"})
"""Fields that hold more of the session's own, as opposed to the author's values."""
_LOST = "masked"
"""Lists the session's fields that lost a value."""


def masked_state(state: dict[str, Any], secrets: Iterable[str]) -> dict[str, Any]:
    if not (secrets := set(secrets)):
        return state

    def hide(value: Any, own: bool) -> Any:
        if isinstance(value, list):
            return [hide(item, own) for item in value]
        if isinstance(value, dict) and TAG not in value:
            return {
                key: item if own and key in _BOOKKEEPING else hide(item, own and key in _RECORDS)
                for key, item in value.items()
            }
        clear = plain(decode(value))
        return value if (hidden := mask(clear, secrets)) == clear else hidden

    hidden: dict[str, Any] = hide(state, True)
    return hidden | {_LOST: [key for key in state if hidden[key] != state[key]]}


def lingering(state: dict[str, Any], secrets: list[str]) -> list[str]:
    """The secrets that outlast their slots, in a finished call's arguments or the last flow's values."""
    kept: dict[str, Any] = {key: state[key] for key in ("fetched", "ended") if key in state}
    return [secret for secret in secrets if masked_state(kept, [secret])[_LOST]]


def rewind(db: Database, row: Row, n: int) -> None:
    if n == row.turns:
        return
    head, last, flagged = _back_at(db, row, n)
    with db.transaction() as connection:
        sessions.move_head(connection, row, head, last, -flagged)
        connection.execute("DELETE FROM turns WHERE session = ? AND number > ?", [row.id, n])


def fork(db: Database, row: Row, n: int | None, id: str) -> None:
    head, last, _ = _back_at(db, row, row.turns if n is None else n)
    origins = [*head.origins, (head.state.get("runs", 0), head.state["uid"])]
    head = replace(head, state=head.state | {"uid": uuid4().hex}, origins=origins)
    with db.transaction() as connection:
        if not (version := sessions.create(connection, id, row.settings, row.family)):
            raise SessionError(f"There is already a session '{id}'. Give the fork another id.")
        copied = [id, row.id, last.number]
        connection.execute(
            "INSERT INTO turns SELECT ?, number, message_id, at, flagged, body FROM turns "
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


def restore(db: Database, exported: Mapping[str, Any], id: str, state: dict[str, Any] | None) -> None:
    try:
        records = [Turn.model_validate(turn) for turn in exported["turns"]]
        kept = exported["state"] or SessionState().dump()
        head = Head(state or _usable(kept, len(records)))
        SessionState.restore(head.state)
        settings = dict(exported["settings"])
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
    state = _usable(stored.state, n) | {"uid": now["uid"], "runs": now.get("runs", 0)}
    spent = dict.fromkeys([*row.head.spent, *(key for entry in later for key in entry.writes)])
    head = Head(state, origins=row.head.origins, spent=list(spent))
    return head, stored.turn, sum(turns.is_flagged(entry.turn) for entry in later)


def _usable(state: dict[str, Any], n: int) -> dict[str, Any]:
    """Without the masks, which must never reach a tool as if they were values."""
    state = dict(state)
    lost = set(state.pop(_LOST, ())) - {"history", "last_replies"}
    if state.get("stack") and lost - {"fetched", "ended"}:
        raise SessionError(
            f"A flow was holding a sensitive value after turn {n}, and those are not kept. "
            "Choose a turn before the value was given, or after the flow ended."
        )
    if "slots" in lost:
        state["slots"] = {name: value for name, value in state["slots"].items() if not _has_mask(value)}
    if "ended" in lost:
        del state["ended"]
    if "fetched" in lost:
        state["fetched"] = [
            call | {"data": None, "expired": True} if _has_mask(call["data"]) else call
            for call in state["fetched"]
            if not _has_mask(call["args"])
        ]
    return state


def _has_mask(value: Any) -> bool:
    return MASK in json.dumps(value, ensure_ascii=False)
