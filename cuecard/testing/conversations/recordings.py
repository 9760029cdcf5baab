"""A model's commands, kept beside each test file so that later runs need no model."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from cuecard.core.errors import DefinitionError, Problem
from cuecard.testing.conversations.format import Commands
from cuecard.testing.conversations.suite import Conversation


class Recorded(BaseModel):
    model_config = ConfigDict(extra="forbid")

    user: str | None
    commands: Commands | None = None
    """Absent when the model did not read this message."""


_FILE = TypeAdapter(dict[str, list[Recorded]])


def recorded(conversation: Conversation) -> list[list[str] | None]:
    """The commands of each turn. A message that has changed voids its own and all later ones."""
    commands: list[list[str] | None] = []
    entries = _read(_path(conversation)).get(conversation.name, [])
    for exchange, entry in zip(conversation.exchanges, entries, strict=False):
        if exchange.message != entry.user:
            break
        commands.append(entry.commands)
    return commands + [None] * (len(conversation.exchanges) - len(commands))


def save(conversation: Conversation, commands: list[list[str] | None]) -> None:
    """Replace this case's recording, and no other's."""
    path = _path(conversation)
    cases = _read(path)
    if conversation.name not in cases and all(entry is None for entry in commands):
        return
    cases[conversation.name] = [
        Recorded(user=exchange.message, **({} if given is None else {"commands": given}))
        for exchange, given in zip(conversation.exchanges, commands, strict=True)
    ]
    draft = path.with_name(f".{path.name}.tmp")
    draft.write_bytes(_FILE.dump_json(cases, indent=2, exclude_unset=True) + b"\n")
    draft.replace(path)


def _path(conversation: Conversation) -> Path:
    return conversation.file.with_suffix(".commands.json")


def _read(path: Path) -> dict[str, list[Recorded]]:
    try:
        return _FILE.validate_json(path.read_text("utf-8-sig", "replace")) if path.exists() else {}
    except ValidationError as error:
        cause = f"This is not a recording of commands: {error.errors()[0]['msg']}."
        raise DefinitionError([Problem(cause, "Move it away and record again.", str(path))]) from None
