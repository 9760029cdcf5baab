"""The model that a name, an address and some settings stand for."""

import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from cuecard.core.errors import ModelError

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_VARIABLE = re.compile(r"\$\{(\w+)\}")


def chat_model(
    model: "BaseChatModel | str", base_url: str | None = None, settings: Mapping[str, Any] | None = None
) -> "BaseChatModel":
    """The model that `provider:name` names.

    Args:
        model: A name such as `openai:gpt-4.1-mini`. A chat model is returned as it is.
        base_url: The address of an OpenAI-compatible server that serves it.
        settings: Arguments of the provider's LangChain class, and `headers`. An OpenAI-compatible server is
            sent any others in the request's body. `${NAME}` in a text is that environment variable.
    """
    if not isinstance(model, str):
        return model
    try:
        options = _with_variables(dict(settings or {}))
        if base_url or model.startswith("openai:"):
            return _compatible(model.removeprefix("openai:"), base_url, options)
        return _native(model, options)
    except Exception as error:
        raise ModelError(f"The model '{model}' cannot be set up: {_reason(error)}") from error


def _reason(error: Exception) -> str:
    # pydantic's own text quotes the input, which may hold a key.
    faults = error.errors() if hasattr(error, "errors") else ()
    listed = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".lstrip(": ") for fault in faults)
    return "; ".join(listed) or str(error)


def _with_variables(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _with_variables(inner) for key, inner in value.items()}
    if not isinstance(value, str):
        return value
    if unset := [name for name in _VARIABLE.findall(value) if name not in os.environ]:
        raise ValueError(f"its settings need the environment variable {unset[0]}, which is not set")
    return _VARIABLE.sub(lambda found: os.environ[found[1]], value)


def _headers(options: dict[str, Any]) -> dict[str, str]:
    if not isinstance(headers := options.pop("headers", {}), Mapping):
        raise ValueError("its `headers` must be a mapping, such as {X-Team: support}")
    return {name: str(value) for name, value in headers.items()}


def _compatible(name: str, base_url: str | None, options: dict[str, Any]) -> "BaseChatModel":
    from langchain_openai import ChatOpenAI

    own: dict[str, Any] = {"default_headers": headers} if (headers := _headers(options)) else {}
    fields = ChatOpenAI.model_fields
    known = {*fields, *(field.alias for field in fields.values())}
    body = {key: options.pop(key) for key in list(options) if key not in known}
    if body := body | options.pop("extra_body", {}):
        own["extra_body"] = body
    given = options.pop("base_url", None)
    if base_url := base_url or given or os.environ.get("OPENAI_BASE_URL"):
        if not base_url.startswith(("http://", "https://")):
            raise ValueError(f"its base URL must start with http:// or https://, unlike {base_url}")
        key = os.environ.get("OPENAI_API_KEY") or "unused"
        own |= {"base_url": base_url, "api_key": key, "use_responses_api": False}
    return ChatOpenAI(**own | options | {"model": name})


def _native(name: str, options: dict[str, Any]) -> "BaseChatModel":
    from langchain.chat_models import init_chat_model

    provider = name.partition(":")[0]
    if provider == "bedrock_converse":
        options = {"max_retries": 0} | options
    if headers := _headers(options):
        if provider == "ollama":
            options["client_kwargs"] = {**options.get("client_kwargs", {}), "headers": headers}
        else:
            options["additional_headers" if provider.startswith("google") else "default_headers"] = headers
    model: BaseChatModel = init_chat_model(name, **options)
    return model
