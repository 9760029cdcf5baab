"""Reports on stored turns. They hold only masked text, and are deleted with their turn."""

import json
import time
from datetime import datetime
from typing import Literal

from pydantic import Field, computed_field

from cuecard.core.record import Check, Entry
from cuecard.stores import deliveries, triage
from cuecard.stores.database import Database

Trigger = Literal["rating", "disputed", "asked_again", "check"]

SEVERE_RATE = 0.5


class FeedbackReport(Entry):
    """What the three checks found in one turn, and why they ran."""

    session: str
    turn: int
    at: datetime
    trigger: Trigger
    good: bool | None = None
    """The customer's rating."""
    comment: str | None = None
    """The rating's comment, or the message that was the implicit signal."""
    message: str | None = None
    reply: str = ""
    contexts: list[str] = Field(default_factory=list)
    """The calibrated text of each of the turn's tool results."""
    findings: list[Check] = Field(default_factory=list)
    hallucination_rate: float = 0
    """Unsupported facts, of all facts in the generated text."""
    omission_rate: float = 0
    """Critical fields left out, of those that the turn fetched."""
    drift_rate: float = 0
    """Values told with another meaning, of all facts."""
    weights: dict[str, float] = Field(default_factory=dict)
    """Each omitted field, by its name in `calibration.weights`, with the weight that it had there."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def severe(self) -> bool:
        return self.hallucination_rate > SEVERE_RATE

    @property
    def flagged(self) -> bool:
        """A check found something, or the customer was not content."""
        return bool(self.findings) or (self.trigger != "check" and not self.good)


def file(db: Database, report: FeedbackReport, sinks: list[str]) -> str | None:
    """Store it, as due at `sinks`, in place of the turn's earlier report with this trigger.

    Returns its id, or None if that report said the same.
    """
    key = json.dumps([report.session, report.turn, report.trigger])
    with db.transaction() as connection:
        found = connection.execute("SELECT body FROM feedback WHERE id = ?", [key]).fetchone()
        earlier = found and FeedbackReport.model_validate_json(found[0])
        if earlier and (earlier.good, earlier.comment) == (report.good, report.comment):
            return None
        connection.execute(
            "INSERT INTO feedback VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE SET at = excluded.at, body = excluded.body",
            [
                key,
                report.session,
                report.turn,
                report.at.timestamp(),
                report.trigger,
                report.model_dump_json(),
            ],
        )
        triage.note_report(connection, report.session, report.turn, report.trigger, report.good)
        deliveries.add(connection, key, sinks, time.time())
    return key


def read(db: Database, session: str | None = None, since: datetime | None = None) -> list[FeedbackReport]:
    """The latest first."""
    narrowed, names = ("", []) if session is None else ("AND session = ?", [str(session)])
    query = f"SELECT body FROM feedback WHERE at >= ? {narrowed} ORDER BY at DESC, turn DESC, kind"
    rows = db.query(query, [since.timestamp() if since else 0, *names])
    return [FeedbackReport.model_validate_json(body) for (body,) in rows]
