"""The journal of a plain compiled graph. It lasts as long as the process; `open` has a durable one."""

import threading
from collections import OrderedDict
from dataclasses import replace

from cuecard.core.calls import Outcome, Request

MAX_ENTRIES = 10_000


class MemoryJournal:
    def __init__(self) -> None:
        self._entries: OrderedDict[str | None, Outcome] = OrderedDict()
        self._lock = threading.Lock()

    def begin(self, request: Request) -> Outcome | None:
        with self._lock:
            if earlier := self._entries.get(request.key):
                return replace(earlier)
            self._entries[request.key] = Outcome(
                "unknown", error="It never reported back.", args=request.args
            )
            if len(self._entries) > MAX_ENTRIES:
                self._entries.popitem(last=False)
            return None

    def finish(self, request: Request, outcome: Outcome) -> None:
        with self._lock:
            self._entries[request.key] = replace(outcome, args=request.args)
