import json
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from cuecard.app.server import Capacity, events, watcher
from tests.transcript import define


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(watcher, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(watcher, "SWEEP_SECONDS", 0.05)


def parsed(lines):
    event = {}
    for line in lines:
        name, _, value = line.partition(": ")
        if name:
            event[name] = json.loads(value) if name == "data" else value
        elif event:
            yield event
            event = {}


@contextmanager
def following(talk):
    """The events that come after `ready`."""
    headers = {"Authorization": f"Bearer {talk.token}"}
    with talk.served.http.stream("GET", f"/sessions/{talk.id}/events", headers=headers) as answer:
        stream = parsed(answer.iter_lines())
        next(event for event in stream if event["event"] == "ready")
        yield stream


def caught_up(talk, last=None):
    headers = {"Authorization": f"Bearer {talk.token}"} | ({"Last-Event-ID": last} if last else {})
    answer = talk.served.http.get(f"/sessions/{talk.id}/events?follow=false", headers=headers)
    return list(parsed(answer.text.split("\n")))[:-1]


def test_a_turn_that_another_worker_stores_is_pushed(serve, tmp_path):
    talk, other = serve("bank", db=tmp_path / "s.db").open(), serve("bank", db=tmp_path / "s.db")
    with following(talk) as stream:
        other.desk.session(talk.id).reply_as_human("Hello from a person", id="r1")
        turn = next(stream)["data"]
        assert (turn["replies"][0]["text"], turn["by_person"], turn["id"]) == (
            "Hello from a person",
            True,
            None,
        )
        talk.send("hello", id="m1")
        assert next(stream)["data"]["id"] == "m1"


def test_the_customer_alone_gets_a_secret_in_a_persons_or_an_events_reply_for_an_hour(serve, tmp_path):
    now, words = datetime.now(UTC), ["Your PIN is 550918.", "Your temporary password is Temp8812x"]
    assistant = define("""
    slots: {pin: {type: text, sensitive: true}}
    responses: {utter_pin: "Your PIN is {pin}."}
    flows: {tell: {description: Tell., steps: [{action: utter_pin}]}}
    """)
    first, other = (serve(assistant, db=tmp_path / "s.db", clock=lambda: now) for _ in range(2))
    talk = first.open()
    other.desk.session(talk.id).notify("utter_pin", values={"pin": "550918"})
    other.desk.session(talk.id).reply_as_human(words[1])
    talk.send("thanks")

    def seen():
        turns = [*(event["data"] for event in caught_up(talk)), *talk.history()]
        return [reply["text"] for turn in turns for reply in turn["replies"]]

    assert seen() == words * 2
    records = talk.operate("GET", "/events?follow=false").text + talk.operate("GET", "/turns").text
    assert "Temp8812x" not in records and "is 550918" not in records
    now += timedelta(minutes=61)
    assert seen() == ["Your PIN is ***.", "Your temporary password is ***"] * 2


def test_a_customer_gets_no_more_of_a_turn_than_its_public_part(serve):
    talk = serve("bank").open()
    talk.send("/StartFlow(check_balance)")
    [event] = caught_up(talk)
    assert event["data"].keys() - talk.history()[0].keys() == {"id", "by_person", "review", "form"}
    assert '"tool_calls"' in talk.operate("GET", "/events?follow=false").text


def test_a_stream_resumes_after_its_last_event_and_starts_again_after_a_rewind(serve, monkeypatch):
    monkeypatch.setattr(events, "PAGE", 2)
    talk = serve("bank").open()
    session = talk.served.desk.session(talk.id)
    for text in "abcde":
        session.reply_as_human(text)
    ids = [event["id"] for event in caught_up(talk)]
    assert [event["data"]["number"] for event in caught_up(talk, ids[1])] == [3, 4, 5]
    session.rewind(1)
    session.reply_as_human("another")
    for last in (ids[1], ids[4]):
        assert [event["event"] for event in caught_up(talk, last)] == ["reset", "turn", "turn"]
    assert (
        talk.served.http.get(
            f"/sessions/{talk.id}/events",
            headers={"Authorization": f"Bearer {talk.token}", "Last-Event-ID": "x"},
        ).status_code
        == 422
    )


def test_a_stream_ends_with_its_token_or_its_session(serve):
    served = serve("bank")
    replaced, deleted = served.open(), served.open()
    with following(replaced) as first, following(deleted) as second:
        replaced.operate("POST", "/token")
        replaced.operate("POST", "/reply", json={"text": "Only for the new token"})
        deleted.operate("DELETE", "")
        assert [event["data"].get("error") for event in (*first, *second)] == ["unauthorized"] * 2


def test_streams_past_the_limit_are_refused(serve):
    talk = serve("bank", capacity=Capacity(streams=1)).open()
    with following(talk):
        assert talk.call("GET", "/events").json()["error"] == "overloaded"
        assert caught_up(talk) == []


def test_a_final_form_leaves_out_what_the_model_composed(serve):
    talk = serve("lesson").open()
    talk.call("POST", "/start")
    for text in ("Ada", "cat", "Curled up / All day / Tail tucked in"):
        talk.send(text)
    forms = [event["data"]["form"] for event in caught_up(talk)]
    assert not any(forms[:-1])
    assert [row["label"] for row in forms[-1]] == ["name", "word", "poem"]
