"""What the dialogue needs to know of an assistant. It is the same for every session."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from cuecard.core.errors import UnreadableError
from cuecard.core.session import Frame
from cuecard.definition.checks import Signature
from cuecard.definition.model import Definition
from cuecard.dialogue.guards.terms import digest, nodes_from, terms, tools_of
from cuecard.dialogue.proposals.offer import policy_tools, private_flows
from cuecard.dialogue.speech import Speech
from cuecard.language.secrets import SecretFinder
from cuecard.language.values import coerce

HANDOFF = "on_handoff"
"""The tool that passes a session to a person."""
HANDOFF_PATTERN = "pattern_human_handoff"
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
    def speech(self) -> Speech:
        return Speech(self.definition)

    @cached_property
    def sensitive(self) -> frozenset[str]:
        return frozenset(name for name, slot in self.definition.slots.items() if slot.sensitive)

    @cached_property
    def code_slots(self) -> list[str]:
        """The sensitive slots that could hold a PIN or a password."""
        slots = self.definition.slots
        return [name for name in self.sensitive if slots[name].type in ("text", "pattern", "int")]

    @cached_property
    def secret_finder(self) -> SecretFinder:
        return SecretFinder(self.definition.secrets, self.code_slots)

    @cached_property
    def collected(self) -> frozenset[str]:
        """The slots that some flow asks the customer for."""
        return frozenset(slot for flow in self.definition.flows for slot in self.definition.collects(flow))

    @cached_property
    def triggers(self) -> dict[str, str]:
        """The flow that each `/intent` payload starts."""
        return {intent: name for name, flow in self.definition.flows.items() for intent in flow.nlu_trigger}

    @cached_property
    def policy_tools(self) -> list[str]:
        """The tools that the model may call under the policy."""
        return policy_tools(self.definition, self.tools)

    @cached_property
    def private_flows(self) -> frozenset[str]:
        """The flows that wait for a sign-in."""
        return private_flows(self.definition, self.tools)

    def terms(self, frame: Frame) -> tuple[str, str]:
        """Digests of the flow's guard, and of all else that a yes in this run agrees to."""
        if calls := frame.context.get("calls"):
            return "", digest(*(self._terms_of(frame.flow, call["tool"]) for call in calls))
        return self._terms_of(frame.flow, frame.context.get("tool"))

    def _terms_of(self, flow: str, tool: str | None) -> tuple[str, str]:
        key = flow, tool
        if key not in self._terms:
            guard = self.definition.flows[flow].guard
            self._terms[key] = digest(guard), terms(self.definition, self.tools, *key)
        return self._terms[key]

    def leads_to_write(self, frame: Frame) -> bool:
        """Whether a step from here on is a write that needs consent."""
        ahead = (
            tool for flow, step in frame.place for tool in tools_of(nodes_from(self.definition, flow, step))
        )
        names = [frame.context["tool"]] if "tool" in frame.context else ahead
        return any(name in self.tools and self.tools[name].settings.needs_consent for name in names)

    @cached_property
    def _terms(self) -> dict[tuple[str, str | None], tuple[str, str]]:
        return {}
