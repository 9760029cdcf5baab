"""The feedback check, given all that a turn knows."""

from typing import Any

from cuecard.core.record import Check, Composition
from cuecard.core.session import Fetched
from cuecard.dialogue.resources import HANDOFF
from cuecard.graph.live_turn import LiveTurn
from cuecard.language.evidence import Evidence
from cuecard.replies.interview_exemptions import is_claim
from cuecard.replies.knowledge import conversation, live_calls, reply_evidence
from cuecard.tools.checks import Background, check_reply, count_facts


def check(turn: LiveTurn, text: str, log: Composition) -> None:
    """Note in `log` what the local check finds in generated text."""
    dialogue, calls, kind = turn.dialogue, live_calls(turn), turn.state["composing"]["kind"]
    evidence, pipeline = grounds(turn), turn.definition.spacy_pipeline
    observations = [turn.observation(call.tool, call.data) for call in calls]
    findings = check_reply(text, evidence, observations, pipeline=pipeline, background=background(turn))
    if kind == "interview" and dialogue.interviewing:
        interview = turn.definition.interviews[dialogue.interviewing.name]
        findings = [finding for finding in findings if is_claim(finding, text, evidence, interview)]
    # What is critical in a result must be said when it is fetched for this reply, not in every later one.
    answering = kind == "guideline" or dialogue.rounds > 0
    fresh = [seen for call, seen in zip(calls, observations, strict=True) if dialogue.is_fresh(call)]
    due = {field.path for seen in fresh for field in seen.fields} if answering else set()
    log.checked, log.facts = text, count_facts(text, evidence)
    log.findings = [
        Check(kind=f.kind, text=f.text, reason=f.reason, field=f.field, start=f.start, doubt=f.doubt)
        for f in findings
        if f.kind != "omission" or f.field in due
    ]


def grounds(turn: LiveTurn) -> Evidence:
    """The evidence for the reply being composed. An approved reply that is being reworded is part of it."""
    reworded = turn.state["composing"]["kind"] == "rephrase"
    return reply_evidence(turn).including(turn.state["draft"] if reworded else None, by="author")


def background(turn: LiveTurn) -> Background:
    """The session's writes, its conversation and the draft's citations."""
    tools, record = turn.resources.tools, turn.record
    failed = [(call.name, call.args) for call in record.tool_calls if call.error or call.outcome != "done"]
    # A host agent's tool that was never declared may be a write.
    kept = [c for c in turn.dialogue.session.fetched if c.write or (c.tool and c.tool not in tools)]
    writes = [(c.tool, c.args) for c in kept] + [(c.name, c.args) for c in record.tool_calls if c.write]
    done = [
        _as_done(name, args, tools[name].signature.description if name in tools else "")
        for name, args in writes
        if (name, args) not in failed
    ]
    if turn.state["composing"]["kind"] == "rephrase":
        done.append(turn.state["draft"])
    possible = [name for name, tool in tools.items() if not tool.settings.read_only]
    return Background(
        list(dict.fromkeys(done)),
        possible,
        conversation(turn),
        record.citations,
        _unreported(turn, [call for call in kept if (call.tool, call.args) not in failed]),
        turn.resources.embedder,
        HANDOFF in tools,
        turn.state["composing"]["kind"] == "interview",
    )


def _unreported(turn: LiveTurn, writes: list[Fetched]) -> int:
    spoken = [said.at for said in turn.dialogue.session.history if said.speaker != "customer"]
    new = (turn.dialogue.is_fresh(call) or all(at < call.at for at in spoken) for call in writes)
    return 0 if turn.record.replies else sum(new)


def _as_done(name: str, args: dict[str, Any], description: str) -> str:
    return f"{name}({', '.join(map(str, args.values()))}) {description}".strip()
