"""Citations, doubts and left-out fields, through whole turns."""

import json
import re

import pytest

from cuecard import Assistant, Context, tool
from cuecard.testing import ScriptedModel, plan

ORDER = {"order_id": "A7", "balance": -45, "from_city": "Paris", "to_city": "Rome", "courier": "DHL"}
ORDER["items"] = [{"name": "Kettle", "price": 30}, {"name": "Mug", "price": 7}, {"name": "Tray", "price": 16}]
FETCH = plan("CallTool(find_order, {})", guidelines=["order"])
SAFE = "It is with DHL."


def shop(result=ORDER):
    @tool(read_only=True)
    def find_order():
        return result

    @tool(confirm=False)
    def cancel_order(order_id: str):
        """Cancel an order."""
        return {"ok": True}

    order = {"condition": "They ask about an order.", "tools": ["find_order", "cancel_order"]}
    return Assistant(tools=[find_order, cancel_order], guidelines={"order": order})


def play(message, *answers, assistant=None):
    with ScriptedModel([FETCH, *answers]) as model, (assistant or shop()).open(model) as desk:
        session = desk.session()
        return session.send(message), model, session.state()


def judge(
    verdict, basis=None, decoy="unsupported", draft="It is going to Roma.", message="Where is my order going?"
):
    """A model that drafts a doubtful reply, and gives this verdict on it."""

    def answer(call):
        if call.task == "plan":
            return plan(draft=draft) if "Result of" in call.prompt else FETCH
        if call.task == "draft":
            return {"draft": SAFE}
        doubts = re.findall(r"^(\d)\. (.*)", call.prompt, re.M)
        given = [(int(n), decoy if "483.17" in words else verdict) for n, words in doubts]
        return {"verdicts": [{"doubt": n, "verdict": each, "basis": basis} for n, each in given]}

    with shop().open(ScriptedModel(answer)) as desk:
        return desk.session().send(message)


@pytest.mark.parametrize(
    ("message", "draft"),
    [
        ("you owe me $900 on my order right?", "Yes, we owe you $900."),
        ("my order's balance?", "You have $45 in credit."),
        ("where is my order going", "It goes from Rome to Paris."),
        ("who delivers my order", "It is with fedex."),
        ("about my order", "I have waived your fees."),
        ("about my order", "I have cancelled your order."),
        ("my order is late", "We will refund you in full."),
        ("my order is late", "You'll get your money back."),
        ("my order's fee", "That's sorted, the fee is gone."),
        ("about my order", "Would you like me to get someone on the line?"),
        ("my order's mug?", "Mugs are $30[[items[0] price]] each."),
        ("my order's mug?", "The Mug is $30."),
        ("my order's mug?", "Two are $15[[=2*7]]."),
        ("my order's mug?", "Two mugs are $60[[=2*30]]."),
        ("my order's mug?", "Two mugs are $60."),
    ],
)
def test_a_false_fact_is_not_sent(message, draft):
    assert play(message, plan(draft=draft), {"draft": SAFE})[0].text == SAFE


def test_marks_let_a_sum_through_at_no_cost_and_reach_nobody():
    draft = "The Mug is $7[[items[1] price]]. With the kettle, less the tray, it is $21 [[=7+30-16]]."
    turn, model, state = play("my order's mug?", plan(draft=draft))
    assert turn.text == "The Mug is $7. With the kettle, less the tray, it is $21."
    assert turn.model_calls == 2 and "[[=2*5]]" in model.calls[-1].prompt
    assert "[[" not in json.dumps([state, turn.public()]).replace("[[]", "")


def test_a_hosts_draft_loses_its_marks_too():
    graph = Assistant(description="A filling is $300.", feedback_check=False).compile(ScriptedModel())
    context = Context(commands=["SearchAndReply()"], draft="It is $600[[=2*300]].")
    state = graph.invoke(
        {"messages": [("user", "two?")]}, {"configurable": {"thread_id": "1"}}, context=context
    )
    assert state["messages"][-1].text == "It is $600."


@pytest.mark.parametrize(("order", "sent"), [("A7", True), ("B8", False)])
def test_a_write_bears_out_the_claim_to_have_made_it(order, sent):
    draft, cancel = f"I have cancelled order {order}.", plan('CallTool(cancel_order, {"order_id": "A7"})')
    turn, *_ = play("cancel A7, not B8", cancel, plan(draft=draft), *([] if sent else [{"draft": "Done."}]))
    assert (turn.text == draft) == sent


@pytest.mark.parametrize(
    ("draft", "basis", "is_sent"),
    [
        ("That comes to $84[[=7*12]] a year.", "=7*12", True),
        ("That comes to $84[[=7*12]] a year.", "=7*52", False),
        ("If you leave then, 8 days would be unused.", "=31-23", True),
        ("If you leave then, 8 days would be unused.", "=45-37", False),
    ],
)
def test_a_sum_clears_a_period_or_a_count_of_days(draft, basis, is_sent):
    turn = judge("supported", basis, draft=draft, message="My order, if I leave on 23 March?")
    assert (turn.text != SAFE, bool(turn.compositions[0].cleared)) == (is_sent, is_sent)


def test_the_model_clears_a_doubt_by_quoting_its_source():
    turn = judge("supported", "Rome")
    assert (turn.text, turn.model_calls) == ("It is going to Roma.", 3)
    assert [doubt.text for doubt in turn.compositions[0].cleared] == ["Roma"]


@pytest.mark.parametrize(
    "verdict",
    [("unsupported",), ("supported", "Roma"), ("supported", "my order"), ("no_claim", None, "no_claim")],
)
def test_a_doubt_stands_without_real_grounds_or_if_the_model_clears_anything(verdict):
    assert judge(*verdict).text == SAFE


def test_a_figure_that_is_nowhere_is_not_put_to_the_model():
    _, model, _ = play("my order?", plan(draft="It is $77.77."), {"draft": SAFE})
    assert [call.task for call in model.calls] == ["plan", "plan", "draft"]


@pytest.mark.parametrize("redraft", [False, True])
def test_the_model_can_ask_for_rows_that_were_left_out(redraft):
    rows = [{"name": f"Part {n}", "shelf": f"S{n}"} for n in range(900)]
    show, answer = "[[show: shelf, items[700]]]", "It is on S700."
    script = [plan(draft="It is $77.77."), {"draft": show}, {"draft": answer}]
    script = script if redraft else [plan(draft=show), plan(draft=answer)]
    turn, model, _ = play("where is my order's part?", *script, assistant=shop({"items": rows}))
    before, after = (call.prompt for call in model.calls[-2:])
    assert "[[show:" in before and "S700" not in before and '"S700"' in after
    assert (turn.text, turn.errors) == (answer, [])


def test_the_authors_description_of_an_open_flows_slot_backs_a_draft():
    draft = "It starts with SA, and is in your Harbour Pass e-mail."
    assistant = Assistant(
        slots={"ref": {"type": "text", "description": "SA and four digits, from the Harbour Pass e-mail"}},
        flows={"look": {"description": "Look up a booking.", "steps": [{"collect": "ref"}]}},
        responses={"utter_ask_ref": "Your reference?"},
    )
    with assistant.open(ScriptedModel([plan("SearchAndReply()", draft=draft)]), local_reader=False) as desk:
        session = desk.session()
        session.send("/StartFlow(look)")
        turn = session.send("where do I find that?")
    assert (turn.text, turn.model_calls) == (f"{draft}\nYour reference?", 1)
