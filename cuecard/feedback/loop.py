"""Ratings, implicit signals and checks on demand, for the turns that a desk has stored."""

import re
import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any, Protocol

from cuecard.core.backlog import Backlog
from cuecard.core.chores import Chore
from cuecard.core.codec import well_formed
from cuecard.core.context import Context
from cuecard.core.errors import CuecardError
from cuecard.core.masking import mask, spellings
from cuecard.core.observation import MASK, Observation
from cuecard.core.record import Turn
from cuecard.core.session import SessionState
from cuecard.core.threads import to_thread
from cuecard.dialogue.dialogue import Dialogue
from cuecard.feedback.review import Audit
from cuecard.feedback.signals import complaint, is_at_work, signal
from cuecard.feedback.sinks import SINK_SECONDS, Sinks, outlets
from cuecard.graph.resources import Resources
from cuecard.graph.runtime import HasResources
from cuecard.graph.secrets import session_secrets
from cuecard.language.secrets.cues import is_bare
from cuecard.stores import feedback, sessions, turns
from cuecard.stores.database import Database
from cuecard.stores.feedback import FeedbackReport, Trigger
from cuecard.stores.sessions import Row

FLUSH_SECONDS = 3.0
RETRY_SECONDS = 15
LONGEST_COMMENT = 2000
MOST_REMEMBERED = 5000

_CODE = re.compile(r"(?:[a-zA-Z_-]|\d|(?<=\d) (?=\d))+")
_SHORTEST_CODE = 3


class Host(Protocol):
    """What the loop needs of a desk."""

    db: Database
    quick_listeners: list[Callable[[str, Turn], Any]]

    @property
    def assistant(self) -> HasResources: ...

    def now(self) -> datetime: ...


class Feedback:
    """`sinks` are functions of a report, sync or async, and webhook URLs. Each has `sink_seconds`."""

    def __init__(self, desk: Host, sinks: Sinks = None, *, sink_seconds: float = SINK_SECONDS) -> None:
        self._desk, self._outlets = (
            desk,
            outlets(desk.db, desk.assistant.resources.lanes, sinks, sink_seconds),
        )
        self._signals = Backlog("The check for implicit signals")
        self._at_work: dict[str, int] = {}
        """By session, a last turn after which only a complaint is a signal. It need not be read again."""
        desk.quick_listeners.append(self.listen)
        self._retries = Chore("Sending undelivered reports", RETRY_SECONDS, self.retry)
        if self._outlets:
            self._retries.start()

    def rate(
        self, session_id: str, turn_number: int, good: bool, comment: str | None = None
    ) -> FeedbackReport:
        """Check the turn, file the report and send it on. A turn keeps only its latest rating."""
        if not isinstance(good, bool):
            raise TypeError(f"A rating is True or False, not {good!r}.")
        if comment and len(comment) > LONGEST_COMMENT:
            raise CuecardError(f"A comment has at most {LONGEST_COMMENT} characters.")
        return self._file(self._report(session_id, turn_number, "rating", good, comment))

    async def arate(
        self, session_id: str, turn_number: int, good: bool, comment: str | None = None
    ) -> FeedbackReport:
        return await to_thread(self.rate, session_id, turn_number, good, comment)

    def check(self, session_id: str, turn_number: int) -> FeedbackReport:
        """Run the three checks on any stored turn. Nothing is filed or sent."""
        return self._report(session_id, turn_number, "check")

    async def acheck(self, session_id: str, turn_number: int) -> FeedbackReport:
        return await to_thread(self.check, session_id, turn_number)

    def reports(
        self, session_id: str | None = None, *, since: datetime | None = None, flagged: bool = False
    ) -> list[FeedbackReport]:
        """The filed reports, the latest first. `flagged` leaves out good ratings with no finding."""
        found = feedback.read(self._desk.db, session_id, since)
        return [report for report in found if report.flagged or not flagged]

    def listen(self, session_id: str, turn: Turn) -> None:
        """Hear of a stored turn. A signal's report is made later, off the turn's path."""
        follows_work = self._at_work.pop(session_id, None) == turn.number - 1
        if len(self._at_work) >= MOST_REMEMBERED:
            self._at_work.clear()
        if is_at_work(turn):
            self._at_work[session_id] = turn.number
        message = turn.message if turn.number > 1 and turn.reader != "button" else None
        if message and (not follows_work or complaint(message)):
            self._signals.add(partial(self._consider, session_id, turn))

    def retry(self) -> None:
        """Send again the undelivered reports whose time has come. A desk does so by itself."""
        for outlet in self._outlets:
            outlet.send_due()

    def flush(self, seconds: float = FLUSH_SECONDS) -> bool:
        """Wait for signals to be checked and reports to be delivered. False if the time ran out."""
        deadline = time.monotonic() + seconds
        return all(backlog.wait(deadline) for backlog in self._backlogs())

    def close(self, seconds: float = FLUSH_SECONDS) -> None:
        """What is still undelivered after `seconds` is left to the next desk with the same sinks."""
        self._retries.stop()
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
    ) -> FeedbackReport:
        session = str(session)
        row, stored = sessions.require(self._desk.db, session), turns.one(self._desk.db, session, number)
        contexts = [call.calibrated for call in stored.turn.tool_calls if call.calibrated]
        shown = "\n".join([stored.turn.message or "", stored.turn.text, *contexts])
        return FeedbackReport(
            session=session,
            turn=number,
            at=self._desk.now(),
            trigger=trigger,
            good=good,
            comment=self._masked(row, comment, shown) if comment else None,
            message=stored.turn.message,
            reply=stored.turn.text,
            contexts=contexts,
            **Audit(self._desk.assistant.resources, stored, row.settings).verdict(),
        )

    def _file(self, report: FeedbackReport) -> FeedbackReport:
        if id := feedback.file(self._desk.db, report, [outlet.id for outlet in self._outlets]):
            for outlet in self._outlets:
                outlet.send(id, report)
        return report

    def _masked(self, row: Row, comment: str, shown: str) -> str:
        """Without the session's sensitive values. `shown` is masked text, whose codes are safe."""
        resources = self._desk.assistant.resources
        dialogue = Dialogue(
            resources.for_dialogue, SessionState.restore(row.head.state), Context.of(row.settings), Turn()
        )
        comment = well_formed(comment)
        typed = dialogue.resources.secret_finder.find(comment, dialogue.session.secret_shapes)
        secrets = [*row.head.secrets, *_held(resources, dialogue)]
        secrets += [secret.text for secret in typed if secret.text not in shown]
        # A value that the session has let go is kept nowhere, so any code in the comment might be it.
        if MASK in shown or any(MASK in said.text for said in dialogue.session.history):
            codes = (found for found in _CODE.finditer(comment) if is_bare(comment, *found.span()))
            secrets += [code[0] for code in codes if _is_code(code[0]) and code[0] not in shown]
        text: str = mask(comment, secrets)
        return text


def _is_code(word: str) -> bool:
    return len(word) >= _SHORTEST_CODE and any(map(str.isdigit, word))


def _held(resources: Resources, dialogue: Dialogue) -> list[str]:
    session = dialogue.session
    holders = [session.slots, *(frame.held for frame in session.stack), *(c.args for c in session.fetched)]
    holders += [session.ended.slots] if session.ended else []
    secrets = list(
        spellings([values.get(slot) for values in holders for slot in dialogue.resources.sensitive])
    )

    def observe(tool: str, data: Any) -> Observation:
        return resources.adapter(tool).restore(data, now=dialogue.now, locale=dialogue.locale)

    return [*secrets, *session_secrets(dialogue, resources, observe)]
