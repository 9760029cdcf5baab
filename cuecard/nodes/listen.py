"""Read the message with no chat model, if that can be done safely."""

from functools import partial

from cuecard.core.bridge import either
from cuecard.core.commands import ChitChat, Command, SearchAndReply, parse_command
from cuecard.dialogue.payloads import read_payload
from cuecard.engine.hearing import pressed_payload, read_locally, read_plain_payload
from cuecard.engine.work import Work


async def listen(work: Work) -> str:
    d, turn = work.d, work.turn
    if not turn.path:
        await work.open()
        # What an author runs at the start of a session may decide which flows can be asked for.
        if work.to_read and turn.number == 1:
            d.unread = work.kit.starts_with_work
            if d.unread:
                return "sure"
            d.session.stack.pop()
    if not work.to_read:
        return "sure"
    work.to_read = False
    pressed = pressed_payload(work)
    if (
        work.context.draft is None
        and (commands := read_payload(d.playbook, pressed or work.message)) is not None
    ):
        turn.reader = "button"
    elif work.context.commands is not None:
        turn.reader, commands = "given", [_command(command) for command in work.context.commands]
    elif pressed and (commands := await either(partial(read_plain_payload, work, pressed))):
        turn.reader = "local"
    elif work.rig.chat and (d.interviewing or not work.rig.local_reader):
        return "unsure"
    else:
        reading = await either(partial(read_locally, work))
        # Only the model can tell whether a guideline bears on a question or on small talk.
        steered = d.definition.guidelines and any(
            isinstance(c, ChitChat | SearchAndReply) for c in reading.commands
        )
        if work.rig.chat and (steered or not reading.sure):
            return "unsure"
        turn.reader, turn.reasoning, commands = "local", reading.why, reading.commands
    work.commands = commands
    return "sure"


def _command(command: Command | str) -> Command:
    return parse_command(command) if isinstance(command, str) else command
