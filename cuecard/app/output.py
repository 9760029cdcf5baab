"""Printing. Whatever a customer, a tool or a model wrote stays text: never markup, never an escape code."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, TextIO

from rich.console import Console

# The control codes but tab and newline, and the marks that reverse the direction of text.
_UNSAFE = [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_VISIBLE = {code: ascii(chr(code))[1:-1] for code in _UNSAFE}


def harmless(text: object) -> str:
    """`text` with anything that a terminal would obey spelt out."""
    return str(text).replace("\r\n", "\n").translate(_VISIBLE)


def console_on(file: TextIO) -> Console:
    return Console(file=file, markup=False, emoji=False, highlight=False)


def say(text: object = "", style: str | None = None, *, file: TextIO | None = None) -> None:
    console_on(file or sys.stdout).print(harmless(text), style=style, soft_wrap=True)


def warn(text: object, style: str = "yellow") -> None:
    say(text, style, file=sys.stderr)


@contextmanager
def own_stdout() -> Iterator[TextIO]:
    """The real stdout. Meanwhile all that anything else prints, child processes included, goes to stderr."""
    sys.stdout.flush()
    descriptor = sys.stdout.fileno()
    with os.fdopen(os.dup(descriptor), "w", encoding="utf-8", errors="replace") as real:
        os.dup2(sys.stderr.fileno(), descriptor)
        try:
            with redirect_stdout(sys.stderr):
                yield real
        finally:
            sys.stdout.flush()
            os.dup2(real.fileno(), descriptor)


def warn_if_model_is_needed(assistant: Any, model: object) -> None:
    if assistant.definition.policy and not model:
        warn(
            f"{assistant.definition.name} has a policy, which needs a chat model. Give --model or --base-url."
        )
