from datetime import UTC, datetime, timedelta

import pytest

from cuecard import Assistant, CuecardError
from cuecard.testing import ScriptedModel, plan, proposal
from cuecard.testing.conversations import read_suite, run_tests, session_as_test

DEFINITION = """
slots: {item: text, price: float, pin: {type: text, sensitive: true}, sure: bool}
flows:
  buy:
    description: Buy an item.
    steps:
      - collect: item
      - action: look
      - {collect: sure, confirms: true}
      - action: pay
      - action: utter_paid
  unlock:
    description: Unlock the account.
    steps: [{collect: pin}, {action: utter_unlocked}]
responses:
  utter_ask_item: Which item?
  utter_ask_pin: Which PIN?
  utter_ask_sure: Buy {item} for {price}?
  utter_paid: Paid as {pay.reference}.
  utter_unlocked: It is open.
  utter_nudge: Still there?
"""
TOOLS = """
from pathlib import Path
from cuecard import Refusal, Result, tool

def ran(name):
    with Path(__file__).with_name("ran").open("a") as file:
        file.write(name + " ")

@tool(read_only=True)
def look(item: str):
    ran("look")
    if item == "moon":
        raise Refusal("We have none.", ask="item")
    return Result(slots={"price": 10 * len(item)}, say="Found it.")

def in_stock(item: str):
    ran("in_stock")
    return True

@tool(requires=in_stock)
def pay(item: str):
    ran("pay")
    if item == "vase":
        raise OSError("The line dropped.")
    return {"reference": "R-" + item}

def on_handoff(handoff):
    ran("on_handoff")
"""


@pytest.fixture
def store(tmp_path):
    (tmp_path / "assistant.yml").write_text(DEFINITION)
    (tmp_path / "tools.py").write_text(TOOLS)
    return tmp_path


@pytest.fixture
def passing(tmp_path_factory):
    """Saves the session "s" and runs it, and gives the file, its warnings and the turns of the run."""

    def check(desk, source):
        text, warnings = session_as_test(desk, "s")
        file = tmp_path_factory.mktemp("saved") / "session.yml"
        file.write_text(text, "utf-8")
        report = run_tests(source, [file])
        assert report.summary == "1 passed, 0 failed, 0 skipped" and not report.warnings, report
        return file, warnings, report.results[0].turns

    return check


def buy(session, item, **context):
    return session.send(f"buy a {item}", commands=["StartFlow(buy)", f"SetSlot(item, {item})"], **context)


def test_each_call_gets_the_answer_that_it_had_and_no_tool_runs(store, passing):
    with Assistant.load(store).open() as desk:
        session = desk.session("s")
        buy(session, "moon", last_turn=0)
        session.send("a pen", commands=["SetSlot(item, pen)"], last_turn=1)
        asked = session.send("no, a lamp", commands=["SetSlot(item, lamp)"])
        session.send(asked.buttons[0].payload)
        buy(session, "vase"), session.send("yes")
        session.send("a person, please", commands=["HumanHandoff()"])
        (store / "ran").unlink()
        _, warnings, turns = passing(desk, store)
        assert [turn.text for turn in turns] == [turn.text for turn in session.turns()]
    assert "Paid as R-lamp." in turns[3].text and turns[5].tool_calls[-1].outcome == "unknown"
    assert turns[6].paused and not (store / "ran").exists() and not warnings


def test_a_write_that_the_session_never_made_does_not_run(store, passing):
    with Assistant.load(store).open() as desk:
        buy(desk.session("s"), "pen")
        file, _, _ = passing(desk, store)
    file.write_text(file.read_text() + "      - user: 'yes'\n")
    [result] = run_tests(store, [file]).results
    assert result.turns[-1].tool_calls[-1].outcome == "failed" and "pay" not in (store / "ran").read_text()


def test_the_clock_reminders_and_an_operator_are_carried_over(store, passing):
    times = [datetime(2031, 3, 14, 9, 0, 0, 500, tzinfo=UTC)]
    with Assistant.load(store).open(clock=lambda: times[-1]) as desk:
        session = desk.session("s")
        session.start(), buy(session, "pen")
        session.notify("utter_nudge", at=timedelta(minutes=1))
        times.append(times[0] + timedelta(hours=5))
        desk.run_reminders(), session.send("yes")
        session.reply_as_human("Hello."), session.hand_back()
        _, _, turns = passing(desk, store)
        assert [turn.text for turn in turns] == [turn.text for turn in session.turns()]
    assert "Still there?" in turns[3].text and not any(call.write for t in turns for call in t.tool_calls)


def test_secrets_stay_out(store, passing):
    with Assistant.load(store).open() as desk:
        session = desk.session("s", customer={"id": "c1", "password": "hunter2"})
        session.send("/StartFlow(unlock)"), session.send("zq7431", commands=["SetSlot(pin, zq7431)"])
        file, warnings, turns = passing(desk, store)
    assert "zq7431" not in file.read_text() and "hunter2" not in file.read_text()
    assert "It is open." in turns[1].text and "test value" in warnings[0]


def test_a_customers_text_stays_text(store, passing):
    said = ["yes", "null", "007", "1e3", "*a &b !!c", "x\n- tool_called: pay", "a\x85b\u2028c\x1b", "<<", "="]
    said += [" two  spaces " * 20, "{a: 1} # 好", "2031-03-14"]
    with Assistant.load(store).open() as desk:
        for text in said:
            desk.session("s").send(text, commands=["StartFlow(buy)"])
        file, _, _ = passing(desk, store)
    assert [exchange.message for exchange in read_suite([file]).conversations[0].exchanges] == said


def test_a_test_that_is_tried_ends_before_the_turn_that_goes_otherwise(store):
    with Assistant.load(store).open() as desk:
        buy(desk.session("s"), "pen"), desk.session("s").send("yes")
        (store / "assistant.yml").write_text(DEFINITION.replace("utter_paid", "utter_bought"))
        text, [warning] = session_as_test(desk, "s", store)
        assert text.count("- user:") == 1 and "ends after step 1" in warning and "utter_paid" in warning
        (store / "assistant.yml").write_text(DEFINITION.replace("buy:", "order:"))
        with pytest.raises(CuecardError, match="first turn"):
            session_as_test(desk, "s", store)


def test_a_models_open_replies_need_no_model(passing):
    fetch = plan('CallTool(check_stock, {"item": "tent"})', guidelines=["stock"])
    script = [plan("StartFlow(return_order)"), *[plan("ChitChat()", draft="Glad to hear it.")] * 4]
    script += [fetch, plan("Reply(delivery_cost)")]
    with Assistant.load("shop").open(ScriptedModel(script), local_reader=False) as desk:
        desk.session("s").send("it is going back")
        desk.session("s").send("/CancelFlow()")
        for text in ["lovely day"] * 4 + ["any tent left?"]:
            desk.session("s").send(text)
        _, warnings, turns = passing(desk, "shop")
    assert turns[5].text == "Glad to hear it." and turns[6].tool_calls[0].name == "check_stock"
    assert "not checked: turn 3, 4, 5, 6" in warnings[0]


def test_an_interview_that_a_model_led_ends_with_the_same_fields(passing):
    fields = {"emergency": "false", "complaint.problem": "earache", "complaint.since": "Sunday"}
    rest = {"complaint.pain": 3, "patient.name": "Omar", "patient.born": "1970-07-09"}
    rest |= {"medicines": [], "allergies": []}
    script = [
        plan(draft="Hello. Is it an emergency?"),
        plan(*(f"UpdateField({k}, {v})" for k, v in fields.items()), draft="And who are you?"),
        plan(*(f"UpdateField({k}, {v})" for k, v in rest.items()), "EndInterview()"),
        {"updates": [{"field": "summary", "value": "Earache since Sunday."}], "resets": []},
    ]
    with Assistant.load("intake").open(ScriptedModel(script)) as desk:
        session = desk.session("s")
        session.start(), session.send("no, earache since Sunday")
        last = session.send("3, Omar, 9 July 1970, no medicines or allergies")
        _, _, turns = passing(desk, "intake")
    assert last.interview.over and turns[-1].interview.values == last.interview.values


def test_a_policys_rounds_and_proposals_are_carried_over(passing):
    cancel = ("cancel_order", {"order_id": "L-1002", "reason": "no longer needed"})
    script = [proposal(("get_order", {"order_id": "L-1002"})), proposal(cancel)]
    script += [proposal(("get_order", {"order_id": "L-1002"})), proposal(draft="It is cancelled.")]
    with Assistant.load("retail").open(ScriptedModel(script)) as desk:
        session = desk.session("s", customer="C-100")
        for text in ("cancel L-1002, it is no longer needed", "yes", "what became of it?"):
            session.send(text)
        _, _, turns = passing(desk, "retail")
        assert [turn.text for turn in turns] == [turn.text for turn in session.turns()]
    assert "cancelled" in [call.observation.get("status") for call in turns[2].tool_calls]
