"""Asking a chat model for one JSON object, whatever its server's quirks."""

import json
import os
import re
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.utils.json import parse_json_markdown, parse_partial_json

from cuecard.core.bridge import is_blocking, pause, within
from cuecard.core.classes import is_a
from cuecard.core.errors import ModelError
from cuecard.core.record import Turn
from cuecard.definition.model import Limits
from cuecard.language.citations import wanted_fields, without_marks
from cuecard.language.secrets import Placeholders

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

RETRIES = 2
LONGEST_WAIT = 10
"""Seconds. A server that asks for more is not waited for: the customer is."""
MOST_TOKENS = 16_384
LONGEST_ANSWER = 100_000

_FORMATS = ("json_schema", "json_object", None)
_CAPS = ("max_tokens", "max_completion_tokens", None)


class BadAnswerError(ModelError):
    """The model answered, but not as asked. The message is fit to send back to it."""


class FieldsWantedError(BadAnswerError):
    """The model asked for fields that were left out of a result. A turn has one such second look."""


@dataclass(frozen=True)
class ServerDialect:
    """What an OpenAI-compatible server accepts. Learned from its refusals, and remembered once it works."""

    format: int = 0
    cap: int = 0

    def after(self, complaint: str) -> "ServerDialect | None":
        if (cap := _CAPS[self.cap]) and cap in complaint:
            return replace(self, cap=self.cap + 1)
        return replace(self, format=self.format + 1) if _FORMATS[self.format] else None


def chat_model(model: "BaseChatModel | str", base_url: str | None = None) -> "BaseChatModel":
    """The model that `provider:name` names.

    Args:
        model: A name such as `openai:gpt-4.1-mini`. A chat model is returned as it is.
        base_url: The address of an OpenAI-compatible server that serves it.
    """
    if not isinstance(model, str):
        return model
    try:
        if base_url or model.startswith("openai:"):
            from langchain_openai import ChatOpenAI

            options: dict[str, Any] = {"model": model.removeprefix("openai:"), "max_retries": 0}
            if base_url := base_url or os.environ.get("OPENAI_BASE_URL"):
                if not base_url.startswith(("http://", "https://")):
                    raise ValueError(f"its base URL must start with http:// or https://, unlike {base_url}")
                key = os.environ.get("OPENAI_API_KEY") or "unused"
                options |= {"base_url": base_url, "api_key": key, "use_responses_api": False}
            return ChatOpenAI(**options)
        from langchain.chat_models import init_chat_model

        return init_chat_model(model)
    except Exception as error:
        raise ModelError(f"The model '{model}' cannot be set up: {error}") from error


def chat_for(model: "BaseChatModel | str | None", base_url: str | None, limits: Limits) -> "Chat | None":
    # A server of one model, such as llama.cpp's, takes any name.
    model = model or ("default" if base_url else None)
    return None if model is None else Chat(chat_model(model, base_url), limits)


class Chat:
    def __init__(self, model: "BaseChatModel", limits: Limits) -> None:
        self.model = model
        self.seconds = limits.model_seconds
        self.tokens = limits.model_tokens
        self.most_calls = limits.most_model_calls
        self.dialect = ServerDialect() if is_a(model, "BaseChatOpenAI") else None
        self.seat: Callable[[Turn], AbstractAsyncContextManager[None]] = lambda turn: nullcontext()
        """Held during each call. A host sets it to limit how many run at once."""

    def may_ask(self, turn: Turn) -> bool:
        """Whether the turn has a call left. Those that the author's tools make are not counted."""
        return turn.model_calls - turn.tool_model_calls < self.most_calls

    async def ask(
        self, task: str, prompt: list[BaseMessage], schema: dict[str, Any], turn: Turn
    ) -> dict[str, Any]:
        """One answer, counted in `turn`. Raises `BadAnswerError`, or `ModelError` if there was none."""
        if not self.may_ask(turn):
            raise ModelError(f"The turn has made its {self.most_calls} model calls (`limits.model_calls`).")
        placeholders = Placeholders(turn.secrets)
        marked = placeholders.resolve(await self._answer(task, placeholders.hide(prompt), schema, turn))
        asked_before = wanted_fields(turn.citations)
        answer: dict[str, Any] = without_marks(marked, turn.citations)
        if wanted_fields(turn.citations) and not asked_before:
            raise FieldsWantedError("You asked to see more of the results. They are shown now, so answer.")
        return answer

    async def _answer(
        self, task: str, prompt: list[BaseMessage], schema: dict[str, Any], turn: Turn
    ) -> dict[str, Any]:
        async with self.seat(turn):
            turn.model_calls += 1
            turn.prompt_chars += sum(len(message.text) for message in prompt)
            answer = await self._reach(task, prompt, schema)
        count_usage(turn, answer)
        if answer.tool_calls:
            return dict(answer.tool_calls[0]["args"])
        text = answer.text[:LONGEST_ANSWER]
        _, closed, said = text.rpartition("</think>")
        # Cut off in mid-value, "65" would parse as 6. Cut off in trailing white space, nothing is lost.
        stops = {str(answer.response_metadata.get(key)).lower() for key in _STOP_KEYS}
        if stops & {"length", "max_tokens"} and not text.endswith(tuple(_RUNS)):
            if not said.strip() or ("<think>" in text and not closed):
                self.tokens = min(self.tokens * 4, max(MOST_TOKENS, self.tokens))
            return read_object(said, whole=True)
        return read_object("" if "<think>" in said else said)

    async def _reach(self, task: str, prompt: list[BaseMessage], schema: dict[str, Any]) -> AIMessage:
        dialect, failures = self.dialect, 0
        config = {"run_name": task, "tags": ["nostream"], "metadata": {"cuecard_task": task}}
        while True:
            invoke = self.model.invoke if is_blocking() else self.model.ainvoke
            try:
                options = self._options(dialect, task, schema) if dialect else {}
                answer = await within(self.seconds, invoke, prompt, config, **options)
            except TimeoutError:
                raise ModelError(f"The model gave no answer in {self.seconds:g} s.") from None
            except Exception as error:
                status, complaint = getattr(error, "status_code", None), str(error)
                refused = status in (400, 422) or (status in (500, 501) and _FORMAT_WORDS.search(complaint))
                if dialect and refused and (simpler := dialect.after(complaint)):
                    dialect = simpler
                    continue
                wait = _wait(error, status, failures)
                if wait is None:
                    raise ModelError(
                        f"The model failed: {type(error).__name__}: {complaint[:300]}"
                    ) from error
                failures += 1
                await pause(wait)
            else:
                self.dialect = dialect
                return answer if isinstance(answer, AIMessage) else AIMessage(str(answer))

    def _options(self, dialect: ServerDialect, task: str, schema: dict[str, Any]) -> dict[str, Any]:
        # In `extra_body`, the format bypasses the client's own parser, which raises on fenced JSON.
        body = dict(getattr(self.model, "extra_body", None) or {})
        if kind := _FORMATS[dialect.format]:
            strict = {"json_schema": {"name": task, "strict": True, "schema": schema}}
            body["response_format"] = {"type": kind, **(strict if kind == "json_schema" else {})}
        if cap := _CAPS[dialect.cap]:
            body[cap] = getattr(self.model, "max_tokens", None) or self.tokens
        return {"extra_body": body, "timeout": self.seconds, "stream": False}


def count_usage(turn: Turn, answer: object) -> None:
    for name, count in (getattr(answer, "usage_metadata", None) or {}).items():
        if isinstance(count, int):
            turn.usage[name] = turn.usage.get(name, 0) + count


_RUNS = [a + b + c for a in " \n\t" for b in " \n\t" for c in " \n\t"]
_STOP_KEYS = ("finish_reason", "stop_reason", "done_reason")
_FORMAT_WORDS = re.compile(r"response_format|schema|grammar", re.I)


def _wait(error: Exception, status: int | None, failures: int) -> float | None:
    """Seconds to wait before trying again, or None if that is no use."""
    name = type(error).__name__
    passing = status in (408, 409, 429) or (status or 0) >= 500 or "Connection" in name or "RateLimit" in name
    if not passing or "Timeout" in name or failures >= RETRIES:
        return None
    asked = getattr(getattr(error, "response", None), "headers", {}).get("retry-after", "")
    seconds = float(asked) if re.fullmatch(r"\d+(\.\d+)?", asked) else 0.5 * 2.0**failures
    return seconds if seconds <= LONGEST_WAIT else None


def read_object(text: str, *, whole: bool = False) -> dict[str, Any]:
    """The JSON object in `text`, through fences and prose. Unless `whole`, missing closers are supplied."""
    start = max(text.find("{"), 0)
    readers: list[Callable[[], Any]] = [lambda: json.JSONDecoder(strict=False).raw_decode(text, start)[0]]
    readers.append(lambda: parse_json_markdown(text, parser=json.loads))
    if not whole:
        readers.append(lambda: parse_partial_json(text[start:].strip("` \n\t")[:4000]))
    for read in readers:
        try:
            if isinstance(found := read(), dict):
                return found
        except (ValueError, RecursionError):
            continue
    raise BadAnswerError("The answer was not one complete JSON object. Be brief.")
