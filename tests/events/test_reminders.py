import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from cuecard import CuecardError, DefinitionError
from cuecard.stores import timers
from tests.transcript import define, said

SILENCE = [{"seconds": 60, "say": "utter_there"}, {"seconds": 600, "stop": True}]


def fired(desk):
    return [said(turn) for _, turn in desk.run_reminders()]


def test_a_reminder_survives_a_restart_and_fires_once_among_workers(parcels, open_desk, db):
    with parcels.assistant().open(db=db, clock=parcels.clock) as first:
        for id in "abcdef":
            parcels.book(first.session(id))
    workers = [open_desk(db) for _ in range(3)]
    parcels.wait(hours=25, minutes=59)
    assert fired(workers[0]) == []
    parcels.wait(minutes=1)
    with ThreadPoolExecutor() as pool:
        sent = [pair for some in pool.map(lambda desk: desk.run_reminders(), workers) for pair in some]
    assert sorted(id for id, _ in sent) == list("abcdef")
    assert all(said(turn) == ["utter_soon"] and "12:00" in turn.text for _, turn in sent)
    assert workers[0].db.query("SELECT * FROM timers") == []


def test_another_worker_takes_over_from_one_that_died_after_its_claim(parcels, open_desk, db):
    desk = open_desk(db)
    parcels.book(desk.session("s"))
    parcels.wait(days=2)
    assert timers.claim(desk.db, "s", parcels.now.timestamp())
    assert fired(desk) == []
    parcels.wait(seconds=timers.LEASE_SECONDS)
    assert fired(desk) == [["utter_soon"]]


@pytest.mark.parametrize("how", ["step", "host", "deletion", "rewind"])
def test_a_cancelled_reminder_does_not_fire(parcels, desk, session, how):
    parcels.book(session)
    {
        "step": lambda: session.send("/StartFlow(unbook)"),
        "host": lambda: session.cancel_reminder("visit"),
        "deletion": lambda: desk.delete_session("s"),
        "rewind": lambda: session.rewind(0),
    }[how]()
    assert desk.db.query("SELECT * FROM timers") == []


def test_neither_a_fork_nor_a_rewind_nor_setting_it_again_repeats_a_reminder(parcels, desk, session):
    parcels.book(session)
    parcels.book(session)
    session.fork()
    parcels.wait(days=2)
    assert fired(desk) == [["utter_soon"]]
    session.rewind(2)
    assert fired(desk) == []


def test_a_message_cancels_only_what_asks_for_that(session):
    for name in ("kept", "dropped"):
        session.notify("utter_there", at=timedelta(hours=1), name=name, cancel_on_message=name == "dropped")
    session.send("hello")
    assert [reminder.name for reminder in session.reminders()] == ["kept"]


def test_a_session_holds_a_limited_number(monkeypatch, session):
    monkeypatch.setattr("cuecard.dialogue.events.reminders.MOST_REMINDERS", 1)
    session.notify("utter_there", at=timedelta(hours=1))
    with pytest.raises(CuecardError, match="at most 1"):
        session.notify("utter_there", at=timedelta(hours=1))


def test_a_reminder_whose_response_has_gone_is_recorded_and_not_tried_again(parcels, open_desk, tmp_path):
    path = tmp_path / "s.db"
    parcels.book(open_desk(path).session())
    parcels.wait(days=2)
    with define("name: Other").open(db=path, clock=parcels.clock) as desk:
        [(_, turn)] = desk.run_reminders()
        assert (turn.replies, "utter_soon" in turn.errors[0]) == ([], True)
        assert desk.db.query("SELECT * FROM timers") == []


def test_the_background_runner_tells_the_listeners(parcels, desk, session):
    session.send("/StartFlow(later)")
    heard = threading.Event()
    desk.listeners.append(lambda id, turn: turn.delivered == ["pay"] and heard.set())
    parcels.wait(hours=1)
    desk.start_reminders(0.01)
    assert heard.wait(10)


def test_silence_is_met_once_at_each_stage(parcels, open_desk):
    desk = open_desk(on_silence=SILENCE)
    parcels.ask_to_pay(desk.session())
    stages = []
    for seconds in (59, 1, 300, 240, 9000):
        parcels.wait(seconds=seconds)
        stages.append(fired(desk))
    assert stages == [[], [["utter_there", "utter_ask_sure"]], [], [["utter_flow_expired"]], []]


def test_yes_i_am_still_there_pays_nothing_and_starts_the_wait_again(parcels, open_desk):
    desk = open_desk(on_silence=SILENCE)
    parcels.ask_to_pay(session := desk.session())
    parcels.wait(seconds=60)
    desk.run_reminders()
    session.send("yes")
    assert (parcels.writes, session.reminders()[0].at) == ([], parcels.now + timedelta(seconds=60))
    session.send("yes")
    assert (parcels.writes, session.reminders()) == ([50], [])


def test_a_flow_that_silence_starts_does_not_start_itself_again(parcels, open_desk):
    desk = open_desk(on_silence={"seconds": 60, "start": "book"})
    parcels.ask_to_pay(session := desk.session())
    parcels.wait(seconds=60)
    assert (fired(desk), session.reminders()) == ([["utter_ask_visit"]], [])


def test_silence_under_a_person_is_left_alone(parcels, open_desk):
    parcels.ask_to_pay(session := open_desk(on_silence=SILENCE).session())
    session.take_over()
    assert session.reminders() == []


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("{remind: r, say: utter_greet}", "when it is due"),
        ("{remind: r, seconds: 5}", "either `say"),
        ("{remind: r, seconds: 5, say: utter_gret}", "utter_greet"),
        ("{remind: r, seconds: 5, start: g}", "no flow 'g'"),
        ("{remind: r, at: slots.day, say: utter_greet}", "no slot 'day'"),
    ],
)
def test_a_mistake_in_a_reminder_is_found_on_loading(step, cause):
    with pytest.raises(DefinitionError, match=cause):
        define(f"flows: {{f: {{description: F., steps: [{step}]}}}}")


def test_a_crash_after_a_reminders_write_neither_repeats_nor_loses_it(parcels, desk, session, monkeypatch):
    session.notify(start="reserve", at=timedelta(hours=1))
    parcels.wait(hours=1)
    with monkeypatch.context() as crashing:
        crashing.setattr("cuecard.stores.turns.append", lambda *_: 1 / 0)
        assert (fired(desk), parcels.writes) == ([], ["hold"])
    parcels.wait(seconds=timers.LEASE_SECONDS)
    desk.run_reminders()
    assert ([said(turn) for turn in session.turns()], parcels.writes) == ([[], ["utter_ask_pin"]], ["hold"])
    assert desk.db.query("SELECT * FROM timers") == []
