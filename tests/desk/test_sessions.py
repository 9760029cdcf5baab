import asyncio
import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from cuecard.desk import SessionError
from cuecard.stores.database import unpack

TABLES = ("sessions", "turns", "raw_results", "journal", "feedback", "items")
PIN = ["StartFlow(change_pin)", "SetSlot(pin, zq7431)"]


def at_rest(desk, tables=TABLES):
    rows = [row for table in tables for row in desk.db.query(f"SELECT * FROM {table}")]
    return json.dumps([unpack(cell) if isinstance(cell, bytes) else cell for row in rows for cell in row])


def test_another_worker_carries_on_with_the_id_alone(shop, worker):
    first = worker().session(
        "s", customer={"id": "c", "name": "Ann"}, locale="en_GB", variables={"fee": Decimal("1.50")}
    )
    shop.ask(first, 7)
    first.set_meta({"token": "abc"})
    session = worker().find("s")
    assert shop.yes(session).replies[0].text == "Paid as P-7."
    shop.count(session, variables={"extra": 1})
    context = shop.contexts[0]
    assert (context.profile, context.locale) == ({"id": "c", "name": "Ann"}, "en_GB")
    assert context.variables == {"fee": Decimal("1.50"), "extra": 1}
    assert (session.meta, session.customer, shop.paid) == ({"token": "abc"}, "c", [7])
    assert [turn.number for turn in session.turns()] == [1, 2, 3]
    assert session.raw(2) == [{"reference": "P-7"}]
    assert session.state(1)["stack"] and session.state() == session.state(3)
    assert json.loads(json.dumps(session.export()))["transcript"][0]["text"] == "pay 7"


def test_a_guest_may_become_a_customer_but_never_another(shop, desk):
    desk.session("s")
    session = desk.session("s", customer="ann")
    with pytest.raises(SessionError, match="another customer"):
        desk.session("s", customer="bob")
    with pytest.raises(SessionError, match="another customer"):
        shop.count(session, customer={"id": "bob"})
    assert (session.customer, session.turns()) == ("ann", [])
    shop.count(desk.session("t"), customer="bob")
    assert desk.session("t").customer == "bob"


def test_a_message_id_gets_the_same_answer_and_runs_once(shop, desk, worker):
    session = desk.session()
    shop.ask(session, 7)
    first = shop.yes(session, id="m")
    shop.ask(session, 8)
    assert shop.yes(worker().find(session.id), id="m").model_dump() == first.model_dump()
    assert (shop.paid, len(session.turns())) == ([7], 3)


def test_start_and_idle_ticks_store_nothing_twice(desk):
    session = desk.session()
    assert session.tick().replies == []
    assert session.start().text == "Hello."
    assert session.start().replies == session.tick().replies == []
    assert len(session.turns()) == 1


def test_a_person_takes_over_and_hands_back(shop, desk):
    session = desk.session()
    shop.ask(session, 7)
    assert session.take_over().paused and desk.sessions()[0].paused
    assert shop.yes(session).replies == []
    session.reply_as_human("Let me look.")
    assert not session.hand_back().paused
    assert ("human", "Let me look.") in [(line.speaker, line.text) for line in session.transcript()]
    assert shop.paid == []


def test_the_review_mode_is_the_sessions(desk):
    session = desk.session()
    session.start(), session.set_review("auto")
    assert session.state()["auto_review"]
    with pytest.raises(SessionError, match="'auto' or 'manual'"):
        session.set_review("never")


def test_sessions_are_listed_by_page_customer_and_flag(shop, desk):
    for id, customer in (("a", "ann"), ("b", "bob"), ("c", "ann")):
        shop.ask(desk.session(id, customer=customer), 1)
    desk.session("b").send("/HumanHandoff()", commands=["HumanHandoff()"])
    page = desk.sessions(limit=2)
    assert [info.id for info in [*page, *desk.sessions(before=page[-1].updated)]] == ["b", "c", "a"]
    assert [info.id for info in desk.sessions(customer="ann")] == ["c", "a"]
    assert page[1].flow == "pay_invoice"
    shop.after_paying = lambda: 1 / 0
    shop.yes(desk.session("a"))
    assert "a" in [info.id for info in desk.sessions(flagged=True)]
    assert "c" not in [info.id for info in desk.sessions(flagged=True)]


def test_deleting_a_customer_leaves_nothing_of_theirs(shop, desk):
    session = desk.session("s", customer="ann")
    shop.ask(session, 7), shop.yes(session), session.fork()
    desk.store.put(("cuecard", "preferences"), "ann", {"size": "L"})
    with desk.db.transaction() as db:
        db.execute("INSERT INTO feedback VALUES (?, ?, ?, ?, ?, ?)", ["f", "s", 1, 0.0, "rating", "{}"])
    assert session.export()["feedback"][0]["kind"] == "rating"
    assert desk.delete_customer("ann") == 2
    assert at_rest(desk) == "[]"
    assert desk.find("s") is None and not desk.delete_session("s")
    with pytest.raises(SessionError, match="no session"):
        shop.count(session)


def test_a_sensitive_value_rests_only_in_the_head(shop, desk):
    session = desk.session()
    assert session.send("make it zq7431", commands=PIN, id="m").text == "Use zq7431?"
    assert session.send("make it zq7431", commands=PIN, id="m").text == "Use zq7431?"
    assert "zq7431" not in at_rest(desk, TABLES[1:]) + json.dumps(session.export())
    shop.yes(session)
    assert "zq7431" not in at_rest(desk, TABLES[1:])
    assert shop.paid == ["zq7431"]
    with pytest.raises(SessionError, match="sensitive"):
        session.rewind(1)
    shop.count(session)
    assert "zq7431" not in at_rest(desk, TABLES[1:]) + json.dumps(session.export())
    assert "Count" in shop.count(session.fork(2)).text


def test_raw_results_are_forgotten_after_their_retention(shop, worker):
    session = worker().session("s")
    shop.ask(session, 7), shop.yes(session)
    later = worker(clock=lambda: datetime.now(UTC) + timedelta(days=31))
    assert later.session("s").raw(2) == []
    shop.ask(later.session(), 8)
    assert "P-7" not in at_rest(later, ["raw_results", "journal"])
    session.rewind(1)
    shop.yes(session)
    assert shop.paid == [7]


def test_a_rewind_repeats_no_write(shop, desk):
    session = desk.session()
    shop.ask(session, 7), shop.yes(session)
    session.rewind(1)
    assert shop.yes(session).replies[0].text == "Paid as P-7."
    session.rewind(0)
    assert session.turns() == []
    shop.ask(session, 8), shop.yes(session)
    shop.ask(session, 7)
    assert shop.yes(session).tool_calls[0].replayed
    assert shop.paid == [7, 8]
    # Now that the transcript shows that payment, asking again means a second one.
    shop.ask(session, 7), shop.yes(session)
    assert shop.paid == [7, 8, 7]
    with pytest.raises(SessionError, match="no turn 9"):
        session.rewind(9)


def test_a_fork_and_its_parent_share_one_open_write(shop, desk):
    parent = desk.session("parent", customer="ann")
    shop.ask(parent, 7)
    child, other = parent.fork(id="child"), parent.fork()
    assert child.state()["uid"] != parent.state()["uid"] and child.customer == "ann"
    assert shop.yes(child).text == shop.yes(parent).text
    desk.delete_session("child")
    shop.yes(other)
    assert shop.paid == [7]
    for session, invoice in ((parent, 8), (other, 9)):
        shop.ask(session, invoice), shop.yes(session)
    assert shop.paid == [7, 8, 9]
    with pytest.raises(SessionError, match="already"):
        other.fork(id="parent")


def test_listeners_hear_of_stored_turns_and_cannot_fail_them(shop, worker):
    heard = []
    desk = worker(on_turn=lambda turn: 1 / 0)
    desk.listeners.append(lambda id, turn: heard.append((id, desk.find(id).turn(turn.number).text)))
    assert shop.ask(desk.session("s"), 7).text == "Pay 7?"
    assert heard == [("s", "Pay 7?")]


def test_a_stream_ends_with_replies_and_the_stored_turn(shop, desk):
    session = desk.session()

    async def streamed():
        return [event async for event in session.astream("count", commands=["StartFlow(count)"])]

    for events in (list(session.stream("count", commands=["StartFlow(count)"])), asyncio.run(streamed())):
        turn = events[-1]["turn"]
        assert [event["type"] for event in events] == ["progress", *["reply"] * len(turn.replies), "turn"]
        assert session.turn(turn.number).text == turn.text


def test_send_works_inside_a_running_loop(shop, desk):
    async def cell():
        return shop.count(desk.session()).text

    assert asyncio.run(cell()).startswith("Count 1.")


def test_bad_input_is_named(desk):
    with pytest.raises(SessionError, match="printable"):
        desk.session("a\0b")
    assert desk.find("a\0b") is None
    with pytest.raises(TypeError, match="Did you mean 'locale'"):
        desk.session().send("hi", local="en")
    odd = desk.session("50%?'")
    odd.send("\0 \ud800 ?%s", commands=[])
    assert odd.turn(1).message == "\0 ? ?%s"


def test_the_store_is_langgraphs(desk, worker):
    desk.store.put(("a", "b"), "k", {"price": Decimal("1.10"), "n": 1})
    desk.store.put(("a", "bc"), "k", {"n": 2})
    store = worker().store
    assert store.get(("a", "b"), "k").value == {"price": Decimal("1.10"), "n": 1}
    assert [item.namespace for item in store.search(("a", "b"))] == [("a", "b")]
    assert [item.value for item in store.search(("a",), filter={"n": {"$gt": 1}})] == [{"n": 2}]
    assert store.list_namespaces(prefix=("a",)) == [("a", "b"), ("a", "bc")]
    asyncio.run(store.adelete(("a", "b"), "k"))
    assert desk.store.get(("a", "b"), "k") is None


def test_a_human_reply_with_an_id_is_said_once_and_apart_from_the_customers_ids(desk):
    session = desk.session("s")
    session.take_over()
    session.send("help", id="1")
    assert session.reply_as_human("Here.", id="1").number == session.reply_as_human("Here.", id="1").number
    assert [line.text for line in session.transcript()] == ["help", "Here."]


def test_a_number_that_made_a_session_also_finds_rates_and_deletes_it(shop, desk):
    shop.count(desk.session(42))
    assert desk.find(42).id == desk.history(42).id == "42"
    assert [desk.feedback.rate(42, 1, good=False)] == desk.feedback.reports(42)
    assert desk.delete_session(42) and not desk.sessions()


def test_any_moment_can_bound_a_listing(desk):
    desk.session("s")
    assert not desk.sessions(before="0001-01-01T00:00:00+10:00") and not desk.sessions(before="0001-01-01")
    assert desk.sessions(before="9999-12-31T23:00:00-10:00")


def test_a_session_that_holds_a_sensitive_value_is_restored_only_with_its_state(shop, desk):
    session = desk.session("s")
    session.send("make it zq7431", commands=PIN)
    with pytest.raises(SessionError, match="sensitive"):
        desk.restore(session.export(), "bare")
    restored = desk.restore(session.export(), "whole", state=session.state())
    shop.yes(restored)
    assert shop.paid == ["zq7431"]
    assert "zq7431" not in at_rest(desk, TABLES[1:])


def test_a_graph_takes_a_yes_to_a_desks_question_that_showed_a_secret(shop, desk):
    desk.session("s").send("pin zq4821", commands=["StartFlow(change_pin)", "SetSlot(pin, zq4821)"])
    graph = shop.assistant().compile(checkpointer=desk.checkpointer)
    graph.invoke({"messages": [("user", "/SetSlot(sure, true)")]}, {"configurable": {"thread_id": "s"}})
    assert shop.paid == ["zq4821"]


def test_a_graph_gives_the_same_answer_to_its_last_message_sent_again(shop, desk):
    shop.ask(desk.session("s"), 7)
    graph = shop.assistant().compile(checkpointer=desk.checkpointer)
    yes = {"messages": [{"role": "user", "content": "/SetSlot(sure, true)", "id": "m"}]}
    thread = {"configurable": {"thread_id": "s"}}
    assert graph.invoke(yes, thread) == graph.invoke(yes, thread)
    assert (len(desk.session("s").turns()), shop.paid) == (2, [7])
    assert graph.invoke(yes, thread, context={"event": "take_over"})["turn"]["paused"]
