"""Name the approved reply that says what the draft says, if there is one."""

from functools import partial
from typing import Any

from cuecard.core.bridge import run_io
from cuecard.core.record import Composition, Reply
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import TurnState, Update
from cuecard.planning.answers import texts_of
from cuecard.planning.composing import ask, brief_select
from cuecard.replies.candidates import candidates_in
from cuecard.replies.parts import unanswered
from cuecard.replies.selection import NOT_OFFERED, REPEATS, is_any_close, take_selection, word_for_word


async def select(state: TurnState, runtime: TurnRuntime) -> Update:
    turn, update = LiveTurn(state, runtime), Update()
    candidates = candidates_in(turn)
    log = turn.record.compositions[-1]
    replies = word_for_word(state["draft"], candidates, log)
    if (
        not replies
        and candidates
        and (log.mode == "strict" or await run_io(partial(is_any_close, turn, candidates)))
    ):
        answer, update = await ask(turn, "select", brief_select(turn, candidates))
        follow_ups = texts_of(answer, "follow_up")
        replies = take_selection(turn, candidates, answer, follow_ups)
        parts = texts_of(answer, "unanswered")
        if replies and log.mode == "strict" and (parts or _falls_short(log, answer, follow_ups)):
            replies += (
                [] if state["composing"]["kind"] == "remark" else [unanswered(turn, parts, after_answer=True)]
            )
        elif log.mode == "strict" and answer.get("choice") is None and answer.get("unanswered") == []:
            # A flow's own reply may have said it, as a receipt gives the reference that was asked for.
            update["composing"] = state["composing"] | {"answered": True}
    if not replies and state["composing"]["mode"] != "strict":
        replies = [Reply(text=state["draft"], source="generated")]
    return update | turn.changes(session=False) | {"chosen": [reply.dump() for reply in replies]}


def _falls_short(log: Composition, answer: dict[str, Any], follow_ups: list[str]) -> bool:
    """Whether a part is left unsaid that the model has not named."""
    lost = any(c.id in follow_ups and c.dropped not in (None, REPEATS, NOT_OFFERED) for c in log.candidates)
    return lost or (log.quality == "partial" and not follow_ups and "unanswered" not in answer)
