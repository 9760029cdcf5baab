"""One conversation with a flow, a proposal, an open reply and an interview, through each provider's client.

The mock accepts only answers that fit the schema that it was sent.
"""

import json

from pydantic import BaseModel

from cuecard import Assistant
from tests.contract.server import Ended
from tests.transcript import Talk, called, said


class Visit(BaseModel):
    stars: int


def planned(*commands, **keys):
    return {"reasoning": "r", "commands": list(commands), **keys}


def proposed(*calls, **keys):
    calls = [{"tool": tool, "args": json.dumps(args)} for tool, args in calls]
    return {"reasoning": "r", "calls": calls, "more": False, "sign_in": False, **keys}


def play(server, talk):
    def say(message, *answers):
        server.script += answers
        turn = talk(message, faults=True)
        assert (server.broken_rules, server.script, turn.errors) == ([], [], [])
        return turn

    return say


def test_a_flow_a_proposal_an_open_reply_and_an_interview(server):
    survey = {"description": "Rate the shop.", "artifact": Visit}
    flow = {
        "description": "Ask for a catalogue.",
        "steps": [{"collect": "copies"}, {"action": "utter_posted"}],
    }
    retail = Assistant.load(
        "retail",
        slots={"copies": "int"},
        flows={"catalogue": flow},
        interviews={"survey": survey},
        responses={"utter_ask_copies": "How many?", "utter_posted": "{copies} are in the post."},
    )
    say = play(server, Talk(retail, server.provider.model(server.url), local_reader=False, customer="C-100"))

    start = {"command": "StartFlow", "name": "catalogue"}
    assert said(say("Could I get a catalogue?", proposed(commands=[start]))) == ["utter_ask_copies"]
    copies = {"command": "SetSlot", "name": "copies", "value": 65}
    assert say("65 of them", proposed(commands=[copies])).text.startswith("65 are in the post.")

    cancel = "cancel_order", {"order_id": "L-1002", "reason": "no longer needed"}
    assert said(say("Cancel L-1002, I no longer need it", proposed(cancel))) == ["utter_confirm_calls"]
    assert "cancel_order" not in called(say("Hm, let me think", proposed(draft="Take your time.")))
    assert "utter_done_cancel_order" in said(
        say("Yes, cancel it, since I have one already", proposed(accepts=[1]))
    )

    turn = say("What should I wash linen with?", proposed(draft="A mild soap and cool water are best."))
    assert (turn.replies[0].source, turn.replies[0].text) == (
        "generated",
        "A mild soap and cool water are best.",
    )

    start = {"command": "StartFlow", "name": "survey"}
    assert (
        say("I'd like to rate you", proposed(commands=[start]), planned(draft="How many stars?")).text
        == "How many stars?"
    )
    stars, end = (
        {"command": "UpdateField", "field": "stars", "value": 4},
        {"command": "EndInterview", "reason": "done"},
    )
    turn = say("4", planned(stars, end, draft="Thank you."), {"reasoning": "r"})
    assert turn.interview.result == Visit(stars=4)
    assert all(asked.schema and asked.cap for asked in server.asked)


def test_guidelines_their_tools_and_approved_replies_with_no_policy(server):
    say = play(server, Talk(Assistant.load("shop"), server.provider.model(server.url), local_reader=False))
    look = {"command": "CallTool", "tool": "find_order", "args": json.dumps({"order_id": "F-1042"})}
    answer = planned(
        {"command": "SearchAndReply"}, guidelines=["order_status"], draft="Your order is a tent."
    )
    assert called(say("What is in order F-1042?", planned(look, guidelines=["order_status"]), answer)) == [
        "find_order"
    ]

    refund = planned(
        {"command": "SearchAndReply"},
        guidelines=["refunds"],
        draft="Unused things can go back within 30 days.",
    )
    assert said(say("Can I get a refund?", refund, {"choice": "returns_policy", "quality": "high"})) == [
        "returns_policy"
    ]

    start = (
        {"command": "StartFlow", "flow": "track_order"},
        {"command": "SetSlot", "slot": "order_id", "value": "F-1042"},
    )
    assert said(say("Track F-1042", planned(*start)))[0] == "utter_tracking"


def test_a_filtered_draft_never_reaches_the_customer(server):
    cut = '{"reasoning":"r","commands":[{"command":"ChitChat"}],"draft":"Yes, it is safe to use a stove in a tent'
    server.script = lambda asked: Ended(cut, "filtered")
    talk = Talk(Assistant.load("shop"), server.provider.model(server.url), local_reader=False)
    assert said(talk("is it safe to use a stove in a tent?", faults=True)) == ["utter_internal_error_rasa"]
