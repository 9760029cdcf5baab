"""`cuecard check --model`, against a mock."""

import pytest

from cuecard.app.cli import main
from cuecard.testing.probe.questions import probes
from tests.contract.server import Ended

RIGHT = {
    "plan": {"reasoning": "r", "commands": [{"command": "StartFlow", "flow": "order_cake"}, {"command": "SetSlot", "slot": "slices", "value": 12}]},
    "match": {"fitting": [2]},
    "draft": {"draft": "We close at 6 pm.", "already_answered": False},
    "select": {"choice": "dogs", "quality": "high"},
    "recompose": {"reply": "Your dog is welcome on the terrace, but not inside."},
    "check": {"verdicts": [{"doubt": 1, "verdict": "unsupported"}, {"doubt": 2, "verdict": "unsupported"}]},
    "interview": {"reasoning": "r", "commands": [{"command": "UpdateField", "field": f, "value": v} for f, v in (("dish", "leek soup"), ("stars", 4))], "draft": "Thanks!"},
    "final_update": {"reasoning": "r", "updates": [{"field": "dish", "value": "leek soup"}]},
    "sign_in": {"calls": [{"tool": "find_guest", "args": '{"email": "mia@example.com"}'}], "other": False, "stops": False},
    "policy": {"reasoning": "r", "calls": [{"tool": "find_booking", "args": '{"reference": "B-17"}'}], "more": False},
}  # fmt: skip


@pytest.fixture
def check(start, capfd):
    server = start("OpenAI")

    def run(script, *arguments):
        server.script = script
        with pytest.raises(SystemExit) as ended:
            main(["check", *arguments, "--model", "m", "--base-url", server.url])
        return ended.value.code, capfd.readouterr().out

    run.server = server
    return run


def test_each_kind_of_call_is_made_once_and_so_is_the_assistants_own(check):
    own = {"reasoning": "r", "commands": []}
    code, out = check(
        [*RIGHT.values(), own], "bank", "--model-setting", "top_k=5", "--model-setting", "headers.X-Team=7"
    )
    assert [probe.name for probe in probes()] == list(RIGHT)
    assert (code, out.splitlines()[-1], check.server.broken_rules) == (
        0,
        "m: 11 passed, 0 misread, 0 failed.",
        [],
    )
    assert "1500 in, 1024 cached, 50 out, 20 thinking" in out and "reasoning_effort" in out
    last = check.server.asked[-1]
    assert ("transfer_money" in last.static, last.body["top_k"], last.headers["x-team"]) == (True, 5, "7")


def test_a_weak_model_on_a_plain_server_is_told_of_and_fails_only_a_strict_check(check):
    refusal = check.server.provider.error(400, "response_format is not supported")
    code, out = check(script := lambda asked: refusal if "response_format" in asked.body else Ended("{}"))
    assert (code, "10 misread" in out, "enforces no schema for plan" in out, "more capable" in out) == (
        0,
        True,
        True,
        True,
    )
    assert check(script, "--strict")[0] == 1


def test_a_wrong_key_stops_it_at_the_first_call(check):
    code, out = check(lambda asked: check.server.provider.errors()["key"])
    assert (code, len(check.server.asked), "OPENAI_API_KEY" in out) == (1, 1, True)


@pytest.mark.parametrize("setting", ["temperature", "=1", "a..b=1"])
def test_a_setting_that_is_not_one_is_wrong_usage(check, setting):
    assert check([], "--model-setting", setting)[0] == 2


def test_a_model_in_the_environment_is_not_called_unasked(monkeypatch):
    monkeypatch.setenv("CUECARD_MODEL", "openai:no-such-model")
    with pytest.raises(SystemExit) as ended:
        main(["check", "bank"])
    assert ended.value.code == 0
