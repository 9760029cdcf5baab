import pytest

from cuecard import Assistant
from tests.transcript import Talk, called, said

NOT_DONE = "utter_not_done_yet"
TRANSFER = ("send 50 to Mia", "StartFlow(transfer_money)", "SetSlot(recipient, Mia)", "SetSlot(amount, 50)")
CONFIRM, DONE = "utter_confirm_transfer", "utter_can_do_something_else"


@pytest.fixture
def talk():
    return Talk(Assistant.load("bank"))


def transfers(talk):
    return [call.args for turn in talk.turns for call in turn.tool_calls if call.name == "transfer"]


@pytest.mark.parametrize(
    "messages",
    [
        ["send 50 dollars to Mia", "sorry, make that 65", "what's my balance?", "yes"],
        ["I'd like to pay Mia", "fifty", "actually 65", "how much do I have", "yep, go ahead"],
        ["transfer $65", "Mia", "when are you open?", "that's right"],
    ],
)
def test_with_no_model_a_correction_and_a_digression_end_in_one_transfer(talk, messages):
    for message in messages:
        talk(message)
    assert transfers(talk) == [{"recipient": "Mia", "amount": 65, "account": "checking"}]


def test_a_correction_rewinds_so_that_the_funds_are_checked_again(talk):
    talk(*TRANSFER)
    turn = talk("make it 9000", "SetSlot(amount, 9000)")
    assert said(turn) == [NOT_DONE, "utter_not_enough", "utter_ask_amount"]
    assert turn.slots["recipient"] == "Mia"
    talk("yes")
    assert not transfers(talk)


def test_answering_one_slot_while_correcting_another_is_still_validated(talk):
    talk("pay Mia", "StartFlow(transfer_money)", "SetSlot(recipient, Mia)")
    turn = talk("-5, and to Bob", "SetSlot(amount, -5)", "SetSlot(recipient, Bob)")
    assert said(turn) == ["utter_corrected_previous_input", "utter_bad_amount", "utter_ask_amount"]


def test_an_unchanged_value_is_not_a_correction(talk):
    talk(*TRANSFER)
    turn = talk("fifty", "SetSlot(amount, 50)")
    assert (said(turn), called(turn)) == ([NOT_DONE, CONFIRM], [])


def test_correcting_to_nothing_asks_again(talk):
    talk(*TRANSFER)
    assert said(talk("someone else", "SetSlot(recipient, null)")) == [NOT_DONE, "utter_ask_recipient"]


def test_a_digression_does_not_change_the_interrupted_flows_slots(talk):
    talk(*TRANSFER)
    turn = talk("my savings balance?", "StartFlow(check_balance)", "SetSlot(account, savings)")
    assert said(turn) == ["utter_balance", "utter_flow_continue_interrupted", NOT_DONE, CONFIRM]
    assert "savings" in turn.replies[0].text and "checking" in turn.replies[-1].text


def test_an_interrupted_flow_can_be_corrected_and_gone_back_to(talk):
    talk(*TRANSFER)
    talk("block a card", "StartFlow(block_card)")
    assert said(talk("make the transfer 70", "SetSlot(amount, 70)"))[-1] == "utter_ask_card"
    assert "$70.00" in talk("back to the transfer", "StartFlow(transfer_money)").replies[-1].text
    assert said(talk("yes"))[-1] == "utter_ask_card"


def test_what_is_done_cannot_be_corrected_or_cancelled(talk):
    talk(*TRANSFER)
    talk("yes")
    assert said(talk("make it 70", "SetSlot(amount, 70)")) == ["utter_already_done"]
    assert said(talk("cancel that", "CancelFlow()")) == ["utter_already_done"]
    assert len(transfers(talk)) == 1


def test_a_follow_up_runs_the_last_flow_again_with_the_rest_kept(talk):
    talk(*TRANSFER)
    assert said(talk("no")) == ["utter_not_sent", DONE]
    assert talk("make it 20", "SetSlot(amount, 20)").replies[-1].text.startswith("Send $20.00 to Mia")


def test_cancelling_is_announced_before_the_next_flow_runs(talk):
    talk(*TRANSFER)
    turn = talk("forget it, my balance", "CancelFlow()", "StartFlow(check_balance)")
    assert said(turn) == ["utter_flow_cancelled_rasa", "utter_balance", DONE]


def test_what_was_agreed_is_done_before_what_is_asked_next(talk):
    talk(*TRANSFER)
    turn = talk("yes, and what's my balance?", "SetSlot(confirm, true)", "StartFlow(check_balance)")
    assert (called(turn), turn.replies[1].text) == (
        ["transfer", "get_balance"],
        "Your checking balance is $2,350.00.",
    )


def test_a_clarification_offers_buttons_and_a_yes_to_it_is_not_consent(talk):
    talk(*TRANSFER)
    turn = talk("card", "Clarify(block_card, check_balance, nonsense)")
    assert [button.title for button in turn.buttons] == ["block a card", "check your balance"]
    assert said(talk("yes", "SetSlot(confirm, true)")) == ["utter_yes_too_early", CONFIRM]


def test_after_three_failed_asks_there_is_a_way_out(talk):
    talk("pay", "StartFlow(transfer_money)")
    turns = [talk("???", "CannotHandle()") for _ in range(6)]
    assert ["utter_stuck" in said(turn) for turn in turns] == [False, False, True] * 2
    assert talk(turns[-1].buttons[0].payload).flow is None


def test_repeating_says_the_last_replies_once(talk):
    first = talk("pay", "StartFlow(transfer_money)", "SetSlot(amount, 0)", "Reply(fees)")
    assert said(talk("pardon?", "RepeatLastBotMessages()")) == said(first) == ["fees", "utter_ask_recipient"]


@pytest.mark.parametrize(
    ("message", "reply"), [("", "empty"), (" \u200b", "empty"), ("x" * 2001, "too_long")]
)
def test_an_empty_or_overlong_message_loses_nothing(talk, message, reply):
    talk(*TRANSFER)
    assert said(talk(message)) == [f"utter_user_input_{reply}_error_rasa", NOT_DONE, CONFIRM]
    assert called(talk("yes")) == ["transfer"]


def test_the_assistant_greets_only_when_it_speaks_first(talk):
    assert (said(talk(None)), talk.turns[0].message, said(talk(None))) == (["utter_greet"], None, [])
    assert said(Talk(Assistant.load("bank"))("fees?", "Reply(fees)")) == ["fees"]


def test_an_overriding_pattern_can_ask_before_correcting():
    steps = [
        {
            "collect": "confirm_correction",
            "ask_before_filling": True,
            "next": [{"if": "slots.confirm_correction", "then": "do"}, {"else": "END"}],
        },
        {"id": "do", "action": "action_correct_flow_slot"},
    ]
    flows = {"pattern_correction": {"description": "Ask first.", "steps": steps}}
    talk = Talk(Assistant.load("bank", flows=flows, responses={"utter_ask_confirm_correction": "Change it?"}))
    talk(*TRANSFER)
    assert said(talk("65", "SetSlot(amount, 65)")) == [NOT_DONE, "utter_ask_confirm_correction"]
    assert "$50.00" in talk("no").text
    talk("65", "SetSlot(amount, 65)")
    assert "$65.00" in talk("yes").text and not transfers(talk)


def test_repairs_speak_the_assistants_language_or_the_customers():
    assert Talk(Assistant(language="zh"))("").text == "我收到的是一条空消息。"
    assert Talk(Assistant(additional_languages="zh"), locale="zh-CN")("").text == "我收到的是一条空消息。"
