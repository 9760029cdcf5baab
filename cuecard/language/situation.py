"""What a reader, local or a model, needs to know about the conversation to read the next message."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from cuecard.core.commands import Command


@dataclass(frozen=True)
class Option:
    """Something that the customer was offered, usually as a button."""

    label: str
    """The text that the customer sees."""
    commands: tuple[Command, ...]
    """What choosing it means."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """Typed facts about it, such as a price, by which it may be described."""


@dataclass(frozen=True)
class Situation:
    """Where the conversation stands when a message comes."""

    now: datetime
    """The present, with the business's time zone."""
    locale: str = "en"
    """The customer's locale, such as `en`, `en_GB` or `zh_CN`."""
    flow: str | None = None
    """The active flow."""
    asked: str | None = None
    """The slot whose question waits for an answer."""
    said: str = ""
    """The assistant's last reply."""
    confirming: bool = False
    """`asked` is a confirmation, and `said` is its question."""
    slots: Mapping[str, Any] = field(default_factory=dict)
    """Each slot that the open flows let the customer set, with its value or None."""
    recent_flow: str | None = None
    """The flow that has just ended, when none is open."""
    recent: Mapping[str, Any] = field(default_factory=dict)
    """Its slots. Setting one runs it again with the others kept, or is told that its write is done."""
    blocked: frozenset[str] = frozenset()
    """Flows whose guard does not hold."""
    offered: Sequence[Option] = ()
    """The choices in the last replies, in the order shown."""
    card: str | None = None
    """The content of the card under review, if that is what waits for a yes."""
    picked: frozenset[str] = frozenset()
    """The words of the choice that a model has read in the reply, of those that the confirmation offered."""
