"""An interview has ended: reread the whole conversation, and correct, complete or reset its fields."""

from functools import partial

from cuecard.core.bridge import run_io
from cuecard.core.errors import ModelError
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.dialogue.interview.updates import revise
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import TurnState, Update
from cuecard.planning.answers import read_final_update
from cuecard.planning.interview import brief_final_update


async def final_update(state: TurnState, runtime: TurnRuntime) -> Update:
    turn = LiveTurn(state, runtime)
    assert turn.dialogue.interviewing and turn.chat
    run = InterviewRun.of(turn.dialogue, turn.dialogue.interviewing)
    try:
        brief = await run_io(partial(brief_final_update, turn, run))
        revise(run, *read_final_update(await turn.chat.ask("final_update", *brief, turn.record)))
    except ModelError as error:
        # What was filled along the way is valid, and stands.
        turn.record.errors.append(f"final_update: {error}")
    return turn.changes() | {"needs": None}
