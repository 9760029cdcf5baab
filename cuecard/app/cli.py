"""The `cuecard` command. Each subcommand imports the engine only when it runs, so help comes at once."""

import logging
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from cuecard.app import sessions
from cuecard.app.chat import chat
from cuecard.app.checking import check, test
from cuecard.app.drawing import graph
from cuecard.app.languages import language
from cuecard.app.learn import learn
from cuecard.app.output import warn
from cuecard.app.projects import init, schema
from cuecard.app.report import report
from cuecard.app.serve import serve
from cuecard.core.errors import CuecardError

app = typer.Typer(
    name="cuecard",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (chat, check, test, graph, init, language, schema, serve, report, learn):
    app.command()(command)
app.add_typer(sessions.app, name="sessions")


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"cuecard {version('cuecard')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Assistants that follow your process and say only what is approved or true. Try: cuecard chat bank"""


def main(arguments: Sequence[str] | None = None) -> None:
    logging.basicConfig(format="%(levelname)s: %(message)s")
    try:
        app(arguments, prog_name="cuecard")
    except CuecardError as error:
        warn(error, "red")
        sys.exit(1)
    except OSError as error:
        warn(f"{error.filename}: {error.strerror}." if error.filename else error, "red")
        sys.exit(1)
