"""Secrets that only the model, or only the question before them, shows to be secrets."""

import json

import pytest
from pydantic import BaseModel, Field

from cuecard import Assistant, tool
from cuecard.testing import ScriptedModel, plan, proposal
from tests.desk.at_rest import holds, tables
from tests.desk.test_secrets import PIN, UNLOCK, bank
from tests.proposals.conftest import guess
from tests.transcript import define


def stored(assistant, text, answer):
    """The message as it is kept, and all that is kept or asked after it."""
    model = ScriptedModel([answer, plan(draft="Okay.")])
    with assistant.open(model, local_reader=False) as desk:
        session = desk.session()
        message = session.send(text).message
        session.send("and then?")
        return message, tables(desk) + model.calls[-1].prompt


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        (f"hello, {PIN}", PIN),
        ("my password is purple monkey dishwasher", "purple monkey dishwasher"),
        ("my memorable word is pelican", "pelican"),
        ("my NRIC is S1234567D", "S1234567D"),
    ],
)
def test_what_the_model_names_is_neither_stored_nor_shown_again(text, secret):
    message, rest = stored(bank([]), text, plan(draft="Okay.", reasoning=f"{secret}!", secrets=[secret]))
    assert message == text.replace(secret, "***") and secret not in rest


@pytest.mark.parametrize(
    ("text", "commands", "named"),
    [
        ("please thank Mia", [], ["please thank Mia", "", 7, None, "not said 123"]),
        ("where is the kettle", ["StartFlow(track)", "SetSlot(order_id, kettle)"], ["kettle"]),
        ("I was charged $4821", [], ["4821"]),
        ("where is 739154", ["StartFlow(track)", "SetSlot(order_id, 739154)"], ["739154"]),
    ],
)
def test_a_model_that_names_ordinary_words_hides_nothing(text, commands, named):
    assert stored(bank([]), text, plan(*commands, draft="Okay.", secrets=named))[0] == text


def test_with_every_kind_off_the_model_is_not_asked():
    off = dict.fromkeys(["card", "id", "password", "code"], False)
    with Assistant(secrets=off).open(model := ScriptedModel([plan(draft="Okay.", secrets=[PIN])])) as desk:
        assert desk.session().send(f"hello, {PIN}").message == f"hello, {PIN}"
        assert "secrets" not in model.calls[0].prompt + str(model.calls[0].schema)


def test_a_field_of_an_interview_keeps_a_code_that_stood_near_a_cue():
    class Fault(BaseModel):
        serial: str
        colour: str

    text = "AB12cd34 forgets its password"
    answers = [plan(draft="Which one?"), plan("UpdateField(serial, AB12cd34)", draft="Which colour?")]
    with Assistant(interviews={"fault": {"artifact": Fault}}).open(ScriptedModel(answers)) as desk:
        (session := desk.session()).start()
        assert session.send(text).message == text


def test_a_pin_that_answers_a_sign_in_is_never_stored_and_still_signs_in():
    @tool(read_only=True)
    def find(email: str, pin: str):
        return "c1" if pin == PIN else None

    answers = [{"calls": []}, guess("find", email="ada@example.com", pin="[number #1]"), {"draft": "Hello."}]
    assistant = define("policy: Help.\nsign_in: {tools: find, first: true}", find)
    with assistant.open(model := ScriptedModel(answers)) as desk:
        session = desk.session()
        for message in ("help me", PIN):
            session.send(message)
        assert not holds(tables(desk), PIN)
        assert session.send("ada@example.com").tool_calls[0].outcome == "done"
        assert not holds(tables(desk) + "".join(call.prompt for call in model.calls), PIN)


def test_a_code_that_the_model_names_stays_masked_in_the_write_that_takes_it():
    used = []

    def set_gate(digits: str):
        used.append(digits)

    answer = proposal(("set_gate", {"digits": "8815"}), secrets=["8815"])
    with define("policy: Help.", set_gate).open(ScriptedModel([answer])) as desk:
        session = desk.session()
        for message in ("make the gate open with 8815", "yes"):
            session.send(message)
        assert used == ["8815"] and not holds(json.dumps(session.export()), "8815")


def test_a_phone_number_in_the_answer_to_a_sensitive_question_survives():
    class Tenant(BaseModel):
        pin: str = Field(json_schema_extra={"sensitive": True})
        mobile: str = Field(json_schema_extra={"slot": {"type": "phone", "region": "US"}})
        city: str

    given = plan(f"UpdateField(pin, {PIN})", "UpdateField(mobile, 4155550132)", draft="Which city?")
    model = ScriptedModel([plan(draft="Your PIN?", ask="pin"), given])
    with Assistant(interviews={"tenant": {"artifact": Tenant}}).open(model) as desk:
        (session := desk.session()).start()
        session.send(f"{PIN} and my mobile is 4155550132")
        assert session.turns()[-1].interview.values == {"pin": "***", "mobile": "+14155550132"}


def test_a_word_that_the_model_names_is_hidden_once_a_secret_has_been_spoken_of():
    answers = [plan(draft="Oh."), plan(draft="No.", secrets=["sunflowerfield"])]
    with bank([]).open(ScriptedModel(answers), local_reader=False) as desk:
        session = desk.session()
        session.send("I changed my password")
        assert session.send("is sunflowerfield too weak?").message == "is *** too weak?"


@pytest.mark.parametrize(
    ("text", "kept"), [("11 Park Road, 610041", True), ("I typed 610041 as my PIN", False)]
)
def test_a_number_of_a_pins_length_survives_inside_an_address(text, kept):
    answer = plan("StartFlow(track)")
    answer["commands"].append({"command": "SetSlot", "slot": "order_id", "value": text})
    with bank([]).open(ScriptedModel([answer]), local_reader=False) as desk:
        session = desk.session()
        for message in (UNLOCK, f"/SetSlot(pin, {PIN})"):
            session.send(message)
        assert ("610041" in session.send(text).message) == kept
