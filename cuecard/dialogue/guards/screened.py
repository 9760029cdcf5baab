"""The result of screening one message's commands."""

from dataclasses import dataclass, field
from typing import Any

from cuecard.core.commands import Command
from cuecard.core.errors import UnreadableError
from cuecard.core.record import Refused
from cuecard.core.session import Frame
from cuecard.dialogue.guards.guidelines import Proposal

UNCLEAR = "cannot_handle_default"


@dataclass(eq=False)
class Start:
    flow: str
    values: dict[str, Any] = field(default_factory=dict)


@dataclass
class ScreenedCommands:
    accepted: list[Command] = field(default_factory=list)
    refused: list[Refused] = field(default_factory=list)
    starts: list[Start] = field(default_factory=list)
    resumed: Frame | None = None
    changes: dict[int, dict[str, Any]] = field(default_factory=dict)
    """New slot values for each open run."""
    consent: bool | None = None
    early_yes: bool = False
    """The message is a yes, but the customer may not have seen the question that waits."""
    unsettled: bool = False
    """The message tries to change something, so it cannot also be an unconditional yes."""
    invalid: list[tuple[str, Any, UnreadableError | str]] = field(default_factory=list)
    """Each slot and value turned away, with the error or the rule's response."""
    doubt: tuple[str, Any] | None = None
    """An answer that cannot be traced, to be read back."""
    already_done: bool = False
    calls: list[Proposal] = field(default_factory=list)
    reason: str | None = None
    """The reason to give if no command is accepted. None when the message only repeated itself."""

    def has(self, *kinds: type[Command]) -> bool:
        return any(isinstance(command, kinds) for command in self.accepted)

    def refuse(self, command: Command, why: str, reason: str | None = UNCLEAR) -> None:
        self.refused.append(Refused(command=str(command), why=why))
        self.reason = self.reason or reason

    def withdraw(self, command: Command, why: str) -> None:
        self.accepted.remove(command)
        self.refuse(command, why)
