"""Read the message with no chat model, if that can be done safely."""

from functools import partial

from cuecard.core.bridge import run_io
from cuecard.core.commands import ChitChat, Command, SearchAndReply, parse_command
from cuecard.dialogue.guards.payloads import read_payload
from cuecard.dialogue.hearing import pressed_payload, read_locally, read_plain_payload
from cuecard.graph.work import Work


async def listen(work: Work) -> str:
    dialogue, turn = work.dialogue, work.turn
    if not turn.path:
        await work.open()
        # What an author runs at the start of a session may decide which flows can be asked for.
        if work.to_read and turn.number == 1:
            dialogue.unread = work.resources.starts_with_work
            if dialogue.unread:
                return "sure"
            dialogue.session.stack.pop()
    if not work.to_read:
        return "sure"
    work.to_read = False
    pressed = pressed_payload(work)
    if (
        work.context.draft is None
        and (commands := read_payload(dialogue.resources, pressed or work.message)) is not None
    ):
        turn.reader = "button"
    elif work.context.commands is not None:
        turn.reader, commands = "given", [_command(command) for command in work.context.commands]
    elif pressed and (commands := await run_io(partial(read_plain_payload, work, pressed))):
        turn.reader = "local"
    elif work.rig.chat and (dialogue.interviewing or not work.rig.local_reader):
        return "unsure"
    else:
        reading = await run_io(partial(read_locally, work))
        # Only the model can tell whether a guideline bears on a question or on small talk.
        steered = dialogue.definition.guidelines and any(
            isinstance(c, ChitChat | SearchAndReply) for c in reading.commands
        )
        if work.rig.chat and (steered or not reading.sure):
            return "unsure"
        turn.reader, turn.reasoning, commands = "local", reading.why, reading.commands
    work.commands = commands
    return "sure"


def _command(command: Command | str) -> Command:
    return parse_command(command) if isinstance(command, str) else command
