"""`cuecard language`."""

import sys
import textwrap
from pathlib import Path
from typing import Annotated

import typer

from cuecard.core.errors import CuecardError

BLANK = Path(__file__).with_name("language.yml")


def language(code: Annotated[str, typer.Argument(metavar="CODE", help="Such as it or nl.")]) -> None:
    """Print a language's file: the one that ships, or else one in English to translate."""
    from babel.localedata import exists

    from cuecard.definition.languages import SHIPPED, has_grammar, language_of, shipped_languages

    if not ((name := language_of(code)).isalpha() and exists(name)):
        raise CuecardError(f"There is no language '{code}'. Use a code such as it or nl.")
    if name in shipped_languages() and not has_grammar(name):
        text = (SHIPPED / f"{name}.yml").read_text("utf-8")
    else:
        head = "languages:\n  CODE:\n    replies:\n" if has_grammar(name) else BLANK.read_text("utf-8")
        replies = (SHIPPED / f"{name if has_grammar(name) else 'en'}.yml").read_text("utf-8")
        text = head.replace("CODE", f'"{name}"') + textwrap.indent(replies, " " * 6)
    # The file must be UTF-8, whatever the terminal's encoding is.
    sys.stdout.buffer.write(text.encode())
