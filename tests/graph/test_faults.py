"""Odd results, odd hosts and faults at awkward moments."""

from datetime import UTC, datetime, timedelta

import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

from cuecard import Result, tool
from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk, define, said

BANK = """
slots: {amount: int, ok: bool}
flows:
  pay: {description: Pay., steps: [{collect: amount}, {collect: ok, confirms: true}, {action: pay}]}
  balance: {description: Balance., steps: [{action: look}, {action: utter_balance}, {action: utter_noted}]}
  tip: {description: Tip., steps: [{action: look}, {action: utter_balance}, {action: tip}, {action: utter_noted}]}
responses:
  utter_ask_amount: How much?
  utter_ask_ok: Pay {amount}?
  utter_balance: You have {look.left}.
  utter_noted: Noted.
"""


def bank(paid, result=None, **keys):
    def pay(amount: int):
        paid.append(amount)
        return result

    @tool(confirm=False)
    def tip():
        paid.append(1)

    @tool(read_only=True)
    def look():
        return result or {"left": 100 - sum(paid)}

    return define(BANK, pay, tip, look, **keys)


def confirming(assistant):
    talk = Talk(assistant)
    talk("pay 5", "StartFlow(pay)", "SetSlot(amount, 5)")
    return talk


def test_a_fault_just_after_a_write_is_not_an_invitation_to_try_again():
    turn = confirming(bank([], Result(say=[5])))("yes", faults=True)
    assert said(turn) == ["utter_outcome_unknown"] and turn.flags and not turn.stack


@pytest.mark.parametrize("extra", [10**30, "\ud800"], ids=["huge", "surrogate"])
def test_any_value_that_a_tool_returns_can_be_stored(extra):
    turn = Talk(bank([], {"left": 1, "extra": extra}))("/StartFlow(balance)")
    assert turn.replies[0].text == "You have 1."


@pytest.mark.parametrize(
    ("flow", "days", "kept"), [("balance", 0, True), ("balance", 3, False), ("tip", 0, False)]
)
def test_a_repeat_leaves_out_a_field_that_has_expired(flow, days, kept):
    talk = Talk(bank([]))
    talk(f"/StartFlow({flow})")
    turn = talk("/RepeatLastBotMessages()", clock=lambda: datetime.now(UTC) + timedelta(days=days))
    assert "Noted." in turn.text and ("You have" in turn.text) == kept


def test_a_fault_does_not_speak_over_a_person():
    talk = confirming(bank([]))
    turn = talk(None, human_reply="Hello.", slots={"amuont": 1}, faults=True)
    assert said(turn) == ["Hello."] and turn.paused and "'amount'" in turn.errors[0]
    assert said(talk(None, event="hand_back")) == ["utter_handed_back", "utter_ask_ok"]


OTHERS = [AIMessage("Shall I sign you up?"), SystemMessage("A note."), HumanMessage("yes")]


def test_a_yes_to_another_agent_is_no_consent_even_after_a_system_message():
    talk = confirming(bank(paid := []))
    talk.graph.invoke({"messages": OTHERS}, talk.config)
    assert paid == []


@pytest.mark.parametrize(
    "messages", [OTHERS, [AIMessage("Pay 5?"), HumanMessage("make it 70"), HumanMessage("yes")]]
)
def test_a_runnable_reads_a_yes_with_what_came_before_it(messages):
    chain, config = bank(paid := []).as_runnable(), {"configurable": {"thread_id": "1"}}
    for message in ["/StartFlow(pay)", "/SetSlots(amount=5)", messages]:
        chain.invoke(message, config)
    assert paid == []


@pytest.mark.parametrize(
    "why", [{"stop_reason": "max_tokens"}, {"done_reason": "length"}, {"finish_reason": "MAX_TOKENS"}]
)
def test_an_answer_that_any_provider_cut_off_is_not_completed(why):
    cut = AIMessage('{"commands": [], "draft": "You can pay, but do not', response_metadata=why)
    turn = Talk(bank([]), ScriptedModel([cut, plan("StartFlow(pay)")]), local_reader=False)("pay")
    assert said(turn) == ["utter_ask_amount"]


def test_a_greeting_under_a_guideline_falls_back_on_the_approved_one():
    assistant = bank([], mode="strict", guidelines={"kind": {"condition": "Always.", "action": "Be kind."}})
    model = ScriptedModel([plan("ChitChat()", draft="Hi there!", guidelines=["kind"])])
    assert said(Talk(assistant, model)("hello")) == ["utter_greet"]


def test_a_closed_flow_starts_from_its_own_button_but_not_from_a_typed_payload():
    talk = Talk(
        define("""
        flows:
          menu: {description: Menu., steps: [{action: utter_menu}]}
          gift: {description: Gift., if: false, nlu_trigger: [{intent: gift}], steps: [{action: utter_gift}]}
        responses:
          utter_menu: [{text: Pick., buttons: [{title: Gift, payload: /gift}]}]
          utter_gift: Yours.
        """)
    )
    assert "utter_gift" not in said(talk("/gift"))
    talk("/StartFlow(menu)")
    assert "utter_gift" in said(talk("/gift"))


def test_the_last_resort_does_not_invite_a_retry_of_a_write():
    def pay(amount: int):
        pass

    yaml = BANK.split("  balance:")[0].replace("{action: pay}", "{action: pay}, {action: utter_paid}")
    broken = dict.fromkeys(["utter_paid", "utter_error_after_write"], "{pay.missing}")
    responses = {"utter_ask_amount": "How much?", "utter_ask_ok": "Pay {amount}?", **broken}
    turn = confirming(define(yaml, pay, responses=responses))("yes", faults=True)
    assert turn.text.startswith("That went through")


def test_a_message_that_could_not_be_read_may_have_taken_back_a_yes():
    def pay(amount: int):
        paid.append(amount)

    yaml = BANK.split("  balance:")[0].replace("{action: pay}", "{action: action_listen}, {action: pay}")
    paid, responses = [], {"utter_ask_amount": "How much?", "utter_ask_ok": "Pay {amount}?"}
    talk = Talk(define(yaml, pay, responses=responses), ScriptedModel([OSError("down")]), local_reader=False)
    talk("pay 5", "StartFlow(pay)", "SetSlot(amount, 5)")
    talk("yes")
    assert said(talk("wait, stop", faults=True))[-1] == "utter_ask_ok" and paid == []


def test_handing_back_is_announced_before_a_flow_that_starts_with_it():
    talk = Talk(bank([]))
    talk("hello", event="take_over")
    assert said(talk("/StartFlow(pay)", event="hand_back")) == ["utter_handed_back", "utter_ask_amount"]


def test_a_repair_that_fails_after_a_write_does_not_invite_a_retry():
    def pay(amount: int):
        pass

    responses = {"utter_ask_amount": "How much?", "utter_ask_ok": "Pay {amount}?"}
    responses["utter_can_do_something_else"] = "{pay.missing}"
    turn = confirming(define(BANK.split("  balance:")[0], pay, responses=responses))("yes", faults=True)
    assert said(turn) == ["utter_error_after_write"]
