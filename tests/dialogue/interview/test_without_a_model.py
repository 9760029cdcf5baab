import pytest
from pydantic import BaseModel, Field

from cuecard import Assistant
from cuecard.testing import ScriptedModel, plan

ANSWERS = ["no, nothing like that", "my knee hurts when I climb the stairs at home", "last week", "4"]
ANSWERS += ["It's Omar Haddad", "9 July 1970", "none"]


@pytest.fixture(scope="module")
def intake():
    with Assistant.load("intake").open() as desk:
        yield desk


def after(desk, *messages):
    session = desk.session()
    session.start()
    return [session.send(message) for message in messages][-1]


def test_it_asks_in_order_and_reports_what_only_a_model_can_write(intake):
    turn = after(intake, *ANSWERS, "latex")
    assert turn.interview.missing == {"summary": "unanswered"}
    assert turn.interview.values["complaint"]["problem"] == ANSWERS[1]
    assert turn.tool_calls[0].args == {
        "name": "Omar Haddad",
        "born": "1970-07-09",
        "problem": ANSWERS[1],
        "pain": 4,
    }
    assert turn.replies[-1].response == "utter_queued"


@pytest.mark.parametrize(
    ("messages", "response"),
    [
        (["yes"], "utter_emergency"),
        (["no", "a rash", "I have to go, bye"], "utter_not_checked_in"),
        (["no", *["skip"] * 7], "utter_go_to_reception"),
    ],
)
def test_the_calling_flow_branches_on_the_artifact(intake, messages, response):
    turn = after(intake, *messages)
    assert (turn.replies[-1].response, turn.tool_calls) == (response, [])


@pytest.mark.parametrize(
    ("message", "items"),
    [
        ("no allergies", []),
        ("not that I know of", []),
        ("I don't have any", []),
        ("just latex and bee stings", ["latex", "bee stings"]),
        ("nuts but not almonds", ["nuts but not almonds"]),
    ],
)
def test_a_list_is_read_as_people_give_it(intake, message, items):
    assert after(intake, *ANSWERS, message).interview.values["allergies"] == items


@pytest.mark.parametrize(
    ("message", "pain"), [("3/10", 3), ("maybe 5 out of 10", 5), ("no pain", 0), ("seven", 7)]
)
def test_a_score_is_read_as_people_give_it(intake, message, pain):
    assert after(intake, *ANSWERS[:3], message).interview.values["complaint"]["pain"] == pain


def test_an_earlier_answer_is_corrected_by_its_name(intake):
    turn = after(intake, *ANSWERS[:4], "sorry, the pain is 8")
    assert turn.text == "OK, I've changed the pain score to 8.\nWhat is your full name?"


def test_an_ambiguous_date_is_explained(intake):
    assert after(intake, *ANSWERS[:5], "04/05/1980").replies[0].response == "utter_ambiguous_slot_rejection"


def test_a_question_is_answered_and_skips_nothing(intake):
    turn = after(intake, *ANSWERS[:4], "why do you need that?")
    assert (turn.replies[0].response, turn.replies[1].text) == ("why_we_ask", "What is your full name?")


def test_two_unusable_answers_move_on(intake):
    turn = after(intake, *ANSWERS[:3], "quite bad", "12")
    assert turn.text == "No problem, we'll skip that.\nWhat is your full name?"


def test_a_customer_who_speaks_first_gets_the_opening():
    with Assistant.load("lesson").open() as desk:
        turn = desk.session().send("purple monkeys")
    assert [reply.response for reply in turn.replies] == [
        "utter_interview_opening",
        "utter_ask_lesson_student",
    ]


class Visit(BaseModel):
    name: str = Field(title="姓名", description="您的姓名")
    age: int = Field(ge=0, le=120, title="年龄", description="您多大年纪？")
    problem: str = Field(title="症状", description="哪里不舒服？")
    allergies: list[str] = Field(title="过敏", description="对什么过敏？")


@pytest.fixture(scope="module")
def clinic():
    return Assistant(name="小安", language="zh", interviews={"visit": {"artifact": Visit}})


@pytest.mark.parametrize(("message", "items"), [("都没有", []), ("青霉素、花生", ["青霉素", "花生"])])
def test_chinese_with_no_model(clinic, message, items):
    problem = "昨天晚上开始头疼，还有点发烧"
    with clinic.open() as desk:
        session = desk.session()
        assert session.start().text == "您好，我是小安，想问您几个问题。\n请告诉我您的姓名。"
        turns = [session.send(text) for text in ("我叫王小明", "两百岁", "三十五岁", problem, message)]
    assert "年龄" in turns[1].replies[0].text
    assert turns[-1].interview.result == Visit(name="王小明", age=35, problem=problem, allergies=items)


def test_chinese_with_a_model(clinic):
    reply = "好的，王小明。哪里不舒服？是今天还是昨天开始的？"
    script = [
        plan(draft="您好，请问怎么称呼？"),
        plan("UpdateField(name, 王小明)", "UpdateField(age, 三十五)", draft=reply),
    ]
    with ScriptedModel(script) as model, clinic.open(model) as desk:
        turn = after(desk, "我是王小明，今年三十五")
    assert (turn.text, turn.interview.values) == (reply, {"name": "王小明", "age": 35})
