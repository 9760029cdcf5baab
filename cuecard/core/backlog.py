"""Work that is done off the turn's path, and dropped rather than waited for."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable

MOST_WAITING = 1000

log = logging.getLogger("cuecard")


class Backlog:
    """Runs jobs in order on a daemon thread, which lasts only while there are any."""

    def __init__(self, name: str, size: int = MOST_WAITING) -> None:
        self.name, self._size = name, size
        self._jobs: deque[Callable[[], object]] = deque()
        """The first is the one that is running."""
        self._changed = threading.Condition()
        self._closed = False
        self.dropped = 0

    def add(self, job: Callable[[], object]) -> None:
        with self._changed:
            if self._closed or len(self._jobs) >= self._size:
                if not self.dropped % self._size:
                    log.warning("%s is closed or too far behind, so work is being dropped", self.name)
                self.dropped += 1
                return
            if not self._jobs:
                threading.Thread(target=self._work, name="cuecard-backlog", daemon=True).start()
            self._jobs.append(job)

    def wait(self, deadline: float) -> bool:
        """Whether all was done before the `time.monotonic` deadline."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._jobs, deadline - time.monotonic())

    def close(self) -> None:
        with self._changed:
            self._closed = True
            if self._jobs:
                log.warning("%s was closed with %d jobs unfinished", self.name, len(self._jobs))

    def _work(self) -> None:
        with self._changed:
            job = self._jobs[0]
        while True:
            try:
                job()
            except Exception as error:
                log.warning("%s failed: %r", self.name, error)
            with self._changed:
                self._jobs.popleft()
                if self._closed:
                    self._jobs.clear()
                if not self._jobs:
                    return self._changed.notify_all()
                job = self._jobs[0]
