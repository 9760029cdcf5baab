"""The local reader: it turns a message into commands with no chat model."""

from cuecard.language.reader.parsed import Reading
from cuecard.language.reader.reader import Reader

__all__ = ["Reader", "Reading"]
