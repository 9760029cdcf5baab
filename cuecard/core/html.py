"""The HTML that a notebook shows. The templates escape every value."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from cuecard.core.codec import as_text


def html(template: str, /, **values: Any) -> str:
    return _environment().get_template(f"{template}.html").render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("html_templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["shown"] = as_text
    return environment
