"""The feedback check: does a reply say only what is supported, all that is critical, and as it was meant?"""

from collections.abc import Sequence

from cuecard.core.observation import Observation
from cuecard.language.evidence import Evidence
from cuecard.tools.checks.background import NO_BACKGROUND, Background
from cuecard.tools.checks.drift import check_drift
from cuecard.tools.checks.finding import Finding
from cuecard.tools.checks.hallucination import check_hallucination, count_facts
from cuecard.tools.checks.omission import check_omission

__all__ = [
    "Background",
    "Finding",
    "check_drift",
    "check_hallucination",
    "check_omission",
    "check_reply",
    "count_facts",
]


def check_reply(
    reply: str,
    evidence: Evidence,
    observations: Sequence[Observation] = (),
    *,
    pipeline: str | None = None,
    background: Background = NO_BACKGROUND,
) -> list[Finding]:
    """Find what a reply invents, leaves out or gets wrong. An empty list means that it passes.

    Args:
        reply: The text to check.
        evidence: What the assistant has been told. It is not changed.
        observations: The tool results that the reply reports. They count as evidence too.
        pipeline: A trained spaCy pipeline that finds names. Without one, their form decides.
        background: The writes that were made, the conversation so far and the draft's citations.
    """
    invented = check_hallucination(reply, evidence, observations, pipeline=pipeline, background=background)
    drifted = check_drift(reply, evidence, observations, background=background)
    # Words that are wrong for certain need no doubt as well.
    settled = {at for f in invented if not f.doubt for at in range(f.start or 0, f.end or 0)}
    drifted = [finding for finding in drifted if not (finding.doubt and finding.start in settled)]
    return [*invented, *check_omission(reply, evidence, observations), *drifted]
