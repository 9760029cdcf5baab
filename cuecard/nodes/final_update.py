"""An interview has ended: reread the whole conversation, and correct, complete or reset its fields."""

from functools import partial

from cuecard.core.bridge import run_io
from cuecard.core.errors import ModelError
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.dialogue.interview.updates import revise
from cuecard.graph.work import Work
from cuecard.planning.answers import read_final_update
from cuecard.planning.interview import brief_final_update


async def final_update(work: Work) -> None:
    state = work.dialogue.interviewing
    assert state and work.rig.chat
    run = InterviewRun.of(work.dialogue, state)
    try:
        answer = await work.rig.chat.ask(
            "final_update", *await run_io(partial(brief_final_update, work, run)), work.turn
        )
    except ModelError as error:
        # What was filled along the way is valid, and stands.
        work.turn.errors.append(f"final_update: {error}")
        return
    revise(run, *read_final_update(answer))
