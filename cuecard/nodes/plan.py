"""The one model call that reads a message: commands, guidelines and, if it can, a draft."""

from functools import partial

from cuecard.core.bridge import run_io
from cuecard.core.commands import (
    ApplyGuideline,
    ApprovedReply,
    CallTool,
    Command,
    Quote,
    SearchAndReply,
    SetSlot,
)
from cuecard.core.errors import ModelError
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.dialogue.proposals.sign_in import signing_in
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import TurnState, Update
from cuecard.language.chat import BadAnswerError
from cuecard.planning.answers import read_plan, with_commands
from cuecard.planning.interview import brief_interview, read_interview
from cuecard.planning.matching import match_options
from cuecard.planning.message import brief
from cuecard.planning.policy import brief_policy, brief_sign_in, read_policy, read_sign_in
from cuecard.planning.secrets import ask_about_message
from cuecard.planning.urgent import despite_failure, missed_by_model
from cuecard.replies.knowledge import look_up

RETRIES = 2


async def plan(state: TurnState, runtime: TurnRuntime) -> Update:
    turn = LiveTurn(state, runtime)
    dialogue, record = turn.dialogue, turn.record
    if dialogue.matching:
        return with_commands(turn, await match_options(turn))
    run = InterviewRun.of(dialogue, dialogue.interviewing) if dialogue.interviewing else None
    turn.preamble()
    if signing_in(dialogue) or (turn.definition.policy and not run):
        return await _plan_round(turn)
    update = await look_up(turn)
    messages, schema = await run_io(partial(brief_interview, turn, run) if run else partial(brief, turn))
    last_try = len(dialogue.complaints) >= RETRIES
    try:
        answer = await ask_about_message(turn, "interview" if run else "plan", messages, schema)
        found = read_plan(turn, answer, lenient=last_try)
        commands = read_interview(turn, run, found, last_try=last_try) if run else found.commands
    except ModelError as error:
        if isinstance(error, BadAnswerError) and not last_try:
            dialogue.complaints.append(str(error))
            return update | turn.changes()
        if urgent := await despite_failure(turn, error):
            return update | with_commands(turn, urgent)
        if not (run and record.reader):
            raise
        # The message has been acted on, and the interview can go on with an approved question.
        record.errors.append(f"plan: {error}")
        run.draft, dialogue.complaints = None, []
        return update | turn.changes() | {"needs": None}
    if dialogue.rounds and not run:
        # The message has been acted on. What is left is to fetch more, use what was found, or reply.
        commands = _after_tools(turn, commands)
    commands = [*commands, *await missed_by_model(turn, commands)]
    record.reader, record.reasoning = "model", f"{record.reasoning} {found.reasoning}".strip()
    dialogue.complaints, dialogue.drafted = [], bool(found.draft) and not run
    dialogue.counted_on_more = False
    planned = {"draft": found.draft, "source": found.source, "calls": len(record.tool_calls)}
    return update | with_commands(turn, commands) | {"planned": planned}


async def _plan_round(turn: LiveTurn) -> Update:
    """One round of a policy, or the reading of what signs a customer in."""
    dialogue, record, is_sign_in = turn.dialogue, turn.record, bool(signing_in(turn.dialogue))
    update = {} if is_sign_in else await look_up(turn)
    task, write, read = (
        ("sign_in", brief_sign_in, read_sign_in) if is_sign_in else ("policy", brief_policy, read_policy)
    )
    messages, schema = await run_io(partial(write, turn))
    last_try = len(dialogue.complaints) >= RETRIES
    try:
        found = read(turn, await ask_about_message(turn, task, messages, schema), lenient=last_try)
    except BadAnswerError as error:
        if last_try:
            raise
        dialogue.complaints.append(str(error))
        return update | turn.changes()
    record.reader, record.reasoning = "model", f"{record.reasoning} {found.reasoning}".strip()
    dialogue.complaints, dialogue.rounds = [], dialogue.rounds + (not is_sign_in)
    planned = {"draft": found.draft, "source": found.source, "calls": len(record.tool_calls)}
    return update | with_commands(turn, found.commands) | {"planned": planned}


def _after_tools(turn: LiveTurn, commands: list[Command]) -> list[Command]:
    said = [ApprovedReply(reply.response) for reply in turn.record.replies if reply.response]
    kinds = ApplyGuideline | CallTool | ApprovedReply | SearchAndReply
    kept: list[Command] = []
    stays = False
    for command in commands:
        # A quote belongs to the command before it.
        if not isinstance(command, Quote):
            stays = (isinstance(command, kinds) and command not in said) or _fills_a_gap(turn, command)
        if stays:
            kept.append(command)
    return (
        kept
        if any(not isinstance(command, ApplyGuideline | Quote) for command in kept)
        else [*kept, SearchAndReply()]
    )


def _fills_a_gap(turn: LiveTurn, command: Command) -> bool:
    """Whether it gives a value that the active flow has yet to ask for, such as an order that was found."""
    frame = turn.dialogue.active
    if not (isinstance(command, SetSlot) and frame):
        return False
    step = turn.definition.collects(frame.flow).get(command.slot)
    return step is not None and not step.always_asks and turn.dialogue.slot(command.slot, frame) is None
