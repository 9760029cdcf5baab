import pytest

from cuecard import Result, tool
from tests.transcript import Talk, define, said

POST = """
slots: {address: text, amount: int, day: text}
flows:
  gift: {description: Send a gift., steps: [{collect: address}, {collect: amount}, {action: utter_gift}]}
  move: {description: Move house., steps: [{collect: address}, {collect: day}, {action: utter_moved}]}
  called: {description: Move by a call., steps: [{call: move}]}
  linked: {description: Move by a link., steps: [{link: move}]}
  save: {description: Save it., persisted_slots: [address], steps: [{collect: address}, {collect: amount}]}
  find: {description: Look it up., steps: [{action: look_up}, {collect: address}, {collect: amount}]}
  tidy: {description: Tidy it., steps: [{collect: address}, {action: look_up}, {collect: amount}]}
  fee: {description: The fee., steps: [{action: utter_fee}]}
responses:
  utter_ask_address: Which address?
  utter_ask_amount: How much for {address}?
  utter_ask_day: When do you move to {address}?
  utter_gift: Sent to {address}.
  utter_moved: Moved to {address}.
  utter_fee: It is free to {address}.
"""
MOVE = ("I'm moving", "StartFlow(move)")


@tool(read_only=True)
def look_up():
    return Result({}, slots={"address": "Elm"})


@pytest.fixture
def talk():
    return Talk(define(POST, look_up))


def start(talk, flow="gift"):
    return talk("to Elm", f"StartFlow({flow})", "SetSlot(address, Elm)")


@pytest.mark.parametrize("first", ["gift", "tidy"])
@pytest.mark.parametrize("second", ["move", "called", "linked"])
def test_a_digression_asks_for_its_own_value_and_the_interrupted_flow_keeps_its_own(talk, first, second):
    start(talk, first)
    assert said(talk("I'm moving", f"StartFlow({second})")) == ["utter_ask_address"]
    turn = talk("Oak, on Monday", "SetSlot(address, Oak)", "SetSlot(day, Monday)")
    assert (turn.replies[0].text, turn.replies[-1].text) == ("Moved to Oak.", "How much for Elm?")


def test_a_flow_that_is_gone_back_to_does_not_take_the_digressions_answer(talk):
    talk("a gift", "StartFlow(gift)")
    start(talk, "move")
    assert said(talk("the gift first", "ResumeFlow(gift)"))[-1] == "utter_ask_address"
    turn = talk("Oak, 5", "SetSlot(address, Oak)", "SetSlot(amount, 5)")
    assert turn.replies[-1].text == "When do you move to Elm?"


def test_the_same_value_may_be_given_for_a_waiting_run(talk):
    talk("a gift to Elm, and I move", "StartFlow(gift)", "SetSlot(address, Elm)", "StartFlow(move)")
    turn = talk("I move there too", "ResumeFlow(move)", "SetSlot(address, Elm)")
    assert turn.text == "When do you move to Elm?"


@pytest.mark.parametrize("source", ["host", "tool", "open flow", "ended flow"])
def test_a_value_that_is_no_runs_own_answer_serves_every_digression(talk, source):
    if source == "host":
        talk("a gift", "StartFlow(gift)", slots={"address": "Elm"})
    else:
        talk("find it", "StartFlow(find)") if source == "tool" else start(talk, "save")
    if source == "ended flow":
        talk("5", "SetSlot(amount, 5)")
        talk("a gift", "StartFlow(gift)")
    assert talk(*MOVE).text == "When do you move to Elm?"
    assert talk("Monday", "SetSlot(day, Monday)").replies[-1].text == "How much for Elm?"
    assert talk(*MOVE).text == "When do you move to Elm?"


def test_an_answer_that_replaces_the_hosts_value_is_the_runs_own(talk):
    talk("a gift", "StartFlow(gift)", slots={"address": "Elm"})
    talk("no, to Oak", "SetSlot(address, Oak)")
    assert said(talk(*MOVE)) == ["utter_ask_address"]


def test_a_flow_that_does_not_collect_the_slot_can_read_it(talk):
    start(talk)
    assert talk("the fee?", "StartFlow(fee)").replies[0].text == "It is free to Elm."
