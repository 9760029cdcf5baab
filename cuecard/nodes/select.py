"""Name the approved reply that says what the draft says, if there is one."""

from typing import Any

from cuecard.core.record import Reply
from cuecard.graph.work import Composing, Work
from cuecard.planning.prompts import TEXT, one_of, or_null, prompt, record
from cuecard.replies.candidates import take_selection, take_word_for_word
from cuecard.replies.knowledge import conversation, knowledge

RECENT_MESSAGES = 4


async def select(work: Work) -> str:
    job = work.composing
    assert job and job.draft
    job.replies = []
    if job.choices and not take_word_for_word(job, job.draft):
        take_selection(work, job, await _ask(work, job))
    if job.replies:
        return "match"
    if job.log.mode == "strict":
        return "no match"
    job.replies = [Reply(text=job.draft, source="generated")]
    return "the draft"


async def _ask(work: Work, job: Composing) -> dict[str, Any]:
    dialogue, ids = work.dialogue, one_of(*(choice.id for choice in job.choices))
    generative = sorted({name for choice in job.choices for name in choice.generative})
    messages = prompt(
        "select",
        **knowledge(work) if generative else {"conversation": conversation(work, RECENT_MESSAGES)},
        candidates=[(choice.id, choice.reply.text, choice.about) for choice in job.choices],
        generative=generative,
        instructions=[dialogue.definition.guidelines[name].action for name in dialogue.turn.guidelines],
        draft=job.draft,
    )
    schema = {"choice": or_null(ids), "quality": one_of("high", "partial", "low"), "follow_up": or_null(ids)}
    if generative:
        schema["fields"] = record(**dict.fromkeys(generative, or_null(TEXT)))
    return await work.ask("select", messages, record(**schema))
