"""A yes means the question that the customer was shown, and no other."""

import asyncio
import copy
import random
import re
import threading

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from cuecard import Assistant
from cuecard.core.buttons import marked, marks_in, new_mark, unmarked
from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk, called, said

BASE = {
    "currency": "USD",
    "slots": {"amount": {"type": "int"}, "ok": "bool", "note": "text"},
    "flows": {
        "pay": {
            "description": "Pay.",
            "steps": [
                {"collect": "amount"},
                {"collect": "ok", "confirms": True},
                {"action": "pay"},
                {"action": "utter_done"},
            ],
        },
        "add_note": {"description": "Add a note.", "steps": [{"collect": "note"}]},
    },
    "responses": {
        "utter_ask_amount": "How much?",
        "utter_ask_note": "Which note?",
        "utter_too_much": "Too much.",
        "utter_ask_ok": {"template": "pay {{ amount | money }}?"},
        "utter_done": "Done.",
        "fees": {"text": "It is free.", "examples": ["what does it cost?"]},
        "menu": {
            "text": "Well?",
            "examples": ["menu"],
            "buttons": [{"title": "Pay", "payload": "/StartFlow(pay)"}, {"title": "Sure", "payload": "yes"}],
        },
    },
}


def write_step(definition):
    return definition["flows"]["pay"]["steps"][2]


def use_refund(definition):
    write_step(definition).update(action="refund")
    definition["responses"]["utter_ask_ok"] = {"template": "refund {{ amount | money }}?"}


CHANGES = {
    "arguments": lambda d: write_step(d).update(args={"amount": {"value": 9999}}),
    "tool": lambda d: write_step(d).update(action="refund"),
    "limit": lambda d: d["slots"]["amount"].update(max_value=100),
    "validation": lambda d: d["slots"]["amount"].update(validation={"rejections": [{"if": "slots.amount > 100", "utter": "utter_too_much"}]}),
    "question": lambda d: d["responses"].update(utter_ask_ok={"template": "pay {{ amount | money }} and a fee?"}),
    "currency": lambda d: d.update(currency="EUR"),
    "guard": lambda d: d["flows"]["pay"].update({"if": False}),
}  # fmt: skip


def payer(writes, change=None):
    def pay(amount: int):
        writes.append(("pay", amount))

    def refund(amount: int):
        writes.append(("refund", amount))

    definition = copy.deepcopy(BASE)
    if change:
        change(definition)
    return Assistant(definition, tools=[pay, refund])


def ask(session, amount=500, **options):
    return session.send(f"pay {amount}", commands=["StartFlow(pay)", f"SetSlot(amount, {amount})"], **options)


@pytest.fixture
def writes():
    return []


@pytest.fixture
def session(writes):
    with payer(writes).open() as desk:
        yield desk.session()


def test_a_mark_comes_off_as_it_went_on():
    mark = new_mark(1)
    for payload in ("yes", "/SetSlot(a, 1)", "room #q4", "是\n的"):
        assert (unmarked(marked(marked(payload, new_mark(2)), mark)), marks_in(marked(payload, mark))) == (
            payload,
            {mark},
        )


def test_the_yes_of_another_tab_is_out_of_date_and_the_present_one_writes(session, writes):
    old = ask(session, 50).buttons[0]
    session.send("900", commands=["SetSlot(amount, 900)"])
    turn = session.send(old.payload)
    assert (said(turn)[0], turn.replies[-1].text, writes) == ("utter_button_out_of_date", "pay $900.00?", [])
    turn = session.send(turn.buttons[0].payload)
    assert (turn.message, turn.reader, writes) == ("/SetSlot(ok, true)", "button", [("pay", 900)])


def test_a_used_yes_confirms_nothing_else(session, writes):
    session.send(used := ask(session, 5).buttons[0].payload)
    assert said(session.send(used)) == ["utter_button_out_of_date"]
    ask(session, 5)
    session.send(used)
    assert writes == [("pay", 5)]


def test_an_authors_plain_yes_button_is_bound_too_and_a_menus_button_always_works(session, writes):
    start, sure = session.send("menu", commands=["Reply(menu)"]).buttons
    ask(session)
    session.send(sure.payload)
    session.send("/CancelFlow()")
    assert (start.payload, session.send(start.payload).text, writes) == ("/StartFlow(pay)", "How much?", [])


def test_a_button_from_before_a_rewind_is_out_of_date(session, writes):
    session.send("/StartFlow(pay)")
    old = session.send("50").buttons[0]
    session.rewind(1)
    session.send("900")
    assert said(session.send(old.payload))[0] == "utter_button_out_of_date" and writes == []


def test_a_client_says_which_turn_it_last_showed(session, writes):
    shown = ask(session, 50).number
    later = session.send("900", commands=["SetSlot(amount, 900)"])
    turn = session.send("yes", last_turn=shown)
    assert (said(turn), writes) == (["utter_yes_too_early", "utter_ask_ok"], []) and later.number > shown
    session.tick()
    session.send("yes", last_turn=turn.number)
    assert writes == [("pay", 900)]


@pytest.mark.parametrize(("options", "count"), [({}, 1), ({"id": "m"}, 2), ({"last_turn": 2}, 2)])
def test_a_resent_yes_does_not_confirm_the_next_payment(options, count):
    with Assistant.load("bank").open() as desk:
        session = desk.session()
        session.send("send 50 to Mia and 20 to Omar")
        turns = [session.send("yes"), session.send("yes", **options)]
        assert sum("transfer" in called(turn) for turn in turns) == count
        assert count == 2 or "transfer" in called(session.send("yes"))


@pytest.mark.parametrize("second", ["desk", "other desk", "graph"])
def test_a_yes_that_arrives_during_a_turn_does_not_answer_its_question(writes, tmp_path, second):
    entered, gate = threading.Event(), threading.Event()

    def slow(call):
        entered.set()
        assert gate.wait(10)
        return plan("SetSlot(amount, 900)")

    assistant, db = payer(writes), tmp_path / "s.db"
    with assistant.open(ScriptedModel(slow), db) as desk, assistant.open(db=db) as other:
        ask(session := desk.session("s"), 50)
        graph, thread = (
            assistant.compile(checkpointer=other.checkpointer),
            {"configurable": {"thread_id": "s"}},
        )

        async def overlap():
            aside = asyncio.create_task(asyncio.to_thread(session.send, "hm, the rent is 900 dollars"))
            await asyncio.to_thread(entered.wait)
            yes = asyncio.create_task(
                graph.ainvoke({"messages": [("user", "yes")]}, thread)
                if second == "graph"
                else (session if second == "desk" else other.session("s")).asend("yes")
            )
            await asyncio.sleep(0.02)
            gate.set()
            await asyncio.gather(aside, yes)

        asyncio.run(overlap())
        assert (said(session.turn(3)), writes) == (["utter_yes_too_early", "utter_ask_ok"], [])
        session.send("yes")
    assert writes == [("pay", 900)]


@pytest.mark.parametrize("change", CHANGES)
def test_a_yes_from_before_a_redeploy_is_asked_again(writes, change):
    saver = InMemorySaver()
    Talk(payer(writes), saver=saver)("pay 500", "StartFlow(pay)", "SetSlot(amount, 500)")
    turn = Talk(payer(writes, CHANGES[change]), saver=saver)("yes")
    last = {"limit": "utter_ask_amount", "validation": "utter_ask_amount"}.get(change, "utter_ask_ok")
    assert writes == [] and (last in said(turn)) == (change != "guard")


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d["responses"].update(utter_done="All done."),
        lambda d: d["slots"]["amount"].update(description="How much to pay."),
        lambda d: d["flows"]["add_note"]["steps"].append({"action": "utter_done"}),
    ],
)
def test_a_redeploy_that_changes_nothing_that_was_agreed_to_keeps_the_yes(writes, change):
    saver = InMemorySaver()
    Talk(payer(writes), saver=saver)("pay 500", "StartFlow(pay)", "SetSlot(amount, 500)")
    Talk(payer(writes, change), saver=saver)("yes")
    assert writes == [("pay", 500)]


@pytest.mark.parametrize(
    ("rest", "then"),
    [("StartFlow(add_note)", "utter_ask_note"), ("Reply(fees)", "fees"), ("Clarify(add_note)", None)],
)
def test_the_write_comes_before_the_rest_of_the_message(session, writes, rest, then):
    ask(session)
    turn = session.send("yes please", commands=[rest, "SetSlot(ok, true)"])
    assert (said(turn)[0], writes) == ("utter_done", [("pay", 500)]) and then in (said(turn)[1], None)


@pytest.mark.parametrize(
    "command",
    ["StartFlow(add_note)", "Reply(fees)", "SetSlot(amount, 7)", "CannotHandle()", "HumanHandoff()"],
)
def test_a_reply_that_does_not_lead_to_the_write_is_told_so_once(session, writes, command):
    ask(session)
    assert said(session.send("hm 7", commands=[command])).count("utter_not_done_yet") == 1 and writes == []


@pytest.mark.parametrize("command", ["SetSlot(ok, false)", "CancelFlow()"])
def test_a_no_is_not_told_that_something_is_still_to_do(session, command):
    ask(session)
    assert "utter_not_done_yet" not in said(session.send("no", commands=[command]))


def meant(question):
    """The write that a question names, with its currency."""
    tool, currency, amount = re.fullmatch(r"(\w+) (.)(\d+)\.00.*", question).groups()
    return tool, currency, int(amount)


@pytest.mark.parametrize("seed", range(6))
def test_no_write_differs_from_the_question_that_was_answered(seed, tmp_path):
    """Two tabs press old buttons, type yes and overlap their messages, while the definition changes."""
    rng, writes, db = random.Random(seed), [], tmp_path / "s.db"
    versions = [None, use_refund, CHANGES["limit"], CHANGES["currency"], CHANGES["question"]]
    desks = [payer(writes, change).open(db=db) for change in versions]
    desk, tabs, buttons, made = desks[0], [None, None], [], 0

    def question_of(turn):
        return (
            turn.replies[-1].text
            if turn and turn.replies and turn.replies[-1].response == "utter_ask_ok"
            else None
        )

    async def together(*calls):
        return await asyncio.gather(*calls)

    for _ in range(70):
        desk = rng.choice(desks) if rng.random() < 0.15 else desk
        session, tab, amount = desk.session("s"), rng.randrange(2), rng.randrange(1, 200)
        change = {"text": f"{amount}", "commands": ["StartFlow(pay)", f"SetSlot(amount, {amount})"]}
        move, answered = (
            rng.choice(["change", "change", "press", "press", "type", "overlap"]),
            question_of(tabs[tab]),
        )
        if move == "press" and buttons:
            payload, answered = buttons[-1] if rng.random() < 0.6 else rng.choice(buttons)
            turn = session.send(payload)
        elif move == "type":
            turn = session.send("yes", last_turn=tabs[tab].number if tabs[tab] else 0)
        elif move == "overlap":
            turn, answered = asyncio.run(together(session.asend(**change), session.asend("yes")))[1], None
        else:
            turn, answered = session.send(**change), None
        for tool, paid in writes[made:]:
            currency = "€" if desk.assistant.definition.currency == "EUR" else "$"
            assert (tool, currency, paid) == meant(answered) and (desk is not desks[2] or paid <= 100)
        tabs[tab], made = turn, len(writes)
        buttons += [(turn.buttons[0].payload, question_of(turn))] if question_of(turn) else []
    for desk in desks:
        desk.close()
    assert made >= 2


@pytest.mark.parametrize(
    "texts", [["make it 7", "YES"], ["YES", "make it 7"], ["yes", "/StartFlow(add_note)"], ["YES", "YES"]]
)
def test_a_button_among_several_messages_is_never_read_as_words(writes, texts):
    talk = Talk(payer(writes))
    button = talk("pay 500", "StartFlow(pay)", "SetSlot(amount, 500)").buttons[0]
    talk.graph.invoke(
        {"messages": [("user", text.replace("YES", button.payload)) for text in texts]}, talk.config
    )
    turn, twice = talk.turns[-1], texts[0] == texts[1]
    assert "\n" not in turn.message and ("utter_passed_over" in said(turn)) != twice
    assert writes == [("pay", 500)] * twice


def test_a_change_is_told_before_that_nothing_was_done(session):
    ask(session)
    turn = session.send("7, and add a note", commands=["SetSlot(amount, 7)", "StartFlow(add_note)"])
    assert said(turn)[:2] == ["utter_corrected_previous_input", "utter_not_done_yet"]
