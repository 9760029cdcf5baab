"""Write what the assistant would like to say. With no model, answer with approved text or a quotation."""

from functools import partial
from typing import Any

from langchain_core.messages import BaseMessage

from cuecard.core.bridge import run_io
from cuecard.core.record import Reply
from cuecard.graph.work import Work
from cuecard.planning.answers import text_of
from cuecard.planning.prompts import TEXT, one_of, or_null, prompt, record
from cuecard.replies.candidates import fill, quote
from cuecard.replies.knowledge import approved_replies, knowledge, look_up


async def draft(work: Work) -> str:
    job = work.composing
    assert job
    if work.planned is not None and (work.planned[0] or job.kind in ("search", "interview")):
        (job.draft, job.source), work.planned = work.planned, None
    elif work.rig.chat:
        work.preamble()
        await look_up(work)
        answer = await work.ask("draft", *await run_io(partial(_brief, work)))
        job.draft, job.source = text_of(answer, "draft"), text_of(answer, "source")
    elif reply := await run_io(partial(_without_model, work)):
        work.dialogue.say(reply)
        return "answered"
    job.log.draft = job.draft
    return "drafted" if job.draft else "nothing to say"


def _brief(work: Work) -> tuple[list[BaseMessage], dict[str, Any]]:
    dialogue, job = work.dialogue, work.composing
    assert job
    instructions = [
        action for name in dialogue.turn.guidelines if (action := dialogue.definition.guidelines[name].action)
    ]
    if dialogue.interviewing:
        interview = dialogue.definition.interviews[dialogue.interviewing.name]
        instructions += filter(None, [interview.description, *interview.rules, interview.context])
    messages = prompt(
        "draft",
        **knowledge(work),
        instructions=instructions,
        replies=[
            *approved_replies(work, dialogue.turn.guidelines),
            *(("", text) for text in dialogue.supplied),
        ],
        missing=dialogue.std["missing_params"],
        invalid=dialogue.std["invalid_params"],
        rejected=job.rejected,
        reasons=job.reasons,
    )
    sources = [passage.source for passage in work.passages or ()]
    return messages, record(draft=or_null(TEXT), **{"source": or_null(one_of(*sources))} if sources else {})


def _without_model(work: Work) -> Reply | None:
    dialogue, resources, job = work.dialogue, work.resources, work.composing
    assert job
    names = dialogue.definition.responses_of(dialogue.turn.guidelines)
    if job.kind != "guideline" and not names:
        names = list(filter(None, [resources.reader.answer(work.message)]))
    filled = [choice for name in names for choice in fill(work, name)[0] if not choice.generative]
    replies = [
        *(choice.reply for choice in filled),
        *(Reply(text=text, source="tool") for text in dialogue.supplied),
    ]
    # With several to choose from, only a model could tell which one is true.
    if len(replies) == 1:
        return replies[0]
    passage = (
        resources.documents.quote(work.message) if resources.documents and job.kind == "search" else None
    )
    return quote(work, passage) if passage else None
