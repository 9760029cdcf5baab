"""Whether a clause of a reply to a confirmation may be a yes at all."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from cuecard.language.reader.confirmation import Confirmation
from cuecard.language.reader.message import Token
from cuecard.language.reader.phrases import Phrase, Stretch

ASSENT = ("yes", "order", "agreeable", "assent")
NEGATOR_REACH = 3
"""In phrases. The "not" of "can't find it so yeah" does not reach the yes."""
OWN_VERB_WORDS = 2
"""The words that an order may have which its question lacks: a verb of the customer's own, such as 下单."""


def assents(clause: Stretch, question: Confirmation, tokens: Sequence[Token]) -> bool:
    """Whether it has a word of assent that is neither asked about nor denied, or gives an order."""
    if all(phrase.has(*ASSENT, "bare", "particle") for phrase in clause.phrases):
        return "query" not in clause.stops and clause.has(*ASSENT, "bare")
    if clause.asks:
        return False
    return _has_word_of_assent(clause, tokens) or _is_verdict(clause) or _is_order(clause, question, tokens)


def _is_verdict(clause: Stretch) -> bool:
    """A word that changes the subject where it opens a clause is a verdict where it ends one: 这回对了."""
    words = [phrase for phrase in clause.phrases if not phrase.has("small", "courtesy")]
    return len(words) > 1 and words[-1].has("sole") and not clause.has("negator", "refusal")


def _has_word_of_assent(clause: Stretch, tokens: Sequence[Token]) -> bool:
    mistyped = {token.start for token in tokens if token.mended and token.has("yes", "ok")}
    for at, phrase in enumerate(clause.phrases):
        is_denied = any(p.has("negator") for p in clause.phrases[max(at - NEGATOR_REACH, 0) : at + 1])
        # Inside a clause, 是 means "is".
        if not is_denied and ((phrase.has(*ASSENT) and not phrase.has("small")) or phrase.start in mistyped):
            return True
    return False


def _is_order(clause: Stretch, question: Confirmation, tokens: Sequence[Token]) -> bool:
    start, end = clause.phrases[0].start, clause.phrases[-1].end
    if any(token.has("skip", "repeat", "handoff") and start <= token.start < end for token in tokens):
        return False
    if "query" in clause.stops and not clause.phrases[0].has("small"):
        return False
    said = list(takewhile(lambda phrase: not phrase.has("negator"), clause.phrases))
    if question.undoes and any(phrase.has("undo", "undoing") for phrase in said):
        return True
    words = [phrase for phrase in said if phrase.kinds <= {"undoing", "change"} and phrase.words[0].isalpha()]
    if not words or said[0].has("refusal"):
        return False
    # In Chinese the verb may come last.
    verbs = [words[0], *(word for word in words[-1:] if word.is_unspaced)]
    return any(map(question.may_be_verb, verbs)) or _is_order_in_own_words(said, words, question)


def _is_order_in_own_words(said: Sequence[Phrase], words: Sequence[Phrase], question: Confirmation) -> bool:
    """As in "ship it" or 买吧. "I'll keep it" has a subject, and is no order."""
    before = list(takewhile(lambda phrase: phrase is not words[0], said))
    takes_object = any(a is words[0] and b.has("object") for a, b in pairwise(said))
    if takes_object or (not before and said[-1].has("object")):
        return not any(phrase.has("speaker") for phrase in before)
    own = [word for word in words if not question.uses(word)]
    return said[-1].has("particle") and len(own) <= OWN_VERB_WORDS
