from decimal import Decimal

import pytest
from jsonschema import validate

from cuecard import Assistant, DefinitionError, Money, tool
from cuecard.app.yaml_schema import yaml_schema
from tests.transcript import Talk, said

FEE = {"type": "money"}


def keys(slot, *steps, text="{{ it }}", **more):
    return {
        "slots": {"it": slot, "sure": "bool"},
        "flows": {"f": {"description": "Register.", "persisted_slots": ["it"], "steps": [{"collect": "it"}, *steps, {"action": "utter_ok"}]}},
        "responses": {"utter_ask_it": "What is it?", "utter_ask_sure": "Pay {it}?", "utter_ok": {"template": text}},
    } | more  # fmt: skip


def asked(slot, *steps, tools=(), **more):
    talk = Talk(Assistant(keys(slot, *steps, **more), tools=tools))
    talk("/StartFlow(f)")
    return talk


@pytest.mark.parametrize("mode", ["fluid", "strict"])
@pytest.mark.parametrize(
    ("slot", "message", "read", "shown"),
    [
        ("phone", "it's 020 7946 0958", "+442079460958", "+442079460958"),
        ("email", "use ann@Example.com please", "ann@example.com", "ann@example.com"),
        ("name", "I'm He Wei", "He Wei", "He Wei"),
        ({"type": "pattern", "pattern": r"[A-Z]{2}\d{4}"}, "ab 1234 I think", "AB1234", "AB1234"),
        ("money", "fifty euros", "50 EUR", "€50.00"),
        ("money", "make it 50", "50", "£50.00"),
    ],
)
def test_a_normalised_value_is_traced_to_the_message(slot, message, read, shown, mode):
    talk = asked(slot, timezone="Europe/London", currency="GBP", mode=mode)
    assert talk(message, f'SetSlot(it, "{read}")').replies[0].text == shown


def test_a_currency_that_the_model_dropped_is_not_stored_in_silence():
    turn = asked(FEE, currency="USD")("50 pesos", "SetSlot(it, 50)")
    assert turn.slots.get("it") is None and "$50.00" in turn.text and "utter_ok" not in said(turn)


@pytest.mark.parametrize(
    ("slot", "value", "english", "chinese"),
    [
        ("email", "ann@example", "an email address", "邮箱地址"),
        ("phone", "555 01", "valid phone number", "电话号码"),
        ("name", "R2D2", "the person's name", "姓名"),
        ("money", "lots", "one amount of money", "有效的金额"),
        ("money", "50 pesos", "which currency", "无法确定币种"),
        (FEE | {"currencies": ["USD", "GBP"]}, "50 EUR", "in USD or GBP.", "USD或GBP"),
        (FEE | {"max_value": 100}, "50 EUR", "in USD.", "只能是USD"),
        (FEE | {"max_value": 100}, "500 USD", "at most $100.00", "不能大于US$100.00"),
        ({"type": "pattern", "pattern": r"A\d", "example": "A1"}, "B2", "look like A1.", "类似于A1"),
    ],
)
def test_a_rejection_says_what_is_wanted(slot, value, english, chinese):
    for language, words in (("en", english), ("zh", chinese)):
        turn = asked(slot, currency="USD", language=language)(f"/SetSlots(it={value})")
        assert words in turn.replies[0].text and said(turn)[1:] == ["utter_ask_it"]


def test_a_tool_and_a_template_get_the_amount_and_the_currency_from_a_stored_session(tmp_path):
    got = []

    @tool(read_only=False)
    def pay(it: Money, amount: Decimal, code: str):
        got.append((it, amount, code))

    steps = [{"collect": "sure", "confirms": True}, {"action": "pay", "args": {"amount": "it.amount", "code": "it.currency"}}]  # fmt: skip
    text = "{{ it | money }} {{ it | money('USD') }} {{ it.amount }} {{ it.currency }}"
    assistant = Assistant(keys(FEE, *steps, text=text, currency="USD"), tools=[pay])
    for message in ("/StartFlow(f)", "/SetSlots(it=€19.90)", "yes"):
        with assistant.open(db=tmp_path / "db") as desk:
            turn = desk.session("1").send(message)
    assert got == [(Money(amount="19.90", currency="EUR"), Decimal("19.90"), "EUR")]
    assert turn.replies[0].text == "€19.90 €19.90 19.90 EUR"


def test_a_correction_shows_a_phone_number_in_groups():
    talk = asked("phone", {"collect": "sure"})
    talk("/SetSlots(it=+12025550143)")
    assert "+44 20 7946 0958" in talk("/SetSlots(it=+442079460958)").replies[0].text


def test_a_sensitive_number_is_masked_as_it_was_typed():
    turn = asked({"type": "phone", "sensitive": True})("(202) 555-0143", 'SetSlot(it, "+12025550143")')
    assert "555" not in turn.masked().message


def test_a_condition_cannot_compare_money_as_if_it_were_a_number():
    rule = {"validation": {"rejections": [{"if": "slots.it > 100", "utter": "utter_ok"}]}}
    with pytest.raises(DefinitionError, match=r"slots\.it\.amount"):
        Assistant(keys(FEE | rule))


def test_limits_need_one_currency():
    with pytest.raises(DefinitionError, match="one currency"):
        Assistant(keys(FEE | {"max_value": 5, "currencies": ["USD", "JPY"]}))


def test_the_yaml_schema_has_the_types_and_their_keys():
    slots = {
        "a": "email",
        "b": {"type": "phone", "region": "GB"},
        "c": {"type": "money", "currency": "EUR", "currencies": "EUR"},
        "d": {"type": "pattern", "pattern": "[0-9]+", "example": 12},
    }
    validate({"slots": slots}, yaml_schema())


def test_a_value_that_the_model_respelt_is_still_rejected_with_its_reason():
    turn = asked(FEE | {"currencies": "USD"})("fifty euros", "SetSlot(it, 50 EUR)")
    assert said(turn) == ["utter_currency_slot_rejection", "utter_ask_it"]


@pytest.mark.parametrize(
    ("settings", "typed", "stored"),
    [
        ({}, "202 555 0143", "+12025550143"),
        ({"language": "zh"}, "13800138000", "+8613800138000"),
        ({"timezone": "Asia/Kolkata"}, "98765 43210", "+919876543210"),
        ({"language": "en_GB", "timezone": "America/New_York"}, "020 7946 0958", "+442079460958"),
    ],
)
def test_a_number_with_no_country_code_is_the_assistants_own(settings, typed, stored):
    assert asked("phone", **settings)(f"/SetSlots(it={typed})").slots["it"] == stored


def test_the_limits_of_an_amount_are_told_with_their_currency():
    turn = asked(FEE | {"min_value": 5, "max_value": 1500}, currency="GBP")("/SetSlots(it=2000)")
    assert "at least £5.00 and at most £1,500.00" in turn.text


def test_a_whole_float_is_printed_with_no_decimal_point():
    @tool(read_only=True)
    def quote(it: float) -> dict:
        """Price it."""
        return {"total": it}

    text = "{{ it }} {{ '#' ~ it }} {{ it | string }} {{ quote.total }}"
    talk = asked("float", {"action": "quote"}, tools=[quote], text=text)
    assert talk("/SetSlots(it=1336)").replies[0].text == "1336 #1336 1336 1336"
