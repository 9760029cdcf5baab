"""The one model call that reads a message: commands, guidelines and, if it can, a draft."""

from functools import partial

from cuecard.core.bridge import either
from cuecard.core.commands import ApplyGuideline, CallTool, Reply, SearchAndReply
from cuecard.core.errors import ModelError
from cuecard.dialogue.interview.sitting import Sitting
from cuecard.engine.answers import read_plan
from cuecard.engine.interviewing import brief_interview, read_interview
from cuecard.engine.knowledge import look_up
from cuecard.engine.planning import brief
from cuecard.engine.work import Work
from cuecard.language.chat import BadAnswerError

RETRIES = 2


async def plan(work: Work) -> str:
    assert work.rig.chat
    sitting = Sitting.of(work.d, work.d.interviewing) if work.d.interviewing else None
    work.preamble()
    await look_up(work)
    messages, schema = await either(
        partial(brief_interview, work, sitting) if sitting else partial(brief, work)
    )
    last_try = len(work.complaints) >= RETRIES
    try:
        answer = await work.rig.chat.ask("interview" if sitting else "plan", messages, schema, work.turn)
        found = read_plan(work, answer, lenient=last_try)
        commands = read_interview(work, sitting, found, last_try=last_try) if sitting else found.commands
    except ModelError as error:
        if isinstance(error, BadAnswerError) and not last_try:
            work.complaints.append(str(error))
            return "invalid"
        if not (sitting and work.turn.reader):
            raise
        # The message has been acted on, and the interview can go on with an approved question.
        work.turn.errors.append(f"plan: {error}")
        sitting.draft, work.complaints = None, []
        return "commands"
    if work.rounds and not sitting:
        # The message has been acted on. All that is left is to fetch more, or to reply.
        commands = [
            *(c for c in commands if isinstance(c, ApplyGuideline | CallTool | Reply)),
            SearchAndReply(),
        ]
    work.turn.reader, work.turn.reasoning = "model", f"{work.turn.reasoning} {found.reasoning}".strip()
    work.commands, work.planned, work.complaints = commands, (found.draft, found.source), []
    return "commands"
