"""Sorts a reply to a confirmation: a plain yes, vetoed, or open to a model's reading.

Code does not try to understand the reply. It accepts only what cannot be anything but a yes, and rules out
only what is nearly never one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, pairwise, takewhile

from cuecard.language.reader.confirmation import Confirmation
from cuecard.language.reader.mentions import MessageText
from cuecard.language.reader.message import Token
from cuecard.language.reader.other_values import gives_other_value
from cuecard.language.reader.phrases import Phrase, Stretch, phrases_of, stretches_of

ASSENT = ("yes", "order", "agreeable", "assent")
NEGATOR_REACH = 3
"""In phrases. The "not" of "can't find it so yeah" does not reach the yes."""


@dataclass(frozen=True)
class ConsentVerdict:
    """A reply that is neither plain nor vetoed counts only if a model reads a yes in it."""

    plain: bool = False
    """The whole message is a yes with courtesies."""
    veto: str | None = None
    """Why it cannot be consent, whatever a model reads."""


def judge(source: MessageText, tokens: Sequence[Token], question: Confirmation) -> ConsentVerdict:
    phrases = phrases_of(source.text, question.table)
    # A comma does not make a yes of "yeah right".
    run_on = phrases_of(source.text.replace(",", " "), question.table)
    if _is_plain(phrases) and not any(phrase.has("refusal") for phrase in run_on):
        return ConsentVerdict(plain=True)
    clauses = stretches_of(phrases)
    assenting = [clause for clause in clauses if _assents(clause, question, tokens)]
    if not assenting:
        return ConsentVerdict(veto="it has no word of assent")
    answer = _before_second_request(clauses, assenting[0])
    # In "no, that's right, go ahead" and "let me see... yes", the last word holds.
    last_word = list(takewhile(lambda clause: not _is_last_word(clause), reversed(answer)))
    if any(_negates(clause, question) for clause in last_word):
        return ConsentVerdict(veto="it negates the yes")
    if any(clause.has("wait") for clause in last_word) or _sets_condition(answer, assenting, question):
        return ConsentVerdict(veto="it sets a condition")
    if any(gives_other_value(clause, source, tokens, question) for clause in answer if not clause.asks):
        return ConsentVerdict(veto="it gives another value")
    return ConsentVerdict()


def _is_plain(phrases: Sequence[Phrase]) -> bool:
    # "Please correct" and "just great" are made of a courtesy and a yes, and are neither.
    qualified = any(a.has("courtesy") and b.has("yes") and not b.has("order") for a, b in pairwise(phrases))
    return (
        any(phrase.has("yes", "order") for phrase in phrases)
        and all(phrase.has("yes", "order", "agreeable", "courtesy", "stop") for phrase in phrases)
        and not any(phrase.has("query", "trailing") for phrase in phrases)
        and not qualified
    )


def _is_last_word(clause: Stretch) -> bool:
    words = [p for p in clause.phrases if not p.has("contrast")]
    agrees = all(p.has(*ASSENT, "courtesy", "small") for p in words)
    return agrees and clause.has("yes", "order", "assent") and not clause.asks and "query" not in clause.stops


def _assents(clause: Stretch, question: Confirmation, tokens: Sequence[Token]) -> bool:
    """Whether it has a word of assent that is neither asked about nor denied, or gives an order."""
    if all(phrase.has(*ASSENT, "bare", "particle") for phrase in clause.phrases):
        return "query" not in clause.stops and clause.has(*ASSENT, "bare")
    if clause.asks:
        return False
    said = list(takewhile(lambda phrase: not phrase.has("negator"), clause.phrases))
    undenied = [
        phrase
        for at, phrase in enumerate(clause.phrases)
        if not any(p.has("negator") for p in clause.phrases[max(at - NEGATOR_REACH, 0) : at + 1])
    ]
    mistyped = {token.start for token in tokens if token.mended and token.has("yes", "ok")}
    # Inside a clause, 是 means "is".
    if any((p.has(*ASSENT) and not p.has("small")) or p.start in mistyped for p in undenied):
        return True
    is_request = "query" not in clause.stops or clause.phrases[0].has("small")
    start, end = clause.phrases[0].start, clause.phrases[-1].end
    is_about_talk = any(t.has("skip", "repeat", "handoff") and start <= t.start < end for t in tokens)
    return is_request and not is_about_talk and _orders(said, question)


def _orders(phrases: Sequence[Phrase], question: Confirmation) -> bool:
    """Whether these may be an order to do what was asked, in its words or as in "ship it"."""
    if question.undoes and any(phrase.has("undo", "undoing") for phrase in phrases):
        return True
    words = [p for p in phrases if p.kinds <= {"undoing", "change"} and p.words[0].isalpha()]
    if not words or phrases[0].has("refusal"):
        return False
    # In Chinese the verb may come last.
    verbs = [words[0], *(word for word in words[-1:] if not word.words[0].isascii())]
    takes_object = any(a is words[0] and b.has("object") for a, b in pairwise(phrases))
    takes_object |= phrases[0] is words[0] and phrases[-1].has("object")
    return takes_object or phrases[-1].has("particle") or any(map(question.may_be_verb, verbs))


def _before_second_request(clauses: Sequence[Stretch], first_assent: Stretch) -> Sequence[Stretch]:
    """The clauses that answer the question. "And make it 60" still does."""
    for at in range(clauses.index(first_assent) + 1, len(clauses)):
        if clauses[at].phrases[0].has("also") and not clauses[at].has("change"):
            return clauses[:at]
    return clauses


def _negates(clause: Stretch, question: Confirmation) -> bool:
    """Whether it is a bare refusal, or denies a word of assent or the very thing asked."""
    words = [p for p in clause.phrases if not p.has("small", "courtesy", "contrast", "change")]
    refusals = ("refusal",) if question.undoes else ("refusal", "undo")
    if not words or clause.asks:
        return False
    if all(word.has(*refusals) for word in words) or (clause.has("contrast") and clause.has("refusal")):
        return True
    words = list(dropwhile(lambda word: word.has("refusal") and not word.has("negator"), words))
    denied = words[1:] if words and words[0].has("negator") else []
    return bool(denied) and all(
        word.has("yes", "order", "agreeable", "undo", "negator") or question.proposes(word) for word in denied
    )


def _sets_condition(answer: Sequence[Stretch], assenting: Sequence[Stretch], question: Confirmation) -> bool:
    """Whether an "if" or its like bears on the yes, as that of "call me if it fails" does not."""
    for at, clause in enumerate(answer):
        if clause.asks or not clause.has("condition"):
            continue
        if clause.has("contrast"):
            return True
        if any(later.has("consequence") for later in answer[at:] if later.sentence == clause.sentence):
            continue
        lead = takewhile(lambda phrase: not phrase.has("condition"), clause.phrases)
        is_adjacent = all(p.has(*ASSENT, "small", "courtesy", "contrast") or question.uses(p) for p in lead)
        beside = [other for other in assenting if other.sentence == clause.sentence]
        if is_adjacent and (beside or at == len(answer) - 1):
            return True
        if assenting[0] in beside and assenting[0] in answer[at:] and not clause.phrases[0].has(*ASSENT):
            return True  # The condition comes first, as in 免费的话就转.
    return False
