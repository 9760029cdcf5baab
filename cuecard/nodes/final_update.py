"""An interview has ended: reread the whole conversation, and correct, complete or reset its fields."""

from functools import partial

from cuecard.core.bridge import either
from cuecard.core.errors import ModelError
from cuecard.dialogue.interview.sitting import Sitting
from cuecard.dialogue.interview.updates import revise
from cuecard.engine.answers import read_final_update
from cuecard.engine.interviewing import brief_final_update
from cuecard.engine.work import Work


async def final_update(work: Work) -> None:
    state = work.d.interviewing
    assert state and work.rig.chat
    sitting = Sitting.of(work.d, state)
    try:
        answer = await work.rig.chat.ask(
            "final_update", *await either(partial(brief_final_update, work, sitting)), work.turn
        )
    except ModelError as error:
        # What was filled along the way is valid, and stands.
        work.turn.errors.append(f"final_update: {error}")
        return
    revise(sitting, *read_final_update(answer))
