import sqlite3
from contextlib import closing

import pytest

from cuecard import Assistant
from cuecard.stores import inbox, triage


@pytest.fixture(params=["sqlite", "postgres"])
def served(request, serve):
    db = request.getfixturevalue("postgres") if request.param == "postgres" else None
    return serve(Assistant.load("bank", on_handoff=lambda handoff: None), db=db)


def found(served, **query):
    return {
        item["id"]: item for item in served.call("GET", "/operator/inbox", params=query).json()["sessions"]
    }


def test_a_customer_waits_until_a_person_acts(served):
    session = served.desk.session("s")
    session.send("/HumanHandoff()")
    session.send("anyone there?")
    assert found(served, shelf="waiting")["s"]["said"] == "anyone there?"
    assert not found(served, shelf="person") and not found(served, shelf="review")
    session.take_over()
    session.send("hello")
    assert found(served, shelf="person")["s"]["state"] == "person" and not found(served, shelf="waiting")
    session.hand_back()
    session.send("/HumanHandoff()")
    assert served.call("GET", "/operator/inbox").json()["counts"] == {"waiting": 1, "person": 0, "review": 0}


def test_bad_sessions_need_review_until_they_are_cleared(served):
    fine, stuck, disputed, rated = map(served.desk.session, ["fine", "stuck", "disputed", "rated"])
    for session in (fine, disputed, rated):
        session.send("/StartFlow(check_balance)")
    for _ in range(4):
        stuck.send("zxqv", commands=["CannotHandle()"])
    disputed.send("that's wrong")
    rated.rate(1, False, "Too curt")
    fine.rate(1, False)
    fine.rate(1, True)
    served.desk.feedback.flush()
    review = found(served, shelf="review")
    assert review.keys() == {"stuck", "disputed", "rated"} and "stuck" in review["stuck"]["concerns"]
    standing = served.call("GET", "/operator/sessions/rated/standing").json()
    assert standing["reports"][0]["comment"] == "Too curt"
    served.call("POST", "/operator/sessions/rated/clear", json=standing["concerns"])
    assert "rated" not in found(served, shelf="review")
    figures = served.call("GET", "/operator/report?days=2").json()
    assert figures["summary"]["bad_ratings"] == sum(day["bad_ratings"] for day in figures["days"]) == 1
    assert sum(day["turns"] for day in figures["days"]) == 8


def test_sessions_are_found_by_customer_id_and_words(served, monkeypatch):
    monkeypatch.setattr(inbox, "SEARCHED_AT_ONCE", 2)
    said = {"s1": "Wo ist die STRASSE?", "s2": "100% sure\0", "s3": "海南６天", "s4": "a_b", "s5": "hello"}
    for id, text in said.items():
        served.desk.session(id, customer=f"Customer-{id}").reply_as_human(text)
    served.desk.session("s1").fork(id="f1")
    searches = {
        "straße": {"s1", "f1"},
        "%": {"s2"},
        "南6": {"s3"},
        "_": {"s4"},
        "customer-S5": {"s5"},
        "f1": {"f1"},
        "' OR 1=1 --": set(),
        "!": set(),
    }
    assert {q: set(found(served, q=q)) for q in searches} == searches
    assert list(found(served, q="customer", limit=3)) == ["f1", "s5", "s4"]


def test_a_value_that_turns_out_to_be_secret_is_no_longer_found(serve):
    vault = Assistant(
        slots={"pin": {"type": "text", "sensitive": True}},
        responses={"utter_ask_pin": "Your code?"},
        flows={"open": {"description": "Open the vault.", "steps": [{"collect": "pin"}]}},
    )
    served = serve(vault)
    session = served.desk.session()
    session.send("hello 48151623", commands=["CannotHandle()"])
    assert found(served, q="48151623")
    session.send("/StartFlow(open)")
    session.send("48151623")
    assert not found(served, q="48151623")


def test_sessions_from_before_the_inbox_are_found_and_sorted(serve, tmp_path):
    with Assistant.load("bank").open(db=tmp_path / "s.db") as desk:
        desk.session("held").reply_as_human("One moment")
        desk.session("asked").send("/HumanHandoff()")
        desk.session("asked").rate(1, False)
    with closing(sqlite3.connect(tmp_path / "s.db")) as db:
        drops = "".join(f"ALTER TABLE turns DROP {column};" for column in triage.COLUMNS.split(", "))
        db.executescript("DROP TABLE timers; DROP TABLE secret_timers")
        db.executescript(f"DROP TABLE concerns; DROP INDEX sessions_paused; {drops} PRAGMA user_version = 3")
    served = serve("bank", db=tmp_path / "s.db")
    assert list(found(served, shelf="person", q="moment")) == ["held"]
    assert found(served, shelf="review")["asked"]["concerns"] == ["flagged", "rated_badly"]
    assert served.call("GET", "/operator/report").json()["summary"]["handoff_rate"] == 1
