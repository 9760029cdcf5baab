"""The journals of a graph that does not run on cuecard's database: in a LangGraph store, or in memory."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from cuecard.core.calls import WAITING, Outcome, Request
from cuecard.core.codec import decode, encode, plain
from cuecard.core.errors import StoreError
from cuecard.core.masking import mask

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore

MAX_ENTRIES = 10_000
NAMESPACE = ("cuecard", "journal")
UNKNOWN_ARGS = {"": None}
"""Equal to no call's arguments, so an outcome that bears them is neither retried nor told as a receipt."""

JournalEntry = dict[str, Any]
"""An outcome as JSON, with the arguments that it had."""


def entry_of(request: Request, outcome: Outcome | None = None) -> JournalEntry:
    """Without an outcome, the entry of a write that has only been claimed."""
    outcome = outcome or Outcome("unknown", error="It never reported back.")
    return outcome.dump() | {"args": encode(request.args)}


def without_secrets(entry: JournalEntry, secrets: list[str]) -> JournalEntry | None:
    """What is kept of an entry that holds a sensitive value. None if it holds none."""
    fields = plain(decode({name: value for name, value in entry.items() if name != "status"}))
    if (hidden := mask(fields, secrets)) == fields:
        return None
    return {"args": hidden.get("args", {}) | UNKNOWN_ARGS}


class MemoryJournal:
    """Lasts as long as its assistant, and keeps the latest entries."""

    def __init__(self) -> None:
        self._entries: OrderedDict[str, JournalEntry] = OrderedDict()
        self._lock = threading.Lock()

    def begin(self, request: Request) -> Outcome | None:
        with self._lock:
            earlier = self.get(request)
            if earlier and earlier["status"] != WAITING:
                return Outcome.restore(earlier)
            self.put(request, entry_of(request))
            return None

    def finish(self, request: Request, outcome: Outcome) -> None:
        with self._lock:
            self.put(request, entry_of(request, outcome))

    def suspend(self, request: Request) -> None:
        with self._lock:
            self.put(request, {"status": WAITING})

    def knows(self, request: Request) -> bool:
        return self.get(request) is not None

    def hide(self, session: str, secrets: list[str]) -> None:
        """Nothing here is stored."""

    def get(self, request: Request) -> JournalEntry | None:
        return self._entries.get(str(request.key))

    def put(self, request: Request, entry: JournalEntry) -> None:
        self._entries[str(request.key)] = entry
        if len(self._entries) > MAX_ENTRIES:
            self._entries.popitem(last=False)


class StoreJournal:
    """Lasts as long as the store. `memory` also bars a repeat, for a graph compiled with a new store.

    A store cannot claim a key atomically, so only `memory` keeps two calls at once apart.
    """

    def __init__(self, store: "BaseStore", memory: MemoryJournal) -> None:
        self._store, self._memory = store, memory

    def begin(self, request: Request) -> Outcome | None:
        stored = self._get(request)
        if stored and stored["status"] != WAITING:
            return Outcome.restore(stored)
        if earlier := self._memory.begin(request):
            return earlier
        try:
            self._put(request, entry_of(request))
        except BaseException:
            self._memory.suspend(request)
            raise
        return None

    def finish(self, request: Request, outcome: Outcome) -> None:
        self._memory.finish(request, outcome)
        self._put(request, entry_of(request, outcome))

    def suspend(self, request: Request) -> None:
        self._memory.suspend(request)
        self._put(request, {"status": WAITING})

    def knows(self, request: Request) -> bool:
        return self._memory.knows(request) or self._get(request) is not None

    def hide(self, session: str, secrets: list[str]) -> None:
        for item in self._store.search((*NAMESPACE, session), limit=MAX_ENTRIES):
            if kept := without_secrets(item.value, secrets):
                self._store.put(
                    item.namespace, item.key, kept | {"status": item.value["status"]}, index=False
                )

    def _get(self, request: Request) -> JournalEntry | None:
        with _explained():
            item = self._store.get(*_place(request))
        return item.value if item else None

    def _put(self, request: Request, entry: JournalEntry) -> None:
        with _explained():
            self._store.put(*_place(request), entry, index=False)


def _place(request: Request) -> tuple[tuple[str, ...], str]:
    """A write's key begins with its session's uid."""
    session, _, key = str(request.key).partition("/")
    return (*NAMESPACE, session), key


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise StoreError(
            f"The graph's store, which holds the journal of writes, failed: {error!r}"
        ) from error
