"""Reword the draft in the candidates' voice, or a named reply that asks for it, with its meaning kept."""

from cuecard.core.record import Reply
from cuecard.graph.work import Work
from cuecard.planning.answers import text_of
from cuecard.planning.prompts import TEXT, prompt, record
from cuecard.replies.candidates import take_word_for_word, unsaid
from cuecard.replies.knowledge import conversation

VOICES = 8
RECENT_MESSAGES = 4


async def recompose(work: Work) -> None:
    job, definition = work.composing, work.dialogue.definition
    assert job and job.draft
    if take_word_for_word(job, job.draft):
        return
    named = None if job.position is None else work.turn.replies[job.position]
    text = None
    if job.choices or named:
        earlier = conversation(work)[: -len(work.turn.replies) or None]
        messages = prompt(
            "recompose",
            name=definition.name,
            description=definition.description,
            voices=[choice.reply.text for choice in job.choices[:VOICES]],
            instruction=named and named.metadata.pop("rephrase_instruction", None),
            conversation=earlier[-RECENT_MESSAGES:],
            draft=job.draft,
        )
        text = text_of(await work.ask("recompose", messages, record(reply=TEXT)), "reply")
    # A rewording that loses a value, or brings in one of its own, has not kept the meaning.
    if text is None or unsaid(work, job.draft, text) or unsaid(work, text, job.draft):
        job.replies = [named or Reply(text=job.draft, source="generated")]
    else:
        job.replies = [(named or Reply(text="")).model_copy(update={"text": text, "source": "generated"})]
