from datetime import UTC, datetime, timedelta

import pytest

from cuecard import Refusal, Result, tool
from cuecard.core.record import Reply
from tests.transcript import Talk, called, define, said

ACCOUNT = """
slots: {frozen: bool, amount: int}
flows:
  check: {description: Check., steps: [{action: status}]}
  toggle: {description: Freeze or thaw., steps: [{action: toggle}]}
  pay: {description: Pay., if: GUARD, steps: [{collect: amount}, {action: pay}]}
responses: {utter_ask_amount: "How much?"}
"""
PAY = ("pay 5", "StartFlow(pay)", "SetSlot(amount, 5)")


def later():
    return datetime.now(UTC) + timedelta(hours=1)


@pytest.fixture(params=["not status.frozen", "not slots.frozen"])
def account(request):
    state = {"frozen": False, "error": None}

    @tool(read_only=True)
    def status():
        if state["error"]:
            raise state["error"]
        return Result({"frozen": state["frozen"]}, slots={"frozen": state["frozen"]})

    @tool(confirm=False)
    def toggle(frozen: bool):
        state["frozen"] = not frozen

    @tool(confirm=False)
    def pay():
        pass

    talk = Talk(define(ACCOUNT.replace("GUARD", request.param), status, toggle, pay))
    talk("check", "StartFlow(check)")
    return talk, state


def test_a_guard_reads_again_after_a_write_and_an_old_no_locks_nobody_out(account):
    talk, _ = account
    talk("freeze", "StartFlow(toggle)")
    turn = talk(*PAY)
    assert (called(turn), said(turn), turn.stack) == (["status"], ["utter_cannot_handle"], [])
    talk("thaw", "StartFlow(toggle)")
    assert called(talk("pay")) == ["status"]
    assert called(talk("5")) == ["pay"]


def test_a_guard_reads_again_only_once_its_field_is_old(account):
    talk, state = account
    assert said(talk("pay", "StartFlow(pay)")) == ["utter_ask_amount"] and not called(talk.turns[-1])
    talk("stop", "CancelFlow()")
    state["frozen"] = True
    assert called(talk(*PAY, clock=later)) == ["status"]


def test_a_queued_flow_is_checked_when_its_turn_comes(account):
    talk, _ = account
    assert called(talk("freeze, and pay 5", "StartFlow(toggle)", *PAY[1:])) == ["toggle", "status"]


@pytest.mark.parametrize(
    ("flow", "replies"),
    [
        ("toggle", ["utter_inform_flow_gone", "utter_can_do_something_else"]),
        ("check", ["utter_flow_continue_interrupted", "utter_ask_amount"]),
    ],
)
def test_an_interrupted_flow_resumes_only_if_its_guard_still_holds(account, flow, replies):
    talk, _ = account
    talk("pay", "StartFlow(pay)")
    assert said(talk("first this", f"StartFlow({flow})")) == replies


@pytest.mark.parametrize("error", [RuntimeError("down"), Refusal("Not now.")])
def test_a_flow_does_not_start_while_its_guard_cannot_be_read(account, error):
    talk, state = account
    state["error"] = error
    for _ in range(2):
        turn = talk(*PAY, clock=later, faults=True)
        assert (called(turn), turn.stack) == (["status"], [])
    state["error"] = None
    assert called(talk(*PAY, clock=later)) == ["status", "pay"]


SHOP = """
slots: {wallet: text, ok: bool}
flows:
  buy:
    description: Buy.
    steps:
      - action: wallets
      - {collect: wallet, options: {from: wallets.all, value: id, label: "{{ item.id }} with {{ item.left }}"}}
      - {collect: ok, confirms: true}
      - action: buy
      - action: utter_paid
  tip: {description: Tip., steps: [{action: tip}]}
responses:
  utter_ask_wallet: Which?
  utter_ask_ok: Pay by {labels.wallet}?
  utter_paid: Paid by {labels.wallet}.
"""


@pytest.fixture
def shop():
    left, say = {"voucher": 90, "card": 500}, []

    @tool(read_only=True)
    def wallets():
        return {"all": [{"id": name, "left": amount} for name, amount in left.items() if amount]}

    @tool(confirm=False)
    def tip():
        left["voucher"] -= 10

    def buy(wallet: str):
        left[wallet] -= 10
        return Result(say=say)

    talk = Talk(define(SHOP, wallets, tip, buy))
    talk("buy by voucher", "StartFlow(buy)", "SetSlot(wallet, voucher)")
    return talk, left, say


def test_a_confirmation_and_a_receipt_show_the_label_as_it_is_after_a_write(shop):
    talk, _, _ = shop
    assert talk("a tip", "StartFlow(tip)").replies[-1].text == "Pay by voucher with 80?"
    assert talk("yes").replies[0].text == "Paid by voucher with 70."


def test_time_makes_a_label_old_in_a_repeat_and_in_a_correction(shop):
    talk, left, _ = shop
    left["voucher"] = 40
    assert talk("what?", "RepeatLastBotMessages()", clock=later).replies[-1].text == "Pay by voucher with 40?"
    left["card"] = 7
    turn = talk("the card", "SetSlot(wallet, card)", clock=lambda: later() + timedelta(hours=1))
    assert [r.text for r in turn.replies] == [
        "OK, I've changed the wallet to card with 7.",
        "I haven't gone ahead yet.",
        "Pay by card with 7?",
    ]


def test_a_choice_that_has_gone_is_asked_for_before_the_confirmation(shop):
    talk, left, _ = shop
    left["voucher"] = 10
    turn = talk("a tip", "StartFlow(tip)")
    assert said(turn)[-2:] == ["utter_option_gone", "utter_ask_wallet"]
    assert [button.title for button in turn.buttons] == ["card with 500"]


def test_a_choice_that_the_flows_own_write_used_up_keeps_its_label(shop):
    talk, left, _ = shop
    left["voucher"] = 10
    talk("yes")
    assert talk("yes").replies[0].text == "Paid by voucher with 10."


def test_a_response_that_the_write_names_shows_no_old_label(shop):
    talk, _, say = shop
    say.append(Reply(text="", response="utter_paid"))
    assert talk("yes").replies[0].text == "Paid by voucher."


def test_a_list_that_is_filled_anew_for_another_choice_does_not_reword_the_first():
    trip = """
    slots: {out: text, back: text}
    flows:
      fly:
        description: Fly.
        steps:
          - {action: search, args: {day: {value: Monday}}}
          - {collect: out, options: {from: search.flights, value: id, label: about}}
          - {action: search, args: {day: {value: Friday}}}
          - {collect: back, options: {from: search.flights, value: id, label: about}}
          - action: utter_trip
    responses: {utter_ask_out: "Out?", utter_ask_back: "Back?", utter_trip: "{labels.out}; {labels.back}"}
    """

    @tool(read_only=True)
    def search(day: str):
        return {"flights": [{"id": "F1", "about": f"the one of {day}"}]}

    turn = Talk(define(trip, search))("fly F1", "StartFlow(fly)", "SetSlot(out, F1)", "SetSlot(back, F1)")
    assert turn.replies[0].text == "the one of Monday; the one of Friday"
