import re

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from cuecard import Assistant


@pytest.mark.parametrize(
    "messages",
    [
        "send 50 dollars to Mia | sorry, make that 65 | what's my balance? | yes",
        "plz transfr 50 to mia | not 50 but 65 | hang on whats my balence | yeah do it",
        "I owe Mia 50 bucks, can you pay her | never mind, make it 65 | how much do i have | that's correct",
        "make a transfer | to mia please | fifty | bump it to 65 | balance? | yes, send it",
    ],
)
def test_a_corrected_transfer_is_sent_once_with_no_model(messages):
    turns = []
    graph = Assistant.load("bank").compile(checkpointer=InMemorySaver(), on_turn=turns.append)
    for message in messages.split(" | "):
        graph.invoke({"messages": [("user", message)]}, {"configurable": {"thread_id": messages}})
    calls = [call for turn in turns for call in turn.tool_calls if call.name != "check_funds"]
    assert [call.name for call in calls] == ["get_balance", "transfer"]
    assert (calls[1].args["recipient"].title(), float(calls[1].args["amount"])) == ("Mia", 65)


@pytest.mark.parametrize(
    "message",
    [
        "I need to pay my bill, account 40718265",
        "pay my bill, phone 4155550132",
        "pay my bill, my account is 40718265",
    ],
)
def test_a_figure_that_one_slots_name_announces_fills_no_other(message):
    bills = Assistant(
        slots={
            "account": {"type": "pattern", "pattern": r"\d{8}", "label": "account number"},
            "amount": {"type": "float", "description": "Dollars to pay"},
            "expiry": "text",
            "phone": {"type": "phone", "region": "US"},
        },
        responses={
            f"utter_ask_{slot}": f"Which {slot}?" for slot in ("account", "amount", "expiry", "phone")
        },
        flows={
            "pay": {
                "description": "Pay a bill.",
                "examples": ["I want to pay my bill"],
                "steps": [{"collect": slot} for slot in ("account", "amount", "expiry", "phone")],
            }
        },
    )
    with bills.open() as desk:
        turn = desk.session().send(message)
    assert turn.flow == "pay" and not re.search("amount|expiry", str(turn.commands))
