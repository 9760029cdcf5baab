"""Check generated text against the evidence before it can reach the outbox."""

from functools import partial

from cuecard.core.bridge import run_io
from cuecard.core.record import Check, Composition, Reply
from cuecard.graph.work import Composing, Work
from cuecard.replies.candidates import cited
from cuecard.replies.interview_exemptions import is_claim
from cuecard.replies.knowledge import live_calls, observation_of, reply_evidence
from cuecard.tools.checks import check_reply, count_facts


async def feedback_check(work: Work) -> str:
    job = work.composing
    assert job
    reply = job.replies[0]
    generated = reply.source == "generated"
    if generated and work.dialogue.definition.feedback_check:
        await run_io(partial(_check, work, job, reply))
    untrue = any(finding.kind != "omission" for finding in job.log.findings)
    if job.position is not None:
        # The written text is always there to fall back on.
        if not untrue:
            work.turn.replies[job.position] = reply
        return "passed"
    if job.log.findings and job.rejected is None:
        job.rejected, job.reasons = reply.text, [finding.reason for finding in job.log.findings]
        job.log = Composition(mode=job.log.mode)
        work.turn.compositions.append(job.log)
        return "unsupported"
    if untrue:
        return "still unsupported"
    if generated and any(passage.source == job.source for passage in work.passages or ()):
        cited(work, reply, job.source or "")
    for passed in job.replies:
        work.dialogue.say(passed)
    return "passed"


def _check(work: Work, job: Composing, reply: Reply) -> None:
    dialogue, calls = work.dialogue, live_calls(work)
    evidence = reply_evidence(work).including(job.draft if job.position is not None else None)
    observations = [observation_of(work, call) for call in calls]
    findings = check_reply(reply.text, evidence, observations, pipeline=dialogue.definition.spacy_pipeline)
    if job.kind == "interview" and dialogue.interviewing:
        interview = dialogue.definition.interviews[dialogue.interviewing.name]
        findings = [finding for finding in findings if is_claim(finding, reply.text, evidence, interview)]
    # What is critical in a result must be said when it is fetched for this reply, not in every later one.
    answering = job.kind == "guideline" or work.rounds > 0
    due = {
        field.path
        for call, seen in zip(calls, observations, strict=True)
        if dialogue.is_fresh(call)
        for field in seen.fields
    }
    job.log.checked, job.log.facts = reply.text, count_facts(reply.text, evidence)
    job.log.findings = [
        Check(kind=f.kind, text=f.text, reason=f.reason, field=f.field)
        for f in findings
        if f.kind != "omission" or (answering and f.field in due)
    ]
