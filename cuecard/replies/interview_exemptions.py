"""An interviewer suggests, asks and counts off steps. Those are no claims for the feedback check to trace."""

import re

from cuecard.definition.interviews import Interview
from cuecard.language.evidence import Evidence
from cuecard.language.facts import MOMENTS, find_facts, has_phrase, has_question, numbers_in, tokens
from cuecard.language.names import is_ordinary, lemma, word_set
from cuecard.language.wording import wording
from cuecard.tools.checks import Finding

MOST_STEPS = 12

_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|\.(?=\w))*[.!?。！？\n]*")
_RANGE_END = re.compile(r"\A\s*(?:(?:to|or|-|–)\s*\w+)?\s*(?:more\b)?")


def is_claim(finding: Finding, text: str, evidence: Evidence, interview: Interview) -> bool:
    """Whether a finding in an interview's turn stands.

    Money, ids, dates and hours in figures, and amounts of what the author does not speak of always do.
    """
    if finding.kind != "hallucination" or finding.start is None or finding.end is None:
        return True
    words, said = wording(evidence.locale, "interview"), finding.text
    sentence = next(found for found in _SENTENCE.finditer(text) if found.end() > finding.start)
    offered = has_question(sentence[0]) or has_phrase(
        text[sentence.start() : finding.start], words["suggesting"]
    )
    facts = find_facts(said, evidence.now, evidence.locale)
    if not facts:
        # A capital or a word in capitals marks an ordinary word that is being talked about.
        return not (offered or (said.isalpha() and said.isascii() and _is_mention(said, sentence[0])))
    if "/" in said and len(score := numbers_in(said.replace("/", " / "), evidence.locale)) == 2:
        return not all(map(evidence.holds, score))
    if facts[0].kind in MOMENTS:
        return not (offered and (facts[0].kind == "duration" or _is_loose(said, evidence.locale)))
    if facts[0].kind != "cardinal" or facts[0].readings[0] not in range(MOST_STEPS + 1):
        return True
    rest = text[finding.end : sentence.end()]
    if any(tokens(rest)[: len(cue)] == cue for cue in map(tokens, words["remaining"])):
        return False
    after = tokens(_RANGE_END.sub("", rest))
    brief = " ".join(
        [interview.description, *interview.rules, interview.conversation_flow, interview.context]
    )
    return not (
        after and after[0] not in word_set("en", "filler") and lemma(after[0]) in map(lemma, tokens(brief))
    )


def _is_mention(word: str, sentence: str) -> bool:
    return is_ordinary(word) and (word.isupper() or word[0] in sentence.replace(",", " ").split())


def _is_loose(moment: str, locale: str) -> bool:
    """Such as "yesterday" or "in the last 24 hours", as opposed to a date or an hour."""
    return not numbers_in(moment, locale) or has_phrase(moment, wording(locale, "interview")["lately"])
