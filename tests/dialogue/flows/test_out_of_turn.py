"""Customers object, answer, and decline to answer before they are asked, and ask for two of a thing."""

import pytest

from cuecard import Refusal, tool
from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk, called, define, said

CLINIC = """
slots: {patient: text, day: text, guests: int, card: text, sure: bool}
responses:
  utter_ask_patient: Who is it for?
  utter_ask_day: Which day?
  utter_ask_guests: How many guests?
  utter_ask_card: Your card's number?
  utter_ask_sure: "{patient} on {day}, with {guests}?"
  utter_too_many: Four at most.
  utter_booked: Booked.
  utter_dropped: Dropped.
flows:
  visit:
    description: Book a visit.
    steps:
      - {id: who, collect: patient}
      - collect: day
      - {collect: guests, rejections: [{if: RULE, utter: utter_too_many}]}
      - {collect: card, optional: true}
      - collect: sure
        confirms: true
        next: [{if: slots.sure, then: book}, {else: ON_NO}]
      - {id: book, action: book}
      - action: utter_booked
"""
DROP = "[{action: utter_dropped, next: END}]"
MIA = ("StartFlow(visit)", "SetSlot(patient, Mia)")
ALL = ("Mia, Monday, 2, card A7", *MIA, "SetSlot(day, Monday)", "SetSlot(guests, 2)", "SetSlot(card, A7)")
TWO = ("one for Mia and one for Omar", *MIA, "StartFlow(visit)", "SetSlot(patient, Omar)")


def book(patient: str, day: str):
    pass


@tool(read_only=True)
def validate_day(day: str):
    if day == "Sunday":
        raise Refusal("We are closed on Sundays.")


def clinic(*answers, tools=(), on_no=DROP, rule="slots.guests > 4", **keys):
    assistant = define(CLINIC.replace("ON_NO", on_no).replace("RULE", f'"{rule}"'), book, *tools, **keys)
    return Talk(assistant, ScriptedModel(answers) if answers else None, local_reader=False)


@pytest.mark.parametrize(
    ("message", "command"),
    [("that's not right", "SetSlot(sure, false)"), ("you've muddled it all up", "AskWhatToChange()")],
)
def test_finding_fault_with_a_confirmation_that_branches_keeps_it_open(message, command):
    talk = clinic(plan(command))
    talk(*ALL)
    turn = talk(message)
    assert (said(turn)[0], said(turn)[-1]) == ("utter_ask_what_is_wrong", "utter_ask_sure")
    assert said(talk("no", "SetSlot(sure, false)"))[0] == "utter_dropped"


def test_a_branch_that_asks_again_deals_with_the_fault_itself():
    talk = clinic(on_no="[{set_slots: [{day: null}], next: who}]")
    talk(*ALL)
    assert said(talk("you've muddled it all up", "AskWhatToChange()")) == ["utter_ask_day"]


def test_a_yes_that_finds_fault_is_no_consent():
    talk = clinic()
    talk(*ALL)
    assert called(talk("yes, it is muddled", "SetSlot(sure, true)", "AskWhatToChange()")) == []


def test_an_early_value_that_breaks_a_rule_is_rejected_at_once_and_never_acknowledged():
    talk = clinic(plan("StartFlow(visit)", "SetSlot(guests, 9)", draft="Happy to help with that."))
    turn = talk("a visit with 9 guests")
    assert (said(turn), turn.slots) == (["utter_too_many", "utter_ask_patient"], {})
    assert said(talk("7 then", "SetSlot(guests, 7)")) == ["utter_too_many", "utter_ask_patient"]


def test_an_early_value_that_cannot_be_judged_yet_is_not_told_as_noted():
    talk = clinic(rule="slots.guests > 4 and slots.day != 'Friday'")
    talk("a visit", "StartFlow(visit)")
    turn = talk("9 guests", "SetSlot(guests, 9)")
    assert turn.text == "I'll check the guests when we get to it.\nWho is it for?"
    turn = talk("Mia on Friday", "SetSlot(patient, Mia)", "SetSlot(day, Friday)")
    assert said(turn) == ["utter_ask_card"]


@pytest.mark.parametrize(
    ("slot", "words", "why"),
    [
        ("day", "Sunday", "We are closed on Sundays."),
        ("day", "whenever", "Sorry, that isn't a valid day."),
        ("guests", "twelve", "Four at most."),
        ("guests", "3", "Sorry, that isn't a valid guests."),
    ],
    ids=["the validator objects", "the validator does not", "a rule on the number", "no rule"],
)
def test_an_invalid_answer_gets_the_authors_words_and_the_draft(slot, words, why):
    answer = plan(f'InvalidAnswer({slot}, "{words}")', draft="Something else may work.")
    talk = clinic(answer, tools=[validate_day])
    talk("Mia", *MIA)
    turn = talk(words)
    assert {reply.text for reply in turn.replies} == {why, "Something else may work.", "Which day?"}
    assert turn.slots == {"patient": "Mia"}


def on_handoff(handoff):
    pass


@pytest.mark.parametrize(("keys", "way"), [({}, "contact us"), ({"on_handoff": on_handoff}, "a person")])
def test_too_late_says_what_can_be_done(keys, way):
    talk = clinic(**keys)
    talk(*ALL)
    talk("yes", "SetSlot(sure, true)")
    turn = talk("make it Friday", "SetSlot(day, Friday)")
    assert way in turn.text
    assert [button.payload for button in turn.buttons] == ["/HumanHandoff()"] * len(keys)


def test_two_runs_are_named_apart_to_the_customer():
    talk = clinic()
    assert talk(*TWO).text == "I'll take these one at a time. First: visit (Mia).\nWhich day?"
    turn = talk("Omar's is Friday", "SetSlot(day, Friday)", "ForFlow(visit#2)")
    assert turn.text == "Visit (Omar): I've noted the day as Friday.\nWhich day?"
    turn = talk("no, his is Tuesday", "SetSlot(day, Tuesday)", "ForFlow(visit#2)")
    assert turn.text == "Visit (Omar): I've noted the day as Tuesday.\nWhich day?"
    assert talk("his first", "ResumeFlow(visit)").text == "Next: visit (Omar).\nHow many guests?"
    assert talk("drop it", "CancelFlow()").text.splitlines()[:2] == [
        "OK, I won't go on with that (visit (Omar)).",
        "Back to where we were: visit (Mia).",
    ]


@pytest.mark.parametrize(
    ("flow", "mias"), [("visit", "Friday"), ("visit#1", "Friday"), ("visit#2", "Monday")]
)
def test_a_value_goes_to_the_run_that_the_model_names(flow, mias):
    model = ScriptedModel(
        [{"commands": [{"command": "SetSlot", "slot": "day", "value": "Friday", "flow": flow}]}]
    )
    talk = Talk(
        define(CLINIC.replace("ON_NO", DROP).replace("RULE", "false"), book), model, local_reader=False
    )
    talk(*TWO)
    talk("Monday", "SetSlot(day, Monday)")
    assert talk("Friday is better").slots["day"] == mias
    assert 'Also open: visit (run visit#2) with {"patient": "Omar"}' in model.calls[0].prompt


def test_a_question_that_was_declined_with_the_request_is_skipped():
    talk = clinic({"commands": [*MIA, {"command": "SkipQuestion", "slot": "card"}]})
    assert said(talk("a visit for Mia, I don't know the card's number")) == ["utter_ask_day"]
    assert said(talk("Monday, 2", "SetSlot(day, Monday)", "SetSlot(guests, 2)")) == ["utter_ask_sure"]


def test_a_skip_with_no_slot_is_for_the_only_value_that_the_request_lacks():
    assert said(clinic()(*ALL[:-1], "SkipQuestion()")) == ["utter_ask_sure"]


def test_a_required_question_that_was_declined_is_explained_once():
    talk = clinic()
    turn = talk("Mia, I don't know when", *MIA, "SkipQuestion(day)")
    assert turn.text.startswith("Sorry, I can't go on without the day.") and said(turn)[1:] == [
        "utter_ask_day"
    ]
    assert said(talk("hm", "RepeatLastBotMessages()")).count("utter_skip_question_answer") == 1


def test_a_correction_that_code_cannot_derive_is_told_with_its_value():
    talk = clinic()
    talk(*ALL)
    turn = talk("my parents and my son come too", "SetSlot(guests, 3)", "Quote(my parents and my son)")
    assert turn.replies[0].text == "OK, I've changed the guests to 3."


def test_of_two_changes_only_the_one_that_stands_is_told():
    talk = clinic()
    talk(*ALL)
    turn = talk("Friday, with 9", "SetSlot(day, Friday)", "SetSlot(guests, 9)")
    assert turn.replies[0].text == "OK, I've changed the day to Friday." and "Four at most." in turn.text
