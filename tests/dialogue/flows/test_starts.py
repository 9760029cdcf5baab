import pytest

from cuecard import Assistant, tool
from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk, called, define, said

SHOP = """
slots: {plant: text, note: text, signed: text, ok: bool}
flows:
  buy: {description: Buy a plant., steps: [{collect: plant}, {collect: ok, confirms: true}, {action: sell}]}
  gift_note: {description: Add a note., steps: [{collect: note}, {collect: signed}]}
  sign: {description: Sign up., steps: [{collect: signed}]}
responses:
  utter_ask_plant: Which plant?
  utter_ask_ok: Buy {plant}?
  utter_ask_note: Which note?
  utter_ask_signed: Signed by whom?
"""
BOTH = ("a fern, and a note", "StartFlow(buy)", "SetSlot(plant, fern)", "StartFlow(gift_note)")


@tool
def sell(plant: str):
    pass


def runs(turn):
    return [position.flow for position in turn.stack]


@pytest.mark.parametrize("command", ["StartFlow", "ResumeFlow"])
def test_going_back_to_a_queued_flow_after_a_yes_does_not_start_it_twice(command):
    talk = Talk(define(SHOP, sell))
    talk(*BOTH)
    turn = talk("yes please", "SetSlot(ok, true)", f"{command}(gift_note)", "SetSlot(note, note)")
    assert (called(turn), runs(turn), turn.slots) == (["sell"], ["gift_note"], {"note": "note"})


def test_a_models_start_of_a_waiting_flow_is_recorded_as_going_back():
    answers = [
        plan("StartFlow(buy)", "StartFlow(gift_note)", "SetSlot(note, Hello)"),
        plan("SetSlot(plant, fern)", "StartFlow(gift_note)", "SetSlot(note, Bye)"),
    ]
    talk = Talk(define(SHOP, sell), ScriptedModel(answers), local_reader=False)
    talk("a plant, with the note Hello")
    turn = talk("a fern, and make the note Bye")
    assert (runs(turn), turn.slots["note"]) == (["gift_note", "buy"], "Bye")
    again = Talk(define(SHOP, sell))
    assert [again(t.message, *t.proposed).stack for t in talk.turns] == [t.stack for t in talk.turns]


def test_a_recorded_start_with_other_values_still_means_another_run():
    talk = Talk(define(SHOP, sell))
    talk("a plant, with Hello", "StartFlow(buy)", "StartFlow(gift_note)", "SetSlot(note, Hello)")
    turn = talk("a fern, and also Bye", "SetSlot(plant, fern)", "StartFlow(gift_note)", "SetSlot(note, Bye)")
    assert runs(turn).count("gift_note") == 2


@pytest.mark.parametrize("values", [[], ["SetSlot(plant, rose)"]])
def test_another_run_leaves_the_open_one_as_it_is(values):
    talk = Talk(define(SHOP, sell))
    talk(*BOTH[:3])
    turn = talk("and a rose", "StartAnother(buy)", *values)
    assert (runs(turn), turn.replies[-1].text) == (["buy", "buy"], "Buy fern?")
    assert talk("yes").text == ("Buy rose?" if values else "Which plant?")


def test_going_back_reaches_a_waiting_run_of_the_active_flow():
    talk = Talk(define(SHOP, sell))
    talk("a fern and a rose", *BOTH[1:3], "StartFlow(buy)", "SetSlot(plant, rose)")
    assert (
        talk("a lily, not the rose", "ResumeFlow(buy)", "SetSlot(plant, lily)").replies[-1].text
        == "Buy lily?"
    )
    assert talk("yes").replies[-1].text == "Buy fern?"


def test_going_back_never_starts_a_flow():
    turn = Talk(define(SHOP, sell))("the note", "ResumeFlow(gift_note)")
    assert (runs(turn), turn.refused[0].why) == ([], "that flow is not open")


def test_an_answer_that_names_its_flow_goes_to_the_run_that_asked():
    talk = Talk(define(SHOP, sell))
    talk("two notes", "StartFlow(gift_note)", "StartFlow(gift_note)")
    turn = talk("Hello", "SetSlot(note, Hello)", "ForFlow(gift_note)")
    assert (said(turn), turn.slots) == (["utter_ask_signed"], {"note": "Hello"})


def test_an_answer_before_going_back_is_the_askers():
    talk = Talk(define(SHOP, sell))
    talk("sign up, and a note", "StartFlow(sign)", "StartFlow(gift_note)", "SetSlot(note, note)")
    turn = talk("Kim, and now the note", "SetSlot(signed, Kim)", "ResumeFlow(gift_note)")
    assert (said(turn), turn.flow) == (["utter_ask_signed"], "gift_note")


@pytest.mark.parametrize(("flow", "counts"), [("gift_note", True), ("buy", False), ("sign", False)])
def test_a_values_flow_counts_only_if_that_flow_waits_below(flow, counts):
    value = {"command": "SetSlot", "slot": "signed", "value": "Al", "words": None, "flow": flow}
    talk = Talk(define(SHOP, sell), ScriptedModel([{"commands": [value]}]), local_reader=False)
    talk(*BOTH)
    assert (f"ForFlow({flow})" in talk("sign it Al").proposed) == counts


@pytest.mark.parametrize(
    "messages", [["send 5 to Mia and 7 to Omar"], ["send 5 to Mia", "also send 7 to Omar"]]
)
def test_with_no_model_two_payments_are_two_runs(messages):
    talk = Talk(Assistant.load("bank"))
    for message in [*messages, "yes", "yes"]:
        talk(message)
    sent = [call.args for turn in talk.turns for call in turn.tool_calls if call.write]
    assert [(args["recipient"], args["amount"]) for args in sent] == [("Mia", 5), ("Omar", 7)]
