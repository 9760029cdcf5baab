"""Whether a yes comes with a condition."""

from collections.abc import Sequence
from itertools import dropwhile, pairwise, takewhile

from cuecard.language.reader.assent import ASSENT
from cuecard.language.reader.confirmation import Confirmation
from cuecard.language.reader.phrases import Phrase, Stretch

PREMISE_WORDS = 2


def sets_condition(answer: Sequence[Stretch], assenting: Sequence[Stretch], question: Confirmation) -> bool:
    """`answer` is the reply's clauses up to any second request. The `assenting` ones may be a yes."""
    after = answer[answer.index(assenting[0]) + 1 :]
    return (
        any(_bears_on_the_yes(at, answer, assenting, question) for at in range(len(answer)))
        or (bool(after) and _is_proviso(after[-1]) and not question.picks(after[-1]))
        or all(_has_premise(clause, question) for clause in assenting)
    )


def _bears_on_the_yes(
    at: int, answer: Sequence[Stretch], assenting: Sequence[Stretch], question: Confirmation
) -> bool:
    """Whether a clause's "if" bears on the yes, as that of "call me if it fails" does not."""
    clause = answer[at]
    if clause.asks or not clause.has("condition"):
        return False
    lead = list(takewhile(lambda phrase: not phrase.has("condition"), clause.phrases))
    if _belongs_to_a_question(at, answer, lead, question):
        return False
    if clause.has("contrast"):
        return True
    rest = [p for later in answer[at:] if later.sentence == clause.sentence for p in later.phrases][
        len(lead) :
    ]
    if any(phrase.has(*ASSENT) for phrase in lead[-1:]):
        return True
    if any(phrase.has("consequence") for phrase in (*lead, *rest)):
        return False
    is_adjacent = all(p.has(*ASSENT, "small", "courtesy", "contrast") or question.uses(p) for p in lead)
    beside = [other for other in assenting if other.sentence == clause.sentence]
    is_last = all(p.has("contrast", "courtesy") for later in answer[at + 1 :] for p in later.phrases)
    if is_adjacent and (beside or (is_last and not _has_main_clause(rest))):
        return True
    # The condition comes first, as in 免费的话就转.
    return assenting[0] in beside and assenting[0] in answer[at:] and not clause.phrases[0].has(*ASSENT)


def _belongs_to_a_question(
    at: int, answer: Sequence[Stretch], lead: Sequence[Phrase], question: Confirmation
) -> bool:
    """As in "yes, but if it rains, can I move it?" and "yes, but can you find out if it is open?"."""
    clause = answer[at]
    sentence = [other for other in answer[at:] if other.sentence == clause.sentence]
    if not (at and answer[at - 1].stops and (sentence[-1].asks or "query" in sentence[-1].stops)):
        return False
    if any(other.has("yes", "order") and not other.asks for other in sentence):
        return False
    # With no comma, a question begins at its verb and subject, such as "can I".
    run_on = dropwhile(lambda p: not (p.has("asking") and p.words[1:]), clause.phrases[len(lead) :])
    asked = [*run_on, *(phrase for other in sentence[1:] if other.asks for phrase in other.phrases)]
    # The question needs a matter of its own, which "if it is free, is it?" lacks.
    return any(not (phrase.kinds or question.uses(phrase)) for phrase in (*lead, *asked))


def _has_main_clause(phrases: Sequence[Phrase]) -> bool:
    """Whether a second subject and its verb follow those of the "if": "if it rains we will walk"."""
    said = list(dropwhile(lambda phrase: bool(phrase.kinds), phrases))
    return any(
        not before.kinds and subject.has("speaker") and any(not p.kinds for p in said[at + 2 :])
        for at, (before, subject) in enumerate(pairwise(said))
    )


def _is_proviso(clause: Stretch) -> bool:
    """A last "but" with an order or a bare value. "But I hate the fee" is for a model to read."""
    rest = list(dropwhile(lambda phrase: phrase.has("contrast"), clause.phrases))
    if not (rest and clause.phrases[0].has("contrast")) or clause.asks or "query" in clause.stops:
        return False
    only_agrees = clause.has("yes", "order") or all(phrase.kinds for phrase in rest)
    return not (only_agrees or rest[0].has("subject", "courtesy") or clause.has("also", "consequence"))


def _has_premise(clause: Stretch, question: Confirmation) -> bool:
    """Chinese needs no "if": in 运费你们出我就同意, what comes before 就 is the condition."""
    premise = list(takewhile(lambda phrase: not phrase.has("then"), clause.phrases))
    if len(premise) == len(clause.phrases) or any(phrase.has(*ASSENT) for phrase in premise):
        return False
    return sum(not phrase.kinds and not question.uses(phrase) for phrase in premise) >= PREMISE_WORDS
