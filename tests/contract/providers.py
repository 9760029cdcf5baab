"""Each provider's real LangChain client, with a mock of its documented rules, answers and errors."""

import json
from importlib import import_module

import pytest

from tests.contract import schemas
from tests.contract.server import CACHED, THOUGHT, Asked, RefusalError

AT_ONCE = {"retry-after-ms": "1"}


def client(module):
    try:
        return import_module(module)
    except ModuleNotFoundError:
        pytest.skip(f"{module} comes with the `providers` extra")


def text_of(content):
    return content if isinstance(content, str) else "".join(block.get("text", "") for block in content)


class Provider:
    marks_prefix = False
    """Whether nothing is cached unless the request marks it."""
    reports = ("cached_tokens", "reasoning_tokens")

    def need(self, holds, message):
        if not holds:
            raise self.error(400, message)

    def follow(self, rules, schema, lead):
        if complaint := schema and rules(schema):
            raise self.error(400, f"{lead}: {complaint}")
        return schema


class OpenAI(Provider):
    FINISH = (("stop", "stop"), ("capped", "length"), ("filtered", "content_filter"))

    def model(self, url, **keys):
        return client("langchain_openai").ChatOpenAI(model="gpt-4.1-mini", base_url=url, api_key="k", **keys)

    def error(self, status, message, code=None, headers=AT_ONCE):
        return RefusalError(
            status, {"error": {"message": message, "type": "invalid_request_error", "code": code}}, headers
        )

    def errors(self):
        return {
            "busy": self.error(429, "Rate limit reached for requests.", "rate_limit_exceeded"),
            "down": self.error(503, "The engine is currently overloaded."),
            "key": self.error(401, "Incorrect API key provided.", "invalid_api_key"),
            "quota": self.error(429, "You exceeded your current quota.", "insufficient_quota"),
            "overflow": self.error(
                400, "This model's maximum context length is 128000 tokens.", "context_length_exceeded"
            ),
            "filtered": self.error(
                400, "Invalid prompt: it was flagged under our usage policy.", "invalid_prompt"
            ),
        }

    def read(self, path, body):
        self.need("/chat/completions" in path, "Unknown path.")
        self.need(
            not {"max_tokens", "max_completion_tokens"} <= body.keys(), "Setting both caps is not supported."
        )
        shape = body.get("response_format", {}).get("json_schema", {})
        self.need(not shape or (shape["strict"] and shape["name"].isidentifier()), "Invalid response_format.")
        texts = {message["role"]: text_of(message["content"]) for message in body["messages"]}
        schema = self.follow(schemas.openai, shape.get("schema"), "Invalid schema for response_format")
        cap = body.get("max_completion_tokens") or body.get("max_tokens")
        return Asked(texts.get("system", ""), texts["user"], schema, cap)

    def write(self, answer, asked):
        message = {"role": "assistant", "content": answer.text}
        return {
            "id": "1", "object": "chat.completion", "created": 0, "model": "m",
            "choices": [{"index": 0, "finish_reason": dict(self.FINISH)[answer.how], "message": message}],
            "usage": {
                "prompt_tokens": 1500, "completion_tokens": 50, "total_tokens": 1550,
                "prompt_tokens_details": {"cached_tokens": CACHED},
                "completion_tokens_details": {"reasoning_tokens": THOUGHT},
            },
        }  # fmt: skip


class Azure(OpenAI):
    def model(self, url, **keys):
        return client("langchain_openai").AzureChatOpenAI(
            azure_endpoint=url, azure_deployment="d", api_version="2024-10-21", api_key="k", **keys
        )

    def errors(self):
        filtered = (
            "The response was filtered due to the prompt triggering Azure OpenAI's content management policy."
        )
        return super().errors() | {"filtered": self.error(400, filtered, "content_filter")}

    def read(self, path, body):
        self.need("/deployments/d/" in path and "api-version=" in path, "Unknown path.")
        self.need(
            "max_tokens" not in body,
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        )
        return super().read(path, body)


class Responses(OpenAI):
    def model(self, url, **keys):
        return super().model(url, use_responses_api=True, **keys)

    def read(self, path, body):
        self.need(path.endswith("/responses"), "Unknown path.")
        for key in ("response_format", "max_tokens", "max_completion_tokens"):
            self.need(key not in body, f"Unsupported parameter: '{key}'.")
        shape = body.get("text", {}).get("format", {})
        self.need(
            shape.get("type") != "json_schema" or (shape["strict"] and shape["name"]), "Invalid text.format."
        )
        texts = {item["role"]: text_of(item["content"]) for item in body["input"] if "role" in item}
        schema = self.follow(schemas.openai, shape.get("schema"), "Invalid schema for response_format")
        return Asked(texts.get("system", ""), texts["user"], schema, body.get("max_output_tokens"))

    def write(self, answer, asked):
        why = {"capped": "max_output_tokens", "filtered": "content_filter"}.get(answer.how)
        status, content = (
            "incomplete" if why else "completed",
            [{"type": "output_text", "text": answer.text, "annotations": []}],
        )
        message = {
            "type": "message",
            "id": "msg_1",
            "role": "assistant",
            "status": status,
            "content": content,
        }
        return {
            "id": "resp_1", "object": "response", "created_at": 0, "model": "m", "status": status,
            "incomplete_details": why and {"reason": why},
            "output": [{"type": "reasoning", "id": "rs_1", "summary": []}, *([message] if answer.text else [])],
            "parallel_tool_calls": True, "tool_choice": "auto", "tools": [],
            "usage": {
                "input_tokens": 1500, "output_tokens": 50, "total_tokens": 1550,
                "input_tokens_details": {"cached_tokens": CACHED},
                "output_tokens_details": {"reasoning_tokens": THOUGHT},
            },
        }  # fmt: skip


class Anthropic(Provider):
    marks_prefix, reports = True, ("cached_tokens",)
    FINISH = (("stop", "end_turn"), ("capped", "max_tokens"), ("filtered", "refusal"))

    def model(self, url, **keys):
        return client("langchain_anthropic").ChatAnthropic(
            model="claude-sonnet-4-5", base_url=url, api_key="k", **keys
        )

    def error(self, status, message, kind="invalid_request_error"):
        return RefusalError(status, {"type": "error", "error": {"type": kind, "message": message}}, AT_ONCE)

    def errors(self):
        return {
            "busy": self.error(429, "This request would exceed your rate limit.", "rate_limit_error"),
            "down": self.error(529, "Overloaded", "overloaded_error"),
            "key": self.error(401, "invalid x-api-key", "authentication_error"),
            "quota": self.error(400, "Your credit balance is too low to access the Anthropic API."),
            "overflow": self.error(400, "prompt is too long: 210000 tokens > 200000 maximum"),
        }

    def read(self, path, body):
        self.need("response_format" not in body, "response_format: Extra inputs are not permitted")
        self.need(body["messages"][0]["role"] == "user", "messages: Unexpected role")
        budget, choice = body.get("thinking", {}).get("budget_tokens", 0), body.get("tool_choice", {})
        self.need(body["max_tokens"] > budget, "`max_tokens` must be greater than `thinking.budget_tokens`.")
        self.need(
            not (budget and choice.get("type") in ("tool", "any")),
            "Thinking may not be enabled when tool_choice forces tool use.",
        )
        shape, tool = body.get("output_config", {}).get("format", {}), body.get("tools", [{}])[0]
        schema = self.follow(schemas.anthropic, shape.get("schema"), "output_config.format.schema")
        system = body.get("system", "")
        return Asked(
            text_of(system), text_of(body["messages"][-1]["content"]), schema or tool.get("input_schema"),
            body["max_tokens"], isinstance(system, list) and "cache_control" in system[-1], tool.get("name"),
        )  # fmt: skip

    def write(self, answer, asked):
        block, stop = {"type": "text", "text": answer.text}, dict(self.FINISH)[answer.how]
        if asked.tool and answer.how == "stop":
            block, stop = (
                {"type": "tool_use", "id": "t", "name": asked.tool, "input": json.loads(answer.text)},
                "tool_use",
            )
        usage = {"input_tokens": 476, "output_tokens": 50, "cache_read_input_tokens": CACHED * asked.marked}
        return {
            "id": "1",
            "type": "message",
            "role": "assistant",
            "model": "m",
            "content": [block],
            "stop_reason": stop,
            "usage": usage,
        }


class Gemini(Provider):
    FINISH = (("stop", "STOP"), ("capped", "MAX_TOKENS"), ("filtered", "SAFETY"))

    def model(self, url, **keys):
        return client("langchain_google_genai").ChatGoogleGenerativeAI(
            model="gemini-2.5-flash", base_url=url, api_key="k", vertexai=False, **keys
        )

    def error(self, status, message, name="INVALID_ARGUMENT", *details):
        return RefusalError(
            status, {"error": {"code": status, "message": message, "status": name, "details": details}}
        )

    def errors(self):
        spent, soon = "You exceeded your current quota, please check your plan.", {"retryDelay": "0.001s"}
        return {
            "busy": self.error(
                429,
                spent,
                "RESOURCE_EXHAUSTED",
                {"quotaId": "GenerateRequestsPerMinutePerProjectPerModel"},
                soon,
            ),
            "down": self.error(503, "The model is overloaded.", "UNAVAILABLE", soon),
            "key": self.error(400, "API key not valid.", "INVALID_ARGUMENT", {"reason": "API_KEY_INVALID"}),
            "quota": self.error(
                429,
                spent,
                "RESOURCE_EXHAUSTED",
                {"quotaId": "GenerateRequestsPerDayPerProjectPerModel"},
                soon,
            ),
            "overflow": self.error(
                400, "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."
            ),
            "filtered": RefusalError(200, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}),
        }

    def read(self, path, body):
        self.need(path.endswith(":generateContent"), "Unknown path.")
        config = body["generationConfig"]
        schema = self.follow(schemas.gemini, config.get("responseJsonSchema"), "generation_config")
        self.need(
            not schema or config["responseMimeType"] == "application/json",
            "A response schema needs a JSON mime type.",
        )
        static = text_of(body.get("systemInstruction", {}).get("parts", ()))
        return Asked(static, text_of(body["contents"][-1]["parts"]), schema, config.get("maxOutputTokens"))

    def write(self, answer, asked):
        content = {"role": "model", "parts": [{"text": answer.text}] if answer.text else []}
        return {
            "candidates": [{"content": content, "finishReason": dict(self.FINISH)[answer.how]}],
            "usageMetadata": {
                "promptTokenCount": 1500, "candidatesTokenCount": 30, "totalTokenCount": 1550,
                "cachedContentTokenCount": CACHED, "thoughtsTokenCount": THOUGHT,
            },
        }  # fmt: skip


class Bedrock(Provider):
    marks_prefix, reports = True, ("cached_tokens",)
    FINISH = (("stop", "end_turn"), ("capped", "max_tokens"), ("filtered", "guardrail_intervened"))
    name = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"

    def model(self, url, **keys):
        keys = {"max_retries": 0, "aws_access_key_id": "k", "aws_secret_access_key": "k"} | keys
        return client("langchain_aws").ChatBedrockConverse(
            model=self.name, base_url=url, region_name="us-east-1", **keys
        )

    def error(self, status, message, kind="ValidationException"):
        return RefusalError(status, {"message": message}, {"x-amzn-ErrorType": kind, **AT_ONCE})

    def errors(self):
        return {
            "busy": self.error(
                429, "Too many requests, please wait before trying again.", "ThrottlingException"
            ),
            "down": self.error(
                503, "Bedrock is unable to process your request.", "ServiceUnavailableException"
            ),
            "key": self.error(
                403, "The security token included in the request is invalid.", "UnrecognizedClientException"
            ),
            "quota": self.error(
                429, "Too many tokens per day, please wait before trying again.", "ThrottlingException"
            ),
            "overflow": self.error(400, "Input is too long for requested model."),
        }

    def read(self, path, body):
        self.need(path.endswith("/converse"), "Unknown path.")
        shape = body.get("outputConfig", {}).get("textFormat", {}).get("structure", {}).get("jsonSchema")
        self.need(not shape or "anthropic" in path, "This model doesn't support the outputConfig field.")
        schema = self.follow(
            schemas.anthropic, shape and json.loads(shape["schema"]), "output_config.format.schema"
        )
        tool = body.get("toolConfig", {}).get("tools", [{}])[0].get("toolSpec", {})
        system = body.get("system") or [{}]
        return Asked(
            text_of(system), text_of(body["messages"][-1]["content"]), schema or tool.get("inputSchema", {}).get("json"),
            body["inferenceConfig"].get("maxTokens"), "cachePoint" in system[-1], tool.get("name"),
        )  # fmt: skip

    def write(self, answer, asked):
        block, stop = {"text": answer.text}, dict(self.FINISH)[answer.how]
        if asked.tool and answer.how == "stop":
            block, stop = (
                {"toolUse": {"toolUseId": "t", "name": asked.tool, "input": json.loads(answer.text)}},
                "tool_use",
            )
        usage = {
            "inputTokens": 476,
            "outputTokens": 50,
            "totalTokens": 1550,
            "cacheReadInputTokens": CACHED * asked.marked,
        }
        return {
            "output": {"message": {"role": "assistant", "content": [block]}},
            "stopReason": stop,
            "usage": usage,
            "metrics": {"latencyMs": 1},
        }


class BedrockNova(Bedrock):
    """It has no constrained output, so the schema is a tool's."""

    name = "amazon.nova-pro-v1:0"


class Ollama(Provider):
    reports = ()
    FINISH = (("stop", "stop"), ("capped", "length"), ("filtered", "unload"))

    def model(self, url, **keys):
        keys = {"num_predict" if key == "max_tokens" else key: value for key, value in keys.items()}
        return client("langchain_ollama").ChatOllama(model="qwen3:8b", base_url=url, **keys)

    def error(self, status, message):
        return RefusalError(status, {"error": message})

    def errors(self):
        return {
            "down": self.error(503, "server busy, please try again."),
            "key": self.error(401, "unauthorized"),
        }

    def read(self, path, body):
        self.need(path == "/api/chat", "Unknown path.")
        shape, texts = (
            body.get("format"),
            {message["role"]: message["content"] for message in body["messages"]},
        )
        self.need(
            shape in (None, "json") or isinstance(shape, dict),
            'invalid format: expected "json" or a JSON schema',
        )
        return Asked(
            texts.get("system", ""),
            texts["user"],
            shape if isinstance(shape, dict) else None,
            body["options"].get("num_predict"),
        )

    def write(self, answer, asked):
        return {
            "model": "m", "created_at": "2027-01-01T00:00:00Z", "message": {"role": "assistant", "content": answer.text},
            "done": True, "done_reason": dict(self.FINISH)[answer.how], "prompt_eval_count": 1500, "eval_count": 50,
        }  # fmt: skip


PROVIDERS = {
    kind.__name__: kind()
    for kind in (OpenAI, Responses, Azure, Anthropic, Gemini, Bedrock, BedrockNova, Ollama)
}
