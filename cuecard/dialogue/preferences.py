"""What an assistant has learned of one customer, from the flows that they completed."""

from typing import Any

from pydantic import Field

from cuecard.core.record import Entry
from cuecard.definition.model import Definition

LEVELS = {10: "regular", 3: "returning", 0: "new"}
"""The familiarity that begins at each number of completed runs."""


class Preferences(Entry):
    runs: int = 0
    slots: dict[str, Any] = Field(default_factory=dict)
    """The latest value of each slot marked `remember`."""
    flows: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Each flow's last choices, the latest flow last."""

    @property
    def familiarity(self) -> str:
        return next(level for least, level in LEVELS.items() if self.runs >= least)

    def learn(self, flow: str, values: dict[str, Any]) -> None:
        self.runs += 1
        if values:
            self.slots |= values
            self.flows = {**{k: v for k, v in self.flows.items() if k != flow}, flow: values}

    def choices(self, definition: Definition, flow: str) -> dict[str, Any]:
        """What may be offered for a flow: its own last choices, or else the latest made in any flow."""
        known = self.flows.get(flow, self.slots)
        steps = definition.collects(flow) if flow in definition.flows else {}
        wanted = [
            slot for slot, step in steps.items() if definition.slots[slot].remember and not step.always_asks
        ]
        return {slot: known[slot] for slot in wanted if slot in known}
