import json
from datetime import datetime
from typing import Literal

import pytest

from cuecard import Assistant, Result, tool
from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk, called, said

NO_MATCH = "utter_no_relevant_answer_found"


def call(name, **args):
    return f"CallTool({name}, {json.dumps(args)})"


def pick(choice, quality="high", **keys):
    return {"choice": choice, "quality": quality, **keys}


@pytest.fixture
def bank():
    balances = {"checking": 1000, "savings": 7777}

    @tool(read_only=True)
    def balance(account: Literal["checking", "savings"]):
        return {"amount": balances[account], "owner": {}}

    @tool(read_only=True)
    def decide():
        return Result(responses=["Option A approved.", "Option B declined.", "Memo: {{ 7*7 }}"])

    def pay(to: str, amount: int):
        balances["checking"] -= amount
        return {"id": "P-1"}

    def refund(): ...

    assistant = Assistant(
        mode="strict",
        tools=[balance, decide, pay, refund],
        guidelines={
            "balance": {
                "condition": "They ask for a balance.",
                "action": "Look it up.",
                "tools": ["balance", "decide"],
            },
            "pay": {"condition": "They want to pay.", "action": "Pay.", "tools": "pay"},
            "refund": {"condition": "They want a refund.", "action": "Handle it.", "responses": "refunded"},
        },
        responses={
            "your_balance": "Your balance is ${balance.amount}.",
            "owner": "The balance belongs to {balance.owner.name}.",
            "paid": "Paid, with reference {pay.id}.",
            "refunded": {"text": "Your refund has been issued.", "requires": "refund.id"},
            "bad_value": {"template": "I cannot use {{ std.invalid_params.amount }} as an amount."},
        },
    )
    model = ScriptedModel()
    talk = Talk(assistant, model, local_reader=False)

    def send(message, *answers):
        model.add(*answers)
        turn = talk(message)
        model.assert_done()
        return turn

    send.model = model
    return send


def looks_up(*accounts):
    return plan(*(call("balance", account=account) for account in accounts), guidelines=["balance"])


def test_a_tools_field_fills_a_template_in_three_calls_at_most(bank):
    turn = bank("balance?", looks_up("checking"), plan(draft="You have $1000."), pick("your_balance"))
    assert (turn.text, turn.model_calls, turn.guidelines) == ("Your balance is $1000.", 3, ["balance"])


def test_with_no_data_behind_it_nothing_is_invented(bank):
    turn = bank("balance?", plan("Reply(your_balance)", draft="Your balance is $5."))
    assert said(turn) == [NO_MATCH]


def test_a_missing_nested_value_drops_its_response(bank):
    turn = bank(
        "whose?",
        looks_up("checking"),
        plan("Reply(owner)", draft="The balance belongs to you."),
        pick("owner"),
    )
    assert said(turn) == [NO_MATCH]


def test_an_old_balance_cannot_be_sent_after_a_write(bank):
    bank("balance?", looks_up("checking"), plan("Reply(your_balance)"))
    assert said(bank("again?", plan("Reply(your_balance)"))) == ["your_balance"]
    bank("pay Li 50", plan(call("pay", to="Li", amount=50), guidelines=["pay"]))
    assert said(bank("Yes", {"draft": "Paid, with reference P-1."})) == ["paid"]
    turn = bank("and now?", plan("Reply(your_balance)", draft="Your balance is $1000."), pick("your_balance"))
    assert said(turn) == [NO_MATCH]


def test_two_calls_of_one_tool_keep_their_values_apart(bank):
    both = plan("Reply(your_balance)", draft="Savings hold $7777 and checking $1000.")
    turn = bank(
        "both?", looks_up("checking", "savings"), both, pick("your_balance#1", follow_up="your_balance#2")
    )
    assert turn.text == "Your balance is $7777.\nYour balance is $1000."
    turn = bank("savings?", plan(draft="Savings hold $7777."), pick("your_balance#2"))
    assert said(turn) == [NO_MATCH]


def test_a_guidelines_response_still_needs_its_fields(bank):
    turn = bank(
        "refund me", plan("Reply(refunded)", draft="Your refund has been issued.", guidelines=["refund"])
    )
    assert said(turn) == [NO_MATCH]


@pytest.mark.parametrize(
    ("choice", "text"),
    [("tool#1", "Option A approved."), ("tool#2", "Option B declined."), ("tool#3", "Memo: {{ 7*7 }}")],
)
def test_a_tools_responses_each_have_an_id_and_are_text(bank, choice, text):
    turn = bank("well?", plan(call("decide"), guidelines=["balance"]), plan(draft="zzz"), pick(choice))
    assert [(reply.text, reply.source) for reply in turn.replies] == [(text, "tool")]


def test_only_the_tools_of_guidelines_that_apply_may_be_called(bank):
    assert called(bank("balance?", plan(call("balance", account="checking")))) == []
    assert called(bank("refund", plan(call("refund"), guidelines=["balance"]))) == []
    assert called(bank('/CallTool(balance, {"account": "checking"})')) == []


def test_a_write_needs_consent_and_runs_once(bank):
    turn = bank("pay Li 50", plan(call("pay", to="Li", amount=50), guidelines=["pay"]))
    assert (called(turn), turn.text) == ([], "Shall I go ahead and pay (to: Li, amount: 50)?")
    turn = bank(
        "yes but 60",
        plan("SetSlot(call_confirmed, true)", call("pay", to="Li", amount=60), guidelines=["pay"]),
    )
    assert (called(turn), turn.text) == ([], "Shall I go ahead and pay (to: Li, amount: 60)?")
    turn = bank("Yes", {"draft": None})
    assert ([c.args for c in turn.tool_calls], said(turn), turn.stack) == (
        [{"to": "Li", "amount": 60}],
        ["paid"],
        [],
    )


@pytest.mark.parametrize("refusal", ["No", "/CancelFlow()"])
def test_a_declined_write_is_dropped(bank, refusal):
    bank("pay Li 50", plan(call("pay", to="Li", amount=50), guidelines=["pay"]))
    turn = bank(refusal)
    assert (called(turn), said(turn), turn.stack) == ([], ["utter_call_declined"], [])


@pytest.mark.parametrize("amount", [None, 999])
def test_a_missing_or_untraceable_argument_is_asked_for(bank, amount):
    turn = bank(
        "pay Li", plan(call("pay", to="Li", amount=amount), guidelines=["pay"]), {"draft": "How much?"}
    )
    assert (called(turn), turn.text) == ([], "To do that I need your amount.")


def test_an_invalid_argument_blocks_the_call_and_fills_its_template(bank):
    answers = (
        plan(call("pay", to="Li", amount="heaps"), guidelines=["pay"]),
        {"draft": "I can't use heaps as an amount."},
    )
    turn = bank("pay Li heaps", *answers, pick("bad_value"))
    assert (called(turn), turn.text) == ([], "I cannot use heaps as an amount.")


def test_reads_chain_up_to_a_cap_and_in_one_time_zone():
    seen = []

    @tool(read_only=True)
    def step(number: int, since: datetime | None = None):
        seen.append(since)
        return {"next": number + 1, "at": "2027-03-01T00:00:00Z"}

    def eager(asked):
        number = len(seen) + 1
        since = {"since": "2027-03-01T08:00"} if seen else {}
        return (
            plan(call("step", number=number, **since), guidelines=["go"])
            if asked.task == "plan"
            else {"draft": "I can look no further."}
        )

    assistant = Assistant(
        timezone="Asia/Shanghai", tools=[step], guidelines={"go": {"condition": "Always.", "tools": "step"}}
    )
    turn = Talk(assistant, ScriptedModel(eager))("start at 1")
    assert (len(turn.tool_calls), turn.model_calls, turn.text) == (4, 5, "I can look no further.")
    assert seen[1].isoformat() == "2027-03-01T08:00:00+08:00"


def steered(guidelines, *answers, messages=("hello",)):
    with ScriptedModel(answers) as model:
        talk = Talk(Assistant(guidelines=guidelines), model)
        return [talk(message) for message in messages], [asked.prompt for asked in model.calls]


def test_a_guideline_steers_even_a_greeting_and_only_while_it_applies():
    guidelines = {"offer": {"condition": "The customer greets you.", "action": "Offer tea.", "once": True}}
    answers = [plan("ChitChat()", draft="Hello! Tea?", guidelines=["offer"])] * 2
    turns, prompts = steered(guidelines, *answers, messages=["hello", "hello"])
    assert [turn.guidelines for turn in turns] == [["offer"], []]
    assert (turns[0].text, "Offer tea" in prompts[1]) == ("Hello! Tea?", False)


def test_a_guideline_overrides_another_but_not_its_mode():
    guidelines = {"a": {"condition": "A.", "overrides": "b"}, "b": {"condition": "B.", "mode": "strict"}}
    [turn], _ = steered(guidelines, plan(draft="Anything.", guidelines=["b", "a"]))
    assert (turn.guidelines, said(turn)) == (["a"], [NO_MATCH])


def products(count, **keys):
    return {
        f"p{n}": {"condition": f"They ask about product {n}.", "action": f"Explain product {n}.", **keys}
        for n in range(count)
    }


def test_a_thousand_guidelines_add_no_call_and_keep_the_one_that_tightens():
    legal = {"legal": {"condition": "A lawyer is involved.", "mode": "strict"}}
    (few,), _ = steered(products(10) | legal, plan(draft="Sure."), messages=["tell me about product 7"])
    (many,), [prompt] = steered(
        products(1000) | legal, plan(draft="Sure."), messages=["tell me about product 777"]
    )
    assert many.model_calls == 1 and many.prompt_chars < 2 * few.prompt_chars
    assert "- p777:" in prompt and "- legal:" in prompt


def test_when_too_many_guidelines_tighten_to_be_shown_their_mode_applies():
    [turn], _ = steered(products(80, mode="strict"), plan(draft="Anything."))
    assert said(turn) == [NO_MATCH]


def test_the_shop_shows_all_three_modes():
    answers = {
        "hello": [
            plan("ChitChat()", draft="Hello! Off anywhere nice?", guidelines=["suggest_club"]),
            pick(None, "low"),
        ],
        "my tent leaks": [
            plan(draft="Sorry about the leak.", guidelines=["complaint"]),
            {"reply": "So sorry about the leak."},
        ],
        "I demand compensation": [
            plan(draft="Returns are open for 30 days.", guidelines=["refunds"]),
            pick("returns_policy"),
        ],
    }
    with ScriptedModel([answer for pair in answers.values() for answer in pair]) as model:
        turns = list(map(Talk(Assistant.load("shop"), model), answers))
    assert [(t.compositions[0].mode, t.replies[0].source) for t in turns] == [
        ("fluid", "generated"),
        ("composited", "generated"),
        ("strict", "template"),
    ]
