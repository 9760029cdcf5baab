"""The session follows its host through pauses, forks and trimmed messages."""

import asyncio

import pytest
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from cuecard.desk import Checkpointer
from tests.graph.test_pausing import THREAD, paying, said_last, say

ANN = {"customer": "ann"}


@pytest.fixture(params=[InMemorySaver, Checkpointer])
def host_of(request):
    def build(graph, *others, **options):
        builder = StateGraph(MessagesState).add_sequence([("bank", graph), *others]).add_edge(START, "bank")
        return builder.compile(checkpointer=request.param(), **options)

    return build


@pytest.mark.parametrize("style", ["sync", "async"])
def test_a_host_that_pauses_before_it_gets_an_answer_on_resuming(host_of, style):
    host = host_of(paying(paid := []).compile(), interrupt_before=["bank"])
    run = host.invoke if style == "sync" else lambda *a, **k: asyncio.run(host.ainvoke(*a, **k))
    for text in ("/StartFlow(pay)", "5", "yes"):
        say(host, text)
        output = run(None, THREAD, context=ANN)
    assert (said_last(output)[0], paid) == ("Paid as P1.", [("ann", 5)])


@pytest.mark.parametrize("node", ["execute", "adapter", "send"])
def test_it_pauses_inside_a_turn(host_of, node):
    host = host_of(paying(paid := []).compile(interrupt_before=[node]))
    for text in ("/StartFlow(pay)", "5", "yes"):
        say(host, text)
        while host.get_state(THREAD).next:
            output = host.invoke(None, THREAD, context=ANN)
    assert (said_last(output)[0], len(paid)) == ("Paid as P1.", 1)


def test_forking_the_host_rewinds_the_session_and_either_branch_goes_on(host_of):
    host = host_of(paying(paid := []).compile())
    say(host, "/StartFlow(pay)")
    early = host.get_state(THREAD).config
    say(host, "50")
    first = host.get_state(THREAD).config
    assert say(host, "20", early) == ["Pay 20?"]
    assert (say(host, "yes", first)[0], paid) == ("Paid as P1.", [("ann", 50)])


@pytest.mark.parametrize("turns", [1, 2])
def test_editing_the_first_message_starts_a_new_session(host_of, turns):
    host = host_of(paying([]).compile())
    for text in ["/StartFlow(pay)", "50"][:turns]:
        say(host, text)
    start = [snapshot for snapshot in host.get_state_history(THREAD) if snapshot.next == ("bank",)][-1]
    edited = HumanMessage("/StartFlow(balance)", id=start.values["messages"][0].id)
    output = host.invoke(None, host.update_state(start.config, {"messages": [edited]}), context=ANN)
    assert said_last(output) == ["You have 100.", "Is there anything else I can do for you?"]


def test_a_host_that_keeps_none_of_its_messages_keeps_the_session(host_of):
    def summarise(state):
        last = state["messages"][-1].text
        return {"messages": [*(RemoveMessage(m.id) for m in state["messages"]), AIMessage(last)]}

    host = host_of(paying(paid := []).compile(), ("summarise", summarise))
    for text in ("/StartFlow(pay)", "5", "yes"):
        host.invoke({"messages": [("user", text)]}, THREAD, context=ANN)
    assert paid == [("ann", 5)]


def test_replaying_the_hosts_checkpoint_tells_the_write_again_without_repeating_it(host_of):
    host = host_of(paying(paid := []).compile())
    for text in ("/StartFlow(pay)", "5", "yes"):
        say(host, text)
    before = next(snapshot for snapshot in host.get_state_history(THREAD) if snapshot.next == ("bank",))
    assert (said_last(host.invoke(None, before.config, context=ANN))[0], len(paid)) == ("Paid as P1.", 1)
