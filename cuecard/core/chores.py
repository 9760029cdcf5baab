"""Work that is done again and again, off any turn's path."""

import logging
import threading
from collections.abc import Callable

log = logging.getLogger("cuecard")


class Chore:
    """Runs `job` on a daemon thread: every `seconds` until it is stopped, by default starting at once."""

    def __init__(self, name: str, seconds: float, job: Callable[[], object]) -> None:
        self._name, self._seconds, self._job = name, seconds, job
        self._woken = threading.Event()
        self.stopped, self._delay = False, 0.0
        self._thread = threading.Thread(target=self._work, name="cuecard-chore", daemon=True)

    def start(self, *, at_once: bool = True) -> None:
        self._delay = 0 if at_once else self._seconds
        self._thread.start()

    def stop(self) -> None:
        self.stopped = True
        self._woken.set()

    def _work(self) -> None:
        self._woken.wait(self._delay)
        while not self.stopped:
            try:
                self._job()
            except Exception as error:
                if not self.stopped:
                    log.warning("%s failed: %r", self._name, error)
            self._woken.wait(self._seconds)
