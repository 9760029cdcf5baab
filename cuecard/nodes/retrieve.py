"""Shortlist the approved responses nearest to the draft. Similarity never chooses among them."""

from functools import partial

from cuecard.core.bridge import run_io
from cuecard.core.errors import ModelError
from cuecard.dialogue.guards.guidelines import may_choose
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import Shortlisted, TurnState, Update
from cuecard.language.sentences import parts_of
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
    try:
        return _by_meaning(turn)
    except ModelError:
        if not turn.chat:
            raise
    # With the embedding model down, the chat model chooses among those that are spelt most like the draft.
    scoped, limit = turn.resources.scoped, turn.definition.retrieval.candidates
    names = turn.resources.answers.nearest(
        turn.state["draft"], limit, lambda name: name not in scoped or may_choose(turn.dialogue, name)
    )
    return [{"response": name, "score": 0.0} for name in names]


def _by_meaning(turn: LiveTurn) -> list[Shortlisted]:
    settings = turn.definition.retrieval
    barred = {name for name in turn.resources.scoped if not may_choose(turn.dialogue, name)}
    among = turn.definition.open_responses.keys() - barred if barred else None
    search, draft = (
        partial(turn.resources.index.search, floor=settings.floor, among=among),
        turn.state["draft"],
    )
    hits = search(draft, limit=settings.candidates, context=[text for _, text in conversation(turn)])
    if turn.state["composing"]["mode"] == "strict" and len(hits) == settings.candidates:
        # Each part of the draft needs a reply of its own, which the whole may have crowded out.
        known = {hit.id for hit in hits}
        missed = {
            hit.id: hit for part in parts_of(draft) for hit in search(part, limit=1) if hit.id not in known
        }
        hits = [*hits[: max(len(hits) - len(missed), 1)], *missed.values()][: settings.candidates]
    return [{"response": hit.id, "score": round(hit.score, 3)} for hit in hits]
