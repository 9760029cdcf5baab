"""Reword the draft in the candidates' voice, or a named reply that asks for it, with its meaning kept."""

from cuecard.core.record import Reply
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import TurnState, Update
from cuecard.planning.answers import text_of
from cuecard.planning.composing import ask, brief_recompose
from cuecard.replies.candidates import candidates_in
from cuecard.replies.selection import unsaid, word_for_word


async def recompose(state: TurnState, runtime: TurnRuntime) -> Update:
    turn, draft, position = LiveTurn(state, runtime), state["draft"], state["composing"].get("position")
    candidates = candidates_in(turn)
    if same := word_for_word(draft, candidates, turn.record.compositions[-1]):
        return turn.changes(session=False) | {"chosen": [same[0].dump()]}
    named = None if position is None else turn.record.replies[position]
    reply, update = named or Reply(text=draft, source="generated"), Update()
    if candidates or named:
        instruction = named.metadata.pop("rephrase_instruction", None) if named else None
        answer, update = await ask(turn, "recompose", brief_recompose(turn, candidates, instruction))
        text = text_of(answer, "reply")
        # A rewording that loses a value, or brings in one of its own, has not kept the meaning.
        if text and not (unsaid(turn, draft, text) or unsaid(turn, text, draft)):
            reply = reply.model_copy(update={"text": text, "source": "generated"})
    return update | turn.changes(session=False) | {"chosen": [reply.dump()]}
