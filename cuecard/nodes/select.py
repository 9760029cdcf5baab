"""Name the approved reply that says what the draft says, if there is one."""

from cuecard.core.record import Reply
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import TurnState, Update
from cuecard.planning.composing import ask, brief_select
from cuecard.replies.candidates import candidates_in
from cuecard.replies.selection import take_selection, word_for_word


async def select(state: TurnState, runtime: TurnRuntime) -> Update:
    turn, update = LiveTurn(state, runtime), Update()
    candidates = candidates_in(turn)
    replies = word_for_word(state["draft"], candidates, turn.record.compositions[-1])
    if candidates and not replies:
        answer, update = await ask(turn, "select", brief_select(turn, candidates))
        replies = take_selection(turn, candidates, answer)
    if not replies and state["composing"]["mode"] != "strict":
        replies = [Reply(text=state["draft"], source="generated")]
    return update | turn.changes(session=False) | {"chosen": [reply.dump() for reply in replies]}
