"""Finding the sessions that have a reminder due, and running a turn in each."""

import logging
from concurrent.futures import ThreadPoolExecutor

from cuecard.core.bridge import run_sync
from cuecard.core.chores import Chore
from cuecard.core.errors import CuecardError, WaitingError
from cuecard.core.record import Turn
from cuecard.desk.attempt import Contact
from cuecard.desk.runner import Runner
from cuecard.stores import timers

BATCH = 200
AT_ONCE = 4
"""So that one slow tool does not hold up other customers' reminders."""

log = logging.getLogger("cuecard")


class ReminderClock:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._archive = runner, runner.archive
        self._chore: Chore | None = None
        self._stopped = False

    def start(self, seconds: float) -> None:
        if not seconds > 0:
            raise CuecardError(f"`seconds` is a number above 0, not {seconds!r}.")
        if self._chore is None:
            self._chore = Chore("Sending reminders", seconds, self.run)
            self._chore.start()

    def stop(self) -> None:
        self._stopped = True
        if self._chore:
            self._chore.stop()

    def run(self) -> list[tuple[str, Turn]]:
        """Only what was due at the start, so that a reminder which sets another cannot keep it going."""
        now, sent = self._archive.now().timestamp(), []
        seen: set[str] = set()
        while ids := [id for id in timers.due(self._archive.db, now, BATCH) if id not in seen]:
            seen.update(ids)
            with ThreadPoolExecutor(AT_ONCE, "cuecard-reminder") as pool:
                sent += [(id, turn) for id, turn in zip(ids, pool.map(self._fire, ids), strict=True) if turn]
        return sent

    def _fire(self, id: str) -> Turn | None:
        try:
            if self._stopped or not timers.claim(self._archive.db, id, self._archive.now().timestamp()):
                return None
            turn = run_sync(self._runner.contact(id, Contact(context={"event": "reminders"})))
        except Exception as error:
            if not (self._stopped or isinstance(error, WaitingError)):
                log.warning("The reminder of the session '%s' will be tried again: %r", id, error)
            return None
        return turn if turn.replies or turn.delivered or turn.errors else None
