import pytest

from cuecard import Assistant
from tests.transcript import Talk, said

PAY = ("pay Mia", "StartFlow(transfer_money)", "SetSlot(recipient, Mia)")


def test_a_person_gets_a_summary_and_the_assistant_is_silent_until_handed_back():
    received = []
    talk = Talk(Assistant.load("bank", on_handoff=received.append), customer="c7")
    talk(*PAY)
    assert said(talk("a person please", "HumanHandoff()")) == ["utter_human_handoff"]
    [handoff] = received
    assert (handoff.slots["recipient"], handoff.customer, handoff.flow) == ("Mia", "c7", "transfer_money")
    assert "transfer money" in handoff.summary and "a person please" in handoff.summary

    silent = talk("50")
    assert (silent.replies, silent.paused, silent.commands) == ([], True, [])
    assert [(r.text, r.source) for r in talk(None, human_reply="Hi {{ x }}").replies] == [
        ("Hi {{ x }}", "human")
    ]
    assert said(talk(None, event="hand_back")) == ["utter_handed_back", "utter_ask_amount"]


async def declines(handoff):
    return False


@pytest.mark.parametrize("handler", [None, declines, lambda handoff: 1 / 0])
def test_when_nobody_takes_over_the_flow_carries_on(handler):
    talk = Talk(Assistant.load("bank", on_handoff=handler))
    talk(*PAY)
    turn = talk("a person please", "HumanHandoff()", faults=True)
    assert (said(turn), turn.paused) == (["utter_human_handoff_not_available", "utter_ask_amount"], False)
