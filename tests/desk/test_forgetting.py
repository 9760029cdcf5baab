"""The real values that a session holds have an hour."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from langgraph.types import interrupt
from pydantic import BaseModel, Field

from cuecard import Result, ToolContext, tool
from cuecard.desk import desk as desk_module
from cuecard.testing import ScriptedModel, proposal
from tests.desk.at_rest import files, holds, tables
from tests.desk.test_outages import eventually
from tests.transcript import define

PIN, NEW_PIN, CARD, SSN = "739154", "268407", "4242 4242 4242 4242", "078-05-1120"
ASKS_AGAIN = "For your security, I don't keep sensitive details for long, so I need to go back a step.\n"
BANK = """
slots:
  pin: {type: text, sensitive: true}
  token: {type: text, sensitive: true}
  ok: bool
  note: text
  day: text
flows:
  set_pin:
    description: Set a PIN.
    steps: [{collect: day}, {collect: pin}, {collect: ok, confirms: true}, {action: save_pin}]
  survey:
    description: Set a PIN and say how it went.
    steps: [{collect: pin}, {collect: ok, confirms: true}, {action: save_pin}, {collect: note}]
  approve:
    description: Set a PIN with approval.
    steps: [{collect: pin}, {action: approval}, {action: utter_done}]
  file:
    description: File taxes.
    steps: [{action: me}, {collect: ok, confirms: true}, {action: file_taxes, args: {ssn: me.ssn}}]
  echo: {description: Echo., steps: [{collect: note}, {action: utter_echo}]}
  promote:
    description: Promote.
    steps: [{collect: note}, {review: headline, title: Headline, apply: publish, undo: withdraw}]
  join:
    description: Join.
    steps: [{call: kyc}, {collect: ok, confirms: true}, {action: save_pin, args: {pin: kyc.pin}}]
  use: {description: Use the token., steps: [{action: look}, {action: utter_done}]}
responses:
  utter_ask_pin: Your PIN?
  utter_ask_day: Which day?
  utter_ask_ok: Sure?
  utter_ask_note: What happened?
  utter_echo: Noted {note}.
  utter_done: Done.
"""
SET_PIN = ["/StartFlow(set_pin)", "/SetSlot(day, Monday)", PIN]
JOIN = ["/StartFlow(join)", "Jo Bloggs", PIN, f"card {CARD} was declined"]
PROMOTE = ["/StartFlow(promote)", "/SetSlot(note, kettle)", f"change it to: Pay to {CARD}"]


class Kyc(BaseModel):
    name: str = Field(description="Your name?")
    pin: str = Field(description="Your PIN?", json_schema_extra={"sensitive": True})
    issue: str = Field(description="What went wrong?")


class Clock:
    def __init__(self):
        self.now = datetime.now(UTC)

    def __call__(self):
        return self.now

    def wait(self, minutes):
        self.now += timedelta(minutes=minutes)


@pytest.fixture
def clock():
    return Clock()


def bank(used, more=""):
    def save_pin(pin: str):
        used.append(pin)

    @tool(read_only=True)
    def me():
        return {"name": "Ada", "ssn": SSN}

    def file_taxes(ssn: str):
        used.append(ssn)

    @tool(read_only=True)
    def headline(note):
        return f"Meet {note}"

    def publish(content):
        used.append(content)

    def withdraw():
        used.append("withdrawn")

    @tool(read_only=True)
    def look(token):
        used.append(token)

    @tool(read_only=True)
    def approval(pin):
        interrupt("May they?")
        used.append(pin)

    tools = (save_pin, me, file_taxes, headline, publish, withdraw, look, approval)
    return define(
        BANK.replace("responses:", f"{more}\nresponses:"), *tools, interviews={"kyc": {"artifact": Kyc}}
    )


def said(session, *messages):
    return [session.send(message) for message in messages][-1].text


def kept(desk):
    text = tables(desk) + files(desk)
    return [secret for secret in (PIN, CARD, SSN) if holds(text, secret)]


@pytest.mark.parametrize(
    ("messages", "back", "answers", "writes"),
    [
        (SET_PIN, ASKS_AGAIN + "Your PIN?", [NEW_PIN, "yes"], [NEW_PIN]),
        ([*SET_PIN, "/StartFlow(echo)"], "What happened?", ["/SetSlot(note, x)", NEW_PIN, "yes"], [NEW_PIN]),
        (["/StartFlow(file)"], "", [], [SSN]),
        (["/StartFlow(echo)", CARD], "", [], []),
        (JOIN[:3], ASKS_AGAIN + "Your PIN?", [NEW_PIN, "yes"], [NEW_PIN]),
        (JOIN, "Your PIN?", [NEW_PIN, "nothing at all", "yes"], [NEW_PIN]),
        ([*JOIN, "yes"], "", [], []),
        (PROMOTE, "Headline: use this, or shall I try again?", ["use it"], ["Meet kettle"]),
        ([*PROMOTE, "use it"], "", [], []),
        (["/StartFlow(survey)", PIN, "yes"], "What was already done stands.", [], []),
    ],
    ids=[
        "abandoned flow",
        "interrupted flow",
        "fetched",
        "last reply",
        "open interview",
        "interview of an open flow",
        "finished interview",
        "open card",
        "accepted card",
        "after a write",
    ],
)
def test_an_idle_session_loses_its_secrets_and_gets_them_again(
    tmp_path, clock, messages, back, answers, writes
):
    with bank(used := []).open(db=tmp_path / "s.db", clock=clock) as desk:
        said(session := desk.session(), *messages)
        used.clear()
        clock.wait(59)
        assert desk.forget_secrets() == 0 and kept(desk)
        clock.wait(2)
        desk.forget_secrets()
        assert kept(desk) == [] and not desk.db.query("SELECT * FROM secret_timers")
        turn = session.send("the door was locked" if messages == JOIN[:3] else "yes")
        assert back in turn.text and not turn.errors
        for answer in answers:
            assert not used
            session.send(answer)
    assert used == writes


def test_the_desk_sweeps_by_itself(db, clock, monkeypatch):
    monkeypatch.setattr(desk_module, "FORGET_SECONDS", 0.01)
    with bank([]).open(db=db, clock=clock) as desk:
        said(desk.session(), *SET_PIN)
        clock.wait(61)
        assert eventually(lambda: not kept(desk))


def test_a_customer_who_returns_before_the_sweep_is_asked_again_too(clock):
    with bank(used := []).open(clock=clock) as desk:
        session = desk.session()
        yes = [session.send(message) for message in SET_PIN][-1].replies[-1].buttons[0].payload
        clock.wait(61)
        assert session.send(yes).text == ASKS_AGAIN + "Your PIN?" and not used


def test_a_busy_session_keeps_what_its_flow_needs_and_loses_what_is_finished(clock):
    with bank(used := []).open(clock=clock) as desk:
        said(session := desk.session(), "/StartFlow(file)", "yes", *PROMOTE, "use it", *SET_PIN)
        for _ in range(3):
            clock.wait(21)
            session.send("/RepeatBotMessages()")
            desk.forget_secrets()
        assert kept(desk) == [PIN]
        session.send("yes")
    assert used[-1] == PIN


def test_reminders_alone_keep_no_secret_alive_and_keep_their_own_values(clock):
    with bank([]).open(clock=clock) as desk:
        said(session := desk.session(), *SET_PIN)
        session.notify("utter_done", at=timedelta(minutes=50))
        session.notify(start="set_pin", values={"pin": NEW_PIN, "day": "Friday"}, at=timedelta(days=2))
        clock.wait(51)
        assert desk.run_reminders()
        clock.wait(10)
        desk.forget_secrets()
        assert kept(desk) == [] and session.state()["reminders"][0]["values"]["pin"] == NEW_PIN
        assert session.reminders()[0].values["pin"] == "***"


def test_what_a_later_flow_reads_stays(clock):
    later = "  again: {description: Again., steps: [{action: look, args: {token: kyc.pin}}]}"
    with bank(used := [], later).open(clock=clock) as desk:
        said(session := desk.session(), *JOIN, "yes")
        session.send("hello", slots={"token": "tk-81726354"})
        clock.wait(600)
        desk.forget_secrets()
        assert kept(desk) == [PIN]
        said(session, "/StartFlow(again)", "/StartFlow(use)")
        assert used == [PIN, PIN, "tk-81726354"] and not holds(json.dumps(session.export()), PIN)


def test_a_paused_turn_keeps_its_secret_until_it_is_stored(db, clock):
    with bank(used := []).open(db=db, clock=clock) as desk:
        said(session := desk.session(), *SET_PIN, "/StartFlow(approve)", NEW_PIN)
        clock.wait(600)
        desk.forget_secrets()
        session.resume(True)
        assert used == [NEW_PIN]
        clock.wait(61)
        desk.forget_secrets()
        assert kept(desk) == [] and not holds(tables(desk), NEW_PIN)


def test_a_restored_session_loses_its_secrets_too(clock):
    with bank([]).open(clock=clock) as first, bank([]).open(clock=clock) as desk:
        said(session := first.session(), *SET_PIN)
        desk.restore(session.export(), state=session.state()).fork()
        clock.wait(61)
        assert desk.forget_secrets() == 2 and kept(desk) == []


def test_a_graph_on_the_database_asks_again(tmp_path, clock):
    assistant, config = bank(used := []), {"configurable": {"thread_id": "t"}}
    with assistant.open(db=tmp_path / "s.db", clock=clock) as desk:
        graph = assistant.compile(checkpointer=desk.checkpointer)

        def send(text):
            return graph.invoke({"messages": [text]}, config, context={"clock": clock})["messages"][-1].text

        assert list(map(send, SET_PIN))[-1] == "Sure?"
        clock.wait(61)
        desk.forget_secrets()
        assert list(map(send, ["yes", NEW_PIN, "yes"]))[:2] == ["Your PIN?", "Sure?"] and used == [NEW_PIN]


def test_a_yes_runs_no_proposal_whose_value_is_gone(clock):
    def add_card(number: str, context: ToolContext):
        """Add a card."""
        added.append(number)

    added, model = [], ScriptedModel(lambda call: answers.pop() if answers else proposal(draft="Which?"))
    answers = [proposal(("add_card", {"number": "[card #1]"}))]
    with define("policy: Help with cards.", add_card).open(model, clock=clock) as desk:
        session = desk.session()
        assert CARD in session.send(f"add {CARD}").text
        clock.wait(61)
        desk.forget_secrets()
        assert kept(desk) == []
        assert "I have closed your last request" in session.send("yes").text and not added


def test_a_pin_leaves_the_files_at_the_first_sweep_that_no_reader_is_in_the_way_of(tmp_path):
    with bank([]).open(db=tmp_path / "s.db") as desk, closing(sqlite3.connect(tmp_path / "s.db")) as other:
        said(session := desk.session(), *SET_PIN)
        other.executescript("BEGIN; SELECT * FROM sessions")
        session.send("yes")
        desk.forget_secrets()
        assert holds(files(desk), PIN) and not holds(tables(desk), PIN)
        other.rollback()
        desk.forget_secrets()
        assert kept(desk) == []


def test_what_a_later_precondition_reads_stays(clock):
    used = []

    @tool(confirm=False, requires=f"kyc.pin != '{PIN}'")
    def unlock():
        used.append("unlocked")

    flows = "{join: {description: Join., steps: [{call: kyc}]}, open: {description: Open., steps: [{action: unlock}]}}"
    with define(f"flows: {flows}", unlock, interviews={"kyc": {"artifact": Kyc}}).open(clock=clock) as desk:
        said(session := desk.session(), *JOIN)
        clock.wait(61)
        assert session.send("/StartFlow(open)").tool_calls[0].outcome == "refused" and not used


@pytest.mark.parametrize(("minutes", "then"), [(61, ["hello", PIN]), (0, [f"/SetSlot(pin, {NEW_PIN})"])])
def test_a_write_that_a_read_asked_for_is_not_repeated(clock, minutes, then):
    used = []

    @tool(confirm=False)
    def hold_funds():
        used.append("held")

    @tool(read_only=True)
    def check(pin: str):
        return Result({}, then=["hold_funds"])

    text = """
    slots: {pin: {type: text, sensitive: true}, note: text}
    flows: {pay: {description: Pay., steps: [{collect: pin}, {action: check}, {collect: note}]}}
    responses: {utter_ask_pin: "PIN?", utter_ask_note: "Note?"}
    """
    with define(text, check, hold_funds).open(clock=clock) as desk:
        said(session := desk.session(), "/StartFlow(pay)", PIN)
        clock.wait(minutes)
        said(session, *then)
    assert used == ["held"]
