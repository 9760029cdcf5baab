"""Skip fact checks on an interviewer's suggestions and step counts, such as "two more questions"."""

import re

from cuecard.definition.interviews import Interview
from cuecard.language.evidence import Evidence
from cuecard.language.facts import (
    AMOUNTS,
    MOMENTS,
    Fact,
    find_facts,
    has_phrase,
    has_question,
    numbers_in,
    tokens,
)
from cuecard.language.grams import has_unspaced
from cuecard.language.names import is_ordinary, lemma, word_set
from cuecard.language.sentences import sentence_spans
from cuecard.language.wording import wording
from cuecard.tools.checks import Finding

MOST_STEPS = 12

_RANGE_END = re.compile(r"\A\s*(?:(?:to|or|-|–)\s*\w+)?\s*(?:more\b)?")


def is_claim(finding: Finding, text: str, evidence: Evidence, interview: Interview) -> bool:
    """Whether a finding in an interview's turn stands.

    Money, ids, dates and hours in figures, and amounts of what the author does not speak of always do.
    """
    if finding.kind != "hallucination" or finding.start is None or finding.end is None:
        return True
    locale, said = evidence.locale, finding.text
    start, end = next(span for span in sentence_spans(text) if span[1] > finding.start)
    sentence, before, after = text[start:end], text[start : finding.start], text[finding.end : end]
    if said == sentence.strip() and len(tokens(said)) > 1:
        return True  # A commitment is found as a whole sentence.
    offered = has_question(sentence) or has_phrase(before, wording(locale, "interview")["suggesting"])
    facts = find_facts(said, evidence.now, locale)
    if not facts:
        return not (offered or _is_mention(said, sentence))
    if facts[0].kind not in AMOUNTS and all(map(evidence.holds, facts)):
        return False  # An interview is there to take the customer's word.
    if "/" in said and len(score := numbers_in(said.replace("/", " / "), locale)) == 2:
        return not all(map(evidence.holds, score))
    if facts[0].kind in MOMENTS:
        return not (offered and (facts[0].kind == "duration" or _is_loose(said, locale)))
    return not _counts_steps(facts[0], after, interview, locale)


def _counts_steps(fact: Fact, after: str, interview: Interview, locale: str) -> bool:
    """Whether it is a small number of steps that are left, or of something that the author speaks of."""
    if fact.kind != "cardinal" or fact.readings[0] not in range(MOST_STEPS + 1):
        return False
    if any(
        tokens(after)[: len(cue)] == cue for cue in map(tokens, wording(locale, "interview")["remaining"])
    ):
        return True
    counted = tokens(_RANGE_END.sub("", after))
    filler = word_set("en", "filler")
    if not counted or counted[0] in filler:
        return False
    brief = [interview.description, *interview.rules, interview.conversation_flow, interview.context]
    # An adjective may stand before what is counted.
    return not set(map(lemma, counted[:2])).isdisjoint(map(lemma, set(tokens(" ".join(brief))) - filler))


def _is_mention(word: str, sentence: str) -> bool:
    """Whether its capitals mark an ordinary word as the one being talked about."""
    if has_unspaced(word) or not word.isalpha():
        return False
    return is_ordinary(word) and (word.isupper() or word[0] in sentence.replace(",", " ").split())


def _is_loose(moment: str, locale: str) -> bool:
    """Such as "yesterday" or "in the last 24 hours", as opposed to a date or an hour."""
    return not numbers_in(moment, locale) or has_phrase(moment, wording(locale, "interview")["lately"])
