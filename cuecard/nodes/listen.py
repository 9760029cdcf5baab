"""Read the message with no chat model, if that can be done safely."""

from functools import partial

from cuecard.core.bridge import run_io
from cuecard.core.commands import ChitChat, Command, MatchOptions, SearchAndReply, restore_command
from cuecard.core.errors import ModelError
from cuecard.dialogue.cards.without_model import reread
from cuecard.dialogue.guards.payloads import read_payload
from cuecard.dialogue.hearing import pressed_payload, read_locally, read_plain_payload
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.dialogue.interview.urgent_signs import unaided
from cuecard.dialogue.interview.without_model import hear
from cuecard.dialogue.plain_buttons import as_answer, is_lost
from cuecard.dialogue.shared_words import clarified
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.rounds import first_round, has_rounds
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import TurnState, Update
from cuecard.language.reader import Reading
from cuecard.nodes.learned import is_doubted, note_definition, read_as_learned
from cuecard.planning.answers import with_commands
from cuecard.planning.urgent import urgent_signs


async def listen(state: TurnState, runtime: TurnRuntime) -> Update:
    if "commands" in state:
        return {}  # The turn had stopped with the message read.
    turn = LiveTurn(state, runtime)
    commands = await _as_given(turn)
    if commands is None:
        try:
            commands = await _as_read(turn)
        except ModelError as error:
            if not turn.chat:
                raise
            turn.record.errors.append(f"listen: {error}")  # The chat model reads it instead.
        if has_rounds(turn):
            commands = await run_io(partial(first_round, turn, commands))
            turn.record.reader = (turn.record.reader or "local") if commands else None
    if commands is None:
        await note_definition(turn)
        return turn.changes()
    return with_commands(turn, commands)


async def _as_given(turn: LiveTurn) -> list[Command] | None:
    """What a button or the caller says that the message means."""
    dialogue, context = turn.dialogue, turn.dialogue.context
    pressed = pressed_payload(dialogue, turn.message)
    commands = read_payload(dialogue.resources, pressed or turn.message) if context.draft is None else None
    if commands is not None:
        turn.record.reader = "button"
        # A replay brings the model's match of the options that the button led to.
        given = map(restore_command, context.commands or ())
        commands = [*commands, *(command for command in given if isinstance(command, MatchOptions))]
    elif context.commands is not None:
        turn.record.reader, commands = "given", list(map(restore_command, context.commands))
    return commands


def _as_pressed(turn: LiveTurn, payload: str) -> Reading | None:
    """A button in plain words. One that answers a question is never taken for small talk."""
    dialogue, reader = turn.dialogue, turn.resources.reader
    commands = read_plain_payload(dialogue, reader, payload)
    if is_lost(dialogue, commands, reader.small_talk(payload)):
        return Reading(as_answer(dialogue, payload) or commands, False, "a button")
    return Reading(commands, True, "a button") if commands else None


async def _as_read(turn: LiveTurn) -> list[Command] | None:
    """The local reader's commands, unless the message is the model's to read."""
    dialogue = turn.dialogue
    pressed = pressed_payload(dialogue, turn.message)
    if pressed and (button := await run_io(partial(_as_pressed, turn, pressed))):
        if turn.chat and not button.sure:
            return None
        turn.record.reader = "local"
        return button.commands
    if turn.chat and (dialogue.interviewing or not turn.runtime.settings.local_reader):
        return None
    signs = await urgent_signs(turn)
    if turn.chat and signs:
        return None
    reading = await run_io(partial(_read_locally, turn))
    if not (reading.sure or signs) and (learned := await read_as_learned(turn)):
        return learned
    # Only the model can tell whether a guideline bears on a question or on small talk.
    is_open = any(isinstance(command, ChitChat | SearchAndReply) for command in reading.commands)
    if turn.chat and ((is_open and turn.definition.guidelines) or not reading.sure):
        return None
    if turn.chat and await is_doubted(turn, reading.commands):
        return None
    turn.record.reader, turn.record.reasoning = "local", reading.why
    return unaided(dialogue, signs, reading.commands)


def _read_locally(turn: LiveTurn) -> Reading:
    dialogue, reader = turn.dialogue, turn.resources.reader
    if dialogue.interviewing:
        run = InterviewRun.of(dialogue, dialogue.interviewing)
        commands = hear(run, reader, turn.resources.embedder, turn.message)
        return Reading(commands, False, "an interview with no model")
    reading = clarified(dialogue, read_locally(dialogue, reader, turn.message))
    return reread(dialogue, reader, turn.resources.embedder, reading)
