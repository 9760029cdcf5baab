"""Button payloads: `/SetSlots(a=1, b=x)`, `/intent`, and any command's text form after a slash."""

import json
import re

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
from cuecard.dialogue.playbook import Playbook

MAX_PAIRS = 10

_PAYLOAD = re.compile(r"/([^\W\d][\w-]*)\s*(?:\((.*)\)|(\{.*\}))?", re.S)
_BUILT_IN: dict[str, Command] = {"session_start": SessionStart(), "restart": Restart()}


def read_payload(playbook: Playbook, text: str) -> list[Command] | None:
    """The commands of a payload, or None for ordinary words. They still have to pass the guards."""
    match = _PAYLOAD.fullmatch(text.strip())
    if not match:
        return None
    name, inside, entities = match.groups()
    try:
        if name == "SetSlots":
            pairs = [pair.split("=", 1) for pair in (inside or "").split(",")]
            commands = [parse_command(f"SetSlot({slot}, {value})") for slot, value in pairs]
            return commands if len(commands) <= MAX_PAIRS else [CannotHandle()]
        if name in Command.kinds:
            return [parse_command(match[0][1:])]
        if name in _BUILT_IN:
            return [_BUILT_IN[name]]
        starts: list[Command] = [StartFlow(playbook.triggers[name])] if name in playbook.triggers else []
        return [*starts, *(SetSlot(*pair) for pair in json.loads(entities or "{}").items())] or [
            CannotHandle()
        ]
    except (UnreadableError, ValueError, RecursionError):
        return [CannotHandle()]
