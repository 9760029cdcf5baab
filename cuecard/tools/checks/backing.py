"""Whose words a sentence is: the author's, retold, or the customer's, repeated."""

import re
from collections.abc import Iterator
from functools import lru_cache

from cuecard.language.evidence import Evidence
from cuecard.language.facts import AMOUNTS, Fact, blank, has_question, padded
from cuecard.language.names import Name, find_names, word_set
from cuecard.language.sentences import sentences_of
from cuecard.tools.checks.reading import ParsedReply, phrases
from cuecard.tools.checks.senses import gist, words_of

_PAUSE = re.compile(r"[,;:](?!\d)|[，；：—]")


@lru_cache(maxsize=4096)
def content_words(text: str) -> tuple[str, ...]:
    idle = word_set("en", "filler") | word_set("zh", "filler") | phrases("linking_words")
    return tuple(word for word in words_of(text) if word not in idle and len(word) > 1)


def gists(text: str) -> frozenset[str]:
    """The senses of a text's content words."""
    return frozenset(map(gist, content_words(text)))


@lru_cache(maxsize=512)
def _sentences(text: str) -> list[tuple[str, frozenset[str]]]:
    return [(sentence, gists(sentence)) for sentence in sentences_of(text, document=True)]


def last_message(evidence: Evidence) -> str:
    return " ".join(text for source in evidence.only("customer").sources[:1] for text in source.texts)


def rules_of(evidence: Evidence) -> Iterator[tuple[str, frozenset[str]]]:
    """Each sentence of the author's, with its gists."""
    for source in evidence.only("author").sources:
        for text in source.texts:
            yield from _sentences(text)


def paraphrases(words: str, evidence: Evidence, verb: str, sentence: str = "") -> bool:
    """Whether one sentence of the author's has this verb, and half of the other words.

    "Refunds take a week" promises nobody a refund, so it must share something else with the `sentence`.
    """
    sense = gists(verb)
    wanted, around = gists(words) - sense, gists(sentence or words) - sense
    return any(
        sense <= own and 2 * len(wanted & own) >= len(wanted) and bool(around & own or own == sense)
        for _, own in rules_of(evidence)
    )


def is_reported(reading: ParsedReply, at: int) -> bool:
    """Whether the words at an offset are given as the customer's: "You say that...", "I'm sorry that..."."""
    start = reading.sentence(at)[0]
    pause = max((m.end() for m in _PAUSE.finditer(reading.folded, start, at)), default=start)
    return reading.has("reporting", pause, at + 1)


def is_hearsay(fact: Fact, reading: ParsedReply) -> bool:
    """Whether the customer's value is only asked about, supposed, denied or given as theirs."""
    start, end = reading.clause(fact.start)
    if fact.kind in AMOUNTS and reading.has("ourselves", start, end):
        # "Sorry about the $900 that we owe you" takes it for granted, and so does a question.
        return reading.has("negations", start, end)
    if reading.asks(fact.start) or is_reported(reading, fact.start) or reading.after("reporting", fact.end):
        return True
    if reading.has("conditions", start, fact.start) or reading.has("negations", start, end):
        return True
    lead = words_of(reading.folded[start : fact.start])
    if fact.kind in AMOUNTS:
        return len(lead) == 1 and lead[0] in phrases("premises") - phrases("addressed")
    # Their order number, their party of four and their three weeks of waiting are theirs to tell.
    return fact.kind == "id" or not lead or lead[-1] in phrases("premises")


def affirmed(reading: ParsedReply, evidence: Evidence) -> Iterator[Fact]:
    """The names that only the customer's question has, and the reply states as so: "It is with FedEx"."""
    message = last_message(evidence)
    if not (has_question(message) or reading.after("assent", 0)):
        return
    known, asked = evidence.only("business", "author", "request"), padded(message)

    def is_idle(name: Name) -> bool:
        return padded(name.text) not in asked or known.says(name.text)

    for name in find_names(blank(reading.text, reading.facts), evidence.locale, known=is_idle):
        fact = Fact("name", name.start, name.end, name.text)
        if not is_hearsay(fact, reading) and not reading.before("greetings", name.start):
            yield fact
