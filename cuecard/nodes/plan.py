"""The one model call that reads a message: commands, guidelines and, if it can, a draft."""

from functools import partial

from cuecard.core.bridge import run_io
from cuecard.core.commands import ApplyGuideline, ApprovedReply, CallTool, Command, SearchAndReply
from cuecard.core.errors import ModelError
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import TurnState, Update
from cuecard.language.chat import BadAnswerError
from cuecard.planning.answers import read_plan, with_commands
from cuecard.planning.interview import brief_interview, read_interview
from cuecard.planning.matching import match_options
from cuecard.planning.message import brief
from cuecard.replies.knowledge import look_up

RETRIES = 2


async def plan(state: TurnState, runtime: TurnRuntime) -> Update:
    turn = LiveTurn(state, runtime)
    dialogue, record = turn.dialogue, turn.record
    assert turn.chat
    if dialogue.matching:
        return with_commands(turn, await match_options(turn))
    run = InterviewRun.of(dialogue, dialogue.interviewing) if dialogue.interviewing else None
    turn.preamble()
    update = await look_up(turn)
    messages, schema = await run_io(partial(brief_interview, turn, run) if run else partial(brief, turn))
    last_try = len(dialogue.complaints) >= RETRIES
    try:
        answer = await turn.chat.ask("interview" if run else "plan", messages, schema, record)
        found = read_plan(turn, answer, lenient=last_try)
        commands = read_interview(turn, run, found, last_try=last_try) if run else found.commands
    except ModelError as error:
        if isinstance(error, BadAnswerError) and not last_try:
            dialogue.complaints.append(str(error))
            return update | turn.changes()
        if not (run and record.reader):
            raise
        # The message has been acted on, and the interview can go on with an approved question.
        record.errors.append(f"plan: {error}")
        run.draft, dialogue.complaints = None, []
        return update | turn.changes() | {"needs": None}
    if dialogue.rounds and not run:
        # The message has been acted on. All that is left is to fetch more, or to reply.
        commands = _after_tools(turn, commands)
    record.reader, record.reasoning = "model", f"{record.reasoning} {found.reasoning}".strip()
    dialogue.complaints, dialogue.drafted = [], bool(found.draft) and not run
    planned = {"draft": found.draft, "source": found.source, "calls": len(record.tool_calls)}
    return update | with_commands(turn, commands) | {"planned": planned}


def _after_tools(turn: LiveTurn, commands: list[Command]) -> list[Command]:
    said = [ApprovedReply(reply.response) for reply in turn.record.replies if reply.response]
    kinds = ApplyGuideline | CallTool | ApprovedReply | SearchAndReply
    kept: list[Command] = [
        command for command in commands if isinstance(command, kinds) and command not in said
    ]
    return (
        kept
        if any(not isinstance(command, ApplyGuideline) for command in kept)
        else [*kept, SearchAndReply()]
    )
