import asyncio
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from typing import Annotated

import pytest
from fastapi import FastAPI
from langgraph.config import get_stream_writer
from pydantic import AfterValidator

from cuecard import Assistant, CuecardError, ToolContext, Turn, tool
from cuecard.app.server import Capacity, create_app
from cuecard.app.server.capacity import ENTRANCES
from cuecard.core.errors import StoreError
from cuecard.testing.model import ScriptedModel, plan
from tests.graph.test_approvals import approving

LOOK, PAY, YES = "/StartFlow(look)", "/StartFlow(pay)", "/SetSlot(sure, true)"


class Office:
    """An assistant whose tools note their calls, and wait while the door is shut."""

    def __init__(self):
        self.paid, self.contexts = [], []
        self.entered, self.door = threading.Semaphore(0), threading.Event()
        self.door.set()

        @tool(read_only=True)
        def inner_lookup(context: ToolContext):
            self.contexts.append(context)
            get_stream_writer()({"type": "debug", "row": "inner row"})
            get_stream_writer()({"type": "progress", "row": "inner row"})
            self.wait()
            return {"colour": "green", "note": "inner note"}

        def charge():
            self.paid.append(1)

        confirm = {"collect": "sure", "confirms": True}
        self.assistant = Assistant(
            slots={"sure": {"type": "bool"}},
            flows={
                "look": {
                    "description": "Look.",
                    "steps": [{"action": "inner_lookup"}, {"action": "utter_it"}],
                },
                "pay": {"description": "Pay.", "steps": [confirm, {"action": "charge"}]},
            },
            responses={
                "utter_it": {"text": "It is {inner_lookup.colour}."},
                "utter_ask_sure": {"text": "Pay?"},
                "hold_on": {"text": "One moment.", "tags": ["preamble"]},
            },
            tools=[inner_lookup, charge],
        )

    def wait(self):
        self.entered.release()
        assert self.door.wait(10)


@pytest.fixture
def office():
    return Office()


@pytest.fixture
def served(serve, office):
    return serve(office.assistant)


def test_a_customer_gets_the_public_part_of_a_turn_and_no_more(serve, office):
    model = ScriptedModel(lambda call: plan("StartFlow(look)", reasoning="inner reasoning"))
    talk = serve(office.assistant, model).open(variables={"tier": "inner tier"})
    answer, events, history = talk.send("colour?").json(), talk.stream("again?"), talk.history()
    assert answer.keys() == events[-1][1].keys() == Turn().public().keys()
    assert answer["replies"][0]["text"] == "It is green."
    assert list(dict(events)) == ["preamble", "progress", "reply", "turn"]
    assert [turn["message"] for turn in history] == ["colour?", "again?"]
    assert "inner" not in json.dumps([answer, events, history])
    assert "inner note" in talk.operate("GET", "/turns").text


def test_every_route_refuses_another_sessions_token(served):
    mine, other = served.open(), served.open()
    refused = set()
    for path, methods in served.http.get("/openapi.json").json()["paths"].items():
        if path not in ("/health", "/sessions"):
            for method in methods:
                url = path.format(id=other.id, number=1, flow="pay")
                secrets = [mine.token, *([] if path.startswith("/sessions") else [other.token])]
                assert {served.call(method, url, secret).status_code for secret in secrets} == {401}, url
                assert served.http.request(method, url).status_code == 401
                refused.add(path)
    assert {"/metrics", "/operator/sessions", "/sessions/{id}/history"} <= refused


def test_a_missing_session_looks_like_a_wrong_token(served):
    tokenless = served.desk.session("made-by-the-host")
    ids = ["nowhere", "%00", tokenless.id, served.open().id]
    assert len({served.call("GET", f"/sessions/{id}/history", "guess").text for id in ids}) == 1
    assert served.call("GET", "/sessions/nowhere/history").status_code == 404


def test_a_token_is_not_stored_works_on_another_worker_and_can_be_replaced(serve, office, tmp_path):
    first, second = (serve(office.assistant, db=tmp_path / "s.db") for _ in range(2))
    talk = first.open()
    talk.served = second
    assert talk.send(PAY).status_code == 200
    assert not any(talk.token.encode() in file.read_bytes() for file in tmp_path.iterdir() if file.is_file())
    new = talk.operate("POST", "/token").json()["token"]
    assert talk.send(YES).status_code == 401
    talk.token = new
    assert talk.send(YES).status_code == 200


def test_identity_comes_only_from_the_operator(serve, office):
    served = serve(office.assistant, guests=True)
    talk = served.open(variables={"tier": "gold"})
    for field in ("customer", "variables", "commands", "slots", "channel", "event", "metadata"):
        assert served.http.post("/sessions", json={field: "x"}).status_code == 422
        assert talk.send(LOOK, **{field: "x"}).status_code == 422
    assert talk.operate("PATCH", "", json={"customer": {"id": "ann"}}).status_code == 204
    assert talk.operate("PATCH", "", json={"customer": "bob"}).status_code == 409
    talk.send(LOOK)
    assert [(c.customer, c.variables["tier"]) for c in office.contexts] == [("ann", "gold")]
    assert served.desk.find(served.http.post("/sessions").json()["id"]).customer is None


def test_guests_are_refused_unless_invited(served):
    assert served.http.post("/sessions").status_code == 403


def test_a_repeated_id_gets_the_same_answer_and_runs_once(served, office):
    talk = served.open()
    talk.send(PAY)
    with ThreadPoolExecutor() as pool:
        answers = [answer.json() for answer in pool.map(lambda _: talk.send(YES, id="m2"), range(3))]
    assert answers == [talk.stream(YES, id="m2")[-1][1]] * 3
    assert (office.paid, len(talk.history())) == ([1], 2)


def test_a_person_takes_over_replies_and_hands_back(served, office):
    talk = served.open()
    talk.call("POST", "/start")
    talk.operate("POST", "/take-over")
    assert talk.send(LOOK).json()["paused"]
    assert not office.contexts
    talk.operate("POST", "/reply", json={"text": "I can help."})
    assert [(r["source"], r["text"]) for r in talk.history(after=3)[0]["replies"]] == [
        ("human", "I can help.")
    ]
    talk.operate("POST", "/hand-back")
    assert talk.send(LOOK).json()["replies"][0]["text"] == "It is green."


def test_a_tick_accepts_a_card_only_after_its_deadline(serve):
    now = [datetime(2030, 1, 1, tzinfo=UTC)]
    talk = serve("listing", clock=lambda: now[0]).open()
    talk.call("PUT", "/review", json={"mode": "auto"})
    assert talk.send("帮我发个海南亲子 6 天自由行").json()["cards"][0]["deadline"]
    assert talk.call("POST", "/tick").json()["replies"] == []
    now[0] += timedelta(seconds=6)
    assert [card["status"] for card in talk.call("POST", "/tick").json()["cards"]] == ["accepted", "pending"]


def test_a_rating_is_kept_and_deleted_with_its_session(served):
    talk = served.open()
    talk.send(LOOK)
    assert talk.call("PUT", "/turns/1/rating", json={"good": False, "comment": "Wrong."}).status_code == 204
    assert talk.call("PUT", "/turns/9/rating", json={"good": True}).status_code == 404
    assert "Wrong." in json.dumps(served.desk.history(talk.id).export()["feedback"])
    assert talk.operate("DELETE", "").status_code == 204
    assert talk.send(LOOK).status_code == 401


def test_a_page_of_another_origin_is_refused_unless_listed(serve, office):
    http = serve(office.assistant, guests=True, origins=["https://Shop.example/"], hosts=["127.0.0.1"]).http
    for origin in ("https://other.example", "null", "http://127.0.0.1:1"):
        assert http.post("/sessions", headers={"Origin": origin}).status_code == 403
    assert http.post("/sessions", headers={"Host": "rebound.example"}).status_code == 421
    assert http.post("/sessions", content="{}", headers={"Content-Type": "text/plain"}).status_code == 415
    listed = http.post("/sessions", headers={"Origin": "https://shop.example"})
    assert (listed.status_code, listed.headers["access-control-allow-origin"]) == (
        201,
        "https://shop.example",
    )


def test_bad_bodies_get_clear_errors_and_leave_no_turn(served):
    talk = served.open()

    def post(content):
        headers = {"Authorization": f"Bearer {talk.token}", "Content-Type": "application/json"}
        return served.http.post(f"/sessions/{talk.id}/messages", content=content, headers=headers)

    assert post(b" " * 70_000).json()["error"] == "too_large"
    assert post(b" " * 1000 for _ in range(70)).json()["error"] == "too_large"
    for content in (
        b"{",
        b"[" * 60_000,
        b"\xff",
        b'{"text": 1}',
        b'{"text": "", "id": ""}',
        rb'{"\ud800": 1}',
    ):
        assert post(content).json()["error"] in ("invalid", "bad_request")
    assert talk.history() == []
    for identity in ({"locale": "../x"}, {"customer": ""}):
        assert served.call("POST", "/operator/sessions", json=identity).status_code == 422


def test_a_body_that_never_ends_is_given_up(serve, office):
    served = serve(office.assistant, capacity=Capacity(body_seconds=0.05))
    with socket.create_connection(("127.0.0.1", served.http.base_url.port), timeout=10) as line:
        line.sendall(b"POST /sessions HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        assert line.recv(12) == b"HTTP/1.1 408"


def test_too_many_turns_are_refused_and_can_be_sent_again(serve, office):
    served = serve(office.assistant, capacity=Capacity(turns=2, session_turns=1))
    first, second, third = (served.open() for _ in range(3))
    office.door.clear()
    with ThreadPoolExecutor() as pool:
        refusals = []
        for running, refused in ((first, first), (second, third)):
            pool.submit(running.send, LOOK)
            assert office.entered.acquire(timeout=10)
            refusals.append(refused.send(PAY, id="m"))
        refusals.append(third.call("POST", "/stream", json={"text": PAY}))
        office.door.set()
    assert [(r.status_code, r.headers["retry-after"]) for r in refusals] == [
        (429, "1"),
        (503, "1"),
        (503, "1"),
    ]
    assert third.send(PAY, id="m").json()["number"] == 1


def test_new_turns_begin_a_few_at_a_time_and_one_that_waits_too_long_is_refused(serve, office):
    served = serve(office.assistant, capacity=Capacity(start_seconds=0.01))
    late, *first = (served.open() for _ in range(1 + ENTRANCES))
    served.desk.db.try_lock = lambda name: office.wait() or True
    office.door.clear()
    with ThreadPoolExecutor() as pool:
        answers = [pool.submit(talk.send, PAY) for talk in first]
        assert all(office.entered.acquire(timeout=10) for _ in first)
        refused = late.send(PAY, id="m")
        office.door.set()
    assert (refused.status_code, refused.json()["error"], late.history()) == (503, "overloaded", [])
    assert [answer.result().status_code for answer in answers] == [200] * ENTRANCES
    assert late.send(PAY, id="m").json()["number"] == 1


def test_a_full_model_refuses_only_the_turns_that_need_it(serve, office):
    class Slow(ScriptedModel):
        async def _agenerate(self, messages, stop=None, run_manager=None, **kwargs):
            await asyncio.to_thread(office.wait)
            return await super()._agenerate(messages, stop, run_manager)

    model = Slow(lambda call: plan("StartFlow(pay)"))
    served = serve(office.assistant, model, capacity=Capacity(model_calls=1, seat_seconds=0.01))
    seated, refused, pressing = (served.open() for _ in range(3))
    office.door.clear()
    with ThreadPoolExecutor() as pool:
        pool.submit(seated.send, "let me pay")
        assert office.entered.acquire(timeout=10)
        assert refused.send("let me pay", id="m").json()["error"] == "overloaded"
        assert refused.stream("let me pay", id="m")[-1][1]["error"] == "overloaded"
        assert pressing.send(PAY).json()["flow"] == "pay"
        office.door.set()
    assert refused.history() == []
    assert refused.send("let me pay", id="m").json()["flow"] == "pay"


def test_a_turn_finishes_when_its_listener_goes_away(served, office):
    talk = served.open()
    office.door.clear()
    message, headers = {"text": LOOK, "id": "m"}, {"Authorization": f"Bearer {talk.token}"}
    with served.http.stream("POST", f"/sessions/{talk.id}/stream", json=message, headers=headers) as events:
        assert next(events.iter_lines()) == "event: preamble"
    office.door.set()
    assert talk.send(**message).json()["number"] == 1
    assert len(office.contexts) == 1


def test_a_database_outage_is_a_503_that_hides_its_cause(served, monkeypatch, caplog):
    def fail(**options):
        raise StoreError("inner-host is down")

    talk = served.open()
    with monkeypatch.context() as outage:
        outage.setattr(served.desk.db, "_connection", fail)
        talk.send(PAY)
        answer = talk.send(PAY)
        assert served.http.get("/health").status_code == answer.status_code == 503
    assert answer.json()["error"] == "database_unavailable"
    assert caplog.text.count("inner-host") == 1 and "inner-host" not in answer.text
    assert served.http.get("/health").status_code == talk.send(PAY).status_code == 200


def test_a_model_outage_is_an_apology_that_health_and_the_list_show(serve, office):
    fault = RuntimeError("inner fault")
    served = serve(office.assistant, ScriptedModel([fault, fault, plan("StartFlow(pay)")]))
    talk, _ = served.open(), served.open()
    answer = talk.send("let me pay")
    assert "Sorry" in answer.text and "inner" not in answer.text
    # The local reader is off, so nothing else can read a message.
    health = served.http.get("/health")
    assert (health.status_code, health.json()) == (503, {"database": "ok", "model": "failing"})
    assert [s["id"] for s in served.call("GET", "/operator/sessions?flagged=true").json()] == [talk.id]
    assert talk.send("let me pay").json()["flow"] == "pay"
    assert served.http.get("/health").json()["model"] == "ok"


def test_metrics_have_a_histogram_for_each_stage(served):
    talk = served.open()
    talk.send(LOOK)
    text = served.call("GET", "/metrics").text
    for stage in ("listen", "tool_call", "calibrator", "send"):
        assert f'cuecard_stage_seconds_count{{stage="{stage}"}} 1.0' in text
    assert 'cuecard_request_seconds_count{route="send_message",status="200"} 1.0' in text
    assert talk.id not in text


def test_it_can_be_mounted_in_another_application(serve, office):
    def wrap(app):
        host = FastAPI()
        host.mount("/help", app)
        return host

    served = serve(office.assistant, wrap=wrap)
    served.desk.session("web/7").send(LOOK)
    assert len(served.call("GET", "/help/operator/sessions/web%2F7/turns").json()) == 1
    assert served.http.get("/help/static/inspector/main.js").status_code == 200


@pytest.mark.parametrize(
    "options", [{"key": "short"}, {"origins": ["*"]}, {"origins": ["https://shop.example/chat"]}]
)
def test_unsafe_settings_are_refused(office, options):
    with office.assistant.open() as desk, pytest.raises(CuecardError, match=r"key must|not an origin"):
        create_app(desk, **{"key": "k" * 16} | options)


def test_a_human_reply_that_is_sent_again_is_said_once(served):
    talk = served.open()
    for _ in range(2):
        assert talk.operate("POST", "/reply", json={"text": "Here.", "id": "r1"}).status_code == 200
    assert len(talk.history()) == 1


def test_an_operator_sees_and_answers_what_a_turn_waits_for(serve):
    served = serve(approving(paid := []))
    talk = served.open()
    for text in ("/StartFlow(pay)", "5", "yes"):
        answer = talk.send(text).json()
    assert answer["replies"][0]["response"] == "utter_waiting" and "approve" not in answer
    assert [info["id"] for info in served.call("GET", "/operator/sessions?waiting=true").json()] == [talk.id]
    assert talk.operate("GET", "/waiting").json() == [{"approve": 5}]
    assert talk.operate("POST", "/take-over").status_code == 409
    assert talk.operate("POST", "/resume", json={"value": True}).status_code == 200
    assert (talk.history()[-1]["replies"][0]["text"], paid) == ("Paid as P1.", [5])
    assert talk.operate("POST", "/resume", json={"value": True}).status_code == 409


def test_an_assistant_with_a_validator_takes_and_frees_its_seat_at_the_model(serve):
    @tool(read_only=True)
    def look(count: Annotated[int, AfterValidator(lambda count: count)] = 1): ...

    flows = {"look": {"description": "Look.", "steps": [{"action": "look"}, {"action": "utter_seen"}]}}
    assistant = Assistant(tools=[look], responses={"utter_seen": "Seen."}, flows=flows)
    model = ScriptedModel(lambda call: plan("StartFlow(look)"))
    talk = serve(assistant, model, capacity=Capacity(model_calls=1)).open()
    for _ in range(2):
        assert (
            talk.call("POST", "/messages", json={"text": "have a look"}).json()["replies"][0]["text"]
            == "Seen."
        )
