"""The feedback check: does a reply say only what is supported, all that is critical, and as it was meant?"""

from collections.abc import Sequence

from cuecard.core.observation import Observation
from cuecard.language.evidence import Evidence
from cuecard.tools.checks.drift import check_drift
from cuecard.tools.checks.finding import Finding
from cuecard.tools.checks.hallucination import check_hallucination, count_facts
from cuecard.tools.checks.omission import check_omission

__all__ = ["Finding", "check_drift", "check_hallucination", "check_omission", "check_reply", "count_facts"]


def check_reply(
    reply: str, evidence: Evidence, observations: Sequence[Observation] = (), *, pipeline: str | None = None
) -> list[Finding]:
    """All findings of the three checks. The observations count as evidence; `evidence` is not changed."""
    return [
        *check_hallucination(reply, evidence, observations, pipeline=pipeline),
        *check_omission(reply, evidence, observations),
        *check_drift(reply, evidence, observations),
    ]
