"""Write what the assistant would like to say. With no model, answer with approved text or a quotation."""

from functools import partial
from typing import Any

from langchain_core.messages import BaseMessage

from cuecard.core.bridge import either
from cuecard.core.record import Reply
from cuecard.engine.answers import text_of
from cuecard.engine.candidates import fill, quote
from cuecard.engine.knowledge import approved_replies, knowledge, look_up
from cuecard.engine.work import Work
from cuecard.language.prompts import TEXT, one_of, or_null, prompt, record


async def draft(work: Work) -> str:
    job = work.composing
    assert job
    if work.planned is not None and (work.planned[0] or job.kind in ("search", "interview")):
        (job.draft, job.source), work.planned = work.planned, None
    elif work.rig.chat:
        work.preamble()
        await look_up(work)
        answer = await work.ask("draft", *await either(partial(_brief, work)))
        job.draft, job.source = text_of(answer, "draft"), text_of(answer, "source")
    elif reply := await either(partial(_without_model, work)):
        work.d.say(reply)
        return "answered"
    job.log.draft = job.draft
    return "drafted" if job.draft else "nothing to say"


def _brief(work: Work) -> tuple[list[BaseMessage], dict[str, Any]]:
    d, job = work.d, work.composing
    assert job
    instructions = [action for name in d.turn.guidelines if (action := d.definition.guidelines[name].action)]
    if d.interviewing:
        interview = d.definition.interviews[d.interviewing.name]
        instructions += filter(None, [interview.description, *interview.rules, interview.context])
    messages = prompt(
        "draft",
        **knowledge(work),
        instructions=instructions,
        replies=[*approved_replies(work, d.turn.guidelines), *(("", text) for text in d.supplied)],
        missing=d.std["missing_params"],
        invalid=d.std["invalid_params"],
        rejected=job.rejected,
        reasons=job.reasons,
    )
    sources = [passage.source for passage in work.passages or ()]
    return messages, record(draft=or_null(TEXT), **{"source": or_null(one_of(*sources))} if sources else {})


def _without_model(work: Work) -> Reply | None:
    d, kit, job = work.d, work.kit, work.composing
    assert job
    names = d.definition.responses_of(d.turn.guidelines)
    if job.kind != "guideline" and not names:
        names = list(filter(None, [kit.reader.answer(work.message)]))
    filled = [choice for name in names for choice in fill(work, name)[0] if not choice.generative]
    replies = [
        *(choice.reply for choice in filled),
        *(Reply(text=text, source="tool") for text in d.supplied),
    ]
    # With several to choose from, only a model could tell which one is true.
    if len(replies) == 1:
        return replies[0]
    passage = kit.documents.quote(work.message) if kit.documents and job.kind == "search" else None
    return quote(work, passage) if passage else None
