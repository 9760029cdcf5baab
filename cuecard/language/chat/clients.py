"""Where LangChain's clients differ: the cap's name, the mark on a cached prefix, and their own retries.

All take a schema as the `response_format` that `create_agent` gives them, and put it in their own terms.
"""

from collections.abc import Mapping
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from cuecard.core.classes import is_a
from cuecard.language.chat.dialect import THINKING_ROOM, Format, ServerDialect

_CAP_NAMES = ("max_tokens", "max_completion_tokens", "max_output_tokens", "num_predict")
_THINKING = ("reasoning", "reasoning_effort", "thinking", "thinking_budget", "thinking_level")

Options = dict[str, Any]


class Client:
    """Any chat model. It is a copy that is changed, so the caller's own use of the model is as it was."""

    formats: tuple[Format, ...] = ("json_schema", "json_object", "prompt")
    prefix_mark: Options | None = None
    takes_timeout = False

    def __init__(self, model: Any, bound: Mapping[str, Any]) -> None:
        self.model, self.bound = model, dict(bound)
        self.profile: Mapping[str, Any] = getattr(model, "profile", None) or {}
        self.own_cap = self._own_cap()
        """The cap that the model was made with, which stands in place of ours."""
        self.own_retries = bool(getattr(model, "max_retries", 0))
        """Whether the client tries again by itself, so that we must not."""
        self._prepare()

    def first_dialect(self) -> ServerDialect:
        thinks = self.profile.get("reasoning_output") or any(map(self._setting, _THINKING))
        return ServerDialect(
            formats=self.formats if self._takes_schemas() else ("prompt",),
            caps=self._cap_names(),
            room=THINKING_ROOM[1] if thinks else 0,
            marks_prefix=self.prefix_mark is not None,
        )

    def cap(self, dialect: ServerDialect, tokens: int) -> int | None:
        """The cap for an answer of `tokens`, or None if none is sent."""
        if not dialect.caps or dialect.oversized:
            return None
        wanted = tokens + max(dialect.room, self._thinking_budget())
        return self.own_cap or min(wanted, self.profile.get("max_output_tokens") or wanted)

    def messages(self, dialect: ServerDialect, prompt: list[BaseMessage]) -> list[BaseMessage]:
        static, *rest = prompt
        if static.type != "system" or not rest:
            return prompt
        if not dialect.has_system_role:
            return [HumanMessage(f"{static.text}\n\n{rest[0].text}"), *rest[1:]]
        return [SystemMessage(self._marked(static.text)), *rest] if dialect.marks_prefix else prompt

    def request(
        self, dialect: ServerDialect, task: str, schema: Options, cap: int | None, seconds: float
    ) -> tuple[Any, Options]:
        """The model to invoke, and the keywords to invoke it with."""
        options = self.bound | self._format(dialect.formats[0], task, schema)
        options |= {"timeout": seconds} if self.takes_timeout else {}
        if cap and not self.own_cap:
            return self.model.model_copy(update={dialect.caps[0]: cap}), options
        return self.model, options

    def _prepare(self) -> None:
        """Turn the client's own retries off, where that can be done: they heed no quota and no deadline."""

    def _copy(self, **fields: Any) -> None:
        # A graph that streams would make its model stream, and some servers then leave the usage out.
        quiet = {} if getattr(self.model, "streaming", False) else {"disable_streaming": True}
        self.model, self.own_retries = self.model.model_copy(update=quiet | fields), False

    def _setting(self, name: str) -> Any:
        extra = getattr(self.model, "model_kwargs", None) or {}
        return self.bound.get(name) or getattr(self.model, name, None) or extra.get(name)

    def _own_cap(self) -> int | None:
        return next((cap for cap in map(self._setting, _CAP_NAMES) if isinstance(cap, int)), None)

    def _cap_names(self) -> tuple[str, ...]:
        fields = getattr(type(self.model), "model_fields", ())
        return tuple(name for name in _CAP_NAMES if name in fields)[:1]

    def _thinking_budget(self) -> int:
        thinking = self._setting("thinking")
        budget = thinking.get("budget_tokens") if isinstance(thinking, dict) else None
        return int(budget or self._setting("thinking_budget") or 0)

    def _takes_schemas(self) -> bool:
        method = getattr(type(self.model), "with_structured_output", None)
        has_its_own = method and not method.__module__.startswith("langchain_core")
        return bool(has_its_own or self.profile.get("structured_output"))

    def _marked(self, text: str) -> list[str | Options]:
        return [{"type": "text", "text": text, **(self.prefix_mark or {})}]

    def _format(self, kind: Format, task: str, schema: Options) -> Options:
        if kind == "tool":
            tool = {"name": task, "description": "Give your answer.", "parameters": schema}
            return dict(self.model.bind_tools([tool], tool_choice=self._tool_choice(task)).kwargs)
        strict = {"json_schema": {"name": task, "strict": True, "schema": schema}}
        shape = {"type": kind, **(strict if kind == "json_schema" else {})}
        return {} if kind == "prompt" else {"response_format": shape}

    def _tool_choice(self, task: str) -> str | None:
        return None if self._setting("thinking") else task


class OpenAIClient(Client):
    """OpenAI, Azure and every compatible server, on Chat Completions or the Responses API."""

    takes_timeout = True

    def _prepare(self) -> None:
        self._responses: bool = self.model._use_responses_api(self.model.model_kwargs | self.bound)
        self._body = dict(self.bound.pop("extra_body", None) or self.model.extra_body or {})
        self.own_cap = self.own_cap or next(filter(None, map(self._body.get, _CAP_NAMES)), None)
        # The cap is sent under the one name that the server knows.
        self.bound, self._body, extra = (
            {key: value for key, value in options.items() if key not in _CAP_NAMES}
            for options in (self.bound, self._body, self.model.model_kwargs)
        )
        clients: Options = {}
        for root, part in (("root_client", "client"), ("root_async_client", "async_client")):
            if hasattr(client := getattr(self.model, root), "with_options"):
                once = client.with_options(max_retries=0)
                clients |= {root: once, part: once.chat.completions}
        self._copy(max_tokens=None, model_kwargs=extra, **clients)

    def _cap_names(self) -> tuple[str, ...]:
        if self._responses:
            return ("max_output_tokens",)
        is_openai = is_a(self.model, "AzureChatOpenAI") or (
            type(self.model).__name__ == "ChatOpenAI" and not self.model.openai_api_base
        )
        names = ("max_tokens", "max_completion_tokens")
        return names[::-1] if is_openai else names

    def request(
        self, dialect: ServerDialect, task: str, schema: Options, cap: int | None, seconds: float
    ) -> tuple[Any, Options]:
        shape = self._format(dialect.formats[0], task, schema)
        body = ({"enable_thinking": False} if dialect.stops_thinking else {}) | self._body
        body |= {dialect.caps[0]: cap} if cap else {}
        # In `extra_body`, the format bypasses the SDK's parser, which raises on a capped answer.
        options = {"extra_body": body, **shape} if self._responses else {"extra_body": body | shape}
        return self.model, self.bound | options | {"timeout": seconds}


class AnthropicClient(Client):
    formats = ("json_schema", "tool", "prompt")
    takes_timeout = True
    _UNKNOWN_MODEL_CAP = 4096

    def _prepare(self) -> None:
        self.prefix_mark = {"cache_control": {"type": "ephemeral"}}
        self._copy(max_retries=0)
        for cached in ("_client_params", "_client", "_async_client"):
            vars(self.model).pop(cached, None)
        # Each request copies the model, and a copy shares only the SDK's clients that have been made.
        _ = self.model._client, self.model._async_client

    def _own_cap(self) -> int | None:
        # The client fills the cap in when none is given.
        cap, filled = super()._own_cap(), self.profile.get("max_output_tokens", self._UNKNOWN_MODEL_CAP)
        return None if cap == filled and "max_tokens" not in self.bound else cap


class GeminiClient(Client):
    takes_timeout = True

    def _prepare(self) -> None:
        self._copy()
        # It counts attempts, and reads 0 as its default.
        self.bound["max_retries"] = 1

    def request(
        self, dialect: ServerDialect, task: str, schema: Options, cap: int | None, seconds: float
    ) -> tuple[Any, Options]:
        # Gemini rejects a deadline of under ten seconds.
        _, options = super().request(dialect, task, schema, None, max(seconds, 10))
        return self.model, options | ({"max_output_tokens": cap} if cap else {})


class BedrockClient(Client):
    def _prepare(self) -> None:
        self._copy()
        # boto's retries are fixed when its client is made.
        self.own_retries = self.model.client.meta.config.retries.get("total_max_attempts") != 1
        formats: list[Format] = [] if self.profile.get("structured_output") is False else ["json_schema"]
        formats += ["tool"] if self.model.supports_tool_choice_values else []
        self.formats = (*formats, "prompt")
        if (self.profile.get("cache") or {}).get("explicit"):
            self.prefix_mark = self.model.create_cache_point()

    def _setting(self, name: str) -> Any:
        return super()._setting(name) or (self.model.additional_model_request_fields or {}).get(name)

    def _marked(self, text: str) -> list[str | Options]:
        return [{"type": "text", "text": text}, self.prefix_mark or {}]

    def _tool_choice(self, task: str) -> str | None:
        choices = self.model.supports_tool_choice_values
        return task if "tool" in choices else "any" if "any" in choices else None


_CLIENTS = {
    "BaseChatOpenAI": OpenAIClient,
    "ChatAnthropic": AnthropicClient,
    "ChatGoogleGenerativeAI": GeminiClient,
    "ChatBedrockConverse": BedrockClient,
}


def client_for(model: Any, bound: Mapping[str, Any]) -> Client:
    """The client for a chat model, to which `bind` gave the keywords `bound`."""
    return next((kind for name, kind in _CLIENTS.items() if is_a(model, name)), Client)(model, bound)
