"""Giving back the memory that a burst of turns has left with the allocator."""

import ctypes
import gc
import platform
import sys

from cuecard.language.embeddings.embedder import Embedder

BURST_TURNS = 16
QUIET_SECONDS = (1, 10, 90)
"""When, after a burst. A connection holds on to its last request, and an idle one closes after 75 s."""


def give_back(embedder: Embedder) -> None:
    # These caches are small, but their entries lie all over the burst's memory, and each keeps a page.
    embedder.forget_recent()
    getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
    gc.collect()
    # Other allocators return free pages by themselves.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
