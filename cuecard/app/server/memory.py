"""Giving back the memory that a burst of turns has left with the allocator."""

import ctypes
import gc
import platform

BURST_TURNS = 16
QUIET_SECONDS = 1


def give_back() -> None:
    gc.collect()
    # Other allocators return free pages by themselves.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
