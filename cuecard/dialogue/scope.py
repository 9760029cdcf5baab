"""The values that templates, predicates and arguments may read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from cuecard.core.session import Fetched, Frame, SessionState
from cuecard.core.templates import ExpiredError
from cuecard.dialogue.resources import DialogueResources


def fields_of(call: Fetched) -> Any:
    """A call's result, with its arguments beside the fields so that a reply can say what was asked for."""
    return call.args | call.data if isinstance(call.data, dict) and call.data else call.data


def approved_part(call: Fetched) -> Any:
    """A result without the fields that a model wrote."""
    return _without(call.data, call.composed) if call.composed else call.data


def _without(data: Any, paths: list[str]) -> Any:
    if not isinstance(data, dict):
        return data
    inner = {key: [path.partition(".")[2] for path in paths if path.startswith(f"{key}.")] for key in data}
    return {key: _without(value, inner[key]) for key, value in data.items() if key not in paths}


@dataclass(frozen=True, eq=False)
class Slots(Mapping[str, Any]):
    """Every slot's value. Reading one that has expired raises `ExpiredError`, unless `stale` allows it."""

    resources: DialogueResources
    session: SessionState
    overlay: Mapping[str, Any] = field(default_factory=dict)
    stale: bool = False
    kept_expire: bool = False
    """Even a slot that a write has used expires with the read that set it."""

    def __getitem__(self, name: str) -> Any:
        if name in self.overlay:
            return self.overlay[name]
        if name not in self:
            raise KeyError(name)
        for fetched in () if self.stale else self.session.fetched:
            if fetched.expired and (name in fetched.slots or (self.kept_expire and name in fetched.kept)):
                raise ExpiredError(fetched.name)
        return self.session.slots.get(name, self.resources.initial.get(name))

    def __contains__(self, name: object) -> bool:
        return name in self.resources.definition.slots

    def __iter__(self) -> Iterator[str]:
        return iter(self.resources.definition.slots)

    def __len__(self) -> int:
        return len(self.resources.definition.slots)


@dataclass(frozen=True, eq=False)
class Scope(Mapping[str, Any]):
    """`slots`, `context` and `std`, then each slot and each tool's result by its bare name."""

    slots: Slots
    frame: Frame | None
    given: Mapping[str, Any]
    approved: bool = False
    """Leave out the fields of an artifact that a model wrote."""

    def fetched(self, name: str) -> Fetched | None:
        """The run's own call of that name, or else the latest. One run never sees another's write."""
        calls = [call for call in reversed(self.slots.session.fetched) if call.name == name]
        if self.frame is None:
            return next(iter(calls), None)
        own = (call for call in calls if call.run == self.frame.run)
        return next(own, None) or next((call for call in calls if not call.write), None)

    def __getitem__(self, name: str) -> Any:
        if name in self.given:
            return self.given[name]
        if name == "slots":
            return self.slots
        if name == "context":
            return self.frame.context if self.frame else {}
        if call := self.fetched(name):
            if call.expired and not self.slots.stale:
                raise ExpiredError(name)
            return approved_part(call) if self.approved and call.composed else fields_of(call)
        return self.slots[name]

    def __contains__(self, name: object) -> bool:
        known = name in self.given or name in ("slots", "context") or name in self.slots
        return known or self.fetched(str(name)) is not None

    def __iter__(self) -> Iterator[str]:
        names = [*self.given, "slots", "context", *self.slots, *(c.name for c in self.slots.session.fetched)]
        return (name for name in dict.fromkeys(names) if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)
