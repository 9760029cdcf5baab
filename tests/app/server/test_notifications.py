import pytest

from cuecard import Assistant, CuecardError
from cuecard.app.server import create_app
from tests.events.conftest import Parcels

SHIPPED = {"say": "utter_shipped", "values": {"parcel": "P1"}}
HOOK = "/webhooks/rest/webhook"


@pytest.fixture
def parcels():
    return Parcels()


@pytest.fixture
def served(serve, parcels):
    return serve(parcels.assistant(), clock=parcels.clock, rasa_rest=True)


def post(served, message, sender="ann", **more):
    return served.http.post(HOOK, json={"sender": sender, "message": message, **more})


def test_only_the_key_sends_an_event_and_it_happens_once(served):
    talk = served.open()
    path = f"/operator/sessions/{talk.id}/notify"
    assert served.call("POST", path, talk.token, json=SHIPPED).status_code == 401
    for _ in range(2):
        assert talk.operate("POST", "/notify", json=SHIPPED | {"id": "e1"}).json()["number"] == 1
    assert [turn["replies"][0]["text"] for turn in talk.history()] == ["Parcel P1 has shipped."]
    refused = talk.operate("POST", "/notify", json={"say": "utter_shiped"})
    assert (refused.status_code, "utter_shipped" in refused.json()["message"]) == (422, True)


def test_an_event_for_later_can_be_listed_and_cancelled(served):
    talk = served.open()
    talk.operate("POST", "/notify", json=SHIPPED | {"at": "2031-03-15T09:00:00", "name": "n"})
    assert [(r["name"], r["at"]) for r in talk.operate("GET", "/reminders").json()] == [
        ("n", "2031-03-15T09:00:00Z")
    ]
    talk.operate("POST", "/cancel-reminder", json={"name": "n"})
    assert talk.operate("GET", "/reminders").json() == []


def test_a_rest_client_goes_through_a_flow(served, parcels):
    assert post(served, "/StartFlow(pay)", metadata={}).json() == [
        {"recipient_id": "ann", "text": "How much?"}
    ]
    [asked] = post(served, "50").json()
    post(served, "yes", sender=7)
    assert parcels.writes == []
    assert post(served, asked["buttons"][0]["payload"]).json()[0]["text"] == "Paid."


def test_a_rest_client_is_told_what_it_missed_and_has_not_agreed_to_it(served, parcels):
    post(served, "/StartFlow(unbook)")
    parcels.wait(days=2)
    served.desk.find("rest:ann").notify(start="redeliver", values={"parcel": "P1"})
    assert post(served, "yes").json()[0]["text"] == "Deliver P1 again?"
    assert parcels.writes == []
    assert post(served, "yes").json()[0]["text"] == "Done."


def test_a_sender_reaches_no_other_session_and_no_customer(served):
    talk = served.open(customer="c1")
    post(served, "hello", sender=talk.id)
    assert talk.history() == []
    served.desk.session("rest:bob")
    post(served, "hello")
    served.desk.session("rest:ann", customer="c1")
    assert [post(served, "hello", sender).status_code for sender in ("ann", "bob")] == [403, 403]
    assert [post(served, "hello", sender).status_code for sender in ("", "a\n", "a" * 200)] == [422] * 3


def test_the_channel_is_off_by_default_and_never_serves_a_sign_in(serve, parcels):
    assert post(serve(parcels.assistant()), "hello").status_code == 404
    with Assistant.load("retail").open() as desk, pytest.raises(CuecardError, match="sign_in"):
        create_app(desk, key="k" * 16, rasa_rest=True)


def test_the_rest_channel_passes_on_a_secret_in_a_persons_reply(served):
    post(served, "hello")
    [info] = served.desk.sessions()
    served.desk.session(info.id).reply_as_human("Your temporary password is Temp8812x")
    assert post(served, "thanks").json()[0]["text"] == "Your temporary password is Temp8812x"
