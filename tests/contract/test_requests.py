"""One question through each provider's real client, to a mock of its server."""

import asyncio

import pytest
from langchain_core.messages import HumanMessage, SystemMessage

from cuecard.core.bridge import run_sync
from cuecard.core.errors import ModelError
from cuecard.core.record import Turn
from cuecard.definition.model import Limits
from cuecard.language.chat import Chat, chat_model
from cuecard.planning.prompts import TEXT, or_null, record
from tests.contract.providers import client
from tests.contract.server import CACHED, THOUGHT, Ended

PROMPT = [SystemMessage("Answer in JSON."), HumanMessage("Send 65.")]
SCHEMA = record(amount={"type": "number"})
ANSWER = {"amount": 65}


def chat_with(server, **keys):
    return Chat(server.provider.model(server.url, **keys), Limits())


def ask(chat, turn=None, schema=SCHEMA):
    return run_sync(chat.ask("plan", PROMPT, schema, turn or Turn()))


WRAPPERS = {
    "bare": lambda model: model,
    "bind": lambda model: model.bind(stop=["END"]),
    "with_retry": lambda model: model.with_retry(),
    "with_fallbacks": lambda model: model.with_fallbacks([model]),
    "all": lambda model: (
        model.with_config(tags=["mine"]).bind(stop=["END"]).with_retry().with_fallbacks([model])
    ),
}


def test_the_schema_the_cap_and_the_mark_arrive_through_every_wrapper(server):
    server.script, model = lambda asked: ANSWER, server.provider.model(server.url)
    for name, wrap in WRAPPERS.items():
        assert ask(Chat(wrap(model), Limits(model_tokens=300))) == ANSWER
        asked = server.asked[-1]
        assert (asked.schema["properties"], asked.static) == (SCHEMA["properties"], "Answer in JSON."), name
        assert asked.cap in (300, 300 + 4096) and asked.marked == server.provider.marks_prefix, name
        assert ("END" in str(asked.body)) == (name in ("bind", "all") and "input" not in asked.body), name
    assert (len(server.asked), server.broken_rules) == (len(WRAPPERS), [])


def test_an_async_caller_sends_the_same_and_tokens_are_recorded(server):
    server.script, chat, turn = lambda asked: ANSWER, chat_with(server), Turn()
    assert ask(chat) == asyncio.run(chat.ask("plan", PROMPT, SCHEMA, turn)) == ANSWER
    assert server.asked[0].body == server.asked[1].body
    details = {"cached_tokens": CACHED, "reasoning_tokens": THOUGHT}
    assert turn.usage.items() >= {(name, details[name]) for name in server.provider.reports}
    assert turn.usage["output_tokens"] == 50


def test_the_models_own_cap_stands_and_is_named_when_it_is_too_low(server):
    server.script = lambda asked: Ended("", "capped")
    with pytest.raises(ModelError, match=r"used up 77 tokens.*its own cap"):
        ask(chat_with(server, max_tokens=77))
    assert [asked.cap for asked in server.asked] == [77]


@pytest.mark.parametrize("how", ["capped", "filtered"])
def test_an_answer_that_did_not_end_normally_is_not_used(server, how):
    chat = Chat(server.provider.model(server.url).with_retry(), Limits())
    for text in ('{"amount": 6', '{"amount": 6}'):
        server.script = lambda asked, text=text: Ended(text, how)
        with pytest.raises(ModelError):
            ask(chat)
    assert how == "capped" or len(server.asked) == 2


def test_a_model_that_thinks_is_given_room_and_that_is_remembered(server):
    server.script = lambda asked: ANSWER if asked.cap > 6000 else Ended('{"am' * (asked.cap > 2000), "capped")
    chat = chat_with(server)
    assert ask(chat) == ANSWER
    assert (ask(chat, turn := Turn()), turn.model_calls) == (ANSWER, 1)


def test_only_passing_errors_are_tried_again_and_none_changes_the_next_request(server, waits):
    chat = Chat(server.provider.model(server.url).with_retry(), Limits())
    server.script = [ANSWER]
    ask(chat)
    first = server.asked[0].body
    for cause, error in server.provider.errors().items():
        server.script, server.asked = lambda asked, error=error: error, []
        with pytest.raises(ModelError) as raised:
            ask(chat)
        assert (raised.value.cause, len(server.asked)) == (cause, 3 if cause in ("busy", "down") else 1)
        assert all(asked.body == first for asked in server.asked), cause
    server.script = [server.provider.errors()["down"], ANSWER]
    assert (ask(chat), server.asked[-1].body) == (ANSWER, first)


def test_a_server_that_is_not_there_is_tried_three_times(server, waits):
    chat = chat_with(server)
    server.shutdown()
    server.server_close()
    with pytest.raises(ModelError) as raised:
        ask(chat)
    assert (raised.value.cause, len(waits)) == ("down", 2)


def test_a_fallback_is_asked_in_its_own_providers_terms(start, waits):
    first, second = start("OpenAI"), start("Anthropic")
    first.script, second.script = lambda asked: first.provider.errors()["down"], [ANSWER]
    model = first.provider.model(first.url).with_fallbacks([second.provider.model(second.url)])
    assert ask(Chat(model, Limits())) == ANSWER
    assert (len(first.asked), second.asked[0].marked, second.broken_rules) == (3, True, [])


@pytest.mark.parametrize("name", ["Anthropic", "Bedrock"])
@pytest.mark.parametrize("thinking", [None, {"type": "enabled", "budget_tokens": 9000}])
def test_a_schema_too_complex_for_claudes_grammar_is_given_as_a_tool(start, name, thinking):
    server, wide = start(name), record(**{f"key{n}": or_null(TEXT) for n in range(17)})
    keys = {"thinking": thinking} if thinking else {}
    chat = chat_with(server, **keys if name == "Anthropic" else {"additional_model_request_fields": keys})
    server.script = [{"key0": "a"}, {"key0": "b"}, ANSWER]
    assert [ask(chat, schema=wide)["key0"] for _ in range(2)] == ["a", "b"]
    assert (len(server.broken_rules), server.asked[0].tool) == (1, "plan")
    assert not thinking or server.asked[0].cap > 9000
    assert run_sync(chat.ask("select", PROMPT, SCHEMA, Turn())) and not server.asked[-1].tool


def test_a_bedrock_model_that_cannot_cache_is_asked_without_the_mark(start):
    server = start("Bedrock")
    denied = server.provider.error(403, "Your request did not allow prompt caching.", "AccessDeniedException")
    server.script = lambda asked: denied if asked.marked else ANSWER
    assert ask(chat_with(server)) == ANSWER


def test_a_client_whose_own_retries_cannot_be_turned_off_gets_none_of_ours(start, waits):
    server = start("Bedrock")
    server.script = lambda asked: server.provider.errors()["down"]
    with pytest.raises(ModelError):
        ask(chat_with(server, max_retries=1))
    assert (len(server.asked), waits) == (2, [])


NAMED = {
    "OpenAI": ("openai:gpt-4.1-mini", "langchain_openai", {"api_key": "k"}),
    "Anthropic": ("anthropic:claude-sonnet-4-5", "langchain_anthropic", {"api_key": "k"}),
    "Gemini": ("google_genai:gemma-3-27b-it", "langchain_google_genai", {"api_key": "k", "vertexai": False}),
    "Bedrock": ("bedrock_converse:amazon.nova-pro-v1:0", "langchain_aws", {"region_name": "us-east-1", "aws_access_key_id": "k", "aws_secret_access_key": "k"}),
    "Ollama": ("ollama:qwen3:8b", "langchain_ollama", {}),
}  # fmt: skip


@pytest.mark.parametrize("provider", NAMED)
def test_settings_and_headers_reach_a_model_that_is_named(start, provider, monkeypatch):
    server, (name, module, keys) = start(provider), NAMED[provider]
    client(module)
    monkeypatch.setenv("TEAM", "support")
    settings = {"base_url": server.url, "temperature": 0.25, "headers": {"X-Team": "${TEAM}"}}
    server.script = [ANSWER]
    assert ask(Chat(chat_model(name, settings=keys | settings), Limits())) == ANSWER
    assert server.asked[0].headers["x-team"] == "support" and "'temperature': 0.25" in str(
        server.asked[0].body
    )
