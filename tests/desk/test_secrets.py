"""Secrets that are typed at any point of a conversation."""

import json
import logging
import re
from datetime import UTC, datetime, timedelta

import pytest
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda

from cuecard import tool
from cuecard.language.secrets import held
from cuecard.testing import ScriptedModel, plan
from cuecard.tools.adapter import Adapter
from tests.desk.at_rest import holds, tables
from tests.desk.test_outages import eventually
from tests.transcript import define

BANK = """
secrets: {member: 'MB-\\d{7}'}
slots: {pin: {type: text, sensitive: true}, card: text, amount: int, order_id: text}
flows:
  unlock:
    description: Unlock my account.
    examples: [unlock my account]
    steps: [{collect: pin}, {action: verify}, {action: utter_done}]
  block: {description: Block a card., steps: [{collect: card}, {action: find_card}, {action: utter_done}]}
  quote: {description: Quote a loan., steps: [{collect: amount}, {action: utter_quote}]}
  track: {description: Track an order., steps: [{collect: order_id}, {action: utter_done}]}
responses:
  utter_ask_pin: Your PIN?
  utter_ask_card: Which card?
  utter_ask_amount: How much?
  utter_ask_order_id: Which order?
  utter_quote: We can lend {amount}.
  utter_done: Done.
"""
PIN, CARD, UNLOCK = "739154", "4111 1111 1111 1111", "/StartFlow(unlock)"


def bank(used, *, fails=False, **keys):
    @tool(read_only=True)
    def verify(pin: str):
        used.append(pin)
        if fails:
            raise ValueError(f"bad {pin}")

    @tool(read_only=True)
    def find_card(card: str):
        used.append(card)

    return define(BANK, verify, find_card, **keys)


def chatty():
    return ScriptedModel(lambda call: plan(draft="Okay.") if call.task == "plan" else {"draft": "Okay."})


@pytest.mark.parametrize(
    "messages",
    [
        [f"unlock my account, the PIN is {PIN}", PIN],
        [f"my PIN is {PIN}", UNLOCK, PIN],
        [PIN, "hello", UNLOCK, PIN],
        [f"unlock my account {PIN}", "cancel"],
        [PIN],
        [f"hello {PIN}", f"my PIN is {PIN}"],
        [UNLOCK, PIN, f"did {PIN} work?"],
        [UNLOCK, PIN + " x" * 1200, "cancel", f"why not {PIN}"],
        [UNLOCK, "x" * 1990 + f" {PIN}" + " x" * 20, "cancel"],
    ],
    ids=[
        "with the request",
        "early",
        "early and bare",
        "bare with the request",
        "alone",
        "named later",
        "afterwards",
        "overlong",
        "overlong at the end",
    ],
)
def test_a_pin_is_kept_nowhere(db, caplog, messages):
    caplog.set_level(logging.DEBUG, "cuecard")
    with bank([], fails=True).open(db=db) as desk:
        session = desk.session()
        for message in messages:
            session.rate(session.send(message).number, False)
        desk.feedback.flush()
        assert not holds(tables(desk) + json.dumps(session.export()) + caplog.text, PIN)


def test_reasoning_quotes_no_piece_of_a_secret():
    said = "They gave cats and 42, and a card that ends in 1111"
    model = ScriptedModel(
        [plan("SetSlot(pin, no more cats 42)", reasoning=said), plan(draft="Oh.", reasoning=said)]
    )
    with bank([]).open(model, local_reader=False) as desk:
        session = desk.session()
        session.send(UNLOCK)
        assert session.send("no more cats 42").reasoning.startswith("They gave *** and ***,")
        assert session.send(f"it is {CARD}").reasoning.endswith("ends in ***")


@pytest.mark.parametrize(
    ("flow", "slot", "text", "value", "shown"),
    [
        ("block", "card", f"block {CARD} now", CARD, "[card #1]"),
        ("unlock", "pin", 'let me in, password: a"b\\c9', 'a"b\\c9', "[password #1]"),
        ("block", "card", "block MB-1234567", "MB-1234567", "[member #1]"),
    ],
)
def test_a_model_fills_a_slot_with_a_value_that_it_never_sees(flow, slot, text, value, shown):
    answer = plan(f"StartFlow({flow})")
    answer["commands"].append({"command": "SetSlot", "slot": slot, "value": shown, "words": shown})
    with bank(used := []).open(model := ScriptedModel([answer]), local_reader=False) as desk:
        assert desk.session().send(text).text.startswith("Done.") and used == [value]
        assert value[-4:] not in model.calls[0].prompt and model.calls[0].prompt.count(shown) == 2
        assert value not in tables(desk)


@pytest.mark.parametrize("messages", [[PIN], [f"let me in {PIN}", "why?"], ["４８２１。"]])
def test_a_bare_pin_reaches_no_report_and_no_later_prompt(messages):
    def answer(call):
        return plan("StartFlow(unlock)") if "let me in" in call.prompt else plan(draft="Okay.")

    reports, model, pin = [], ScriptedModel(answer), re.search(r"\d+", messages[0])[0]
    with bank([]).open(model, local_reader=False, on_report=reports.append) as desk:
        session = desk.session()
        for message in messages:
            session.rate(session.send(message).number, False)
            desk.feedback.flush()
            assert not holds(tables(desk) + str(reports), pin)
            model.calls.clear()
        session.send("hello")
    assert pin not in model.calls[0].prompt


def test_a_reply_that_repeated_a_pin_is_masked_once_the_pin_is_known():
    model = ScriptedModel([plan(draft=f"What is {PIN}?"), plan(f"SetSlot(pin, {PIN})")])
    with bank([]).open(model, local_reader=False) as desk:
        session = desk.session()
        assert PIN in session.send(f"hello {PIN}").text
        session.rate(1, False)
        for message in (UNLOCK, PIN):
            session.send(message)
        assert not holds(tables(desk), PIN)


@pytest.mark.parametrize(
    "text", ["order 739154", "$5000", "call 415 555 0123", "on 2027-01-04", "A-12345", "and lend me 5000"]
)
def test_other_numbers_survive_beside_a_request_that_needs_a_pin(text):
    loan = ["StartFlow(quote)", "SetSlot(amount, 5000)"] if "lend" in text else []
    with bank([]).open() as desk:
        turn = desk.session().send(f"unlock, {text}", commands=["StartFlow(unlock)", *loan])
    assert turn.message == f"unlock, {text}"


def takes_what_is_offered(flow, slot):
    def answer(call):
        if call.task != "plan" or "use that" not in call.prompt.rpartition("customer: ")[2]:
            return plan(draft="Okay.")
        found = plan(f"StartFlow({flow})")
        for shown in re.findall(r"\[\w+ #\d+\]", call.prompt)[:1]:
            found["commands"].append({"command": "SetSlot", "slot": slot, "value": shown, "words": shown})
        return found

    return ScriptedModel(answer)


@pytest.mark.parametrize(
    ("flow", "slot", "text", "value", "uses"),
    [
        ("block", "card", f"my card {CARD} is odd", CARD, 2),
        ("unlock", "pin", "my password is hunter2x", "hunter2x", 1),
        ("unlock", "pin", "4821", "4821", 1),
    ],
)
def test_a_secret_typed_in_passing_fills_a_slot_later_and_is_never_stored(flow, slot, text, value, uses):
    with bank(used := []).open(model := takes_what_is_offered(flow, slot), local_reader=False) as desk:
        session = desk.session()
        session.send(text)
        model.calls.clear()
        for message in ("hello", "use that", "use that"):
            assert not holds(tables(desk), value)
            session.send(message)
        desk.session().send("use that")
        assert used == [value] * uses and not holds(tables(desk), value)
    assert not any(value[-4:] in call.prompt for call in model.calls)


@pytest.mark.parametrize(("minutes", "between"), [(11, "hello"), (0, "/restart")])
def test_a_held_secret_ends_after_ten_minutes_or_a_restart(minutes, between):
    now = datetime.now(UTC)
    with bank([]).open(takes_what_is_offered("block", "card"), local_reader=False, clock=lambda: now) as desk:
        session = desk.session()
        session.send(f"my card {CARD} is odd")
        session.send(between)
        now += timedelta(minutes=minutes)
        assert session.send("use that").text == "Which card?"


def test_a_held_secret_leaves_memory_though_its_session_never_returns(monkeypatch):
    monkeypatch.setattr(held, "SWEEP_SECONDS", 0.01)
    secrets = held.HeldSecrets()
    secrets.put("uid", [held.HeldSecret(CARD, "", "", 1, datetime.now(UTC), "***", until=0)])
    assert eventually(lambda: not secrets.of("uid"))


def test_a_mask_from_an_earlier_message_fills_no_slot():
    model = ScriptedModel([plan(draft="Oh."), plan("StartFlow(block)", "SetSlot(card, ***)")])
    with bank(used := []).open(model, local_reader=False) as desk:
        session = desk.session()
        session.send(f"my card {CARD} is odd")
        assert session.send("block it").text == "Which card?" and not used


def test_a_retriever_is_not_sent_a_secret():
    retriever = RunnableLambda(lambda query: queries.append(query) or [Document("Cards work.")])
    queries = []
    with bank([], retrievers={"help": retriever}).open(chatty(), local_reader=False) as desk:
        desk.session().send(f"why was {CARD} declined")
    assert queries == ["why was *** declined"]


def test_amounts_and_orders_survive_beside_a_pin_of_their_length():
    with bank([]).open() as desk:
        session = desk.session()
        for message in ("/StartFlow(quote)", "4821", UNLOCK, "4821", "/StartFlow(quote)", "5000"):
            session.send(message)
        for message in ("is $7000 much", "what of order 8123", "/StartFlow(track)", "4111111111111111"):
            session.send(message)
        typed = [turn.message for turn in session.turns() if turn.reader != "button"]
    assert typed == ["4821", "***", "5000", "is $7000 much", "what of order 8123", "4111111111111111"]


def test_a_comment_and_an_operators_words_are_masked():
    now = datetime.now(UTC)
    with bank([]).open(clock=lambda: now) as desk:
        session = desk.session()
        assert CARD in session.reply_as_human(f"Is it {CARD}?").text
        assert session.send(f"yes, {CARD}").message == "yes, ***"
        assert (
            desk.session("other").send("hi") and desk.session("other").rate(1, False, CARD).comment == "***"
        )
        session.hand_back()
        assert not holds(json.dumps(session.export()), CARD)
        # The customer may have yet to fetch the operator's words.
        now += timedelta(minutes=61)
        desk.forget_secrets()
        assert not holds(tables(desk), CARD)


@pytest.mark.parametrize(
    "key", ["card_no", "cardNo", "卡号", "pan", "id_number", "passport", "otp", "护照号码"]
)
def test_a_result_key_that_names_a_secret_is_masked(key):
    seen = Adapter().adapt({key: "4111111111111111", "order_no": "A7"}, now=datetime.now(UTC))
    assert [field.sensitive for field in seen.fields] == [True, False]


def test_a_handoff_shows_no_card_from_an_ordinary_slot():
    told = []

    def on_handoff(handoff):
        told.append(handoff)

    flows = "flows: {f: {description: Note., steps: [{collect: note}, {collect: ok}]}}"
    asks = "responses: {utter_ask_note: 'What?', utter_ask_ok: 'Sure?'}"
    with define(f"slots: {{note: text, ok: bool}}\n{flows}\n{asks}", on_handoff).open() as desk:
        session = desk.session()
        for message in ("/StartFlow(f)", f"card {CARD} was lost", "/HumanHandoff()"):
            session.send(message)
    assert told[0].slots == {"note": "card *** was lost"} and CARD not in repr(told)


def test_an_export_has_no_secret_of_the_hosts_and_its_restored_session_no_mask():
    with bank([]).open() as desk:
        session = desk.session(variables={"api_key": "sk-9f8e7d6c", "plan": "gold"})
        session.send(UNLOCK)
        exported = session.export()
        assert "sk-9f8e7d6c" not in json.dumps(exported)
        assert desk.restore(exported, "copy").export()["settings"]["variables"] == {"plan": "gold"}


def test_a_comment_loses_a_security_code_but_no_phone_number_or_amount():
    with bank([]).open() as desk:
        session = desk.session()
        session.send(f"{CARD} 12/29 582")
        comment = session.rate(1, False, "typed 582 twice, lost $120, phone 4155550132").comment
    assert comment == "typed *** twice, lost $120, phone 4155550132"
