"""Name the approved reply that says what the draft says, if there is one."""

from typing import Any

from cuecard.core.record import Reply
from cuecard.dialogue.tracing import evidence
from cuecard.engine.candidates import completed, contradicts, repeats, word_for_word
from cuecard.engine.knowledge import conversation, knowledge
from cuecard.engine.work import Composing, Work
from cuecard.language.prompts import TEXT, one_of, or_null, prompt, record

RECENT_MESSAGES = 4


async def select(work: Work) -> str:
    job = work.composing
    assert job and job.draft
    job.replies = []
    if same := word_for_word(job.draft, job.choices):
        job.replies, job.log.chosen, job.log.quality = [same.reply], [same.id], "high"
    elif job.choices:
        _take(work, job, await _ask(work, job))
    if job.replies:
        return "match"
    if job.log.mode == "strict":
        return "no match"
    job.replies = [Reply(text=job.draft, source="generated")]
    return "the draft"


async def _ask(work: Work, job: Composing) -> dict[str, Any]:
    d, ids = work.d, one_of(*(choice.id for choice in job.choices))
    generative = sorted({name for choice in job.choices for name in choice.generative})
    messages = prompt(
        "select",
        **knowledge(work) if generative else {"conversation": conversation(work, RECENT_MESSAGES)},
        candidates=[(choice.id, choice.reply.text, choice.about) for choice in job.choices],
        generative=generative,
        instructions=[d.definition.guidelines[name].action for name in d.turn.guidelines],
        draft=job.draft,
    )
    schema = {"choice": or_null(ids), "quality": one_of("high", "partial", "low"), "follow_up": or_null(ids)}
    if generative:
        schema["fields"] = record(**dict.fromkeys(generative, or_null(TEXT)))
    return await work.ask("select", messages, record(**schema))


def _take(work: Work, job: Composing, answer: dict[str, Any]) -> None:
    strict, quality = job.log.mode == "strict", str(answer.get("quality")).lower()
    job.log.quality = "high" if quality == "high" else "partial" if quality == "partial" else "low"
    if job.log.quality == "low" or (job.log.quality == "partial" and not strict):
        return
    names = [answer.get("choice"), *([answer.get("follow_up")] if strict else [])]
    kept: dict[str, Reply] = {}
    for position, name in enumerate(names):
        choice = next((choice for choice in job.choices if choice.id == name), None)
        if choice is None or choice.id in kept or len(kept) < position:
            continue
        reply = completed(work, choice, answer.get("fields"), evidence(work.d))
        if isinstance(reply, str):
            _drop(job, choice.id, reply)
        elif any(repeats(work, reply.text, first.text) for first in kept.values()):
            _drop(job, choice.id, "it nearly repeats the first reply")
        else:
            kept[choice.id] = reply
    together = " ".join(reply.text for reply in kept.values())
    for position, (name, reply) in enumerate(kept.items()):
        if contradicts(work, reply.text, job.draft or "", together):
            _drop(job, name, "it contradicts the draft's numbers")
        elif len(job.replies) == position:
            job.replies.append(reply)
            job.log.chosen.append(name)


def _drop(job: Composing, name: str, why: str) -> None:
    next(candidate for candidate in job.log.candidates if candidate.id == name).dropped = why
