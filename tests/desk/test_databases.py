import os
import sqlite3
from contextlib import closing

import pytest

from cuecard.core.errors import CuecardError, StoreError
from cuecard.desk import Archive
from cuecard.stores import sqlite, triage
from tests.desk.test_outages import eventually


def test_looking_into_a_database_with_no_sessions_creates_nothing(db):
    for _ in range(2):
        with pytest.raises(StoreError, match="no database"):
            Archive(db, create=False)


@pytest.mark.parametrize(("name", "cause"), [(".", "is a folder"), ("absent/sessions.db", "No such file")])
def test_a_path_that_cannot_be_a_database_says_why(tmp_path, name, cause):
    with pytest.raises(StoreError, match=cause):
        Archive(tmp_path / name)


@pytest.mark.skipif(os.name != "posix", reason="File modes are POSIX's.")
def test_other_users_cannot_read_a_new_file(shop, tmp_path):
    with shop.assistant().open(db=tmp_path / "s.db") as desk:
        shop.count(desk.session())
        assert {(tmp_path / name).stat().st_mode & 0o077 for name in ("s.db", "s.db-wal")} == {0}


def test_a_deletion_that_a_reader_keeps_on_disk_is_told_and_finished_by_the_next(
    shop, tmp_path, monkeypatch, caplog
):
    def on_disk():
        return any(b"quagga" in file.read_bytes() for file in tmp_path.iterdir())

    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 1)
    with shop.assistant().open(db=tmp_path / "s.db") as desk:
        shop.count(desk.session(customer="quagga"))
        with closing(sqlite3.connect(tmp_path / "s.db")) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM sessions").fetchall()
            assert desk.delete_customer("quagga") == 1
        assert "deleted rows stay" in caplog.text and on_disk()
        desk.delete_customer("quagga")
        assert not on_disk()


def test_a_database_of_format_2_is_migrated(shop, db):
    with shop.assistant().open(db=db) as desk:
        shop.ask(desk.session("s"), 7)
        older = "UPDATE cuecard_format SET version = 2" if desk.db.is_remote else "PRAGMA user_version=2"
        with desk.db.transaction() as connection:
            for statement in (
                "DROP TABLE deliveries",
                "DROP TABLE shelf",
                "DROP INDEX journal_unknown",
                "DROP TABLE concerns",
                "DROP TABLE timers",
                "DROP TABLE secret_timers",
                "DROP INDEX sessions_paused",
                *(f"ALTER TABLE turns DROP {column}" for column in triage.COLUMNS.split(", ")),
                older,
            ):
                connection.execute(statement)
    with shop.assistant().open(db=db, on_report=(reports := []).append) as desk:
        desk.session("s").rate(shop.yes(desk.session("s")).number, True)
    assert shop.paid == [7] and len(reports) == 1


def test_sessions_are_erased_only_with_a_retention_and_only_past_it(shop, db, worker):
    desk = worker()
    for id, days in (("old", 31), ("recent", 29)):
        shop.count(desk.session(id))
        with desk.db.transaction() as connection:
            connection.execute(
                "UPDATE sessions SET updated = updated - ? WHERE id = ?", [days * 86_400 * 10**6, id]
            )
    assert len(worker().sessions()) == 2
    worker(keep_days=30)
    assert eventually(lambda: [info.id for info in desk.sessions()] == ["recent"])
    assert desk.db.query("SELECT DISTINCT session FROM turns") == [("recent",)]


@pytest.mark.parametrize("days", [0, -1, "30", True, float("nan")])
def test_a_retention_that_is_no_number_of_days_is_refused(shop, days):
    with pytest.raises(CuecardError, match="days above 0"):
        shop.assistant().open(keep_days=days)
