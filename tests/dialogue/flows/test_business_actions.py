"""Records, live choices and preconditions, on small assistants of their own."""

import json
from datetime import date

import pytest
from pydantic import BaseModel, model_validator

from cuecard import Assistant, DefinitionError, Result, tool
from cuecard.testing import ScriptedModel, plan

CONFIRM = {"collect": "ok", "confirms": True}


class Stay(BaseModel):
    guest: str
    first: date
    last: date

    @model_validator(mode="after")
    def _in_order(self):
        if self.first > self.last:
            raise ValueError("It ends before it starts.")
        return self


@pytest.fixture
def talk():
    desks = []

    def start(slots, steps, tools=(), model=None, responses=None, **keys):
        questions = {f"utter_ask_{name}": f"Which {name}?" for name in slots}
        assistant = Assistant(
            slots={**slots, "ok": "bool"},
            flows={"order": {"description": "Place an order.", "steps": steps}},
            responses={**questions, "utter_ask_ok": "Go ahead?", **(responses or {})},
            tools=tools,
            **keys,
        )
        desks.append(assistant.open(model))
        return desks[-1].session(customer="ana")

    yield start
    for desk in desks:
        desk.close()


def said(turn):
    assert not turn.errors
    return [reply.response for reply in turn.replies]


def shop(talk, slot="text", stock=None, **keys):
    stock, orders = stock or {"t1": "Green tea", "t2": "Black tea", "c1": "Coffee"}, []

    @tool(read_only=True)
    def menu():
        return {"drinks": [{"id": id, "name": name} for id, name in stock.items()]}

    def place(drink):
        orders.append(drink)

    choice = {"collect": "drink", "options": {"from": "menu.drinks", "value": "id", "label": "name"}}
    steps = [{"action": "menu"}, choice, CONFIRM, {"action": "place"}]
    responses = {"utter_ask_ok": "Order {labels.drink}?"}
    return talk({"drink": slot}, steps, [menu, place], responses=responses, **keys), orders


def test_two_fields_that_a_validator_ties_together_are_corrected_at_once(talk):
    session = talk({"stay": {"type": "record", "model": Stay}}, [{"collect": "stay"}, CONFIRM])
    session.send("/StartFlow(order)")
    assert said(session.send('/SetSlot(stay, {"first": "2031-01-01", "last": "2031-01-03"})')) == [
        "utter_need_part"
    ]
    session.send("Ana Diaz")
    assert said(session.send("/SetSlot(stay.first, 2031-02-01)"))[0] == "utter_slot_rejection"
    turn = session.send('/SetSlot(stay, {"first": "2031-02-01", "last": "2031-02-03"})')
    assert turn.slots["stay"] == {"guest": "Ana Diaz", "first": "2031-02-01", "last": "2031-02-03"}


def test_a_prefilled_record_meets_the_validators_too(talk):
    session = talk({"stay": {"type": "record", "model": Stay}}, [{"collect": "stay"}, CONFIRM])
    stay = {"guest": "Ana", "first": "2031-01-05", "last": "2031-01-03"}
    turn = session.send("/StartFlow(order)", slots={"stay": stay})
    assert said(turn) == ["utter_need_part"]
    assert "last" not in turn.slots["stay"]


def test_a_list_that_is_too_short_keeps_its_items_and_asks_for_more(talk):
    session = talk({"names": {"type": "list", "min_items": 2}}, [{"collect": "names"}, CONFIRM])
    session.send("/StartFlow(order)")
    assert said(session.send("Priya")) == ["utter_need_item"]
    turn = session.send("Omar")
    assert (said(turn), turn.slots["names"]) == (["utter_ask_ok"], ["Priya", "Omar"])
    assert said(session.send("/RemoveItem(names, 1)"))[-1] == "utter_need_item"


def test_an_item_that_two_fit_is_not_removed(talk):
    session = talk({"names": "list"}, [{"collect": "names"}, CONFIRM])
    session.send("/StartFlow(order)")
    session.send('/SetSlot(names, ["Ana Diaz", "Ben Diaz"])')
    turn = session.send("/RemoveItem(names, Diaz)")
    assert (said(turn)[0], len(turn.slots["names"])) == ("utter_no_such_item", 2)


def test_a_list_takes_only_options_and_each_once(talk):
    session, orders = shop(talk, "list")
    session.send("/StartFlow(order)")
    assert said(session.send('/SetSlot(drink, ["t1", "beer"])'))[0] == "utter_not_an_option"
    session.send("Coffee")
    session.send("/AddItem(drink, black)")
    session.send("/AddItem(drink, t2)")
    session.send("/AddItem(drink, t1)")
    assert session.send("/RemoveItem(drink, green)").replies[-1].text == "Order Coffee and Black tea?"
    session.send("yes")
    assert orders == [["c1", "t2"]]


def test_a_prefilled_value_must_be_an_option(talk):
    session, _ = shop(talk)
    assert said(session.send("/StartFlow(order)", slots={"drink": "beer"})) == [
        "utter_not_an_option",
        "utter_ask_drink",
    ]


def test_a_correction_that_is_no_option_keeps_the_choice(talk):
    session, _ = shop(talk)
    session.send("/StartFlow(order)")
    session.send("the second one")
    assert session.send("/SetSlot(drink, tea)").replies[-1].text == "Order Black tea?"


def test_an_earlier_choice_is_corrected_by_description_with_no_model(talk):
    session, _ = shop(talk)
    session.send("/StartFlow(order)")
    session.send("the second one")
    assert session.send("no, the green one").replies[-1].text == "Order Green tea?"


def test_a_choice_that_has_gone_by_the_yes_is_asked_again(talk):
    stock = {"t1": "Green tea", "t2": "Black tea"}
    session, orders = shop(talk, stock=stock)
    session.send("/StartFlow(order)")
    session.send("Green tea")
    del stock["t1"]
    turn = session.send("yes")
    assert (said(turn), orders) == (["utter_not_done_yet", "utter_option_gone", "utter_ask_drink"], [])
    assert "Green tea" in turn.replies[1].text


def test_a_label_that_has_changed_by_the_yes_voids_consent(talk):
    stock = {"t1": "Tea, $2", "c1": "Coffee, $3"}
    session, orders = shop(talk, stock=stock)
    session.send("/StartFlow(order)")
    session.send("the first one")
    stock["t1"] = "Tea, $4"
    assert (session.send("yes").replies[-1].text, orders) == ("Order Tea, $4?", [])


@pytest.mark.parametrize(
    ("word", "expected"), [("all", ["t1", "t2", "c1"]), ("both", []), ("c1 and t1", ["c1", "t1"])]
)
def test_all_is_a_run_for_each_option_and_both_needs_exactly_two(talk, word, expected):
    session, orders = shop(talk)
    session.send(f"order {word} drinks", commands=["StartFlow(order)", f"SetSlot(drink, {word})"])
    for count in range(3):
        assert orders == expected[:count]
        session.send("yes", id=str(count))
    assert orders == expected


def test_a_models_both_counts_in_any_language():
    options = {"collect": "drink", "options": {"from": "menu.drinks"}}
    flow = {"description": "点饮料。", "steps": [{"action": "menu"}, options, {"collect": "size"}]}

    @tool(read_only=True)
    def menu():
        return {"drinks": ["绿茶", "咖啡"]}

    assistant = Assistant(
        language="zh",
        slots={"drink": "text", "size": "text"},
        flows={"order": flow},
        responses={"utter_ask_drink": "哪种？", "utter_ask_size": "多大？"},
        tools=[menu],
    )
    with assistant.open() as desk:
        turn = desk.session().send("两种都要", commands=["StartFlow(order)", "SetSlot(drink, both)"])
    assert (said(turn)[-1], len(turn.stack)) == ("utter_ask_size", 2)


def test_both_at_a_later_question_starts_no_second_run():
    with Assistant.load("airline").open() as desk:
        session = desk.session(customer="mia")
        session.send("add 1 bag to RS1001")
        turn = session.send("pay with both", commands=["SetSlot(payment, both)"])
    assert (said(turn)[0], len(turn.stack)) == ("utter_not_an_option", 1)


def test_a_model_gives_records_as_json_and_corrects_by_path(talk):
    stay = json.dumps({"guest": "Ana Diaz", "first": "2031-01-01"})
    commands = [
        {"command": "StartFlow", "flow": "order"},
        {"command": "SetSlot", "slot": "stays", "value": [stay]},
    ]
    answers = [
        {"reasoning": "", "commands": commands, "draft": None},
        plan("SetSlot(stays.1.last, 2031-01-04)"),
    ]
    with ScriptedModel(answers) as model:
        slots = {"stays": {"type": "list", "items": {"type": "record", "model": Stay}}}
        session = talk(slots, [{"collect": "stays"}, CONFIRM], model=model)
        session.send("Ana Diaz will grace you from 2031-01-01, hopefully")
        turn = session.send("hmm, she jets off around 2031-01-04, I gather")
    assert turn.slots["stays"] == [{"guest": "Ana Diaz", "first": "2031-01-01", "last": "2031-01-04"}]
    assert "last (date)" in model.calls[0].prompt
    assert "Waiting for slot stays.1.last" in model.calls[1].prompt


def guarded(talk, condition, account):
    paid = []

    @tool(read_only=True)
    def status():
        return Result({"active": account["active"]}, slots={"active": account["active"]})

    @tool(requires=[{"if": condition}], bind={"who": "std.customer.id"})
    def pay(who: str):
        paid.append(who)

    steps = [{"action": "status", "as": "seen"}, CONFIRM, {"action": "pay"}]
    guidelines = {"pay": {"condition": "They want to pay.", "tools": ["pay"]}}
    return talk({"active": "bool"}, steps, [status, pay], guidelines=guidelines), paid


@pytest.mark.parametrize(
    "route", [["StartFlow(order)"], ["ApplyGuideline(pay)", 'CallTool(pay, {"who": "ben"})']]
)
@pytest.mark.parametrize("active", [True, False])
@pytest.mark.parametrize("condition", ["status.active", "seen.active", "slots.active", "function"])
def test_a_precondition_is_read_afresh_at_the_call(talk, condition, active, route):
    account = {"active": True}
    rule = (lambda who: who == "ana" and account["active"]) if condition == "function" else condition
    session, paid = guarded(talk, rule, account)
    session.send("/StartFlow(order)")
    session.send("/CancelFlow()")
    session.send("pay for ben", commands=route)
    account["active"] = active
    turn = session.send("yes")
    assert paid == ["ana"] * active
    assert ("utter_refused" in said(turn)) is not active


@pytest.mark.parametrize("condition", ["not status.blocked", lambda: 1 / 0, lambda: "yes", lambda: None])
def test_a_precondition_that_cannot_be_established_does_not_hold(talk, condition):
    session, paid = guarded(talk, condition, {"active": True})
    session.send("/StartFlow(order)")
    turn = session.send("yes")
    assert (paid, turn.tool_calls[-1].name) == ([], "pay")


def test_a_read_that_is_refreshed_meets_its_precondition_again(talk):
    account, reads = {"active": True}, []

    @tool(read_only=True, requires=[{"if": lambda: account["active"]}])
    def price():
        reads.append(1)
        return {"total": 5}

    def pay():
        raise AssertionError

    steps = [{"action": "price"}, CONFIRM, {"action": "pay"}]
    session = talk({}, steps, [price, pay], responses={"utter_ask_ok": "Pay {price.total}?"})
    session.send("/StartFlow(order)")
    account["active"] = False
    assert (said(session.send("yes"))[0], reads) == ("utter_refused", [1])


@pytest.mark.parametrize(("active", "attempts"), [(True, 2), (False, 1)])
def test_a_write_whose_outcome_is_unknown_is_replayed_only_if_it_is_still_allowed(talk, active, attempts):
    account, tried = {"active": True}, []

    @tool(idempotent=True, requires=[{"if": lambda: account["active"]}])
    def pay():
        tried.append(1)
        raise ConnectionError

    session = talk({}, [CONFIRM, {"action": "pay"}], [pay])
    session.send("/StartFlow(order)")
    session.send("yes")
    session.rewind(1)
    account["active"] = active
    session.send("yes")
    assert len(tried) == attempts


TOOLS = """
from cuecard import tool

@tool(read_only=True)
def menu(): ...

@tool(read_only=True)
def stock(shelf: str): ...

def place(drink: str, who: str = ""): ...
"""


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (
            "tools: {place: {requires: [{if: menu.open, utter: utter_shut}]}}",
            "There is no response 'utter_shut'",
        ),
        ("tools: {place: {requires: [{if: args.drnk}]}}", "Did you mean 'drink'"),
        ("tools: {place: {requires: [{if: place.done}]}}", "cannot call 'place'"),
        ("tools: {place: {requires: [{if: stock.left}]}}", "Nothing supplies the argument 'shelf'"),
        ("tools: {place: {requires: [{if: menu.open +* 2}]}}", "no arithmetic"),
        ("tools: {place: {bind: {who: slots.drink}}}", "std.customer.id"),
        ("tools: {place: {bind: {whom: std.customer.id}}}", "Did you mean 'who'"),
        ("slots: {guest: {type: record, model: Guest}}", "Guest"),
        ("slots: {guests: {type: list, min_items: 5, max_items: 2}}", "Swap them"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_line(tmp_path, line, cause):
    (tmp_path / "tools.py").write_text(TOOLS)
    (tmp_path / "assistant.yml").write_text(f"name: Shop\n{line}\n")
    with pytest.raises(DefinitionError) as raised:
        Assistant.load(tmp_path)
    assert cause in str(raised.value)
    assert "assistant.yml:2" in str(raised.value)
