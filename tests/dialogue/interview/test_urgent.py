import pytest
from pydantic import BaseModel, Field

from cuecard import Assistant, DefinitionError
from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk, said

CHEST = "I have crushing chest pain and can't breathe"
ANSWERS = ["no", "earache", "today", "4", "Omar Haddad", "9 July 1970", "none", "none"]


@pytest.fixture(scope="module")
def intake():
    return Assistant.load("intake")


def after(assistant, *messages, model=None, **options):
    talk = Talk(assistant, model)
    talk(None)
    return [talk(message, **options) for message in messages][-1]


@pytest.mark.parametrize("answered", [0, 3, 6])
def test_it_is_heard_at_any_question_and_ends_the_calling_flow(intake, answered):
    turn = after(intake, *ANSWERS[:answered], CHEST)
    assert (said(turn), turn.flow, turn.tool_calls) == (["utter_emergency"], None, [])
    assert (turn.interview.reason, turn.interview.values["emergency"]) == ("urgent", True)
    assert turn.flags == ["Urgent: emergency"]


def test_it_is_heard_in_the_first_message_and_after_the_end(intake):
    assert said(Talk(intake)(CHEST))[-1] == "utter_emergency"
    assert said(after(intake, *ANSWERS, CHEST)) == ["utter_emergency"]


@pytest.mark.parametrize(("answer", "reply"), [("yes", "utter_emergency"), ("no", "utter_need_field")])
def test_a_looser_match_is_asked_about_and_the_answer_beside_it_is_kept(intake, answer, reply):
    message = "aspirin, but I can hardly breathe"
    assert said(after(intake, *ANSWERS[:6], message)) == ["utter_ask_is_urgent"]
    turn = after(intake, *ANSWERS[:6], message, answer)
    assert said(turn) == [reply] and "aspirin" in turn.interview.values["medicines"][0]


@pytest.mark.parametrize("message", ["no chest pain", "I can breathe fine", "what if I get chest pain?"])
def test_a_denial_or_a_question_raises_no_alarm(intake, message):
    assert "utter_emergency" not in said(after(intake, message))


def test_its_question_cannot_be_skipped(intake):
    assert after(intake, "skip").interview.missing["emergency"] == "unanswered"


def test_with_a_model_the_model_decides_in_one_call(intake):
    model = ScriptedModel([plan(draft="Hello?"), plan("Urgent(emergency)", "UpdateField(patient.name, Jo)")])
    turn = after(intake, "Jo here, my dad has gone grey and clammy", model=model)
    assert (said(turn), turn.model_calls) == (["utter_emergency"], 1)
    assert turn.interview.values["patient"] == {"name": "Jo"} and "Urgent" in model.calls[-1].prompt


def test_the_model_is_asked_after_the_interview_too(intake):
    talk = Talk(intake, model := ScriptedModel([plan(draft="Hello?"), plan("Urgent(emergency)")]))
    talk(None)
    talk("/CancelFlow()")
    assert said(talk("my dad has gone grey and clammy")) == ["utter_emergency"]
    assert '"condition":"emergency"' in model.calls[-1].prompt


def test_a_clear_sign_that_the_model_passes_over_is_asked_about(intake):
    model = ScriptedModel(lambda call: plan(draft="What is your name?"))
    assert said(after(intake, CHEST, model=model)) == ["utter_ask_is_urgent"]


def test_it_is_heard_when_the_model_is_down(intake):
    model = ScriptedModel([plan(draft="Hello?"), RuntimeError("down")])
    assert said(after(intake, CHEST, model=model, faults=True)) == ["utter_emergency"]


class Repair(BaseModel):
    fault: str = Field(description="哪里坏了？")


def plumber(**keys):
    gas = {
        "examples": ["家里有煤气味", "燃气泄漏了"],
        "question": "现在能闻到燃气味吗？",
        "utter": "utter_leave",
    }
    return Assistant(
        language="zh",
        start="repair",
        interviews={"repair": {"artifact": Repair, "urgent": {"gas": gas | keys}}},
        slots={"day": "date"},
        flows={
            "book": {"description": "预约上门。", "steps": [{"collect": "day"}]},
            "page": {"description": "通知值班。", "if": False, "steps": [{"action": "utter_paged"}]},
        },
        responses={
            "utter_leave": "请马上离开房间。",
            "utter_ask_day": "哪天？",
            "utter_paged": "已通知值班人员。",
        },
    )


def test_it_is_heard_in_a_digression_and_starts_its_flow():
    turn = after(plumber(flow="page"), "/StartFlow(book)", "燃气好像泄漏了")
    assert (said(turn), turn.interview.reason, turn.flow) == (
        ["utter_leave", "utter_paged"],
        "urgent",
        "book",
    )


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"field": "fault"}, "no `bool` field"),
        ({"question": ""}, "needs a `question`"),
        ({"utter": "utter_go"}, "utter_go"),
        ({"flow": "pager"}, "pager"),
    ],
)
def test_a_condition_that_cannot_work_is_an_error(keys, cause):
    with pytest.raises(DefinitionError, match=cause):
        plumber(**keys)
