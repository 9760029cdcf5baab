from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.databases import pooler
from cuecard import Result, tool
from tests.transcript import define

PARCELS = """
slots:
  amount: {type: int}
  parcel: {type: text}
  pin: {type: text, sensitive: true}
  visit: {type: datetime}
  sure: {type: bool}
flows:
  pay:
    description: Pay a bill.
    steps: [{collect: amount}, {collect: sure, confirms: true}, {action: pay}, {action: utter_paid}]
  redeliver:
    description: Deliver a parcel again.
    if: false
    steps:
      - {collect: sure, confirms: true, utter: utter_again}
      - {action: redeliver}
      - {action: utter_booked}
  tell:
    description: Tell of a parcel.
    if: false
    steps: [{action: utter_shipped}]
  reserve:
    description: Reserve a locker.
    steps: [{action: hold, undo: release}, {collect: pin}]
  book:
    description: Book a visit.
    steps:
      - collect: visit
      - {remind: visit, at: slots.visit, seconds: -3600, say: utter_soon, values: {when: slots.visit}}
      - action: utter_booked
  unbook:
    description: Cancel the visit.
    steps: [{cancel_reminder: visit}, {action: utter_booked}]
  later:
    description: Ask again later.
    steps: [{action: later}]
responses:
  utter_ask_amount: How much?
  utter_ask_pin: Which PIN?
  utter_ask_visit: When?
  utter_ask_sure: Pay {amount}?
  utter_again: Deliver {parcel} again?
  utter_paid: Paid.
  utter_booked: Done.
  utter_shipped: Parcel {parcel} has shipped.
  utter_soon: See you at {when}.
  utter_there: Are you still there?
"""


@dataclass
class Parcels:
    """An assistant, a stopped clock, and a list of the writes that really ran."""

    writes: list = field(default_factory=list)
    now: datetime = datetime(2031, 3, 14, 9, tzinfo=UTC)

    def clock(self):
        return self.now

    def wait(self, **time):
        self.now += timedelta(**time)

    def assistant(self, **keys):
        @tool
        def pay(amount: int):
            self.writes.append(amount)

        @tool
        def redeliver(parcel: str):
            self.writes.append(parcel)

        @tool(confirm=False)
        def hold():
            self.writes.append("hold")

        @tool(confirm=False)
        def release():
            self.writes.append("release")

        @tool(read_only=True)
        def later():
            return Result(say="Later, then.", reminders=[{"start": "pay", "at": timedelta(hours=1)}])

        return define(PARCELS, pay, redeliver, hold, release, later, **keys)

    @staticmethod
    def ask_to_pay(session):
        return session.send("pay 50", commands=["StartFlow(pay)", "SetSlot(amount, 50)"])

    @staticmethod
    def book(session):
        commands = ["StartFlow(book)", "SetSlot(visit, 2031-03-15T12:00)"]
        return session.send("book 2031-03-15 12:00", commands=commands)


@pytest.fixture
def parcels():
    return Parcels()


@pytest.fixture(params=["sqlite", "postgres", "pooler"])
def db(request, tmp_path):
    if request.param == "sqlite":
        yield str(tmp_path / "sessions.db")
    elif request.param == "postgres":
        yield request.getfixturevalue("postgres")
    else:
        with pooler(request.getfixturevalue("postgres")) as url:
            yield url or pytest.skip("The pooler is not tested: pgbouncer is not installed.")


@pytest.fixture
def open_desk(parcels):
    with ExitStack() as stack:
        yield lambda db=None, **keys: stack.enter_context(
            parcels.assistant(**keys).open(db=db, clock=parcels.clock)
        )


@pytest.fixture
def desk(open_desk):
    return open_desk()


@pytest.fixture
def session(desk):
    return desk.session("s")
