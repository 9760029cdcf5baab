"""Values that code cannot derive, fields with a slot's type, and questions beside an answer."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from pydantic import BaseModel, EmailStr, Field

from cuecard import Assistant, DefinitionError, Money
from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk, said

NO_CHANGE = {"updates": [], "resets": []}


def opened(assistant, *answers):
    talk = Talk(assistant, ScriptedModel([plan(draft="Who are you?"), *answers]))
    talk(None)
    return talk


@pytest.mark.parametrize(("choice", "values"), [(0, {"party": 4}), (1, {})])
def test_a_value_that_code_cannot_derive_is_read_back(inn, choice, values):
    talk = opened(inn.build(), plan("UpdateField(party, 4)", draft="Which view?"), plan(draft="Which view?"))
    turn = talk("me, my wife and the twins")
    assert (turn.text, turn.model_calls) == ("For the party I have 4. Is that right?", 1)
    assert turn.interview.values == {}
    turn = talk(turn.buttons[choice].payload)
    assert (turn.interview.values, turn.text) == (values, "Which view?" if values else "How many are you?")


def test_a_yes_in_words_lets_the_model_give_it_again(inn):
    again = plan("UpdateField(party, 4)", draft="Which view?")
    talk = opened(inn.build(), again, again)
    talk("me, my wife and the twins")
    assert talk("that's it").interview.values == {"party": 4}


def test_in_strict_mode_the_models_own_words_are_asked_for_and_not_shown(inn):
    turn = opened(inn.build("strict"), plan("UpdateField(name, Free Wine)", ask="party"))("it's me")
    assert said(turn) == ["utter_value_not_caught", "utter_need_field"] and "Wine" not in turn.text


def test_an_interview_does_not_end_over_a_value_in_doubt(inn):
    turn = opened(inn.build(), plan("UpdateField(party, 4)", "EndInterview(done)", draft="Bye."))(
        "the family"
    )
    assert (said(turn), turn.interview.over) == (["utter_ask_slot_is_right"], False)


def test_a_value_from_the_final_update_is_read_back_too(inn):
    found = {"updates": [{"field": "party", "value": 4}], "resets": []}
    turn = opened(inn.build(), plan("EndInterview(done)", draft="Bye."), found)("the family")
    assert (said(turn), turn.interview.over) == (["utter_ask_slot_is_right"], False)


def test_a_value_in_doubt_is_named_when_the_budget_ends(inn):
    turn = opened(inn.build(budget="1 turn"), plan("UpdateField(party, 4)"), NO_CHANGE)("the family")
    assert said(turn) == ["utter_value_not_caught", "utter_interview_closing"]


@pytest.mark.parametrize("value", ["2031-06-07", "06/07/2031"])
def test_a_date_that_a_model_guessed_gets_buttons(inn, value):
    turn = opened(inn.build(), plan(f"UpdateField(stay.arrives, {value})", draft="Until?"))("06/07/2031")
    assert [button.title for button in turn.buttons] == ["Jun 7, 2031", "Jul 6, 2031"]


def asking(*commands, **keys):
    question = {"command": "SearchAndReply", "words": "is there a pool?"}
    answer = plan(*commands, **keys)
    return answer | {"commands": [*answer["commands"], question]}


def test_a_question_beside_a_value_in_doubt_is_still_answered(inn):
    first = asking("UpdateField(party, 4)", draft="I don't know of a pool. Which view?")
    turn = opened(inn.build(), first, plan(draft="I don't know of a pool."))("the family. is there a pool?")
    assert turn.text == "I don't know of a pool.\nFor the party I have 4. Is that right?"


@pytest.mark.parametrize("settings", [{"mode": "strict"}, {"until": "guest.party > 1"}])
def test_a_question_that_gets_no_answer_is_named(inn, settings):
    answer = asking("UpdateField(party, 2)", draft=None if "mode" in settings else "No pool. View?")
    turn = opened(inn.build(**settings), answer, NO_CHANGE)("2. is there a pool?")
    assert turn.replies[0].text == "As for your question, I'm afraid I don't know."
    assert turn.interview.values == {"party": 2}


class Claim(BaseModel):
    name: str = Field(description="Name?", json_schema_extra={"slot": "name"})
    email: EmailStr = Field(description="Email?")
    phone: str = Field(description="Phone?", json_schema_extra={"slot": {"type": "phone", "region": "GB"}})
    loss: Money = Field(description="How much?", json_schema_extra={"slot": "money"})
    day: date = Field(description="When?", json_schema_extra={"prefer": "past"})


@pytest.fixture(scope="module")
def claims():
    return Assistant(currency="GBP", interviews={"claim": {"artifact": Claim}})


def test_fields_are_read_as_their_slot_types(claims):
    talk = Talk(claims, clock=lambda: datetime(2031, 5, 6, 9, tzinfo=UTC))
    talk(None)
    answers = ["R2D2", "I'm Jo Bell", "jo at home", "it's jo@Example.com thanks", "123", "020 7946 0958"]
    turns = [talk(message) for message in (*answers, "about 45.50", "Friday")]
    assert [said(turn)[0] for turn in turns[:6:2]] == [
        f"utter_{x}_slot_rejection" for x in ("name", "email", "phone")
    ]
    assert turns[-1].interview.result == Claim(
        name="Jo Bell",
        email="jo@example.com",
        phone="+442079460958",
        loss=Money(amount=Decimal("45.50"), currency="GBP"),
        day=date(2031, 5, 2),
    )


@pytest.mark.parametrize(("loss", "reply"), [("50 EUR", "Name?"), ("50 USD", "utter_ask_slot_is_right")])
def test_a_models_value_is_traced_by_its_type(claims, loss, reply):
    turn = opened(
        claims, plan("UpdateField(phone, +442079460958)", f"UpdateField(loss, {loss})", draft="Name?")
    )("020 7946 0958, and I lost €50")
    assert (said(turn), turn.interview.values["phone"]) == ([reply], "+442079460958")


@pytest.mark.parametrize("marks", [{"slot": "phone"}, {"prefer": "past"}, {"slot": "fone"}])
def test_a_mark_that_does_not_fit_is_an_error(marks):
    class Odd(BaseModel):
        size: int = Field(json_schema_extra=marks)

    with pytest.raises(DefinitionError, match="'size' has a mark"):
        Assistant(interviews={"odd": {"artifact": Odd}})
