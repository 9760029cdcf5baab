"""Each custom action as a tool, so that it meets the same consent, journal and time-out as any other."""

import inspect
import keyword
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from cuecard.core.codec import plain
from cuecard.core.record import Reply
from cuecard.definition.model import Definition
from cuecard.rasa.conventions import Usage, custom_actions
from cuecard.rasa.events import log, result_of
from cuecard.tools.api import NotRunError, Result, ToolContext, tool

VERSION = "3.13.0"
"""The release of Rasa whose behaviour we follow. A server only compares it with its own, for a warning."""


class ActionRunner(Protocol):
    async def run(self, call: dict[str, Any], seconds: float, key: str | None) -> Mapping[str, Any]:
        """Answer a request of Rasa's webhook with its `events` and `responses`."""

    def names(self) -> set[str] | None:
        """The actions that it has, if it can tell."""


@dataclass(frozen=True)
class Unavailable:
    why: str

    async def run(self, call: dict[str, Any], seconds: float, key: str | None) -> Mapping[str, Any]:
        raise NotRunError(f"The custom action cannot run: {self.why}.")

    def names(self) -> set[str]:
        return set()


@dataclass
class Actions:
    definition: Definition

    def tool(self, name: str, usage: Usage, runner: ActionRunner) -> Any:
        own = self.definition.tools.get(name)
        seconds = own.timeout if own and "timeout" in own.model_fields_set else usage.settings["timeout"]

        async def action(tool_context: ToolContext, **answers: Any) -> Result:
            call = self._call(name, tool_context)
            reply = await runner.run(call, seconds, tool_context.idempotency_key)
            result = result_of(reply.get("events"), reply.get("responses"), self._initial)
            # Rasa speaks before it applies the events, so a rejection can still quote what it clears.
            cleared = {s: tool_context.slots.get(s) for s, value in result.slots.items() if value is None}
            for said in list(result.say):
                if not (isinstance(said, Reply) and said.response):
                    continue
                said.metadata = cleared | said.metadata
                if said.response not in self.definition.responses and len(result.say) > 1:
                    # Rasa passes over it, and what else the action says still tells the outcome.
                    log.warning("%s named the response '%s', which does not exist.", name, said.response)
                    result.say = [other for other in result.say if other is not said]
            return result

        named = inspect.Parameter.KEYWORD_ONLY
        slots = [slot for slot in usage.slots if slot.isidentifier() and not keyword.iskeyword(slot)]
        vars(action)["__signature__"] = inspect.Signature(
            [
                inspect.Parameter("tool_context", named, annotation=ToolContext),
                *(inspect.Parameter(slot, named, default=None, annotation=Any) for slot in slots),
            ]
        )
        return tool(action, name=name, **usage.settings)

    def _call(self, name: str, context: ToolContext) -> dict[str, Any]:
        sender = context.session or context.customer or "default"
        slots = dict.fromkeys(self.definition.slots) | dict(context.slots)
        slots["language"] = slots["language"] or context.locale.replace("_", "-")
        if name == "action_session_start":
            slots["session_started_metadata"] = slots["session_started_metadata"] or dict(context.metadata)
        message = _heard(context.message, context)
        events = [
            _heard(text, context) if speaker == "customer" else {"event": "bot", "text": text, "data": {}}
            for speaker, text in context.history
        ]
        tracker = {
            "sender_id": sender,
            "user_id": context.customer,
            "slots": slots,
            "latest_message": message["parse_data"] | {"metadata": message["metadata"]},
            "latest_input_channel": context.channel,
            "latest_action_name": "action_listen",
            "events": [
                event | {"timestamp": context.now.timestamp()}
                for event in (events if context.message is None else [*events, message])
            ],
            "paused": False,
            "followup_action": None,
            "active_loop": {},
            "stack": [
                {"frame_id": str(index), "type": "flow", "flow_id": at.flow, "step_id": at.step or "START"}
                for index, at in enumerate(reversed(context.stack))
            ],
        }
        return {
            "next_action": name,
            "sender_id": sender,
            "version": VERSION,
            "tracker": plain(tracker),
            "domain": self._domain,
        }

    @cached_property
    def _initial(self) -> dict[str, Any]:
        return {name: slot.initial_value for name, slot in self.definition.slots.items()}

    @cached_property
    def _domain(self) -> dict[str, Any]:
        def written(part: Any, *hidden: str) -> Any:
            return part.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude=set(hidden))

        definition = self.definition
        return {
            "version": "3.1",
            "slots": {
                n: {"mappings": []} | written(s, "model", "items") for n, s in definition.slots.items()
            },
            "responses": {n: [written(v) for v in r.variations] for n, r in definition.responses.items()},
            "actions": custom_actions(definition),
            "intents": [],
            "entities": [],
            "forms": {},
            "session_config": {
                "session_expiration_time": (definition.limits.idle_seconds or 0) / 60,
                "carry_over_slots_to_new_session": definition.after_idle != "forget",
            },
        }


def _heard(text: str | None, context: ToolContext) -> dict[str, Any]:
    """A customer's message as a tracker's event. Only a payload has an intent."""
    payload = re.match(r"/([\w-]+)\s*(\{|$)", text or "")
    intent = {"name": payload and payload[1], "confidence": float(bool(payload))}
    ranking = [intent] if payload else []
    return {
        "event": "user",
        "text": text,
        "parse_data": {"text": text, "intent": intent, "intent_ranking": ranking, "entities": []},
        "input_channel": context.channel,
        "metadata": dict(context.metadata),
    }
