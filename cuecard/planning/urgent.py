"""Urgent conditions as they are put to the chat model, and what happens if it misses one or fails."""

from functools import partial

from cuecard.core.bridge import run_io
from cuecard.core.commands import Command
from cuecard.core.errors import ModelError
from cuecard.dialogue.interview.urgent_signs import Sign, second_look, signs, unaided
from cuecard.graph.live_turn import LiveTurn


async def urgent_signs(turn: LiveTurn) -> dict[str, Sign]:
    """The signs in a message that has yet to be acted on. With no urgent condition, nothing is embedded."""
    interviews = turn.definition.interviews.values()
    if not (turn.message and any(interview.urgent for interview in interviews)) or turn.record.reader:
        return {}
    locale = turn.dialogue.locale
    try:
        return await run_io(partial(signs, turn.definition, turn.resources.embedder, turn.message, locale))
    except ModelError as error:
        if not turn.chat:
            raise
        turn.record.errors.append(f"Urgent conditions were left to the chat model alone: {error}")
        return {}


async def missed_by_model(turn: LiveTurn, commands: list[Command]) -> list[Command]:
    """A question for each condition that the message clearly shows and the model's commands leave out."""
    return second_look(await urgent_signs(turn), commands)


async def despite_failure(turn: LiveTurn, error: ModelError) -> list[Command]:
    """What the embeddings alone make of a message that the model could not read, if it may be urgent."""
    commands = unaided(turn.dialogue, await urgent_signs(turn), [])
    if commands:
        turn.record.errors.append(f"plan: {error}")
        turn.record.reader, turn.dialogue.complaints = "local", []
    return commands
