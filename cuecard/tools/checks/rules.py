"""Whether a figure from the author's text is told of the thing that the author gave it for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from cuecard.language.evidence import Evidence
from cuecard.language.facts import Fact, blank, numbers_in
from cuecard.language.sentences import sentences_of
from cuecard.tools.checks.backing import gists
from cuecard.tools.checks.finding import Finding, reason
from cuecard.tools.checks.reading import ParsedReply


@dataclass(frozen=True)
class PricedRule:
    """One sentence of the author's that gives amounts."""

    text: str
    amounts: frozenset[tuple[str, Decimal]]
    words: frozenset[str]


@lru_cache(maxsize=512)
def _rules(text: str, locale: str) -> list[PricedRule]:
    sentences = map(str.strip, sentences_of(text))
    return [
        PricedRule(each, frozenset((n.kind, n.readings[0]) for n in numbers), gists(blank(each, numbers)))
        for each in sentences
        if (numbers := numbers_in(each, locale))
    ]


def misquoted(amounts: Sequence[Fact], reading: ParsedReply, evidence: Evidence) -> Iterator[Finding]:
    """Each amount whose clause has all that it shares with its own sentence, and more, from another."""
    texts = [text for source in evidence.only("author").sources for text in source.texts] if amounts else []
    rules = [rule for text in texts for rule in _rules(text, evidence.locale)]
    for fact in amounts:
        amount, words = (fact.kind, fact.readings[0]), gists(reading.text[slice(*reading.clause(fact.start))])
        own = [words & rule.words for rule in rules if amount in rule.amounts]
        others = (
            r for r in rules if amount not in r.amounts and any(kind == fact.kind for kind, _ in r.amounts)
        )
        if own and (better := next((r for r in others if all(words & r.words > each for each in own)), None)):
            why = reason("other_rule", evidence, text=fact.text, rule=better.text)
            yield Finding("drift", fact.text, why, None, fact.start, fact.end, doubt=True)
