import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver

from cuecard import Assistant, Refusal, tool
from cuecard.testing import ScriptedModel

THREAD = {"configurable": {"thread_id": "1"}}


def calls(*pairs):
    return AIMessage("", tool_calls=[{"name": n, "args": a, "id": f"c{i}"} for i, (n, a) in enumerate(pairs)])


def refunds(*orders):
    return calls(*(("refund", {"order_id": order}) for order in orders))


class Host:
    def __init__(self, *answers, waits=False, **keys):
        self.made, self.totals, self.waits = [], {"A1": 10.5, "A2": 20.5, "A3": 30.5, "A4": 40.5}, waits

        @tool(read_only=True)
        def order(order_id: str):
            """Look up an order."""
            return {"order_id": order_id, "open": order_id != "A3"}

        @tool(
            requires="order.open",
            bind={"customer": "std.customer.id"},
            preview=lambda order_id: {"refund": self.totals[order_id]},
        )
        def refund(order_id: str, customer: str = ""):
            """Refund an order."""
            if order_id == "A4":
                raise TimeoutError("the gateway")
            if order_id == "A2" and self.made == ["closed"]:
                raise Refusal("Too late.")
            self.made.append(f"{order_id} for {customer}")
            return {"refunded": True}

        self.model = ScriptedModel(answers)
        middleware = Assistant(tools=[order, refund], currency="USD", **keys).as_middleware()
        self.agent = create_agent(
            self.model, [order, refund], middleware=[middleware], checkpointer=InMemorySaver()
        )

    def __call__(self, text, config=THREAD):
        given = ({"messages": [("user", text)]} if text else None, config)
        context = {"customer": "c1"}
        run = (
            asyncio.run(self.agent.ainvoke(*given, context=context))
            if self.waits
            else self.agent.invoke(*given, context=context)
        )
        self.messages = run["messages"]
        return self.messages[-1].text

    @property
    def told(self):
        return [message.text for message in self.messages if message.type == "tool"]


@pytest.mark.parametrize("waits", [False, True])
def test_writes_wait_for_one_yes_and_then_run_in_order_for_the_trusted_customer(waits):
    proposal = calls(("refund", {"order_id": "A2", "customer": "c9"}), ("refund", {"order_id": "A1"}))
    host = Host(proposal, "All right.", waits=waits)
    question = host("refund both")
    assert ("$20.50" in question, "2. Refund" in question, host.made) == (True, True, [])
    assert (host("yes"), host.made, len(host.model.calls)) == ("All right.", ["A2 for c1", "A1 for c1"], 2)


@pytest.mark.parametrize("reply", ["Do not refund it.", "no", "Yes, but only if it is free.", "hmm"])
def test_an_agent_cannot_write_after_a_reply_that_is_no_yes(reply):
    host = Host(refunds("A1"), refunds("A1"))
    host("do not refund A1")
    assert (host(reply).endswith("Shall I go ahead?"), host.made) == (True, [])


@pytest.mark.parametrize(("consent", "made"), [("understood", ["A1 for c1"]), ("plain", [])])
def test_a_longer_yes_counts_when_the_agent_makes_the_very_call_that_was_shown(consent, made):
    host = Host(refunds("A1", "A2"), refunds("A1"), "All right.", consent=consent)
    host("refund both")
    host("Yes, go ahead with the first, it arrived broken.")
    assert host.made == made


def test_a_yes_does_not_cover_another_call():
    host = Host(refunds("A1"), refunds("A2"))
    host("refund A1")
    assert ("A2" in host("Yes, it arrived broken."), host.made) == (True, [])


def test_a_precondition_is_told_to_the_agent_before_anyone_is_asked():
    host = Host(refunds("A3"), "That order is not open.")
    assert (host("refund A3"), host.made) == ("That order is not open.", [])
    assert "order.open" in host.told[0]


def test_a_write_beside_a_read_does_not_run():
    host = Host(calls(("order", {"order_id": "A1"}), ("refund", {"order_id": "A1"})), "It is open.")
    host("refund A1")
    assert (host.made, host.told[1].startswith("Not run")) == ([], True)


def test_a_changed_preview_is_asked_again():
    host = Host(refunds("A1"))
    host("refund A1")
    host.totals["A1"] = 9.5
    assert ("$9.50" in host("yes"), host.made) == (True, [])


def test_an_unknown_outcome_stops_the_rest_and_is_not_tried_again():
    host = Host(refunds("A4", "A1"), refunds("A4"), "I can't tell.")
    host("refund both")
    host("yes")
    assert (host.made, [text.startswith("It is not known") for text in host.told]) == ([], [True, True])


def test_a_refusal_inside_the_tool_is_told_to_the_agent():
    host = Host(refunds("A2"), "It is too late.")
    host("refund A2")
    host.made.append("closed")
    host("yes")
    assert host.told == ["Not done: Too late."]


def test_a_replayed_checkpoint_repeats_no_write():
    host = Host(refunds("A1"), "All right.", "All right.")
    host("refund A1")
    host("yes")
    before = next(state for state in host.agent.get_state_history(THREAD) if state.next == ("tools",))
    host(None, before.config)
    assert (host.made, host.told[0].startswith("This was already done")) == (["A1 for c1"], True)
