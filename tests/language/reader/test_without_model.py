import pytest

from cuecard import Assistant
from cuecard.testing import ScriptedModel, plan


def opened(slots, model=None, language="en", confirms=False):
    steps = [{"collect": name} for name in slots] + [{"collect": "ok", "confirms": True}] * confirms
    flows = {"f": {"description": "Register a request.", "steps": [*steps, {"collect": "more"}]}}
    slots = slots | {"more": "int", "ok": "bool"}
    responses = {f"utter_ask_{name}": f"{name}?" for name in slots}
    return Assistant(language=language, slots=slots, flows=flows, responses=responses).open(model)


def answer(slot, *messages, language="en"):
    with opened({"it": slot}, language=language) as desk:
        session = desk.session()
        return [session.send(message) for message in ("/StartFlow(f)", *messages)][-1]


@pytest.mark.parametrize(
    ("slot", "message", "value"),
    [
        ("email", "my email is ann@example.com", "ann@example.com"),
        ("email", "it's ann@example.com, thanks", "ann@example.com"),
        ({"type": "phone", "region": "GB"}, "oops 07400123457", "+447400123457"),
        ({"type": "pattern", "pattern": r"[A-Z]{2}\d{4}"}, "the reference is ab1234", "AB1234"),
        ("name", "my name is Ann Lee", "Ann Lee"),
        ("name", "it's for my wife Sue", "Sue"),
        ({"description": "What went wrong."}, "I was charged twice", "I was charged twice"),
        ({"description": "What went wrong."}, "it doesn't work", "it doesn't work"),
    ],
)
def test_an_answer_is_taken_from_its_frame(slot, message, value):
    assert answer(slot, message).slots["it"] == value


@pytest.mark.parametrize(
    ("slot", "message", "value"),
    [("phone", "我的电话是13800138000", "+8613800138000"), ("name", "名字是王芳", "王芳")],
)
def test_a_chinese_answer_is_taken_from_its_frame(slot, message, value):
    assert answer(slot, message, language="zh").slots["it"] == value


@pytest.mark.parametrize("slot", ["text", "name", "email"])
@pytest.mark.parametrize(
    "message", ["this is silly", "what do you mean?", "you are useless", "put it under Jim"]
)
def test_a_remark_or_a_question_is_not_stored(slot, message):
    assert answer(slot, message).slots.get("it") is None


@pytest.mark.parametrize("message", ["my mum", "我老公"])
def test_a_relation_is_no_name(message):
    assert answer("name", message, language="en" if message[0] == "m" else "zh").slots.get("it") is None


@pytest.mark.parametrize(
    ("slot", "message", "value"),
    [
        ("text", "I live in Leeds", "Leeds"),
        ("email", "you can write to ann@example.com", "ann@example.com"),
        ("int", "I was hoping for 4", 4),
    ],
)
def test_a_guess_is_stored_only_after_it_is_read_back(slot, message, value):
    turn = answer(slot, message)
    assert turn.slots.get("it") is None
    assert f"{value}, is that right?" in turn.text
    assert answer(slot, message, "yes").slots["it"] == value


def test_the_model_says_which_hour_a_bare_number_is():
    with opened({"hour": "time"}, ScriptedModel(lambda _: plan("SetSlot(hour, 14:00)", "Quote(2)"))) as desk:
        session = desk.session()
        session.send("/StartFlow(f)")
        turn = session.send("2 would suit us best")
    assert (turn.refused, turn.text) == ([], "more?")


@pytest.mark.parametrize(("language", "message"), [("en", "that's not right"), ("zh", "不对")])
def test_finding_fault_with_a_confirmation_keeps_its_values(language, message):
    with opened({"count": "int"}, language=language, confirms=True) as desk:
        session = desk.session()
        turn = [session.send(text) for text in ("/StartFlow(f)", "4", message)][-1]
        assert turn.replies[0].response == "utter_ask_what_is_wrong"
        assert turn.slots["count"] == 4
        assert session.send("no").replies[0].response == "utter_ask_more"


PAST_DATE = {"type": "date", "prefer": "past"}


@pytest.mark.parametrize("message", ["3 March 85", "3rd March 85.", "March 3, 85"])
def test_a_whole_answer_for_a_past_date_may_end_in_a_two_digit_year(message):
    assert answer(PAST_DATE, message).slots["it"] == "1985-03-03"


@pytest.mark.parametrize(
    ("slots", "message"),
    [
        ({"it": PAST_DATE}, "not 3 March 85"),
        ({"it": PAST_DATE}, "30 February 85"),
        ({"it": PAST_DATE}, "3 business days before today"),
        ({"it": "date"}, "3 March 10"),
        ({"it": PAST_DATE, "hour": "time"}, "3 March 10"),
    ],
)
def test_a_date_with_a_number_that_may_be_no_year_is_asked_again(slots, message):
    with opened(slots) as desk:
        session = desk.session()
        session.send("/StartFlow(f)")
        assert session.send(message).replies[-1].text == "it?"
