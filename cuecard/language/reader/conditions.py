"""Whether a yes comes with a condition."""

from collections.abc import Sequence
from itertools import dropwhile, takewhile

from cuecard.language.reader.assent import ASSENT
from cuecard.language.reader.confirmation import Confirmation
from cuecard.language.reader.phrases import Stretch

PREMISE_WORDS = 2


def sets_condition(answer: Sequence[Stretch], assenting: Sequence[Stretch], question: Confirmation) -> bool:
    """`answer` is the reply's clauses up to any second request. The `assenting` ones may be a yes."""
    after = answer[answer.index(assenting[0]) + 1 :]
    return (
        any(_bears_on_the_yes(at, answer, assenting, question) for at in range(len(answer)))
        or (bool(after) and _is_proviso(after[-1]))
        or all(_has_premise(clause, question) for clause in assenting)
    )


def _bears_on_the_yes(
    at: int, answer: Sequence[Stretch], assenting: Sequence[Stretch], question: Confirmation
) -> bool:
    """Whether a clause's "if" bears on the yes, as that of "call me if it fails" does not."""
    clause = answer[at]
    if clause.asks or not clause.has("condition"):
        return False
    if clause.has("contrast"):
        return True
    lead = list(takewhile(lambda phrase: not phrase.has("condition"), clause.phrases))
    rest = [p for later in answer[at:] if later.sentence == clause.sentence for p in later.phrases][
        len(lead) :
    ]
    if any(phrase.has(*ASSENT) for phrase in lead[-1:]):
        return True
    if any(phrase.has("consequence") for phrase in (*lead, *rest)):
        return False
    is_adjacent = all(p.has(*ASSENT, "small", "courtesy", "contrast") or question.uses(p) for p in lead)
    beside = [other for other in assenting if other.sentence == clause.sentence]
    if is_adjacent and (beside or at == len(answer) - 1):
        return True
    # The condition comes first, as in 免费的话就转.
    return assenting[0] in beside and assenting[0] in answer[at:] and not clause.phrases[0].has(*ASSENT)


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
