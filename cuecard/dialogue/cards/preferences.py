"""What an assistant has learned of one customer, from the flows that they completed."""

from typing import Any

from pydantic import Field

from cuecard.core.record import Entry
from cuecard.definition.model import Definition
from cuecard.definition.slots import Slot
from cuecard.dialogue.interview.artifact import Artifact

LEVELS = {10: "regular", 3: "returning", 0: "new"}
"""The familiarity that begins at each number of completed runs."""
MOST_STYLES = 50


class Preferences(Entry):
    runs: int = 0
    slots: dict[str, Any] = Field(default_factory=dict)
    """The latest value of each slot marked `remember`."""
    flows: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Each flow's last choices, the latest flow last."""
    steady: dict[str, list[str]] = Field(default_factory=dict)
    """For each flow, the slots that had the same value in its last two runs."""
    style: dict[str, dict[str, str]] = Field(default_factory=dict)
    """What the customer has asked of cards, by title and aspect. Under "" is what holds for every card."""

    @property
    def familiarity(self) -> str:
        return next(level for least, level in LEVELS.items() if self.runs >= least)

    def learn(self, flow: str, values: dict[str, Any]) -> None:
        self.runs += 1
        if values:
            last = self.flows.get(flow, {})
            self.steady[flow] = [slot for slot, value in values.items() if last.get(slot) == value]
            self.slots |= values
            self.flows = {**{k: v for k, v in self.flows.items() if k != flow}, flow: values}

    def learn_style(self, title: str, aspects: dict[str, str]) -> None:
        """A headline and an itinerary share a tone, but not a length."""
        for aspect, words in aspects.items():
            key = title if aspect == "length" or title.casefold() in words.casefold() else ""
            self.style[key] = self.style.pop(key, {}) | {aspect: words}
        self.style = dict(list(self.style.items())[-MOST_STYLES:])

    def style_for(self, title: str) -> str | None:
        """The instruction for a card of which the customer has asked nothing yet."""
        return "; ".join((self.style.get("", {}) | self.style.get(title, {})).values()) or None

    def allowed_by(self, definition: Definition) -> "Preferences":
        """A copy with only what the definition, which may have changed since, allows to be remembered."""

        def kept(values: dict[str, Any]) -> dict[str, Any]:
            slots = definition.slots
            wanted = [name for name in values if name in slots and slots[name].remember]
            public = {name: _public(slots[name], values[name]) for name in wanted}
            return {name: value for name, value in public.items() if value is not None}

        flows = {flow: choices for flow, values in self.flows.items() if (choices := kept(values))}
        steady = {flow: slots for flow, slots in self.steady.items() if flow in flows}
        return self.model_copy(update={"slots": kept(self.slots), "flows": flows, "steady": steady})

    def choices(self, definition: Definition, flow: str) -> dict[str, Any]:
        """What may be offered for a flow: its own last choices, and for the rest the latest in any flow."""
        known = self.slots | self.flows.get(flow, {})
        steps = definition.collects(flow) if flow in definition.flows else {}
        wanted = [
            slot for slot, step in steps.items() if definition.slots[slot].remember and not step.always_asks
        ]
        return {slot: known[slot] for slot in wanted if slot in known}


def _public(slot: Slot, value: Any) -> Any:
    """The value without its sensitive parts, or None if nothing is left."""
    if slot.sensitive:
        return None
    if slot.type == "list":
        items = (_public(slot.item, item) for item in (value if isinstance(value, list) else ()))
        return [item for item in items if item is not None] or None
    if slot.model:
        return _only(
            value, [path for path, view in Artifact(slot.model).fields.items() if not view.sensitive]
        )
    return value


def _only(record: Any, paths: list[str]) -> dict[str, Any] | None:
    kept = {}
    for key, value in record.items() if isinstance(record, dict) else ():
        inner = [path.partition(".")[2] for path in paths if path.startswith(f"{key}.")]
        kept[key] = value if key in paths else _only(value, inner)
    return {key: value for key, value in kept.items() if value is not None} or None
