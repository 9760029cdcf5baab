"""Commands: what a message asks of the assistant, as data with one text form."""

import json
import re
from dataclasses import dataclass, fields
from decimal import Decimal
from typing import Any, ClassVar

from cuecard.core.codec import decode, encode, plain
from cuecard.core.errors import UnreadableError, suggest


@dataclass(frozen=True)
class Command:
    """`str(command)` is the text form, and `parse_command` reads it back."""

    kinds: ClassVar[dict[str, type["Command"]]] = {}
    keyword: ClassVar[str]
    """Its name in the text form."""

    def __init_subclass__(cls, keyword: str = "") -> None:
        cls.keyword = keyword or cls.__name__
        Command.kinds[cls.keyword] = cls

    @property
    def arguments(self) -> tuple[Any, ...]:
        values = [(getattr(self, field.name), field.default) for field in fields(self)]
        return tuple(value for value, default in values if value != default)

    def dump(self) -> dict[str, Any]:
        """JSON values that keep each argument's type, as the text form cannot."""
        return {"command": self.keyword, **encode(vars(self))}

    def __str__(self) -> str:
        return f"{self.keyword}({', '.join(map(_write, self.arguments))})"


@dataclass(frozen=True)
class StartFlow(Command):
    """Start a flow. If it is open, go back to it; `ResumeFlow` and `StartAnother` say which is meant."""

    flow: str


@dataclass(frozen=True)
class ResumeFlow(Command):
    """Go back to a run that is queued or interrupted. It never starts one."""

    flow: str


@dataclass(frozen=True)
class StartAnother(Command):
    """Start a new run of a flow, and leave its open runs as they are."""

    flow: str


@dataclass(frozen=True)
class SetSlot(Command):
    """Give or correct a value. `slot` may reach into a record or a list: `passengers.2.name`."""

    slot: str
    value: Any


@dataclass(frozen=True)
class AddItem(Command):
    slot: str
    value: Any


@dataclass(frozen=True)
class RemoveItem(Command):
    """Take an item out of a list, by its value or by its position from 1."""

    slot: str
    value: Any


@dataclass(frozen=True)
class Quote(Command):
    """The customer's words that the value in the command before this one comes from."""

    value: Any


@dataclass(frozen=True)
class ForFlow(Command):
    """The open flow that the value before this one is for. The active flow keeps the floor.

    Of several runs of one flow, `book#2` is the second to have been asked for.
    """

    flow: str


@dataclass(frozen=True)
class InvalidAnswer(Command):
    """The customer gave something that the slot cannot take. `value` holds their words."""

    slot: str
    value: Any = None


@dataclass(frozen=True)
class MatchOptions(Command):
    """`value` lists the live options that fit what the customer said before those were known."""

    slot: str
    value: Any


@dataclass(frozen=True)
class CancelFlow(Command):
    pass


@dataclass(frozen=True)
class Clarify(Command):
    """Ask which of these flows or responses is meant."""

    options: tuple[str, ...]

    @property
    def arguments(self) -> tuple[Any, ...]:
        return self.options


@dataclass(frozen=True)
class SkipQuestion(Command):
    """The customer cannot or will not answer a question."""

    slot: str = ""
    """The slot of a question that is still to come. By default the one that waits."""


@dataclass(frozen=True)
class AskWhatToChange(Command):
    """The customer says that a confirmation is wrong, but not what it should be."""


@dataclass(frozen=True)
class SearchAndReply(Command):
    pass


@dataclass(frozen=True)
class ApprovedReply(Command, keyword="Reply"):
    """Answer with this approved response."""

    response: str


@dataclass(frozen=True)
class CallTool(Command):
    """Call a tool of the policy, or of a guideline that applies. `value` holds its arguments by name."""

    tool: str
    value: Any


@dataclass(frozen=True)
class AcceptCalls(Command):
    """Agree to some of the calls that wait for a yes. `value` lists their numbers, from 1."""

    value: Any


@dataclass(frozen=True)
class SignIn(Command):
    """The message needs the customer's identity, or answers the question for it."""


@dataclass(frozen=True)
class LookAgain(Command):
    """Ask the model again, once this round's calls and the standing reads have run."""


@dataclass(frozen=True)
class NextRound(Command):
    """The commands after this one are the model's next answer to the same message."""


@dataclass(frozen=True)
class Draft(Command):
    """The model's own words in a round of a policy. They are checked as any draft is."""

    value: Any


@dataclass(frozen=True)
class ApplyGuideline(Command):
    guideline: str


@dataclass(frozen=True)
class ChitChat(Command):
    pass


COURTESIES = ("greeting", "thanks", "goodbye", "ok")


@dataclass(frozen=True)
class Courtesy(Command):
    """Which of the `COURTESIES` the small talk before this one is, so that a set reply can return it."""

    kind: str


@dataclass(frozen=True)
class HumanHandoff(Command):
    pass


@dataclass(frozen=True)
class RepeatLastBotMessages(Command):
    pass


@dataclass(frozen=True)
class CannotHandle(Command):
    """Nothing in the message could be used."""


@dataclass(frozen=True)
class UpdateField(Command):
    """Fill a field of an interview's artifact."""

    field: str
    value: Any


@dataclass(frozen=True)
class AskField(Command):
    """Ask for a field of an interview next or, with a `value`, ask whether that is the one meant."""

    field: str
    value: Any = None


@dataclass(frozen=True)
class Urgent(Command):
    """One of an interview's urgent conditions holds."""

    condition: str


@dataclass(frozen=True)
class CheckUrgent(Command):
    """An urgent condition may hold, so the customer is asked."""

    condition: str


@dataclass(frozen=True)
class UpdateAgenda(Command):
    """`value` lists the items, each with a title and its turns."""

    value: Any


@dataclass(frozen=True)
class EndInterview(Command):
    reason: str = "done"
    """`done`, `rule` or `customer_left`."""


@dataclass(frozen=True)
class AcceptCard(Command):
    card: str = ""
    """Its id, so that a button pressed twice cannot accept the next card."""


@dataclass(frozen=True)
class EditCard(Command):
    value: Any


@dataclass(frozen=True)
class RegenerateCard(Command):
    value: Any = None
    """An instruction for the next version."""


@dataclass(frozen=True)
class RestoreCard(Command):
    """Go back to an earlier wording of a card."""

    version: Any = None
    """Its number from 1. By default the one before."""


@dataclass(frozen=True)
class UndoCard(Command):
    """Take back the last decision on a card."""


@dataclass(frozen=True)
class ReopenCard(Command):
    """Go back to the card with this title. The edits, instructions and restores that follow are for it."""

    card: str


@dataclass(frozen=True)
class DropCard(Command):
    """Leave out the card with this title, whether it is accepted, waiting or still to come."""

    card: str


@dataclass(frozen=True)
class CardButton(Command):
    """A choice for that card only: pressed twice, it does nothing to the next.

    It is `accept`, `regenerate`, `skip`, `previous`, `undo` or `reopen`.
    """

    card: str
    choice: str


@dataclass(frozen=True)
class ReviewMode(Command):
    mode: str
    """`manual` or `auto`."""


@dataclass(frozen=True)
class UseLastChoices(Command):
    """Start a flow, or fill the open one, with what the customer chose last time."""

    flow: str


@dataclass(frozen=True)
class SessionStart(Command):
    """Only a payload can give this."""


@dataclass(frozen=True)
class Restart(Command):
    """Forget the conversation. Only a payload can give this."""


def build_command(name: str, arguments: list[Any]) -> Command:
    """The command called `name`, or an `UnreadableError` that shows the correct form."""
    kind = Command.kinds.get(name)
    if kind is None:
        fix = suggest(name, Command.kinds, f"The commands are {', '.join(Command.kinds)}.")
        raise UnreadableError(f"There is no command '{name}'. {fix}")
    if kind is Clarify:
        return Clarify(tuple(map(str, arguments)))
    wanted = fields(kind)
    try:
        return kind(
            *(str(a) if f.type is str else a for f, a in zip(wanted, arguments, strict=False)),
            *arguments[len(wanted) :],
        )
    except TypeError:
        form = f"{name}({', '.join(field.name for field in wanted)})"
        raise UnreadableError(f"{name} has the wrong number of arguments. Write {form}.") from None


def restore_command(given: Command | dict[str, Any] | str) -> Command:
    """A command from what `dump` gives, or from its text form."""
    if not isinstance(given, dict):
        return parse_command(given) if isinstance(given, str) else given
    values = decode(given)
    name = str(values.get("command"))
    names = [field.name for field in fields(Command.kinds[name])] if name in Command.kinds else []
    if name == "Clarify":
        return build_command(name, values["options"] if isinstance(values.get("options"), list) else [])
    return build_command(name, [values[key] for key in names if key in values])


def parse_command(text: str) -> Command:
    """Read the text form, such as `SetSlot(amount, 65)` or `SetSlot(note, "rent, March")`."""
    match = re.fullmatch(r"\s*(\w+)\s*(?:\((.*)\))?\s*", text, re.S)
    if not match:
        raise UnreadableError(f"'{text[:80]}' is not a command. Write it like SetSlot(amount, 65).")
    name, rest = match[1], (match[2] or "").strip()
    kind = Command.kinds.get(name)
    takes_value = kind is not None and [field.name for field in fields(kind)][-1:] == ["value"]
    # A value comes last, so it may hold commas without quotes.
    parts = rest.split(",", len(fields(kind)) - 1 if kind and takes_value else -1) if rest else []
    return build_command(name, [_read(part.strip()) for part in parts])


def _read(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if len(text) > 1 and text[0] == text[-1] == "'":
        return text[1:-1]
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    # A number keeps its spelling ("1.50", "1e3") until a slot's type says what it is.
    return text if isinstance(value, int | float) and _write(value) != text else value


def _write(value: Any) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}"
    value = plain(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, str) and _BARE.fullmatch(value) and value.lower() not in _WORDS:
        return value
    return json.dumps(value, ensure_ascii=False)


_WORDS = {"true": True, "false": False, "null": None, "none": None, "undefined": None}
_BARE = re.compile(r"""[^\s"'\[{,()]([^\n\r,()]*[^\s,()])?""")
