"""An author's regular expression, run against a customer's text with a time-out."""

import time
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

SECONDS = 0.25


@lru_cache(maxsize=1024)
def expression(source: str) -> Any:
    """The compiled expression, or a `ValueError` that names the mistake in it."""
    # Unlike `re`, this engine can be stopped while it backtracks.
    import regex

    try:
        return regex.compile(source)
    except regex.error as error:
        raise ValueError(f"The regular expression `{source}` is broken: {error}.") from None


def matches(source: str, text: str, *, whole: bool) -> bool:
    """Whether the expression matches the whole text, or else any part. Raises `TimeoutError`."""
    compiled = expression(source)
    return (compiled.fullmatch if whole else compiled.search)(text, timeout=SECONDS) is not None


def matching(source: str, texts: Iterable[str]) -> list[str]:
    """The texts that the expression matches whole. They share one time-out. Raises `TimeoutError`."""
    compiled, deadline, found = expression(source), time.thread_time() + SECONDS, []
    for text in texts:
        if (left := deadline - time.thread_time()) <= 0:
            raise TimeoutError
        if compiled.fullmatch(text, timeout=left):
            found.append(text)
    return found
