"""Shortlist the approved responses nearest to the draft. Similarity never chooses among them."""

from functools import partial

from cuecard.core.bridge import either
from cuecard.dialogue.guided import may_choose
from cuecard.engine.knowledge import conversation
from cuecard.engine.work import Work


async def retrieve(work: Work) -> None:
    job, d = work.composing, work.d
    assert job
    # A guideline's own responses were written for this very moment, however far their wording is.
    own = d.definition.responses_of(d.turn.guidelines)
    hits = await either(partial(_search, work, job.draft or "")) if _worth_searching(work) else {}
    job.hits = [*((name, None) for name in dict.fromkeys(own) if name not in hits), *hits.items()]


def _worth_searching(work: Work) -> bool:
    """A fluid interview speaks for itself, unless the author wrote responses for it."""
    assert work.composing
    if work.composing.kind == "interview" and work.composing.log.mode == "fluid":
        return any(may_choose(work.d, name) for name in work.kit.scoped)
    return bool(work.d.definition.open_responses)


def _search(work: Work, draft: str) -> dict[str, float]:
    d, settings = work.d, work.d.definition.retrieval
    barred = {name for name in work.kit.scoped if not may_choose(d, name)}
    hits = work.kit.index.search(
        draft,
        limit=settings.candidates,
        floor=settings.floor,
        among=d.definition.open_responses.keys() - barred if barred else None,
        context=[text for _, text in conversation(work)],
    )
    return {hit.id: round(hit.score, 3) for hit in hits}
