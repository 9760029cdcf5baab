"""Check generated text against the evidence before it can reach the outbox."""

from functools import partial

from cuecard.core.bridge import run_io
from cuecard.core.record import Check, Composition, Reply
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import TurnState, Update
from cuecard.replies.candidates import cited
from cuecard.replies.interview_exemptions import is_claim
from cuecard.replies.knowledge import live_calls, reply_evidence
from cuecard.tools.checks import check_reply, count_facts


async def feedback_check(state: TurnState, runtime: TurnRuntime) -> Update:
    turn, composing = LiveTurn(state, runtime), state["composing"]
    replies = list(map(Reply.restore, state["chosen"]))
    if not (text := "\n".join(reply.text for reply in replies if reply.source == "generated")):
        return {}
    log = turn.record.compositions[-1]
    if turn.definition.feedback_check:
        await run_io(partial(_check, turn, text, log))
    untrue = any(finding.kind != "omission" for finding in log.findings)
    if "position" in composing:
        # The written text is always there to fall back on.
        replies = [turn.record.replies[composing["position"]]] if untrue else replies
    elif log.findings and "rejected" not in state:
        turn.record.compositions.append(Composition(mode=log.mode))
        rejected = {"text": text, "reasons": [finding.reason for finding in log.findings]}
        return turn.changes(session=False) | {"rejected": rejected, "draft": None, "chosen": None}
    elif untrue:
        return turn.changes(session=False) | {"chosen": None}
    elif source := composing.get("source"):
        cited(turn, replies[0], source)
    return turn.changes(session=False) | {"chosen": [reply.dump() for reply in replies]}


def _check(turn: LiveTurn, text: str, log: Composition) -> None:
    dialogue, calls, kind = turn.dialogue, live_calls(turn), turn.state["composing"]["kind"]
    evidence = reply_evidence(turn).including(turn.state["draft"] if kind == "rephrase" else None)
    observations = [turn.observation(call.tool, call.data) for call in calls]
    findings = check_reply(text, evidence, observations, pipeline=turn.definition.spacy_pipeline)
    if kind == "interview" and dialogue.interviewing:
        interview = turn.definition.interviews[dialogue.interviewing.name]
        findings = [finding for finding in findings if is_claim(finding, text, evidence, interview)]
    # What is critical in a result must be said when it is fetched for this reply, not in every later one.
    answering = kind == "guideline" or dialogue.rounds > 0
    fresh = [seen for call, seen in zip(calls, observations, strict=True) if dialogue.is_fresh(call)]
    due = {field.path for seen in fresh for field in seen.fields} if answering else set()
    log.checked, log.facts = text, count_facts(text, evidence)
    log.findings = [
        Check(kind=finding.kind, text=finding.text, reason=finding.reason, field=finding.field)
        for finding in findings
        if finding.kind != "omission" or finding.field in due
    ]
