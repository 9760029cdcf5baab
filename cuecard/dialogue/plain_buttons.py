"""A button whose payload is a plain word, such as "yes", answers the question that it was shown with."""

from collections.abc import Sequence

from cuecard.core.commands import CannotHandle, ChitChat, Command, SetSlot
from cuecard.dialogue.dialogue import Dialogue


def is_lost(dialogue: Dialogue, commands: Sequence[Command], small_talk: str | None) -> bool:
    """Whether the local reading of a payload lets an answer pass as small talk."""
    idle = all(isinstance(command, ChitChat | CannotHandle) for command in commands)
    return idle and (small_talk in ("yes", "no") or bool(commands and dialogue.waiting))


def as_answer(dialogue: Dialogue, payload: str) -> list[Command]:
    """The payload as the value of the slot that waits, if that takes any text."""
    name = dialogue.waiting.collect if dialogue.waiting else ""
    slot = dialogue.definition.slots.get(name)
    return [SetSlot(name, payload)] if slot and slot.type in ("text", "any") else []
