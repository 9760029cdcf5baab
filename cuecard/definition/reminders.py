"""What the assistant may do with no message to answer."""

from typing import Self

from pydantic import Field, model_validator

from cuecard.definition.base import Part, Text

LONGEST_WAIT = 10 * 366 * 86_400


class Outreach(Part):
    say: Text | None = None
    """The response to send."""
    start: Text | None = None
    """The flow to start."""


class Silence(Outreach):
    """What to do, once, when a question has gone unanswered for a while."""

    seconds: float = Field(gt=0, le=LONGEST_WAIT)
    """How long after the question."""
    stop: bool = False
    """End the open flows, as when they expire."""

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if (self.say and self.start) or not (self.say or self.start or self.stop):
            raise ValueError("Give it `say: RESPONSE` or `start: FLOW`, or `stop: true`.")
        return self
