"""A desk's session is a LangGraph thread of the same id. This keeps the two views of it in step.

A turn's row holds its record and the session after it. The checkpoint of that turn holds the rest of the
graph's state, and points to the row. A desk writes only the row: its checkpoints are made when a graph asks.
"""

from dataclasses import replace
from datetime import datetime
from random import getrandbits
from typing import Any
from uuid import UUID

from langchain_core.messages import BaseMessage, HumanMessage
from langgraph.checkpoint.base import Checkpoint, CheckpointTuple, empty_checkpoint

from cuecard.core.record import Reply, Turn
from cuecard.core.session import SessionState
from cuecard.core.session_masks import LOST
from cuecard.graph.sealing import Seal, unsealed
from cuecard.graph.state import TurnState, reply_message, turn_result
from cuecard.stores import sessions, turns
from cuecard.stores.checkpoints import ERASED, Address, Checkpoints
from cuecard.stores.database import Connection, Database, unpack
from cuecard.stores.sessions import Head, Row

_ROOT = "thread = ? AND namespace = ''"


class Threads:
    def __init__(self, db: Database, checkpoints: Checkpoints) -> None:
        self._db, self._checkpoints = db, checkpoints

    def read(self, address: Address) -> CheckpointTuple | None:
        if (found := self._checkpoints.read(address)) is None:
            return None
        saved, turn = found
        if turn is not None:
            saved.checkpoint["channel_values"] |= self._session_at(Address.of(saved.config), turn)
        return saved

    def last_settled(self, thread: str) -> CheckpointTuple | None:
        found = self._checkpoints.find({_ROOT: thread, "settled = ?": 1}, 1)
        return self.read(found[0]) if found else None

    def catch_up(self, thread: str) -> None:
        """Make a checkpoint for each turn that has none."""
        if not self._turns_without_checkpoints(self._db.query(_COUNTS, [thread, thread])):
            return
        with self._db.transaction() as db:
            # An update, unlike a select, makes a second worker wait.
            db.execute("UPDATE sessions SET meta = meta WHERE id = ?", [thread])
            if missing := self._turns_without_checkpoints(db.execute(_COUNTS, [thread, thread]).fetchall()):
                self._add_checkpoints(db, thread, missing)

    @staticmethod
    def _turns_without_checkpoints(counts: list[Any]) -> range:
        return range((counts[0][1] or 0) + 1, counts[0][0] + 1) if counts else range(0)

    def _add_checkpoints(self, db: Connection, thread: str, numbers: range) -> None:
        last, stored = self.last_settled(thread), turns.read(self._db, thread, numbers[0], numbers[-1])
        address = Address.of(last.config) if last else Address(thread)
        messages: list[BaseMessage] = last.checkpoint["channel_values"].get("messages", []) if last else []
        own = _users_keys(last.checkpoint["channel_values"]) if last else {}
        step = last.metadata.get("step", 0) if last else 0
        # The session knows the last message that it answered by its id.
        seen = sessions.require(self._db, thread).head.state.get("seen")
        heard = max((entry.turn.number for entry in stored if entry.turn.message is not None), default=0)
        newest = db.execute("SELECT max(id) FROM checkpoint_rows WHERE thread = ?", [thread]).fetchone()[0]
        for count, entry in enumerate(stored, 1):
            turn, checkpoint = entry.turn, empty_checkpoint()
            newest = checkpoint["id"] = _just_after(newest)
            if turn.message is not None:
                id = seen if turn.number == heard else entry.state.get("seen")
                messages = [*messages, HumanMessage(turn.message, id=id or checkpoint["id"])]
            said = [reply for reply in turn.replies if turns.RETOLD not in reply.metadata]
            messages = [*messages, *(reply_message(r, f"{checkpoint['id']}-{n}") for n, r in enumerate(said))]
            checkpoint["ts"] = turn.at
            checkpoint["channel_values"] = {**own, "messages": messages, "turn": turn_result(turn)}
            checkpoint["channel_versions"] = dict.fromkeys((*own, "messages", "turn", "session", "sealed"), 1)
            metadata = {"source": "loop", "step": step + count, "parents": {}}
            address = self._checkpoints.add(db, address, checkpoint, metadata, settled=True, turn=turn.number)

    def _session_at(self, address: Address, number: int) -> dict[str, Any]:
        """`session` and `sealed`. Only the latest settled checkpoint still has its secrets."""
        [(body, head, outdated)] = self._db.query(
            "SELECT coalesce(dropped, (SELECT body FROM turns WHERE session = thread AND number = turn)), "
            "(SELECT head FROM sessions WHERE sessions.id = thread), "
            f"EXISTS (SELECT 1 FROM checkpoint_rows WHERE {_ROOT} AND id > ? AND settled = 1) "
            f"FROM checkpoint_rows WHERE {_ROOT} AND id = ?",
            [address.thread, address.id] * 2,
        )
        masked, now = unpack(body)["state"], Head(**unpack(head))
        lost = masked.pop(LOST, None)
        if outdated or now.state.get("turns") != number:
            # Of an export, only the last turn has a session.
            return {"session": masked, "sealed": ERASED} if lost or not masked else {"session": masked}
        if not lost:
            return {"session": now.state}
        return {"session": masked, "sealed": Seal.between(masked, now.state, now.secrets).packed()}

    def follow(self, db: Connection, row: Row, address: Address) -> None:
        """Make the session's turns those of the branch that this checkpoint lies on.

        A turn that is dropped moves into its checkpoint, so that a graph can still go back to that branch.
        """
        query = f"SELECT parent, turn, dropped FROM checkpoint_rows WHERE {_ROOT} AND id = ?"
        id, shared, returning = address.id, 0, []
        while id and not shared and (found := db.execute(query, [row.id, id]).fetchone()):
            if found[2] is not None:
                returning.append((id, found[2]))
            elif found[1] is not None:
                shared = found[1]
            id = found[0]
        if shared == row.turns and not returning:
            return
        db.execute(
            "UPDATE checkpoint_rows "
            "SET dropped = (SELECT body FROM turns WHERE session = ? AND number = turn) "
            f"WHERE {_ROOT} AND turn > ? AND dropped IS NULL",
            [row.id, row.id, shared],
        )
        db.execute("DELETE FROM turns WHERE session = ? AND number > ?", [row.id, shared])
        row.turns = shared
        for id, body in reversed(returning):
            stored = turns.parsed(body)
            turns.append(db, row.id, stored, None, datetime.fromisoformat(stored.turn.at).timestamp())
            db.execute(f"UPDATE checkpoint_rows SET dropped = NULL WHERE {_ROOT} AND id = ?", [row.id, id])
            row.turns = stored.turn.number
        count = "SELECT count(*) FROM turns WHERE session = ? AND flagged = 1"
        db.execute(f"UPDATE sessions SET flagged = ({count}) WHERE id = ?", [row.id, row.id])

    def settle(self, db: Connection, row: Row, parent: Address, checkpoint: Checkpoint) -> int | None:
        """Make this checkpoint's session the latest, though `send` has handed over no record.

        It comes from `update_state`, or from a file of checkpoints alone. If it ends a turn, that gets a
        record of what was said, and its number is returned.
        """
        self.follow(db, row, parent)
        values, seal = unsealed(checkpoint["channel_values"])
        state = values.get("session") or SessionState(uid=row.head.state["uid"]).dump()
        session, result = SessionState.restore(state), values.get("turn", {})
        last = Turn(number=row.turns, flow=result.get("flow"), paused=session.paused)
        is_new = session.turns > row.turns
        if is_new:
            last = _record(session, result, checkpoint["ts"], row.head.state.get("seen") != session.seen)
            last = last.model_copy(update={"secrets": seal.secrets}).masked()
            stored = turns.Stored(last, checkpoint["channel_values"]["session"], [], {})
            stored.state = stored.state | {LOST: list(seal.changes)} if seal.changes else stored.state
            turns.append(db, row.id, stored, None, datetime.fromisoformat(last.at).timestamp())
        head = replace(row.head, state=state, secrets=seal.secrets, answer=None, unheard=[])
        sessions.move_head(db, row, head, last, 0)
        return last.number if is_new else None


_COUNTS = (
    f"SELECT turns, (SELECT max(turn) FROM checkpoint_rows WHERE {_ROOT} AND turn IS NOT NULL "
    "AND dropped IS NULL) FROM sessions WHERE id = ?"
)


def _users_keys(values: dict[str, Any]) -> dict[str, Any]:
    """What a user's nodes keep in the state. LangGraph's own channels have a colon or a leading `__`."""
    return {
        key: value
        for key, value in values.items()
        if key not in TurnState.__annotations__ and ":" not in key and not key.startswith("__")
    }


def _just_after(id: str | None) -> str:
    """Ids sort by time, and a turn that is under way has made its own before the earlier turns get theirs."""
    return str(UUID(int=UUID(id or "10000000-0000-6000-8000-000000000000").int + 1 + getrandbits(32)))


def _record(session: SessionState, result: dict[str, Any], at: str, had_message: bool) -> Turn:
    """Its words are taken from the session's history, where they are masked."""
    turn = Turn.model_validate(result | {"number": session.turns, "at": at})
    said = session.history[::-1]
    masked = [
        reply.model_copy(update={"text": e.text}) for reply, e in zip(turn.replies[::-1], said, strict=False)
    ]
    turn.replies = list[Reply]([*turn.replies[: len(turn.replies) - len(masked)], *masked[::-1]])
    turn.message = next((e.text for e in said if e.speaker == "customer"), None) if had_message else None
    return turn
