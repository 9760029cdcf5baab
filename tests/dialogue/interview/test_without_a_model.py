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


@pytest.mark.parametrize(
    "messages",
    [
        ["sorry, the pain is actually 9"],
        ["make the pain 9/10"],
        ["sorry, I meant 9", "yes"],
        ["I got the pain score wrong", "9"],
        ["I got the pain wrong, it's 9"],
    ],
)
def test_an_earlier_answer_is_corrected(intake, messages):
    turn = after(intake, *ANSWERS[:4], *messages)
    assert turn.text == "OK, I've changed the pain score to 9.\nWhat is your full name?"


def test_an_answer_that_mentions_another_field_corrects_nothing(intake):
    values = after(intake, *ANSWERS[:6], "2 aspirin for the pain").interview.values
    assert (values["complaint"]["pain"], values["medicines"]) == (4, ["2 aspirin for the pain"])


def test_what_may_correct_an_earlier_answer_is_read_back_and_not_stored(intake):
    turn = after(intake, *ANSWERS[:6], "sorry, it actually started on Monday")
    assert "medicines" in turn.interview.missing and turn.text.endswith("Is that right?")


def test_half_of_an_urgent_example_is_a_sign(intake):
    turn = after(intake, *ANSWERS[:4], "my dad just collapsed")
    assert "Is anyone in danger" in turn.text and "patient.name" in turn.interview.missing


def test_the_no_that_leads_into_a_correction_answers_nothing(intake):
    assert "allergies" in after(intake, *ANSWERS, "no, wait, the pain is 6").interview.missing


def test_each_part_of_a_message_is_taken_answered_or_named(intake):
    turn = after(intake, *ANSWERS[:4], "Jo Bell, born July 9, 1970. How long is the wait? Is there wifi?")
    assert turn.interview.values["patient"] == {"name": "Jo Bell", "born": "1970-07-09"}
    assert turn.replies[0].response == "waiting_time" and "Is there wifi" in turn.replies[1].text
    assert "earache since Sunday" in after(intake, "no, I've had earache since Sunday").text


@pytest.mark.parametrize(
    ("message", "why"), [("I would rather not say", "skipped"), ("what do you mean", "unanswered")]
)
def test_what_is_no_answer_does_not_become_a_name(intake, message, why):
    assert after(intake, *ANSWERS[:4], message).interview.missing["patient.name"] == why


def test_a_finished_form_is_counted_as_full(intake):
    progress = after(intake, *ANSWERS, "latex").interview
    assert (progress.filled, progress.total) == (8, 8)


@pytest.mark.parametrize("choice", [1, "the second one", "4 May 1980"])
def test_an_ambiguous_date_gets_buttons(intake, choice):
    session = intake.session()
    session.start()
    turn = [session.send(message) for message in (*ANSWERS[:5], "04/05/1980")][-1]
    assert [button.title for button in turn.buttons] == ["Apr 5, 1980", "May 4, 1980"]
    turn = session.send(turn.buttons[choice].payload if choice == 1 else choice)
    assert turn.interview.values["patient"]["born"] == "1980-05-04"


def test_a_question_is_answered_and_skips_nothing(intake):
    turn = after(intake, *ANSWERS[:4], "why do you need that?")
    assert (turn.replies[0].response, turn.replies[1].text) == ("why_we_ask", "What is your full name?")


@pytest.mark.parametrize(("before", "buttons"), [([], ["Yes", "No"]), (ANSWERS[:3], ["Skip"])])
def test_a_required_field_is_never_skipped_for_being_misunderstood(intake, before, buttons):
    turn = after(intake, *before, "purple", "monkeys", "12", "dishwasher")
    assert turn.interview.filled == len(before) and "skipped" not in turn.interview.missing.values()
    assert [button.title for button in turn.replies[-1].buttons] == buttons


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


@pytest.mark.parametrize("message", ["不好意思，年龄其实是36", "年龄说错了，应该是三十六岁"])
def test_a_correction_in_chinese(clinic, message):
    with clinic.open() as desk:
        assert after(desk, "王小明", "35", message).interview.values == {"name": "王小明", "age": 36}


def test_chinese_with_a_model(clinic):
    reply = "好的，王小明。哪里不舒服？是今天还是昨天开始的？"
    script = [
        plan(draft="您好，请问怎么称呼？"),
        plan("UpdateField(name, 王小明)", "UpdateField(age, 三十五)", draft=reply),
    ]
    with ScriptedModel(script) as model, clinic.open(model) as desk:
        turn = after(desk, "我是王小明，今年三十五")
    assert (turn.text, turn.interview.values) == (reply, {"name": "王小明", "age": 35})
