"""Ratings, implicit signals and checks on demand, for the turns that a desk has stored."""

import asyncio
import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any, Protocol

from cuecard.core.context import Context
from cuecard.core.errors import CuecardError
from cuecard.core.masking import mask, spellings
from cuecard.core.record import Turn
from cuecard.core.session import Session
from cuecard.desk.feedback.backlog import Backlog
from cuecard.desk.feedback.review import Review
from cuecard.desk.feedback.signals import signal
from cuecard.desk.feedback.sinks import SINK_SECONDS, Sinks, outlets
from cuecard.dialogue.dialogue import Dialogue
from cuecard.engine.kit import Kit
from cuecard.engine.secrets import secrets_of
from cuecard.stores import feedback, sessions, turns
from cuecard.stores.database import Database
from cuecard.stores.feedback import Report, Trigger

FLUSH_SECONDS = 3.0
LONGEST_COMMENT = 2000


class Host(Protocol):
    """What the loop needs of a desk."""

    assistant: Any
    db: Database
    listeners: list[Callable[[str, Turn], Any]]

    def now(self) -> datetime: ...


class Feedback:
    """`sinks` are functions of a `Report`, sync or async, and webhook URLs. Each has `sink_seconds`."""

    def __init__(self, desk: Host, sinks: Sinks = None, *, sink_seconds: float = SINK_SECONDS) -> None:
        self._desk, self._outlets = desk, outlets(sinks, sink_seconds)
        self._signals = Backlog("The check for implicit signals")
        desk.listeners.append(self.listen)

    def rate(self, session_id: str, turn_number: int, good: bool, comment: str | None = None) -> Report:
        """Check the turn, file the report and send it on. A turn keeps only its latest rating."""
        if not isinstance(good, bool):
            raise TypeError(f"A rating is True or False, not {good!r}.")
        if comment and len(comment) > LONGEST_COMMENT:
            raise CuecardError(f"A comment has at most {LONGEST_COMMENT} characters.")
        comment = self._masked(session_id, comment) if comment else None
        return self._file(self._report(session_id, turn_number, "rating", good, comment))

    async def arate(
        self, session_id: str, turn_number: int, good: bool, comment: str | None = None
    ) -> Report:
        return await asyncio.to_thread(self.rate, session_id, turn_number, good, comment)

    def check(self, session_id: str, turn_number: int) -> Report:
        """Run the three checks on any stored turn. Nothing is filed or sent."""
        return self._report(session_id, turn_number, "check")

    async def acheck(self, session_id: str, turn_number: int) -> Report:
        return await asyncio.to_thread(self.check, session_id, turn_number)

    def reports(
        self, session_id: str | None = None, *, since: datetime | None = None, flagged: bool = False
    ) -> list[Report]:
        """The filed reports, the latest first. `flagged` leaves out good ratings with no finding."""
        found = feedback.read(self._desk.db, session_id, since)
        return [report for report in found if report.flagged or not flagged]

    def listen(self, session_id: str, turn: Turn) -> None:
        """Hear of a stored turn. Whether it is a signal is worked out later, off the turn's path."""
        if turn.number > 1 and turn.message and turn.reader != "button":
            self._signals.add(partial(self._consider, session_id, turn))

    def flush(self, seconds: float = FLUSH_SECONDS) -> bool:
        """Wait for signals to be checked and reports to be delivered. False if the time ran out."""
        deadline = time.monotonic() + seconds
        return all(backlog.wait(deadline) for backlog in self._backlogs())

    def close(self, seconds: float = FLUSH_SECONDS) -> None:
        """What is still undelivered after `seconds` is dropped. Filed reports stay in the database."""
        self.flush(seconds)
        for backlog in self._backlogs():
            backlog.close()

    def _backlogs(self) -> list[Backlog]:
        return [self._signals, *(outlet.backlog for outlet in self._outlets)]

    def _consider(self, session_id: str, turn: Turn) -> None:
        # The session may have been rewound or erased since.
        for previous in turns.read(self._desk.db, session_id, turn.number - 1, turn.number - 1):
            if trigger := signal(previous.turn, turn):
                self._file(self._report(session_id, previous.turn.number, trigger, None, turn.message))

    def _report(
        self,
        session: str,
        number: int,
        trigger: Trigger,
        good: bool | None = None,
        comment: str | None = None,
    ) -> Report:
        settings = sessions.require(self._desk.db, session).settings
        stored = turns.one(self._desk.db, session, number)
        return Report(
            session=session,
            turn=number,
            at=self._desk.now(),
            trigger=trigger,
            good=good,
            comment=comment,
            message=stored.turn.message,
            reply=stored.turn.text,
            contexts=[call.calibrated for call in stored.turn.tool_calls if call.calibrated],
            **Review(self._desk.assistant.kit, stored, settings).verdict(),
        )

    def _file(self, report: Report) -> Report:
        if feedback.file(self._desk.db, report):
            for outlet in self._outlets:
                outlet.send(report)
        return report

    def _masked(self, session_id: str, comment: str) -> str:
        """Without the sensitive values that the session still holds. Older ones are not kept anywhere."""
        row, kit = sessions.require(self._desk.db, session_id), self._desk.assistant.kit
        d = Dialogue(kit.playbook, Session.restore(row.head.state), Context.of(row.settings), Turn())
        text: str = mask(comment.encode("utf-8", "replace").decode(), [*row.head.secrets, *_held(kit, d)])
        return text


def _held(kit: Kit, d: Dialogue) -> list[str]:
    session = d.session
    holders = [session.slots, *(frame.held for frame in session.stack), *(c.args for c in session.fetched)]
    holders += [session.ended.slots] if session.ended else []
    secrets = list(spellings([values.get(slot) for values in holders for slot in d.playbook.sensitive]))
    for call in session.fetched:
        if tool := kit.tools.get(call.tool):
            secrets += secrets_of(tool.adapter.restore(call.data, now=d.now, locale=d.locale))
    return secrets
