"""What the dialogue needs to know of an assistant. It is the same for every session."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from cuecard.core.errors import UnreadableError
from cuecard.definition.checks import Signature
from cuecard.definition.model import Definition
from cuecard.language.values import coerce

HANDOFF = "on_handoff"
"""The tool that passes a session to a person."""
ROUTED = "route_session_to_calm"
"""The slot in which a hybrid Rasa project notes that flows have the session, as here they always do."""


@dataclass(frozen=True)
class DialogueResources:
    definition: Definition
    """With the built-in patterns and responses merged in."""
    tools: Mapping[str, Signature]

    @cached_property
    def initial(self) -> dict[str, Any]:
        """The slots that have an initial value."""
        values, now = {}, datetime.now(self.definition.zone)
        for name, slot in self.definition.slots.items():
            if slot.initial_value is not None:
                values[name] = slot.initial_value
                with suppress(UnreadableError):
                    values[name] = slot.stored(
                        coerce(slot, slot.initial_value, now, self.definition.language)
                    )
        return values

    @cached_property
    def sensitive(self) -> frozenset[str]:
        return frozenset(name for name, slot in self.definition.slots.items() if slot.sensitive)

    @cached_property
    def collected(self) -> frozenset[str]:
        """The slots that some flow asks the customer for."""
        return frozenset(slot for flow in self.definition.flows for slot in self.definition.collects(flow))

    @cached_property
    def triggers(self) -> dict[str, str]:
        """The flow that each `/intent` payload starts."""
        return {intent: name for name, flow in self.definition.flows.items() for intent in flow.nlu_trigger}
