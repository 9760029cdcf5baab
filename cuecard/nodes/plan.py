"""The one model call that reads a message: commands, guidelines and, if it can, a draft."""

from functools import partial

from cuecard.core.bridge import either
from cuecard.core.commands import ApplyGuideline, CallTool, Reply, SearchAndReply
from cuecard.engine.knowledge import look_up
from cuecard.engine.planning import brief, read_plan
from cuecard.engine.work import Work
from cuecard.language.chat import BadAnswerError

RETRIES = 2


async def plan(work: Work) -> str:
    assert work.rig.chat
    work.preamble()
    await look_up(work)
    messages, schema = await either(partial(brief, work))
    last_try = len(work.complaints) >= RETRIES
    try:
        answer = read_plan(
            work, await work.rig.chat.ask("plan", messages, schema, work.turn), lenient=last_try
        )
    except BadAnswerError as error:
        if last_try:
            raise
        work.complaints.append(str(error))
        return "invalid"
    work.turn.reader, work.turn.reasoning = "model", f"{work.turn.reasoning} {answer.reasoning}".strip()
    work.commands, work.planned, work.complaints = answer.commands, (answer.draft, answer.source), []
    if work.rounds:
        # The message has been acted on. All that is left is to fetch more, or to reply.
        kept = [c for c in answer.commands if isinstance(c, ApplyGuideline | CallTool | Reply)]
        work.commands = [*kept, SearchAndReply()]
    return "commands"
