"""Button payloads: `/SetSlots(a=1, b=x)`, `/intent`, and any command's text form after a slash."""

import json
import re
from typing import Any

from cuecard.core.commands import (
    CannotHandle,
    Command,
    Restart,
    SessionStart,
    SetSlot,
    StartFlow,
    parse_command,
)
from cuecard.core.errors import UnreadableError
from cuecard.definition.flows import is_pattern
from cuecard.dialogue.resources import DialogueResources

MAX_PAIRS = 10

_PAYLOAD = re.compile(r"/([^\W\d][\w-]*)\s*(?:\((.*)\)|(\{.*\}))?", re.S)
_BUILT_IN: dict[str, Command] = {"session_start": SessionStart(), "restart": Restart()}


def read_payload(resources: DialogueResources, text: str) -> list[Command] | None:
    """The commands of a payload, or None for ordinary words. They still have to pass the guards."""
    match = _PAYLOAD.fullmatch(text.strip())
    if not match:
        return None
    name, inside, entities = match.groups()
    try:
        if name == "SetSlots":
            pairs = [pair.split("=", 1) for pair in (inside or "").split(",")]
            commands = [_setting(resources, slot.strip(), value.strip()) for slot, value in pairs]
            return commands if len(commands) <= MAX_PAIRS else [CannotHandle()]
        if name in Command.kinds:
            return [parse_command(match[0][1:])]
        commands = [_BUILT_IN[name]] if name in _BUILT_IN else []
        flow = resources.triggers.get(name)
        if flow and not (commands and is_pattern(flow)):
            commands.append(StartFlow(flow))
        values = _mapped(resources, name, json.loads(entities or "{}"))
        return [*commands, *(SetSlot(*pair) for pair in values.items())] or [CannotHandle()]
    except (UnreadableError, ValueError, RecursionError):
        return [CannotHandle()]


def _setting(resources: DialogueResources, name: str, value: str) -> Command:
    slot = resources.definition.slots.get(name)
    # A choice that is spelt "none" is that choice, not an empty slot.
    if slot and slot.type == "categorical" and value in slot.values:
        return SetSlot(name, value)
    return parse_command(f"SetSlot({name}, {value})")


def _mapped(resources: DialogueResources, intent: str, entities: dict[str, Any]) -> dict[str, Any]:
    """The slots that an intent and its entities fill. An entity that no mapping names is itself a slot."""
    values: dict[str, Any] = {}
    named = set()
    for name, slot in resources.definition.slots.items():
        for mapping in slot.mappings:
            keys = mapping.model_extra or {}
            wanted, barred = (_listed(keys.get(key)) for key in ("intent", "not_intent"))
            fits = (not wanted or intent in wanted) and intent not in barred
            if mapping.type == "from_entity" and (entity := str(keys.get("entity"))) in entities:
                named.add(entity)
                values |= {name: entities[entity]} if fits else {}
            elif mapping.type == "from_intent" and fits and "value" in keys:
                values[name] = keys["value"]
    return {name: value for name, value in entities.items() if name not in named} | values


def _listed(names: Any) -> list[Any]:
    return names if isinstance(names, list) else [names] if names else []
