"""The result of screening one message's commands."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cuecard.core.commands import CallTool, Command
from cuecard.core.errors import UnreadableError
from cuecard.core.record import Refused
from cuecard.core.session import Doubt, Frame

UNCLEAR = "cannot_handle_default"
UNSUPPORTED = "cannot_handle_not_supported"


@dataclass(eq=False)
class Start:
    flow: str
    values: dict[str, Any] = field(default_factory=dict)
    doubts: dict[str, Doubt] = field(default_factory=dict)


class Invalid(NamedTuple):
    """A value that was turned away."""

    slot: str
    value: Any
    why: UnreadableError | str
    """The response that says why, or else the error to choose one by."""
    by_model: bool = False
    """The model has said so itself, so its draft does not count on the value."""
    is_for_validator: bool = False
    """The slot can hold the value, and its validator may have better words for it."""


@dataclass
class ScreenedCommands:
    accepted: list[Command] = field(default_factory=list)
    refused: list[Refused] = field(default_factory=list)
    starts: list[Start] = field(default_factory=list)
    not_started: list[str] = field(default_factory=list)
    """The flows that were asked for and may not start."""
    not_changed: list[str] = field(default_factory=list)
    """The slots that the customer gave a value for, and that no open flow collects."""
    resumed: Frame | None = None
    answers_first: bool = False
    """The message answers the waiting question before it asks for any flow."""
    question: str = ""
    """The customer's words for what the open reply is to answer."""
    courtesy: str | None = None
    """The kind of small talk that the model has read."""
    changes: dict[int, dict[str, Any]] = field(default_factory=dict)
    """New slot values for each open run."""
    consent: bool | None = None
    yes_beside_a_call: bool = False
    """Its yes has no veto, but it also calls the same tool anew. Both are then put to the customer."""
    early_yes: bool = False
    """The message is a yes, but the customer may not have seen the question that waits."""
    unsettled: bool = False
    """The message tries to change something, so it cannot also be an unconditional yes."""
    invalid: list[Invalid] = field(default_factory=list)
    doubts: dict[int, dict[str, Doubt]] = field(default_factory=dict)
    """For each open run, the values to read back."""
    withheld: list[tuple[Frame | Start, str]] = field(default_factory=list)
    """The questions still to come that the customer cannot answer, each as a run and a slot."""
    disputed: bool = False
    """The message says that the waiting confirmation is wrong, and not what it should be."""
    uncaught: list[str] = field(default_factory=list)
    """The slots whose new value can be neither used nor read back, and that no step is going to ask for."""
    narrowed: bool = False
    """The message fits several of a question's options."""
    already_done: bool = False
    calls: list[CallTool] = field(default_factory=list)
    reason: str | None = None
    """The reason to give if no command is accepted. None when the message only repeated itself."""

    def has(self, *kinds: type[Command]) -> bool:
        return any(isinstance(command, kinds) for command in self.accepted)

    @property
    def read_back(self) -> list[str]:
        """The slots whose values the customer is going to be asked about."""
        runs = [*self.doubts.values(), *(start.doubts for start in self.starts)]
        return [slot for doubts in runs for slot in doubts]

    def refuse(self, command: Command, why: str, reason: str | None = UNCLEAR) -> None:
        self.refused.append(Refused(command=str(command), why=why))
        self.reason = self.reason or reason

    def withdraw(self, command: Command, why: str) -> None:
        self.accepted.remove(command)
        self.refuse(command, why)
