import asyncio
from datetime import timedelta

import pytest

from cuecard import CuecardError
from tests.transcript import Talk, said

P1 = {"parcel": "P1"}


def test_an_event_says_a_response_once(session):
    first = session.notify("utter_shipped", values=P1, id="e1")
    again = asyncio.run(session.anotify("utter_shipped", values=P1, id="e1"))
    assert first.text == again.text == "Parcel P1 has shipped."
    assert len(session.turns()) == 1
    assert session.send("hello", id="e1").number == 2


def test_a_flow_gets_the_values_and_they_end_with_it(session):
    turn = session.notify(start="tell", values=P1)
    assert (said(turn), turn.slots, turn.delivered) == (["utter_shipped"], {}, ["tell"])


def test_with_nothing_else_open_a_typed_yes_answers_the_event(parcels, session):
    parcels.book(session)
    parcels.wait(days=2)
    session.notify(start="redeliver", values=P1, name="visit")
    session.send("yes")
    assert parcels.writes == ["P1"]


@pytest.mark.parametrize("event", [{"start": "redeliver"}, {"start": "tell"}, {"say": "utter_shipped"}])
@pytest.mark.parametrize("yes", ["yes", "/SetSlot(sure, true)", "the old button"])
def test_a_yes_that_an_event_has_crossed_confirms_nothing(parcels, session, event, yes):
    old = parcels.ask_to_pay(session).buttons[0].payload
    shown = session.notify(**event, values=P1)
    turn = session.send(old if yes == "the old button" else yes, last_turn=shown.number)
    assert parcels.writes == []
    assert turn.replies[-1].text == shown.replies[-1].text
    session.send("yes")
    assert parcels.writes == ["P1" if event.get("start") == "redeliver" else 50]


def test_a_yes_to_anything_else_does_not_confirm_an_event(parcels, session):
    assert said(parcels.book(session))[-1] == "utter_can_do_something_else"
    session.notify("utter_shipped", values=P1)
    session.notify(start="redeliver", values=P1)
    session.send("yes")
    assert parcels.writes == []


def test_the_events_button_counts_and_the_open_flow_comes_back(parcels, session):
    parcels.ask_to_pay(session)
    asked = session.notify(start="redeliver", values=P1)
    turn = session.send(asked.buttons[0].payload)
    assert (parcels.writes, turn.replies[-1].text) == (["P1"], "Pay 50?")


def test_a_secret_that_crosses_an_event_stays_hidden(session):
    session.send("reserve", commands=["StartFlow(reserve)"])
    session.notify(start="redeliver", values=P1)
    session.send("tulip77")
    assert "tulip77" not in str(session.export())


def test_events_wait_while_a_person_has_the_session(desk, session):
    session.reply_as_human("Let me look.")
    for parcel in ("P1", "P2"):
        assert session.notify("utter_shipped", values={"parcel": parcel}).replies == []
    assert desk.run_reminders() == []
    assert session.hand_back().text.splitlines()[1:] == ["Parcel P1 has shipped.", "Parcel P2 has shipped."]
    assert desk.run_reminders() == []


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ({}, "either `say`"),
        ({"say": "utter_paid", "start": "pay"}, "either `say`"),
        ({"say": "utter_shiped"}, "utter_shipped"),
        ({"say": "utter_shipped"}, "cannot be filled"),
        ({"say": "utter_paid", "values": {"std": 1}}, "another name"),
        ({"say": "utter_paid", "values": [1]}, "`values`"),
        ({"say": "utter_paid", "at": "soon"}, "date and time"),
        ({"say": "utter_paid", "at": "9999-12-31T23:59:59-12:00"}, "ten years"),
        ({"start": "pattern_restart"}, "no flow"),
        ({"start": "pay", "values": {"amont": 5}}, "amount"),
        ({"start": "pay", "values": {"amount": "lots"}}, "does not fit"),
        ({"start": "pay", "values": {"sure": True}}, "only the customer"),
    ],
)
def test_an_unfit_event_is_refused_and_nothing_is_stored(session, event, cause):
    with pytest.raises(CuecardError, match=cause):
        session.notify(**event)
    assert session.turns() == []


def test_a_value_stays_text(session):
    assert "{{ 7*7 }}" in session.notify("utter_shipped", values={"parcel": "{{ 7*7 }}"}).text


def test_a_plain_graph_takes_events_and_tells_when_to_call_again(parcels):
    talk = Talk(parcels.assistant(), clock=parcels.clock)
    event = {"say": "utter_shipped", "values": P1, "id": "e1"}
    assert [said(talk(None, notify=event)) for _ in range(2)] == [["utter_shipped"], []]
    refused = talk(None, notify={"say": "nothing"}, faults=True)
    assert (refused.replies, len(refused.errors)) == ([], 1)
    talk("later", "StartFlow(later)")
    assert talk.output["turn"]["next_reminder"] == "2031-03-14T10:00:00+00:00"
    parcels.wait(hours=1)
    assert said(talk(None, event="reminders")) == ["utter_ask_amount"]


def test_two_runs_of_one_flow_keep_their_own_values(parcels, session):
    session.notify(start="redeliver", values=P1)
    turn = session.notify(start="redeliver", values={"parcel": "P2"})
    for _ in range(2):
        turn = session.send(turn.buttons[0].payload)
    assert (parcels.writes, turn.slots) == (["P2", "P1"], {})


def test_an_event_makes_no_write_that_lacks_its_confirmation(parcels, open_desk):
    flow = {"description": "Pay unasked.", "if": False, "steps": [{"action": "pay"}]}
    turn = open_desk(flows={"rash": flow}).session().notify(start="rash", values={"amount": 5})
    assert (parcels.writes, bool(turn.errors)) == ([], True)


def test_a_guard_that_is_the_business_rule_holds_for_events(open_desk):
    flow = {"description": "Tell.", "if": "slots.amount > 9", "steps": [{"action": "utter_paid"}]}
    session = open_desk(flows={"large": flow}).session()
    assert [said(session.notify(start="large", values={"amount": n})) for n in (5, 10)] == [
        [],
        ["utter_paid"],
    ]


def test_a_sensitive_value_is_masked_while_it_waits(parcels, desk, session):
    session.notify(start="tell", values=P1 | {"pin": "tulip77"}, at=timedelta(hours=1))
    session.send("hello")
    assert "tulip77" not in str([session.reminders(), session.export()])
    parcels.wait(hours=1)
    assert len(desk.run_reminders()) == 1
    assert "tulip77" not in str(session.export())
