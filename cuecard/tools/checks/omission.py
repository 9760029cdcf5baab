"""Critical fields that a reply leaves out."""

from collections.abc import Sequence
from datetime import datetime

from cuecard.core.observation import Field, Observation
from cuecard.language.evidence import SHORT_VALUE, Evidence
from cuecard.language.facts import tokens
from cuecard.tools.checks.finding import Finding, reason, shown_of
from cuecard.tools.checks.mentions import heard, mentions, names_of
from cuecard.tools.checks.reading import ParsedReply, read
from cuecard.tools.checks.senses import stem
from cuecard.tools.checks.states import state_claims, state_of


def check_omission(reply: str, evidence: Evidence, observations: Sequence[Observation]) -> list[Finding]:
    """One finding for each critical field with a value that the reply does not convey."""
    critical = [f for o in observations for f in o.fields if f.critical and f.value is not None]
    reading = read(reply, evidence.now, evidence.locale)
    said = Evidence(evidence.now, evidence.locale)
    said.add(reply)
    return [
        Finding("omission", shown_of(field, evidence), reason("omitted", evidence, field), field.path)
        for field in critical
        if not _conveyed(field, reading, said)
    ]


def _conveyed(field: Field, reading: ParsedReply, said: Evidence) -> bool:
    value = field.value
    if isinstance(value, bool) and not field.codes:
        return any(heard(words, reading.folded) for words in names_of(field))
    if (state := state_of(field)) and any(claim.meaning == state for claim in state_claims(reading)):
        return True
    if field.codes:
        return said.says(shown_of(field, said)) or (isinstance(value, str) and said.says(value))
    found = list(mentions(field, reading, said))
    if isinstance(value, datetime):
        # The day is what matters, unless it is today.
        today = value.astimezone(said.now.tzinfo).date() == said.now.date()
        return any(fact.kind != "time" or today for fact in found) or said.says(shown_of(field, said))
    if found or not isinstance(value, str):
        return bool(found) or said.supports(value)
    words = frozenset(map(stem, tokens(value)))
    if len(words) <= SHORT_VALUE:
        return said.supports(value)
    # A sentence may be retold, but its figures and most of its words remain.
    return 2 * len(heard(words, reading.folded)) > len(words) and said.supports(value)
