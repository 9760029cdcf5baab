"""Fill the shortlisted responses and drop any that cannot be filled. The edge taken is the mode."""

from cuecard.core.record import Candidate, Reply
from cuecard.graph.work import FilledReply, Work
from cuecard.replies.candidates import fill, quote


async def render(work: Work) -> str:
    job = work.composing
    assert job
    # What tools and documents supply is text, never a template, and each has an id of its own.
    supplied = [Reply(text=text, source="tool") for text in work.dialogue.supplied]
    quoted = [quote(work, passage) for passage in work.passages or ()] if job.log.mode == "strict" else []
    job.choices = [
        FilledReply(f"{reply.source}#{n}", reply) for n, reply in enumerate([*supplied, *quoted], 1)
    ]
    job.log.candidates = [Candidate(id=c.id, text=c.reply.text, source=c.reply.source) for c in job.choices]
    for name, score in job.hits:
        choices, log = fill(work, name, score)
        job.choices += choices
        job.log.candidates += log
    return job.log.mode
