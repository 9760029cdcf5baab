"""The three checks on a stored turn, against the evidence as it stood then."""

from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from cuecard.core.context import Context
from cuecard.core.observation import MASK, Observation
from cuecard.core.record import Check, Reply
from cuecard.core.session import Fetched, SessionState
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.guards.slot_evidence import evidence
from cuecard.graph.resources import Resources
from cuecard.language.evidence import Evidence
from cuecard.replies.knowledge import PASSAGES
from cuecard.stores.turns import Stored
from cuecard.tools.calibrator.topics import ROW
from cuecard.tools.checks import (
    Background,
    Finding,
    check_drift,
    check_hallucination,
    check_omission,
    count_facts,
)


class Audit:
    """Approved words are the author's, a tool's or a person's, so only generated text can hallucinate."""

    def __init__(self, resources: Resources, stored: Stored, settings: dict[str, Any]) -> None:
        self.resources, self.turn = resources, stored.turn
        at = datetime.fromisoformat(self.turn.at)
        context = Context.of(settings | {"clock": lambda: at})
        self.dialogue = Dialogue(
            resources.for_dialogue, SessionState.restore(stored.state), context, self.turn
        )
        self.generated = [reply for reply in self.turn.replies if reply.source == "generated"]

    def verdict(self) -> dict[str, Any]:
        """The fields of a report that the checks decide."""
        pipeline, observations = (
            self.resources.definition.spacy_pipeline,
            [seen for _, seen in self._observed],
        )
        writes = [call.name for call in self.turn.tool_calls if call.write and call.outcome == "done"]
        writes += [call.tool for call in self.dialogue.session.fetched if call.write]
        known = Background(done=writes, citations=self.turn.citations)
        cleared = {doubt.text for log in self.turn.compositions for doubt in log.cleared}
        invented = [
            finding
            for reply in self.generated
            if not self._was_supported(reply)
            for finding in check_hallucination(
                reply.text, self._evidence, observations, pipeline=pipeline, background=known
            )
        ]
        facts = sum(count_facts(reply.text, self._evidence, pipeline=pipeline) for reply in self.generated)
        # A model may also pick an approved reply that tells another state than the record's.
        chosen = {name.partition("#")[0] for log in self.turn.compositions for name in log.chosen}
        picked = [r for r in self.turn.replies if r.source != "generated" and r.response in chosen]
        drifted = [
            finding
            for reply in (*self.generated, *picked)
            for finding in check_drift(reply.text, self._evidence, observations, background=known)
            if finding.text not in cleared
        ]
        omitted, due = self._omissions()
        findings = [*invented, *(finding for finding, _ in omitted), *drifted]
        return {
            "findings": [Check(kind=f.kind, text=f.text, reason=f.reason, field=f.field) for f in findings],
            "hallucination_rate": _rate(len(invented), facts),
            "omission_rate": _rate(len(omitted), due),
            "drift_rate": _rate(len(drifted), facts),
            "weights": dict(self._weight(tool, finding.field or "") for finding, tool in omitted),
        }

    def _was_supported(self, reply: Reply) -> bool:
        """The check before sending also had what is not stored, such as a retriever's passages."""
        return any(
            log.checked
            and reply.text.startswith(log.checked)
            and all(finding.kind != "hallucination" for finding in log.findings)
            for log in self.turn.compositions
        )

    def _omissions(self) -> tuple[list[tuple[Finding, str]], int]:
        """Each with its tool, and how many fields were due. An open flow may yet tell its own."""
        made = {call.name for call in self.turn.tool_calls}
        due = [
            seen
            for call, seen in self._observed
            if call.at == self.dialogue.now and call.tool in made and not self.dialogue.frame(call.run)
        ]
        blank = Evidence(self.dialogue.now, self.dialogue.locale)
        omitted = [(f, seen.tool) for seen in due for f in check_omission(self.turn.text, blank, [seen])]
        return omitted, sum(f.critical and f.value is not None for seen in due for f in seen.fields)

    def _weight(self, tool: str, path: str) -> tuple[str, float]:
        weights, name = self.resources.definition.calibration.weights, ROW.sub("[]", path)
        names = (f"{tool}.{name}", name, path, name.rpartition(".")[2])
        return names[0], next((weights[name] for name in names if name in weights), 1.0)

    @cached_property
    def _observed(self) -> list[tuple[Fetched, Observation]]:
        calls = [call for call in self.dialogue.session.fetched if call.tool in self.resources.tools]
        return [
            (call, self._observation(call)) for call in calls if call.data is not None and not call.expired
        ]

    def _observation(self, call: Fetched) -> Observation:
        adapter = self.resources.tools[call.tool].adapter
        seen = adapter.restore(call.data, now=self.dialogue.now, locale=self.dialogue.locale, tool=call.tool)
        # What is masked can no longer be compared.
        fields = [
            replace(field, value=None, shown="") if field.sensitive or MASK in field.shown else field
            for field in seen.fields
        ]
        return Observation(call.tool, call.data, fields)

    @cached_property
    def _evidence(self) -> Evidence:
        """The checkpoint's, with what the turn used and then let go, and the author's text."""
        turn, definition, documents = self.turn, self.resources.definition, self.resources.documents
        guidelines = [
            definition.guidelines[name] for name in turn.guidelines if name in definition.guidelines
        ]
        searched = documents and turn.message and not all(map(self._was_supported, self.generated))
        passages = documents.search(turn.message or "", PASSAGES) if documents and searched else ()
        return evidence(self.dialogue).including(
            # Of a result too large for the checkpoint, the calibrated text is all that a model was shown.
            [[call.args, call.observation, call.calibrated] for call in turn.tool_calls],
            [event.value for event in turn.events if event.kind == "slot_set"],
            [reply.text for reply in turn.replies if reply.source != "generated"],
            [candidate.text for log in turn.compositions for candidate in log.candidates],
            [[guideline.condition, guideline.action] for guideline in guidelines],
            [[name, term.description, term.synonyms] for name, term in definition.glossary.items()],
            [[passage.source, passage.text] for passage in passages],
            self.dialogue.now,
            by="author",
        )


def _rate(found: int, among: int) -> float:
    return round(found / max(found, among, 1), 4)
