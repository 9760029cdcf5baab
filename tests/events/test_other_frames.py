"""Cards, proposals, sign-in and interviews wait on the same stack as flows."""

import pytest

from cuecard import Assistant, tool
from cuecard.testing.conversations.suite import own_tests, read_suite
from tests.transcript import Talk, define, said

NEWS = {"responses": {"utter_news": "It has shipped."}}
CARDS = """
slots: {title: {type: text}, price: {type: int}}
flows:
  sell: {description: Sell., steps: [{review: suggest, into: title, title: Headline}, {collect: price}]}
responses: {utter_ask_price: "How much?"}
"""


def writes(*turns):
    return [call.name for turn in turns for call in turn.tool_calls if call.write]


def retail(parcels, messages):
    """The example's first conversation, up to its sign-in question (1) or its confirmation (2)."""
    assistant = Assistant.load("retail", **NEWS)
    talk = Talk(assistant, clock=parcels.clock)
    for exchange in read_suite(own_tests(assistant.path)).conversations[0].exchanges[:messages]:
        talk(exchange.message, *exchange.commands or ())
    return talk


@pytest.mark.parametrize(("messages", "frame"), [(1, "pattern_sign_in"), (2, "pattern_tool_call")])
def test_a_sign_in_and_a_proposal_expire(parcels, messages, frame):
    talk = retail(parcels, messages)
    assert talk.turns[-1].stack[0].flow == frame
    parcels.wait(days=8)
    turn = talk("yes")
    assert turn.replies[0].text == "It has been a while, so I have closed your last request."
    assert (turn.stack, writes(turn)) == ([], [])


def test_a_proposal_is_put_again_after_an_event(parcels):
    talk = retail(parcels, 2)
    question = talk.turns[-1].replies[-1].text
    assert talk(None, notify={"say": "utter_news"}).text == f"It has shipped.\n{question}"
    assert writes(talk("yes")) == []
    assert writes(talk("yes"))


def test_an_interview_asks_again_after_an_event(parcels):
    talk = Talk(Assistant.load("intake", **NEWS), clock=parcels.clock)
    question = talk(None).replies[-1].text
    turn = talk(None, notify={"say": "utter_news"})
    assert (turn.replies[0].text, turn.replies[-1].text) == ("It has shipped.", question)


def test_an_accepted_card_that_was_saved_nowhere_is_named(parcels):
    @tool(read_only=True)
    def suggest():
        return "A fine lamp"

    talk = Talk(define(CARDS, suggest), clock=parcels.clock)
    talk("/StartFlow(sell)")
    assert said(talk("yes"))[-1] == "utter_ask_price"
    parcels.wait(days=8)
    assert talk(None, event="tick").text.endswith("Not saved: Headline.")
