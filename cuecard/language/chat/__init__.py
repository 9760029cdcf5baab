"""Asking any LangChain chat model for one JSON object, whatever its server's quirks."""

from cuecard.language.chat.answers import BadAnswerError, FieldsWantedError, read_object, whole_text
from cuecard.language.chat.asking import Chat, chat_for
from cuecard.language.chat.metering import ToolMeter
from cuecard.language.chat.named import chat_model

__all__ = [
    "BadAnswerError",
    "Chat",
    "FieldsWantedError",
    "ToolMeter",
    "chat_for",
    "chat_model",
    "read_object",
    "whole_text",
]
