"""Turns and assistants as HTML, for a page of your own."""

from cuecard.core.html import html
from cuecard.core.record import Turn
from cuecard.definition.model import Definition


def turn_html(turn: Turn) -> str:
    """The exchange as a chat, with what happened behind it folded away.

    Args:
        turn: The record to show. Its sensitive values are hidden.
    """
    return turn._repr_html_()


def assistant_html(definition: Definition) -> str:
    """An overview of an assistant.

    Args:
        definition: The assistant's `definition`.
    """
    return html("assistant", definition=definition)
