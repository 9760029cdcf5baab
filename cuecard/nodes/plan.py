"""The one model call that reads a message: commands, guidelines and, if it can, a draft."""

from functools import partial

from cuecard.core.bridge import run_io
from cuecard.core.commands import ApplyGuideline, ApprovedReply, CallTool, SearchAndReply
from cuecard.core.errors import ModelError
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.graph.work import Work
from cuecard.language.chat import BadAnswerError
from cuecard.planning.answers import read_plan
from cuecard.planning.interview import brief_interview, read_interview
from cuecard.planning.message import brief
from cuecard.replies.knowledge import look_up

RETRIES = 2


async def plan(work: Work) -> str:
    assert work.rig.chat
    run = InterviewRun.of(work.dialogue, work.dialogue.interviewing) if work.dialogue.interviewing else None
    work.preamble()
    await look_up(work)
    messages, schema = await run_io(partial(brief_interview, work, run) if run else partial(brief, work))
    last_try = len(work.complaints) >= RETRIES
    try:
        answer = await work.rig.chat.ask("interview" if run else "plan", messages, schema, work.turn)
        found = read_plan(work, answer, lenient=last_try)
        commands = read_interview(work, run, found, last_try=last_try) if run else found.commands
    except ModelError as error:
        if isinstance(error, BadAnswerError) and not last_try:
            work.complaints.append(str(error))
            return "invalid"
        if not (run and work.turn.reader):
            raise
        # The message has been acted on, and the interview can go on with an approved question.
        work.turn.errors.append(f"plan: {error}")
        run.draft, work.complaints = None, []
        return "commands"
    if work.rounds and not run:
        # The message has been acted on. All that is left is to fetch more, or to reply.
        commands = [
            *(c for c in commands if isinstance(c, ApplyGuideline | CallTool | ApprovedReply)),
            SearchAndReply(),
        ]
    work.turn.reader, work.turn.reasoning = "model", f"{work.turn.reasoning} {found.reasoning}".strip()
    work.commands, work.planned, work.complaints = commands, (found.draft, found.source), []
    return "commands"
