"""A turn that is paused before every node, and resumed on a new graph each time, is the same turn."""

import asyncio
import json
from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from cuecard import Assistant, Context, tool
from cuecard.assistant import examples, locate
from cuecard.desk import Checkpointer
from cuecard.graph.edges import EDGES
from cuecard.testing import ScriptedModel, plan
from cuecard.testing.conversations.stubs import stub_tool
from cuecard.testing.conversations.suite import own_tests, read_suite
from tests.test_guarantees import Chaos, messages
from tests.transcript import define

THREAD = {"configurable": {"thread_id": "1"}}
NOW = datetime(2031, 3, 10, 9, tzinfo=UTC)
CASES = 4


@pytest.fixture(autouse=True)
def one_session_id(monkeypatch):
    """It seeds the choice among a response's variations."""
    monkeypatch.setattr("cuecard.core.session.uuid4", lambda: UUID(int=7))


def play(assistant, model, script, *, pausing, saver=None):
    """Each turn's record and session. Whoever resumes a turn that has begun gives nothing but the clock."""
    saver, turns, results = saver or InMemorySaver(), [], []
    builder = assistant.builder(model, on_turn=turns.append)
    options = {"interrupt_before": "*"} if pausing else {}
    for text, context in script:
        graph, pauses = builder.compile(saver, **options), 0
        graph.invoke({"messages": [] if text is None else [("user", text)]}, THREAD, context=context)
        while (state := graph.get_state(THREAD)).next:
            json.dumps({key: value for key, value in state.values.items() if key != "messages"})
            graph, pauses = builder.compile(saver, **options), pauses + 1
            graph.invoke(
                None, THREAD, context={"clock": context.clock} if "path" in state.values else context
            )
        assert state.values.keys() == {"messages", "turn", "session"}
        assert not pausing or pauses >= len(turns[-1].path)
        times = {"ms": True, "path": {"__all__": {"ms"}}, "tool_calls": {"__all__": {"ms"}}}
        record = turns[-1].model_dump(exclude=times)
        # A pause before `adapter` makes a read again, with the reads that its preconditions need.
        calls = record["tool_calls"]
        record["tool_calls"] = [
            call for at, call in enumerate(calls) if call["write"] or call not in calls[:at]
        ]
        results.append((record, {**state.values["session"], "seen": None}))
    return results


def cases_of(example):
    """The longest of its conversation tests."""
    suite = read_suite(own_tests(locate(example)), Assistant.load(example))
    return sorted(suite.conversations, key=lambda case: -len(case.exchanges))[:CASES]


@pytest.mark.parametrize("example", examples())
def test_an_examples_conversations_have_the_same_transcript_and_writes(example):
    for number, case in enumerate(cases_of(example)):

        def run(case=case, **options):
            assistant = Assistant.load(example)
            stubs = [stub_tool(assistant, name, stub) for name, stub in case.stubs.items()]
            now = case.now.replace(tzinfo=case.now.tzinfo or assistant.definition.zone) if case.now else NOW
            given = case.context | {"clock": lambda: now}
            script = [
                (step.message, Context(**given, commands=step.commands, slots={} if at else case.slots))
                for at, step in enumerate(case.exchanges)
            ]
            return play(Assistant.load(example, tools=stubs), None, script, **options)

        unbroken = run(pausing=False)
        assert run(pausing=True, saver=Checkpointer() if number % 2 else None) == unbroken, case.name
        assert not any(call["replayed"] for record, _ in unbroken for call in record["tool_calls"])


def teacher(call):
    if call.task == "final_update":
        return {"updates": [{"field": "word", "value": "owl"}], "resets": []}
    if call.task != "interview":
        return {"draft": "Well done."}
    if "goodbye" in call.prompt:
        return plan("EndInterview(customer_left)", draft="Goodbye, and well done.")
    return plan(
        *["UpdateField(student, Maya)"] * ("I'm Maya" in call.prompt), draft="Which word shall we use?"
    )


def test_turns_that_a_model_reads_and_writes_are_the_same_at_every_node():
    context, visited = Context(clock=lambda: NOW), set()
    runs = [("lesson", {}, lambda _: teacher, [None, "I'm Maya", "owl. goodbye"])]
    for mode in ("strict", "composited", "fluid"):
        runs.append(("shop", {"mode": mode}, lambda shop: Chaos(3, shop.definition), list(messages(3, 16))))
    runs.append(("bank", {}, lambda _: [], ["what's my balance?"]))
    for example, keys, script, texts in runs:
        results = []
        for pausing in (False, True):
            assistant = Assistant.load(example, **keys)
            model = ScriptedModel(script(assistant))
            results.append(play(assistant, model, [(text, context) for text in texts], pausing=pausing))
        assert results[0] == results[1], (example, keys)
        visited |= {stage["node"] for record, _ in results[0] for stage in record["path"]}
    assert visited == EDGES.keys()


PAYING = """
slots: {amount: int, ok: bool}
flows:
  pay:
    description: Pay.
    steps: [{collect: amount}, {collect: ok, confirms: true}, {action: pay}, {action: utter_paid}]
  balance: {description: Balance., steps: [{action: look}, {action: utter_balance}]}
responses:
  utter_ask_amount: How much?
  utter_ask_ok: Pay {amount}?
  utter_paid: Paid as {pay.id}.
  utter_balance: You have {look.left}.
"""


def paying(paid):
    @tool(bind={"payer": "std.customer.id"})
    def pay(amount: int, payer: str):
        paid.append((payer, amount))
        return {"id": f"P{len(paid)}"}

    @tool(read_only=True)
    def look():
        return {"left": 100 - sum(amount for _, amount in paid)}

    return define(PAYING, pay, look)


def say(graph, text, config=THREAD, **options):
    output = graph.invoke({"messages": [("user", text)]}, config, context={"customer": "ann"}, **options)
    return said_last(output)


def said_last(output):
    texts = [(message.type, message.text) for message in output["messages"]]
    return [text for _, text in texts[max(at for at, (kind, _) in enumerate(texts) if kind == "human") + 1 :]]


@pytest.fixture(params=["memory", "own"])
def saver(request):
    return InMemorySaver() if request.param == "memory" else Checkpointer()


def at_the_question(paid, saver):
    graph = paying(paid).compile(checkpointer=saver)
    say(graph, "/StartFlow(pay)")
    assert say(graph, "5") == ["Pay 5?"]
    return graph


@pytest.mark.parametrize("node", ["execute", "tool_call", "adapter", "calibrator", "send"])
def test_a_new_assistant_resumes_a_write_for_the_customer_who_asked(saver, node):
    say(at_the_question(paid := [], saver), "yes", interrupt_before=[node])
    graph = paying(paid).compile(checkpointer=saver)
    output = asyncio.run(graph.ainvoke(None, THREAD, context={"customer": None}))
    assert (said_last(output)[0], paid) == ("Paid as P1.", [("ann", 5)])


def test_a_message_during_a_pause_takes_the_turns_place_if_no_write_has_begun(saver):
    graph = at_the_question(paid := [], saver)
    say(graph, "yes", interrupt_before=["tool_call"])
    assert "Paid" not in repr(say(graph, "no, wait")) and paid == []


@pytest.mark.parametrize(("text", "passed_over"), [("no, wait", True), ("yes", False)])
def test_a_message_after_a_write_hears_its_outcome_first(saver, text, passed_over):
    graph = at_the_question(paid := [], saver)
    say(graph, "yes", interrupt_before=["adapter"])
    replies = say(graph, text)
    assert (replies[0], len(paid)) == ("Paid as P1.", 1)
    assert ("haven't read it" in " ".join(replies)) == passed_over


def test_update_state_changes_what_a_paused_turn_does(saver):
    graph = paying([]).compile(checkpointer=saver)
    say(graph, "/StartFlow(pay)", interrupt_after=["listen"])
    while "commands" not in graph.get_state(THREAD).values:
        graph.invoke(None, THREAD, interrupt_after=["listen"])
    graph.update_state(THREAD, {"commands": ["StartFlow(balance)"]})
    assert said_last(graph.invoke(None, THREAD))[0] == "You have 100."


def test_a_draft_that_is_edited_during_a_pause_is_still_checked():
    model = ScriptedModel([plan("SearchAndReply()", draft="We are open."), {"draft": "We are open today."}])
    graph = Assistant().compile(model, InMemorySaver())
    say(graph, "are you open?", interrupt_before=["retrieve"])
    assert graph.get_state(THREAD).values["draft"] == "We are open."
    graph.update_state(THREAD, {"draft": "We are open, and owe you $900."})
    assert said_last(graph.invoke(None, THREAD)) == ["We are open today."]


def test_going_back_to_any_node_of_a_turn_tells_the_write_again_and_never_repeats_it(saver):
    graph = at_the_question(paid := [], saver)
    asked = graph.get_state(THREAD).config["configurable"]["checkpoint_id"]
    say(graph, "yes", durability="sync")
    inside = [
        s
        for s in graph.get_state_history(THREAD)
        if s.next and s.config["configurable"]["checkpoint_id"] > asked
    ]
    assert {"listen", "execute", "tool_call", "adapter", "calibrator", "send"} <= {s.next[0] for s in inside}
    for snapshot in inside:
        output = graph.invoke(None, snapshot.config, context={"customer": "ann"})
        assert said_last(output)[0] == "Paid as P1.", snapshot.next
    assert len(paid) == 1


def test_a_field_that_expires_during_a_pause_is_not_told():
    answers = [plan("SearchAndReply()", draft="You have 100."), {"draft": "I would have to look again."}]
    graph = paying([]).compile(ScriptedModel(answers), InMemorySaver(), local_reader=False)
    say(graph, "/StartFlow(balance)")
    say(graph, "how much was that?", interrupt_before=["feedback_check"])
    output = graph.invoke(None, THREAD, context={"clock": lambda: datetime.now(UTC) + timedelta(days=2)})
    assert said_last(output) == ["I would have to look again."]


def test_updates_show_what_each_node_did():
    graph = at_the_question([], InMemorySaver())
    chunks = graph.stream({"messages": [("user", "yes")]}, THREAD, context={"customer": "ann"})
    updates = [(node, update) for chunk in chunks for node, update in chunk.items()]
    assert all(update for _, update in updates)
    listen, execute, tool_call = (update for _, update in updates[:3])
    assert listen["commands"] == [{"command": "SetSlot", "slot": "ok", "value": True}]
    assert (execute["call"]["tool"], tool_call["outcome"]["data"]) == ("pay", {"id": "P1"})
