import pytest

from tests.transcript import Talk, define, said

MOVERS = """
slots: {town: text, boxes: int, problem: text, code: {type: text, sensitive: true}, sure: bool}
responses:
  utter_ask_town: Which town?
  utter_ask_boxes: How many boxes?
  utter_ask_problem: What is special about it?
  utter_ask_code: What is the door code?
  utter_ask_sure: "{boxes} boxes to {town}?"
  utter_too_many: We take 20 at most.
  utter_booked: Booked.
  utter_price: It is 5 a box.
  utter_more: It is 5 a box. Shall I tell you about insurance?
flows:
  move:
    description: Book a move.
    steps:
      - collect: town
      - {collect: boxes, rejections: [{if: slots.boxes > 20, utter: utter_too_many}]}
      - collect: problem
      - collect: code
      - {collect: sure, confirms: true}
      - action: utter_booked
  price: {description: Tell the price., steps: [{action: utter_price}]}
  more: {description: Tell more., steps: [{action: utter_more}]}
"""


@pytest.fixture
def talk():
    return Talk(define(MOVERS))


def test_a_value_given_in_place_of_the_answer_is_acknowledged(talk):
    talk("a move", "StartFlow(move)")
    assert talk("12 boxes", "SetSlot(boxes, 12)").text == "I've noted the boxes as 12.\nWhich town?"
    assert talk("code 7788", "SetSlot(code, 7788)").text == "I've noted the code.\nWhich town?"


def test_a_value_that_the_flow_has_gone_past_needs_no_word(talk):
    talk("a move", "StartFlow(move)")
    assert said(talk("Leeds, 12", "SetSlot(town, Leeds)", "SetSlot(boxes, 12)")) == ["utter_ask_problem"]


def test_a_correction_is_grammatical_and_is_not_told_if_it_is_rejected(talk):
    talk("12 to Leeds", "StartFlow(move)", "SetSlot(town, Leeds)", "SetSlot(boxes, 12)")
    assert talk("no, 14", "SetSlot(boxes, 14)").replies[0].text == "OK, I've changed the boxes to 14."
    assert said(talk("no, 40", "SetSlot(boxes, 40)")) == ["utter_too_many", "utter_ask_boxes"]


def test_two_changes_get_one_sentence_though_one_must_be_read_back(talk):
    values = ["SetSlot(town, Leeds)", "SetSlot(boxes, 12)", "SetSlot(problem, stairs)"]
    talk("12 to Leeds, stairs", "StartFlow(move)", *values)
    talk("7788", "SetSlot(code, 7788)")
    changes = ["SetSlot(problem, piano)", "SetSlot(boxes, 15)", "Quote(a few more)"]
    turn = talk("no, a piano, and a few more", *changes)
    assert said(turn) == ["utter_corrected_previous_input", "utter_ask_sure"]
    assert turn.replies[0].text == "OK, I've changed the problem to piano and the boxes to 15."


def test_a_second_run_is_announced_if_it_asks_again(talk):
    first = ["SetSlot(town, Leeds)", "SetSlot(boxes, 12)", "SetSlot(problem, stairs)"]
    talk("12 to Leeds, stairs, and 3 more", "StartFlow(move)", *first, "StartFlow(move)", "SetSlot(boxes, 3)")
    talk("7788", "SetSlot(code, 7788)")
    assert said(talk("yes", "SetSlot(sure, true)")) == ["utter_booked", "utter_flow_next", "utter_ask_town"]


def test_a_long_text_is_not_said_back(talk):
    values = ["SetSlot(town, Leeds)", "SetSlot(boxes, 12)", "SetSlot(problem, stairs)"]
    talk("12 to Leeds, stairs", "StartFlow(move)", *values)
    words = "there is a piano on the third floor and the lift is broken"
    assert talk(words, f"SetSlot(problem, {words})").replies[0].text == "OK, I've changed the problem."


def test_the_closing_line_varies_and_never_ends_two_turns_in_a_row(talk):
    closings = [talk("price", "StartFlow(price)").replies[1:] for _ in range(6)]
    assert [len(each) for each in closings] == [1, 0, 1, 0, 1, 0]
    assert len({each[0].text for each in closings if each}) == 3


def test_no_closing_line_follows_a_question(talk):
    assert said(talk("more", "StartFlow(more)")) == ["utter_more"]


def test_a_count_that_the_confirmation_shows_as_a_duration_needs_no_question_of_its_own():
    talk = Talk(
        define(
            """
            slots: {days: text, sure: bool}
            responses: {utter_ask_days: "How long?", utter_ask_sure: "Roaming for {days} days, then?"}
            flows: {roam: {description: Add roaming., steps: [{collect: days}, {collect: sure, confirms: true}]}}
            """
        )
    )
    talk("roaming", "StartFlow(roam)")
    assert said(talk("three weeks", "SetSlot(days, 21)", "Quote(three weeks)")) == ["utter_ask_sure"]
