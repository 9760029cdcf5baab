"""A message with several parts: what a draft is for, and how the customer hears of a part with no answer."""

from collections.abc import Sequence
from contextlib import suppress

from cuecard.core import commands as c
from cuecard.core.record import Reply
from cuecard.core.templates import RenderError
from cuecard.definition.flows import is_pattern
from cuecard.dialogue.guards.guidelines import variants
from cuecard.dialogue.guards.slot_evidence import Tracer
from cuecard.dialogue.unanswered import tell_partly_answered, tell_unanswered
from cuecard.graph.live_turn import LiveTurn
from cuecard.language.facts import padded, tokens
from cuecard.language.sentences import CLAUSE_END, STOPS, is_question, sentences_of
from cuecard.replies.selection import repeats

QUOTED_CHARACTERS = 120


def with_draft(
    turn: LiveTurn, commands: list[c.Command], draft: str | None
) -> tuple[list[c.Command], str | None]:
    """A model's commands, with `SearchAndReply` if its draft needs one, and what the draft adds to them."""
    is_asked = c.SearchAndReply() in commands
    if all(isinstance(command, c.ApplyGuideline) for command in commands):
        return [*commands, c.SearchAndReply()] if draft or commands else [], draft
    said = _approved_texts(turn, commands)
    if not (draft and said):
        return commands, draft
    rest = _without(draft, said)
    if rest and not is_asked and repeats(turn, rest, " ".join(said)):
        rest = ""
    if not rest:
        return [command for command in commands if command != c.SearchAndReply()], None
    return commands if is_asked or c.ChitChat() in commands else [*commands, c.SearchAndReply()], rest


def _approved_texts(turn: LiveTurn, commands: list[c.Command]) -> list[str]:
    texts, dialogue = [], turn.dialogue
    for name in (command.response for command in commands if isinstance(command, c.ApprovedReply)):
        if (response := dialogue.definition.open_responses.get(name)) and len(
            ways := variants(dialogue, response)
        ) == 1:
            with suppress(RenderError):
                texts.append(dialogue.render(name, None, **ways[0][1]).text)
    return texts


def _without(draft: str, said: list[str]) -> str:
    """The draft, less the sentences that approved replies say word for word."""
    known = {padded(sentence) for text in said for sentence in sentences_of(text) if sentence.strip()}
    return "".join(sentence for sentence in sentences_of(draft) if padded(sentence) not in known).strip()


def without_questions(draft: str) -> str:
    """A remark comes before a flow's own question, and a yes must have only one question to answer."""
    return "".join(sentence for sentence in sentences_of(draft) if not is_question(sentence)).strip()


def in_hand(turn: LiveTurn) -> list[str]:
    """The names of the writes and flows that will speak for themselves once the open reply is sent."""
    dialogue, names = turn.dialogue, list[str]()
    is_answered = any(event.kind == "slot_set" for event in turn.record.events)
    for frame in reversed(dialogue.session.stack):
        if is_pattern(frame.flow):
            calls = (call for key in ("writes", "calls") for call in frame.context.get(key, ()))
            names += [call["tool"] for call in calls if frame.status == "queued"]
        elif frame.status == "queued" or (is_answered and frame is dialogue.active):
            names.append(frame.flow)
    return list(dict.fromkeys(names))


def unanswered(turn: LiveTurn, parts: Sequence[str], *, after_answer: bool = False) -> Reply:
    """Flag the turn, and say which parts have no answer. Only the customer's own words are quoted."""
    if after_answer and _is_all_that_was_asked(turn, parts):
        return tell_partly_answered(turn.dialogue)
    tracer = Tracer(turn.dialogue)
    own = [
        part.rstrip(f"{STOPS} ")
        for part in parts
        if len(part) <= QUOTED_CHARACTERS and tracer.own_words(part)
    ]
    return tell_unanswered(turn.dialogue, own if len(own) == len(parts) else [], after_answer=after_answer)


def _is_all_that_was_asked(turn: LiveTurn, parts: Sequence[str]) -> bool:
    """Whether the one part left open is the very question that the chosen replies speak to."""
    if len(parts) != 1:
        return False
    asked, named = turn.dialogue.open_part or turn.message, padded(parts[0])
    return padded(asked) in named or all(
        padded(each) in named or turn.resources.reader.small_talk(each)
        for each in filter(tokens, CLAUSE_END.split(asked))
    )
