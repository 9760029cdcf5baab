"""Sorts a reply to a confirmation: a plain yes, vetoed, or open to a model's reading.

Code does not try to understand the reply. It accepts only what cannot be anything but a yes, and rules out
only what is nearly never one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, pairwise, takewhile

from cuecard.language.reader.assent import ASSENT, assents
from cuecard.language.reader.conditions import sets_condition
from cuecard.language.reader.confirmation import Confirmation
from cuecard.language.reader.mentions import MessageText
from cuecard.language.reader.message import Token
from cuecard.language.reader.other_values import gives_other_value
from cuecard.language.reader.phrases import Phrase, Stretch, phrases_of, stretches_of

SECOND_THOUGHT_WORDS = 3
"""The most words of its own in a sentence that takes back the one before, such as "Make it 60 to Bob"."""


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
    assenting = [clause for clause in clauses if assents(clause, question, tokens)]
    if not assenting:
        is_sole = any(p.has("sole") for p in phrases) and all(
            p.has("sole", "courtesy", "small", "stop") for p in phrases
        )
        return ConsentVerdict(veto=None if is_sole else "it has no word of assent")
    answer = _before_second_request(clauses, assenting[0])
    # In "no, that's right, go ahead" and "let me see... yes", the last word holds.
    last_word = list(takewhile(lambda clause: not _is_last_word(clause), reversed(answer)))
    if _opens_with_refusal(answer, question) or any(_negates(clause, question) for clause in last_word):
        return ConsentVerdict(veto="it negates the yes")
    if any(gives_other_value(clause, source, tokens, question) for clause in answer if not clause.asks):
        return ConsentVerdict(veto="it gives another value")
    if any(clause.has("wait") for clause in last_word) or sets_condition(answer, assenting, question):
        return ConsentVerdict(veto="it sets a condition")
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


def _before_second_request(clauses: Sequence[Stretch], first_assent: Stretch) -> Sequence[Stretch]:
    """The clauses that answer the question. "And make it 60" still does."""
    own = [clause for clause in clauses if clause.sentence == first_assent.sentence]
    is_ordered = any(clause.has("order") and not clause.asks for clause in own)
    for at in range(clauses.index(first_assent) + 1, len(clauses)):
        clause = clauses[at]
        if clause.phrases[0].has("also") and not clause.has("change"):
            return clauses[:at]
        # After "Go ahead.", a question or a whole new sentence is about something else.
        is_own_topic = (
            clause.asks or sum(not phrase.kinds for phrase in clause.phrases) > SECOND_THOUGHT_WORDS
        )
        if is_ordered and clause not in own and is_own_topic:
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
    # The "no" of "yeah no that's too much" stands alone, unlike that of "yes, no receipt".
    if any(
        a.has("refusal") and not a.has("negator") and b.has("subject") for a, b in pairwise(clause.phrases)
    ):
        return not any(word.has(*ASSENT) for word in words)
    words = list(dropwhile(lambda word: word.has("refusal") and not word.has("negator"), words))
    denied = words[1:] if words and words[0].has("negator") else []
    return bool(denied) and all(
        word.has("yes", "order", "agreeable", "undo", "negator") or question.proposes(word) for word in denied
    )


def _opens_with_refusal(answer: Sequence[Stretch], question: Confirmation) -> bool:
    """Whether it begins with a no that only a loose word of assent follows, as in "nope, I'm at work"."""
    phrases = [phrase for clause in answer for phrase in clause.phrases if not phrase.has("small")]
    says_no = bool(phrases) and phrases[0].has("refusal") and not phrases[0].has("negator")
    is_loose = not any(phrase.has("yes", "order", "agreeable") for phrase in phrases)
    return says_no and is_loose and len(answer) == 1 and not question.undoes
