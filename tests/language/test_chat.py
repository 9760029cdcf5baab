"""The real OpenAI client against a loopback server that has each quirk."""

import asyncio
import json
import os
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard import Assistant
from cuecard.core.errors import ModelError
from cuecard.language.chat import BadAnswerError, asking, chat_model, dialect, read_object
from tests.transcript import Talk, called, said

ANSWER = json.dumps({"reasoning": "r", "commands": [{"command": "Reply", "response": "fees"}], "draft": None})


def reply(content, finish="stop", **message):
    choice = {
        "index": 0,
        "finish_reason": finish,
        "message": {"role": "assistant", "content": content, **message},
    }
    return 200, {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}


def error(status, message):
    return status, {"error": {"message": message}}


@pytest.fixture
def serve():
    servers = []

    def start(behave, **keys):
        requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                status, body, *headers = behave(requests[-1], len(requests))
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                for name, value in (headers[0] if headers else {"Retry-After": "0"}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *args): ...

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        bank, url = Assistant.load("bank", **keys), f"http://127.0.0.1:{servers[-1].server_port}/v1"
        model = chat_model("qwen:7b", url, bank.definition.model_settings)
        return Talk(bank, model, local_reader=False), requests

    yield start
    for server in servers:
        server.shutdown()


def kind(request):
    return request.get("response_format", {}).get("type")


QUIRKS = {
    "fenced": lambda r, n: reply(f"Here you go:\n```json\n{ANSWER}\n```\nHope that helps {{}}"),
    "thinks first": lambda r, n: reply(f'<think>maybe {{"commands": []}}</think>\n{ANSWER}'),
    "thinks past the cap": lambda r, n: reply("<think>hmm", "length") if r["max_tokens"] < 2000 else reply(ANSWER),
    "pads with white space": lambda r, n: reply(ANSWER[:-1] + " \n" * 900, "length"),
    "answers with a tool call": lambda r, n: reply(None, tool_calls=[{"id": "1", "type": "function", "function": {"name": "plan", "arguments": ANSWER}}]),
    "rejects json_schema": lambda r, n: error(400, "response_format type is unavailable") if kind(r) == "json_schema" else reply(ANSWER),
    "rejects any format": lambda r, n: error(422, "bad request") if kind(r) else reply(ANSWER),
    "wants the word json": lambda r, n: reply(ANSWER) if "json" in str(r["messages"]).lower() else error(400, "say json"),
    "rejects max_tokens": lambda r, n: error(400, "Unsupported parameter: 'max_tokens'") if "max_tokens" in r else reply(ANSWER),
    "thinks unseen": lambda r, n: reply('{"reasoning": "r", "comm', "length") if r["max_tokens"] < 2000 else reply(ANSWER),
    "says that thinking took the cap": lambda r, n: error(400, "max_tokens or model output limit was reached") if r["max_tokens"] < 2000 else reply(ANSWER),
    "thinks only in a stream": lambda r, n: reply(ANSWER) if r.get("enable_thinking") is False else error(400, "enable_thinking must be set to false"),
    "has no system role": lambda r, n: error(500, "System role not supported") if len(r["messages"]) > 1 else reply(ANSWER),
    "leaves a trailing comma": lambda r, n: reply(ANSWER[:-1] + ",}"),
    "forgets the last brace": lambda r, n: reply(ANSWER[:-1]),
    "has its own word for the end": lambda r, n: reply(ANSWER, "eos"),
    "is rate limited": lambda r, n: error(429, "slow down") if n < 3 else reply(ANSWER),
    "is briefly down": lambda r, n: error(503, "loading") if n < 2 else reply(ANSWER),
}  # fmt: skip


@pytest.mark.parametrize("quirk", QUIRKS)
def test_a_server_that(serve, quirk):
    talk, requests = serve(QUIRKS[quirk])
    assert said(talk("any charges?")) == ["fees"]
    before = len(requests)
    output = asyncio.run(talk.graph.ainvoke({"messages": [("user", "charges?")]}, talk.config))
    assert output["turn"]["replies"][0]["response"] == "fees"
    assert len(requests) == before + 1, "what worked is remembered"


@pytest.mark.parametrize(("status", "attempts"), [(429, 3), (401, 1), (400, 3)])
def test_a_server_that_keeps_failing_gets_a_bounded_number_of_tries(serve, status, attempts):
    talk, requests = serve(lambda r, n: error(status, "no"))
    turn = talk("any charges?", faults=True)
    assert (said(turn), len(requests), str(status) in turn.errors[0]) == (
        ["utter_internal_error_rasa"],
        attempts,
        True,
    )


@pytest.mark.parametrize(
    "start", ['{"reasoning":', '{"reasoning": "r", "commands": [', '{"reasoning": "r", "commands": []']
)
def test_white_space_in_mid_answer_steps_the_format_down_and_twice_running_is_remembered(serve, start):
    talk, requests = serve(
        lambda r, n: reply(start + " \n" * 500, "length") if kind(r) == "json_schema" else reply(ANSWER)
    )
    assert [said(talk("any charges?")) for _ in range(3)] == [["fees"]] * 3
    assert list(map(kind, requests)) == ["json_schema", "json_object"] * 2 + ["json_object"]


@pytest.mark.parametrize(
    "complaint",
    [
        "Something went wrong.",
        "'max_tokens' is too large: 1024. This model's maximum context length is 4096 tokens.",
    ],
)
def test_one_refusal_costs_neither_the_format_nor_the_cap(serve, complaint):
    talk, requests = serve(lambda r, n: error(400, complaint) if n in (1, 4) else reply(ANSWER))
    assert [said(talk("any charges?")) for _ in range(4)] == [["fees"]] * 4
    assert [(kind(requests[n]), requests[n]["max_tokens"]) for n in (2, 5)] == [("json_schema", 1024)] * 2


def test_a_format_that_was_given_up_on_a_guess_is_tried_again_later(serve, monkeypatch):
    monkeypatch.setattr(dialect, "GUESS_SECONDS", 0)
    talk, requests = serve(lambda r, n: error(400, "no") if n < 3 else reply(ANSWER))
    talk("any charges?"), talk("any charges?")
    assert list(map(kind, requests)) == ["json_schema", "json_object", None, "json_schema"]


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"retry-after-ms": "4000", "retry-after": "1"}, [4, 4]),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, [0, 0]),
        ({"retry-after": "Wed, 21 Oct 2099 07:28:00 GMT"}, []),
        ({"retry-after": "soon"}, [0.5, 1]),
    ],
)
def test_the_wait_is_the_one_asked_for_unless_it_is_long(serve, monkeypatch, headers, expected):
    waits = []

    async def pause(seconds):
        waits.append(seconds)

    monkeypatch.setattr(asking, "pause", pause)
    talk, _ = serve(lambda r, n: (*error(429, "slow down"), headers))
    talk("any charges?", faults=True)
    assert waits == expected


def test_settings_reach_the_server(serve):
    settings = {"temperature": 0, "enable_thinking": False, "max_tokens": 99, "top_k": 5}
    talk, requests = serve(lambda r, n: reply(ANSWER), model_settings=settings)
    talk("any charges?")
    assert requests[0].items() >= settings.items() and "max_completion_tokens" not in requests[0]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"headers": {"X-Key": "${NO_SUCH_KEY}"}}, "NO_SUCH_KEY"),
        ({"headers": "a"}, "mapping"),
        ({"temperature": "hot"}, "temperature"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(ModelError, match=cause):
        chat_model("m", "http://127.0.0.1:1/v1", settings)


def test_what_the_server_takes_is_remembered_though_the_answer_was_no_use(serve):
    talk, requests = serve(
        lambda r, n: error(400, "no such response_format") if kind(r) else reply("Hm." if n < 4 else ANSWER)
    )
    talk("any charges?")
    assert list(map(kind, requests)) == ["json_schema", "json_object", None, None]


def test_a_refusal_is_not_asked_for_again(serve):
    talk, requests = serve(lambda r, n: reply(None, refusal="I cannot assist with that."))
    assert ("withheld" in talk("any charges?", faults=True).errors[0], len(requests)) == (True, 1)


def test_a_server_that_hangs_is_given_up_on(serve):
    release = threading.Event()
    talk, _ = serve(lambda r, n: release.wait() and reply(ANSWER), limits={"model_seconds": 0.2})
    assert said(talk("any charges?", faults=True)) == ["utter_internal_error_rasa"]
    release.set()


@pytest.mark.parametrize("finish", ["length", "content_filter", "insufficient_system_resource", "stop", None])
def test_an_answer_cut_off_in_a_value_is_not_used(serve, finish):
    cut = '{"commands": ["StartFlow(transfer_money)", {"command": "SetSlot", "slot": "amount", "value": 6'
    talk, _ = serve(lambda r, n: reply(cut, finish))
    assert "amount" not in talk("send 65, not 6", faults=True).slots


def test_the_schema_is_in_the_strict_subset(serve):
    talk, requests = serve(lambda r, n: reply(ANSWER))
    talk("any charges?")

    def check(node):
        assert node.keys() <= {
            "type",
            "properties",
            "required",
            "additionalProperties",
            "enum",
            "items",
            "anyOf",
        }
        if node.get("type") == "object":
            assert node["additionalProperties"] is False and node["required"] == list(node["properties"])
        for inner in [
            *node.get("properties", {}).values(),
            *node.get("anyOf", ()),
            *filter(None, [node.get("items")]),
        ]:
            check(inner)

    schema = requests[0]["response_format"]["json_schema"]["schema"]
    check(schema)
    assert (requests[0]["model"], requests[0]["max_tokens"]) == ("qwen:7b", 1024)


@given(st.text(alphabet='{}[]":,`json a1\n\\', max_size=40))
def test_any_text_is_an_object_or_a_bad_answer(text):
    try:
        assert isinstance(read_object(text), dict)
    except BadAnswerError as error:
        assert "JSON" in str(error)


@given(
    st.dictionaries(st.text(max_size=3), st.text(',}] "\\a', max_size=8) | st.integers(), min_size=1),
    st.data(),
)
def test_an_object_is_read_as_written_and_no_part_of_it_reads_as_other_values(whole, data):
    text, last = json.dumps(whole), list(whole)[-1]
    assert read_object(text) == read_object(text[:-1] + ",\n}") == whole
    with suppress(BadAnswerError):
        assert read_object(text[: data.draw(st.integers(0, len(text) - 1))], last) == whole


def test_a_model_that_cannot_be_set_up_says_why():
    with pytest.raises(ModelError, match="OPENAI_API_KEY"):
        chat_model("openai:gpt-4o-mini")


@pytest.mark.skipif(
    not os.environ.get("CUECARD_TEST_MODEL_URL"), reason="set CUECARD_TEST_MODEL_URL to a model server"
)
def test_a_real_server_speaks_the_protocol_and_its_mistakes_move_no_money():
    model = chat_model("any", os.environ["CUECARD_TEST_MODEL_URL"])
    talk = Talk(Assistant.load("bank", limits={"model_tokens": 200}), model, local_reader=False)
    talk("send 50 to Mia", "StartFlow(transfer_money)", "SetSlot(amount, 50)", "SetSlot(recipient, Mia)")
    turns = [talk(message, faults=True) for message in ("sorry I meant 65", "wait, what's my balance?")]
    assert all(turn.replies and turn.usage["output_tokens"] for turn in turns)
    assert not any("transfer" in called(turn) or "The model failed" in str(turn.errors) for turn in turns)
