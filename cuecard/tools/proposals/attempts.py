"""Wrong guesses at sign-in, counted across sessions by who makes them.

A count by account would let a stranger lock its owner out.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from cuecard.stores.shelf import Shelf

REMEMBERED_SECONDS = 3600


class Attempts:
    """One visitor's recent guesses. Each is counted before it is tried, since several may come at once."""

    def __init__(self, shelf: Shelf, visitor: str, now: datetime) -> None:
        self._shelf, self._now = shelf, now.timestamp()
        self._key = hashlib.sha256(visitor.encode(errors="replace")).hexdigest()[:24]

    def take(self, most: int) -> bool:
        """Count a guess. False if none is left."""
        with self._times() as times:
            if is_left := len(times) < most:
                times.append(self._now)
        return is_left

    def give_back(self) -> None:
        """The guess was right. Earlier wrong ones stay, or an account of one's own would wipe them."""
        with self._times() as times:
            del times[-1:]

    @contextmanager
    def _times(self) -> Iterator[list[float]]:
        # Visitors share a fixed number of rows, and each edit clears a row of what has lapsed.
        with self._shelf.edit(f"cuecard/sign_in/{self._key[:3]}") as body:
            row = {
                key: [time for time in times if self._now - time < REMEMBERED_SECONDS]
                for key, times in json.loads(body or b"{}").items()
            }
            yield row.setdefault(self._key, [])
            body[:] = json.dumps({key: times for key, times in row.items() if times}).encode()
