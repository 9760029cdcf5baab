"""Putting the questions to a model, and what follows from how it went."""

import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from cuecard.assistant import Assistant
from cuecard.core.bridge import run_sync
from cuecard.core.errors import ModelError
from cuecard.core.record import Turn
from cuecard.language.chat import BadAnswerError, Chat
from cuecard.language.chat.failures import NoAnswerError
from cuecard.testing.probe.questions import Probe, own_probe, probes

SLOW_SECONDS = 5

_FIXES = {
    "key": "Set the provider's key. For an OpenAI-compatible server it is OPENAI_API_KEY.",
    "quota": "The account's quota or credit is spent. Raise it with the provider.",
    "missing": "The server has no such model or path. Check --model, and whether --base-url needs /v1.",
    "down": "The server could not be reached, or is failing. Check that it runs, and its address.",
    "timeout": "Raise --timeout (`limits.model_seconds`), or use a faster model.",
    "busy": "The server's rate limit was reached. Raise it with the provider, or try later.",
    "overflow": "The prompt does not fit. Give the server a longer context, or use a model that has one.",
    "filtered": "The provider's filter withheld a harmless answer. Loosen it.",
    "rejected": "The server turns the request down in every format. Check the model's name and settings.",
}
_HOPELESS = ("key", "quota", "missing", "down", "timeout", "busy")


@dataclass(frozen=True)
class ModelTrial:
    name: str
    status: Literal["passed", "misread", "failed"]
    seconds: float
    usage: dict[str, int]
    format: str
    """The form in which the server took the schema."""
    detail: str = ""
    """The error, or the answer that was wrong."""
    cause: str = ""


def try_model(chat: Chat, assistant: Assistant | None = None) -> Iterator[ModelTrial]:
    """Make one call of each kind. It stops at a fault that every call would meet, such as a wrong key.

    Args:
        chat: The model on trial.
        assistant: Its own first question is put too. Getting to it may run its reads, but no write.
    """
    for probe in [*probes(), *(own_probe(assistant) if assistant else ())]:
        yield (trial := _try(chat, probe))
        if trial.cause in _HOPELESS:
            return


def _try(chat: Chat, probe: Probe) -> ModelTrial:
    call, turn, started = probe.call, Turn(), time.perf_counter()
    status: Literal["passed", "misread", "failed"] = "passed"
    detail = cause = ""
    try:
        answer = run_sync(chat.ask(call.task, call.messages, call.schema or {}, turn))
        said = json.dumps({key: answer[key] for key in answer if key != "reasoning"}, ensure_ascii=False)
        if not all(re.search(pattern, said, re.I) for pattern in probe.right):
            status, detail = "misread", said[:300]
    except ModelError as error:
        status, detail = "failed", str(error)
        cause = (
            error.cause if isinstance(error, NoAnswerError) else "json" * isinstance(error, BadAnswerError)
        )
    seconds, dialect = time.perf_counter() - started, chat.endpoints[0].lessons.latest
    return ModelTrial(probe.name, status, seconds, turn.usage, dialect.formats[0], detail, cause)


def advice(chat: Chat, trials: list[ModelTrial]) -> list[str]:
    """What to change, given the `trials` of `chat`."""
    lines = [_FIXES[cause] for cause in dict.fromkeys(trial.cause for trial in trials) if cause in _FIXES]
    lessons, answered = chat.endpoints[0].lessons, [trial for trial in trials if trial.status != "failed"]
    if wrong := [trial.name for trial in trials if trial.status == "misread" or trial.cause == "json"]:
        lines.append(
            f"The model got {', '.join(wrong)} wrong. Use a more capable one, and see that the server's "
            "context is not cutting prompts short (Ollama's `num_ctx`)."
        )
    if loose := [trial.name for trial in answered if trial.format in ("json_object", "prompt")]:
        lines.append(
            f"The server enforces no schema for {', '.join(loose)}, so more answers will be asked for twice. "
            "Turn its structured output on, if it has any."
        )
    if lessons.latest.room > lessons.first.room or any("reasoning_tokens" in t.usage for t in trials):
        lines.append(
            "The model thinks before it answers, which customers wait for. Lower that with a "
            "--model-setting such as reasoning_effort=low or enable_thinking=false."
        )
    if lessons.latest.stops_thinking:
        lines.append("Set `enable_thinking: false` in `model_settings`, which saves a refused request.")
    if slow := [trial.name for trial in answered if trial.seconds > SLOW_SECONDS]:
        lines.append(
            f"Over {SLOW_SECONDS} s is a long wait in a chat: {', '.join(slow)}. Try a faster model."
        )
    return lines
