"""An agent with cuecard's middleware, on the real OpenAI client."""

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage

from cuecard import Assistant, tool
from cuecard.testing import ScriptedModel
from tests.contract.server import Ended, RefusalError


def find_order(order_id: str) -> dict:
    """Look up an order."""
    return {"total": "41.50"}


def answer_of(model, tools=(), assistant=None, on_turn=None):
    agent = create_agent(model, tools, middleware=[(assistant or Assistant()).as_middleware(on_turn)])
    return agent.invoke({"messages": [("user", "what did A7 cost?")]})["messages"]


@pytest.mark.parametrize("how", ["capped", "filtered"])
def test_an_answer_that_did_not_end_normally_is_an_apology(server, how):
    server.script, turns = [Ended("You can return it, as long as it is not", how)], []
    if (type(server.provider).__name__, how) == ("Azure", "filtered"):
        with pytest.raises(ValueError, match="content filter"):  # Its client raises, middleware or none.
            answer_of(server.provider.model(server.url))
        return
    reply = answer_of(server.provider.model(server.url), on_turn=turns.append)[-1]
    assert reply.text == turns[0].text == "Sorry, something went wrong on my side. Please try again."
    assert "did not end normally" in turns[0].errors[0]


def test_a_call_that_was_cut_off_is_not_made_and_an_earlier_write_is_not_asked_for_again():
    paid = []

    @tool(confirm=False)
    def pay(amount: int) -> dict:
        """Pay."""
        paid.append(amount)
        return {"receipt": "R1"}

    def call(amount, finish):
        calls = [{"name": "pay", "args": {"amount": amount}, "id": str(amount)}]
        return AIMessage("", tool_calls=calls, response_metadata={"finish_reason": finish})

    reply = answer_of(
        ScriptedModel([call(20, "tool_calls"), call(6, "length")]), [pay], Assistant(tools=[pay])
    )[-1]
    assert (paid, "no need to repeat" in reply.text) == ([20], True)


def test_the_item_after_a_reasoning_item_is_sent_back_without_its_unchecked_text(start):
    server = start("Responses")

    def first(asked):
        server.script = [Ended("It came to 41.50.")]
        body = server.provider.write(Ended("It is surely 99.", "stop"), asked)
        body["output"].append(
            {
                "type": "function_call",
                "id": "fc_1",
                "call_id": "c1",
                "name": "find_order",
                "arguments": '{"order_id": "A7"}',
            }
        )
        return RefusalError(200, body)

    server.script = first
    messages = answer_of(server.provider.model(server.url), [find_order])
    assert [item.get("id") for item in server.asked[1].body["input"][1:4]] == ["rs_1", "msg_1", "fc_1"]
    assert (messages[-1].text, "surely" in str(messages)) == ("It came to 41.50.", False)
