"""A tool that calls `interrupt()`, and where a plain graph keeps its journal."""

import asyncio

import pytest
from langchain_core.tools import tool as langchain_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, interrupt

from cuecard import Refusal
from cuecard.desk import Checkpointer
from tests.graph.test_pausing import PAYING, THREAD, said_last, say
from tests.transcript import define

ONLY_PAYING = "\n".join(line for line in PAYING.splitlines() if "balance" not in line)


def approving(paid, kind="sync"):
    def pay(amount: int):
        """Pay."""
        if not interrupt({"approve": amount}):
            raise Refusal("A supervisor said no.")
        paid.append(amount)
        return {"id": "P1"}

    async def waiting(amount: int):
        return pay(amount)

    waiting.__name__ = "pay"
    return define(ONLY_PAYING, {"sync": pay, "async": waiting, "langchain": langchain_tool(pay)}[kind])


def until_it_waits(graph):
    for text in ("/StartFlow(pay)", "5"):
        say(graph, text)
    output = graph.invoke({"messages": [("user", "yes")]}, THREAD)
    assert [each.value for each in output["__interrupt__"]] == [{"approve": 5}]


@pytest.mark.parametrize("kind", ["sync", "async", "langchain"])
@pytest.mark.parametrize("style", ["sync", "async"])
@pytest.mark.parametrize("home", ["assistant", "store", "database"])
def test_a_supervisor_approves_a_write(kind, style, home):
    options = {
        "checkpointer": Checkpointer() if home == "database" else InMemorySaver(),
        "store": InMemoryStore() if home == "store" else None,
    }
    until_it_waits(approving(paid := [], kind).compile(**options))
    graph, answer = approving(paid, kind).compile(**options), Command(resume=True)
    assert paid == []
    output = graph.invoke(answer, THREAD) if style == "sync" else asyncio.run(graph.ainvoke(answer, THREAD))
    assert (said_last(output)[0], paid) == ("Paid as P1.", [5])


def test_a_supervisor_refuses_it():
    until_it_waits(graph := approving(paid := []).compile(checkpointer=InMemorySaver()))
    assert (said_last(graph.invoke(Command(resume=False), THREAD))[0], paid) == ("A supervisor said no.", [])


@pytest.mark.parametrize("saver", [InMemorySaver, Checkpointer])
def test_another_message_does_not_lose_the_request(saver):
    until_it_waits(graph := approving(paid := []).compile(checkpointer=saver()))
    assert "__interrupt__" in graph.invoke({"messages": [("user", "hello?")]}, THREAD)
    replies = said_last(graph.invoke(Command(resume=True), THREAD))
    assert (replies[0], "haven't read it" in replies[-1], paid) == ("Paid as P1.", True, [5])


@pytest.mark.parametrize("saver", [InMemorySaver, Checkpointer])
def test_a_host_resumes_into_its_subgraph(saver):
    builder = StateGraph(MessagesState).add_node("bank", approving(paid := []).compile())
    until_it_waits(host := builder.add_edge(START, "bank").compile(checkpointer=saver()))
    assert (said_last(host.invoke(Command(resume=True), THREAD))[0], paid) == ("Paid as P1.", [5])
    assert say(host, "/StartFlow(pay)") == ["How much?"]


@pytest.mark.parametrize("store", [None, "same", "new"])
def test_a_yes_replayed_on_a_newly_compiled_graph_pays_once(store):
    def pay(amount: int):
        paid.append(amount)
        return {"id": "P1"}

    def assistant():
        return define(ONLY_PAYING, pay)

    paid, saver, first, kept = [], InMemorySaver(), assistant(), store and InMemoryStore()
    graph = first.compile(checkpointer=saver, store=kept)
    for text in ("/StartFlow(pay)", "5"):
        say(graph, text)
    asked = graph.get_state(THREAD).config
    say(graph, "yes")
    if store == "same":
        again = assistant().compile(checkpointer=saver, store=kept)
    else:
        again = first.compile(checkpointer=saver, store=store and InMemoryStore())
    assert (say(again, "yes", asked)[0], paid) == ("Paid as P1.", [5])
