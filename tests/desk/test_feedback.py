import asyncio
import json
import threading
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import typer
from pydantic import BaseModel
from ruamel.yaml import YAML
from typer.testing import CliRunner

from cuecard import Assistant, CuecardError, observed, tool
from cuecard.app.report import report
from cuecard.core.backlog import Backlog
from cuecard.core.record import Reply, ToolCall, Turn
from cuecard.feedback.signals import signal
from cuecard.stores.database import unpack
from cuecard.testing import ScriptedModel, plan

PIN, PHONE, TOKEN, BORN = "739154", "+44 7700 900123", "tok-Zq81xv", "5 March 1984"


class Parcel(BaseModel):
    id: str = observed("Parcel number", anchor=True)
    status: str = observed("Status", names={"pending_review": "Awaiting review", "approved": "Approved"})
    fee: Decimal = observed("Customs fee", critical=True, currency="USD")
    phone: str = observed("Phone number", sensitive=True, critical=True)


class Owner(BaseModel):
    born: datetime | None = observed("Time of birth", sensitive=True, default=None)
    city: str = observed("City")


class Depot:
    def __init__(self):
        self.fee, self.now = "12.50", datetime.now(UTC)

    def assistant(self, **keys):
        @tool(read_only=True, observation=Parcel)
        def find():
            return {"id": "P-77", "status": "pending_review", "fee": self.fee, "phone": PHONE}

        @tool(read_only=True)
        def unlock(pin: str):
            return json.dumps({"locker": "B4", "access_token": TOKEN, "echo": f"opened with {pin}"})

        @tool(read_only=True, observation=Owner)
        def owner():
            return {"born": BORN, "city": "Leeds"}

        steps = {
            "full": [{"action": "find"}, {"action": "utter_full"}],
            "brief": [{"action": "find"}, {"action": "utter_brief"}],
            "locker": [
                {"collect": "pin"},
                {"action": "unlock"},
                {"action": "owner"},
                {"action": "utter_open"},
            ],
        }
        return Assistant(
            tools=[find, unlock, owner],
            slots={"pin": {"type": "text", "sensitive": True}},
            flows={name: {"description": name, "steps": listed} for name, listed in steps.items()},
            guidelines={"parcel": {"condition": "Asks about a parcel", "tools": ["find"]}},
            responses={
                "utter_full": {
                    "template": "Pay {{ find.fee }} at Northline by 5 pm. We ring {{ find.phone }}."
                },
                "utter_brief": {"text": "Northline has it."},
                "utter_ask_pin": {"text": "Your PIN?"},
                "utter_open": {"template": "{{ pin }} opens {{ unlock.locker }}: {{ unlock.access_token }}."},
            },
            **keys,
        )


@pytest.fixture
def depot():
    return Depot()


@pytest.fixture
def webhook(monkeypatch):
    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            server.received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *args):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = HTTPServer(("127.0.0.1", 0), Hook)
    server.received, server.status = [], 200
    server.url = f"http://127.0.0.1:{server.server_port}/services/hidden-path"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def run(session, flow, text="Where is my parcel?"):
    return session.send(text, commands=[f"StartFlow({flow})"])


def writing(text):
    """A model that fetches the parcel, and then says `text`."""

    def respond(call):
        if call.task == "select":
            return {"choice": None, "quality": "low"}
        fetch = [] if "P-77" in call.prompt else ["CallTool(find, {})"]
        return plan(*fetch, draft=None if fetch else text, guidelines=["parcel"])

    return ScriptedModel(respond)


def unchecked(depot, text, **options):
    return depot.assistant(feedback_check=False).open(writing(text), local_reader=False, **options)


def command(*arguments):
    app = typer.Typer()
    app.command()(report)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_an_approved_reply_is_not_faulted_for_the_authors_own_words(depot):
    with depot.assistant().open() as desk:
        run(session := desk.session(), "full")
        assert session.check(1).findings == [] and desk.feedback.reports() == []


def test_a_rating_runs_the_three_checks_and_files_the_report(depot):
    heard = []
    with unchecked(depot, "Parcel P-77 has been approved.", on_report=heard.append) as desk:
        desk.session("s").send("Where is it?")
        filed = desk.session("s").rate(1, False, "no use")
        assert desk.feedback.reports("s") == [filed] and desk.feedback.reports("other") == []
    assert [(f.kind, f.field) for f in filed.findings] == [("omission", "fee"), ("drift", "status")]
    assert (filed.omission_rate, filed.severe, heard) == (1, False, [filed])
    assert "P-77" in filed.contexts[0]


@pytest.mark.parametrize(
    ("text", "rate", "severe"),
    [
        ("Pay $12.50 for P-77.", 0, False),
        ("Pay $12.50 for P-78.", 0.5, False),
        ("Pay $30 for P-78.", 1, True),
    ],
)
def test_a_hallucination_rate_above_a_half_is_severe(depot, webhook, text, rate, severe):
    with unchecked(depot, text, on_report=webhook.url) as desk:
        desk.session("s").send("Where is it?")
        filed = asyncio.run(desk.feedback.arate("s", 1, False))
    assert (filed.hallucination_rate, filed.severe) == (rate, severe)
    assert webhook.received[0]["text"].startswith("SEVERE") == severe


def test_a_turn_is_checked_against_the_evidence_of_its_own_time(depot):
    text = f"Pay $12.50 today, {depot.now:%d %B}."
    with unchecked(depot, text, clock=lambda: depot.now) as desk:
        session = desk.session()
        session.send("Where is it?")
        depot.fee, depot.now = "99.00", depot.now + timedelta(days=40)
        session.send("And now?")
        assert session.check(1).findings == []
        assert "$12.50" in [finding.text for finding in session.check(2).findings]


def test_evidence_that_only_the_live_check_had_raises_no_alarm(depot):
    assistant = depot.assistant(variables={"office": "The nearest office"})
    with assistant.open(writing(f"Pay $12.50 in Harrogate. We ring {PHONE}."), local_reader=False) as desk:
        session = desk.session()
        assert "Harrogate" in session.send("Where is it?", variables={"office": "Harrogate"}).text
        assert session.check(1).findings == []


def test_a_turn_keeps_its_latest_rating_and_a_repeat_is_not_sent_again(depot):
    heard = []

    async def sink(report):
        heard.append(report.good)

    with depot.assistant().open(on_report=[sink]) as desk:
        run(session := desk.session(), "full")
        for good in (False, False, True):
            session.rate(1, good)
        assert [report.good for report in desk.feedback.reports()] == [True]
        assert desk.feedback.reports(flagged=True) == []
        desk.delete_session(session.id)
        assert desk.feedback.reports() == []
    assert heard == [False, True]


def test_a_bad_rating_or_sink_is_refused_with_its_cause(depot):
    with pytest.raises(CuecardError, match="https://"):
        depot.assistant().open(on_report="hooks.example/x")
    with depot.assistant().open() as desk:
        run(session := desk.session(), "full")
        with pytest.raises(CuecardError, match="no turn 2"):
            session.rate(2, True)
        with pytest.raises(CuecardError, match="no session"):
            desk.feedback.check("nobody", 1)
        with pytest.raises(CuecardError, match="at most"):
            session.rate(1, True, "x" * 2001)
        with pytest.raises(TypeError):
            session.rate(1, "bad")


@pytest.mark.parametrize(
    ("before", "message", "expected"),
    [
        ("When is it due?", "That’s wrong!", "disputed"),
        ("When is it due?", "no, wrong. It was Monday", "disputed"),
        ("什么时候到？", "不对吧，昨天说的是周一", "disputed"),
        ("什么时候到？", "你说错了", "disputed"),
        ("When is it due?", "when is it DUE??", "asked_again"),
        ("When is it due?", "That's not what I asked", "asked_again"),
        ("我的订单什么时候能收到？", "到底什么时候能收到啊", "asked_again"),
        ("什么时候到？", "我问的是几点", "asked_again"),
        ("When is it due?", "I got the wrong size", None),
        ("When is it due?", "Call me if that's wrong", None),
        ("What is my checking balance?", "What is my savings balance?", None),
        ("什么时候到？", "周一到，对不对？", None),
        ("什么时候到？", "不错", None),
        ("什么时候到？", "地址填错了", None),
        ("thanks", "thanks", None),
        ("好的", "好的", None),
    ],
)
def test_implicit_signals(before, message, expected):
    assert signal(Turn(message=before, replies=[Reply(text="Soon.")]), Turn(message=message)) == expected


def test_a_second_payment_and_an_answer_to_a_question_are_no_signals():
    paid = Turn(message="pay Mia 5", replies=[Reply(text="Done.")])
    paid.tool_calls.append(ToolCall(name="pay", args={}, write=True))
    asked = Turn(message="5", flow="pay", replies=[Reply(text="Is that right?")])
    assert signal(paid, Turn(message="pay Mia 5")) is None
    assert signal(asked, Turn(message="that's not right", commands=["SetSlot(confirm, false)"])) is None


def test_asking_again_in_other_words_has_the_earlier_turn_checked(depot):
    with depot.assistant().open() as desk:
        run(session := desk.session(), "brief")
        run(session, "brief", "Any news of the box?")
        assert desk.feedback.flush()
        [filed] = desk.feedback.reports()
    assert (filed.turn, filed.trigger, filed.findings[0].field) == (1, "asked_again", "fee")


def test_sinks_that_hang_or_fail_hold_up_neither_a_turn_nor_each_other(depot, webhook, caplog):
    release, heard, webhook.status = threading.Event(), threading.Event(), 500
    sinks = [lambda _: release.wait(), lambda _: 1 / 0, webhook.url, lambda _: heard.set()]
    with depot.assistant().open(on_report=sinks) as desk:
        session = desk.session()
        assert not any(run(session, "brief").errors for _ in range(3))
        assert heard.wait(10) and not desk.feedback.flush(0.01)
        release.set()
    assert "status 500" in caplog.text and "ZeroDivisionError" in caplog.text
    assert "hidden-path" not in caplog.text


def test_a_report_that_fails_is_sent_again_by_any_worker_until_it_arrives(depot, db, monkeypatch):
    def sink(report):
        attempts.append(report.comment)
        if len(attempts) < 3:
            raise ConnectionError

    monkeypatch.setattr("cuecard.stores.deliveries.FIRST_WAIT", 0)
    monkeypatch.setattr("cuecard.core.chores.Chore.start", lambda self, **_: None)
    attempts = []
    with depot.assistant().open(db=db, on_report=sink) as desk:
        desk.session("s").rate(desk.session("s").send("hello").number, False, "Bad.")
    with depot.assistant().open(db=db, on_report=sink) as desk:
        for _ in range(4):
            desk.feedback.retry()
            desk.feedback.flush()
    assert attempts == ["Bad."] * 3


def test_a_desk_sends_what_an_earlier_one_could_not(depot, tmp_path, monkeypatch):
    monkeypatch.setattr("cuecard.stores.deliveries.FIRST_WAIT", 0)
    with depot.assistant().open(db=tmp_path / "s.db", on_report=lambda _: 1 / 0) as desk:
        desk.session("s").rate(desk.session("s").send("hello").number, False)
    heard = threading.Event()
    with depot.assistant().open(db=tmp_path / "s.db", on_report=lambda _: heard.set()):
        assert heard.wait(10)


def test_a_full_backlog_drops_work():
    release, done, backlog = threading.Event(), [], Backlog("It", size=2)
    for job in (release.wait, lambda: done.append(1), lambda: done.append(2)):
        backlog.add(job)
    release.set()
    assert backlog.wait(float(2**31)) and (done, backlog.dropped) == ([1], 1)


def test_a_customers_text_is_no_markup_in_slack(depot, webhook):
    text = "<!channel> <@U1> *now* <https://evil.example|here> " + "&" * 1500
    with depot.assistant().open(on_report=webhook.url) as desk:
        run(session := desk.session("<!here>"), "full", text)
        session.rate(1, False, text)
    [message] = webhook.received
    assert "<" not in json.dumps(message) and "now" not in message["text"]
    assert all(
        b["text"]["type"] == "plain_text" and len(b["text"]["text"]) <= 3000 for b in message["blocks"]
    )


def test_sensitive_values_reach_no_record_report_export_or_webhook(depot, webhook, tmp_path):
    db, samples = tmp_path / "s.db", tmp_path / "flagged.jsonl"
    with depot.assistant().open(db=db, on_report=webhook.url) as desk:
        session = desk.session()
        assert PHONE in run(session, "full").text
        run(session, "locker", "Open my locker")
        assert TOKEN in session.send(PIN, commands=[f'SetSlot(pin, "{PIN}")']).text
        session.send(f"That's wrong, {PHONE} is my old number", commands=["ChitChat()"])
        for number in (1, 2, 3):
            session.rate(number, False, f"{PIN} fails. Ring +44 7700-900123 about {TOKEN}")
        assert desk.feedback.flush()
        kept = [
            session.export(),
            webhook.received,
            [r.model_dump(mode="json") for r in desk.feedback.reports()],
        ]
        for table in ("turns", "raw_results", "journal", "feedback", "items"):
            for row in desk.db.query(f"SELECT * FROM {table}"):
                kept.append([unpack(cell) if isinstance(cell, bytes) else cell for cell in row])
        assert session.raw(3)[0] == {"locker": "B4", "access_token": "***", "echo": "opened with ***"}
    kept += [command("--db", db, "--export", samples), command("--db", db, "--json"), samples.read_text()]
    text = json.dumps(kept)
    assert len(webhook.received) == 4 and "Leeds" in text
    assert [secret for secret in (PIN, "900123", TOKEN, "March 1984", "1984-03") if secret in text] == []


def test_the_report_gives_the_rates_the_worst_turns_and_more_weight(depot, tmp_path):
    db, samples = tmp_path / "s.db", tmp_path / "flagged.jsonl"
    with depot.assistant(calibration={"weights": {"fee": 2}}).open(db=db) as desk:
        for name, flow in enumerate(["brief", "brief", "brief", "full"]):
            run(session := desk.session(str(name)), flow, "Where\x1b[2J is it?")
            session.rate(1, flow == "full")
        desk.session("lost").send("blah", commands=["CannotHandle()"])
        desk.session("lost").send("a person please", commands=["HumanHandoff()"])
    figures = json.loads(command("--db", db, "--json", "--export", samples))
    rates = [
        figures[f"{kind}_rate"] for kind in ("hallucination", "omission", "drift", "no_match", "handoff")
    ]
    assert rates == [0, 0.75, 0, 0.1667, 0.2]
    assert {worst["session"] for worst in figures["worst"]} == {"0", "1", "2"}
    assert [json.loads(line) for line in samples.read_text().splitlines()] == figures["worst"]
    shown = command("--db", db)
    assert "\x1b[2J" not in shown
    assert YAML().load(shown[shown.index("calibration:") :]) == {"calibration": {"weights": {"find.fee": 3}}}


def test_omissions_far_apart_suggest_nothing_and_days_narrows_the_report(depot, tmp_path):
    db = tmp_path / "s.db"
    with depot.assistant().open(db=db, clock=lambda: depot.now) as desk:
        for _ in range(3):
            run(session := desk.session(), "brief")
            session.rate(1, False)
            depot.now -= timedelta(days=4)
    month, week = (json.loads(command("--db", db, "--json", "--days", days)) for days in (30, 7))
    assert (month["checked"], month["weights"], week["checked"], week["messages"]) == (3, {}, 2, 2)
