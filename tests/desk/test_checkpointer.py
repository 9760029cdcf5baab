"""The desk's database as a LangGraph checkpointer, and one session through both ways in."""

import asyncio
import threading
from contextlib import ExitStack, closing

import pytest
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.conformance import checkpointer_test, validate
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

from cuecard import Assistant
from cuecard.desk import Checkpointer, SessionError

THREAD = {"configurable": {"thread_id": "s"}}


class Died(BaseException):
    """Stands for the death of the process."""


@pytest.fixture
def compiled(shop, db):
    with ExitStack() as stack:

        def compile(assistant=None, **options):
            graph = (assistant or shop.assistant()).compile(checkpointer=db, **options)
            stack.callback(graph.checkpointer.close)
            return graph

        yield compile


def say(graph, text, config=THREAD, **options):
    messages = graph.invoke({"messages": [("user", text)]}, config, **options)["messages"]
    return [m.text for m in messages[max(at for at, m in enumerate(messages) if m.type == "human") + 1 :]]


def ask(graph, invoice=7, **options):
    say(graph, "/StartFlow(pay_invoice)", **options)
    return say(graph, str(invoice), **options)


def test_it_passes_langgraphs_conformance_suite(db):
    @checkpointer_test(name="cuecard")
    async def made():
        with closing(Checkpointer(db)) as saver:
            yield saver

    results = asyncio.run(validate(made)).results
    passed = {name for name, result in results.items() if result.passed}
    assert passed == {"put", "put_writes", "get_tuple", "list", "delete_thread"}, results
    assert not any(result.failures for result in results.values())


def test_any_graphs_messages_come_back_as_they_were_at_each_checkpoint(db):
    def echo(state):
        last = state["messages"][-1]
        dropped = [RemoveMessage(state["messages"][1].id)] if last.text == "drop" else []
        return {"messages": [*dropped, AIMessage(last.text.upper(), additional_kwargs={"n": 1})]}

    builder = StateGraph(MessagesState).add_node(echo).add_edge(START, "echo")
    with closing(Checkpointer(db)) as saver, closing(Checkpointer(db)) as other:
        graph = builder.compile(saver)
        outputs = [graph.invoke({"messages": [("user", text)]}, THREAD) for text in ("a", "b", "drop", "c")]
        ended = [s.values for s in builder.compile(other).get_state_history(THREAD) if not s.next]
    assert ended[::-1] == outputs


def test_a_graph_and_a_desk_take_turns_on_one_session(shop, compiled, desk):
    graph = compiled()
    say(graph, "/StartFlow(pay_invoice)", context={"customer": "ann"})
    assert desk.session("s").send("7").text == "Pay 7?"
    assert (say(graph, "yes")[0], shop.paid) == ("Paid as P-7.", [7])
    session, state = desk.session("s"), graph.get_state(THREAD).values
    assert [line.text for line in session.transcript()] == [message.text for message in state["messages"]]
    assert (session.customer, session.turn(3).tool_calls[0].name) == ("ann", "pay")
    assert state["session"] == session.state() and len(list(graph.get_state_history(THREAD))) == 3
    with pytest.raises(SessionError, match="another customer"):
        say(graph, "hello", context={"customer": "bob"})


def test_a_secret_passes_between_them(shop, compiled, desk):
    say(graph := compiled(), "/StartFlow(change_pin)")
    say(graph, "48213")
    desk.session("s").send("yes")
    assert shop.paid == ["48213"] and "48213" not in repr(desk.session("s").export())


def test_a_graph_does_not_answer_a_desks_last_message_again(shop, compiled, desk):
    shop.ask(desk.session("s"), 7)
    output = compiled().invoke({"messages": []}, THREAD)
    assert [message.text for message in output["messages"]] == ["pay 7", "Pay 7?"]


def test_the_log_follows_the_branch_that_the_graph_is_on(shop, compiled, desk):
    say(graph := compiled(), "/StartFlow(pay_invoice)")
    early = graph.get_state(THREAD).config
    say(graph, "7")
    first = graph.get_state(THREAD).config
    say(graph, "8", early)
    assert [turn.message for turn in desk.session("s").turns()][1:] == ["8"]
    say(graph, "yes", first)
    assert ([turn.message for turn in desk.session("s").turns()][1:], shop.paid) == (["7", "yes"], [7])


def test_update_state_and_rewind_reach_the_other_way_in(shop, compiled, desk):
    ask(graph := compiled())
    desk.session("s").rewind(1)
    assert [message.text for message in graph.get_state(THREAD).values["messages"]][1:] == ["Which invoice?"]
    graph.update_state(THREAD, {"session": graph.get_state(THREAD).values["session"] | {"paused": True}})
    assert desk.session("s").send("7").paused


def test_deleting_either_erases_both(shop, compiled, desk):
    ask(graph := compiled())
    desk.delete_session("s")
    assert graph.get_state(THREAD).values == {}
    ask(graph)
    graph.checkpointer.delete_thread("s")
    assert desk.find("s") is None and not desk.db.query("SELECT 1 FROM checkpoint_rows")


def test_calls_at_once_on_one_thread_lose_no_turn(compiled, desk):
    graphs = [compiled(), compiled()]
    threads = [threading.Thread(target=say, args=(graphs[n % 2], "/StartFlow(count)")) for n in range(6)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert [turn.replies[0].text for turn in desk.session("s").turns()] == [
        f"Count {n}." for n in range(1, 7)
    ]


@pytest.mark.parametrize("durability", ["exit", "sync"])
@pytest.mark.parametrize("next_input", ["yes", "no", None])
def test_a_plain_graph_finishes_a_turn_that_a_crash_interrupted(
    shop, compiled, durability, next_input, monkeypatch
):
    ask(graph := compiled(), durability=durability)
    with monkeypatch.context() as patch, pytest.raises(Died):

        def die(*args, **options):
            patch.setattr(Checkpointer, "put", lambda self, config, *rest: config)
            raise Died

        patch.setattr("cuecard.nodes.send.close_turn", die)
        say(graph, "yes", durability=durability)
    output = compiled().invoke(next_input and {"messages": [HumanMessage(next_input)]}, THREAD)
    texts = [message.text for message in output["messages"]]
    assert (texts[4:6], texts.count("yes"), shop.paid) == (["yes", "Paid as P-7."], 1, [7])
    assert ("no" in texts) == (next_input == "no") and output["turn"]["replies"][0]["text"] == "Paid as P-7."


def approving(paid):
    def refund(amount: int):
        if interrupt({"refund": amount}) and interrupt("Really?"):
            paid.append(amount)
        return {"id": "R1"}

    steps = [
        {"collect": "amount"},
        {"collect": "ok", "confirms": True},
        {"action": "refund"},
        {"action": "utter_done"},
    ]
    return Assistant(
        tools=[refund],
        slots={"amount": "int", "ok": "bool"},
        flows={"pay_invoice": {"description": "Refund.", "steps": steps}},
        responses={
            "utter_ask_amount": "How much?",
            "utter_ask_ok": "Refund {amount}?",
            "utter_done": "Done.",
        },
    )


@pytest.fixture
def waiting(worker):
    paid = []
    session = worker(approving(paid)).session("s", customer="ann")
    for text in ("/StartFlow(pay_invoice)", "7"):
        session.send(text)
    turn = session.send("yes", id="m3")
    assert (turn.waiting, turn.replies[0].response) == ([{"refund": 7}], "utter_waiting")
    return paid


def test_another_desk_sees_what_a_session_waits_for_and_resumes_it(waiting, worker):
    desk = worker(approving(waiting))
    [info], session = desk.sessions(waiting=True), desk.session("s")
    assert (info.id, info.waiting, session.waiting) == ("s", True, [{"refund": 7}])
    assert session.send("yes", id="m3").replies[0].response == "utter_waiting"
    assert session.send("hello?").replies[0].response == "utter_still_waiting"
    assert session.resume(True).waiting == session.waiting == ["Really?"]
    turn = asyncio.run(session.aresume(True))
    assert (turn.number, turn.message, turn.replies[0].text, waiting) == (3, "yes", "Done.", [7])
    assert session.send("yes", id="m3").text == turn.text and not desk.sessions(waiting=True)
    assert not desk.db.query("SELECT 1 FROM checkpoint_rows WHERE settled = 0")
    with pytest.raises(SessionError, match="not waiting"):
        session.resume(True)


def test_a_plain_graph_resumes_a_desks_turn_and_a_desk_a_graphs(waiting, compiled, worker):
    graph, session = compiled(approving(waiting)), worker(approving(waiting)).session("s")
    assert [each.value for each in graph.get_state(THREAD).interrupts] == [{"refund": 7}]
    graph.invoke(Command(resume=True), THREAD)
    assert session.waiting == ["Really?"] and session.resume(True).replies[0].text == "Done."
    assert [m.text for m in graph.get_state(THREAD).values["messages"]][3:6] == ["Refund 7?", "yes", "Done."]
    assert waiting == [7]


def test_a_waiting_turn_bars_operators_until_it_is_answered_or_dropped(waiting, worker):
    session = worker(approving(waiting)).session("s")
    for barred in (session.take_over, session.resume):
        with pytest.raises(SessionError, match="waits for an answer"):
            barred()
    assert not session.tick().replies
    session.rewind(2)
    assert (session.waiting, session.take_over().paused, waiting) == ([], True, [])


def test_a_thread_that_is_bound_or_inherited_is_a_session_too(compiled, desk):
    graph = compiled()
    say(graph.with_config(THREAD), "/StartFlow(pay_invoice)", None)
    RunnableLambda(lambda text: say(graph, text, {"configurable": {"other": 1}})).invoke("7", THREAD)
    assert [turn.message for turn in desk.session("s").turns()] == ["/StartFlow(pay_invoice)", "7"]


class Moderated(MessagesState):
    strikes: int


def test_a_run_that_a_users_node_ends_leaves_its_state_and_nothing_waiting(shop, db, desk):
    def moderate(state: Moderated):
        if state["messages"][-1].text == "idiot" and interrupt("Rude?"):
            return Command(update={"messages": [AIMessage("Be civil.")], "strikes": 1}, goto=END)
        return Command(goto="listen")

    builder = shop.assistant().builder()
    builder.edges.remove((START, "listen"))
    graph = builder.add_node(moderate).add_edge(START, "moderate").compile(db)
    with closing(graph.checkpointer):
        say(graph, "/StartFlow(pay_invoice)")
        say(graph, "idiot")
        graph.invoke(Command(resume=True), THREAD)
        assert not desk.sessions(waiting=True) and not desk.session("s").send("7").waiting
        state = graph.get_state(THREAD).values
    assert ([m.text for m in state["messages"][2:5]], state["strikes"]) == (["idiot", "Be civil.", "7"], 1)
