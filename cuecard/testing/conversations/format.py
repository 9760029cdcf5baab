"""What a test file may hold."""

import re
from dataclasses import fields
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from cuecard.core.commands import parse_command
from cuecard.core.record import Status
from cuecard.definition.base import Many, Part, Text
from cuecard.definition.model import LocaleName
from cuecard.definition.reminders import LONGEST_WAIT, Outreach
from cuecard.rasa.events import result_of
from cuecard.tools.api import Result


def _bare(key: str) -> BeforeValidator:
    """Lets a mapping be written as the value of `key` alone."""
    return BeforeValidator(lambda data: {key: data} if isinstance(data, str | list) else data)


def _pattern(source: str) -> str:
    try:
        re.compile(source)
    except re.error as error:
        raise ValueError(f"This is not a regular expression: {error}. Put \\ before ( [ * + or ?.") from None
    return source


def _command(text: str) -> str:
    # The guards report what is not allowed; here only the syntax counts.
    parse_command(text)
    return text


def _rejoined(commands: Any) -> Any:
    """Inside `[...]`, YAML cuts an unquoted `SetSlot(amount, 65)` at its comma."""
    if not isinstance(commands, list):
        return commands
    whole: list[Any] = []
    for piece in commands:
        if whole and isinstance(last := whole[-1], str) and "(" in last and not last.endswith(")"):
            whole[-1] = f"{last}, {piece}"
        else:
            whole.append(piece)
    return whole


def _merged(entries: Any) -> Any:
    """Rasa writes a mapping as a list of one-key mappings."""
    if isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries):
        return {key: value for entry in entries for key, value in entry.items()}
    return {} if entries is None else entries


def _said(text: Any) -> Any:
    return str(text).lower() if isinstance(text, bool) else text


def moment(text: Any) -> datetime:
    try:
        return datetime.fromisoformat(str(text))
    except ValueError:
        raise ValueError(f"'{text}' is not a date and time. Write it like 2031-03-14T09:30:00.") from None


Commands = Annotated[Many[Annotated[str, AfterValidator(_command)]], BeforeValidator(_rejoined)]
Values = Annotated[dict[str, Any], BeforeValidator(_merged)]
Named = Annotated[dict[str, Values], BeforeValidator(_merged)]


class FlowsStarted(Part):
    operator: Literal["all", "any"] = "all"
    flow_ids: Annotated[Many[Text], Field(min_length=1)]


class FlowEnded(Part):
    flow_id: Text
    flow_step_id: str | None = None


class SlotSet(Part):
    name: Text
    value: Any = None
    """Left out, any value will do. Null is a reset."""


class ButtonShown(Part):
    title: str | None = None
    payload: str | None = None


class Uttered(Part):
    utter_name: str | None = None
    text_matches: Annotated[str, AfterValidator(_pattern)] | None = None
    buttons: Many[ButtonShown] = Field(default_factory=list)

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.utter_name or self.text_matches or self.buttons):
            raise ValueError("This would match any reply. Give it `utter_name`, `text_matches` or `buttons`.")
        return self


class Called(Part):
    name: Text
    args: dict[str, Any] = Field(default_factory=dict)
    outcome: Status | None = None


class CardShown(Part):
    title: Text
    content: Any = None
    """Left out, any content will do."""
    status: Literal["pending", "accepted", "skipped", "discarded"] = "pending"


class Relevant(Part):
    threshold: float = Field(default=0.5, ge=0, le=1)
    utter_name: str | None = None
    utter_source: str | None = None


class Grounded(Relevant):
    ground_truth: str | None = None


class Assertion(Part):
    flow_started: Annotated[FlowsStarted, _bare("flow_ids")] | None = None
    flow_completed: Annotated[FlowEnded, _bare("flow_id")] | None = None
    flow_cancelled: Annotated[FlowEnded, _bare("flow_id")] | None = None
    pattern_clarification_contains: Many[Text] | None = None
    slot_was_set: Many[Annotated[SlotSet, _bare("name")]] | None = None
    slot_was_not_set: Many[Annotated[SlotSet, _bare("name")]] | None = None
    action_executed: Text | None = None
    bot_uttered: Annotated[Uttered, _bare("utter_name")] | None = None
    bot_did_not_utter: Annotated[Uttered, _bare("utter_name")] | None = None
    tool_called: Annotated[Called, _bare("name")] | None = None
    tool_not_called: Annotated[Called, _bare("name")] | None = None
    card_shown: Annotated[CardShown, _bare("title")] | None = None
    field_is: Values | None = None
    generative_response_is_relevant: Relevant | None = None
    generative_response_is_grounded: Grounded | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if len(self.model_fields_set) != 1 or not getattr(self, self.kind):
            raise ValueError("An assertion is one key with a value. Write each as its own list item.")
        return self

    @property
    def kind(self) -> str:
        return next(iter(self.model_fields_set))


class Notified(Outreach):
    values: Values = Field(default_factory=dict)


class FromHost(Part):
    """The fields of `Context` by which a host takes part in a turn."""

    slots: Values | None = None
    event: Literal["take_over", "hand_back", "tick", "reminders"] | None = None
    review: Literal["manual", "auto"] | None = None
    human_reply: str | None = None
    notify: dict[str, Any] | None = None


class RecordedCall(Part):
    """What a tool answered once."""

    tool: Text
    args: dict[str, Any] = Field(default_factory=dict)
    outcome: Status = "done"
    result: Any = None
    extras: dict[str, Any] = Field(default_factory=dict)
    """The other arguments of its `Result`, or those of its `Refusal`."""
    error: str = ""

    @model_validator(mode="after")
    def _is_a_result(self) -> Self:
        known = [field.name for field in fields(Result) if field.name != "data"]
        for name in self.extras.keys() - known if self.outcome == "done" else ():
            raise ValueError(f"A result has no `{name}`. Its extras are {', '.join(known)}.")
        return self


_READING = {"commands", "draft"}
USER_KEYS = {"user", "host", "calls", "assertions", "assertion_order_enabled", "metadata", "now", *_READING}
_TURNS = {"user", "wait", "notify", "host"}


class Step(Part):
    """What the customer says, a wait, an event, or one expectation about the turn before it."""

    user: Annotated[str, BeforeValidator(_said)] | None = None
    wait: float | None = Field(default=None, gt=0, le=LONGEST_WAIT)
    """Lets this many seconds pass, in which reminders fire."""
    notify: Annotated[Notified, _bare("say")] | None = None
    """An event from the host."""
    host: FromHost | None = None
    """Beside `user`, or as a turn with no message."""
    commands: Commands | None = None
    draft: Text | None = None
    """Stands in for the model's draft of an open reply."""
    calls: Many[RecordedCall] = Field(default_factory=list)
    """What tools answer, from this step on."""
    assertions: Many[Assertion] = Field(default_factory=list)
    assertion_order_enabled: bool = False
    metadata: str | None = None
    now: Annotated[datetime, BeforeValidator(moment)] | None = None
    """Moves the clock, from this step on."""
    utter: Text | None = None
    bot: Text | None = None
    slot_was_set: Many[str | dict[str, Any]] | None = None
    slot_was_not_set: Many[str | dict[str, Any]] | None = None
    tool_called: Annotated[Called, _bare("name")] | None = None
    tool_not_called: Annotated[Called, _bare("name")] | None = None
    card_shown: Annotated[CardShown, _bare("title")] | None = None
    field_is: Values | None = None

    @property
    def is_turn(self) -> bool:
        return any(getattr(self, key) is not None for key in _TURNS)

    @model_validator(mode="before")
    @classmethod
    def _not_an_assertion(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key in Assertion.model_fields and key not in cls.model_fields:
                raise ValueError(f"`{key}` is an assertion. List it under the `user` step's `assertions`.")
        return data

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        keys = self.model_fields_set
        if "user" in keys and self.user is None:
            raise ValueError('`user` has no text. Write `user: ""` for an empty message.')
        if "user" in keys and keys <= USER_KEYS:
            return self
        if self.is_turn and len(keys & _TURNS) == 1 and keys - _TURNS <= USER_KEYS - _READING:
            return self
        if "user" not in keys and keys & USER_KEYS:
            raise ValueError(f"`{min(keys & USER_KEYS)}` belongs to a `user` step. Remove its dash.")
        if len(keys) != 1 or not getattr(self, min(keys)):
            raise ValueError("A step is `user` or one expectation with a value. Start each with a dash.")
        return self


class Case(Part):
    test_case: Text
    steps: list[Step] = Field(min_length=1)
    fixtures: Many[str] = Field(default_factory=list)
    metadata: str | None = None
    customer: str | dict[str, Any] | None = None
    locale: LocaleName | None = None
    variables: Values = Field(default_factory=dict)
    channel: str | None = None
    real_writes: bool = True
    """If false, a write with no stub and no recorded call fails instead of running."""
    now: Annotated[datetime, BeforeValidator(moment)] | None = None


class Stub(Part):
    """What a tool does instead of running."""

    events: Many[dict[str, Any]] = Field(default_factory=list)
    responses: Many[dict[str, Any]] = Field(default_factory=list)
    result: Any = None
    refuse: str | dict[str, Any] | None = None
    """The reason, or the keys of a `Refusal`."""
    error: str | None = None

    @model_validator(mode="after")
    def _is_a_reply(self) -> Self:
        if sum((bool(self.events or self.responses or self.result), bool(self.refuse), bool(self.error))) > 1:
            raise ValueError("A stub answers, refuses or fails, not several. Keep one.")
        try:
            result_of(self.events, self.responses, {})
        except (KeyError, TypeError):
            raise ValueError("A slot event needs `name`, and a button needs `title`.") from None
        return self


class TestFile(Part):
    """The cases stay raw here, so that a mistake in one hides none in another."""

    test_cases: Many[Any] = Field(default_factory=list)
    fixtures: Named = Field(default_factory=dict)
    metadata: Named = Field(default_factory=dict)
    stub_custom_actions: Annotated[dict[str, Stub | None], BeforeValidator(_merged)] = Field(
        default_factory=dict
    )
    llm_judge: Any = None
