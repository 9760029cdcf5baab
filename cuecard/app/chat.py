"""`cuecard chat`."""

import io
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from cuecard.app import options
from cuecard.app.output import own_stdout, warn, warn_if_model_is_needed

if TYPE_CHECKING:
    from cuecard.app.screen import Screen
    from cuecard.core.record import Turn
    from cuecard.desk.session import Session


def _locale(code: str | None) -> str | None:
    from pydantic import TypeAdapter, ValidationError

    from cuecard.definition.model import LocaleName

    try:
        return code and TypeAdapter(LocaleName).validate_python(code)
    except ValidationError as error:
        raise typer.BadParameter(str(error.errors()[0]["ctx"]["error"])) from None


def chat(
    source: options.Source,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    db: options.Db = None,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="Start or resume this session of --db.")
    ] = None,
    customer: Annotated[str | None, typer.Option(metavar="ID", help="Who is talking.")] = None,
    locale: Annotated[
        str | None, typer.Option(metavar="CODE", callback=_locale, help="Such as en_GB or zh.")
    ] = None,
    model_settings: options.Settings = None,
    timeout: options.Timeout = None,
    debug: Annotated[
        bool, typer.Option("--debug", help="Show each turn's commands, tool calls and timings.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print each turn's record as one line.")] = False,
) -> None:
    """Talk to an assistant. Piped, it reads a message per line."""
    from cuecard.app.screen import Screen
    from cuecard.assistant import Assistant

    if session is not None and db is None:
        warn(f"Without --db, the session '{session}' is in memory: it starts empty and will not be kept.")
    interactive = sys.stdin.isatty() and sys.stdout.isatty() and not as_json
    with own_stdout() as out:
        assistant = Assistant.load(source, **options.limits(timeout) | options.model_settings(model_settings))
        for warning in assistant.warnings:
            warn(warning)
        with assistant.open(model, db, base_url=base_url) as desk:
            warn_if_model_is_needed(assistant, model or base_url)
            # A model that must be downloaded shows its progress, or its error, before the first message.
            assistant.resources.embedder.query(assistant.definition.name)
            talk = desk.session(session, customer=customer, locale=locale)
            if db and session is None:
                warn(f"To resume this conversation, add --session {talk.id}", "dim")
            screen = Screen(assistant.definition, out, debug=debug, interactive=interactive)
            last = next(reversed(talk.turns()), None)
            if last:
                screen.resumed(talk.id, last)
            if interactive:
                from cuecard.app.terminal import Terminal

                Terminal(talk, screen, out).run(last)
            else:
                _piped(talk, screen, out if as_json else None, new=last is None)


def _piped(session: "Session", screen: "Screen", records: TextIO | None, *, new: bool) -> None:
    shown: int | None = None

    def show(turn: "Turn") -> None:
        nonlocal shown
        shown = turn.number
        if records:
            # Line separators that JSON leaves bare would split the record for some readers.
            print(turn.model_dump_json().translate(_SEPARATORS), file=records, flush=True)
        else:
            screen.replies(turn)
        screen.behind(turn)

    if new:
        with _undisturbed():
            show(session.start())
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)
    for line in sys.stdin:
        with _undisturbed():
            show(session.send(line.removesuffix("\n"), last_turn=shown))


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Ctrl-C or SIGTERM waits for the block, so that no write is cut short. A second one does not wait."""
    caught: list[int] = []

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def note(number: int, _: object) -> None:
        caught.append(number)
        restore()

    before = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        restore()
    if caught:
        signal.raise_signal(caught[0])


_SEPARATORS = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}
