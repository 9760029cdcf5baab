"""Flows and their steps."""

from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, StringConstraints, Tag, field_validator, model_validator

from cuecard.definition.base import Condition, Jinja, Many, Mode, Part, Rejection, Text
from cuecard.definition.reminders import LONGEST_WAIT, Outreach, Silence

END = "END"
ConsentRule = Literal["understood", "plain"]


class Fixed(Part):
    """An argument that is the same on every call."""

    value: Any
    """The argument's value."""


Argument = Annotated[str, StringConstraints(strict=True, pattern=r"^[^\W\d][\w-]*(\.[\w-]+)*$")] | Fixed
"""A path such as `slots.amount` or `quote.price`, or `{value: ...}`."""


class BaseStep(Part):
    id: str | None = None
    """A name for `next` to refer to."""
    next: "Next | None" = None
    """A step's id, `END`, a list of steps or a list of branches. By default the following step."""
    description: str = ""
    """What the step is for."""
    title: Jinja | None = None
    """Shows the step in the flow's checklist."""
    note: Jinja | None = None
    """What the checklist says of the step once it is done."""
    metadata: dict[str, Any] = Field(default_factory=dict)
    """The author's own data about the step."""


class ToolStep(BaseStep):
    undo: str | None = None
    """The tool that takes this step's write back if the flow is cancelled."""
    args: dict[str, Argument] = Field(default_factory=dict)
    """Where a tool's arguments come from, when not from the slots of the same name."""

    @property
    def sources(self) -> dict[str, tuple[str, ...]]:
        """The path that each argument in `args` is read from, fixed values aside."""
        return {name: tuple(a.split(".")) for name, a in self.args.items() if isinstance(a, str)}


class Action(ToolStep):
    """Send a response, call a tool or run a built-in action."""

    action: Text
    """The name of the response, tool or built-in action."""
    alias: str | None = Field(default=None, alias="as")
    """The name of the result in templates. By default the tool's."""


class Review(ToolStep):
    """Show a read-only tool's output as a card, and wait for it to be accepted, changed or skipped."""

    review: Text
    """The read-only tool whose output the card shows."""
    into: str | None = None
    """The slot that takes the accepted content."""
    apply: str | None = None
    """The write that saves the accepted content. Accepting the card is the consent."""
    consent: ConsentRule | None = None
    """Which replies accept the card. By default as the assistant's `consent` says."""


class Conduct(BaseStep):
    """Hold an interview. Authors write `call`, since each interview is also a flow of this one step."""

    interview: Text
    """The interview's name."""


class Options(Part):
    """Choices that come from a tool's result."""

    source: str = Field(alias="from")
    """The path of a list, such as `search.flights`."""
    value: str | None = None
    """The field of each item that the slot takes. By default the item itself."""
    label: Jinja | None = None
    """A field's name, or a template over `item`. By default the value."""
    empty: str = "utter_no_options"
    """The reply when the list is empty. The flow then ends."""


class Collect(BaseStep):
    """Wait until a slot holds a valid value."""

    collect: Text
    """The slot to fill."""
    utter: str | None = None
    """The response that asks for it. By default `utter_ask_SLOT`."""
    ask_before_filling: bool = False
    """Always ask, even if the slot already has a value."""
    confirms: bool = False
    """This question is the customer's consent to the next write."""
    consent: ConsentRule | None = None
    """With `confirms`, which replies count as a yes. By default as the assistant's `consent` says."""
    options: Options | None = None
    """Choices to offer, taken from a tool's result."""
    optional: bool = False
    """The customer may skip the question."""
    reset_after_flow_ends: bool = True
    """False keeps the slot's value when the flow ends."""
    rejections: Many[Rejection] = Field(default_factory=list)
    """Rules that reject a value at this step, after the slot's own."""
    force_slot_filling: bool = False
    """While the question waits, nothing but an answer to it counts."""
    silence_timeout: Any = None
    """Rasa's key for voice. It has no effect."""
    dtmf: Any = None
    """Rasa's key for voice. It has no effect."""

    @model_validator(mode="after")
    def _consent_is_for_a_confirmation(self) -> Self:
        if self.consent and not self.confirms:
            raise ValueError("`consent` is for a confirmation: add `confirms: true`")
        return self

    @property
    def always_asks(self) -> bool:
        return self.ask_before_filling or self.confirms

    @property
    def question(self) -> str:
        return self.utter or f"utter_ask_{self.collect}"


class SetSlots(BaseStep):
    """Write values to slots."""

    set_slots: Many[dict[str, Any]]
    """Each slot with its value. Null clears the slot, and `{from: PATH}` copies a value."""

    @property
    def values(self) -> dict[str, Any]:
        return {slot: value for entry in self.set_slots for slot, value in entry.items()}

    @property
    def copies(self) -> dict[str, tuple[str, ...]]:
        """The slots that are written `{from: PATH}`, each with that path."""
        copied = {s: v for s, v in self.values.items() if isinstance(v, dict) and list(v) == ["from"]}
        return {slot: tuple(str(value["from"]).split(".")) for slot, value in copied.items()}


class Noop(BaseStep):
    """A place to branch."""

    noop: Literal[True]
    """Always true."""

    @model_validator(mode="after")
    def _branches(self) -> Self:
        if self.next is None:
            raise ValueError("A noop step only branches. Give it `next`.")
        return self


class CallFlow(BaseStep):
    """Run another flow, then carry on."""

    call: Text
    """The flow or interview to run."""


class Link(BaseStep):
    """End this flow and start another."""

    link: Text
    """The flow to start."""

    @model_validator(mode="after")
    def _is_last(self) -> Self:
        if self.next is not None:
            raise ValueError("A link never comes back. Remove `next`, or use `call`.")
        return self


class Remind(BaseStep, Outreach):
    """Have the assistant say a response or start a flow later, by itself."""

    remind: Jinja
    """The reminder's name. It replaces an earlier one of that name."""
    seconds: float = Field(default=0, ge=-LONGEST_WAIT, le=LONGEST_WAIT)
    """How long from now, or from `at`. A negative number is before `at`."""
    at: str | None = None
    """The path of a date and time, such as `slots.appointment`."""
    values: dict[str, Argument] = Field(default_factory=dict)
    """The response's values or the flow's slots, each read now from a path."""
    cancel_on_message: bool = False
    """Drop it if the customer writes first."""

    @model_validator(mode="after")
    def _says_what_and_when(self) -> Self:
        if bool(self.say) == bool(self.start):
            raise ValueError("A reminder has either `say: RESPONSE` or `start: FLOW`.")
        if self.at is None and self.seconds <= 0:
            raise ValueError("Say when it is due: `seconds: 3600`, or `at: slots.NAME`.")
        return self


class CancelReminder(BaseStep):
    """Drop a reminder, if it has yet to fire."""

    cancel_reminder: Jinja
    """The reminder's name."""


STEP_KEYS: dict[str, type[BaseStep]] = {
    "action": Action,
    "collect": Collect,
    "set_slots": SetSlots,
    "noop": Noop,
    "call": CallFlow,
    "link": Link,
    "review": Review,
    "interview": Conduct,
    "remind": Remind,
    "cancel_reminder": CancelReminder,
}


def _step_kind(step: Any) -> str | None:
    keys = step if isinstance(step, dict) else getattr(type(step), "model_fields", ())
    kinds = [kind.__name__ for key, kind in STEP_KEYS.items() if key in keys]
    return kinds[0] if len(kinds) == 1 else None


Step = Annotated[
    Annotated[Action, Tag("Action")]
    | Annotated[Collect, Tag("Collect")]
    | Annotated[SetSlots, Tag("SetSlots")]
    | Annotated[Noop, Tag("Noop")]
    | Annotated[CallFlow, Tag("CallFlow")]
    | Annotated[Link, Tag("Link")]
    | Annotated[Review, Tag("Review")]
    | Annotated[Conduct, Tag("Conduct")]
    | Annotated[Remind, Tag("Remind")]
    | Annotated[CancelReminder, Tag("CancelReminder")],
    Discriminator(
        _step_kind,
        custom_error_type="step_kind",
        custom_error_message=f"A step needs exactly one of the keys {', '.join(STEP_KEYS)}.",
    ),
]
Steps = Annotated[list[Step], Field(min_length=1)]


def _target_kind(target: Any) -> str:
    if not isinstance(target, list):
        return "Id"
    first = target[0] if target else None
    branches = isinstance(first, Branch) or (isinstance(first, dict) and {"if", "then", "else"} & set(first))
    return "Branches" if branches else "Steps"


Target = Annotated[
    Annotated[str, Tag("Id")] | Annotated[Steps, Tag("Steps")],
    Discriminator(lambda target: "Steps" if isinstance(target, list) else "Id"),
]


class Branch(Part):
    """`{if: ..., then: ...}`, or the closing `{else: ...}`."""

    condition: Condition | None = Field(default=None, alias="if")
    """The condition, written `if`."""
    then: Target | None = None
    """Where to go if it holds: a step's id, `END` or a list of steps."""
    otherwise: Target | None = Field(default=None, alias="else")
    """Where to go if no earlier branch holds, written `else`."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        given = [value is not None for value in (self.condition, self.then, self.otherwise)]
        if given not in ([True, True, False], [False, False, True]):
            raise ValueError("A branch is `{if: ..., then: ...}` or `{else: ...}`, each its own list item.")
        return self


Next = Annotated[
    Annotated[str, Tag("Id")] | Annotated[Steps, Tag("Steps")] | Annotated[list[Branch], Tag("Branches")],
    Discriminator(_target_kind),
]


class FlowWords(Part):
    name: str
    """What customers call the flow in this language."""


class Flow(Part):
    """A business process: the steps that the assistant follows to do one thing for a customer."""

    description: Text
    """What the flow does for the customer. The model and the local reader choose by it."""
    steps: Steps
    """The steps, run in order unless one has a `next`."""
    name: str | None = None
    """What customers call the flow. By default its key, with spaces."""
    examples: Many[Text] = Field(default_factory=list)
    """Things a customer says to start it."""
    guard: Condition = Field(default=True, alias="if")
    """A condition, written `if`. While it is false, only `call` and `link` can start the flow."""
    mode: Mode | None = None
    """Tightens the assistant's mode while the flow is active."""
    always_include_in_prompt: bool = False
    """Show the flow to the model even when it is not on the shortlist."""
    nlu_trigger: Many[str] = Field(default_factory=list)
    """Payloads, without their slash, that start it."""
    persisted_slots: Many[str] = Field(default_factory=list)
    """Slots that keep their values when the flow ends. Others that it collects or sets are reset."""
    run_pattern_completed: bool = True
    """False leaves out "anything else?" after the flow."""
    on_silence: Many[Silence] | None = None
    """What to do when one of its questions goes unanswered. By default the assistant's own."""
    translation: dict[str, FlowWords] = Field(default_factory=dict)
    """The flow's `name` in other languages, by language code."""

    @field_validator("nlu_trigger", mode="before")
    @classmethod
    def _intent_names(cls, triggers: Any) -> Any:
        """Rasa writes `{intent: NAME}` or `{intent: {name: NAME}}`."""
        for key in ("intent", "name"):
            if isinstance(triggers, list):
                triggers = [item.get(key, item) if isinstance(item, dict) else item for item in triggers]
        return triggers


def is_pattern(flow: str) -> bool:
    return flow.startswith("pattern_")
