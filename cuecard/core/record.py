"""The one record of a turn: what was understood, called, considered and sent."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from cuecard.core.codec import decode, encode
from cuecard.core.html import html
from cuecard.core.masking import mask_record

Source = Literal["template", "tool", "quote", "human", "generated"]
EventKind = Literal[
    "flow_started", "flow_completed", "flow_cancelled", "step", "slot_set", "action", "clarify"
]
Status = Literal["done", "refused", "unknown", "failed"]
"""How a call ended. `failed` is for a call that certainly changed nothing, such as a read that raised."""


class Entry(BaseModel):
    model_config = ConfigDict(defer_build=True, use_attribute_docstrings=True)


class Button(Entry):
    title: str
    payload: str
    """Send this as the next message to press it. It may end in a mark that names its question."""


class Reply(Entry):
    """One message to the customer."""

    text: str
    source: Source = "template"
    """Where its words come from."""
    response: str | None = None
    """The approved response's name."""
    buttons: list[Button] = Field(default_factory=list)
    image: str | None = None
    custom: Any = None
    metadata: dict[str, Any] = Field(default_factory=dict)
    mode: str = Field(default="strict", exclude=True, repr=False)
    """The mode in force when it was composed."""

    def dump(self) -> dict[str, Any]:
        values: dict[str, Any] = encode(self.model_dump(exclude_defaults=True) | {"source": self.source})
        return values

    @classmethod
    def restore(cls, data: dict[str, Any]) -> "Reply":
        return cls.model_validate(decode(data))


class ToolCall(Entry):
    name: str
    args: dict[str, Any]
    outcome: Status = "done"
    write: bool = False
    replayed: bool = False
    """The outcome came from the journal, and the tool did not run."""
    error: str | None = None
    refusal: str | None = None
    """Why it was refused: the precondition that did not hold, or the tool's own reason."""
    ms: float = 0
    observation: Any = None
    """The typed result, unless it is too large for a record."""
    calibrated: str | None = None
    decisions: list[dict[str, Any]] = Field(default_factory=list)
    """The calibrator's report."""
    extras: dict[str, Any] | None = None
    """What the tool's `Result` or `Refusal` held beside its data. None if the call did not reach the tool."""
    raw: Any = Field(default=None, exclude=True, repr=False)
    """What the tool returned. Stored apart from the record, for a limited time."""


class CallCheck(Entry):
    """One check of a call that the model proposed."""

    call: str
    check: Literal["types", "ids", "owner", "values", "preconditions", "preview"]
    passed: bool = True
    why: str = ""


class Refused(Entry):
    command: str
    why: str


class Event(Entry):
    kind: EventKind
    name: str
    value: Any = None


class Stage(Entry):
    node: str
    ms: float


class Position(Entry):
    """One frame of the dialogue stack."""

    flow: str
    step: str | None
    status: str
    inside: list[str] = Field(default_factory=list)
    """The called flows that the step lies in, outermost first."""


class Candidate(Entry):
    id: str
    text: str = ""
    source: Source = "template"
    score: float | None = None
    dropped: str | None = None
    """Why it could not be sent."""


class Check(Entry):
    """One finding of the feedback check."""

    kind: Literal["hallucination", "omission", "drift"]
    text: str
    reason: str
    field: str | None = None
    start: int | None = None
    """Where the words are in the text that was checked."""
    doubt: bool = False
    """It rests on what the words mean, so the model was asked, if the draft had no other fault."""


class Citation(Entry):
    """A mark by which a draft named a source. It was taken out of the text."""

    words: str
    """The words that led up to it."""
    source: str
    """A field, such as `items[1] price`, or a sum, such as `=2*300`."""


class Composition(Entry):
    """One attempt at an open reply."""

    mode: str
    draft: str | None = None
    candidates: list[Candidate] = Field(default_factory=list)
    chosen: list[str] = Field(default_factory=list)
    quality: Literal["low", "partial", "high"] | None = None
    checked: str | None = None
    """The generated text that the feedback check read."""
    facts: int = 0
    findings: list[Check] = Field(default_factory=list)
    cleared: list[Check] = Field(default_factory=list)
    """The doubts that the model settled in the draft's favour."""
    no_match: bool = False


class Card(Entry):
    """Content that a person should see before it lands anywhere."""

    id: str
    title: str
    content: Any
    status: Literal["pending", "accepted", "skipped", "discarded"] = "pending"
    deadline: str | None = None
    """In auto mode, when the client should send a tick."""
    version: int = 1
    """Which of `versions` the content is, from 1."""
    versions: list[Any] = Field(default_factory=list)
    """Each wording that the card has had, the oldest first."""


class Task(Entry):
    """One line of a flow's checklist."""

    title: str
    status: Literal["todo", "doing", "done"]
    note: str = ""


class Progress(Entry):
    """How far an interview has come."""

    name: str
    over: bool = False
    reason: str | None = None
    """Why it ended: `done`, `rule`, `urgent`, `customer_left`, `budget` or `cancelled`."""
    filled: int = 0
    total: int = 0
    turns_left: int | None = None
    values: dict[str, Any] = Field(default_factory=dict)
    missing: dict[str, str] = Field(default_factory=dict)
    """Each field without a value, and why."""
    agenda: list[dict[str, Any]] = Field(default_factory=list)
    changes: list[dict[str, Any]] = Field(default_factory=list)
    """What `final_update` changed: field, before and after."""
    result: Any = Field(default=None, exclude=True, repr=False)
    """Once it is over and complete, an instance of the author's model."""

    def _repr_html_(self) -> str:
        return html("progress", progress=self)


class Turn(Entry):
    number: int = 0
    at: str = ""
    message: str | None = None
    """None when the assistant speaks first."""
    replies: list[Reply] = Field(default_factory=list)
    reader: Literal["button", "local", "learned", "model", "given"] | None = None
    definition: str | None = None
    """A fingerprint of the flows, answers and slots that the model read the message by."""
    reasoning: str = ""
    proposed: list[str] = Field(default_factory=list)
    """The reader's commands, before any guard. Giving them again replays the turn."""
    commands: list[str] = Field(default_factory=list)
    """The commands that were carried out."""
    refused: list[Refused] = Field(default_factory=list)
    flow: str | None = None
    stack: list[Position] = Field(default_factory=list)
    slots: dict[str, Any] = Field(default_factory=dict)
    paused: bool = False
    """A person has the session."""
    waiting: list[Any] = Field(default_factory=list)
    """What an unfinished turn waits for: the value of each `interrupt()`. Such a turn is not stored yet."""
    tool_calls: list[ToolCall] = Field(default_factory=list)
    checks: list[CallCheck] = Field(default_factory=list)
    guidelines: list[str] = Field(default_factory=list)
    compositions: list[Composition] = Field(default_factory=list)
    citations: list[Citation] = Field(default_factory=list)
    cards: list[Card] = Field(default_factory=list)
    """Those that this turn settled, then the one that waits."""
    checklist: list[Task] = Field(default_factory=list)
    interview: Progress | None = None
    preamble: str | None = None
    events: list[Event] = Field(default_factory=list)
    delivered: list[str] = Field(default_factory=list)
    """The host's events and the reminders that this turn acted on, each by its name, response or flow."""
    next_reminder: str | None = None
    """When the session's next reminder is due."""
    flags: list[str] = Field(default_factory=list)
    """Why a person should look at this turn."""
    errors: list[str] = Field(default_factory=list)
    model_calls: int = 0
    tool_model_calls: int = 0
    """Those of `model_calls` that tools made."""
    prompt_chars: int = 0
    usage: dict[str, int] = Field(default_factory=dict)
    path: list[Stage] = Field(default_factory=list)
    ms: float = 0
    secrets: list[str] = Field(default_factory=list, exclude=True, repr=False)
    """The sensitive values in play, as text."""

    @property
    def text(self) -> str:
        """All replies, one to a line."""
        return "\n".join(reply.text for reply in self.replies)

    @property
    def buttons(self) -> list[Button]:
        return [button for reply in self.replies for button in reply.buttons]

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        """The gist. The whole record is in `model_dump`."""
        yield from ((name, getattr(self, name)) for name in ("number", "message", "text", "commands", "flow"))

    def _repr_html_(self) -> str:
        return html("turn", turn=self.masked())

    def dump(self) -> dict[str, Any]:
        """The record of a turn under way as JSON values, without its secrets and raw results."""
        values = self.model_dump(exclude_defaults=True)
        for dumped, reply in zip(values.get("replies", ()), self.replies, strict=True):
            dumped["mode"] = reply.mode
        dumped_values: dict[str, Any] = encode(values)
        return dumped_values

    @classmethod
    def restore(cls, data: dict[str, Any]) -> "Turn":
        """The record that `dump` was given."""
        return cls.model_validate(decode(data))

    def public(self) -> dict[str, Any]:
        """The part that a customer may see."""
        return self.model_dump(mode="json", include=PUBLIC)

    def masked(self, *, replies: bool = True) -> "Turn":
        """A copy with every sensitive value hidden.

        Args:
            replies: False leaves the replies, and an interview's result, as they are.
        """
        if not self.secrets:
            return self
        copy = mask_record(self, self.secrets)
        if not replies:
            copy.replies = self.replies
            if copy.interview and self.interview:
                copy.interview.result = self.interview.result
        return copy


PUBLIC: dict[str, Any] = {
    **dict.fromkeys(("number", "replies", "flow", "paused", "cards", "checklist"), True),
    "interview": {"name", "over", "filled", "total", "turns_left"},
}
