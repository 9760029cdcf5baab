"""The assistant and the conversations of the fixtures. It runs on the code of both formats."""

from datetime import UTC, datetime

from langgraph.graph import START, MessagesState, StateGraph
from pydantic import BaseModel, Field

from cuecard import Assistant, tool

YES = "/SetSlot(sure, true)"
PAY = ["/StartFlow(pay)", "/SetSlot(invoice, 7)"]
ORDER = "/StartFlow(order)"
PIN = "zq4821"

CONVERSATIONS = {
    # What was said before the file was written, what is said after, and the writes that this makes.
    "confirming": (PAY, [YES, YES], [7]),
    "paid": ([*PAY, YES], [YES, "/StartFlow(pay)", "8", YES], [8]),
    "secret": (["/StartFlow(change_pin)", PIN], [YES], [PIN]),
    "interview": (["/StartFlow(survey)", PIN, "mushroom risotto"], ["four"], []),
    "card": (["/StartFlow(headline)", "kettle"], ["try again", "accept"], ["The kettle is here"]),
    "ordered": ([ORDER, "tea"], [ORDER], []),
}


def clock():
    return datetime(2026, 3, 2, 9, 30, tzinfo=UTC)


CONTEXT = {"customer": "kim", "clock": clock}


class Review(BaseModel):
    voucher: str = Field(description="What is on your voucher?", json_schema_extra={"sensitive": True})
    dish: str = Field(description="What did you eat?")
    stars: int = Field(ge=1, le=5, description="How many stars, from 1 to 5?")


def cafe(write):
    """`write` is given the value of each write."""

    @tool
    def pay_invoice(invoice: int):
        write(invoice)
        return {"reference": f"P-{invoice}"}

    @tool
    def set_pin(pin: str):
        write(pin)

    @tool(read_only=True)
    def write_headline(product, previous=None):
        return f"Meet the {product}" if previous is None else f"The {product} is here"

    @tool
    def set_headline(content):
        write(content)

    def confirmed(slot, action):
        confirm = {"collect": "sure", "confirms": True, "utter": f"utter_sure_{slot}"}
        return [{"collect": slot}, confirm, {"action": action}, {"action": f"utter_{action}"}]

    card = {"review": "write_headline", "title": "Headline", "apply": "set_headline"}
    return Assistant(
        name="Cafe",
        slots={
            "invoice": {"type": "int"},
            "pin": {"type": "text", "sensitive": True},
            "sure": {"type": "bool"},
            "product": {"type": "text"},
            "drink": {"type": "categorical", "values": ["tea", "coffee"], "remember": True},
        },
        flows={
            "pay": {"description": "Pay an invoice.", "steps": confirmed("invoice", "pay_invoice")},
            "change_pin": {"description": "Change the PIN.", "steps": confirmed("pin", "set_pin")},
            "headline": {"description": "Write a headline.", "steps": [{"collect": "product"}, card]},
            "order": {"description": "Order a drink.", "steps": [{"collect": "drink"}]},
        },
        interviews={"survey": {"description": "Review a meal.", "artifact": Review, "budget": "6 turns"}},
        responses={
            "utter_ask_invoice": "Which invoice?",
            "utter_ask_pin": "Which PIN?",
            "utter_ask_product": "Which product?",
            "utter_ask_drink": "Tea or coffee?",
            "utter_sure_invoice": "Pay {invoice}?",
            "utter_sure_pin": "Use {pin}?",
            "utter_pay_invoice": "Paid as {pay_invoice.reference}.",
            "utter_set_pin": "It is set.",
        },
        tools=[pay_invoice, set_pin, write_headline, set_headline],
    )


def host(assistant, saver):
    builder = StateGraph(MessagesState).add_node("cafe", assistant.compile()).add_edge(START, "cafe")
    return builder.compile(checkpointer=saver)


def stranger(saver):
    """Another graph, whose node has the name of cuecard's first."""
    builder = StateGraph(MessagesState).add_node("listen", lambda state: {"messages": [("ai", "Heard.")]})
    return builder.add_edge(START, "listen").compile(checkpointer=saver)


def thread(id):
    return {"configurable": {"thread_id": id}}


def say(graph, config, text, **options):
    """The replies to one message."""
    messages = graph.invoke({"messages": [("user", text)]}, config, context=CONTEXT, **options)["messages"]
    last = max(at for at, message in enumerate(messages) if message.type == "human")
    return [message.text for message in messages[last + 1 :]]


def send(session, text, **options):
    return [reply.text for reply in session.send(text, **options).replies]


def stored(session):
    """All that a desk shows of a session, as JSON."""
    numbers = [turn.number for turn in session.turns()]
    states = [session.state(n) for n in [*numbers, None]]
    return {"export": session.export(), "states": states, "meta": session.meta}


def history(graph, id):
    """All that a graph shows of a thread, as JSON, with the latest checkpoint first."""
    return [
        {
            "id": snapshot.config["configurable"]["checkpoint_id"],
            "parent": snapshot.parent_config and snapshot.parent_config["configurable"]["checkpoint_id"],
            "at": snapshot.created_at,
            "metadata": snapshot.metadata,
            "next": list(snapshot.next),
            "messages": [message.model_dump(mode="json") for message in snapshot.values.get("messages", [])],
            "session": snapshot.values.get("session"),
            "turn": snapshot.values.get("turn"),
        }
        for snapshot in graph.get_state_history(thread(id))
    ]
