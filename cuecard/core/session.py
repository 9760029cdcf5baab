"""What is remembered between turns. It is checkpointed as JSON values."""

from datetime import datetime
from functools import cached_property
from typing import Any, Literal
from uuid import uuid4

from pydantic import ConfigDict, Field

from cuecard.core.buttons import unmarked
from cuecard.core.codec import decode, encode
from cuecard.core.errors import StoreError
from cuecard.core.record import Button, Card, Entry, Reply

FORMAT = 1

Place = tuple[tuple[str, str], ...]
"""Where a run stands: a flow and a step, then the same for each flow that it has called."""


class Consent(Entry):
    """A confirmation that has been put to the customer."""

    place: Place
    shown: dict[str, Any]
    """The values in the question, by path."""
    slots: dict[str, Any]
    """All slots at that moment. A write may use no other values."""
    given: bool | None = None


class Interviewing(Entry):
    """An interview under way."""

    name: str
    run: int = 0
    """The flow run that it belongs to."""
    artifact: dict[str, Any] = Field(default_factory=dict)
    agenda: list[Any] = Field(default_factory=list)
    pace: dict[str, Any] | None = None
    transcript: list["Said"] = Field(default_factory=list)
    asked: str | None = None
    """The field whose approved question was put."""
    question: list[Reply] = Field(default_factory=list)
    """Its last replies, to come back to after a digression."""
    doubts: dict[str, list[Any]] = Field(default_factory=dict)
    """The fields to ask about next, each with the values that the customer may have meant."""
    offered: list[Any] = Field(default_factory=list)
    """The values that the last question offered for `asked`."""
    ending: str | None = None
    reread: bool = False
    """`final_update` has run."""


class Choice(Entry):
    value: Any
    label: str
    details: dict[str, Any] = Field(default_factory=dict)


class Doubt(Entry):
    """A model's value that code could not derive from the customer's words."""

    value: Any
    """What the slot would hold."""
    part: Any
    """What the customer has to see of it, such as one field of a record."""
    has_source: bool = False
    """It reads something that the customer wrote. One that may be invented gets a question of its own."""


class Undo(Entry):
    tool: str
    args: dict[str, Any]
    flow: str


class Reviewing(Entry):
    """A card, under review or decided. Its moments are counts of `SessionState.runs`."""

    card: Card
    args: dict[str, Any]
    """What it was generated from, and the slots that say where it lands."""
    instruction: str | None = None
    decision: Literal["accept", "skip", "regenerate", "decline"] | None = None
    """What is about to be done with it."""
    outcome: Literal["accepted", "skipped"] | None = None
    """The decision that is in force, even while it is reopened."""
    kept: Any = None
    """The content that was accepted."""
    undo: Undo | None = None
    taking_back: str | None = None
    """While its undo runs, the response that is to tell of it, or ""."""
    place: Place = ()
    made_with: dict[str, Any] = Field(default_factory=dict)
    """The arguments of its `review` tool."""
    lands_with: dict[str, Any] | None = None
    """The arguments of its `apply` tool, once it has been decided."""
    wishes: list[list[str]] = Field(default_factory=list)
    """For each version, the instructions that led to it."""
    history: list[tuple[int, int]] = Field(default_factory=list)
    """Each change of wording that can be undone: its moment, and the version before it."""
    made: int = 0
    decided: int = 0
    reopened: int = 0
    is_own: bool = False
    """The customer wrote one of its versions."""
    fixed: bool = False
    """It can no longer be taken back."""
    stale: bool = False
    """A correction has sent the run back to before it."""


class Detour(Entry):
    """Where a run was when the customer went back to one of its cards."""

    place: Place
    phase: Literal["enter", "fill", "checked", "asked", "leave"]
    review: Reviewing | None = None


class Loss(Entry):
    """What a run lost when the session's secrets were forgotten."""

    slots: list[str] = Field(default_factory=list)
    """Some of them may be other runs'."""
    calls: list[str] = Field(default_factory=list)
    """The tools whose results cannot simply be renewed."""
    interviews: list[str] = Field(default_factory=list)
    """The finished ones that have lost a field."""
    answers: bool = False
    """Its open interview has lost one."""
    undos: list[str] = Field(default_factory=list)
    consent: bool = False
    restarts: bool = False
    """A card is gone, or a value of its context."""
    applied: bool = False
    """Such a card had been applied."""


class Frame(Entry):
    """One run of a flow on the dialogue stack."""

    run: int
    flow: str
    status: Literal["queued", "running", "interrupted"] = "queued"
    place: Place = ()
    phase: Literal["enter", "fill", "checked", "asked", "leave"] = "enter"
    context: dict[str, Any] = Field(default_factory=dict)
    held: dict[str, Any] = Field(default_factory=dict)
    """Its slots while it is not running, so that runs never see each other's changes."""
    derived: dict[str, list[str]] = Field(default_factory=dict)
    """While it is interrupted, the slots that each of its reads had set."""
    inherited: list[str] = Field(default_factory=list)
    """Slots of the flows that linked here, which end with this one."""
    trail: list[tuple[Place, str]] = Field(default_factory=list)
    """The steps passed, each with its digest. A step in a loop stands where it was last passed."""
    skipped: list[str] = Field(default_factory=list)
    consent: Consent | None = None
    terms: tuple[str, str] | None = None
    """While a confirmation or a card waits: digests of the flow's guard, and of what a yes agrees to."""
    visits: dict[str, int] = Field(default_factory=dict)
    """Finished attempts at each write step."""
    written: list[str] = Field(default_factory=list)
    """The write steps that are done, which a rewind must not repeat."""
    used: list[str] = Field(default_factory=list)
    """The steps whose values those writes used, which a rewind must not clear."""
    frozen: list[str] = Field(default_factory=list)
    """The slots that a finished write has used."""
    wrote: bool = False
    """A write that the customer agreed to is done."""
    irreversible: bool = False
    """One of those has no undo."""
    undos: list[Undo] = Field(default_factory=list)
    settled: dict[str, Any] = Field(default_factory=dict)
    """The interview steps that are over. A session from an earlier release also has its cards here."""
    interview: Interviewing | None = None
    review: Reviewing | None = None
    cards: list[Reviewing] = Field(default_factory=list)
    """The run's cards that do not wait."""
    detours: list[Detour] = Field(default_factory=list)
    options: dict[str, list[Choice]] = Field(default_factory=dict)
    doubts: dict[str, Doubt] = Field(default_factory=dict)
    """The values that wait to be read back, and are not in their slots."""
    unseen: dict[str, Doubt] = Field(default_factory=dict)
    """Those that are in their slots for now, because a confirmation is going to show them."""
    notes: dict[str, str] = Field(default_factory=dict)
    part: str | None = None
    """The field of a record that is being asked for, such as `passengers.2.born`."""
    loss: Loss | None = None

    def __eq__(self, other: object) -> bool:
        return self is other


class Fetched(Entry):
    """The fields that one tool call supplied."""

    name: str
    tool: str
    run: int
    args: dict[str, Any]
    data: Any
    at: datetime
    write: bool = False
    expired: bool = False
    lasting: bool = False
    """An interview's artifact, which no write makes untrue."""
    composed: list[str] = Field(default_factory=list)
    """The paths in it that a model wrote."""
    slots: list[str] = Field(default_factory=list)
    """The slots set from it, which expire with it."""
    kept: list[str] = Field(default_factory=list)
    """The slots set from it that a write has used. They keep their values, and expire only for guards."""
    viewer: str | None = None
    """For a policy's result, the id of the customer that it was fetched for, or empty for nobody."""
    unproven: list[str] = Field(default_factory=list)
    """The ids that a public read was merely given, which its result does not make the customer's."""


class SignInState(Entry):
    """How far sign-in has come. Nothing that is said can undo it, not even a restart."""

    customer: dict[str, Any] | None = None
    """The `id`, and whatever else the sign-in tool returned."""
    failures: int = 0
    given_up: bool = False
    """A sign-in has ended without one, so the next is asked for only when something needs it."""

    @property
    def is_blank(self) -> bool:
        return self.customer is None and not any(vars(self).values())


class Ended(Entry):
    """The last flow to end, so that "make it 70" and "and savings?" still mean something."""

    flow: str
    slots: dict[str, Any]
    wrote: bool
    frame: Frame | None = None
    """The run, if its cards can still be undone or reopened."""


class Said(Entry):
    model_config = ConfigDict(frozen=True)

    speaker: Literal["customer", "assistant", "human"]
    text: str
    at: datetime

    @cached_property
    def dumped(self) -> dict[str, Any]:
        """The history is most of a session, and several nodes of each turn dump it unchanged."""
        values: dict[str, Any] = encode(self.model_dump())
        return values


class Reminder(Entry):
    """Something that the assistant is to say or start by itself."""

    at: datetime
    name: str = ""
    say: str | None = None
    start: str | None = None
    intent: str | None = None
    """For a Rasa reminder: it starts the flow that has this `nlu_trigger`."""
    values: dict[str, Any] = Field(default_factory=dict)
    cancel_on_message: bool = False
    silence: int | None = None
    """For a reaction to silence, the run whose question waits."""
    stop: bool = False

    @property
    def label(self) -> str:
        return self.name or self.say or self.start or self.intent or "stop"


class SessionState(Entry):
    uid: str = Field(default_factory=lambda: uuid4().hex)
    turns: int = 0
    runs: int = 0
    stack: list[Frame] = Field(default_factory=list)
    slots: dict[str, Any] = Field(default_factory=dict)
    """Slots that differ from their initial value."""
    shared: list[str] = Field(default_factory=list)
    """Those whose value is no one run's answer: the host or a tool set it, or a flow persisted it."""
    fetched: list[Fetched] = Field(default_factory=list)
    ended: Ended | None = None
    history: list[Said] = Field(default_factory=list)
    last_replies: list[Reply] = Field(default_factory=list)
    outdated: int = 0
    """How many of them came before a write, or are older than a field may be."""
    asking: int | None = None
    """The run whose question was the very last thing said."""
    spoke: int = 0
    """The turn that the last replies belong to."""
    agreed: bool = False
    """That turn's message was a yes to a confirmation or a card."""
    misses: int = 0
    guidelines: list[str] = Field(default_factory=list)
    """Those that applied to the last message."""
    spent: list[str] = Field(default_factory=list)
    """The apply-once guidelines that have applied."""
    secret_shapes: list[str] = Field(default_factory=list)
    """The lengths of the codes that the customer has given, by which one that is typed again is known."""
    outlasting: list[str] = Field(default_factory=list)
    """The slots and interviews' fields with a secret that later flows may read. They are not forgotten."""
    sign_in: SignInState = Field(default_factory=lambda: SignInState())
    paused: bool = False
    auto_review: bool = False
    language: str | None = None
    """The language that the customer's messages have shown, if the assistant has several."""
    seen: str | None = None
    """The id of the last message that was answered."""
    reminders: list[Reminder] = Field(default_factory=list)
    """The earliest first."""
    event_ids: list[str] = Field(default_factory=list)
    """Those of a plain graph's latest events. A desk keeps every id, with its turn."""
    heard: datetime | None = None
    """When the conversation last moved, if the assistant has spoken by itself since."""
    crossed: bool = False
    """It did so while a yes may have been on its way to something else."""

    @property
    def buttons(self) -> list[Button]:
        """Those of the last replies, without their question's mark."""
        buttons = (button for reply in self.last_replies for button in reply.buttons)
        return [Button(title=button.title, payload=unmarked(button.payload)) for button in buttons]

    def dump(self) -> dict[str, Any]:
        # To tell whether a field has its default, pydantic would make a new uid and a new sign-in.
        apart = {"history", "uid", *(["sign_in"] if self.sign_in.is_blank else [])}
        values = encode(self.model_dump(exclude_defaults=True, exclude=apart))
        history = {"history": [said.dumped for said in self.history]} if self.history else {}
        return {"format": FORMAT, "uid": self.uid, **values, **history}

    @classmethod
    def restore(cls, data: dict[str, Any] | None) -> "SessionState":
        if data and data.get("format", FORMAT) > FORMAT:
            raise StoreError(
                f"The session has format {data['format']}, from a newer cuecard. Upgrade to open it."
            )
        session = cls.model_validate(decode(data or {}))
        for said, dumped in zip(session.history, (data or {}).get("history", ()), strict=True):
            vars(said)["dumped"] = dumped
        return session
