"""Shortlist the approved responses nearest to the draft. Similarity never chooses among them."""

from functools import partial

from cuecard.core.bridge import run_io
from cuecard.dialogue.guards.guidelines import may_choose
from cuecard.graph.work import Work
from cuecard.replies.knowledge import conversation


async def retrieve(work: Work) -> None:
    job, dialogue = work.composing, work.dialogue
    assert job
    # A guideline's own responses were written for this very moment, however far their wording is.
    own = dialogue.definition.responses_of(dialogue.turn.guidelines)
    hits = await run_io(partial(_search, work, job.draft or "")) if _worth_searching(work) else {}
    job.hits = [*((name, None) for name in dict.fromkeys(own) if name not in hits), *hits.items()]


def _worth_searching(work: Work) -> bool:
    """A fluid interview speaks for itself, unless the author wrote responses for it."""
    assert work.composing
    if work.composing.kind == "interview" and work.composing.log.mode == "fluid":
        return any(may_choose(work.dialogue, name) for name in work.resources.scoped)
    return bool(work.dialogue.definition.open_responses)


def _search(work: Work, draft: str) -> dict[str, float]:
    dialogue, settings = work.dialogue, work.dialogue.definition.retrieval
    barred = {name for name in work.resources.scoped if not may_choose(dialogue, name)}
    hits = work.resources.index.search(
        draft,
        limit=settings.candidates,
        floor=settings.floor,
        among=dialogue.definition.open_responses.keys() - barred if barred else None,
        context=[text for _, text in conversation(work)],
    )
    return {hit.id: round(hit.score, 3) for hit in hits}
