import asyncio
import textwrap
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.messages import AIMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langgraph.checkpoint.memory import InMemorySaver

from cuecard import Assistant, CuecardError, tool
from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk, called

THREAD = {"configurable": {"thread_id": "1"}}


@pytest.fixture(params=["sync", "async"])
def run(request):
    if request.param == "sync":
        return lambda runnable, *args, **options: runnable.invoke(*args, **options)
    return lambda runnable, *args, **options: asyncio.run(runnable.ainvoke(*args, **options))


def calls(name, text="", **args):
    return AIMessage(text, tool_calls=[{"name": name, "args": args, "id": f"call-{name}-{len(str(args))}"}])


def user(text):
    return {"messages": [("user", text)]}


@dataclass
class Who:
    customer: str


def test_an_assistant_is_a_step_of_a_chain(run):
    bank = Assistant.load("bank")
    with bank.open() as desk:
        chain = ChatPromptTemplate([("user", "{text}")]) | bank.as_runnable(desk) | StrOutputParser()
        config = {"configurable": {"thread_id": "1", "customer": "c1"}}
        run(chain, {"text": "send 50 dollars to Mia"}, config)
        assert run(chain, {"text": "yes"}, config).startswith("I sent $50.00 to Mia.")
        assert desk.sessions()[0].customer == "c1"
        with pytest.raises(CuecardError, match="thread_id"):
            run(chain, {"text": "hello"})


def test_as_a_tool_it_hears_the_customers_own_words_and_answers_directly(run):
    model = ScriptedModel(lambda call: calls("bank", message="yes"))
    agent = create_agent(
        model, [Assistant.load("bank").as_tool(name="bank")], checkpointer=InMemorySaver(), context_schema=Who
    )
    last = [
        run(agent, user(text), THREAD, context=Who("c1"))["messages"][-1].text
        for text in ("send 50 dollars to Mia", "no, 65", "yes")
    ]
    assert last[1].endswith("Send $65.00 to Mia from your checking account?") and last[2].startswith(
        "I sent $65.00"
    )
    assert len(model.calls) == 3


def test_a_yes_to_the_agents_own_question_is_not_consent(run):
    with ScriptedModel([calls("bank"), "Would you like a joke?", calls("bank")]) as model:
        agent = create_agent(
            model, [Assistant.load("bank").as_tool(name="bank")], checkpointer=InMemorySaver()
        )
        last = [
            run(agent, user(text), THREAD)["messages"][-1].text
            for text in ("send 50 dollars to Mia", "hm", "yes")
        ]
    assert "I sent" not in last[2] and last[2].endswith("account?")


def find_order(order_id: str):
    """Look up an order."""
    padding = {f"warehouse_bin_{n}": f"B{n}" for n in range(30)}
    return {"order_id": order_id, "total_price": Decimal("41.50"), "courier": "null", **padding}


def refund(order_id: str):
    """Refund an order."""
    return {"refunded": True}


def agent_with(answers, **keys):
    assistant = Assistant(tools=[tool(find_order, read_only=True), refund], currency="USD", **keys)
    model = ScriptedModel(answers)
    return create_agent(
        model,
        [find_order, refund],
        system_prompt="Returns take 30 days.",
        middleware=[assistant.as_middleware()],
    ), model


def test_middleware_focuses_results_and_has_a_wrong_fact_redrafted(run):
    answers = [
        calls("find_order", "It costs $1.", order_id="A7"),
        "It cost $99.",
        {"draft": "It cost $41.50. Returns take 30 days."},
    ]
    agent, model = agent_with(answers)
    _, asked, result, reply = run(agent, user("what was the total price of A7?"))["messages"]
    model.assert_done()
    assert result.text.index("41.50") < result.text.index("B2") and '"null"' not in result.text
    assert (asked.text, reply.text) == ("", "It cost $41.50. Returns take 30 days.")


def test_middleware_sends_only_approved_replies_even_to_the_stream():
    answers = [
        calls("find_order", order_id="A7"),
        "UNAPPROVED: that was $41.50",
        {"choice": "total", "quality": "high"},
    ]
    agent, _ = agent_with(
        answers,
        mode="strict",
        responses={"total": {"template": "The total is {{ find_order.total_price | money }}."}},
    )
    chunks = [
        message
        for message, _ in agent.stream(user("total of A7?"), stream_mode="messages")
        if message.type != "tool"
    ]
    assert "".join(message.text for message in chunks) == "The total is $41.50."


def test_middleware_lets_a_write_expire_what_was_read():
    answers = [
        calls("find_order", order_id="A7"),
        calls("refund", order_id="A7"),
        "You still owe $41.50.",
        {"draft": "It is refunded."},
    ]
    agent, _ = agent_with(answers)
    asked = agent.invoke(user("refund A7"))["messages"]
    assert agent.invoke({"messages": [*asked, ("user", "yes")]})["messages"][-1].text == "It is refunded."


def test_any_langchain_embeddings_replace_the_default():
    class Counting(DeterministicFakeEmbedding):
        queries: list = []  # noqa: RUF012

        def embed_query(self, text):
            self.queries.append(text)
            return super().embed_query(text)

    embeddings = Counting(size=16)
    assistant = Assistant(
        mode="strict", responses={"hours": "We open at 9."}, retrieval={"floor": -1}, embeddings=embeddings
    )
    talk = Talk(
        assistant,
        ScriptedModel([plan(draft="Nine."), {"choice": "hours", "quality": "high"}]),
        local_reader=False,
    )
    assert (talk("hours?").text, "Nine." in embeddings.queries) == ("We open at 9.", True)


SERVER = """
    from fastmcp import FastMCP

    server = FastMCP("stock")

    @server.tool
    def stock(item: str) -> dict:
        "How many of an item there are."
        return {"item": item, "count": 12}

    server.run(show_banner=False)
"""


@pytest.mark.filterwarnings("ignore:.*langchain.mcp")
def test_a_real_mcp_servers_tools_work_unchanged(tmp_path):
    from langchain.mcp import MCPAdapter

    (script := tmp_path / "server.py").write_text(textwrap.dedent(SERVER))

    async def converse():
        async with MCPAdapter(Path(script)) as server:
            [stock] = await server.list_tools()
            assistant = Assistant(
                tools=[tool(stock, read_only=True)],
                slots={"item": "text"},
                flows={
                    "count": {
                        "description": "Count.",
                        "steps": [{"collect": "item"}, {"action": "stock"}, {"action": "utter_count"}],
                    }
                },
                responses={"utter_ask_item": "Which?", "utter_count": "{stock.count} of {item}."},
            )
            async with assistant.open() as desk:
                return await desk.session().asend(
                    "tents", commands=["StartFlow(count)", "SetSlot(item, tents)"]
                )

    turn = asyncio.run(converse())
    assert (called(turn), turn.replies[0].text) == (["stock"], "12 of tents."), turn.errors
