"""Secrets that were typed in passing, held for a few minutes in case a flow asks for one.

They are in this process's memory and nowhere else, so another worker asks the customer again.
"""

import threading
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from datetime import datetime

HELD_SECONDS = 600
MOST_HELD = 8
"""For one session."""
MOST_SESSIONS = 10_000
SWEEP_SECONDS = 10


@dataclass(frozen=True)
class HeldSecret:
    secret: str = field(repr=False)
    """Labelled with its kind."""
    before: str
    after: str
    """The masked words on either side, by which a model can tell what it is."""
    turn: int
    at: datetime
    message: str
    """As the session's history has it."""
    until: float = field(default_factory=lambda: time.monotonic() + HELD_SECONDS)


class HeldSecrets:
    """By the session's uid. A thread forgets the old ones, and runs only while there are any."""

    def __init__(self) -> None:
        self._sessions: OrderedDict[str, list[HeldSecret]] = OrderedDict()
        self._lock = threading.Lock()
        self._sweeper: threading.Thread | None = None

    def of(self, uid: str) -> list[HeldSecret]:
        return self._sessions.get(uid, [])

    def put(self, uid: str, held: list[HeldSecret]) -> None:
        """These are all that the session holds from now on."""
        with self._lock:
            self._sessions.pop(uid, None)
            if not held:
                return
            self._sessions[uid] = held[-MOST_HELD:]
            if len(self._sessions) > MOST_SESSIONS:
                self._sessions.popitem(last=False)
            if not (self._sweeper and self._sweeper.is_alive()):
                self._sweeper = threading.Thread(target=self._sweep, name="cuecard-secrets", daemon=True)
                self._sweeper.start()

    def _sweep(self) -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            with self._lock:
                now = time.monotonic()
                self._sessions = OrderedDict(
                    (uid, kept)
                    for uid, held in self._sessions.items()
                    if (kept := [each for each in held if each.until > now])
                )
                if not self._sessions:
                    self._sweeper = None
                    return


HELD = HeldSecrets()
