"""Keeping a worker's peak of memory low, and giving back what the allocator lets go of.

Python's allocator frees a megabyte only when no object is left in it, so a process keeps nearly all of its
peak. Each run of a graph ends as a reference cycle, and one that has waited for a model is by then in the
generation that Python collects last. Left alone, that garbage would add to the peak.
"""

import asyncio
import ctypes
import gc
import platform
import sys

BURST_TURNS = 16
QUIET_SECONDS = 1
SPARE_BLOCKS = 30_000
"""The garbage of about forty turns."""


class Memory:
    def __init__(self) -> None:
        self._turns = self._peak = 0
        self._most_blocks: int | None = None

    def take_over(self) -> None:
        """For a process that cuecard owns. What is loaded by now is never scanned, so collecting is quick."""
        gc.freeze()
        gc.set_threshold(20_000, 1, 1)
        self._most_blocks = 0

    def note_turns(self, turns: int) -> None:
        """Call it on the server's loop whenever the number of turns under way has changed."""
        self._turns, self._peak = turns, max(self._peak, turns)
        if self._most_blocks is not None and sys.getallocatedblocks() > self._most_blocks:
            gc.collect()
            self._most_blocks = max(self._most_blocks, sys.getallocatedblocks() + SPARE_BLOCKS)
        if not turns and self._peak >= BURST_TURNS:
            asyncio.get_running_loop().call_later(QUIET_SECONDS, self._after_burst)

    def _after_burst(self) -> None:
        if not self._turns and self._peak:
            self._peak = 0
            give_back()


def give_back() -> None:
    gc.collect()
    # Other allocators return free pages by themselves.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
