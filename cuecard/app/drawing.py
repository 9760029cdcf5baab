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
    from cuecard.graph.edges import EDGES
    from cuecard.pictures.flows import flow_picture
    from cuecard.pictures.turns import graph_picture

    with own_stdout() as out:
        assistant = Assistant.load(source)
        tools = {name: tool.settings for name, tool in assistant.kit.tools.items()}
        picture = graph_picture(EDGES) if flow is None else flow_picture(assistant.definition, flow, tools)
        if output:
            picture.save(output)
        else:
            out.write(picture.mermaid)
