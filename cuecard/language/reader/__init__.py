"""The local reader: it turns a message into commands with no chat model."""

from cuecard.language.reader.reader import Reader
from cuecard.language.reader.turn import Reading

__all__ = ["Reader", "Reading"]
