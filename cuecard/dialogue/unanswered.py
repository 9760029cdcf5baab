"""Telling the customer which part of their message has no answer."""

from collections.abc import Sequence

from cuecard.core.record import Reply
from cuecard.dialogue.dialogue import Dialogue
from cuecard.language.sentences import is_question, parts_of, sentence_spans


def tell_unanswered(dialogue: Dialogue, parts: Sequence[str], *, after_answer: bool = False) -> Reply:
    """Flag the turn, and point to the parts. Their words are said back only if they could mean another."""
    dialogue.turn.flags.append("A part of the message had no answer.")
    message, answers = dialogue.turn.message or "", dialogue.definition.open_responses
    told = after_answer + sum(r.response in answers or r.source == "quote" for r in dialogue.turn.replies)
    questions = sum(is_question(message[start:end]) for start, end in sentence_spans(message))
    is_clear = (
        len(parts) == 1
        and questions <= told + 1
        and len(parts_of(message)) <= 2
        and not dialogue.has_queued("pattern_search")
    )
    which = ("other" if told else "only") if is_clear and questions else ""
    return dialogue.render("utter_part_unanswered", None, parts=list(parts), which=which)
