"""Shortlist the approved responses nearest to the draft. Similarity never chooses among them."""

from functools import partial

from cuecard.core.bridge import run_io
from cuecard.dialogue.guards.guidelines import may_choose
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import Shortlisted, TurnState, Update
from cuecard.replies.knowledge import conversation


async def retrieve(state: TurnState, runtime: TurnRuntime) -> Update:
    turn = LiveTurn(state, runtime)
    return {"shortlist": await run_io(partial(_search, turn)) if _worth_searching(turn) else []}


def _worth_searching(turn: LiveTurn) -> bool:
    """A fluid interview speaks for itself, unless the author wrote responses for it."""
    composing = turn.state["composing"]
    if composing["kind"] == "interview" and composing["mode"] == "fluid":
        return any(may_choose(turn.dialogue, name) for name in turn.resources.scoped)
    return bool(turn.definition.open_responses)


def _search(turn: LiveTurn) -> list[Shortlisted]:
    settings = turn.definition.retrieval
    barred = {name for name in turn.resources.scoped if not may_choose(turn.dialogue, name)}
    hits = turn.resources.index.search(
        turn.state["draft"],
        limit=settings.candidates,
        floor=settings.floor,
        among=turn.definition.open_responses.keys() - barred if barred else None,
        context=[text for _, text in conversation(turn)],
    )
    return [{"response": hit.id, "score": round(hit.score, 3)} for hit in hits]
