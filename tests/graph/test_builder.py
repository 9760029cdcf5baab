"""Adding and replacing nodes with ordinary LangGraph code."""

import asyncio
from dataclasses import dataclass
from typing import TypedDict

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import CachePolicy, Command, RetryPolicy, Send, interrupt
from pydantic import BaseModel

from cuecard import Assistant, CuecardError
from cuecard.testing import ScriptedModel, plan
from tests.graph.test_pausing import THREAD, said_last, say


@pytest.fixture
def bank():
    return Assistant.load("bank")


def before_listen(builder, node, **options):
    builder.edges.remove((START, "listen"))
    return builder.add_node("moderate", node, **options).add_edge(START, "moderate")


def replaced(builder, name, node):
    del builder.nodes[name]
    return builder.add_node(name, node)


def moderate(state):
    if "idiot" in state["messages"][-1].text:
        return Command(update={"messages": [AIMessage("Let's keep it civil.")]}, goto=END)
    return Command(goto="listen")


def test_a_node_before_listen_can_turn_a_message_away(bank):
    builder = before_listen(bank.builder(), moderate, destinations=("listen", END))
    graph = builder.compile(checkpointer=InMemorySaver())
    assert isinstance(builder, StateGraph) and "moderate" in str(graph._repr_mimebundle_())
    say(graph, "send 50 dollars to Mia")
    assert say(graph, "yes, idiot") == ["Let's keep it civil."]
    assert "I sent" not in repr(say(graph, "yes"))
    assert say(graph, "yes")[0].startswith("I sent $50.00")


def test_a_desk_runs_a_changed_graph(bank):
    with bank.open(builder=before_listen(bank.builder(), moderate)) as desk:
        session = desk.session()
        texts = [session.send(text).text for text in ("send 50 dollars to Mia", "yes, idiot", "yes", "yes")]
        assert (texts[1], "I sent" in texts[2], "I sent" in texts[3]) == ("Let's keep it civil.", False, True)
        assert len(session.turns()) == 4
    with pytest.raises(TypeError, match="builder"):
        bank.open(ScriptedModel(), builder=bank.builder())


def test_a_desk_waits_for_a_node_before_listen(bank):
    builder = before_listen(bank.builder(), lambda state: {"commands": [interrupt("What is meant?")]})
    with bank.open(builder=builder.add_edge("moderate", "listen")) as desk:
        assert desk.session("s").send("blorp").waiting == ["What is meant?"]
        assert desk.session("s").resume("Reply(fees)").replies[0].response == "fees"


def test_a_model_in_an_added_node_stays_off_the_messages_stream(bank):
    model = ScriptedModel(["UNCHECKED"])
    builder = before_listen(bank.builder(), lambda state: model.invoke("Is this rude?") and None)
    chunks = (
        builder.add_edge("moderate", "listen")
        .compile()
        .stream({"messages": [("user", "hello")]}, stream_mode="messages")
    )
    assert "UNCHECKED" not in repr(list(chunks)) and len(model.calls) == 1


@pytest.mark.parametrize("style", ["sync", "async"])
def test_a_retrieve_of_ones_own_cannot_offer_what_may_not_be_chosen(bank, style):
    def retrieve(state):
        assert state["draft"] == "It is free."
        return {"shortlist": [{"response": name} for name in ("fees", "utter_sent", "nothing")]}

    async def waiting(state):
        return retrieve(state)

    model = ScriptedModel(
        [plan("SearchAndReply()", draft="It is free."), {"choice": "fees", "quality": "high"}]
    )
    builder = replaced(
        bank.builder(model, local_reader=False), "retrieve", retrieve if style == "sync" else waiting
    )
    call = ({"messages": [("user", "charges?")]},)
    graph, options = builder.compile(), {"output_keys": "record"}
    turn = graph.invoke(*call, **options) if style == "sync" else asyncio.run(graph.ainvoke(*call, **options))
    assert turn.replies[0].response == "fees" and "retrieve" in [stage.node for stage in turn.path]
    assert [each.id for each in turn.compositions[0].candidates if not each.dropped] == ["fees"]


def test_a_plan_of_ones_own_meets_the_guards(bank):
    commands = ["StartFlow(transfer_money)", "SetSlot(amount, 900)", "SetSlot(confirm, true)"]
    builder = replaced(
        bank.builder(ScriptedModel(), local_reader=False), "plan", lambda state: {"commands": commands}
    )
    turn = builder.compile().invoke({"messages": [("user", "pay someone")]}, output_keys="record")
    assert turn.commands == ["StartFlow(transfer_money)"] and len(turn.refused) == 2


def test_a_listen_of_ones_own_gets_an_opened_turn(bank):
    graph = replaced(bank.builder(), "listen", lambda state: {"commands": ["Reply(fees)"]}).compile()
    assert graph.invoke({"messages": [("user", "blorp")]}, output_keys="record").replies[0].response == "fees"


def test_a_draft_of_ones_own_is_checked_and_strict_mode_never_sends_it():
    for mode, text, sent in [
        ("fluid", "Welcome.", True),
        ("fluid", "We owe you $900.", False),
        ("strict", "Welcome.", False),
    ]:
        builder = Assistant(mode=mode).builder(ScriptedModel([plan("SearchAndReply()")]), local_reader=False)
        graph = replaced(builder, "draft", lambda state, text=text: {"draft": text}).compile()
        assert (text in say(graph, "what now?")) == sent


@pytest.mark.parametrize(
    "name", ["listen", "plan", "execute", "draft", "retrieve", "render", "select", "feedback_check"]
)
def test_a_fault_in_a_replaced_node_is_an_apology(bank, name):
    model = ScriptedModel(
        [plan("SearchAndReply()", draft="It is free."), {"choice": "fees", "quality": "high"}]
    )
    graph = replaced(bank.builder(model, local_reader=False), name, lambda state: 1 / 0).compile()
    turn = graph.invoke({"messages": [("user", "charges?")]}, output_keys="record")
    assert turn.replies[0].response == "utter_internal_error_rasa" and "ZeroDivisionError" in turn.errors[0]


def test_a_node_that_never_reads_the_message_is_no_dead_end(bank):
    graph = replaced(bank.builder(ScriptedModel(), local_reader=False), "plan", lambda state: {}).compile()
    assert said_last(graph.invoke({"messages": [("user", "hm")]}))[0].startswith(
        "Sorry, something went wrong"
    )


def test_a_node_inside_the_turn_may_return_a_command(bank):
    builder = bank.builder()
    builder.edges.remove(("calibrator", "execute"))
    builder.add_node("audit", lambda state: Command(goto="execute")).add_edge("calibrator", "audit")
    turn = builder.compile().invoke({"messages": [("user", "what's my balance?")]}, output_keys="record")
    assert "balance is" in turn.text and "audit" in [stage.node for stage in turn.path]


def after_calibrator(builder, node, **options):
    builder.edges.remove(("calibrator", "execute"))
    builder.add_node("audit", node, **options)
    return builder.add_edge("calibrator", "audit").add_edge("audit", "execute")


def balance(builder):
    return builder.compile().invoke(
        {"messages": [("user", "/StartFlow(check_balance)")]}, output_keys="record"
    )


class DraftDict(TypedDict):
    draft: str


class DraftModel(BaseModel):
    draft: str


@dataclass
class DraftClass:
    draft: str


@dataclass
class Shortlist:
    shortlist: list


@pytest.mark.parametrize("schema", [DraftDict, DraftModel, DraftClass])
def test_a_node_gets_the_state_that_it_declares(bank, schema):
    def retrieve(state: schema):
        assert state == schema(draft="It is free.")
        return Shortlist([{"response": "fees"}])

    model = ScriptedModel(
        [plan("SearchAndReply()", draft="It is free."), {"choice": "fees", "quality": "high"}]
    )
    graph = replaced(bank.builder(model, local_reader=False), "retrieve", retrieve).compile()
    turn = graph.invoke({"messages": [("user", "charges?")]}, output_keys="record")
    assert (turn.errors, turn.replies[0].response) == ([], "fees")


def test_a_fault_in_a_node_that_declares_only_messages_is_an_apology(bank):
    turn = balance(after_calibrator(bank.builder(), lambda state: 1 / 0, input_schema=MessagesState))
    assert "ZeroDivisionError" in turn.errors[0]


@pytest.mark.parametrize(("error", "failures", "calls"), [(OSError, 2, 3), (OSError, 9, 3), (KeyError, 9, 1)])
def test_a_retry_policy_runs_out_before_the_apology(bank, error, failures, calls):
    def flaky(state):
        tries.append(1)
        if len(tries) <= failures:
            raise error

    tries, policy = [], RetryPolicy(initial_interval=0, jitter=False, retry_on=OSError)
    turn = balance(after_calibrator(bank.builder(), flaky, retry_policy=policy))
    assert (len(tries), "balance is" in turn.text) == (calls, failures < calls)


def test_an_error_handler_takes_the_place_of_the_apology(bank):
    options = {"error_handler": lambda state: Command(goto="execute")}
    assert "balance is" in balance(after_calibrator(bank.builder(), lambda state: 1 / 0, **options)).text


def test_a_cache_policy_is_refused(bank):
    with pytest.raises(ValueError, match="cache inside the node"):
        after_calibrator(bank.builder(), lambda state: None, cache_policy=CachePolicy()).compile()


def test_a_command_may_update_a_key_that_the_wrapper_writes(bank):
    builder = replaced(bank.builder(), "listen", lambda state: Command(update={"commands": ["Reply(fees)"]}))
    before_listen(builder, lambda state: {"commands": ["Reply(nothing)"]}).add_edge("moderate", "listen")
    assert balance(builder).replies[0].response == "fees"


def test_a_node_gets_what_is_sent_to_it(bank):
    builder = bank.builder().add_node("note", (notes := []).append)
    balance(builder.add_conditional_edges("send", lambda state: [Send("note", 1), Send("note", {"a": None})]))
    assert sorted(map(repr, notes)) == ["1", "{'a': None}"]


def test_a_graph_that_is_added_as_a_node_shows_its_state(bank):
    inner = StateGraph(MessagesState).add_node("ask", lambda state: interrupt("Well?")).add_edge(START, "ask")
    graph = after_calibrator(bank.builder(), inner.compile()).compile(InMemorySaver())
    say(graph, "/StartFlow(check_balance)")
    assert graph.get_state(THREAD, subgraphs=True).tasks[0].state.next == ("ask",)


def test_a_desk_refuses_to_wait_after_send(bank):
    builder = (
        bank.builder().add_node("review", lambda state: interrupt("Send it?")).add_edge("send", "review")
    )
    with bank.open(builder=builder) as desk, pytest.raises(CuecardError, match="after `send`"):
        desk.session().send("hello")
