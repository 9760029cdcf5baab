"""What requests and answers hold. A request with any other field is refused."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, StrictBool

from cuecard.core.errors import CuecardError
from cuecard.core.record import Card, Reply, Task
from cuecard.definition.model import LocaleName
from cuecard.feedback.loop import LONGEST_COMMENT
from cuecard.stores.sessions import checked_id, customer_id


def _usable(check: Any) -> AfterValidator:
    def validate(value: Any) -> Any:
        try:
            check(value)
        except CuecardError as error:
            raise ValueError(str(error)) from None
        return value

    return AfterValidator(validate)


Customer = Annotated[str | dict[str, Any], _usable(customer_id)]
MessageId = Annotated[str, _usable(lambda id: checked_id(id, "message"))]
SenderId = Annotated[str, Field(max_length=190), _usable(lambda id: checked_id(id, "sender"))]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Guest(Body):
    locale: LocaleName | None = Field(default=None, examples=["en_GB"])
    """Such as en_GB or zh."""


class Identity(Guest):
    customer: Customer | None = Field(default=None, examples=["c-42"])
    """The customer's id, or an object with `id`, `name` and whatever else tools need."""
    variables: dict[str, Any] | None = Field(default=None, examples=[{}])
    channel: str | None = Field(default=None, examples=["web"])


class Message(Body):
    text: str = Field(examples=["What can you do?"])
    """The customer's words, or a button's payload."""
    id: MessageId | None = Field(default=None, examples=["m1"])
    """Choose one for each message. Sent again with the same id, it gets the same answer and runs once."""
    last_turn: int | None = Field(default=None, ge=0, lt=2**31, examples=[1])
    """The `number` of the last turn that the customer had been shown. A yes cannot answer a later one."""


class HumanReply(Body):
    text: str = Field(pattern=r"\S", examples=["Hello, how can I help?"])
    id: MessageId | None = Field(default=None, examples=["r1"])
    """Sent again with the same id, it is said once."""


class Notification(Body):
    say: str | None = Field(default=None, examples=["utter_greet"])
    """The response to send."""
    start: str | None = Field(default=None, examples=[None])
    """The flow to start, in place of `say`."""
    values: dict[str, JsonValue] = Field(default_factory=dict, examples=[{}])
    """The response's values, or the flow's slots."""
    id: MessageId | None = Field(default=None, examples=["e1"])
    """Sent again with the same id, it happens once."""
    at: datetime | None = Field(default=None, examples=[None])
    """When. By default at once. A time with no zone is in the assistant's."""
    name: str | None = Field(default=None, max_length=200, examples=[None])
    """It replaces a waiting reminder of this name, and can be cancelled by it."""
    cancel_on_message: StrictBool = False
    """Drop it if the customer writes first."""


class ReminderName(Body):
    name: str = Field(min_length=1, examples=["visit"])


class Resumption(Body):
    value: JsonValue = Field(default=None, examples=[True])
    """What the waiting `interrupt()` returns."""


class Settlement(Body):
    write: Annotated[str, _usable(lambda id: checked_id(id, "write"))]
    """Its `id` in the list of unsettled writes."""
    happened: StrictBool
    text: str | None = None
    """What the customer is told, in place of the approved response."""


class ReviewChoice(Body):
    mode: Literal["manual", "auto"]


class Rating(Body):
    good: bool
    comment: str | None = Field(default=None, max_length=LONGEST_COMMENT, examples=["That was quick."])


class Opened(Body):
    id: str
    token: str
    """It opens this session and no other. Only its hash is kept."""
    expires: datetime
    """Renew the token before then."""


class InterviewProgress(Body):
    name: str
    over: bool
    filled: int
    total: int
    turns_left: int | None


class PublicTurn(Body):
    """The part of a turn that a customer may see."""

    number: int
    replies: list[Reply]
    flow: str | None
    paused: bool
    """A person has the session. Their replies come on the event stream."""
    cards: list[Card]
    checklist: list[Task]
    interview: InterviewProgress | None


class PastTurn(PublicTurn):
    message: str | None
    at: str


class Health(Body):
    database: Literal["ok", "unavailable"]
    embeddings: Literal["failing"] | None = None
    """Present while the embedding model does not answer."""
    model: Literal["ok", "failing", "none"]
    """Judged by this worker's latest call. Buttons and the local reader work while it fails."""
