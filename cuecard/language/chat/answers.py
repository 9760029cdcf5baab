"""What came back from a model: how it ended, the JSON object in it, and what it cost."""

import json
import re
from typing import Any, Literal

from langchain_core.messages import AIMessage

from cuecard.core.errors import ModelError
from cuecard.core.record import Turn

LONGEST_ANSWER = 100_000

Ending = Literal["normal", "capped", "declined", "broken"]

# LangChain's own word comes first. Clients that have none, and compatible servers, give the provider's.
_REASON_KEYS = ("normalized_finish_reason", "finish_reason", "stop_reason", "stopReason", "done_reason")
_REASONS: dict[Ending, str] = {
    "normal": "stop end_turn stop_sequence eos eos_token complete "
    "tool_call tool_calls tool_use function_call",
    "capped": "length max_tokens model_length",
    "declined": "refusal content_filter content_filtered guardrail_intervened safety sensitive",
}
_ENDINGS = {reason: ending for ending, reasons in _REASONS.items() for reason in reasons.split()}
_STRING_OR_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*"?)|,\s*(?=[}\]])', re.S)
_FENCE = re.compile(r"```(?:json)?\s*(?=\{)", re.I)
_PADDING = 16


class BadAnswerError(ModelError):
    """The model answered, but not as asked. The message is fit to send back to it."""


class FieldsWantedError(BadAnswerError):
    """The model asked for fields that were left out of a result. A turn has one such second look."""


def ending(answer: AIMessage) -> tuple[Ending, str]:
    """How the answer ended, and the provider's word for it. A word that is not known is not a normal end."""
    facts = answer.response_metadata
    if blocked := (facts.get("prompt_feedback") or {}).get("block_reason"):
        return "declined", str(getattr(blocked, "name", blocked))
    if answer.additional_kwargs.get("refusal") or _has_block(answer, "refusal"):
        return "declined", "refusal"
    words = [str(facts[key]) for key in _REASON_KEYS if facts.get(key)]
    if not words:
        status = facts.get("status") or "completed"
        return "broken" if status in ("incomplete", "failed", "cancelled") else "normal", status
    known = (_ENDINGS[word.lower()] for word in words if word.lower() in _ENDINGS)
    return next(known, "broken"), words[-1]


def _has_block(answer: AIMessage, kind: str) -> bool:
    return any(isinstance(block, dict) and block.get("type") == kind for block in answer.content)


def spoken(answer: AIMessage) -> str:
    """The answer's text without its thinking."""
    said = answer.text.rpartition("</think>")[2]
    return "" if "<think>" in said else said[:LONGEST_ANSWER]


def whole_text(answer: AIMessage) -> str:
    """The text of a model's `answer`, without its thinking. Raises `ModelError` if it was cut off."""
    end, word = ending(answer)
    if end != "normal":
        raise ModelError(f"The model's answer did not end normally ({word}).")
    return spoken(answer).strip()


def is_padded(text: str) -> bool:
    """Whether it ends in a run of white space, as when a grammar bars what the model wants to say."""
    return len(text) - len(text.rstrip()) >= _PADDING


def read_object(text: str, last_key: str | None = None) -> dict[str, Any]:
    """The JSON object in `text`, through fences, prose and trailing commas.

    Nothing is made up for an object that stops early: cut off, 65 would read as 6.

    Args:
        text: What the model said.
        last_key: The key that ends the object. Once its value is whole, the closing brace may be missing.
    """
    fence = _FENCE.search(text)
    for start in dict.fromkeys([max(text.find("{"), 0), *([fence.end()] if fence else [])]):
        body = _STRING_OR_LAST_COMMA.sub(r"\1", text[start:])
        if (found := _decoded(body)) is not None:
            return found
        body = body.rstrip("` \n\r\t")
        if not body[-1:].isdigit() and last_key in (found := _decoded(body + "}") or {}):
            return found
    raise BadAnswerError("The answer was not one complete JSON object. Be brief.")


def _decoded(text: str) -> dict[str, Any] | None:
    try:
        found = json.JSONDecoder(strict=False).raw_decode(text)[0]
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


# A service tier puts its name before a detail's, and Anthropic may split cache writes by their lifetime.
_DETAILS = {
    "cached_tokens": ("input_token_details", ("cache_read",)),
    "cache_write_tokens": ("input_token_details", ("cache_creation", "m_input_tokens", "h_input_tokens")),
    "reasoning_tokens": ("output_token_details", ("reasoning",)),
}


def count_usage(turn: Turn, answer: object) -> None:
    """Add an answer's tokens to the turn's. The cached and the reasoning ones are part of the totals."""
    usage = getattr(answer, "usage_metadata", None) or {}
    counts = {name: count for name, count in usage.items() if isinstance(count, int)}
    for name, (group, endings) in _DETAILS.items():
        if count := sum(n or 0 for key, n in (usage.get(group) or {}).items() if key.endswith(endings)):
            counts[name] = count
    for name, count in counts.items():
        turn.usage[name] = turn.usage.get(name, 0) + count
