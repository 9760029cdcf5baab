"""Writes that nobody knows the end of, and telling the customer once a person has found out."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from cuecard.core.codec import plain
from cuecard.core.masking import mask
from cuecard.core.observation import MASK
from cuecard.core.record import Reply
from cuecard.core.session import Said
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.outcomes import expire
from cuecard.dialogue.situation import positions
from cuecard.stores import sessions, writes
from cuecard.stores.database import Database

RUNNING_SECONDS = 120
"""A write whose turn is not stored yet is taken to be under way for this long, and after that interrupted."""


@dataclass(frozen=True)
class UnknownWrite:
    id: str
    """Also the `idempotency_key` that the tool was given."""
    session: str
    customer: str | None
    tool: str
    args: dict[str, Any]
    """Masked. After `raw_days` they are gone."""
    at: datetime


def unknown_writes(db: Database, now: datetime, limit: int) -> list[UnknownWrite]:
    found: list[UnknownWrite] = []
    for family, key, uid, tool, at, entry in writes.unknown(db):
        if len(found) >= limit:
            break
        members = db.query("SELECT id FROM sessions WHERE family = ?", [family])
        rows = filter(None, (sessions.load(db, id) for (id,) in members))
        if not (row := next((row for row in rows if row.head.state["uid"] == uid), None)):
            continue
        args = {name: value for name, value in plain(entry.args).items() if name}
        if any(turn and key in turn["writes"] for turn in (row.pending, row.waiting)):
            if now.timestamp() - at < RUNNING_SECONDS:
                continue
            # Which of them are secrets is known only once the turn is stored.
            args = dict.fromkeys(args, MASK)
        found.append(UnknownWrite(key, row.id, row.customer, tool, args, datetime.fromtimestamp(at, UTC)))
    return found


def tell_outcome(dialogue: Dialogue, secrets: list[str], happened: bool, text: str | None) -> None:
    """Make the dialogue's turn one that says only this. Any open flow stays as it is."""
    session, turn = dialogue.session, dialogue.turn
    response = "utter_settled_done" if happened else "utter_settled_not_done"
    reply = Reply(text=text, source="human") if text else dialogue.render(response)
    typed = dialogue.resources.secret_finder.find(reply.text, session.secret_shapes)
    turn.secrets = [*secrets, *(secret.text for secret in typed)]
    if happened:
        # It may have taken effect after the latest reads.
        expire(dialogue)
    session.turns, session.asking = session.turns + 1, None
    said = Said(
        speaker="human" if text else "assistant", text=mask(reply.text, turn.secrets), at=dialogue.now
    )
    session.history = [*session.history, said][-dialogue.definition.limits.history_messages :]
    turn.number, turn.replies, turn.paused = session.turns, [reply], session.paused
    turn.flow, turn.stack = dialogue.active.flow if dialogue.active else None, positions(dialogue)
