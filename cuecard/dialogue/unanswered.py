"""Telling the customer which part of their message has no answer."""

from collections.abc import Sequence

from cuecard.core.record import Reply
from cuecard.dialogue.dialogue import Dialogue
from cuecard.language.facts import has_question
from cuecard.language.sentences import is_question, parts_of, sentences_of

UNANSWERED, PARTLY_ANSWERED = "utter_part_unanswered", "utter_partly_answered"
_FLAG = "A part of the message had no answer."
# These end a turn, or lead up to the question that does.
_LAST_WORDS = frozenset(
    {
        "utter_flow_next",
        "utter_human_handoff",
        "utter_closing_words",
        "utter_goodbye",
        "utter_need_clear_yes",
        "utter_interview_closing",
    }
)


def tell_unanswered(dialogue: Dialogue, parts: Sequence[str], *, after_answer: bool = False) -> Reply:
    """Flag the turn, and point to the parts. Their words are said back only if they could mean another."""
    dialogue.turn.flags.append(_FLAG)
    message, answers = dialogue.turn.message or "", dialogue.definition.open_responses
    told = after_answer + sum(r.response in answers or r.source == "quote" for r in dialogue.turn.replies)
    questions = sum(map(is_question, sentences_of(message)))
    is_clear = (
        len(parts) == 1
        and questions == told + 1
        and len(parts_of(message)) <= 2
        and not dialogue.has_queued("pattern_search")
    )
    which = ("other" if told else "only") if is_clear and questions else ""
    return dialogue.render(UNANSWERED, None, parts=list(parts), which=which)


def tell_partly_answered(dialogue: Dialogue) -> Reply:
    """Flag the turn, and say that the reply before this one is all there is on its question."""
    dialogue.turn.flags.append(_FLAG)
    return dialogue.render(PARTLY_ANSWERED)


def put_answers_first(dialogue: Dialogue) -> None:
    """What has no answer is told after all that has one, and before the closing question."""
    replies = dialogue.turn.replies
    end = len(replies) - (dialogue.asking is not None)
    while end > 0 and _closes(replies[end - 1]):
        end -= 1
    for at in reversed(range(end)):
        if replies[at].response == UNANSWERED:
            end -= 1
            replies.insert(end, replies.pop(at))
            dialogue.outdated -= at < dialogue.outdated <= end


def _closes(reply: Reply) -> bool:
    last = sentences_of(reply.text)[-1:]
    return reply.response in _LAST_WORDS or (reply.response != UNANSWERED and any(map(has_question, last)))
