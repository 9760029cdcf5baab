"""Whether a clause of a reply puts another value in the place of one that the confirmation showed."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from cuecard.language.reader.confirmation import Confirmation
from cuecard.language.reader.mentions import MessageText, typed_mentions
from cuecard.language.reader.message import Token
from cuecard.language.reader.phrases import Phrase, Stretch, phrases_of

_FRAME = ("yes", "order", "courtesy", "small", "contrast", "change", "cue", "also", "negator", "refusal")
_ASIDE_WORDS = 3
"""With more words of its own than this, what follows a "but" is a remark for a model to read."""


def gives_other_value(
    clause: Stretch, source: MessageText, tokens: Sequence[Token], question: Confirmation
) -> bool:
    """Unless a change is announced, the clause must say nothing else.

    The 3 of "I have waited 3 weeks" is for a model to read.
    """
    spans = [range(phrase.start, phrase.end) for phrase in clause.phrases if not phrase.has("courtesy")]
    own = [token for token in tokens if any(token.start in span for span in spans)]
    # The "Oct" of a date is no name.
    typed = {token for found in typed_mentions(source, own, question.form) for token in found.words}
    untyped = [token for token in own if token not in typed]
    values = [*_other_typed(source, own, question), *_other_names(clause, source, untyped, question)]
    new = [
        phrase
        for phrase in clause.phrases
        if not (phrase.has(*_FRAME) or question.uses(phrase))
        and not any(token.start < phrase.end and phrase.start < token.end for token in values)
    ]
    # "But make it ..." announces a change, whatever words the value is in.
    if clause.has("contrast") and clause.has("change") and new and not question.picks(clause):
        return True
    is_announced = clause.has("change") or (clause.has("contrast") and len(new) <= _ASIDE_WORDS)
    is_only_value = bool(values) and (not new or is_announced)
    return is_only_value or _turns_round(clause, question)


def _other_typed(source: MessageText, tokens: Sequence[Token], question: Confirmation) -> Iterator[Token]:
    for mention in typed_mentions(source, tokens, question.form):
        words = mention.words
        if mention.kind != "number":
            # "The 9th" takes its month from the question, and not from today.
            is_bare_day = mention.kind == "date" and _is_shown_day(
                source.text[words[0].start : words[-1].end], question
            )
            differs = not (is_bare_day or question.shows(mention))
        elif all(word.carrier for word in words) or mention.value.kind == "ordinal":
            differs = False  # "That one" and "the first" point at something.
        else:
            has_number = any(isinstance(value, int | float | Decimal) for value in question.values)
            differs = has_number and (source.is_foreign(mention.value) or not question.shows(mention))
        if differs:
            yield from words


def _is_shown_day(text: str, question: Confirmation) -> bool:
    """Whether it is only a number that the question has too, with its "th" or 号."""
    own = [phrase for phrase in phrases_of(text, question.table) if not phrase.has(*_FRAME)]
    return (
        len(own) == 2 and own[0].end == own[1].start and own[0].words[0].isdigit() and question.uses(own[0])
    )


def _other_names(
    clause: Stretch, source: MessageText, tokens: Sequence[Token], question: Confirmation
) -> Iterator[Token]:
    """A name after the verb, or "to" or its like, when the slots hold a text that it could replace."""
    if not any(isinstance(value, str) for value in question.slot_values):
        return
    for before, phrase in pairwise(clause.phrases):
        is_cued = before.has("cue", "change", "contrast") or question.may_be_verb(before)
        if is_cued and not (phrase.kinds or question.uses(phrase)):
            named = (token for token in tokens if token.start <= phrase.start < token.end)
            yield from (token for token in named if source.is_name(token) and not token.has("relation"))


def _turns_round(clause: Stretch, question: Confirmation) -> bool:
    """Whether it says "from" what the question said "to", or the reverse."""

    def after(phrases: Sequence[Phrase], kind: str) -> set[tuple[str, ...]]:
        return {b.words for a, b in pairwise(phrases) if a.has(kind) and not b.kinds}

    return any(
        after(clause.phrases, one) & after(question.phrases, other) - after(question.phrases, one)
        for one, other in (("origin", "target"), ("target", "origin"))
    )
