import pytest

from cuecard import Assistant
from tests.transcript import said


@pytest.mark.parametrize("by_button", [False, True])
def test_next_months_yes_confirms_nothing(parcels, session, by_button):
    asked = parcels.ask_to_pay(session)
    parcels.wait(days=30)
    turn = session.send(asked.buttons[0].payload if by_button else "yes")
    assert turn.replies[0].text == "It has been a while, so I have closed this: pay."
    assert (turn.stack, turn.slots) == ([], {})
    session.send("yes")
    assert parcels.writes == []


def test_the_message_that_finds_a_flow_expired_is_still_acted_on(parcels, session):
    parcels.ask_to_pay(session)
    parcels.wait(days=8)
    turn = session.send("pay", commands=["StartFlow(pay)"])
    assert said(turn) == ["utter_flow_expired", "utter_ask_amount"]


@pytest.mark.parametrize(("days", "limits"), [(6, {}), (400, {"idle_seconds": None})])
def test_within_the_limit_a_flow_goes_on(parcels, open_desk, days, limits):
    session = open_desk(limits=limits).session()
    session.send("pay", commands=["StartFlow(pay)"])
    parcels.wait(days=days)
    assert said(session.send("50")) == ["utter_ask_sure"]


def test_a_write_stays_made_and_a_late_secret_stays_hidden(parcels, session):
    session.send("reserve", commands=["StartFlow(reserve)"])
    parcels.wait(days=8)
    turn = session.send("tulip77")
    assert parcels.writes == ["hold"]
    assert turn.replies[0].text.endswith("What was already done stands.")
    assert turn.flags[0] == "reserve was left unfinished, and release has not run."
    assert "tulip77" not in str(session.export())


def test_the_assistants_own_messages_keep_no_flow_alive(parcels, session):
    parcels.ask_to_pay(session)
    for _ in range(2):
        parcels.wait(days=4)
        turn = session.notify("utter_shipped", values={"parcel": "P1"})
    assert said(turn) == ["utter_flow_expired", "utter_shipped"]


def test_a_flow_that_an_event_started_has_its_own_time(parcels, session):
    parcels.ask_to_pay(session)
    parcels.wait(days=6, hours=23)
    asked = session.notify(start="redeliver", values={"parcel": "P1"})
    parcels.wait(hours=2)
    turn = session.send(asked.buttons[0].payload)
    assert (parcels.writes, turn.stack) == (["P1"], [])
    assert "utter_flow_expired" in said(turn)


def test_nothing_expires_under_a_person_until_the_hand_back(parcels, session):
    parcels.ask_to_pay(session)
    session.take_over()
    parcels.wait(days=8)
    assert session.tick().replies == []
    assert sorted(said(session.hand_back())) == ["utter_flow_expired", "utter_handed_back"]


def test_an_expired_opening_interview_begins_again(parcels):
    with Assistant.load("intake").open(clock=parcels.clock) as desk:
        session = desk.session()
        first = session.start()
        parcels.wait(days=8)
        turn = session.send("hello")
    assert (said(turn)[0], turn.flow, turn.errors) == ("utter_flow_expired", first.flow, [])


@pytest.mark.parametrize("language", ["zh", "es", "fr", "de", "pt", "ja"])
def test_the_notice_is_in_the_customers_language(parcels, open_desk, language):
    session = open_desk(language=language).session()
    session.send("/StartFlow(reserve)")
    parcels.wait(days=8)
    notice = session.tick().text
    assert "reserve" in notice
    assert "while" not in notice
