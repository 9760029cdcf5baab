"""`cuecard graph`."""

from pathlib import Path
from typing import Annotated

import typer

from cuecard.app import options
from cuecard.app.output import own_stdout


def graph(
    source: options.Source,
    flow: Annotated[str | None, typer.Option(metavar="ID", help="Draw this flow.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A .mmd, .md, .svg or .png file.")
    ] = None,
) -> None:
    """Draw the turn graph or a flow, offline. With no file, print Mermaid."""
    from cuecard.assistant import Assistant

    with own_stdout() as out:
        picture = Assistant.load(source).picture(flow)
        if output:
            picture.save(output)
        else:
            out.write(picture.mermaid)
