"""Sensitive values and raw results in streams, traces and checkpoints."""

import json
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from pydantic import BaseModel

from cuecard import CuecardError, tool
from cuecard.graph.sealing import Seal, unsealed
from cuecard.stores.checkpoints import decompressed
from tests.graph.test_pausing import THREAD, say
from tests.transcript import define

CARD = """
slots: {pin: {type: text, sensitive: true}, ok: bool}
flows:
  change:
    description: Change the PIN.
    steps:
      - action: look
      - action: account
      - collect: pin
      - {collect: ok, confirms: true}
      - action: set_pin
      - action: utter_done
responses:
  utter_ask_pin: Which PIN for {look.kind}?
  utter_ask_ok: Sure?
  utter_done: Done.
"""


class Kind(BaseModel):
    kind: str


def card(used):
    @tool(read_only=True, observation=Kind)
    def look():
        return {"kind": "debit", "internal": "RAWNOTE"}

    @tool(read_only=True)
    def account():
        return {"owner": "Ann", "password": "hunter2x"}

    @tool(observation=Kind)
    def set_pin(pin: str):
        used.append(pin)
        return {"kind": "debit", "internal": "RAWNOTE"}

    return define(CARD, look, account, set_pin)


class Trace(BaseCallbackHandler):
    def __init__(self):
        self.seen = []

    def on_chain_start(self, serialized, inputs, **options):
        self.seen.append(inputs)

    def on_chain_end(self, outputs, **options):
        self.seen.append(outputs)


def without_messages(value):
    """The host owns `messages`, which hold what the customer typed."""
    if isinstance(value, dict):
        return {key: without_messages(item) for key, item in value.items() if key != "messages"}
    return list(map(without_messages, value)) if isinstance(value, list | tuple) else value


SCRIPT = ["/StartFlow(change)", "48213", "yes"]


def test_no_stream_trace_or_store_holds_a_secret_or_a_raw_result():
    store, trace, chunks = InMemoryStore(), Trace(), []
    graph = card(used := []).compile(checkpointer=InMemorySaver(), store=store)
    for text in SCRIPT:
        options = {"stream_mode": ["values", "updates", "debug"], "output_keys": graph.stream_channels}
        config = THREAD | {"callbacks": [trace]}
        chunks += graph.stream({"messages": [("user", text)]}, config, durability="sync", **options)
    history = [snapshot.values for snapshot in graph.get_state_history(THREAD)]
    shown = without_messages([chunks, trace.seen, history, [item.value for item in store.search(())]])
    text = repr(shown) + json.dumps(shown, default=str)
    assert used == ["48213"] and "debit" in text
    assert [secret for secret in ("48213", "hunter2x", "RAWNOTE") if secret in text] == []


def test_a_desks_traces_hold_none_either():
    trace = Trace()
    with card([]).open() as desk:
        step = RunnableLambda(lambda state: desk.session("s").send(state["messages"]).number)
        assert [step.invoke({"messages": text}, {"callbacks": [trace]}) for text in SCRIPT] == [1, 2, 3]
    text = repr(without_messages(trace.seen))
    assert "record_so_far" in text and not any(secret in text for secret in ("48213", "hunter2x", "RAWNOTE"))


def test_no_checkpoint_holds_a_raw_result():
    graph = card([]).compile(checkpointer=(saver := InMemorySaver()))
    for text in SCRIPT:
        say(graph, text, durability="sync")
    stored = repr([saver.storage, saver.blobs, saver.writes])
    assert "debit" in stored and "RAWNOTE" not in stored


def blobs(path, table, column):
    rows = sqlite3.connect(path).execute(f"SELECT {column} FROM {table} WHERE {column} IS NOT NULL")
    return [value if column == "sealed" else decompressed(value) for (value,) in rows]


@pytest.mark.parametrize("durability", ["exit", "sync"])
def test_our_database_keeps_a_secret_only_while_the_session_needs_it(tmp_path, durability):
    graph = card(used := []).compile(checkpointer=(path := tmp_path / "s.db"))
    configs = []
    for text in SCRIPT:
        say(graph, text, durability=durability)
        configs.append(graph.get_state(THREAD).config)
    places = [("checkpoint_rows", "sealed"), ("turns", "body"), ("journal", "body"), ("sessions", "head")]
    assert used == ["48213"] and not any(b"48213" in blob for place in places for blob in blobs(path, *place))
    assert not any(
        b"hunter2x" in blob
        for table in ("checkpoint_rows", "checkpoint_writes")
        for blob in blobs(path, table, "body")
    )
    with pytest.raises(CuecardError, match="sensitive value"):
        say(graph, "yes", configs[1])
    assert say(graph, "/StartFlow(change)") == ["Which PIN for debit?"]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(0, 99) | st.text("ab1 2", max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("a12", max_size=5), inner, max_size=3)
    ),
    max_leaves=10,
)


@given(JSON, JSON, st.lists(st.text("ab12", min_size=1, max_size=4), max_size=3), st.text("ab12", min_size=1))
def test_unsealing_gives_back_exactly_what_was_sealed(first, second, secrets, later):
    state = Seal().close({}, {"notes": first}, secrets)
    clear, seal = unsealed(state)
    state |= seal.close(clear, {"call": second}, [*secrets, later])
    clear, _ = unsealed(state)
    assert (clear["notes"], clear["call"]) == (first, second)


def test_a_masked_state_is_not_restored_as_if_it_were_whole():
    assistant = card([])
    with assistant.open() as desk:
        graph = assistant.compile(checkpointer=desk.checkpointer)
        for text in SCRIPT[:2]:
            say(graph, text)
        with pytest.raises(CuecardError, match="masked"):
            desk.restore(desk.session("1").export(), "2", state=graph.get_state(THREAD).values["session"])


@pytest.mark.parametrize("source", ["tool_call", "calibrator", "execute"])
@pytest.mark.parametrize("pauses", [None, ["note"]])
def test_a_node_may_run_beside_the_turn(source, pauses):
    builder = card(used := []).builder(on_turn=(turns := []).append)
    builder.add_node("note", lambda state: None).add_edge(source, "note")
    graph = builder.compile(InMemorySaver(), interrupt_before=pauses)
    for text in SCRIPT:
        say(graph, text)
        while graph.get_state(THREAD).next:
            graph.invoke(None, THREAD)
    assert used == ["48213"] and "note" in [stage.node for stage in turns[-1].path]
    assert "path" not in graph.get_state(THREAD).values


def test_a_secret_given_in_the_context_is_erased_like_any_other(tmp_path):
    graph = card(used := []).compile(checkpointer=(path := tmp_path / "s.db"))
    say(graph, SCRIPT[0])
    options = {"context": {"slots": {"pin": "48213"}}, "interrupt_before": ["execute"], "durability": "sync"}
    graph.invoke({"messages": [("user", "here")]}, THREAD, **options)
    graph.invoke(None, THREAD)
    say(graph, "/SetSlot(ok, true)")
    stored = [
        blob for table in ("checkpoint_rows", "checkpoint_writes") for blob in blobs(path, table, "body")
    ]
    assert used == ["48213"] and not any(b"48213" in blob for blob in stored)
