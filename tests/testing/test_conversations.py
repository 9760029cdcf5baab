import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard import CuecardError, DefinitionError
from cuecard.testing import ScriptedModel, plan
from cuecard.testing.conversations import run_tests
from cuecard.testing.conversations.timeline import same

SHOP = """
mode: strict
timezone: Asia/Tokyo
slots: {count: int, sure: bool, tier: text, pin: {type: text, sensitive: true}}
flows:
  buy:
    description: Buy apples.
    steps:
      - collect: count
      - {collect: sure, confirms: true, next: [{if: slots.sure, then: pay}, {else: END}]}
      - {id: pay, action: pay}
      - {id: last, action: utter_paid}
  who: {description: Say who is talking., steps: [{action: who}]}
  unlock: {description: Unlock the door., steps: [{collect: pin}]}
responses:
  utter_ask_count: {text: "How many?", buttons: [{title: One, payload: "/SetSlots(count=1)"}]}
  utter_ask_sure: Buy {count}?
  utter_ask_pin: Your PIN?
  utter_paid: Order {pay.number}.
"""
TOOLS = """
from cuecard import Result, ToolContext, tool
orders = []

def pay(count: int):
    orders.append(count)
    return {"number": len(orders)}

@tool(read_only=True)
def who(context: ToolContext):
    seen = context.customer, context.slots.get("tier"), context.now.isoformat(), dict(context.metadata)
    return Result(say=" ".join(map(str, seen)))
"""
START = {"user": "2 apples", "commands": ["StartFlow(buy)", "SetSlot(count, 2)"]}
YES = {"user": "yes"}


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "assistant.yml").write_text(SHOP)
    (tmp_path / "tools.py").write_text(TOOLS)
    (tmp_path / "tests").mkdir()
    return tmp_path


def write(shop, *cases, **keys):
    cases = [
        {"test_case": f"c{i}", **(c if isinstance(c, dict) else {"steps": c})} for i, c in enumerate(cases)
    ]
    (shop / "tests/a.yml").write_text(json.dumps({"test_cases": cases, **keys}, indent=1))
    return shop


def statuses(report):
    return [result.status for result in report.results]


def test_the_banks_own_tests_pass_and_reach_every_step():
    report = run_tests("bank")
    assert set(statuses(report)) == {"passed"}, str(report)
    assert not [flow for flow in report.coverage if flow.missed]


@pytest.mark.parametrize(
    ("kind", "true", "false"),
    [
        (
            "flow_started",
            {"operator": "any", "flow_ids": ["who", "pattern_completed"]},
            ["pattern_completed", "who"],
        ),
        (
            "flow_completed",
            {"flow_id": "buy", "flow_step_id": "last"},
            {"flow_id": "buy", "flow_step_id": "pay"},
        ),
        ("slot_was_set", [{"name": "sure", "value": "True"}, {"name": "count", "value": None}], ["count"]),
        ("slot_was_not_set", [{"name": "sure", "value": False}], [{"name": "sure"}]),
        ("action_executed", "pay", "who"),
        ("bot_uttered", {"text_matches": r"Order \d"}, {"utter_name": "utter_paid", "text_matches": "else"}),
        ("bot_did_not_utter", "utter_ask_count", "utter_paid"),
        ("tool_called", {"name": "pay", "args": {"count": "2.0"}}, {"name": "pay", "outcome": "refused"}),
        ("tool_not_called", {"name": "pay", "args": {"count": 3}}, "pay"),
    ],
)
def test_each_assertion_can_pass_and_fail(shop, kind, true, false):
    cases = [[START, YES | {"assertions": [{kind: value}]}] for value in (true, false)]
    assert statuses(run_tests(write(shop, *cases))) == ["passed", "failed"]


def test_buttons_are_matched_by_title_and_payload(shop):
    def case(**button):
        return [{"user": "/StartFlow(buy)", "assertions": [{"bot_uttered": {"buttons": [button]}}]}]

    report = run_tests(write(shop, case(title="One"), case(title="One", payload="/two")))
    assert statuses(report) == ["passed", "failed"]


def test_order_counts_only_when_asked_for(shop):
    backwards = [{"bot_uttered": "utter_paid"}, {"tool_called": "pay"}]
    steps = [(backwards, False), (backwards, True), (backwards[::-1], True)]
    cases = [[START, YES | {"assertions": a, "assertion_order_enabled": ordered}] for a, ordered in steps]
    assert statuses(run_tests(write(shop, *cases))) == ["passed", "failed", "passed"]


def test_no_case_sees_what_another_left_behind(shop):
    case = [START, {"slot_was_set": [{"count": "2"}]}, YES, {"bot": "Order 1."}]
    report = run_tests(write(shop, case, case))
    assert report.summary == "2 passed, 0 failed, 0 skipped"
    assert [(flow.flow, flow.reached) for flow in report.coverage] == [("buy", 4), ("who", 0), ("unlock", 0)]


def test_a_failure_shows_the_transcript_and_the_difference(shop):
    text = str(run_tests(write(shop, [START, {"bot": "Buy 3?"}, YES])))
    assert all(
        part in text
        for part in ("user  2 apples", "bot   Buy 2?", "a.yml:13", 'expected  the reply "Buy 3?"')
    )
    assert "yes" not in text.split()


def test_fixtures_metadata_and_the_clock_reach_tools(shop):
    (shop / "conftest.yml").write_text("")
    (shop / "tests/conftest.yml").write_text(
        "fixtures:\n- gold: [{tier: far}]\n- spring: [{mocked_datetime: 2031-03-14 09:30}]\nllm_judge: {}\n"
    )
    steps = [
        {"user": "/StartFlow(who)", "metadata": "own"},
        {"bot": "ana near 2031-03-14T09:30:00+09:00 {'a': 2, 'b': 1}"},
        {"slot_was_not_set": ["tier"]},
    ]
    case = {"steps": steps, "fixtures": ["gold", "spring"], "customer": "ana", "metadata": "all"}
    metadata = [{"all": {"a": 1, "b": 1}}, {"own": {"a": 2}}]
    report = run_tests(write(shop, case, fixtures=[{"gold": [{"tier": "near"}]}], metadata=metadata))
    assert statuses(report) == ["passed"], str(report)


def test_a_stub_stands_in_for_a_tool_and_still_needs_consent(shop):
    stubs = {
        "pay": {"result": {"number": 7}},
        "c1::pay": {"refuse": {"reason": "Sold out.", "ask": "count"}},
        "who": {
            "events": [{"event": "slot", "name": "tier", "value": "x"}],
            "responses": [{"text": "Stub."}],
        },
    }
    cases = [
        [START, {"tool_not_called": "pay"}, YES, {"bot": "Order 7."}],
        [START, YES, {"bot": "Sold out."}, {"utter": "utter_ask_count"}],
        [{"user": "/StartFlow(who)"}, {"bot": "Stub."}, {"slot_was_set": [{"tier": "x"}]}],
    ]
    report = run_tests(write(shop, *cases, stub_custom_actions=stubs))
    assert statuses(report) == ["passed"] * 3, str(report)
    (call,) = report.results[0].turns[-1].tool_calls
    assert (call.write, call.args) == (True, {"count": 2})


def test_what_cannot_be_judged_is_skipped(shop):
    judged = [START | {"assertions": [{"generative_response_is_relevant": {"threshold": 0.5}}]}]
    report = run_tests(write(shop, judged, [START, {"tool_not_called": "pey"}], [START]))
    assert statuses(report) == ["skipped"] * 3
    assert "Did you mean 'pay'?" in str(report.warnings[0])


def test_a_model_judges_by_the_share_of_statements_that_hold(shop):
    def case(threshold):
        grounded = {"threshold": threshold, "ground_truth": "Apples are sold."}
        return [START | {"assertions": [{"generative_response_is_grounded": grounded}]}]

    half = {"statements": [{"statement": "a", "holds": True}, {"statement": "b", "holds": False}]}
    with ScriptedModel([half, half, {"statements": []}]) as model:
        report = run_tests(write(shop, case(0.5), case(0.9), case(0)), model=model)
    assert statuses(report) == ["passed", "failed", "skipped"]


def test_a_model_that_fails_fails_the_case(shop):
    write(shop, [{"user": "zorp the blick"}, {"tool_not_called": "pay"}])
    assert statuses(run_tests(shop, model=ScriptedModel([RuntimeError("down")]))) == ["failed"]


def test_recorded_commands_replay_until_the_message_changes(shop):
    case = [{"user": "zorp the blick"}, {"utter": "utter_ask_count"}]
    before = (write(shop, case) / "tests/a.yml").read_bytes()
    with pytest.raises(CuecardError, match="--model"):
        run_tests(shop, record=True)
    with ScriptedModel([plan("StartFlow(buy)")]) as model:
        assert statuses(run_tests(shop, model=model, record=True)) == ["passed"]
    assert (shop / "tests/a.yml").read_bytes() == before
    assert statuses(run_tests(shop)) == ["passed"]
    assert statuses(run_tests(shop, commands=False)) == ["failed"]
    assert statuses(run_tests(write(shop, [{"user": "blick the zorp"}, case[1]]))) == ["failed"]


def test_recording_leaves_a_strangers_file_alone(shop):
    (other := shop / "tests/a.commands.json").write_text("[1]")
    with pytest.raises(DefinitionError, match="not a recording"):
        run_tests(write(shop, [START, {"utter": "utter_ask_sure"}]), model=ScriptedModel(), record=True)
    assert other.read_text() == "[1]"


def test_a_sensitive_slot_can_be_asserted(shop):
    given = {"user": "unlock with 4821", "commands": ["StartFlow(unlock)", "SetSlot(pin, 4821)"]}
    cases = [[given, {"slot_was_set": [{"pin": pin}]}] for pin in ("4821", "1111")]
    assert statuses(run_tests(write(shop, *cases))) == ["passed", "failed"]


def test_commands_in_brackets_need_no_quotes(shop):
    steps = "[{user: 2 apples, commands: [StartFlow(buy), SetSlot(count, 2)]}, {bot: 'Buy 2?'}]"
    (shop / "tests/a.yaml").write_text(
        f"\ufefftest_cases:\r\n- test_case: a\r\n  steps: {steps}\r\n", "utf-8"
    )
    assert statuses(run_tests(shop)) == ["passed"]


def test_every_mistake_has_its_line(shop):
    (shop / "tests/a.yml").write_text(
        """test_cases:
- test_case: a
  steps:
  - user: hi
    commands: [StartFlw(buy)]
    assertions:
    - bot_uttered: {text_matches: "("}
    - flow_startd: buy
  - assertions: []
- test_case: b
  fixtures: [gold]
  steps: [{user: hi}]
stub_custom_actions:
  pey: {}
"""
    )
    with pytest.raises(DefinitionError) as raised:
        run_tests(shop)
    found = {problem.line: str(problem) for problem in raised.value.problems}
    hints = {5: "'StartFlow'", 7: "regular", 8: "'flow_started'", 9: "dash", 11: "'gold'", 14: "'pay'"}
    assert found.keys() == hints.keys()
    assert all(hint in found[line] for line, hint in hints.items())


def test_no_tests_is_an_error(shop):
    with pytest.raises(DefinitionError, match="no test cases"):
        run_tests(shop)


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("100", 100.0, True),
        ("2031-03-14 09:30", "2031-03-14T09:30:00+09:00", True),
        ("09:30", "09:30:00", True),
        ([{"a": "1"}], [{"a": 1}], True),
        ("007", 7, False),
        (1, True, False),
        ("none", None, False),
    ],
)
def test_values_compare_leniently(one, other, alike):
    assert same(one, other) is alike


@given(st.integers(), st.integers())
def test_numbers_are_alike_only_when_equal(one, other):
    assert same(f"{one}.0", other) == (one == other)
