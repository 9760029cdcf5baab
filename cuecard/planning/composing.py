"""What the model is asked while an open reply is composed: to draft, to select and to reword."""

from typing import Any

from langchain_core.messages import BaseMessage

from cuecard.core.errors import ModelError
from cuecard.dialogue.proposals.guided import has_question_to_come
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.state import Update
from cuecard.language.chat import BadAnswerError
from cuecard.planning.forms import source_key
from cuecard.planning.policy import brief_policy
from cuecard.planning.prompts import TEXT, many, one_of, or_null, prompt, record
from cuecard.replies.candidates import FilledReply
from cuecard.replies.knowledge import approved_replies, conversation, knowledge
from cuecard.replies.parts import in_hand

Brief = tuple[list[BaseMessage], dict[str, Any]]
"""A prompt, and the schema of its answer."""

VOICES = 8
RECENT_MESSAGES = 4


async def ask(turn: LiveTurn, task: str, brief: Brief) -> tuple[dict[str, Any], Update]:
    """The model's answer. A failure is an empty answer, with the update that notes it."""
    if not turn.chat:
        return {}, {}  # The caller gave the draft, and there is no model to judge it.
    try:
        return await turn.chat.ask(task, *brief, turn.record), {}
    except ModelError as error:
        turn.record.errors.append(f"{task}: {error}")
        return {}, {"composing": turn.state["composing"] | {"failed": not isinstance(error, BadAnswerError)}}


def brief_draft(turn: LiveTurn) -> Brief:
    dialogue, definition, guidelines = turn.dialogue, turn.definition, turn.record.guidelines
    if definition.policy and not dialogue.interviewing:
        return brief_policy(turn, only_draft=True)
    instructions = [action for name in guidelines if (action := definition.guidelines[name].action)]
    if dialogue.interviewing:
        interview = definition.interviews[dialogue.interviewing.name]
        instructions += filter(None, [interview.description, *interview.rules, interview.context])
    rejected = turn.state.get("rejected", {})
    messages = prompt(
        "draft",
        **knowledge(turn),
        instructions=instructions,
        replies=[*approved_replies(turn, guidelines), *(("", text) for text in dialogue.supplied)],
        missing=dialogue.std["missing_params"],
        invalid=dialogue.std["invalid_params"],
        part=dialogue.open_part,
        has_spoken=bool(turn.record.replies),
        flow_goes_on=bool(dialogue.active and not dialogue.interviewing) or has_question_to_come(dialogue),
        rejected=rejected.get("text"),
        reasons=rejected.get("reasons", []),
    )
    return messages, record(
        draft=or_null(TEXT), already_answered={"type": "boolean"}, **source_key(turn.resources)
    )


def brief_select(turn: LiveTurn, candidates: list[FilledReply]) -> Brief:
    strict = turn.state["composing"]["mode"] == "strict"
    generative = sorted({name for choice in candidates for name in choice.generative})
    messages = prompt(
        "select",
        **knowledge(turn) if generative else {"conversation": conversation(turn, RECENT_MESSAGES)},
        candidates=[(choice.id, choice.reply.text, choice.about) for choice in candidates],
        generative=generative,
        strict=strict,
        in_hand=in_hand(turn),
        part=turn.dialogue.open_part,
        instructions=[turn.definition.guidelines[name].action for name in turn.record.guidelines],
        draft=turn.state["draft"],
    )
    # The candidates' ids are not listed, since a provider takes seconds to compile each new schema.
    schema = {"choice": or_null(TEXT), "quality": one_of("high", "partial", "low")}
    if strict:
        schema |= {"follow_up": many(TEXT), "unanswered": many(TEXT)}
    return messages, record(**schema, fields=many(record(name=TEXT, value=TEXT)))


def brief_recompose(turn: LiveTurn, candidates: list[FilledReply], instruction: str | None) -> Brief:
    earlier = conversation(turn)[: -len(turn.record.replies) or None]
    messages = prompt(
        "recompose",
        name=turn.definition.name,
        description=turn.definition.description,
        voices=[choice.reply.text for choice in candidates[:VOICES]],
        instruction=instruction,
        conversation=earlier[-RECENT_MESSAGES:],
        draft=turn.state["draft"],
    )
    return messages, record(reply=TEXT)
