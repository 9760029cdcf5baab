"""Work that is done again and again, off any turn's path."""

import logging
import threading
from collections.abc import Callable

log = logging.getLogger("cuecard")


class Chore:
    """Runs `job` on a daemon thread: at once, and then every `seconds` until it is stopped."""

    def __init__(self, name: str, seconds: float, job: Callable[[], object]) -> None:
        self._name, self._seconds, self._job = name, seconds, job
        self._woken = threading.Event()
        self.stopped = False
        self._thread = threading.Thread(target=self._work, name="cuecard-chore", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self.stopped = True
        self._woken.set()

    def _work(self) -> None:
        while not self.stopped:
            try:
                self._job()
            except Exception as error:
                if not self.stopped:
                    log.warning("%s failed: %r", self._name, error)
            self._woken.wait(self._seconds)
