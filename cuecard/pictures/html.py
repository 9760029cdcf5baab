"""Turns, interviews and assistants as HTML for notebooks. The templates escape every value."""

from functools import cache
from pathlib import Path

import jinja2

from cuecard.core.codec import as_text
from cuecard.core.record import Progress, Turn
from cuecard.definition.model import Definition


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["shown"] = as_text
    return environment


def turn_html(turn: Turn) -> str:
    """The exchange as a chat, with what happened behind it folded away. Sensitive values are hidden."""
    return _environment().get_template("turn.html").render(turn=turn.masked())


def progress_html(progress: Progress) -> str:
    """`result` is left out, since it alone holds sensitive values unmasked."""
    return _environment().get_template("progress.html").render(progress=progress)


def assistant_html(definition: Definition) -> str:
    return _environment().get_template("assistant.html").render(definition=definition)
