import asyncio
import json
import socket
from dataclasses import dataclass

import pytest
from langchain_core.callbacks import UsageMetadataCallbackHandler
from langchain_core.messages import AIMessage, RemoveMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph

from cuecard import Assistant
from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk, said

THREAD = {"configurable": {"thread_id": "1"}}
CONVERSATION = ["send 50 dollars to Mia", "sorry, make that 65", "yes"]


@pytest.fixture
def bank():
    return Assistant.load("bank")


def user(text):
    return {"messages": [("user", text)]}


def test_the_output_is_messages_and_the_public_result_and_the_state_is_json(bank):
    graph = bank.compile(checkpointer=InMemorySaver())
    output = graph.invoke(user(CONVERSATION[0]), THREAD)
    assert isinstance(graph, CompiledStateGraph) and output.keys() == {"messages", "turn"}
    assert (output["turn"]["flow"], output["messages"][-1].response_metadata["source"]) == (
        "transfer_money",
        "template",
    )
    assert json.dumps(graph.get_state(THREAD).values["session"])
    assert graph.invoke(user("yes"), THREAD, output_keys="record").commands == ["SetSlot(confirm, true)"]


def test_one_sqlite_file_serves_invoke_and_ainvoke_in_turn(bank, tmp_path):
    def graph():
        return bank.compile(checkpointer=tmp_path / "s.db")

    graph().invoke(user(CONVERSATION[0]), THREAD)
    asyncio.run(graph().ainvoke(user(CONVERSATION[1]), THREAD))
    assert "I sent $65.00 to Mia" in graph().invoke(user("yes"), THREAD)["messages"][-2].text


@pytest.mark.parametrize("mode", ["messages", "updates", "values", "custom"])
def test_no_stream_carries_a_draft_or_reasoning(bank, mode):
    answers = [
        plan("SearchAndReply()", draft="UNAPPROVED draft", reasoning="UNAPPROVED"),
        {"choice": "fees", "quality": "high"},
    ]
    graph = bank.compile(ScriptedModel(answers), local_reader=False)
    chunks = list(graph.stream(user("any charges?"), stream_mode=mode))
    assert "UNAPPROVED" not in repr(chunks)
    assert mode == "custom" or "Transfers are free" in repr(chunks)


@dataclass
class HostContext:
    customer: str
    tenant: str


def host_of(graph, *others):
    host = StateGraph(MessagesState, context_schema=HostContext).add_sequence([("bank", graph), *others])
    return host.add_edge(START, "bank").compile(checkpointer=InMemorySaver())


@pytest.mark.parametrize("own_saver", [None, InMemorySaver()])
@pytest.mark.parametrize("style", ["sync", "async"])
def test_as_a_subgraph_it_keeps_its_session_over_the_hosts_turns(bank, style, own_saver):
    host = host_of(bank.compile(checkpointer=own_saver))
    run = host.invoke if style == "sync" else lambda *a, **k: asyncio.run(host.ainvoke(*a, **k))
    for message in CONVERSATION:
        output = run(user(message), THREAD, context=HostContext("c1", "t"))
    assert [m.text for m in output["messages"] if m.type == "human"] == CONVERSATION
    assert "I sent $65.00 to Mia" in output["messages"][-2].text
    other = run(
        user("what's my balance?"), {"configurable": {"thread_id": "2"}}, context=HostContext("c1", "t")
    )
    assert "$2,335.00" in other["messages"][1].text


def test_a_yes_to_the_hosts_own_question_is_not_consent(bank):
    host = host_of(
        bank.compile(), ("upsell", lambda state: {"messages": [AIMessage("Want our newsletter?")]})
    )
    host.invoke(user(CONVERSATION[0]), THREAD)
    assert "I sent" not in repr(host.invoke(user("yes"), THREAD))


def test_messages_that_the_host_has_removed_do_not_come_back(bank):
    host = host_of(
        bank.compile(),
        ("trim", lambda state: {"messages": [RemoveMessage(m.id) for m in state["messages"][:-1]]}),
    )
    sizes = [
        len(update["bank"]["messages"])
        for message in CONVERSATION
        for update in host.stream(user(message), THREAD, stream_mode="updates")
        if "bank" in update
    ]
    assert sizes == [2, 5, 4]


def test_a_sure_reading_and_a_button_cost_no_model_call(bank):
    with ScriptedModel() as model:
        talk = Talk(bank, model)
        turns = [talk("/StartFlow(block_card)"), talk("Debit"), talk("yes")]
    assert [turn.model_calls for turn in turns] == [0, 0, 0] and said(turns[-1])[0] == "utter_blocked"


def test_callbacks_and_the_record_both_see_token_usage(bank):
    usage = {"input_tokens": 7, "output_tokens": 2, "total_tokens": 9}
    answer = AIMessage(
        json.dumps(plan("Reply(fees)")), usage_metadata=usage, response_metadata={"model_name": "m"}
    )
    talk, handler = Talk(bank, ScriptedModel([answer]), local_reader=False), UsageMetadataCallbackHandler()
    talk.config["callbacks"] = [handler]
    assert talk("charges?").usage == handler.usage_metadata["m"] == usage


@pytest.mark.parametrize(
    "junk", ["no JSON here", {"commands": "x"}, plan("StartFlow(nope)"), plan("Explode()")]
)
def test_an_invalid_plan_is_asked_for_again_with_the_reason(bank, junk):
    with ScriptedModel([junk, plan("Reply(fees)")]) as model:
        assert said(Talk(bank, model, local_reader=False)("charges?")) == ["fees"]
    assert "could not be used" in model.calls[1].prompt


@pytest.mark.parametrize("answers", [["junk"] * 3, [RuntimeError("down")]])
def test_a_failed_turn_is_an_apology_with_the_session_intact(bank, answers):
    with ScriptedModel(answers) as model:
        talk = Talk(bank, model, local_reader=False)
        talk(CONVERSATION[0], "StartFlow(transfer_money)", "SetSlot(amount, 50)", "SetSlot(recipient, Mia)")
        assert said(talk("hmm", faults=True)) == [
            "utter_internal_error_rasa",
            "utter_not_done_yet",
            "utter_confirm_transfer",
        ]
        assert said(talk("Yes"))[0] == "utter_sent"


def test_with_many_flows_the_prompt_shows_the_relevant_ones():
    flows = {
        f"form_{n}": {"description": f"Order tax form {n}.", "steps": [{"action": "utter_greet"}]}
        for n in range(60)
    }
    flows["form_7"]["always_include_in_prompt"] = True
    model = ScriptedModel([plan("StartFlow(block_card)")])
    Talk(Assistant.load("bank", flows=flows), model, local_reader=False)("someone stole my card")
    prompt = model.calls[0].prompt
    assert "- block_card:" in prompt and "- form_7:" in prompt and prompt.count("- form_") <= 13


def test_showing_the_graph_opens_no_connection(bank, monkeypatch):
    graph = bank.compile()
    monkeypatch.setattr(socket, "socket", None)
    assert "feedback_check" in str(graph._repr_mimebundle_())
    assert ("render", "recompose", "composited") in {
        (e.source, e.target, e.data) for e in graph.get_graph().edges
    }


def test_a_turn_leaves_one_checkpoint(bank):
    graph = bank.compile(checkpointer=InMemorySaver())
    for message in CONVERSATION:
        graph.invoke(user(message), THREAD)
    assert len(list(graph.get_state_history(THREAD))) == len(CONVERSATION)
