"""What the trusted side says about one call. Nothing here can come from the customer or the model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from typing import Any, Literal
from uuid import UUID

from pydantic.json_schema import SkipJsonSchema

from cuecard.core.commands import Command


@dataclass(frozen=True)
class Context:
    """What the trusted side says about one call."""

    customer: str | Mapping[str, Any] | None = None
    """The customer's id, or a mapping with `id`, `name` and anything else that tools and templates need."""
    locale: str | None = None
    """Such as `en_GB`. It decides how values are read and shown."""
    variables: Mapping[str, Any] = field(default_factory=dict)
    """Values for `std.variables`."""
    clock: SkipJsonSchema[Callable[[], datetime] | None] = None
    """Gives the time, with a zone."""
    channel: str | None = None
    """Chooses among a response's variations."""
    metadata: Mapping[str, Any] = field(default_factory=dict)
    """Passed to tools as it is."""
    commands: Sequence[Command | str] | None = None
    """Stands in for the model's reading of this message, and meets the same guards."""
    draft: str | None = None
    """Stands in for the model's draft of an open reply."""
    last_shown: str | None = None
    """What the customer saw last, if a host may have spoken since. A yes to that is not consent."""
    last_turn: int | None = None
    """The number of the last turn that the customer had been shown. A yes cannot answer a later one."""
    slots: Mapping[str, Any] = field(default_factory=dict)
    """Set before the message is read."""
    event: Literal["take_over", "hand_back", "tick", "reminders"] | None = None
    """What has happened, in a call that has no message."""
    review: Literal["manual", "auto"] | None = None
    """Switches how this session's cards are accepted."""
    human_reply: str | None = None
    """What a person who has the session says to the customer."""
    notify: Mapping[str, Any] | None = None
    """An event from the host: the arguments of `Session.notify`, or `{"cancel": NAME}` for a reminder."""

    def __post_init__(self) -> None:
        for name, kind, form in (
            (
                "customer",
                str | int | UUID | Mapping,
                'an id, or a mapping such as {"id": "c1", "name": "Li"}',
            ),
            ("last_turn", int, "a turn's number"),
            ("locale", str, 'text such as "en_GB"'),
            ("variables", Mapping, "a mapping"),
            ("slots", Mapping, "a mapping"),
            ("notify", Mapping, 'a mapping such as {"say": "utter_shipped"}'),
            ("clock", Callable, "a function that gives the time"),
        ):
            if (value := getattr(self, name)) is not None and not isinstance(value, kind):  # type: ignore[arg-type]
                raise TypeError(f"The context's {name} is {form}, not {value!r}.")

    @classmethod
    def of(cls, given: Any) -> "Context":
        """Our part of a context, which may be a host graph's own mapping or object."""
        if isinstance(given, cls):
            return given
        names = [f.name for f in fields(cls)]
        values: Mapping[str, Any] = (
            given if isinstance(given, Mapping) else {name: getattr(given, name, None) for name in names}
        )
        return cls(**{name: values[name] for name in names if values.get(name) is not None})

    @property
    def profile(self) -> dict[str, Any]:
        """The customer as a mapping whose `id` may be None."""
        if isinstance(self.customer, Mapping):
            return {"id": None, **self.customer}
        return {"id": self.customer}

    def now(self) -> datetime:
        moment = self.clock() if self.clock else datetime.now(UTC)
        if moment.tzinfo is None:
            raise ValueError("The clock must give a time with a zone, as datetime.now(UTC) does.")
        return moment
